//! What says that a value or a message is the same: its label, its heading and its words. A read
//! or a wait sends nothing that could vouch for it.

use std::sync::LazyLock;

use regex::Regex;

use super::control::{is_retitled, says_the_same};
use super::lexicon::Topic;
use super::words::{Words, is_generated, reads_the_same, reads_the_same_but_for_numbers};
use super::{Doubt, Purpose, Reason, Record, Verdict, Veto, Wanted};
use crate::run::{Element, Sibling};
use crate::text::{fold, letters};

pub const VALUE_VETOES: &[Veto] = &[
    other_kind_of_value,
    whole_section,
    bad_news,
    side_list,
    other_label,
    other_list,
    beside_its_column,
    neighbour,
];
pub const MESSAGE_VETOES: &[Veto] = &[bad_news, side_list, other_list_for_input];

pub fn judge_value(wanted: &Wanted, now: &Element) -> Verdict {
    let old = wanted.element();
    // A row that has become a card has other text, and still begins with its record's name.
    let is_same_record = wanted.purpose == Purpose::List
        && old.is_whole_record()
        && now.is_whole_record()
        && now.record.contains(&old.record[0])
        && !has_new_heading(old, now);
    let keeps_label =
        now.keeps_label_of(old) || keeps_tile_title(old, now) || is_labelled_by_heading(old, now);
    let has_same_text = reads_the_same(old.value(), now.value())
        || keeps_label && reads_the_same(old.bare_value(), now.bare_value())
        || is_same_record;
    // Any page can repeat an input, and only its heading says what became of that.
    let is_label_enough = keeps_label
        && is_label_telling(wanted, now)
        && !old.text.contains("{{")
        && (!old.heading.contains("{{")
            || now.outer_headings.iter().chain([&now.heading]).any(|it| it.contains("{{")));
    let keeps_heading = old.heading == now.heading
        || reads_the_same(&old.heading, &now.heading)
        || has_same_text && (old.heading.is_empty() || now.heading.is_empty());
    let is_another_list =
        wanted.purpose == Purpose::List && !has_same_text && has_new_lead_in(old, now);
    let is_reworded = old.label().is_some() && !keeps_label && now.label().is_some();
    let is_in_place = has_same_shape(old.value(), now.value())
        && !has_new_qualifier(wanted, now)
        && (keeps_label
            || (old.is_in_navigation || !now.is_in_navigation)
                && old.label().is_none()
                && now.label().is_none()
                && has_its_place(wanted, now));
    // A column may have the label of a total, and its only row the same figure.
    let is_in_row = |it: &Element| {
        let is_labelled = |pair: &[String]| {
            pair.len() == 2 && pair[0].contains(char::is_alphabetic) && !is_figure(&pair[0])
        };
        let is_of_pairs = it.record.chunks(2).all(is_labelled)
            && it.record.chunks(2).any(|pair| pair == [&*it.caption, &*it.text]);
        it.record.len() > 2 && it.xpath.contains("/tbody[") && !is_of_pairs
    };
    let is_in_new_record = wanted.is_on_record_page
        || wanted.purpose == Purpose::Value
            && wanted.record == Record::Any
            && !old.is_item()
            && (is_in_row(now) || is_in_anothers_card(wanted, now));
    Verdict::from(if !wanted.is_seen {
        (!keeps_label).then_some(Doubt::NeverSeen)
    } else if !wanted.is_on_record_page && !wanted.record.holds(now) {
        Some(Doubt::OtherTitle)
    } else if is_reworded {
        Some(Doubt::OtherLabel)
    } else if !keeps_heading && !is_label_enough || is_another_list || is_in_new_record {
        Some(Doubt::OtherHeading)
    } else {
        let is_by_chance =
            wanted.purpose == Purpose::Value && !keeps_label && is_by_chance(old, now);
        (!has_same_text && !is_in_place || is_by_chance).then_some(Doubt::OtherValue)
    })
}

pub fn judge_message(wanted: &Wanted, now: &Element) -> Verdict {
    let old = wanted.element();
    // A count may change, but not to or from nothing.
    let zeros = |text: &str| {
        let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
        numbers.enumerate().filter(|(_, it)| *it == "0").map(|(place, _)| place).collect::<Vec<_>>()
    };
    let has_other_count = (wanted.target.is_blind_to_words() || wanted.target.allows_any_number())
        && reads_the_same_but_for_numbers(&old.text, &now.text);
    let keeps_zeros = zeros(&old.text) == zeros(&now.text);
    let is_container = ["table", "tbody", "tr", "ul", "ol", "li", "form"].contains(&&*old.tag);
    // A bare figure turns up anywhere by chance.
    let is_known = !wanted.is_seen
        || !old.words().contains(char::is_numeric)
        || old.words().contains(char::is_alphabetic)
        || has_its_telling_text(old, now)
        || old.label().map_or_else(|| has_its_place(wanted, now), |label| now.is_labelled(label));
    match (says_the_same(old, now) || has_other_count || keeps_held_text(wanted, now))
        && keeps_zeros
        && is_known
        && !(wanted.is_seen && is_by_chance(old, now))
    {
        true => Verdict::Same,
        false if !wanted.is_seen => Verdict::Unsure(Doubt::NeverSeen),
        false if is_container && wanted.target.is_blind_to_words() => judge_value(wanted, now),
        false => Verdict::Unsure(Doubt::OtherMessage),
    }
}

/// Whether it has the words that the author waited for, and differs only in its numbers, or is a row that has gained cells.
fn keeps_held_text(wanted: &Wanted, now: &Element) -> bool {
    let (old, Some(held)) = (wanted.element(), wanted.target.held_text()) else { return false };
    let is_wider_row = held.contains("{{")
        && [old, now].iter().all(|it| it.role == "row")
        && old.record.iter().all(|cell| now.record.contains(cell));
    fold(&now.text).contains(&fold(held))
        && (is_wider_row || reads_the_same_but_for_numbers(&old.text, &now.text))
}

/// A label that only one value had says which it is, unless another section shows another value by it.
fn is_label_telling(wanted: &Wanted, now: &Element) -> bool {
    let old = wanted.element();
    let shares_it =
        |it: &Sibling| reads_the_same(&it.caption, &old.caption) && it.heading != old.heading;
    wanted.purpose == Purpose::Value
        && (now.keeps_section_of(old) || has_its_telling_text(old, now))
        && !wanted.green.siblings.iter().any(shares_it)
}

/// A legend, a scale, a row of filters or a link to a page shows the old words whatever the state is.
fn is_by_chance(old: &Element, now: &Element) -> bool {
    let is_alone = !old.clickable && !old.is_item() && !old.shares_a_key_with(now);
    let is_in_a_row = now.is_one_of_several && !old.is_one_of_several && now.label().is_none();
    let has_joined_navigation =
        now.is_in_navigation && !old.is_in_navigation && now.role != old.role;
    let is_control = matches!(&*now.role, "link" | "button" | "tab" | "menuitem");
    let leads_there =
        (is_control || has_joined_navigation) && old.role == "heading" && !old.text.contains("{{");
    is_alone && (is_in_a_row || leads_there)
}

/// Whether a value that stood in no record is now another, in a card with a title of its own.
fn is_in_anothers_card(wanted: &Wanted, now: &Element) -> bool {
    let (old, [title, _, _, ..]) = (wanted.element(), &now.record[..]) else { return false };
    title.contains(char::is_alphabetic)
        && !is_figure(title)
        && !title.contains("{{")
        && !old.is_under(title)
        && !old.is_labelled(title)
        && *title != now.text
        && !has_its_telling_text(old, now)
        && !wanted.green.siblings.iter().any(|it| reads_the_same(&it.caption, title))
}

/// Both are words, or both are figures that are written alike, whatever their numbers.
pub fn has_same_shape(old: &str, new: &str) -> bool {
    let shape = |text: &str| {
        let is_mark = |c: &char| !c.is_ascii_digit() && !c.is_whitespace() && !",.-−+".contains(*c);
        is_figure(text).then(|| text.chars().filter(is_mark).collect::<String>().to_lowercase())
    };
    shape(old) == shape(new)
}

/// Whether the heading of a value that had no label has become its label.
fn is_labelled_by_heading(old: &Element, now: &Element) -> bool {
    old.label().is_none()
        && !old.is_item()
        && (old.is_in_navigation || !now.is_in_navigation)
        && now.label().is_some_and(|it| reads_the_same(it, &old.heading))
}

/// For a figure that has no label, and shares its box with one other text. A badge or another
/// section may have that title too.
fn keeps_tile_title(old: &Element, now: &Element) -> bool {
    let [one, other] = &old.record[..] else { return false };
    let title = if *one == old.text { other } else { one };
    let is_title = !title.contains(char::is_numeric) && !title.contains("{{");
    let keeps_section = reads_the_same(&old.heading, &now.heading)
        || old.heading.is_empty() && now.outer_headings.is_empty();
    old.is_in_tile()
        && old.record.contains(&old.text)
        && is_title
        && is_figure(&old.text)
        && now.is_labelled(title)
        && keeps_section
        && (old.is_in_navigation, is_signed(&old.text))
            == (now.is_in_navigation, is_signed(&now.text))
}

fn is_signed(text: &str) -> bool {
    text.starts_with(['+', '-', '−', '↑', '↓', '▲', '▼'])
}

/// Words that have come to stand beside a figure, such as "a month", may make it another. Those of
/// its record are data, and a trend is a figure of its own.
fn has_new_qualifier(wanted: &Wanted, now: &Element) -> bool {
    let old = wanted.element();
    let trends = now.record.iter().filter(|it| is_signed(it) && it.contains('%'));
    let before =
        [&old.neighbor_text, &old.text, &old.caption, &old.heading].into_iter().chain(trends);
    let before: Vec<&str> = before.map(String::as_str).collect();
    wanted.purpose == Purpose::Value
        && is_figure(&now.text)
        && old.record.len() <= 2
        && !Words::of_text(&now.neighbor_text)
            .has_letters_within(&Words::of_text(&before.join(" ")))
}

/// A short value, such as 0, is the same in many places by chance.
fn has_its_telling_text(old: &Element, now: &Element) -> bool {
    letters(old.value()).trim_matches('0').chars().count() >= 2
        && reads_the_same(old.value(), now.value())
}

fn is_figure(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
    text.split_whitespace().any(|word| {
        word.contains(char::is_numeric) && word.matches(char::is_alphabetic).count() <= 3
    }) && words.count() <= 1
}

/// With no label, it has to stand where the old one stood, and not be called something else.
fn has_its_place(wanted: &Wanted, now: &Element) -> bool {
    let old = wanted.element();
    let route = |it: &Element| it.xpath.replace(|c: char| c.is_ascii_digit(), "");
    let slot = |it: &Element| {
        Some((it.record.iter().position(|piece| *piece == it.text)?, it.record.len()))
    };
    let names = |it: &Element| {
        let code = it.code_words();
        Words::of_code(
            &code.split(' ').filter(|it| !is_generated(it)).collect::<Vec<_>>().join(" "),
        )
    };
    let has_own_name = !names(now).is_within(&names(old));
    let stands_there = route(old) == route(now) || slot(old).is_some() && slot(old) == slot(now);
    old.shares_a_key_with(now)
        || stands_there && (wanted.purpose != Purpose::Value || !has_own_name)
}

fn other_kind_of_value(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let is_title = |it: &Element| matches!(&*it.role, "columnheader" | "term");
    // A page may show what was typed in a field that takes no typing, too.
    let is_result = now.is_output
        && (now.keeps_label_of(old)
            || is_labelled_by_heading(old, now)
            || old.label().or(now.label()).is_none() && reads_the_same(&old.heading, &now.heading));
    let has_no_figure = is_figure(old.value()) && !now.value().contains(char::is_numeric);
    match wanted.is_seen {
        _ if now.struck && !old.struck && is_figure(&now.text) => Some(Reason::StruckThrough),
        true if now.is_editable() && !is_result && !old.is_editable() => Some(Reason::Typed),
        true if is_title(now) && !is_title(old) || has_no_figure => Some(Reason::OtherKindOfValue),
        _ => None,
    }
}

fn has_new_heading(old: &Element, now: &Element) -> bool {
    old.inner_heading.is_empty() && !fold(&old.text).contains(&fold(&now.inner_heading))
}

/// A section has the text of all its lists, so it passes whichever one a record is in.
fn whole_section(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let is_card = wanted.purpose == Purpose::List && now.is_whole_record();
    let is_a_list =
        |it: &Element| matches!(&*it.role, "table" | "grid" | "treegrid" | "rowgroup" | "list");
    let old = wanted.element();
    let was_a_part = !is_a_list(old) && (old.is_item() || wanted.green.matches > 1);
    (wanted.is_seen && (has_new_heading(old, now) && !is_card || was_a_part && is_a_list(now)))
        .then_some(Reason::WholeSection)
}

fn bad_news(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    static NONE_OF: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|\s)0 \p{L}+").expect("a valid pattern"));
    // "Errors: 3" only names what it counts.
    let said = if now.keeps_label_of(old) { now.bare_value() } else { now.value() };
    let (before, said) =
        (format!("{} {}", old.words(), old.value()), NONE_OF.replace_all(said, " "));
    let adds = |topic: Topic| topic.is_added(&before, &said);
    let is_denial =
        wanted.purpose == Purpose::Message && (adds(Topic::Negation) || adds(Topic::Aside));
    // A list's records are data, and may say anything.
    (wanted.purpose != Purpose::List && (adds(Topic::Failure) || is_denial))
        .then_some(Reason::BadNews)
}

fn side_list(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let (old, title) = (wanted.element(), |it: &Element| format!("{} {}", it.heading, it.caption));
    let before = format!("{} {} {}", title(old), old.lead_in, old.outer_headings.join(" "));
    let is_consolation =
        Topic::NothingFound.is_added(&before, &format!("{} {}", now.heading, now.lead_in));
    let is_aside = Topic::Aside.is_added(&format!("{before} {}", old.code_words()), &title(now));
    (is_aside && wanted.is_seen && !is_retitled(old, now)
        || is_consolation && !now.record.is_empty())
    .then_some(Reason::Aside)
}

/// Labels may be reworded, so a new one counts only if the old is still there, or the new was before.
pub fn other_label(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Option<Reason> {
    let old = wanted.element().label()?;
    let is_still_there =
        now.label().is_some() && page.iter().any(|it| reads_the_same(&it.caption, old));
    let is_anothers = |other: &Sibling| match now.label() {
        Some(new) => reads_the_same(&other.caption, new),
        None => {
            wanted.purpose == Purpose::Value
                && !other.caption.is_empty()
                && now.is_labelled(&other.caption)
        }
    };
    (!now.is_labelled(old) && (is_still_there || wanted.green.siblings.iter().any(is_anothers)))
        .then(|| Reason::OtherLabel(old.into()))
}

/// As `other_label`, for headings.
fn other_list(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let shows = |page: &[Sibling], title| page.iter().any(|it| reads_the_same(&it.heading, title));
    let has_own_label = now.keeps_label_of(old) && is_label_telling(wanted, now);
    let was_another = shows(&wanted.green.siblings, &now.heading) && !old.is_under(&now.heading);
    (!old.heading.is_empty()
        && !now.heading.is_empty()
        && !has_own_label
        && !reads_the_same(&old.heading, &now.heading)
        && (was_another || shows(page, &old.heading) && !now.is_under(&old.heading)))
    .then(|| Reason::OtherList(old.heading.clone()))
}

/// The old column is still there, perhaps empty, and other words introduce this list.
fn beside_its_column(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Option<Reason> {
    let (old, label) = (wanted.element(), wanted.element().label()?);
    (wanted.purpose == Purpose::List
        && now.label().is_none()
        && !now.is_item()
        && has_new_lead_in(old, now)
        && page.iter().any(|it| reads_the_same(&it.caption, label)))
    .then(|| Reason::OtherList(label.into()))
}

fn has_new_lead_in(old: &Element, now: &Element) -> bool {
    !Words::of_text(&now.lead_in).has_letters_within(&Words::of_text(&old.lead_in))
}

/// A wait for this run's own record is about the list that it shows in.
fn other_list_for_input(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Option<Reason> {
    other_list(wanted, now, page).filter(|_| wanted.element().text.contains("{{"))
}

/// A figure that stood beside the old one, and has moved up into its place.
fn neighbour(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let is_it = |other: &Sibling| is_figure(&now.text) && other.name == now.text;
    (wanted.purpose == Purpose::Value
        && old.bare_value() != now.bare_value()
        && !now.keeps_label_of(old)
        && wanted.green.siblings.iter().any(is_it))
    .then_some(Reason::Neighbour)
}
