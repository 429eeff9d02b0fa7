//! The label, column or heading that says what a value is, and that a moved read has to keep.

use super::subject::{self, qualifies};
use super::{adds_detour, other_value};
use crate::meaning::{Relation, Sense, has_cue, relation};
use crate::run::{Element, ElementSnapshot};
use crate::text::fold;

/// Why `new` is plainly in another place than the value that the green run read.
pub fn other_anchor(green: &ElementSnapshot, new: &Element) -> Option<String> {
    let old = &green.element;
    let is_rivals = |own: &str, now: &str, of: fn(&crate::run::Sibling) -> &String| {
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
    let is_consolation = |it: &Element| {
        has_cue(&it.lead_in, "nothing")
            || has_cue(&it.heading, "nothing")
            || it.lead_in.ends_with(':') && Sense::of(&it.lead_in).has("suggestions")
    };
    if !new.record.is_empty() && is_consolation(new) && !is_consolation(old) {
        let lead = if new.lead_in.is_empty() { &new.heading } else { &new.lead_in };
        return Some(format!("it is in another list, which follows \"{lead}\""));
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
pub fn lost_anchor(green: &ElementSnapshot, new: &Element, is_in_record: bool) -> Option<String> {
    let old = &green.element;
    if let Some(reason) = other_anchor(green, new).or_else(|| other_value(old, new)) {
        return Some(reason);
    }
    let contradicts = |old: &str, new: &str| relation(old, new) == Relation::Conflict;
    if new.is_translation_of(old)
        && !contradicts(&old.heading, &new.heading)
        && (is_in_record || old.tag == new.tag && (old.tag == "dd" || old.xpath == new.xpath))
    {
        return None;
    }
    if old.tag.is_empty() && new.has_caption() && !is_named(new, &old.words()) {
        let (meant, label) = (old.words(), &new.caption);
        if Sense::of(label).includes(&Sense::of(&meant)) && qualifies(&meant, label, &new.heading) {
            return Some(format!("it is labelled \"{label}\", which says more than \"{meant}\""));
        }
    }
    let own_names = Sense::of(&format!("{} {} {} {}", new.id, new.testid, new.class, new.name));
    let is_same_notice = old.role == new.role && matches!(new.role.as_str(), "status" | "alert");
    let keeps_heading = old.heading.is_empty()
        || keeps_heading(old, new)
        || (old.shares_a_key_with(new) || is_same_notice)
            && relation(&old.heading, &new.heading) != Relation::Conflict;
    if old.has_caption() && !is_in_record {
        let is_kept = keeps_caption(old, new)
            || keeps_heading
                && (is_named(new, &old.caption)
                    || !new.has_caption() && own_names.includes(&Sense::of(&old.caption)));
        return (!is_kept).then(|| format!("it is not labelled \"{}\"", old.caption));
    }
    if let Some((before, now)) = old.column().zip(new.column()) {
        // A figure or a "Yes" could be any column's.
        let holds_the_same =
            old.text == new.text && old.text.len() >= 6 && Sense::of(&old.text).has_unknown();
        if !keeps_caption(old, new) && !is_named(new, before) && !holds_the_same {
            return Some(format!("it is in the column \"{now}\", not \"{before}\""));
        }
    }
    (!keeps_heading).then(|| format!("it is under \"{}\", not \"{}\"", new.heading, old.heading))
}

/// Whether its id or test id is that label. A class is shared by values of every kind.
fn is_named(element: &Element, label: &str) -> bool {
    [&element.id, &element.testid].iter().any(|name| relation(name, label) == Relation::Same)
}

fn setting_of(element: &Element) -> String {
    format!("{} {} {}", element.heading, element.code_words(), element.ancestry)
}

fn keeps_caption(old: &Element, new: &Element) -> bool {
    let (before, now) = (&old.caption, &new.caption);
    same_anchor(before, now)
        && (new.is_in_other_language(old)
            || !subject::is_swapped(before, now)
                && !qualifies(before, now, &setting_of(old))
                && !qualifies(now, before, &setting_of(new)))
}

fn keeps_heading(old: &Element, new: &Element) -> bool {
    let (before, now) = (&old.heading, &new.heading);
    // "Upcoming" leaves its noun unsaid.
    let is_state = ["upcoming", "past", "cancelled", "removed", "draft"]
        .iter()
        .any(|state| Sense::of(before).has(state));
    let names_its_noun = is_state && Sense::of(before).len() == 1 && Sense::of(now).len() == 2;
    let setting = format!("{} {} {}", old.caption, old.code_words(), old.ancestry);
    same_anchor(before, now)
        && (new.is_in_other_language(old)
            || !subject::is_swapped(before, now)
                && (names_its_noun || !qualifies(before, now, &setting)))
}

/// Why `new` is not it, if the very label of the old value or field now belongs to one of `others`.
pub fn label_is_elsewhere(old: &Element, new: &Element, others: &[Element]) -> Option<String> {
    let is_elsewhere = |of: fn(&Element) -> &String| {
        let is_old = |it: &Element| fold(of(it)) == fold(of(old));
        !of(new).is_empty() && !is_old(new) && others.iter().any(|it| !it.hidden && is_old(it))
    };
    let label = if old.shares_a_key_with(new) {
        return None;
    } else if old.fixed_label().is_some() && new.fixed_label().is_some() {
        is_elsewhere(|it| &it.caption).then_some(&old.caption)
    } else {
        let is_like = !old.has_caption() && relation(&old.heading, &new.heading) == Relation::Akin;
        (is_like && is_elsewhere(|it| &it.heading)).then_some(&old.heading)
    };
    label.map(|label| format!("\"{label}\" is still on the page, and {new} does not belong to it"))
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

    #[test]
    fn label_may_gain_or_lose_only_what_its_setting_says() {
        let value = |caption: &str, id: &str| Element {
            tag: "dd".into(),
            text: "12".into(),
            heading: "Your account".into(),
            caption: caption.into(),
            id: id.into(),
            ..Element::default()
        };
        for (old, new, id, kept) in [
            ("Balance", "Current balance", "", true),
            ("Balance", "Account balance", "", true),
            ("Balance", "Opening balance", "opening-balance", false),
            ("Total", "Total guests", "", false),
            ("Unpaid invoices", "Invoices", "", false),
            ("Seats taken", "Occupancy", "seats-taken", true),
            ("Seats taken", "Occupancy", "", false),
        ] {
            let green = ElementSnapshot { element: value(old, ""), ..ElementSnapshot::default() };
            assert_eq!(
                lost_anchor(&green, &value(new, id), false).is_none(),
                kept,
                "{old} / {new}"
            );
        }
    }
}
