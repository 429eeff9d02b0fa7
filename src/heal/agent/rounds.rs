//! Stage 3's loop: the executor tries, the teacher reads the trace, and the gate judges. A round
//! that is worse than the best so far is undone.

use anyhow::Result;
use tokio::time::Instant;

use super::draft::draft;
use super::prose::Follower;
use super::run::explore;
use super::teacher::{self, Lesson, Review};
use crate::heal::agent::task::{AgentRun, Task};
use crate::heal::context::HealContext;
use crate::heal::gate::{self, Claim, Refusal, Ruling, Verified};
use crate::heal::healing::Healing;
use crate::heal::journal::{HealEvent, Round};
use crate::heal::patch::{Aim, Author, FileEdit, SkillPatch};
use crate::heal::route::Route;
use crate::llm::{ModelError, Spent};
use crate::skill::STRATEGY;

/// Rounds in a row that get no further.
const MOST_STALLS: usize = 2;
/// How often one patch goes to the gate, which may stop at a question each time.
const MOST_GATE_QUESTIONS: usize = 3;

pub struct Climb<'a> {
    context: &'a HealContext<'a>,
    task: Task<'a>,
    aim: Aim,
    /// For the teacher: why it came to this, and a line for each round.
    history: Vec<String>,
    rounds: Vec<Round>,
    /// When the round under way began, and what had been spent by then.
    began: (Instant, Spent),
    /// What it was begun with.
    lesson: Option<Lesson>,
    /// With how it ended.
    pub best: Option<(AgentRun, String)>,
    proved: Option<Verified>,
    /// The diff of the last patch that the gate did not pass.
    refused: Option<String>,
}

/// What came of a round.
enum Outcome {
    Proved(Verified),
    /// The skill passes with no change.
    Healthy,
    Failed(String),
    /// No other round may follow.
    Final(String),
}

impl<'a> Climb<'a> {
    /// `occasion` tells the teacher why it came to this.
    pub fn new(context: &'a HealContext<'a>, task: Task<'a>, occasion: Option<String>) -> Self {
        Self {
            context,
            task,
            aim: task.aim.unwrap_or_default(),
            history: occasion.into_iter().collect(),
            rounds: Vec::new(),
            began: (Instant::now(), Spent::default()),
            lesson: None,
            best: None,
            proved: None,
            refused: None,
        }
    }

    /// An error means that our own machinery failed. A model's failure ends it as unhealed.
    pub async fn run(
        &mut self,
        first: impl Future<Output = Result<AgentRun>>,
        deadline: Instant,
    ) -> Result<Healing> {
        let context = self.context;
        let climbed = context.until(deadline, self.climb(first)).await;
        let ended = match climbed.unwrap_or_else(|late| Ok(Healing::unhealed(late))) {
            Ok(ended) => ended,
            Err(error) => Healing::unhealed(error.downcast::<ModelError>()?.to_string()),
        };
        Ok(match self.proved.take() {
            Some(proved) => {
                Healing::Healed(proved.after(self.rounds.clone(), self.context.account.spent()))
            }
            None => match ended {
                Healing::Unhealed { reason, suggestion, .. } => {
                    Healing::Unhealed { reason, suggestion, refused: self.refused.take() }
                }
                ended => ended,
            },
        })
    }

    async fn climb(&mut self, first: impl Future<Output = Result<AgentRun>>) -> Result<Healing> {
        let (mut latest, mut stalls) = (first.await?, 0);
        let most_rounds = self.context.services.settings.budget.rounds;
        loop {
            let (result, is_gain) = if self.aim.is_a_gain() && self.best.is_none() {
                // This was the skill as it stands, which is no round.
                if !latest.is_green() {
                    return Ok(Healing::unhealed(latest.result()));
                }
                ("the skill passes as it is written".to_owned(), true)
            } else {
                match self.conclude(&latest).await? {
                    Outcome::Healthy => return Ok(Healing::Healthy),
                    Outcome::Final(reason) => return Ok(Healing::unhealed(reason)),
                    Outcome::Failed(reason) => (reason, false),
                    Outcome::Proved(verified) => {
                        let result = verified.gain().unwrap_or("it passed every test").to_owned();
                        self.proved = Some(verified);
                        (result, true)
                    }
                }
            };
            let to_best = self.best.as_ref().map(|(best, _)| latest.rank().cmp(&best.rank()));
            let has_risen = is_gain || !self.aim.is_a_gain() && to_best.is_none_or(|it| it.is_gt());
            stalls = if has_risen { 0 } else { stalls + 1 };
            if has_risen || !self.aim.is_a_gain() && to_best.is_some_and(|it| it.is_eq()) {
                self.best = Some((latest, result.clone()));
            }
            let is_done = self.proved.is_some() && !self.aim.is_a_gain();
            if is_done || stalls >= MOST_STALLS || self.rounds.len() >= most_rounds {
                return Ok(Healing::unhealed(result));
            }

            let (best, how) = self.best.as_ref().expect("the first round is the best so far");
            let lesson = self.review(best, Some(how)).await?;
            if lesson.stops() {
                let why = format!("the teacher stopped: {}", lesson.hypothesis);
                return Ok(Healing::unhealed(match self.aim.is_a_gain() {
                    true => why,
                    false => format!("{how}; {why}"),
                }));
            }
            let (title, hypothesis) = (&self.title(), &lesson.hypothesis);
            (self.context.progress)(HealEvent::Begun { lane: 0, title, hypothesis });
            let (kept, advice) = (kept(best, &lesson), lesson.advice());
            self.lesson = Some(lesson);
            latest = explore(self.context, Task { advice: &advice, ..self.task }, kept).await?;
        }
    }

    /// Of the round that is under way.
    fn title(&self) -> String {
        format!("Round {}", self.rounds.len() + 1)
    }

    async fn review(&self, round: &AgentRun, result: Option<&str>) -> Result<Lesson> {
        let strategy = self.lesson.as_ref().and_then(|lesson| lesson.strategy.as_deref());
        let review = Review { round, result, history: &self.history, strategy };
        teacher::review(self.context, self.task, review).await
    }

    /// Takes a round to the gate if it passed, and enters it in the record.
    async fn conclude(&mut self, round: &AgentRun) -> Result<Outcome> {
        let mut hypothesis = self.lesson.as_ref().map(|lesson| lesson.hypothesis.clone());
        let mut steps = round.route.len();
        let flow = &self.task.job.flow;
        let outcome = match round.dead_end()? {
            Some(reason) => Outcome::Final(reason),
            None if !round.is_green() => Outcome::Failed(round.result()),
            None if !flow.root().is_prose()
                && round.route.patches(flow).is_ok_and(|it| it.is_empty()) =>
            {
                match self.aim {
                    Aim::Heal if !flow.is_irreversible() => Outcome::Healthy,
                    _ => Outcome::Failed("the steps are as they were".into()),
                }
            }
            None => {
                let lesson = self.review(round, None).await?;
                hypothesis.get_or_insert(lesson.hypothesis.clone());
                let trimmed = round.route.clone().without(lesson.dropped());
                let mut outcome = self.prove(round, &trimmed, &lesson).await?;
                if matches!(outcome, Outcome::Failed(_)) && trimmed.len() < steps {
                    outcome = self.prove(round, &round.route, &lesson).await?;
                } else {
                    steps = trimmed.len();
                }
                outcome
            }
        };
        let result = match &outcome {
            Outcome::Proved(verified) => verified.gain().unwrap_or("proved").to_owned(),
            Outcome::Healthy => "the skill passes as it is".into(),
            Outcome::Failed(reason) | Outcome::Final(reason) => reason.clone(),
        };
        let hypothesis = hypothesis.unwrap_or_else(|| "a first try, with no advice".into());
        let (number, spent) = (self.rounds.len() + 1, self.context.account.spent());
        self.history.push(format!("Round {number} tried: {hypothesis} Result: {result}"));
        let (began, spent_before) = std::mem::replace(&mut self.began, (Instant::now(), spent));
        let duration_ms = began.elapsed().as_millis() as u64;
        let round = Round { hypothesis, result, steps, duration_ms, spent: spent - spent_before };
        (self.context.progress)(HealEvent::Ended { lane: 0, title: &self.title(), round: &round });
        self.rounds.push(round);
        Ok(outcome)
    }

    async fn prove(&mut self, round: &AgentRun, route: &Route, lesson: &Lesson) -> Result<Outcome> {
        if lesson.stops() {
            let doubt =
                format!("the run passed, and the teacher does not trust it: {}", lesson.hypothesis);
            return Ok(Outcome::Final(doubt));
        }
        let skill = self.task.job.flow.root();
        let is_text = |edit: &FileEdit| edit.file_in(skill) != Some(STRATEGY);
        if self.aim == Aim::Heal && skill.is_prose() && !lesson.notes(skill).iter().any(is_text) {
            // With no advice and nothing to edit, it was the text as it stands that passed.
            let unedited = || Outcome::Failed("the instructions are as they were".into());
            return Ok(self.lesson.as_ref().map_or(Outcome::Healthy, |_| unedited()));
        }
        let mut patches = match self.patches(round, route, lesson) {
            Ok(patches) => patches,
            Err(error) => return Ok(Outcome::Failed(format!("{error:#}"))),
        };
        let Self { task: Task { job, baseline, .. }, context, .. } = *self;
        for _ in 0..MOST_GATE_QUESTIONS {
            patches.iter_mut().for_each(|patch| patch.approvals = context.approvals());
            let (author, follow) = (Author::Model, Some(&Follower as _));
            let claim = Claim { job, baseline, patches: &patches, author, follow };
            let questions = match gate::verify(context, claim).await? {
                Ruling::Verified(verified)
                    if self.proved.as_ref().is_some_and(|best| !verified.gains_more_than(best)) =>
                {
                    return Ok(Outcome::Failed("it gains no more than an earlier round".into()));
                }
                Ruling::Verified(verified) => return Ok(Outcome::Proved(verified)),
                Ruling::Refused { reason, kind } => {
                    self.refused = Some(patches.iter().map(SkillPatch::diff).collect());
                    return Ok(if kind == Refusal::Final {
                        Outcome::Final(reason)
                    } else {
                        Outcome::Failed(reason)
                    });
                }
                Ruling::Unsure(questions) => questions,
            };
            let diff: String = patches.iter().map(SkillPatch::diff).collect();
            for question in &questions {
                if let Err(reason) =
                    teacher::answer(context, self.task, &round.log, &diff, question).await?
                {
                    self.refused = Some(diff);
                    return Ok(Outcome::Failed(format!(
                        "{} The teacher says no: {reason}",
                        question.text
                    )));
                }
            }
        }
        Ok(Outcome::Failed("each test of the patch raises a new question".into()))
    }

    fn patches(&self, round: &AgentRun, route: &Route, lesson: &Lesson) -> Result<Vec<SkillPatch>> {
        let (flow, skill) = (&self.task.job.flow, teacher::subject(self.task, round));
        let mut patches = match self.aim {
            Aim::Draft => vec![draft(self.task.job, route, lesson)?],
            _ if skill.is_prose() => vec![SkillPatch::unchanged(skill)],
            _ => route.patches(flow)?,
        };
        for patch in &mut patches {
            patch.aim = self.aim;
            patch
                .beside
                .extend(lesson.notes(skill).into_iter().filter(|_| patch.skill == skill.name));
        }
        anyhow::ensure!(
            patches.iter().any(|it| !it.files().is_empty()),
            "the patch changes nothing"
        );
        Ok(patches)
    }
}

/// What the next round replays before the executor takes over.
fn kept(best: &AgentRun, lesson: &Lesson) -> Route {
    let route = best.route.clone();
    let route = match lesson.keep.filter(|keep| *keep < route.len()) {
        Some(keep) => route.cut(keep),
        None if best.is_green() => route,
        None => route.opened(),
    };
    route.without(lesson.dropped())
}
