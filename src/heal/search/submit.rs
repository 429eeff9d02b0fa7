//! For a value that the site now takes only once it is sent: by a key, or by a button beside it.

use tokio::time::Instant;

use super::grading::Grade;
use super::naming::name;
use super::pass::{Search, decline};
use crate::browser::{Candidate, Survey};
use crate::heal::patch::Planned;
use crate::heal::question::Question;
use crate::matching::{Topic, reads_the_same};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Element, Fingerprint, Halt};
use crate::skill::{Action, ElementKind, Target};

const MOST_BUTTONS: usize = 2;

impl Search<'_> {
    /// After a step that sets a value, or that pressed Enter to send one. The old way may only be
    /// broken, so the new one is always asked about.
    pub(super) async fn submit(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let Some((field, target)) = self.unsent_field(attempt, cursor).await? else {
            return Ok(());
        };
        self.pass.has_idle_value = true;
        if !self.lessons.submits_values() {
            return Ok(());
        }
        attempt.page()?.settle(attempt.deadline(cursor.step)).await?;
        if !self.seems_idle(attempt).await? {
            return Ok(());
        }
        let writes: Vec<_> = self.guard.greens().flat_map(Fingerprint::asked_writes).collect();
        for (action, is_likely) in self.ways_to_send(attempt, cursor, &field, target).await? {
            let number = cursor.index + 1;
            let question =
                format!("Step {number} now has no effect by itself. May `{action}` follow it?");
            let why = "The site now takes the value only after this.".into();
            let (mark, planned) = (self.guard.mark(), Planned::added(action, why));
            let is_worth_asking = |asked: &Question| is_likely || asked.holds_one_of(&writes);
            if self.add(attempt, cursor, planned, &is_worth_asking).await? {
                if !self.had_no_effect(attempt).await {
                    self.guard.is_last_approved(attempt, None, question).await;
                    return Ok(());
                }
                self.take_back_last(mark);
            }
            if self.has_fallback() {
                return decline("the site now takes the value only once it is sent");
            }
        }
        Ok(())
    }

    /// The field that was last set, if nothing has come of that and no later step will send it.
    async fn unsent_field(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<(Element, Target)>, Halt> {
        let is_enter =
            |it: &Action| matches!(it, Action::Press { key, .. } if key.ends_with("Enter"));
        let set = self.guard.taken.iter().rfind(|it| !is_enter(&it.step.action));
        let set = set.filter(|it| it.step.action.sets_a_value());
        let field = set.and_then(|it| it.element.clone().zip(it.step.action.targets().pop()));
        let is_sent_later = match cursor.next().map(|it| &it.step.action) {
            _ if field.is_none() => true,
            Some(Action::Click { .. }) => self.offers_next(attempt, cursor, Grade::Likely).await?,
            Some(next) => !next.is_passive(),
            None => false,
        };
        Ok(if is_sent_later || !self.seems_idle(attempt).await? { None } else { field })
    }

    /// As `had_no_effect`, less the reads and the figures of a page that keeps itself up to date.
    async fn seems_idle(&self, attempt: &Attempt<'_>) -> Result<bool, Halt> {
        if attempt.page()?.ticking(Instant::now()).await?.endless.is_empty() {
            return Ok(self.had_no_effect(attempt).await);
        }
        let shown = attempt.shown_text().await;
        let [before, now] =
            [attempt.shown_before_press(), &shown].map(|it| it.replace(char::is_numeric, ""));
        Ok(before == now && !self.guard.taken.last().is_some_and(|it| it.has_written(attempt)))
    }

    /// Each with whether it is the field's own, and not just near it.
    async fn ways_to_send(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        field: &Element,
        target: Target,
    ) -> Result<Vec<(Action, bool)>, Halt> {
        let key = |key: &str| {
            let is_typed = field.is_editable() && cursor.step.action.sets_a_value();
            is_typed
                .then(|| (Action::Press { target: Some(target.clone()), key: key.into() }, true))
        };
        let mut ways = Vec::from_iter(key("Enter").filter(|_| field.tag == "input"));
        for (button, known) in &self.buttons_beside(attempt, cursor, field).await? {
            let is_likely = known.shares_form_with(field);
            ways.extend(
                name(attempt, button, None).await?.map(|it| (Action::click(it), is_likely)),
            );
        }
        ways.extend(key("Tab"));
        Ok(ways)
    }

    /// The closest in its form that no step uses, each also with its inputs masked.
    pub(super) async fn buttons_beside(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        field: &Element,
    ) -> Result<Vec<(Candidate, Element)>, Halt> {
        let later = self.later_elements(cursor);
        let controls = attempt.page()?.survey(&Survey::of(ElementKind::Press)).await?;
        let known = attempt.know_all(&controls).await;
        let mut buttons: Vec<_> = controls.into_iter().zip(known).collect();
        buttons.retain(|(_, button)| {
            button.is_button
                && !(button.hidden || button.disabled || button.opens)
                && button.form == field.form
                && !Topic::is_way_out(button.words())
                && !later.iter().any(|own| reads_the_same(own.words(), button.words()))
        });
        buttons.sort_by_key(|(_, it)| it.distance_to(field));
        buttons.truncate(MOST_BUTTONS);
        Ok(buttons)
    }
}
