//! Drops a step whose element is gone, where the flow is already past it.

use super::grading::Grade;
use super::pass::{Fallback, Progress, Search};
use super::query::Choice;
use crate::heal::gate::{may_drop, may_drop_wait};
use crate::replay::{Attempt, StepCursor};
use crate::run::{Fingerprint, Halt};
use crate::skill::{Action, Target};

impl Search<'_> {
    pub(super) async fn leave_out(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<Option<Progress>, Halt> {
        if let Some(done) = self.leave_out_if_done(attempt, cursor).await {
            return Ok(Some(done));
        }
        if self.step.is_at_last_resorts && matches!(cursor.step.action, Action::Wait(_)) {
            return Ok(self.leave_out_wait(attempt, cursor).await);
        }
        // A field is given up on only when nothing could be it, and nothing could bring it up.
        let is_last_resort = !cursor.step.action.sets_a_value()
            || self.step.is_at_last_resorts && !self.has_its_field(attempt, cursor).await?;
        let mut last = cursor;
        while is_last_resort
            && self.is_open(cursor, "drop")
            && may_drop(last.skill, last.index, self.green(last)).is_ok()
        {
            let Some(next) = last.next().filter(|next| !next.step.action.targets().is_empty())
            else {
                break;
            };
            // Only what the step brought up can show that the flow is past it.
            let green = self.green(last);
            let led_on = green.is_none_or(|it| it.reveals_next || it.arrival.is_some())
                || !last.step.action.presses();
            // A list shows its records before it is searched, too.
            let would_lose_a_value = next.step.action.is_passive()
                && self.guard.taken.last().is_some_and(|it| it.step.action.sets_a_value())
                && self.had_no_effect(attempt).await;
            let may_try = match would_lose_a_value {
                true => self.step.is_at_last_resorts && self.lessons.has_tried_to_submit(),
                false => led_on || self.step.is_at_last_resorts,
            };
            if may_try
                && (self.shows(attempt, next, Grade::Same).await?
                    || self.only_opened(last) && self.list_offering(attempt, next).await?.is_some())
            {
                return Ok(self.drop_step(attempt, cursor).await);
            }
            if last.step.action.sets_a_value() {
                break;
            }
            last = next;
        }
        Ok(None)
    }

    /// Whether the form still has a field of the old one's name, of a kind that the step cannot set.
    async fn has_its_field(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let old = self.green(cursor).and_then(Fingerprint::element);
        let Some(name) = old.map(|it| &it.field_name).filter(|it| !it.is_empty()) else {
            return Ok(false);
        };
        let fields = attempt
            .page()?
            .matches(&Target::css("select[name], input[name]:not([type=radio], [type=checkbox])"))
            .await?;
        Ok(fields.iter().any(|it| it.element.field_name == *name))
    }

    pub(super) async fn leave_out_wait(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Option<Progress> {
        let green = |index| self.guard.green(&cursor.skill.name, index);
        let may = may_drop_wait(cursor.skill, cursor.index, green);
        if may { self.drop_step(attempt, cursor).await } else { None }
    }

    /// For a confirmation or a form's button that is gone: the step before has sent its requests.
    pub(super) async fn leave_out_if_done(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Option<Progress> {
        let is_done = cursor.step.action.presses()
            && (self.guard.has_sent_for(attempt, &cursor.skill.name, cursor.index)
                || self.green(cursor).is_some_and(|it| self.guard.has_fetched_for(attempt, it)));
        if is_done { self.drop_step(attempt, cursor).await } else { None }
    }

    /// Nothing if that is ruled out, or has to be asked about.
    pub(super) async fn drop_step(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Option<Progress> {
        if !self.is_open(cursor, "drop") {
            return None;
        }
        let mark = self.guard.mark();
        if self.guard.leave_out(attempt, &cursor.skill.name, cursor.index).await {
            self.step
                .fallback
                .get_or_insert(Fallback { drops_the_step: true, ..self.fallback(None) });
            self.guard.take_back(mark);
            return None;
        }
        self.guess(cursor, "drop".into(), true);
        Some(Progress::Done)
    }

    /// Whether what was just opened for a step starts on the very tab that the step would press.
    pub(super) async fn is_open_already(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        choice: &Choice,
    ) -> bool {
        let is_open = choice.grade == Grade::Same
            && choice.candidate.is_open_tab
            && self.step.planned.iter().any(|added| !added.step.optional)
            && may_drop(cursor.skill, cursor.index, self.green(cursor)).is_ok();
        is_open && self.drop_step(attempt, cursor).await.is_some()
    }
}
