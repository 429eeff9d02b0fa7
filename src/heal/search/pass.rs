//! Goes through the flow once, and heals each step that is broken as its turn comes, so that
//! several changes make one patch and no step's timeout is waited out.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::time::Instant;

use super::lessons::{Guess, Lessons, Pass};
use super::query::Grade;
use super::undo::Opened;
use crate::browser::{Context, Patience};
use crate::heal::context::HealContext;
use crate::heal::guarded_step::{Guard, Mark, Outcome, Scrutiny};
use crate::heal::patch::{Author, Plan, Planned};
use crate::heal::question::Question;
use crate::heal::route::Route;
use crate::matching::Words;
use crate::replay::{Attempt, Attempted, Job, StepCursor, StepDriver};
use crate::run::{Baseline, Cause, Element, Fingerprint, Halt, Report, Trouble};

/// The budget: how often one step is tried anew.
const MOST_MOVES_FOR_A_STEP: usize = 14;
/// A step that was slow when green gets that long again, up to this, even on a settled page.
const LONGEST_LOOK: Duration = Duration::from_secs(3);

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
    /// That element has neither a key nor the words of the old one.
    pub is_blind_guess: bool,
    /// An element that says the same needs an answer, so no guess is worth its risk.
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

    /// Whether the try has come to a write by one guess on top of another, in a step that had none.
    /// "Confirm" says nothing of what the first guess has set going.
    fn is_stray_write(&self, attempt: &Attempt, cursor: StepCursor) -> bool {
        let held = self.guard.doubts.0.last().and_then(|it| it.question.request.as_ref());
        let control = self.guard.taken.last().and_then(|it| it.element.as_ref());
        held.is_some_and(|it| !it.is_read)
            && self.turn.grade != Some(Grade::Same)
            && control.is_some_and(|it| self.is_behind_a_guess(attempt, it))
            && self.green(cursor).is_some_and(|it| !it.wrote())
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

    /// A step that the failed run got through is waited for in full.
    fn patience(&self, attempt: &Attempt, cursor: StepCursor) -> Patience {
        let (deadline, is_first_try) = (attempt.deadline(cursor.step), self.turn.tried.is_empty());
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

    async fn heal(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
    ) -> Result<(), Halt> {
        let as_written = Planned::as_written(cursor.index, cursor.step);
        if attempt.is_excused(cursor.step).await? {
            self.turn.planned.push(as_written);
            return Ok(());
        }
        // `base` has the targets that are healed, and `current` a try at the next one too.
        let (mut base, mut current) = (as_written.clone(), as_written.clone());
        let mut broken = self.has_slid(attempt, cursor, self.patience(attempt, cursor)).await?;
        let (mut which, mut first_trouble) = (0, None);
        for _ in 0..MOST_MOVES_FOR_A_STEP {
            let (mark, patience) = (self.guard.mark(), self.patience(attempt, cursor));
            let is_a_try = current.step != base.step;
            let before = if is_a_try { self.before_guess(attempt, cursor).await } else { None };
            let outcome = match broken.take() {
                Some((which, trouble)) => Outcome::Broken(which, trouble),
                None if is_a_try && self.is_a_guessed_read(&current) => {
                    self.try_read(attempt, cursor, &current, (which, patience)).await?
                }
                None => self.try_step(attempt, cursor, &current, patience).await?,
            };
            let trouble = match outcome {
                Outcome::Done if is_a_try && self.did_nothing(attempt, cursor).await => {
                    self.guard.take_back(mark);
                    Trouble::Missing
                }
                Outcome::Done if self.has_led_nowhere(attempt, cursor, before).await? => {
                    Trouble::Missing
                }
                Outcome::Done => {
                    self.turn.planned.push(current);
                    return self.follow_up(attempt, cursor, mark).await;
                }
                Outcome::Asked if !is_a_try && !self.guard.was_unsure() => {
                    self.set_aside(Some(&current), mark);
                    return decline("it sends something else");
                }
                Outcome::Asked if is_a_try && self.is_stray_write(attempt, cursor) => {
                    self.guard.take_back(mark);
                    Trouble::Missing
                }
                Outcome::Asked if is_a_try => {
                    self.turn.is_all_but_found |= self.turn.grade == Some(Grade::Same);
                    self.set_aside(Some(&current), mark);
                    Trouble::Missing
                }
                // Its selector has come to match other words, so it is given a target of its own.
                Outcome::Asked => {
                    self.guard.take_back(mark);
                    Trouble::Replaced("a control that does something else".into())
                }
                Outcome::Refused(reason) => {
                    self.turn.struck_out.get_or_insert(reason);
                    Trouble::Missing
                }
                // A guess behind the dialog that the flow is filling in is no reason to close that.
                Outcome::Broken(_, Trouble::Covered(_))
                    if is_a_try
                        && self.turn.grade != Some(Grade::Same)
                        && attempt.page()?.dialog_in_use().await?.is_some() =>
                {
                    Trouble::Missing
                }
                Outcome::Broken(now, trouble) => {
                    let is_on_target = matches!(
                        trouble,
                        Trouble::Covered(_) | Trouble::Disabled | Trouble::NoOption(_)
                    );
                    if now != which || is_on_target {
                        (base, which) = (current.clone(), now);
                    }
                    trouble
                }
            };
            if attempt.cause_of(&trouble).await != Some(Cause::Drift) {
                self.turn.fallback = None;
                return Err(trouble.into());
            }
            let expected = first_trouble.get_or_insert_with(|| trouble.clone()).clone();
            self.turn.was_missing = matches!(expected, Trouble::Missing | Trouble::Hidden);
            let moved = self.next_move(attempt, cursor, &base, which, &trouble).await;
            attempt.ignored_ticks.clear();
            current = match moved {
                Ok(Progress::Done) => return Ok(()),
                Ok(Progress::LookAgain) => base.clone(),
                Ok(Progress::Try(planned)) => *planned,
                Err(Halt::Site(_)) if cursor.step.optional => {
                    self.turn.planned.push(as_written);
                    attempt.blame(cursor);
                    attempt.skip(cursor.step);
                    return Ok(());
                }
                Err(Halt::Site(Trouble::Declined(reason))) => {
                    return decline(match expected {
                        Trouble::Missing => reason,
                        trouble => format!("{trouble}, and {reason}"),
                    });
                }
                Err(halt) => return Err(halt),
            };
        }
        decline(format!(
            "`{}` still failed after {MOST_MOVES_FOR_A_STEP} tries to reach its element",
            cursor.step.action
        ))
    }
}
