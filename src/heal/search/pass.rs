//! Goes through the flow once, and heals each step that is broken as its turn comes, so that
//! several changes make one patch and no step's timeout is waited out.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::BoxFuture;

use super::grading::Grade;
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
    pub(super) turn: Turn,
    /// Steps that were taken before their turn.
    pub(super) hoisted: Vec<(String, usize)>,
    last_guess: Option<Guess>,
    pub(super) spoilers: Vec<Guess>,
    pub(super) vain_waits: Vec<Guess>,
    pub(super) has_passed_over: bool,
    pub(super) has_idle_value: bool,
    pub(super) tabs_before_press: usize,
    /// Those that the pass has stopped at.
    stopped_by: Option<Vec<Question>>,
    has_failed: bool,
}

/// What is known about the step that is being healed.
#[derive(Default)]
pub(super) struct Turn {
    /// What stands in its place, so far.
    pub planned: Vec<Planned>,
    /// The tries so far, so that none is made twice.
    pub tried: Vec<String>,
    /// Why the likeliest element is not it.
    pub struck_out: Option<String>,
    /// What the likeliest element gave, which the contract does not accept.
    pub wrong_result: Option<String>,
    /// Its target matched nothing that shows, rather than the wrong thing.
    pub was_missing: bool,
    /// Every move has been tried once.
    pub is_exhausted: bool,
    pub opened: Option<Opened>,
    pub pages_passed: usize,
    /// The page's words before the first try that came to nothing.
    pub shown_at_first: Option<Words>,
    /// The grade of the element that was last tried.
    pub grade: Option<Grade>,
    /// That element says the same, though perhaps outside its record.
    pub has_its_words: bool,
    /// As `Query::is_blind_guess`, for that element.
    pub is_blind_guess: bool,
    /// Such an element needs an answer, so no guess is worth its risk.
    pub is_all_but_found: bool,
    /// The try that needs an answer is to leave the step out.
    pub asks_to_drop: bool,
    /// The first try that needs an answer. It is asked about if no other works.
    pub fallback: Option<(Vec<Planned>, Vec<Question>)>,
}

impl StepDriver for Search<'_> {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        cursor: StepCursor<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move {
            self.turn = Turn::default();
            let is_hoisted = self.hoisted.contains(&(cursor.skill.name.clone(), cursor.index));
            let mut healed = if is_hoisted { Ok(()) } else { self.heal(attempt, cursor).await };
            if let (Err(Halt::Site(_)), false) = (&healed, self.has_failed)
                && let Some((planned, questions)) = self.turn.fallback.take()
            {
                healed = decline(questions.last().map(|it| it.text.clone()).unwrap_or_default());
                (self.turn.planned, self.stopped_by) = (planned, Some(questions));
                // The step itself is still to come, unless the question is about it.
                if !self.turn.asks_to_drop
                    && self.turn.planned.iter().all(|it| it.origin != Some(cursor.index))
                {
                    self.turn.planned.push(Planned::as_written(cursor.index, cursor.step));
                }
            }
            if !self.has_failed && (healed.is_ok() || self.stopped_by.is_some()) {
                let plan = self.plans.entry(cursor.skill.name.clone()).or_default();
                plan.insert(cursor.index, std::mem::take(&mut self.turn.planned));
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
        Box::pin(async move { self.guard.wait_for_late_requests(attempt).await.map(drop) })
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
            turn: Turn::default(),
            hoisted: Vec::new(),
            last_guess: None,
            spoilers: Vec::new(),
            vain_waits: Vec::new(),
            has_idle_value: false,
            tabs_before_press: 0,
            has_passed_over: false,
            stopped_by: None,
            has_failed: false,
        }
    }

    pub fn finish(self, attempted: &Attempted) -> Pass {
        Pass {
            route: Route::of_plans(&self.plans),
            guess: self.last_guess,
            spoilers: self.spoilers,
            vain_waits: self.vain_waits,
            has_passed_over: self.has_passed_over,
            has_idle_value: self.has_idle_value,
            fault: self
                .guard
                .missing_write(&attempted.sent)
                .filter(|_| attempted.report.is_green()),
            is_stopped_by_question: self.stopped_by.is_some(),
            questions: self.stopped_by.unwrap_or_else(|| self.guard.doubts.questions()),
        }
    }

    pub(super) fn green(&self, cursor: StepCursor) -> Option<&'a Fingerprint> {
        self.guard.green(&cursor.skill.name, cursor.index)
    }

    /// Nothing unless the last step that acted was one of the skill's presses.
    pub(super) fn green_of_last_press(&self) -> Option<&'a Fingerprint> {
        let (_, last) = self.guard.acting().filter(|(_, it)| it.step.action.presses())?;
        self.guard.green(&last.skill, last.origin?)
    }

    pub(super) fn is_open(&self, cursor: StepCursor, what: &str) -> bool {
        !self.turn.tried.iter().any(|tried| tried == what)
            && !self.lessons.ruled_out.iter().any(|it| it.is(cursor, what))
    }

    /// False if it has been tried already.
    pub(super) fn begin_try(&mut self, cursor: StepCursor, what: &str) -> bool {
        let is_open = self.is_open(cursor, what);
        self.turn.tried.extend(is_open.then(|| what.to_owned()));
        is_open
    }

    pub(super) fn guess(&mut self, cursor: StepCursor, what: String, may_spare_a_question: bool) {
        if !self.has_failed {
            self.last_guess = Some(Guess::new(cursor, what, may_spare_a_question));
        }
    }

    /// Keeps the question that a try has raised, and takes the try back.
    pub(super) fn set_aside(&mut self, tried: Option<&Planned>, mark: Mark) {
        let planned = self.turn.planned.iter().chain(tried).cloned().collect();
        self.turn.fallback.get_or_insert((planned, self.guard.doubts.questions()));
        self.guard.take_back(mark);
    }

    /// For a try that is not to be made unasked.
    pub(super) async fn try_if_approved(
        &mut self,
        attempt: &Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: Planned,
        question: String,
    ) -> Result<Progress, Halt> {
        let mark = self.guard.mark();
        if self.guard.clear(attempt, &cursor.skill.name, &planned.step, question.clone()).await {
            return Ok(Progress::Try(Box::new(planned)));
        }
        self.set_aside(Some(&planned), mark);
        decline(question)
    }

    /// For the step that was last added, which has sent nothing.
    pub(super) async fn go_on_if_approved(
        &mut self,
        attempt: &Attempt<'_>,
        question: String,
    ) -> Result<Progress, Halt> {
        let mark = self.guard.mark();
        if self.guard.clear_last(attempt, None, question.clone()).await {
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
        match self.turn.planned.iter().any(is_guess) {
            true => !last.is_some_and(|it| it.has_written(attempt)),
            false => self.turn.shown_at_first.as_ref().is_some_and(is_left_over),
        }
    }

    pub(super) fn has_fallback(&self) -> bool {
        self.turn.fallback.is_some()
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
            self.turn.fallback = Some((self.turn.planned.clone(), self.guard.doubts.questions()));
            return decline("the step before sent something late");
        }
        Ok(outcome)
    }
}
