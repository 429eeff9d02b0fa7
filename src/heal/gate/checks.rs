//! The gate's checks, in their order.

use anyhow::Result;
use futures::future::BoxFuture;

use super::notes;
use super::policy::Policy;
use super::prover::{Control, Prover};
use crate::heal::context::HealContext;
use crate::heal::failure::{check_machinery, dead_end, explain};
use crate::heal::guarded_step::{Guard, Scrutiny};
use crate::heal::patch::{Aim, Author, SkillPatch};
use crate::heal::question::{Approval, Question};
use crate::llm::ModelError;
use crate::replay::{Attempted, Job, Mode};
use crate::run::{Baseline, Report, Trouble};
use crate::schedule::Given;
use crate::skill::{Flow, hosts_in};
use crate::store::Purpose;

pub const REPLAYS: usize = 3;
/// On a site that shows two designs in turn, only the replays that meet the new one count.
const MOST_REPLAYS: usize = 15;

/// What is put before the gate.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// It is safe to repeat.
    pub job: &'a Job,
    /// Its fingerprints from before the patch.
    pub baseline: &'a Baseline,
    pub patches: &'a [SkillPatch],
    pub author: Author,
    pub follow: Option<&'a dyn ProseFollower>,
}

/// Runs a prose skill, which only a model can, with its writes held.
pub trait ProseFollower: Sync {
    fn follow<'a>(
        &self,
        context: &'a HealContext<'a>,
        job: &'a Job,
    ) -> BoxFuture<'a, Result<Report>>;
}

/// Why the gate stopped.
pub enum Stop {
    Unsure(Vec<Question>),
    Refused { reason: String, kind: Refusal },
    Machinery(anyhow::Error),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    /// Another patch must not be tried, as when the site failed or the clean-up did.
    Final,
    /// A replay did not find a step's element.
    MissingTarget,
    Other,
}

pub struct Gate<'a> {
    pub context: &'a HealContext<'a>,
    pub job: &'a Job,
    pub baseline: &'a Baseline,
    pub patches: &'a [SkillPatch],
    pub author: Author,
    pub follow: Option<&'a dyn ProseFollower>,
    pub proof: Vec<String>,
    pub gain: Option<Gain>,
    /// A replay met the old design, and another the new.
    pub is_split: bool,
    /// Of the last replay's last page.
    pub picture: Option<Vec<u8>>,
}

/// One run of the patched flow.
pub struct Replay<'a> {
    pub attempted: Attempted,
    pub guard: Guard<'a>,
    pub has_asked: bool,
    /// The patch serves several designs, and this run met the old one.
    is_unpatched: bool,
    /// The runs before it read the same values.
    pub is_steady: bool,
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Machinery(error)
    }
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        Self::Machinery(error.into())
    }
}

pub fn refuse<T>(reason: String) -> Result<T, Stop> {
    Err(Stop::Refused { reason, kind: Refusal::Other })
}

#[derive(Clone)]
pub struct Gain {
    /// The new measure over the old.
    pub ratio: f64,
    pub said: String,
}

impl<'a> Gate<'a> {
    pub fn new(context: &'a HealContext<'a>, claim: &Claim<'a>) -> Self {
        let Claim { job, baseline, patches, author, follow, .. } = *claim;
        Self {
            context,
            job,
            baseline,
            patches,
            author,
            follow,
            proof: Vec::new(),
            gain: None,
            is_split: false,
            picture: None,
        }
    }

    fn aim(&self) -> Aim {
        self.patches.first().map(|patch| patch.aim).unwrap_or_default()
    }

    pub fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }

    pub fn approvals(&self) -> &'a [Approval] {
        self.patches.first().map_or(&[], |patch| &patch.approvals)
    }

    /// Those that the flow may visit.
    pub fn hosts(&self) -> Vec<String> {
        let listed = self.job.flow.skills().flat_map(|skill| skill.contract.hosts.clone());
        let start = hosts_in(&self.context.services.origin(self.job).unwrap_or_default());
        listed.chain(start).collect()
    }

    pub async fn check(&mut self) -> Result<(), Stop> {
        let (job, aim, by_model) = (self.job, self.aim(), self.author == Author::Model);
        let patched = Job { flow: self.patched(&job.flow)?, setup: job.setup.clone() };
        self.check_policy(&patched.flow).or_else(|why| {
            refuse(format!("the patch was refused, because it breaks a safety rule: {why}"))
        })?;
        if by_model {
            // Before any of it runs.
            self.review_security().await?;
        }
        if patched.flow.root().is_prose() {
            return self.check_prose(&patched, REPLAYS).await;
        }
        let mut attempted = self.check_replays().await?;
        if aim == Aim::Draft {
            self.control_draft(&patched).await?;
        }
        if let Some(evidence) = attempted.evidence.take().filter(|_| by_model) {
            self.ask_the_judge(evidence).await?;
        }
        if aim.is_a_gain() {
            self.gain = Some(self.measure(&patched, aim).await?);
        }
        Ok(())
    }

    /// For patches whose text has been checked and reviewed, on another monitor.
    pub async fn check_runs(&mut self) -> Result<(), Stop> {
        let patched = Job { flow: self.patched(&self.job.flow)?, setup: self.job.setup.clone() };
        match patched.flow.root().is_prose() {
            true => self.check_prose(&patched, REPLAYS).await,
            false => self.check_replays().await.map(drop),
        }
    }

    fn check_policy(&mut self, patched: &Flow) -> Result<(), String> {
        let values: Vec<String> =
            self.context.services.open_inputs(self.job).into_values().collect();
        for patch in self.patches {
            let both = self.job.flow.get(&patch.skill).zip(patched.get(&patch.skill));
            let (old, new) = both.ok_or("it is for another skill")?;
            let policy = Policy {
                old,
                baseline: self.baseline,
                values: values.clone(),
                author: self.author,
            };
            policy.check(&new.steps, &patch.origins)?;
            patch
                .beside
                .iter()
                .try_for_each(|edit| notes::check(old, edit, patch.aim, &self.hosts()))?;
        }
        self.proof.push(match (self.author, self.aim()) {
            (Author::Search, _) => "Policy: only steps.yaml changes, with no new host, input value or script.",
            (_, Aim::Draft) => "Policy: the draft has no new host, input value, date or script.",
            _ => "Policy: what counts as success is unchanged, with no new host, input value or script, and no secret in a new place.",
        }.into());
        let approved = |it: &Approval| format!("Approved by {}: {}", it.by, it.question);
        self.proof.extend(self.approvals().iter().map(approved));
        Ok(())
    }

    pub async fn run_once_more(&mut self) -> Result<(), Stop> {
        let patched = Job { flow: self.patched(&self.job.flow)?, setup: self.job.setup.clone() };
        match patched.flow.root().is_prose() {
            true => self.check_prose(&patched, 1).await,
            false => self.replay(self.job, Scrutiny::Full, "another replay").await.map(drop),
        }
    }

    /// Gives the last of the replays.
    async fn check_replays(&mut self) -> Result<Attempted, Stop> {
        let job = self.job;
        let mut tries = 0;
        let mut last = self.replay_patched(1, &mut tries).await?;
        for number in 2..=REPLAYS {
            let next = self.replay_patched(number, &mut tries).await?;
            let is_steady =
                last.is_steady && last.attempted.report.outputs == next.attempted.report.outputs;
            last = Replay { is_steady, ..next };
        }
        self.picture = last.attempted.evidence.as_ref().and_then(|it| it.screenshot.clone());
        let contract = if job.flow.root().contract.is_written { "unchanged" } else { "drafted" };
        self.proof.push(format!("Replay: {REPLAYS} of {REPLAYS} runs passed the {contract} contract, each in a fresh context with no saved session."));
        self.proof.extend(last.guard.findings(&last.attempted.sent));

        let examples = &job.flow.root().contract.examples;
        for (number, example) in (1..).zip(examples) {
            let mut other = job.clone();
            let rehearsed =
                job.flow.root().contract.rehearse.as_ref().filter(|_| job.flow.is_irreversible());
            let stays = |name: &String| rehearsed.is_some_and(|inputs| inputs.contains_key(name));
            let given = example.iter().filter(|(name, _)| !stays(name));
            other
                .setup
                .inputs
                .extend(given.map(|(name, value)| (name.clone(), Given::Template(value.clone()))));
            let proved = last
                .attempted
                .sent
                .iter()
                .filter(|it| it.held.is_none())
                .map(|it| it.request.clone());
            let which = format!("the contract's example {number}");
            self.replay(&other, Scrutiny::OtherInputs(proved.collect()), &which).await?;
        }
        self.proof.extend(
            (!examples.is_empty()).then(|| format!("Examples: {0} of {0} passed.", examples.len())),
        );
        if self.aim() != Aim::Draft {
            self.check_controls(&last).await?;
        }
        Ok(last.attempted)
    }

    /// The next replay that needs the patch.
    async fn replay_patched(
        &mut self,
        number: usize,
        tries: &mut usize,
    ) -> Result<Replay<'a>, Stop> {
        while *tries < MOST_REPLAYS {
            *tries += 1;
            let which = format!("replay {number} of {REPLAYS}");
            match self.replay(self.job, Scrutiny::Full, &which).await? {
                replay if replay.is_unpatched => self.is_split = true,
                replay => return Ok(replay),
            }
        }
        refuse(format!("fewer than {REPLAYS} of {MOST_REPLAYS} replays met the changed design"))
    }

    fn patched(&self, flow: &Flow) -> Result<Flow, Stop> {
        if self.aim() == Aim::Draft {
            return self.drafted();
        }
        let patched = self.patches.iter().try_fold(flow.clone(), |flow, patch| patch.apply(flow));
        patched.or_else(|problem| refuse(format!("the patched file has a problem: {problem}")))
    }

    pub async fn run<'r>(
        &self,
        job: &'r Job,
        baseline: &'r Baseline,
        scrutiny: Scrutiny,
        control: Option<&'r Control>,
    ) -> Result<Replay<'r>, Stop>
    where
        'a: 'r,
    {
        let patched = Job { flow: self.patched(&job.flow)?, setup: job.setup.clone() };
        let guard = Guard::new(self.context, &job.flow, baseline, self.author, scrutiny);
        let mut prover = Prover::new(guard, self.patches, self.author, control);
        let mode = Mode { is_hurried: control.is_some(), ..self.context.mode(baseline) };
        let attempted = self.context.attempt(&patched, mode, &mut prover).await?;
        self.context.services.store.save_run(&attempted.report, None, Purpose::Proof).await?;
        check_machinery(&attempted.report)?;
        let Prover { guard, has_asked, has_chosen, .. } = prover;
        let is_unpatched = has_chosen && !guard.has_used_the_patch();
        Ok(Replay { attempted, guard, has_asked, is_unpatched, is_steady: true })
    }

    pub(super) async fn replay<'r>(
        &self,
        job: &'r Job,
        scrutiny: Scrutiny,
        which: &str,
    ) -> Result<Replay<'r>, Stop>
    where
        'a: 'r,
    {
        let may_ask = matches!(scrutiny, Scrutiny::Full);
        let replay = self.run(job, self.baseline, scrutiny, None).await?;
        let (report, questions) = (&replay.attempted.report, replay.guard.doubts.questions());
        let fault = match report.is_green() {
            true => replay.guard.missing_write(&replay.attempted.sent),
            false => Some(explain(report)),
        };
        match (dead_end(report), fault) {
            (None, fault)
                if may_ask && !questions.is_empty() && (replay.has_asked || fault.is_none()) =>
            {
                Err(Stop::Unsure(questions))
            }
            (Some(reason), _) => Err(Stop::Refused { reason, kind: Refusal::Final }),
            (None, Some(fault)) => {
                let trouble = report.failure.as_ref().and_then(|it| it.trouble.as_ref());
                let is_missing = matches!(trouble, Some(Trouble::Missing | Trouble::Hidden));
                let kind = if is_missing { Refusal::MissingTarget } else { Refusal::Other };
                let reason = format!("a patch was found, but it failed {which}: {fault}");
                Err(Stop::Refused { reason, kind })
            }
            (None, None) => Ok(replay),
        }
    }
}
