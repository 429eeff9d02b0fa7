//! Tells a reworded element from its like that is about something else: "Delete Production" is
//! not "Delete Scratch", though the two share their verb, their looks and their request.

use std::sync::LazyLock;

use regex::Regex;

use crate::meaning::{Relation, Sense, has_cue, relation, without_cue};
use crate::run::Element;
use crate::skill::ElementKind;

/// What tells one figure from the others around it.
const KINDS_OF_FIGURE: [&str; 7] =
    ["shipping", "billing", "tax", "discount", "subtotal", "total", "balance"];

/// Whether a word or a number that says which one it is has given way to another.
pub fn is_swapped(old: &str, new: &str) -> bool {
    Sense::of(old).swaps_subject_with(&Sense::of(new)) || has_other_number(old, new)
}

/// Counts in brackets and prices change by themselves.
fn has_other_number(old: &str, new: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\(\d+\)|\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc}|(\d+)").expect("a valid pattern")
    });
    let numbers = |text: &str| -> Vec<String> {
        NUMBER
            .captures_iter(text)
            .filter_map(|found| Some(found.get(1)?.as_str().to_owned()))
            .collect()
    };
    let (before, now) = (numbers(old), numbers(new));
    !before.is_empty() && !now.is_empty() && before != now
}

/// "North" has become "North East".
fn is_narrowed(old: &str, new: &str) -> bool {
    let (before, now) = (Sense::of(old), Sense::of(new));
    before.has_unknown() && now.includes(&before) && now.adds_subject_to(&before)
}

/// Whether `new` says which one in a way that neither `old` nor its `setting` did: "Total weight".
pub fn qualifies(old: &str, new: &str, setting: &str) -> bool {
    relation(old, new) != Relation::Same
        && without_cue(new, "neutral").adds_subject_to(&Sense::of(old).with(&Sense::of(setting)))
}

/// "Phone" has become "Landlord phone", and the field's own name does not say that it is the same.
fn is_anothers_field(old: &Element, new: &Element, before: &str, now: &str) -> bool {
    let is_named = [&new.field_name, &new.id, &new.testid]
        .iter()
        .any(|name| relation(name, before) == Relation::Same);
    Sense::of(now).includes(&Sense::of(before))
        && !Sense::of(before).has("search")
        && !is_named
        && qualifies(before, now, &format!("{} {} {}", old.heading, old.code_words(), old.ancestry))
}

/// The words of both, unless one is an icon: class names differ for no reason. With no green run,
/// `old` has only what its target says.
fn said(old: &Element, new: &Element) -> Option<(String, String)> {
    let words = |it: &Element| {
        if it.name.contains(char::is_alphanumeric) { it.name.clone() } else { it.words() }
    };
    ((old.has_words() || old.tag.is_empty()) && new.has_words()).then(|| (words(old), words(new)))
}

/// The options of a group share their field's name, so only the words or the value tell them apart.
pub fn is_another_choice(old: &Element, new: &Element) -> bool {
    let is_choice = |it: &Element| matches!(it.role.as_str(), "radio" | "checkbox" | "option");
    let Some((before, now)) = said(old, new).filter(|_| is_choice(old) && is_choice(new)) else {
        return false;
    };
    let says_the_same = before == now
        || relation(&before, &now) == Relation::Same && !has_other_number(&before, &now);
    // A number may be a place in the group, which the next option inherits.
    let keeps_value = old.choice == new.choice
        && (old.role == "checkbox" || old.choice.contains(char::is_alphabetic));
    !says_the_same && !keeps_value && !old.tag.is_empty()
}

/// Whether it deletes or pays for something else. Only a link's address can say that it does not.
pub fn harms_another(old: &Element, new: &Element) -> bool {
    new.does().is_harmful()
        && !new.leads_where(old)
        && said(old, new)
            .is_some_and(|(old, new)| is_swapped(&old, &new) || is_narrowed(&old, &new))
}

/// Whether its words point at something else, and nothing that it kept says otherwise.
pub fn may_be_another(old: &Element, new: &Element, kind: ElementKind) -> bool {
    let Some((before, now)) = said(old, new) else { return false };
    if new.leads_where(old) || new.is_in_other_language(old) && !has_other_number(&before, &now) {
        return false;
    }
    if kind != ElementKind::Press || !old.choice.is_empty() {
        return (is_swapped(&before, &now) || is_anothers_field(old, new, &before, &now))
            && !old.shares_a_key_with(new);
    }
    let loses_a_name = before.split_whitespace().skip(1).any(|word| {
        word.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
            && !now.to_lowercase().contains(&word.to_lowercase())
    });
    let keeps_id = !old.id.is_empty() && old.id == new.id && !old.id.ends_with(char::is_numeric);
    let leads_elsewhere = !old.href.is_empty() && !new.href.is_empty();
    is_swapped(&before, &now) && (loses_a_name || !keeps_id || leads_elsewhere)
        || leads_elsewhere && is_narrowed(&before, &now)
        || are_siblings(&old.href, &new.href) && relation(&before, &now) != Relation::Same
}

/// As `/reports/north` and `/reports/west`, or one page with two queries.
fn are_siblings(old: &str, new: &str) -> bool {
    let parent = |href: &'_ str| {
        let (parent, _) = href.trim_end_matches('/').rsplit_once(['/', '='])?;
        Some(parent.to_owned()).filter(|parent| parent.contains(char::is_alphanumeric))
    };
    parent(old).is_some() && parent(old) == parent(new)
}

/// Why `new` is not the kind of value that `old` was, whatever its anchor says.
pub fn other_value(old: &Element, new: &Element) -> Option<String> {
    let before = Sense::of(&format!(
        "{} {} {} {} {} {}",
        old.text,
        old.caption,
        old.heading,
        old.code_words(),
        old.ancestry,
        old.neighbor_text
    ));
    if Sense::of(&new.text).is_an_error()
        && !Sense::of(&format!("{} {}", old.text, old.code_words())).is_an_error()
    {
        return Some("it reports an error".into());
    }
    let has_digits = |it: &Element| it.text.contains(|c: char| c.is_ascii_digit());
    if new.struck && !old.struck && has_digits(new) {
        return Some("it is struck through".into());
    }
    if new.role == "columnheader" && old.role == "cell" {
        return Some("it is a column's header".into());
    }
    let wordiness = |it: &Element| {
        let words = it.text.split(|c: char| !c.is_alphabetic());
        words.filter(|word| word.len() > 1 && !it.caption.contains(word)).count()
    };
    if !has_digits(old) || wordiness(old) > 1 {
        return None;
    }
    if !has_digits(new) || wordiness(new) > wordiness(old) + 1 {
        return Some(format!("it is no figure like \"{}\"", old.text));
    }
    let is_former = |it: &Element| {
        has_cue(&format!("{} {} {}", it.code_words(), it.caption, it.text), "former")
    };
    if is_former(new) && !is_former(old) {
        return Some("it is marked as an earlier figure".into());
    }
    // With no label, only its names and the few words beside it say what it is.
    let beside = if new.neighbor_text.len() <= 30 { &new.neighbor_text } else { "" };
    let now = Sense::of(&format!("{} {beside} {} {}", new.code_words(), new.caption, new.text));
    let kind = KINDS_OF_FIGURE.iter().find(|kind| now.has(kind) && !before.has(kind));
    kind.filter(|_| !old.has_caption() || !new.has_caption())
        .map(|kind| format!("it is about the {kind}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(name: &str, href: &str) -> Element {
        Element { tag: "a".into(), name: name.into(), href: href.into(), ..Element::default() }
    }

    #[test]
    fn new_name_needs_the_old_address() {
        for (old, new, is_another) in [
            (link("Sales North", "/north"), link("Sales West", "/west"), true),
            (link("Sales North", "/north"), link("Sales North East", "/north-east"), true),
            (link("North", "/r/north"), link("West", "/r/west"), true),
            (link("Invoice 17", "/i?n=17"), link("Invoice 18", "/i?n=18"), true),
            (link("Sales North", "/north"), link("Revenue North", "/north"), false),
            (link("Cart (1)", "/shop/cart"), link("Basket (2)", "/shop/basket"), false),
            (link("Manage assets", "/assets"), link("All equipment", "/equipment"), false),
        ] {
            assert_eq!(may_be_another(&old, &new, ElementKind::Press), is_another, "{new}");
        }
    }
}
