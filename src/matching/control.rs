//! What a button, a link or a field says: its name, its record and its section.

use super::lexicon::Topic;
use super::words::{Words, is_generated, reads_the_same, reads_the_same_but_for_numbers};
use super::{Doubt, Purpose, Reason, Record, Verdict, Veto, Wanted, record};
use crate::run::{Element, Sibling};

pub const PRESS_VETOES: &[Veto] =
    &[neighbour, harmful, way_out, aside, harmful_namesake, in_every_record];
pub const FIELD_VETOES: &[Veto] =
    &[neighbour, aside, other_kind_of_field, other_option, other_form];

pub fn judge_press(wanted: &Wanted, now: &Element) -> Verdict {
    let old = wanted.element();
    let has_other_count = wanted.target.allows_any_number()
        && !old.is_item()
        && reads_the_same_but_for_numbers(old.words(), now.words());
    // A tool's description is part of what it says.
    let is_same = (says_the_same(old, now) || has_other_count)
        && (now.role != "tool" || !wanted.is_seen || reads_the_same(&old.lead_in, &now.lead_in));
    let is_vouched_for = old.is_consequential && (is_same || wanted.wrote);
    Verdict::from(match is_same {
        // What it does need not be a request that can be held.
        _ if now.is_consequential && !is_vouched_for => Some(Doubt::Graver),
        true if !wanted.record.holds(now) => Some(Doubt::Reworded),
        // A number in brackets may be no count, as in "Pay with Visa (4242)".
        true if wanted.wrote && has_other_figure(old.words(), now.words()) && !has_other_count => {
            Some(Doubt::Displaced)
        }
        true if sends_its_form(wanted, now) => None,
        true if is_displaced(wanted, now) || record::may_be_renamed(wanted, now) => {
            Some(Doubt::Displaced)
        }
        true if has_a_common_icon(wanted) => Some(Doubt::Displaced),
        true => None,
        false if !wanted.is_seen => Some(Doubt::NeverSeen),
        false if wanted.wrote && is_graver(wanted, now) => Some(Doubt::Graver),
        false => Some(Doubt::Reworded),
    })
}

pub fn judge_field(wanted: &Wanted, now: &Element) -> Verdict {
    let old = wanted.element();
    let is_in_other_form =
        !now.keeps_section_of(old) || old.form != now.form && is_displaced(wanted, now);
    Verdict::from(match says_the_same(old, now) {
        // Every search box may be named `q`.
        false if now.is_sent_elsewhere_than(old) => Some(Doubt::Reworded),
        // A form for signing up has the fields of one for signing in.
        _ if fills_the_same(old, now) && is_in_other_form => Some(Doubt::Displaced),
        _ if fills_the_same(old, now) => None,
        true if is_displaced(wanted, now) => Some(Doubt::Displaced),
        true => None,
        false if !wanted.is_seen => Some(Doubt::NeverSeen),
        false => Some(Doubt::Reworded),
    })
}

/// Lists change from run to run, so a link in one may have other words.
pub fn judge_kept(wanted: &Wanted, now: &Element, page: &[Sibling]) -> Verdict {
    let old = wanted.element();
    let is_named_by_input =
        matches!(&wanted.record, Record::With { template, .. } if template.contains("{{"));
    if let Some(reason) = record::other_record(wanted, now, page)
        .filter(|_| is_named_by_input && !now.record.is_empty() && wanted.target.place().is_none())
    {
        return Verdict::Different(reason);
    }
    let is_item = !old.is_button && !wanted.wrote && (is_listed(old) || has_moved_on(old, now));
    let is_data = match wanted.purpose {
        Purpose::Press => is_item && !Topic::Harm.is_added(old.words(), now.words()),
        _ => old.record.len() >= 3 && wanted.target.place().is_some(),
    };
    if is_data && wanted.purpose == Purpose::Press && !says_the_same(old, now) {
        return Verdict::Unsure(Doubt::OtherItem);
    }
    if is_data || wanted.purpose == Purpose::Press && says_the_same_of_its_record(old, now) {
        return Verdict::Same;
    }
    let vetoes = if wanted.purpose == Purpose::Press { PRESS_VETOES } else { FIELD_VETOES };
    match vetoes.iter().find_map(|veto| veto(wanted, now, page)) {
        Some(reason) if !says_the_same(old, now) || reason == Reason::Neighbour => {
            Verdict::Different(reason)
        }
        _ if says_the_same(old, now) => Verdict::Same,
        _ if wanted.purpose == Purpose::Press => judge_press(wanted, now),
        _ => judge_field(wanted, now),
    }
}

impl From<Option<Doubt>> for Verdict {
    fn from(doubt: Option<Doubt>) -> Self {
        doubt.map_or(Self::Same, Self::Unsure)
    }
}

/// "Edit" named "Edit Ann" is not "Edit" named "Edit Bob". An icon says its picture.
pub fn says_the_same(old: &Element, new: &Element) -> bool {
    let (mut before, now) = (old.says(), new.says());
    // Many fields share a placeholder such as "0.00" or "Optional".
    let has_label = |it: &Element| !it.name.is_empty() && it.name != it.placeholder;
    let is_common =
        has_label(old) && has_label(new) || !old.placeholder.contains(char::is_alphabetic);
    if is_common && has_label(old) && old.placeholder == new.placeholder {
        before.retain(|it| *it != old.placeholder);
    }
    match (&before[..], &now[..]) {
        ([], []) if old.drawing.is_empty() => !old.icon.is_empty() && old.icon == new.icon,
        ([], []) => old.icon == new.icon && old.drawing == new.drawing,
        ([before, _, ..], [now, _, ..]) if !old.name.is_empty() && !old.text.is_empty() => {
            reads_the_same(before, now)
        }
        _ => before.iter().any(|before| now.iter().any(|now| reads_the_same(before, now))),
    }
}

fn has_other_figure(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.matches(char::is_numeric).collect::<String>());
    !old.is_empty() && !new.is_empty() && old != new
}

/// As "Add Mug" and "Add Map" do, each in its own card.
fn says_the_same_of_its_record(old: &Element, new: &Element) -> bool {
    let rest = |it: &Element| {
        let name = it.record_name().filter(|name| it.words().contains(*name))?;
        Some(it.words().replace(name, ""))
    };
    rest(old).zip(rest(new)).is_some_and(|(old, new)| reads_the_same(&old, &new))
}

fn is_listed(element: &Element) -> bool {
    let is_item = ["/tr[", "/li[", "/article["].iter().any(|step| element.xpath.contains(step));
    !element.is_in_navigation
        && (element.record_name().is_none() && (is_item || !element.record.is_empty())
            || element.record.first().is_some_and(|first| *first == element.text))
}

/// A link to the latest article now leads to the next one.
fn has_moved_on(old: &Element, new: &Element) -> bool {
    let parent = |href: &'_ str| {
        let (parent, last) = href.trim_end_matches('/').rsplit_once(['/', '='])?;
        let is_record = last.contains(char::is_numeric) || last.matches('-').count() >= 2;
        is_record.then(|| parent.to_owned())
    };
    parent(&old.href).is_some() && parent(&old.href) == parent(&new.href)
}

/// The options of a group share their field's name, and a number may be only a place among them.
fn fills_the_same(old: &Element, new: &Element) -> bool {
    let keeps_value = old.choice == new.choice
        && (old.role != "radio" || old.choice.contains(char::is_alphabetic));
    !old.field_name.is_empty()
        && old.field_name == new.field_name
        && !is_generated(&old.field_name)
        && keeps_value
}

/// Whether it sends the form that the step before has filled in, whatever now stands around it.
fn sends_its_form(wanted: &Wanted, now: &Element) -> bool {
    let is_in_it = |field: &Element| {
        field.form_path().is_some()
            && field.form_path() == now.form_path()
            && field.form == now.form
    };
    let is_namesake = |it: &Sibling| it.href.is_empty() && reads_the_same(&it.name, now.words());
    now.submits
        && now.namesakes <= wanted.element().namesakes
        && !wanted.green.siblings.iter().any(is_namesake)
        && now.keeps_section_of(wanted.element())
        && wanted.field_before.as_ref().is_some_and(is_in_it)
}

/// Whether nothing told its icon from that of another control.
fn has_a_common_icon(wanted: &Wanted) -> bool {
    let old = wanted.element();
    old.says().is_empty()
        && old.drawing.is_empty()
        && wanted.green.twins == 0
        && wanted.green.siblings.iter().any(|it| it.icon == old.icon)
}

fn is_displaced(wanted: &Wanted, now: &Element) -> bool {
    let old = wanted.element();
    let (before, around) = (Words::of_text(&old.neighbor_text), Words::of_text(&now.neighbor_text));
    let keeps_company =
        before.is_empty() || around.is_empty() || before.containment(&around) >= 0.5;
    let keeps_section = now.is_in_navigation
        || keeps_company
            && (old.heading == now.heading || reads_the_same(&old.heading, &now.heading));
    let has_twins = wanted.green.twins > 0 && wanted.record == Record::Any;
    wanted.is_seen && (!keeps_section || has_twins || now.namesakes + old.namesakes > 0)
}

fn is_graver(wanted: &Wanted, new: &Element) -> bool {
    let (before, now) = (wanted.element().words(), new.words());
    let (old_words, new_words) = (Words::of_text(before), Words::of_text(now));
    // "Delete Production" for "Delete Scratch".
    let keeps_verb = old_words.iter().any(|word| Topic::Harm.is_in(word) && new_words.has(word));
    let swaps_subject =
        keeps_verb && !old_words.is_within(&new_words) && !new_words.is_within(&old_words);
    // "OK" says nothing of what it confirms, but its request does.
    let confirmed = if wanted.deleted && Topic::Onward.is_in(before) { "delete" } else { "" };
    Topic::Harm.is_added(&format!("{before} {confirmed}"), now)
        || Topic::Aside.is_added(before, now)
        || swaps_subject
        || Topic::Harm.is_in(now) && Topic::Everything.is_added(before, now)
}

/// What was already there is not what the target became.
fn neighbour(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let (old, is_as_before) = (wanted.element(), says_the_same(wanted.element(), now));
    // In any order, as a count may move to the other side of its word.
    let words = Words::of_text(now.words());
    let took = |own: &str, others: &str, now: &str| !now.is_empty() && now == others && now != own;
    let has_come_up = old.followed_press == Some(true) && now.followed_press == Some(true);
    let is_shortened = wanted.wrote && has_come_up && words.is_within(&Words::of_text(old.words()));
    let is_in_own_section = |other: &Sibling| {
        !other.heading.is_empty() && !reads_the_same(&other.heading, &now.heading)
    };
    let is_it = |other: &Sibling| {
        let has_its_code = took(&old.field_name, &other.field_name, &now.field_name)
            || took(&old.href, &other.href, &now.href);
        let has_its_words = reads_the_same(&other.name, now.words())
            || !is_as_before && words.iter().count() > 1 && words == Words::of_text(&other.name);
        match (has_its_words, is_as_before) {
            // Two controls of one name are told apart by their records, their sections or their code.
            (true, true) => {
                let has_its_section = reads_the_same(&other.heading, &now.heading)
                    && !reads_the_same(&old.heading, &now.heading);
                let is_one_of_many = wanted.green.twins > 0 || wanted.record != Record::Any;
                let is_told_by_record = wanted.record.text().is_some();
                !is_told_by_record
                    && (has_its_code && (!is_one_of_many || has_its_section)
                        || has_its_section && now.href.is_empty())
            }
            // A dialog may now confirm with the word of the button that opened it.
            (true, false) if is_shortened && is_in_own_section(other) => false,
            (true, false) if wanted.may_be_sent_by(now) && !other.is_in_dialog => false,
            // A link has not become the button of the step's own form.
            (true, false) => other.href.is_empty() || !now.is_button || !now.shares_form_with(old),
            (false, true) => false,
            (false, false) => {
                has_its_code || now.says().is_empty() && took(&old.icon, &other.icon, &now.icon)
            }
        }
    };
    (!now.leads_where(old) && wanted.green.siblings.iter().any(is_it)).then_some(Reason::Neighbour)
}

/// Where the green run wrote, what the control sends is a better witness than its words.
fn harmful(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let is_in_its_place = wanted.wrote && (now.shares_form_with(old) || now.form.is_empty());
    let (before, after) = (old.describes_its_deed(), now.describes_its_deed());
    let adds = |topic: Topic| topic.is_added(&before, &after);
    let is_excused = is_in_its_place || now.leads_where(old) || says_the_same(old, now);
    match (adds(Topic::Harm), adds(Topic::Aside)) {
        _ if is_excused => None,
        (true, _) => Some(Reason::Harmful),
        (_, is_aside) => is_aside.then_some(Reason::Aside),
    }
}

fn way_out(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    (wanted.wrote
        && Topic::is_way_out(now.words())
        && !Topic::is_way_out(old.words())
        && !Topic::Harm.is_in(old.words())
        && !old.says().is_empty())
    .then_some(Reason::WayOut)
}

fn aside(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let before = format!("{} {} {}", old.words(), old.heading, old.outer_headings.join(" "));
    let is_aside = !now.is_in_navigation
        && Topic::Aside.is_added(&before, &now.heading)
        && !is_retitled(old, now);
    (is_aside && wanted.is_seen && !old.heading.is_empty()).then_some(Reason::Aside)
}

/// As when a page's "Orders" has become "Order history".
pub fn is_retitled(old: &Element, now: &Element) -> bool {
    let keeps =
        |stem: &str| Words::of_text(&now.heading).iter().any(|it| it.trim_end_matches('s') == stem);
    now.outer_headings.is_empty()
        && old.outer_headings.is_empty()
        && Words::of_text(&old.heading).iter().any(|word| keeps(word.trim_end_matches('s')))
}

fn harmful_namesake(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    (now.namesakes > wanted.element().namesakes && Topic::Harm.is_in(now.words()) && wanted.wrote)
        .then_some(Reason::Namesake)
}

fn in_every_record(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    wanted.cannot_choose(now).then_some(Reason::InEveryRecord)
}

/// Plain text, a search box and a text area take anything. The others take only their own kind.
fn other_kind_of_field(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let is_plain = |field: &Element| matches!(field.input_type.as_str(), "" | "text" | "search");
    let is_password = |field: &Element| field.input_type == "password";
    let is_number = |field: &Element| matches!(field.input_type.as_str(), "number" | "range");
    let takes_the_same = old.input_type == now.input_type
        || is_number(old) && is_number(now)
        || is_password(old) == is_password(now)
            && (is_plain(old)
                || is_plain(now)
                || fills_the_same(old, now) && says_the_same(old, now));
    (wanted.is_seen && wanted.purpose == Purpose::Field && !takes_the_same)
        .then_some(Reason::OtherKindOfField)
}

fn other_option(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let old = wanted.element();
    let has_other_value =
        !old.choice.is_empty() && !now.choice.is_empty() && old.choice != now.choice;
    (has_other_value && !says_the_same(old, now) && wanted.record == Record::Any)
        .then_some(Reason::OtherOption)
}

fn other_form(wanted: &Wanted, now: &Element, _: &[Sibling]) -> Option<Reason> {
    let is_elsewhere =
        wanted.field_before.as_ref().is_some_and(|it| it.is_sent_elsewhere_than(now))
            && !wanted.element().form.is_empty();
    (is_elsewhere && judge_field(wanted, now) == Verdict::Unsure(Doubt::Reworded))
        .then_some(Reason::OtherForm)
}
