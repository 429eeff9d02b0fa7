//! Goes through the flow once, and heals each step that is broken as its turn comes, so that
//! several changes make one patch and no step's timeout is waited out.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::BoxFuture;

use super::lessons::{Guess, Lessons, Pass};
use super::undo::Opened;
use crate::browser::{Context, Patience};
use crate::heal::context::HealContext;
use crate::heal::guarded_step::{Guard, Mark, Outcome, Scrutiny};
use crate::heal::patch::{Author, Plan, Planned};
use crate::heal::question::Question;
use crate::heal::route::Route;
use crate::matching::Words;
use crate::replay::{Attempt, Attempted, Job, StepCursor, StepDriver};
use crate::run::{Baseline, Element, Fingerprint, Halt, Report, Trouble};

/// What a move did about a broken step.
pub(super) enum Progress {
    /// The page has changed, so the step is worth another look.
    LookAgain,
    Try(Box<Planned>),
    /// The step is not needed.
    Done,
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// It is safe to repeat.
    pub job: &'a Job,
    pub baseline: &'a Baseline,
    pub failed: &'a Report,
}

pub struct Search<'a> {
    pub(super) guard: Guard<'a>,
    pub(super) failed: &'a Report,
    pub(super) lessons: &'a Lessons,
    /// Its tries take longer than a run may.
    time_limit: Duration,
    plans: BTreeMap<String, Plan>,
    pub(super) step: StepSearch,
    /// What it has learned so far.
    pub(super) pass: Pass,
    pub(super) tabs_before_press: usize,
    has_failed: bool,
}

/// What is known about the step that is being healed.
#[derive(Default)]
pub(super) struct StepSearch {
    /// What stands in its place, so far.
    pub planned: Vec<Planned>,
    /// The tries so far, so that none is made twice.
    pub tried: Vec<String>,
    /// How many of them were at elements that do not say the same.
    pub guesses: usize,
    /// Why the likeliest element is not it.
    pub struck_out: Option<String>,
    /// What the likeliest element gave, which the contract does not accept.
    pub wrong_result: Option<String>,
    /// Its target matched nothing that shows, rather than the wrong thing.
    pub was_missing: bool,
    /// The likely moves have been tried.
    pub is_at_last_resorts: bool,
    pub opened: Option<Opened>,
    pub pages_passed: usize,
    /// The page's words before the first try that came to nothing.
    pub shown_at_first: Option<Words>,
    /// The element that was last tried says the same, in the same record.
    pub says_the_same: bool,
    /// That element has the old one's words, though perhaps outside its record.
    pub has_its_words: bool,
    /// As `Query::is_blind_guess`, for that element.
    pub is_blind_guess: bool,
    /// An element with those words needs an answer, so no guess is worth its risk.
    pub has_asked_about_its_words: bool,
    /// The first try that needs an answer. It is asked about if no other works.
    pub fallback: Option<Fallback>,
}

pub(super) struct Fallback {
    /// What would stand in the step's place.
    pub planned: Vec<Planned>,
    pub questions: Vec<Question>,
    pub drops_the_step: bool,
}

impl StepDriver for Search<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            self.step = StepSearch::default();
            let is_hoisted = self.guard.is_early(&cursor.skill.name, Some(cursor.index));
            let mut healed = if is_hoisted { Ok(()) } else { self.heal(attempt, cursor).await };
            if let (Err(Halt::Site(_)), false) = (&healed, self.has_failed)
                && let Some(Fallback { planned, questions, drops_the_step }) =
                    self.step.fallback.take()
            {
                healed = decline(questions.last().map(|it| it.text.clone()).unwrap_or_default());
                (self.step.planned, self.pass.questions) = (planned, questions);
                self.pass.is_stopped_by_question = true;
                // The step itself is still to come, unless the question is about it.
                if !drops_the_step
                    && self.step.planned.iter().all(|it| it.origin != Some(cursor.index))
                {
                    self.step.planned.push(Planned::as_written(cursor.index, cursor.step));
                }
            }
            if !self.has_failed && (healed.is_ok() || self.pass.is_stopped_by_question) {
                let plan = self.plans.entry(cursor.skill.name.clone()).or_default();
                plan.insert(cursor.index, std::mem::take(&mut self.step.planned));
            }
            self.has_failed |= healed.is_err();
            healed.inspect_err(|_| attempt.blame(cursor))
        })
    }

    fn extra_time(&self) -> Duration {
        self.time_limit
    }

    fn after_checks<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move { self.guard.wait_for_late_requests(attempt).await })
    }
}

pub(super) fn decline<T>(reason: impl Into<String>) -> Result<T, Halt> {
    Err(Trouble::Declined(reason.into()).into())
}

impl<'a> Search<'a> {
    pub fn new(context: &'a HealContext<'a>, problem: Problem<'a>, lessons: &'a Lessons) -> Self {
        Self {
            guard: Guard::new(
                context,
                &problem.job.flow,
                problem.baseline,
                Author::Search,
                Scrutiny::Full,
            ),
            failed: problem.failed,
            lessons,
            time_limit: context.services.settings.limits.heal,
            plans: BTreeMap::new(),
            step: StepSearch::default(),
            pass: Pass::default(),
            tabs_before_press: 0,
            has_failed: false,
        }
    }

    pub fn finish(mut self, attempted: &Attempted) -> Pass {
        if !self.pass.is_stopped_by_question {
            self.pass.questions = self.guard.doubts.questions();
        }
        let fault =
            self.guard.missing_write(&attempted.sent).filter(|_| attempted.report.is_green());
        Pass { route: Route::of_plans(&self.plans), fault, ..self.pass }
    }

    pub(super) fn green(&self, cursor: StepCursor) -> Option<&'a Fingerprint> {
        self.guard.green(&cursor.skill.name, cursor.index)
    }

    /// Nothing unless the last step that acted was one of the skill's presses.
    pub(super) fn green_of_last_press(&self) -> Option<&'a Fingerprint> {
        let (_, last) = self.guard.acting().filter(|(_, it)| it.step.action.presses())?;
        self.guard.green_of(last)
    }

    pub(super) fn is_open(&self, cursor: StepCursor, what: &str) -> bool {
        !self.step.tried.iter().any(|tried| tried == what)
            && !self.lessons.ruled_out.iter().any(|it| it.is(cursor, what))
    }

    /// False if it has been tried already.
    pub(super) fn begin_try(&mut self, cursor: StepCursor, what: &str) -> bool {
        let is_open = self.is_open(cursor, what);
        self.step.tried.extend(is_open.then(|| what.to_owned()));
        is_open
    }

    pub(super) fn guess(&mut self, cursor: StepCursor, what: String, may_spare_a_question: bool) {
        if !self.has_failed {
            self.pass.guess = Some(Guess::new(cursor, what, may_spare_a_question));
        }
    }

    /// Keeps the question that a try has raised, and takes the try back.
    pub(super) fn set_aside(&mut self, tried: Option<&Planned>, mark: Mark) {
        self.step.fallback.get_or_insert(self.fallback(tried));
        self.guard.take_back(mark);
    }

    pub(super) fn fallback(&self, tried: Option<&Planned>) -> Fallback {
        let planned = self.step.planned.iter().chain(tried).cloned().collect();
        Fallback { planned, questions: self.guard.doubts.questions(), drops_the_step: false }
    }

    /// Whether an approval covers a try that is not to be made unasked. If not, it is set aside.
    pub(super) async fn may_try(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
        question: String,
    ) -> bool {
        let mark = self.guard.mark();
        let may =
            self.guard.is_approved(attempt, &cursor.skill.name, &planned.step, question).await;
        if !may {
            self.set_aside(Some(planned), mark);
        }
        may
    }

    pub(super) async fn try_if_approved(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: Planned,
        question: String,
    ) -> Result<Progress, Halt> {
        match self.may_try(attempt, cursor, &planned, question.clone()).await {
            true => Ok(Progress::Try(Box::new(planned))),
            false => decline(question),
        }
    }

    /// For the step that was last added, which has sent nothing.
    pub(super) async fn go_on_if_approved(
        &mut self,
        attempt: &Attempt<'_>,
        question: String,
    ) -> Result<Progress, Halt> {
        let mark = self.guard.mark();
        if self.guard.is_last_approved(attempt, None, question.clone()).await {
            return Ok(Progress::LookAgain);
        }
        self.set_aside(None, mark);
        decline(question)
    }

    /// Whether a press for this step may have brought the control up, and neither a person nor a
    /// write vouches for that press.
    pub(super) fn is_behind_a_guess(&self, attempt: &Attempt, control: &Element) -> bool {
        let is_guess = |it: &Planned| it.origin.is_none() && !it.step.optional;
        let last = self.guard.taken.iter().rfind(|it| it.origin.is_none());
        let is_left_over = |shown| !Words::of_text(&control.text).has_letters_within(shown);
        match self.step.planned.iter().any(is_guess) {
            true => !last.is_some_and(|it| it.has_written(attempt)),
            false => self.step.shown_at_first.as_ref().is_some_and(is_left_over),
        }
    }

    pub(super) fn has_fallback(&self) -> bool {
        self.step.fallback.is_some()
    }

    /// Takes a step through the guard. A question about an earlier step ends the pass.
    pub(super) async fn try_step(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
        patience: Patience,
    ) -> Result<Outcome, Halt> {
        let (taken, tabs) = (self.guard.taken.len(), attempt.page().map_or(0, Context::tab_count));
        // A dialog that came before is not this step's.
        attempt.page().map(Context::take_declined_question).ok();
        let outcome = self.guard.take(attempt, cursor, planned, patience).await?;
        attempt.abandon();
        if matches!(outcome, Outcome::Done) && planned.step.action.presses() {
            self.tabs_before_press = tabs;
        }
        tracing::debug!(step = %planned.step.action, ?outcome, "tried");
        if matches!(outcome, Outcome::Asked)
            && self.guard.doubts.0.last().is_some_and(|it| it.taken < taken)
        {
            self.step.fallback = Some(self.fallback(None));
            return decline("the step before sent something late");
        }
        Ok(outcome)
    }
}
