//! Heals one step: tries it, weighs what came of that, and makes the next move.

use std::time::Duration;

use tokio::time::Instant;

use super::pass::{Progress, Search, decline};
use crate::browser::Patience;
use crate::heal::guarded_step::{Mark, Outcome};
use crate::heal::patch::Planned;
use crate::matching::Topic;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Cause, Fingerprint, Halt, Trouble};
use crate::writes::RequestPrint;

/// The budget: how often one step is tried anew.
const MOST_MOVES_FOR_A_STEP: usize = 14;
/// A step that was slow when green gets that long again, up to this, even on a settled page.
const LONGEST_LOOK: Duration = Duration::from_secs(3);

/// A step as it is being rewritten.
struct Draft {
    /// With the targets that are healed.
    base: Planned,
    /// With a try at the next target too.
    current: Planned,
    /// The place of that target among the step's.
    which: usize,
}

impl Draft {
    fn is_a_try(&self) -> bool {
        self.current.step != self.base.step
    }

    /// A try that has got as far as its element, or to another target, is kept.
    fn note_broken(&mut self, which: usize, trouble: Trouble) -> Trouble {
        let is_on_target =
            matches!(trouble, Trouble::Covered(_) | Trouble::Disabled | Trouble::NoOption(_));
        if which != self.which || is_on_target {
            (self.base, self.which) = (self.current.clone(), which);
        }
        trouble
    }
}

impl Search<'_> {
    pub(super) async fn heal(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let as_written = Planned::as_written(cursor.index, cursor.step);
        if attempt.is_excused(cursor.step).await? {
            self.step.planned.push(as_written);
            return Ok(());
        }
        let mut draft = Draft { base: as_written.clone(), current: as_written.clone(), which: 0 };
        let mut slid = self.has_slid(attempt, cursor, self.patience(attempt, cursor)).await?;
        let mut first_trouble = None;
        for _ in 0..MOST_MOVES_FOR_A_STEP {
            let mark = self.guard.mark();
            let trouble = match slid.take() {
                Some((which, trouble)) => Some(draft.note_broken(which, trouble)),
                None => self.try_draft(attempt, cursor, &mut draft).await?,
            };
            let Some(trouble) = trouble else {
                self.step.planned.push(draft.current);
                return self.follow_up(attempt, cursor, mark).await;
            };
            if attempt.cause_of(&trouble).await != Some(Cause::Drift) {
                self.step.fallback = None;
                return Err(trouble.into());
            }
            let expected = first_trouble.get_or_insert_with(|| trouble.clone()).clone();
            self.step.was_missing = matches!(expected, Trouble::Missing | Trouble::Hidden);
            let moved = self.next_move(attempt, cursor, &draft.base, draft.which, &trouble).await;
            attempt.ignored_ticks.clear();
            draft.current = match moved {
                Ok(Progress::Done) => return Ok(()),
                Ok(Progress::LookAgain) => draft.base.clone(),
                Ok(Progress::Try(planned)) => *planned,
                Err(Halt::Site(_)) if cursor.step.optional => {
                    self.step.planned.push(as_written);
                    attempt.blame(cursor);
                    attempt.skip(cursor.step);
                    return Ok(());
                }
                Err(Halt::Site(Trouble::Declined(reason))) if expected != Trouble::Missing => {
                    return decline(format!("{expected}, and {reason}"));
                }
                Err(halt) => return Err(halt),
            };
        }
        decline(format!(
            "`{}` still failed after {MOST_MOVES_FOR_A_STEP} tries to reach its element",
            cursor.step.action
        ))
    }

    /// What is still wrong with it. Nothing if the step has been taken.
    async fn try_draft(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        draft: &mut Draft,
    ) -> Result<Option<Trouble>, Halt> {
        let (mark, patience) = (self.guard.mark(), self.patience(attempt, cursor));
        if let Some(pager) = self.lost_pager(attempt, cursor, &draft.current.step, patience).await?
        {
            return Ok(Some(draft.note_broken(pager, Trouble::Missing)));
        }
        let (is_a_try, current) = (draft.is_a_try(), &draft.current);
        let before = if is_a_try { self.before_guess(attempt, cursor).await } else { None };
        let outcome = match is_a_try && self.is_a_guessed_read(current) {
            true => self.try_read(attempt, cursor, current, (draft.which, patience)).await?,
            false => self.try_step(attempt, cursor, current, patience).await?,
        };
        let trouble = match outcome {
            Outcome::Done if is_a_try && self.did_nothing(attempt, cursor).await => {
                self.guard.take_back(mark);
                Trouble::Missing
            }
            Outcome::Done if self.has_led_nowhere(attempt, cursor, before).await? => {
                Trouble::Missing
            }
            Outcome::Done => return Ok(None),
            Outcome::Asked if is_a_try => {
                self.weigh_question(attempt, cursor, current, mark);
                Trouble::Missing
            }
            // Its selector has come to match other words, so it is given a target of its own.
            Outcome::Asked if self.guard.was_unsure() => {
                self.guard.take_back(mark);
                Trouble::Replaced("a control that does something else".into())
            }
            Outcome::Asked => {
                self.set_aside(Some(current), mark);
                return decline("it sends something else");
            }
            Outcome::Refused(reason) => {
                self.step.struck_out.get_or_insert(reason);
                Trouble::Missing
            }
            Outcome::Broken(_, Trouble::Covered(_))
                if is_a_try && self.is_behind_own_dialog(attempt).await? =>
            {
                Trouble::Missing
            }
            Outcome::Broken(which, trouble) => draft.note_broken(which, trouble),
        };
        Ok(Some(trouble))
    }

    /// Keeps the question that a try has raised, unless it would only lead a person astray.
    fn weigh_question(
        &mut self,
        attempt: &Attempt,
        cursor: StepCursor,
        tried: &Planned,
        mark: Mark,
    ) {
        let held = self.guard.doubts.0.last().and_then(|it| it.question.request.clone());
        if held.as_ref().is_some_and(|it| self.is_stray_write(attempt, cursor, it)) {
            return self.guard.take_back(mark);
        }
        self.step.has_asked_about_its_words |= self.step.has_its_words;
        // This control sends the value, so no other way to send it is needed.
        self.pass.has_idle_value &= held.is_none() || !tried.step.action.presses();
        self.set_aside(Some(tried), mark);
    }

    /// Whether a guess deletes where the step did not, or has come to another write on top of
    /// another guess. "Confirm" says nothing of what the first has set going.
    fn is_stray_write(&self, attempt: &Attempt, cursor: StepCursor, held: &RequestPrint) -> bool {
        let Some(green) = self.green(cursor).filter(|_| !held.is_read) else { return false };
        let mut controls = self.guard.taken.iter().rev().map(|it| it.element.as_ref());
        let (control, opener) = (controls.next().flatten(), controls.next().flatten());
        let is_second_guess = !self.step.says_the_same
            && control.is_some_and(|it| self.is_behind_a_guess(attempt, it));
        // A menu or an icon only opens. A button with words has a purpose of its own.
        let is_another_deed = opener.is_some_and(|it| !it.opens && !it.words().is_empty())
            && !green.asked_writes().any(|it| it.goes_as(held));
        let deletes_anew = held.deletes()
            && !green.element().is_some_and(|it| Topic::Harm.is_in(&it.describes_its_deed()))
            && !green.asked_writes().any(RequestPrint::deletes);
        is_second_guess && !green.wrote()
            || self.step.is_blind_guess && (deletes_anew || is_second_guess && is_another_deed)
    }

    /// For a try that is covered. A guess is no reason to close what the flow has opened.
    async fn is_behind_own_dialog(&self, attempt: &Attempt<'_>) -> Result<bool, Halt> {
        let has_opened = self.green_of_last_press().is_some_and(Fingerprint::revealed_in_place);
        Ok(!self.step.says_the_same
            && (self.step.is_blind_guess && has_opened
                || attempt.page()?.dialog_in_use().await?.is_some()))
    }

    /// A step that the failed run got through is waited for in full.
    fn patience(&self, attempt: &Attempt, cursor: StepCursor) -> Patience {
        let (deadline, is_first_try) = (attempt.deadline(cursor.step), self.step.tried.is_empty());
        let mut worked = self.failed.trace.steps.iter().take_while(|step| step.result != "failed");
        if is_first_try
            && !cursor.step.optional
            && worked.any(|it| it.result == "done" && it.place == cursor.place())
        {
            return Patience::until(deadline);
        }
        let took = self.green(cursor).filter(|_| is_first_try).map_or(0, |green| green.duration_ms);
        let look = Duration::from_millis(took).min(LONGEST_LOOK);
        Patience { deadline, ends_when_settled: Some(Instant::now() + look) }
    }
}
