//! Finds the control that only leads on, past an added page or a page of review.

use super::click;
use crate::browser::Candidate;
use crate::heal::effect::writes_since;
use crate::heal::explorer::{Explorer, decline};
use crate::meaning::{Relation, Sense, charge_in, has_price, only_previews, relation};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Halt, Write};
use crate::skill::{ElementKind, Step};
use crate::text::{clip, fold};

impl Explorer<'_> {
    /// For a step that posted to another address than when green, and came to a page whose one
    /// button posts to the green run's.
    pub(in crate::heal) async fn pass_review(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        green: &Write,
    ) -> Result<(), Halt> {
        if !self.ledger.owed(attempt, &cursor.skill.name, cursor.index).contains(green) {
            return Ok(());
        }
        let mut senders = attempt.page()?.survey(ElementKind::Press).await?;
        senders
            .retain(|it| it.element.is_button && !it.element.hidden && sends(&it.element, green));
        let Some(sender) = senders.first().map(|it| attempt.masker().apply(&it.element)) else {
            return Ok(());
        };
        let onward = self.way_on(attempt, cursor, true).await?;
        if onward.is_some_and(|it| sends(&it.element, green))
            && self.finish_write(attempt, cursor).await?
        {
            return Ok(());
        }
        decline(format!(
            "the site now asks for {sender} before it sends {green}: if that is right, add the step by hand"
        ))
    }

    /// For a step whose write now waits behind a page of review. A new safeguard before a harmful
    /// action is left for a person.
    pub(in crate::heal) async fn finish_write(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let Some(onward) = self.way_on(attempt, cursor, true).await? else { return Ok(false) };
        let (element, first) = (attempt.masker().apply(&onward.element), attempt.performed().len());
        let Some(target) = self.name(attempt, &onward, None).await?.filter(|target| {
            self.planned.iter().all(|planned| !planned.step.action.targets().contains(target))
        }) else {
            return Ok(false);
        };
        let planned = self
            .take_added(
                attempt,
                cursor,
                Step::new(click(target)),
                Some(&element),
                "the site now asks for this before it sends".into(),
            )
            .await?;
        let has_sent = !writes_since(attempt, first).is_empty();
        self.planned.extend(planned.filter(|_| has_sent));
        Ok(has_sent)
    }

    /// The one control that only leads on. `is_taken` says that the turn's own step is done.
    pub(super) async fn way_on(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        is_taken: bool,
    ) -> Result<Option<Candidate>, Halt> {
        let before = if is_taken { Some(cursor.index) } else { cursor.index.checked_sub(1) };
        let pressed = before
            .and_then(|index| self.ledger.green(&cursor.skill.name, index))
            .filter(|green| !green.writes.is_empty());
        let pressed = pressed.and_then(|green| green.snapshot(0)).map(|green| &green.element);
        let owes_a_write = before
            .is_some_and(|index| !self.ledger.owed(attempt, &cursor.skill.name, index).is_empty());
        if owes_a_write && pressed.is_some_and(|element| element.does().is_harmful()) {
            return Ok(None);
        }
        let facts = attempt.page()?.facts(tokio::time::Instant::now()).await?;
        if Sense::of(&facts.heading).is_an_error() {
            return Ok(None);
        }
        let preference = |control: &Candidate| {
            let (element, says) = (&control.element, Sense::of(&control.element.words()));
            let repeats = pressed.is_some_and(|pressed| {
                relation(&pressed.words(), &element.words()) >= Relation::Akin
            });
            let confirms =
                owes_a_write && element.is_button && (says.is_plainly(&["submit"]) || repeats);
            // "Continue shopping" leads back, and a pager's "Next" to other records.
            let leads_on = says.is_plainly(&["next"])
                && !fold(&element.words()).contains("shopping")
                && !element.ancestry.to_lowercase().contains("pagin");
            let previews = !is_taken
                && element.form.starts_with("POST")
                && element.is_button
                && only_previews(&element.words());
            let ranks = [
                says.is_plainly(&["decline", "next"]) && says.has("decline") && !is_taken,
                confirms,
                leads_on && (element.is_button || !is_taken),
                previews,
            ];
            ranks.iter().position(|fits| *fits).filter(|_| {
                !element.hidden
                    && !element.disabled
                    && !element.does().is_harmful()
                    && !says.has("consent")
            })
        };
        let controls = attempt.page()?.survey(ElementKind::Press).await?;
        let fitting = controls.into_iter().filter(|control| preference(control).is_some());
        let Some(onward) = fitting.min_by_key(preference) else { return Ok(None) };
        // The flow's own form may well show the prices of what the flow chose.
        let earlier =
            cursor.index.checked_sub(1).and_then(|index| cursor.skill.steps.all().nth(index));
        let is_own_form = owes_a_write || earlier.is_some_and(|step| step.action.sets_a_value());
        let beside = Some(onward.element.neighbor_text.as_str());
        let charge =
            charge_in(&facts.text).or(beside.filter(|text| !is_own_form && has_price(text)));
        match charge.filter(|_| !Sense::of(&onward.element.words()).has("decline")) {
            Some(charge) => decline(format!(
                "{} may accept a charge, which is for a person to decide: \"{}\"",
                attempt.masker().apply(&onward.element),
                clip(&attempt.masker().text(charge), 120)
            )),
            None => Ok(Some(onward)),
        }
    }
}

/// Whether its form goes where the write went.
fn sends(control: &Element, write: &Write) -> bool {
    let (form, wanted) =
        (control.form.split(['?', '#']).next().unwrap_or_default(), write.to_string());
    form.split('/').count() == wanted.split('/').count()
        && form
            .split('/')
            .zip(wanted.split('/'))
            .all(|(own, wanted)| wanted == "*" || own == wanted)
}
