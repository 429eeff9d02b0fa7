//! Stands between every patch and its pull request, whoever proposed it. It trusts nothing that
//! the proposer says: it reads the patched text afresh, and watches it run.

mod policy;
mod prover;

use anyhow::{Result, anyhow};
pub use policy::may_drop;
use prover::{Decisive, Prover};

use super::patch::SkillPatch;
use super::{explain, refusal, safe_to_try};
use crate::config::parse_steps;
use crate::replay::{Attempted, Job, Mode, Runner};
use crate::run::{Baseline, Cause};
use crate::schedule::Given;
use crate::skill::{Action, Flow};
use crate::store::Purpose;

const REPLAYS: usize = 3;

/// Patches that passed the gate. Nothing else can make one.
pub struct Verified {
    patches: Vec<SkillPatch>,
    proof: Vec<String>,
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
    runner: &'a Runner,
    patches: &'a [SkillPatch],
    proof: Vec<String>,
}

impl Verified {
    pub fn patches(&self) -> &[SkillPatch] {
        &self.patches
    }

    /// A sentence for each check.
    pub fn proof(&self) -> &[String] {
        &self.proof
    }

    pub fn diff(&self) -> String {
        self.patches.iter().map(SkillPatch::diff).collect()
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Machinery(error)
    }
}

fn refuse<T>(reason: String) -> Result<T, Stop> {
    Err(Stop::Refused(Refused { reason, is_final: false }))
}

/// `job` is safe to repeat, and `baseline` holds its fingerprints from before the patch.
pub async fn verify(
    runner: &Runner,
    job: &Job,
    baseline: &Baseline,
    patches: Vec<SkillPatch>,
    others: &[Job],
) -> Result<Result<Verified, Refused>> {
    let mut gate = Gate { runner, patches: &patches, proof: Vec::new() };
    match gate.check(job, baseline, others).await {
        Ok(()) => Ok(Ok(Verified { proof: gate.proof, patches })),
        Err(Stop::Refused(refused)) => Ok(Err(refused)),
        Err(Stop::Machinery(error)) => Err(error),
    }
}

impl Gate<'_> {
    async fn check(&mut self, job: &Job, baseline: &Baseline, others: &[Job]) -> Result<(), Stop> {
        let patched = self.patched(&job.flow)?;
        for patch in self.patches {
            let (old, new) = job
                .flow
                .get(&patch.skill)
                .zip(patched.get(&patch.skill))
                .ok_or_else(|| anyhow!("the patch is for another skill"))?;
            let values = self.runner.input_values(job);
            policy::check(old, &new.steps, &patch.origins, baseline, &values)
                .or_else(|reason| refuse(format!("the patch breaks the policy: {reason}")))?;
        }
        self.proof.push("Policy: only steps.yaml changes, with no new host, input value, script or optional step beyond closing an overlay.".into());

        let mut last = None;
        for replay in 1..=REPLAYS {
            last =
                Some(self.replay(job, baseline, &format!("replay {replay} of {REPLAYS}")).await?);
        }
        let (attempted, findings) = last.expect("there is at least one replay");
        self.proof.push(format!("Replay: {REPLAYS} of {REPLAYS} runs passed the unchanged contract, each in a fresh context with no saved session."));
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
            self.replay(&other, baseline, &format!("the contract's example {number}")).await?;
        }
        self.proof.extend(
            (!examples.is_empty()).then(|| format!("Examples: {0} of {0} passed.", examples.len())),
        );

        if let Some(decisive) = findings.decisive.as_ref().filter(|decisive| {
            findings.moves_a_read || decisive.is_changed || self.drops_a_step(job)
        }) {
            self.control(job, baseline, decisive, &findings).await?;
        }
        self.no_worse(job, others).await?;
        Ok(self.runner.learn(&Job { flow: patched, setup: job.setup.clone() }, &attempted).await?)
    }

    fn patched(&self, flow: &Flow) -> Result<Flow, Stop> {
        self.patches.iter().try_fold(flow.clone(), |flow, patch| {
            match parse_steps(&patch.skill, &patch.after) {
                Ok(steps) => Ok(flow.with_steps(&patch.skill, steps, &patch.after)),
                Err(problems) => {
                    refuse(format!("the patched file has a problem: {}", problems[0].message))
                }
            }
        })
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
        let mut prover = Prover::new(&job.flow, baseline, self.patches, left_out);
        let mode = Mode { baseline, takes_fingerprints: true, is_hurried: left_out.is_some() };
        let attempted = self.runner.attempt(&patched, mode, &mut prover).await;
        self.runner.store.save_run(&attempted.report, None, Purpose::Proof).await?;
        if let Some(failure) =
            attempted.report.failure.as_ref().filter(|failure| failure.cause == Some(Cause::Infra))
        {
            return Err(anyhow!("{}", failure.actual).into());
        }
        let findings = prover.findings(&attempted);
        Ok((attempted, findings))
    }

    async fn replay(
        &self,
        job: &Job,
        baseline: &Baseline,
        which: &str,
    ) -> Result<(Attempted, prover::Findings), Stop> {
        let (attempted, findings) = self.run(job, baseline, None).await?;
        if let Some(reason) = refusal(job, &attempted.report) {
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
        job: &Job,
        baseline: &Baseline,
        decisive: &Decisive,
        findings: &prover::Findings,
    ) -> Result<(), Stop> {
        let (attempted, _) = self.run(job, baseline, Some(decisive)).await?;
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

    async fn no_worse(&mut self, job: &Job, others: &[Job]) -> Result<(), Stop> {
        let mut checked: Vec<Job> = vec![job.clone()];
        let is_touched = |other: &&Job| {
            !other.flow.is_irreversible()
                && self.patches.iter().any(|patch| other.flow.get(&patch.skill).is_some())
        };
        for other in
            others.iter().filter(is_touched).filter_map(|other| safe_to_try(self.runner, other))
        {
            if checked.iter().any(|done| {
                done.flow.root().name == other.flow.root().name && done.setup == other.setup
            }) {
                continue;
            }
            let baseline = self.runner.baseline(&other).await?.0;
            let (with_patch, _) = self.run(&other, &baseline, None).await?;
            // After a refused password, another try could lock the account.
            let is_worse = with_patch.report.failure.is_some()
                && with_patch.report.cause() != Some(Cause::Auth)
                && self.runner.run(&other).await?.failure.is_none();
            if is_worse {
                let (name, site) =
                    (&other.flow.root().name, self.runner.origin(&other).unwrap_or_default());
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
