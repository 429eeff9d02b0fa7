//! Judges a try by whether the steps that follow find their elements.

use super::grading::Grade;
use super::pass::Search;
use super::query::Query;
use super::undo::Opened;
use crate::replay::{Attempt, StepCursor};
use crate::run::Halt;
use crate::skill::Action;

impl Search<'_> {
    /// Before a guess at a control that only led on: what it takes to undo the guess.
    pub(super) async fn before_guess(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Option<Opened> {
        let is_checked = !self.lessons.keeps_guesses
            && self.step.is_blind_guess
            && cursor.step.action.presses()
            && self.green(cursor)?.only_led_on()
            && !cursor.next()?.step.action.targets().is_empty();
        let what = self.step.tried.last().filter(|_| is_checked)?.clone();
        self.before_opening(attempt, what).await.ok()
    }

    /// Undoes a guess after which neither of the next two steps finds its element.
    pub(super) async fn has_led_nowhere(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        before: Option<Opened>,
    ) -> Result<bool, Halt> {
        let Some(mut opened) = before else { return Ok(false) };
        for next in [cursor.next(), cursor.next().and_then(|it| it.next())].into_iter().flatten() {
            if self.shows(attempt, next, Grade::Likely).await? {
                return Ok(false);
            }
        }
        opened.undo = Some(Action::escape());
        // It stays open to a pass that does not look ahead.
        self.undo(attempt, cursor, opened).await?;
        self.pass.has_passed_over = true;
        Ok(true)
    }

    /// Whether the step only led to another page, and the next one's element shows without it.
    pub(super) async fn has_got_past(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<bool, Halt> {
        let green = self.green(cursor).filter(|_| self.is_open(cursor, "drop"));
        let only_left = green.is_some_and(|it| it.only_led_on() && it.arrival.is_some());
        Ok(only_left && self.offers_next(attempt, cursor, Grade::Same).await?)
    }

    /// Whether the element of the step that follows is on this page.
    pub(super) async fn offers_next(
        &self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        least: Grade,
    ) -> Result<bool, Halt> {
        match cursor.next() {
            Some(next) => self.shows(attempt, next, least).await,
            None => Ok(false),
        }
    }

    /// Whether a step's element shows, as written or at least at this grade. One that is akin counts as likely.
    pub(super) async fn shows(
        &self,
        attempt: &Attempt<'_>,
        step: StepCursor<'_>,
        least: Grade,
    ) -> Result<bool, Halt> {
        let Some(mut query) = Query::new(attempt, step, step.step, 0, self.green(step)) else {
            return Ok(false);
        };
        // A later step may call a tool, or need an output that is still to be read.
        let targets = attempt.render(step.step).map(|it| it.action.targets()).unwrap_or_default();
        let Some(target) = targets.into_iter().next() else { return Ok(false) };
        let patience = attempt.until_settled(step.step);
        if attempt.page()?.expect_any(&target, patience).await.is_ok() {
            return Ok(true);
        }
        let choices = query.choices(attempt).await?;
        Ok(choices.iter().any(|it| {
            !it.element.hidden && (it.grade <= least || least == Grade::Likely && query.is_akin(it))
        }))
    }
}
