//! What speaks for a candidate beyond its likeness: its words, its keys and its anchor.

use super::Sought;
use crate::heal::identity::{
    is_same_news, lost_anchor, objection_to_search, same_anchor, says_the_same,
};
use crate::heal::likeness::likeness;
use crate::meaning::{Relation, Sense, relation};
use crate::run::Element;
use crate::skill::{Action, ElementKind, Wait};
use crate::text::fold;

impl Sought<'_> {
    /// What a control gains over its likeness, and whether it is sure. Nothing if there is no
    /// reason to think that it is the one.
    pub(super) fn merit_as_control(
        &self,
        new: &Element,
        likeness: f64,
        is_picked: bool,
    ) -> Result<Option<(f64, bool)>, String> {
        let (old, kind) = (&self.green.element, self.kind());
        if let Some(reason) = objection_to_search(&self.green, new, kind) {
            return Err(reason);
        }
        if self.is_imagined {
            return Ok(self.merit_by_target_alone(new));
        }
        let related = relation(&old.words(), &new.words());
        let same = |old: &String, new: &String| !old.is_empty() && old == new;
        let keeps_key = old.shares_a_key_with(new) || new.leads_where(old);
        let is_plausible = match (kind, related) {
            (_, Relation::Same) => true,
            (ElementKind::Press, Relation::Akin) => keeps_key || likeness >= 0.25,
            (ElementKind::Press, _) => {
                let only_leads_on = Sense::of(&new.words())
                    .is_plainly(&["next", "close", "decline", "cancel", "back", "menu"]);
                // What the step did when green is checked afterwards, and a write before it is sent.
                let wrote = self.fingerprint.is_some_and(|green| !green.writes.is_empty());
                let arrived = self.fingerprint.is_some_and(|green| green.arrival.is_some());
                let is_same_forms = new.shares_form_with(old) && new.is_button;
                // The one newcomer in its place may be tried where the step only led on.
                let led_on =
                    !wrote && (arrived || self.fingerprint.is_some_and(|it| it.reveals_next));
                let is_in_its_place = new.stands_beside(old) && new.form.is_empty();
                let says_it_in_code =
                    Sense::of(&old.words()).known().relation(&Sense::of(&new.code_words()).known())
                        >= Relation::Akin;
                keeps_key
                    || !only_leads_on
                        && (is_picked
                            || says_it_in_code
                            || is_same_forms
                            || (wrote && new.is_button && likeness >= 0.35)
                            || (arrived && likeness >= 0.55)
                            || (led_on && is_in_its_place && likeness >= 0.3))
            }
            _ => {
                let is_renamed = !old.field_name.is_empty()
                    && relation(&old.field_name, &new.field_name) != Relation::Same;
                let has_telling_type = same(&old.input_type, &new.input_type)
                    && matches!(new.input_type.as_str(), "password" | "search");
                let adds_a_meaning =
                    !Sense::of(&old.words()).known().includes(&Sense::of(&new.words()).known())
                        && !Sense::of(&new.words()).known().is_empty();
                same(&old.field_name, &new.field_name)
                    || same(&old.testid, &new.testid)
                    || has_telling_type
                    || (related == Relation::Akin && !(is_renamed && adds_a_meaning))
                    || (keeps_key && !is_renamed)
            }
        };
        let bonus = [
            (related == Relation::Same, 0.45),
            (related == Relation::Akin, 0.25),
            (keeps_key, 0.25),
            (new.shares_form_with(old), 0.1),
            (self.was_plain() && !new.clickable && old.holder_id() == new.holder_id(), 0.1),
            (same_anchor(&old.heading, &new.heading), 0.1),
        ];
        Ok(is_plausible.then(|| {
            (
                bonus.iter().filter(|(earned, _)| *earned).map(|(_, bonus)| bonus).sum(),
                related == Relation::Same
                    || new.leads_where(old)
                    || kind != ElementKind::Press && same(&old.field_name, &new.field_name),
            )
        }))
    }

    /// With no green run, the target's own words have to be on the element, or in its names.
    fn merit_by_target_alone(&self, new: &Element) -> Option<(f64, bool)> {
        let old = &self.green.element;
        let (meant, related) = (Sense::of(&old.words()), relation(&old.words(), &new.words()));
        match related {
            Relation::Same => Some((0.6, true)),
            _ if Sense::of(&new.code_words()).includes(&meant) => Some((0.4, false)),
            Relation::Akin if self.kind() == ElementKind::Press => Some((0.25, false)),
            _ if related != Relation::Conflict && old.shares_a_key_with(new) => Some((0.25, false)),
            _ => None,
        }
    }

    pub(super) fn merit_as_value(
        &self,
        new: &Element,
        is_in_record: bool,
    ) -> Result<Option<(f64, bool)>, String> {
        let old = &self.green.element;
        let awaits_words = matches!(&self.step.action, Action::Wait(Wait::Visible(target)) if !target.is_blind_to_words());
        if new.hidden && !self.is_read()
            || self.is_read()
                && new.tag.starts_with('h')
                && new.tag.len() == 2
                && new.record.is_empty()
                && !old.tag.starts_with('h')
        {
            return Ok(None);
        }
        if !self.is_read() {
            if !is_same_news(old, new, awaits_words) {
                let is_its_notice = matches!(new.role.as_str(), "status" | "alert");
                return match is_its_notice && !new.text.is_empty() {
                    true => Err(format!("the page now says \"{}\", which is other news", new.text)),
                    false => Ok(None),
                };
            }
            let says_the_same = says_the_same(&old.words(), &new.words());
            let anchor =
                old.text.contains("{{").then(|| lost_anchor(&self.green, new, true)).flatten();
            return anchor.map_or(Ok(Some((0.4, says_the_same))), |reason| {
                Err(format!("{new} is not what was waited for: {reason}"))
            });
        }
        let names = format!(
            "{} {} {}",
            new.code_words(),
            new.caption,
            if is_in_record { &new.ancestry } else { "" }
        );
        if self.is_imagined {
            let setting = format!("{names} {}", if self.is_list() { &new.heading } else { "" });
            let fits = Sense::of(&setting).includes(&Sense::of(&old.words()))
                && lost_anchor(&self.green, new, true).is_none();
            let is_item = !self.is_list() || !new.record.is_empty();
            return Ok(
                (fits && is_item).then_some((if old.tag == new.tag { 0.4 } else { 0.2 }, false))
            );
        }
        let has_same_shape =
            shape(&old.text) == shape(&new.text) && (!old.text.is_empty() || old.tag == new.tag);
        let has_same_caption = old.has_caption() && same_anchor(&old.caption, &new.caption);
        // A field's value was never seen, so only a label or a key ties other text to it.
        let was_a_field = matches!(old.tag.as_str(), "input" | "textarea");
        if was_a_field && old.tag != new.tag && !has_same_caption && !old.shares_a_key_with(new) {
            return Ok(None);
        }
        let is_named_alike = Sense::of(&format!("{} {}", old.code_words(), old.caption))
            .relation(&Sense::of(&names))
            >= Relation::Akin;
        let is_whole_record = |element: &Element| {
            element.record.len() > 1
                && (element.role == "row"
                    || element.record.iter().all(|piece| element.text.contains(piece.as_str())))
        };
        let has_digits = |element: &Element| element.text.contains(|c: char| c.is_ascii_digit());
        let is_alike = has_digits(old) == has_digits(new)
            && if is_in_record { !new.record.is_empty() } else { likeness(old, new) >= 0.45 };
        if is_whole_record(old) != is_whole_record(new) && is_in_record
            || !(has_same_shape
                || has_same_caption
                || is_named_alike
                || old.shares_a_key_with(new)
                || is_alike)
        {
            return Ok(None);
        }
        if let Some(reason) = lost_anchor(&self.green, new, is_in_record) {
            return Err(format!("{new} is not the value that was read: {reason}"));
        }
        let is_item = self.is_list() && !new.record.is_empty();
        let bonus = [
            (is_item, 0.2),
            (has_same_caption, 0.4),
            (has_same_shape, 0.3),
            (relation(&old.heading, &new.heading) == Relation::Same, 0.15),
            (is_named_alike, 0.15),
            (old.shares_a_key_with(new), 0.2),
        ];
        Ok(Some((
            bonus.iter().filter(|(earned, _)| *earned).map(|(_, bonus)| bonus).sum(),
            has_same_caption || has_same_shape,
        )))
    }
}

/// What a value looks like, whatever its numbers are.
fn shape(text: &str) -> String {
    let mut shape: Vec<char> = fold(text)
        .chars()
        .map(|c| if c.is_ascii_digit() || c == ',' || c == '.' { '9' } else { c })
        .collect();
    shape.dedup();
    shape.into_iter().collect()
}
