//! The one place where a heal takes a step, for the search, the model and the gate alike. It looks
//! at each element before it is touched, holds each request until it has been compared with the
//! green run's, and keeps the doubts that are left.

mod account;
mod address;
mod doubts;
mod dropped;
mod early;
mod effect;
mod expected;
mod job;
mod look;
mod owed;
mod policy;
mod safeguard;
mod secrets;
mod stand_in;

pub use doubts::Awaits;
use doubts::{Doubts, Open};
use expected::ExpectedWrites;
pub use policy::may_visit;
use stand_in::shows_an_alert;

use super::context::HealContext;
use super::patch::{Author, Planned};
use super::question::{Approval, Question, digest};
use crate::browser::Patience;
use crate::config::write_step;
use crate::matching::Doubt;
use crate::replay::{Attempt, StepCursor};
use crate::run::{Baseline, Element, Fingerprint, Halt, Trouble};
use crate::skill::{Action, Contract, Flow, Part, Step};
use crate::writes::RequestPrint;

pub struct Guard<'a> {
    context: &'a HealContext<'a>,
    expected: ExpectedWrites<'a>,
    approvals: Vec<Approval>,
    author: Author,
    scrutiny: Scrutiny,
    pub doubts: Doubts,
    pub taken: Vec<Taken>,
    /// The steps that the patch leaves out, by their skills and places.
    dropped: Vec<(String, usize)>,
    /// Likewise, those that it takes before their turn.
    early: Vec<(String, usize)>,
    /// Once a control run has left out a step, the green writes that it has done without.
    omitted: Option<Vec<RequestPrint>>,
    /// Something was done that a plain run would not have done.
    has_strayed: bool,
    /// A control may not have been the right one, and no write has vouched for it since.
    is_wary: bool,
    /// How many held requests have been dealt with.
    held_seen: usize,
    /// For the proof.
    notes: Vec<String>,
}

pub enum Scrutiny {
    Full,
    /// The patch has been proved, and sent these. With other inputs, pages and values differ.
    OtherInputs(Vec<RequestPrint>),
    /// Requests are held as ever, and the contract alone judges the rest.
    Control,
    /// A monitor's own run of a prose skill, whose writes its owner has asked for.
    None,
}

#[derive(Clone)]
pub struct Taken {
    pub skill: String,
    /// The place of the step whose turn it was.
    pub index: usize,
    pub part: Part,
    /// Its place before the patch, unless it is added.
    pub origin: Option<usize>,
    pub step: Step,
    pub is_changed: bool,
    /// Its index in the trace.
    pub first: usize,
    /// What its first target matched.
    pub element: Option<Element>,
    /// The address that it began at.
    left: Option<String>,
    /// It is added, and the page showed an alert before it.
    follows_an_alert: bool,
    /// What was unsure about that element before it acted.
    doubt: Option<Doubt>,
    /// As in `Question`.
    about: String,
}

impl Taken {
    /// Whether the tab is still at the address that it began at.
    pub fn has_stayed(&self, attempt: &Attempt) -> bool {
        self.left == attempt.page().map(|page| page.url()).ok()
    }

    /// Whether a write has gone out since it began.
    pub fn has_written(&self, attempt: &Attempt) -> bool {
        attempt.sent().iter().any(|it| it.step >= self.first && it.is_deed())
    }
}

#[derive(Debug)]
pub enum Outcome {
    Done,
    /// One of its targets, by its place among them, cannot take the step.
    Broken(usize, Trouble),
    /// Its element is known to be something else. Nothing was done.
    Refused(String),
    /// It cannot go on without an answer to the last of the doubts. Nothing unsure was sent.
    Asked,
}

/// What a guard knew before a try that may be taken back.
pub struct Mark {
    doubts: Doubts,
    taken: usize,
    dropped: usize,
    early: usize,
    is_wary: bool,
}

impl<'a> Guard<'a> {
    /// `flow` is as it was before the patch.
    pub fn new(
        context: &'a HealContext<'a>,
        flow: &'a Flow,
        baseline: &'a Baseline,
        author: Author,
        scrutiny: Scrutiny,
    ) -> Self {
        Self {
            context,
            expected: ExpectedWrites::new(flow, baseline),
            approvals: context.approvals(),
            author,
            scrutiny,
            doubts: Doubts::default(),
            taken: Vec::new(),
            dropped: Vec::new(),
            early: Vec::new(),
            omitted: None,
            has_strayed: false,
            is_wary: false,
            held_seen: 0,
            notes: Vec::new(),
        }
    }

    /// `index` is a place among the skill's steps before the patch.
    pub fn green(&self, skill: &str, index: usize) -> Option<&'a Fingerprint> {
        self.expected.green(skill, index)
    }

    /// Nothing for a step that is added.
    pub fn green_of(&self, taken: &Taken) -> Option<&'a Fingerprint> {
        self.green(&taken.skill, taken.origin?)
    }

    pub fn greens(&self) -> impl Iterator<Item = &'a Fingerprint> {
        self.expected.all()
    }

    /// The step as it was before the patch.
    pub fn written(&self, skill: &str, index: usize) -> Option<&'a Step> {
        self.expected.flow.get(skill)?.steps.all().nth(index)
    }

    fn contract(&self, skill: &str) -> &'a Contract {
        &self.expected.flow.get(skill).unwrap_or(self.expected.flow.root()).contract
    }

    /// How many steps the skill had before its clean-up, and before the patch.
    pub fn written_main(&self, skill: &str) -> usize {
        self.expected.flow.get(skill).map_or(0, |skill| skill.steps.main.len())
    }

    pub fn has_dropped(&self, skill: &str, index: usize) -> bool {
        self.dropped.iter().any(|(name, place)| name == skill && *place == index)
    }

    pub fn has_dropped_any(&self) -> bool {
        !self.dropped.is_empty()
    }

    /// For a control run. Without this step, later ones may act on something else.
    pub fn omit(&mut self, skill: &str, origin: Option<usize>) {
        let writes = origin.map(|origin| self.expected.of(skill, origin)).unwrap_or_default();
        self.omitted.get_or_insert_default().extend(writes);
        self.has_strayed = true;
    }

    pub fn has_an_approved_request(&self) -> bool {
        self.approvals.iter().any(|it| it.request.is_some())
    }

    /// Whether the run went otherwise than the written steps would have.
    pub fn has_used_the_patch(&self) -> bool {
        self.has_dropped_any() || self.taken.iter().any(|it| it.is_changed)
    }

    /// Whether the last step's control was in doubt when it was pressed.
    pub fn was_unsure(&self) -> bool {
        self.taken.last().is_some_and(|it| it.doubt.is_some())
    }

    /// Whether a step that acted, or was left out, is still in doubt.
    pub fn doubts_an_action(&self) -> bool {
        let only_looked = |it: &Taken| it.step.action.is_passive();
        self.doubts.0.iter().any(|open| !self.taken.get(open.taken).is_some_and(only_looked))
    }

    pub fn mark(&self) -> Mark {
        let (taken, dropped, early) = (self.taken.len(), self.dropped.len(), self.early.len());
        Mark { doubts: self.doubts.clone(), taken, dropped, early, is_wary: self.is_wary }
    }

    /// What was tried since is no part of the patch.
    pub fn take_back(&mut self, Mark { doubts, taken, dropped, early, is_wary }: Mark) {
        (self.doubts, self.is_wary) = (doubts, is_wary);
        self.taken.truncate(taken);
        self.dropped.truncate(dropped);
        self.early.truncate(early);
    }

    pub async fn take(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        planned: &Planned,
        patience: Patience,
    ) -> Result<Outcome, Halt> {
        let (skill, step) = (&cursor.skill.name, &planned.step);
        // The reads that follow one in doubt go on, so that all are asked about at once.
        if !step.action.is_passive() && cursor.part == Part::Main && self.doubts_a_safeguard() {
            return Ok(Outcome::Asked);
        }
        attempt.traffic.lock().is_thorough = true;
        let mut taken = Taken {
            skill: skill.clone(),
            index: cursor.index,
            part: cursor.part,
            origin: planned.origin,
            step: step.clone(),
            is_changed: planned.origin.and_then(|origin| self.written(skill, origin)) != Some(step)
                || self.is_early(skill, planned.origin),
            first: 0,
            element: None,
            left: None,
            follows_an_alert: planned.origin.is_none() && shows_an_alert(attempt).await,
            doubt: None,
            about: about(skill, step, None),
        };
        let (mark, began) = (self.mark(), tokio::time::Instant::now());
        let mut outcome = self.look(attempt, &mut taken, patience).await?;
        // What the step before has sent in the meantime.
        if self.take_stock(attempt).await? {
            return Ok(Outcome::Asked);
        }
        if matches!(outcome, Outcome::Done) {
            // On a large page a look takes time, which the step must not pay for.
            let patience = Patience { deadline: patience.deadline + began.elapsed(), ..patience };
            outcome = self.act(attempt, cursor, taken.clone(), patience).await?;
        }
        if matches!(outcome, Outcome::Broken(..) | Outcome::Refused(_)) {
            self.take_back(mark);
            if let Some(origin) =
                taken.origin.filter(|it| self.context.first_look(skill, *it).is_none())
            {
                self.context.note_first_look(skill, origin, attempt.shown_text().await);
            }
        }
        Ok(outcome)
    }

    async fn act(
        &mut self,
        attempt: &mut Attempt<'_>,
        cursor: StepCursor<'_>,
        mut taken: Taken,
        patience: Patience,
    ) -> Result<Outcome, Halt> {
        let step = taken.step.clone();
        taken.left = attempt.page().map(|page| page.url()).ok();
        self.has_strayed |= taken.is_changed || taken.doubt.is_some();
        taken.first = attempt.performed().len();
        self.is_wary |= taken.is_changed && self.is_on_a_twin_page(attempt)
            || self.may_send_another_form(&taken);
        self.hold(attempt, &taken).await?;
        // What a new step has done to the next write cannot be seen until it is sent.
        let only_opens = taken.element.as_ref().is_some_and(|it| it.opens && it.role != "tab");
        self.is_wary |= taken.origin.is_none() && step.action.presses() && !only_opens;
        let about = taken.about.clone();
        self.taken.push(taken);
        let performed = attempt.perform(cursor, &step, patience).await;
        if performed.is_ok() {
            self.await_effect(attempt).await?;
        }
        if self.take_stock(attempt).await? {
            attempt.abandon();
            return Ok(Outcome::Asked);
        }
        match performed {
            Ok(()) => {
                self.weigh_effect(attempt).await?;
                self.weigh_download(attempt).await;
                let is_its =
                    |open: &Open| open.awaits == Awaits::Person && open.question.about == about;
                let is_unseen = step.action.presses()
                    && !step.optional
                    && self.doubts.0.last().is_some_and(is_its);
                Ok(if is_unseen { Outcome::Asked } else { Outcome::Done })
            }
            Err(Halt::Site(Trouble::MissingField(name))) => {
                Ok(Outcome::Broken(step.action.field_place(&name).unwrap_or(0), Trouble::Missing))
            }
            // Something else offers a further page.
            Err(Halt::Site(trouble @ Trouble::Replaced(_)))
                if matches!(step.action, Action::Read(_)) =>
            {
                Ok(Outcome::Broken(step.action.targets().len() - 1, trouble))
            }
            Err(Halt::Site(trouble)) if trouble.is_about_a_target() => {
                Ok(Outcome::Broken(0, trouble))
            }
            Err(halt) => Err(halt),
        }
    }

    /// For what only the proposer knows to be unsure. If no approval covers it, `text` is asked.
    pub async fn is_approved(
        &mut self,
        attempt: &Attempt<'_>,
        skill: &str,
        step: &Step,
        text: String,
    ) -> bool {
        !self.doubt(attempt, text, &about(skill, step, None), Awaits::Person).await
    }

    /// As `is_approved`, for the step that was last taken. The answer covers only that `detail` of it.
    pub async fn is_last_approved(
        &mut self,
        attempt: &Attempt<'_>,
        detail: Option<&str>,
        text: String,
    ) -> bool {
        let last = self.taken.last().map(|it| it.about.clone()).unwrap_or_default();
        let about =
            detail.map_or(last.clone(), |it| digest([&*last, &it.replace(char::is_numeric, "")]));
        !self.doubt(attempt, text, &about, Awaits::Person).await
    }

    fn is_answered(&self, about: &str) -> bool {
        self.approvals.iter().any(|it| it.about == about)
    }

    /// Opens a doubt about the step that is being taken. False if it is settled already.
    async fn doubt(
        &mut self,
        attempt: &Attempt<'_>,
        text: String,
        about: &str,
        awaits: Awaits,
    ) -> bool {
        if self.is_answered(about) || !matches!(self.scrutiny, Scrutiny::Full) {
            return false;
        }
        let question = Question { picture: picture(attempt).await, ..Question::new(text, about) };
        let taken = self.taken.iter().rposition(|it| it.about == about);
        self.doubts.0.push(Open { question, awaits, taken: taken.unwrap_or(self.taken.len()) });
        true
    }
}

fn about(skill: &str, step: &Step, element: Option<&Element>) -> String {
    // A value changes from run to run, and what it is called does not.
    let said = element.map(|it| match step.action {
        Action::Read(_) => format!("{} {}", it.caption, it.heading),
        _ => it.words().into(),
    });
    // An answer holds when the step is made optional, to serve another design too.
    let step = Step { optional: false, ..step.clone() };
    digest([skill, &write_step(&step), &said.unwrap_or_default().replace(char::is_numeric, "")])
}

async fn picture(attempt: &Attempt<'_>) -> Option<Vec<u8>> {
    attempt.page().ok()?.screenshot().await
}
