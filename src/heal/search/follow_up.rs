//! For a step that found its element: what the site now wants before it reacts as it did.

use super::grading::Grade;
use super::pass::{Search, decline};
use crate::heal::guarded_step::Mark;
use crate::heal::patch::Planned;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Fingerprint, Halt};
use crate::skill::{Action, Clicking, DialogAnswer};
use crate::text::clip;

impl Search<'_> {
    /// The step is the last of the planned ones, and `mark` is from before it.
    pub(super) async fn follow_up(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        mark: Mark,
    ) -> Result<(), Halt> {
        let passed_over = self.step.fallback.take();
        match &cursor.step.action {
            Action::Open(_) => self.follow_moved_page(attempt, cursor).await,
            Action::Tool(_) => Ok(()),
            action if action.presses() => {
                match attempt.page()?.take_declined_question() {
                    Some(asked) => self.accept_dialog(attempt, cursor, mark, &asked).await?,
                    None => self.click_twice(attempt, cursor, mark).await?,
                }
                self.confirm(attempt, cursor).await?;
                if passed_over.is_some() && self.has_guessed_in_vain(attempt, cursor) {
                    self.step.fallback = passed_over;
                    return decline("no control sends what the step sent");
                }
                self.submit(attempt, cursor).await
            }
            action if action.sets_a_value() => {
                self.pick_suggestion(attempt, cursor).await?;
                self.submit(attempt, cursor).await
            }
            _ => Ok(()),
        }
    }

    /// Whether a guess has left the step's write unsent, with no press to come that could send it.
    fn has_guessed_in_vain(&self, attempt: &Attempt, cursor: StepCursor) -> bool {
        self.step.is_blind_guess
            && cursor.next().is_none_or(|it| it.step.action.is_passive())
            && !self.guard.taken.last().is_some_and(|it| it.has_written(attempt))
            && !self.guard.unsent(&attempt.sent()).is_empty()
    }

    /// Whether the last step has sent nothing, and left the page's text as it was.
    pub(super) async fn had_no_effect(&self, attempt: &Attempt<'_>) -> bool {
        let first = self.guard.taken.last().map_or(0, |it| it.first);
        let sent = attempt.sent();
        !sent.iter().any(|it| it.step >= first && !it.request.is_unasked)
            && attempt.shown_text().await == attempt.shown_before_press()
    }

    /// For a write that now waits behind the browser's own dialog, which a run dismisses.
    async fn accept_dialog(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        mark: Mark,
        asked: &str,
    ) -> Result<(), Halt> {
        let is_unsent = !self.guard.unsent(&attempt.sent()).is_empty();
        let next_wrote = cursor.next().and_then(|it| self.green(it)).is_some_and(|it| it.wrote());
        if !is_unsent && (!next_wrote || self.offers_next(attempt, cursor, Grade::Same).await?) {
            return Ok(());
        }
        let asked = clip(&attempt.masker().text(asked), 200);
        let question = format!(
            "The site now asks \"{asked}\". May every run answer yes there, whatever it is asked?"
        );
        let is_approved = self.guard.is_last_approved(attempt, Some(&asked), question).await;
        let press = self.step.planned.pop().expect("the step was planned");
        let why = "The site now asks for this confirmation first.".into();
        let accept = Planned::added(Action::Dialog(DialogAnswer::Accept), why);
        if !is_approved {
            self.step.planned.push(accept);
            self.set_aside(Some(&press), mark);
            return decline("the site now asks for a confirmation first");
        }
        self.guard.take_back(mark);
        for planned in [accept, press] {
            if !self.add(attempt, cursor, planned, &|_| true).await? {
                return decline("the step fails once its confirmation is accepted");
            }
        }
        Ok(())
    }

    /// For a link that has become an item of a list, where one click only selects it.
    async fn click_twice(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        mark: Mark,
    ) -> Result<(), Halt> {
        let green = self.green(cursor).filter(|it| it.only_led_on());
        let was_link = green.and_then(Fingerprint::element).is_some_and(|it| it.role == "link");
        let now = self.guard.taken.last().and_then(|it| it.element.as_ref());
        let is_item = now.is_some_and(|it| !it.is_button && it.role != "link" && !it.is_choice());
        let mut twice = self.step.planned.last().expect("the step was planned").clone();
        let Action::Click { how, .. } = &mut twice.step.action else { return Ok(()) };
        if !was_link || !is_item || *how != Clicking::default() {
            return Ok(());
        }
        attempt.page()?.settle(attempt.deadline(cursor.step)).await?;
        if self.has_opened_tab(attempt) || !self.had_no_effect(attempt).await {
            return Ok(());
        }
        how.count = Some(2);
        twice.why = "The link has become an item that a double click opens.".into();
        self.take_back_last(mark);
        let is_pressed = self.add(attempt, cursor, twice, &|_| true).await?;
        if is_pressed && (self.has_opened_tab(attempt) || !self.had_no_effect(attempt).await) {
            return Ok(());
        }
        decline("its element does nothing when it is pressed")
    }
}
