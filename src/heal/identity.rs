//! Whether an element can be the one that a step meant. Likeness ranks candidates; these rules
//! strike them out, for the explorer and for the gate alike.

mod anchor;
mod news;
mod subject;

pub use anchor::{label_is_elsewhere, lost_anchor, other_anchor, same_anchor};
pub use news::{is_same_news, says_the_same};
pub use subject::other_value;

use crate::meaning::{Relation, Sense, only_previews, relation, widens};
use crate::run::{Element, ElementSnapshot};
use crate::skill::ElementKind;

fn adds_detour(old: &str, new: &str) -> bool {
    Sense::of(new).is_detour_from(&Sense::of(old))
}

/// Why a step may not act on `new` in place of what the green run saw.
pub fn objection(green: &ElementSnapshot, new: &Element, kind: ElementKind) -> Option<String> {
    let old = &green.element;
    let (old_words, new_words) = (old.words(), new.words());
    let related = relation(&old_words, &new_words);
    // A field is not pressed, so its label may speak of paying or deleting.
    let harms = kind == ElementKind::Press && new.adds_harm_to(old);
    if harms {
        let address = if new.href.is_empty() { String::new() } else { format!(" to {}", new.href) };
        let harm = if new.does().has("reset") {
            "resets or overwrites"
        } else {
            "deletes, pays or signs out"
        };
        return Some(format!("{new}{address} {harm}, which {old} did not"));
    }
    if kind == ElementKind::Press && new.does().is_harmful() && widens(&old_words, &new_words) {
        return Some(format!("{new} acts on more than {old} did"));
    }
    let is_same_field = kind != ElementKind::Press
        && !old.field_name.is_empty()
        && old.field_name == new.field_name;
    // An icon is named after its picture, which says less than where it leads.
    let is_same_link = !new.has_words() && new.leads_where(old) && !new.href.contains('#');
    if (related == Relation::Conflict && !is_same_field && !is_same_link)
        || adds_detour(&format!("{old_words} {}", old.heading), &new_words)
    {
        return Some(format!("{new} does not mean what {old} meant"));
    }
    if subject::is_another_choice(old, new)
        || kind == ElementKind::Press && subject::harms_another(old, new)
    {
        return Some(another_subject(old, new));
    }
    if kind == ElementKind::Field && !takes_the_same(old, new) {
        return Some(format!("{new} is a field of another kind than {old}"));
    }
    if green.had_beside(new) {
        return Some(format!("{new} was already there beside {old}, so it is something else"));
    }
    let (before, under) =
        (Sense::of(&format!("{old_words} {}", old.heading)), Sense::of(&new.heading));
    let is_an_aside = ["suggestions", "wishlist", "waitlist", "newsletter"]
        .iter()
        .any(|list| under.has(list) && !before.has(list));
    is_an_aside.then(|| format!("{new} is under \"{}\"", new.heading))
}

/// With no model to tell a synonym from another name, a new word needs something that vouches for it.
pub fn objection_to_search(
    green: &ElementSnapshot,
    new: &Element,
    kind: ElementKind,
) -> Option<String> {
    let old = &green.element;
    let is_a_stop_before = new.is_button
        && old.form.starts_with("POST")
        && new.form != old.form
        && only_previews(&new.words())
        && !only_previews(&old.words());
    objection(green, new, kind)
        .or_else(|| is_a_stop_before.then(|| format!("{new} only shows what {old} sent")))
        .or_else(|| subject::may_be_another(old, new, kind).then(|| another_subject(old, new)))
}

fn another_subject(old: &Element, new: &Element) -> String {
    format!("{new} names something else than {old}, which may be gone")
}

/// Plain text, a search box and a text area take anything. The others take only their own kind.
fn takes_the_same(old: &Element, new: &Element) -> bool {
    let is_plain = |field: &Element| matches!(field.input_type.as_str(), "" | "text" | "search");
    let is_password = |field: &Element| field.input_type == "password";
    let is_unknown = old.tag.is_empty();
    old.input_type == new.input_type
        || (is_password(old) == is_password(new) || is_unknown) && (is_plain(old) || is_plain(new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Sibling;

    fn named(name: &str) -> Element {
        Element {
            tag: "button".into(),
            role: "button".into(),
            name: name.into(),
            ..Element::default()
        }
    }

    #[test]
    fn a_look_alike_is_struck_out() {
        let rivals = vec![Sibling { name: "Add a gift note".into(), ..Sibling::default() }];
        let green =
            ElementSnapshot { element: named("Add to cart"), rivals, ..ElementSnapshot::default() };
        for (name, allowed) in [
            ("Put in basket", true),
            ("Buy now", false),
            ("Add to wishlist", false),
            ("Add a gift note", false),
        ] {
            assert_eq!(
                objection(&green, &named(name), ElementKind::Press).is_none(),
                allowed,
                "{name}"
            );
        }
    }
}
