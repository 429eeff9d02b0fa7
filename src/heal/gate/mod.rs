//! Stands between every patch and its pull request, whoever proposed it. It trusts nothing that
//! the proposer says: it reads the patched text afresh, and watches it run.

mod detour;
mod drafts;
mod gain;
mod literals;
mod notes;
mod policy;
mod prover;
mod review;
mod stand_in;
mod verified;

use anyhow::{Result, anyhow};
pub use literals::{check_literals, names_a_secret};
pub use policy::{Author, Policy, may_drop};
use prover::{Decisive, Prover};
pub use stand_in::objection_to_model;
pub use verified::Verified;

use super::context::HealContext;
use super::effect::Ledger;
use super::journal::HealEvent;
use super::patch::{Aim, SkillPatch};
use super::{dead_end, explain, safe_to_try};
use crate::llm::ModelError;
use crate::replay::{Attempted, Job, Mode};
use crate::run::{Baseline, Cause, Write};
use crate::schedule::Given;
use crate::skill::{Action, Flow, hosts_in};
use crate::store::Purpose;

const REPLAYS: usize = 3;

/// What is put before the gate.
pub struct Claim<'a> {
    /// It is safe to repeat.
    pub job: &'a Job,
    /// Its fingerprints from before the patch.
    pub baseline: &'a Baseline,
    pub patches: Vec<SkillPatch>,
    /// Other monitors' jobs, which the patches must leave no worse.
    pub others: &'a [Job],
    pub author: Author,
}

pub struct Refused {
    pub reason: String,
    /// Another patch must not be tried, as when the site failed or the clean-up did.
    pub is_final: bool,
}

/// Why the gate stopped.
enum Stop {
    Refused(Refused),
    Machinery(anyhow::Error),
}

struct Gate<'a> {
    context: &'a HealContext<'a>,
    job: &'a Job,
    baseline: &'a Baseline,
    patches: &'a [SkillPatch],
    author: Author,
    proof: Vec<String>,
    gain: Option<gain::Gain>,
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Machinery(error)
    }
}

fn refuse<T>(reason: String) -> Result<T, Stop> {
    Err(Stop::Refused(Refused { reason, is_final: false }))
}

pub async fn verify(
    context: &HealContext<'_>,
    claim: Claim<'_>,
) -> Result<Result<Verified, Refused>> {
    let mut gate = Gate::new(context, &claim);
    let checked = gate.check(claim.others).await;
    let refusal = if let Err(Stop::Refused(it)) = &checked { Some(&*it.reason) } else { None };
    (context.progress)(HealEvent::Gated { held: &gate.proof, refusal });
    match checked {
        Ok(()) => Ok(Ok(Verified::new(gate))),
        Err(Stop::Refused(refused)) => Ok(Err(refused)),
        Err(Stop::Machinery(error)) => Err(error),
    }
}

/// Whether patches that passed the gate earlier pass one more of its replays. No model is asked.
pub async fn still_holds(context: &HealContext<'_>, claim: Claim<'_>) -> Result<bool> {
    match Gate::new(context, &claim).replay(claim.job, "another replay").await {
        Err(Stop::Machinery(error)) => Err(error),
        replayed => Ok(replayed.is_ok()),
    }
}

impl From<ModelError> for Stop {
    fn from(error: ModelError) -> Self {
        Self::Machinery(error.into())
    }
}

impl<'a> Gate<'a> {
    fn new(context: &'a HealContext<'a>, claim: &'a Claim) -> Self {
        let Claim { job, baseline, patches, author, .. } = claim;
        Self { context, job, baseline, patches, author: *author, proof: Vec::new(), gain: None }
    }

    fn aim(&self) -> Aim {
        self.patches.first().map(|patch| patch.aim).unwrap_or_default()
    }

    fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }

    fn leaves(&self) -> Vec<Write> {
        self.patches.first().map(|patch| patch.leaves.clone()).unwrap_or_default()
    }

    /// Those that the flow may visit.
    fn hosts(&self) -> Vec<String> {
        let listed = self.job.flow.skills().flat_map(|skill| skill.contract.hosts.clone());
        let start = hosts_in(&self.context.services.origin(self.job).unwrap_or_default());
        listed.chain(start).collect()
    }

    async fn check(&mut self, others: &[Job]) -> Result<(), Stop> {
        let (job, aim, by_model) = (self.job, self.aim(), self.author == Author::Model);
        let patched = Job { flow: self.patched(&job.flow)?, setup: job.setup.clone() };
        self.check_policy(&patched.flow)
            .or_else(|why| refuse(format!("the patch breaks the policy: {why}")))?;
        if by_model {
            // Before any of it runs.
            self.review_security().await?;
        }
        if patched.flow.root().is_prose() {
            return self.check_prose(&patched).await;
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
        self.no_worse(others).await?;
        Ok(self.context.services.learn(&patched, &attempted).await?)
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
        let allowed = |write: &Write| {
            format!("Effect: the teacher allowed {}, which no green run had sent.", write.in_full())
        };
        self.proof.extend(self.leaves().iter().map(allowed));
        Ok(())
    }

    /// Gives the last of the replays.
    async fn check_replays(&mut self) -> Result<Attempted, Stop> {
        let job = self.job;
        let mut last = None;
        for replay in 1..=REPLAYS {
            last = Some(self.replay(job, &format!("replay {replay} of {REPLAYS}")).await?);
        }
        let (attempted, findings) = last.expect("there is at least one replay");
        let contract = if job.flow.root().contract.is_written { "unchanged" } else { "drafted" };
        self.proof.push(format!("Replay: {REPLAYS} of {REPLAYS} runs passed the {contract} contract, each in a fresh context with no saved session."));
        self.proof.extend(findings.notes.iter().cloned());

        let examples = &job.flow.root().contract.examples;
        for (number, example) in (1..).zip(examples) {
            let mut other = job.clone();
            let rehearsed =
                job.flow.root().contract.rehearse.as_ref().filter(|_| job.flow.is_irreversible());
            let stays = |name: &String| rehearsed.is_some_and(|inputs| inputs.contains_key(name));
            other.setup.inputs.extend(
                example
                    .iter()
                    .filter(|(name, _)| !stays(name))
                    .map(|(name, value)| (name.clone(), Given::Template(value.clone()))),
            );
            self.replay(&other, &format!("the contract's example {number}")).await?;
        }
        self.proof.extend(
            (!examples.is_empty()).then(|| format!("Examples: {0} of {0} passed.", examples.len())),
        );

        if let Some(decisive) = findings.decisive.as_ref().filter(|decisive| {
            findings.moves_a_read || decisive.is_changed || self.drops_a_step(job)
        }) {
            self.control(decisive, &findings).await?;
        }
        Ok(attempted)
    }

    fn patched(&self, flow: &Flow) -> Result<Flow, Stop> {
        if self.aim() == Aim::Draft {
            return self.drafted();
        }
        let patched = self.patches.iter().try_fold(flow.clone(), |flow, patch| patch.apply(flow));
        patched.or_else(|problem| refuse(format!("the patched file has a problem: {problem}")))
    }

    fn drops_a_step(&self, job: &Job) -> bool {
        let steps = |patch: &SkillPatch| {
            job.flow.get(&patch.skill).map_or(0, |skill| skill.steps.all().count())
        };
        self.patches.iter().any(|patch| patch.origins.iter().flatten().count() < steps(patch))
    }

    async fn run(
        &self,
        job: &Job,
        baseline: &Baseline,
        left_out: Option<&Decisive>,
    ) -> Result<(Attempted, prover::Findings), Stop> {
        let patched = Job { flow: self.patched(&job.flow)?, setup: job.setup.clone() };
        let ledger = Ledger::new(&job.flow, baseline).with_leaves(self.leaves());
        let mut prover = Prover::new(ledger, self.patches, self.author, left_out);
        let mode = Mode { is_hurried: left_out.is_some(), ..self.context.mode(baseline) };
        let attempted = self.context.services.attempt(&patched, mode, &mut prover).await;
        self.context.services.store.save_run(&attempted.report, None, Purpose::Proof).await?;
        if let Some(failure) =
            attempted.report.failure.as_ref().filter(|failure| failure.cause == Some(Cause::Infra))
        {
            return Err(anyhow!("{}", failure.actual).into());
        }
        let findings = prover.findings(&attempted);
        Ok((attempted, findings))
    }

    async fn replay(&self, job: &Job, which: &str) -> Result<(Attempted, prover::Findings), Stop> {
        let (attempted, findings) = self.run(job, self.baseline, None).await?;
        if let Some(reason) = dead_end(&attempted.report) {
            return Err(Stop::Refused(Refused { reason, is_final: true }));
        }
        match findings
            .fault
            .clone()
            .filter(|_| attempted.report.is_green())
            .or((!attempted.report.is_green()).then(|| explain(&attempted.report)))
        {
            Some(fault) => refuse(format!("a patch was found, and failed {which}: {fault}")),
            None => Ok((attempted, findings)),
        }
    }

    /// A contract that holds without the step that does the work says nothing about the patch.
    async fn control(
        &mut self,
        decisive: &Decisive,
        findings: &prover::Findings,
    ) -> Result<(), Stop> {
        let job = self.job;
        let (attempted, _) = self.run(job, self.baseline, Some(decisive)).await?;
        let report = &attempted.report;
        // With nothing made, the clean-up has nothing to find.
        let failed_step = attempted.performed.iter().find(|step| step.record.result == "failed");
        let holds = report.outcome.is_none()
            && report.trace.checks.iter().all(|verdict| verdict.held)
            && failed_step.is_none_or(|step| step.part == crate::skill::Part::Finally);
        if matches!(report.cause(), Some(Cause::Outage | Cause::Blocked))
            && !holds
            && attempted.writes.iter().all(|sent| sent.write.status < Some(500))
        {
            return refuse(
                "the site failed during the control run, so the patch is not proved".into(),
            );
        }
        if !holds {
            self.proof.push(format!(
                "Control: with `{}` left out, the contract fails, as it should.",
                decisive.action
            ));
            return Ok(());
        }
        let contract = &job.flow.root().contract;
        let reads_checked = job.flow.skills().flat_map(|skill| skill.steps.all()).any(|step| matches!(&step.action, Action::Read(read) if contract.checks_on(&read.into).next().is_some()));
        // What another run left cannot hold this run's `unique`.
        if reads_checked
            && findings.reads_are_anchored
            && decisive.repeats_green_write
            && !contract.checks_unique()
        {
            self.proof.push(format!(
                "Control: the contract also passes with `{}` left out, as what earlier runs made is still there. The patch reads under the same anchor and sends the same successful write. The contract needs `unique` to tell runs apart.",
                decisive.action
            ));
            return Ok(());
        }
        refuse(format!(
            "the contract also passes with `{}` left out, so it cannot show that the patched flow works: check the site, and make the contract stricter, with `unique` or a read of the right list",
            decisive.action
        ))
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
            let (with_patch, _) = self.run(&other, &baseline, None).await?;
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
