//! Whether an element can be the one that a step meant. Likeness ranks candidates; these rules
//! strike them out, for the explorer and for the gate alike.

mod subject;

pub use subject::other_value;

use crate::meaning::{Relation, Sense, relation};
use crate::run::{Element, Sighting};
use crate::skill::ElementKind;

fn adds_detour(old: &str, new: &str) -> bool {
    Sense::of(new).is_detour_from(&Sense::of(old))
}

/// Why a step may not act on `new` in place of what the green run saw.
pub fn objection(green: &Sighting, new: &Element, kind: ElementKind) -> Option<String> {
    let old = &green.element;
    let (old_words, new_words) = (old.words(), new.words());
    let related = relation(&old_words, &new_words);
    // A field is not pressed, so its label may speak of paying or deleting.
    let harms = kind == ElementKind::Press && new.adds_harm_to(old);
    if harms {
        return Some(format!("{new} deletes, pays or signs out, which {old} did not"));
    }
    let is_same_field = kind != ElementKind::Press
        && !old.field_name.is_empty()
        && old.field_name == new.field_name;
    if (related == Relation::Conflict && !is_same_field)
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
pub fn objection_to_search(green: &Sighting, new: &Element, kind: ElementKind) -> Option<String> {
    let old = &green.element;
    objection(green, new, kind)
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

/// Why `new` is plainly in another place than the value that the green run read.
pub fn other_anchor(green: &Sighting, new: &Element) -> Option<String> {
    let old = &green.element;
    let is_rivals = |own: &str, now: &str, of: fn(&crate::run::Rival) -> &String| {
        !now.is_empty()
            && !same_anchor(own, now)
            && green.rivals.iter().any(|rival| relation(of(rival), now) == Relation::Same)
    };
    let has_captions = old.has_caption() && new.has_caption();
    if has_captions
        && (relation(&old.caption, &new.caption) == Relation::Conflict
            || is_rivals(&old.caption, &new.caption, |rival| &rival.caption))
    {
        return Some(format!("it is labelled \"{}\", not \"{}\"", new.caption, old.caption));
    }
    let setting = |element: &Element| {
        format!(
            "{} {} {} {} {}",
            element.heading, element.caption, element.id, element.testid, element.ancestry
        )
    };
    let is_same_holder = old.holder_id().is_some() && old.holder_id() == new.holder_id();
    let is_own_caption = has_captions
        && !green
            .rivals
            .iter()
            .any(|rival| relation(&rival.caption, &old.caption) == Relation::Same);
    let is_detour = adds_detour(&setting(old), &setting(new));
    if is_detour && new.heading == old.heading {
        let names = format!("{} {} {} {}", new.caption, new.id, new.testid, new.ancestry);
        let label =
            if adds_detour(&setting(old), &new.caption) { &new.caption } else { names.trim() };
        return Some(format!("it is marked as another kind of value: \"{label}\""));
    }
    if is_detour
        || (!is_own_caption
            && !is_same_holder
            && !old.heading.is_empty()
            && is_rivals(&old.heading, &new.heading, |rival| &rival.heading))
    {
        return Some(format!(
            "it is in another list: under \"{}\", not \"{}\"",
            new.heading, old.heading
        ));
    }
    None
}

/// Why a read may not move to `new`: a value keeps the heading, label or column that says what it
/// is. In a record, a column's header may go when a table turns into cards.
pub fn lost_anchor(green: &Sighting, new: &Element, is_in_record: bool) -> Option<String> {
    let old = &green.element;
    if let Some(reason) = other_anchor(green, new).or_else(|| other_value(old, new)) {
        return Some(reason);
    }
    let is_kept = |before: &str, now: &str| {
        same_anchor(before, now)
            && (new.is_in_other_language(old) || !subject::is_swapped(before, now))
    };
    let contradicts = |old: &str, new: &str| relation(old, new) == Relation::Conflict;
    if new.is_translation_of(old)
        && !contradicts(&old.heading, &new.heading)
        && (is_in_record || old.tag == new.tag && (old.tag == "dd" || old.xpath == new.xpath))
    {
        return None;
    }
    let own_names = Sense::of(&format!("{} {} {} {}", new.id, new.testid, new.class, new.name));
    let is_same_notice = old.role == new.role && matches!(new.role.as_str(), "status" | "alert");
    let keeps_heading = old.heading.is_empty()
        || is_kept(&old.heading, &new.heading)
        || (old.shares_a_key_with(new) || is_same_notice)
            && relation(&old.heading, &new.heading) != Relation::Conflict;
    if old.has_caption() && !is_in_record {
        let keeps_caption = is_kept(&old.caption, &new.caption)
            || (!new.has_caption()
                && keeps_heading
                && own_names.includes(&Sense::of(&old.caption)));
        return (!keeps_caption).then(|| format!("it is not labelled \"{}\"", old.caption));
    }
    (!keeps_heading).then(|| format!("it is under \"{}\", not \"{}\"", new.heading, old.heading))
}

/// "Upcoming trips" is still "Upcoming". "Cancelled bookings" is not "Bookings".
pub fn same_anchor(old: &str, new: &str) -> bool {
    let (before, now) = (Sense::of(old), Sense::of(new));
    match relation(old, new) {
        Relation::Same => true,
        Relation::Akin if now.adds_mark_to(&before) => false,
        // "Saved drafts" may become "Drafts", but "Upcoming bookings" not "Bookings".
        Relation::Akin if before.adds_mark_to(&now) => {
            before.includes(&now) && now.adds_mark_to(&Sense::default())
        }
        Relation::Akin => {
            before.includes(&now)
                || now.includes(&before)
                || before.known().relation(&now.known()) >= Relation::Akin
        }
        Relation::Unknown | Relation::Conflict => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Rival;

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
        let rivals = vec![Rival { name: "Add a gift note".into(), ..Rival::default() }];
        let green = Sighting { element: named("Add to cart"), rivals, ..Sighting::default() };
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

    #[test]
    fn an_anchor_survives_rewording_and_nothing_else() {
        for (old, new, kept) in [
            ("Upcoming", "Your upcoming trips", true),
            ("Your cart", "Warenkorb", true),
            ("Upcoming", "Cancelled", false),
            ("Bookings", "Cancelled bookings", false),
            ("Total", "Total savings", false),
            ("Your cart", "You may also like", false),
        ] {
            assert_eq!(same_anchor(old, new), kept, "{old} / {new}");
        }
    }
}
