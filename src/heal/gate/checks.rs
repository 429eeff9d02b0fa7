//! The gate's checks, in their order.

use anyhow::{Result, anyhow};
use futures::future::BoxFuture;

use super::gain::Gain;
use super::notes;
use super::policy::Policy;
use super::prover::{Control, Prover};
use crate::heal::context::HealContext;
use crate::heal::failure::{dead_end, explain};
use crate::heal::guarded_step::{Guard, Scrutiny};
use crate::heal::patch::{Aim, Author, SkillPatch};
use crate::heal::question::{Approval, Question};
use crate::heal::rehearsal::safe_to_try;
use crate::llm::ModelError;
use crate::replay::{Attempted, Job, Mode};
use crate::run::{Baseline, Cause, Report};
use crate::schedule::Given;
use crate::skill::{Flow, hosts_in};
use crate::store::Purpose;

pub const REPLAYS: usize = 3;

/// What is put before the gate.
pub struct Claim<'a> {
    /// It is safe to repeat.
    pub job: &'a Job,
    /// Its fingerprints from before the patch.
    pub baseline: &'a Baseline,
    pub patches: &'a [SkillPatch],
    /// Other monitors' jobs, which the patches must leave no worse.
    pub others: &'a [Job],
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
    Refused { reason: String, is_final: bool },
    Machinery(anyhow::Error),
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
    pub has_passed_control: bool,
}

/// One run of the patched flow.
pub struct Replay<'a> {
    pub attempted: Attempted,
    pub guard: Guard<'a>,
    has_asked: bool,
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
    Err(Stop::Refused { reason, is_final: false })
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
            has_passed_control: false,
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

    pub async fn check(&mut self, others: &[Job]) -> Result<(), Stop> {
        let (job, aim, by_model) = (self.job, self.aim(), self.author == Author::Model);
        let patched = Job { flow: self.patched(&job.flow)?, setup: job.setup.clone() };
        self.check_policy(&patched.flow)
            .or_else(|why| refuse(format!("the patch breaks the policy: {why}")))?;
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
        if let Some(evidence) = attempted.evidence.take() {
            self.ask_the_judge(evidence).await?;
        }
        if aim.is_a_gain() {
            self.gain = Some(self.measure(&patched, aim).await?);
        }
        self.no_worse(others).await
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
            (Author::Search, _) => "Policy: only steps.yaml changes, with no new host, input value, script or optional step beyond closing an overlay.",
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
        let mut last = self.replay(job, Scrutiny::Full, &format!("replay 1 of {REPLAYS}")).await?;
        for number in 2..=REPLAYS {
            let next =
                self.replay(job, Scrutiny::Full, &format!("replay {number} of {REPLAYS}")).await?;
            let is_steady =
                last.is_steady && last.attempted.report.outputs == next.attempted.report.outputs;
            last = Replay { is_steady, ..next };
        }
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
        let attempted = self.context.services.attempt(&patched, mode, &mut prover).await;
        self.context.services.store.save_run(&attempted.report, None, Purpose::Proof).await?;
        if let Some(failure) =
            attempted.report.failure.as_ref().filter(|failure| failure.cause == Some(Cause::Infra))
        {
            return Err(anyhow!("{}", failure.actual).into());
        }
        Ok(Replay { attempted, guard: prover.guard, has_asked: prover.has_asked, is_steady: true })
    }

    async fn replay<'r>(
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
            (Some(reason), _) => Err(Stop::Refused { reason, is_final: true }),
            (None, Some(fault)) => {
                refuse(format!("a patch was found, and failed {which}: {fault}"))
            }
            (None, None) => Ok(replay),
        }
    }

    async fn no_worse(&mut self, others: &[Job]) -> Result<(), Stop> {
        let (services, mut checked) = (self.context.services, vec![self.job.clone()]);
        let is_touched = |other: &&Job| {
            !other.flow.is_irreversible()
                && !other.flow.root().is_prose()
                && self.patches.iter().any(|patch| other.flow.get(&patch.skill).is_some())
        };
        for other in
            others.iter().filter(is_touched).filter_map(|other| safe_to_try(services, other))
        {
            if checked.iter().any(|done| {
                done.flow.root().name == other.flow.root().name && done.setup == other.setup
            }) {
                continue;
            }
            let baseline = services.baseline(&other).await?.0;
            let with_patch = self
                .run(&other, &baseline, Scrutiny::OtherInputs(Vec::new()), None)
                .await?
                .attempted;
            // After a refused password, another try could lock the account.
            let is_worse = with_patch.report.failure.is_some()
                && with_patch.report.cause() != Some(Cause::Auth)
                && services.run(&other).await?.failure.is_none();
            if is_worse {
                let (name, site) =
                    (&other.flow.root().name, services.origin(&other).unwrap_or_default());
                return refuse(format!(
                    "the patch would break {name} on {site}, which passes now: {}",
                    explain(&with_patch.report)
                ));
            }
            checked.push(other);
        }
        self.proof.extend((checked.len() > 1).then(|| {
            format!(
                "Other monitors: the {} that share these steps got no worse.",
                checked.len() - 1
            )
        }));
        Ok(())
    }
}
