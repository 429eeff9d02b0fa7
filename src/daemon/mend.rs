//! A monitor's heal, from its turn to its pull request.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::future::BoxFuture;

use super::Daemon;
use super::check::Ran;
use super::record::Entry;
use crate::heal::{self, Case, Healing, Verified};
use crate::incident::{Event, Health, failure_signature};
use crate::propose::{Occasion, Pictures};
use crate::replay::{Attempt, Job, Mode, Pilot, Plain, Turn};
use crate::run::{Halt, Report};
use crate::schedule::Monitor;
use crate::skill::Flow;
use crate::store::Purpose;

/// The lease for one heal at a time: the next monitor may need only what this one finds out.
pub const HEALING: &str = "healing";
/// Shorter than the pause after a heal that failed, so that one monitor does try again.
const SHARED_FOR: Duration = Duration::from_secs(9 * 60);

/// The heals that have just failed, by site and failure. Monitors that share one are spared theirs.
#[derive(Default)]
pub struct FailedHeals(HashMap<String, FailedHeal>);

struct FailedHeal {
    at: Instant,
    monitor: String,
    reason: String,
}

/// Takes each step as written, and keeps the last page.
struct Photographer;

impl Daemon {
    pub(super) async fn mend(
        &self,
        monitor: &Monitor,
        mut ran: Ran,
        health: &Health,
    ) -> Result<()> {
        let healing = self.stopping.run_until_cancelled(self.runner.store.lease(HEALING)).await;
        // Another daemon takes the heal up again.
        let Some(_healing) = healing.transpose()? else { return Ok(()) };
        let mut failed = self.failed_heals.lock().await;
        failed.0.retain(|_, heal| heal.at.elapsed() < SHARED_FOR);
        let _account = self.account_turn(monitor).await?;
        let event = loop {
            match self.seek(monitor, &mut ran, health, &mut failed).await {
                Ok(Some(event)) => break event,
                Ok(None) => tracing::info!("the skill changed during the heal"),
                Err(error) => {
                    break Event::NotHealed(format!(
                        "the heal could not be carried out: {error:#}"
                    ));
                }
            }
        };
        let entry = Entry { report: Some(&ran.report), ..Entry::default() };
        self.record(monitor, event, entry).await.map(drop)
    }

    /// Nothing if the skill changed meanwhile.
    async fn seek(
        &self,
        monitor: &Monitor,
        ran: &mut Ran,
        health: &Health,
        failed: &mut FailedHeals,
    ) -> Result<Option<Event>> {
        self.catch_up().await?;
        self.proposer.refresh().await?;
        let (base, job) = (self.loaded().commit.clone(), self.job(monitor)?);
        let runnable = self.with_pending(monitor, &job).0.flow;
        if !is_same(&runnable, &ran.flow) && !job.flow.is_irreversible() {
            // The heal before this one may have mended a skill that both use.
            *ran = self.run_with_retries(monitor, Purpose::Trial).await?;
            if ran.report.failure.is_none() {
                let healed = |fix| Event::Healed { fix, is_in_use: true, is_new: false };
                return Ok(Some(ran.fix.take().map_or(Event::Passed(None), healed)));
            }
        }
        let unused = self.proposer.pending(&job.flow).filter(|it| !it.may_run(monitor.use_pending));
        if let Some(unused) = unused
            && heal::still_mends(&self.runner, &job, unused.patches.clone(), unused.by_model)
                .await?
        {
            return Ok(Some(unused.into_event(monitor.use_pending)));
        }
        let signature = failure_signature(&ran.report);
        let place = format!("{:?} {signature}", self.runner.origin(&job));
        let is_at_a_step = ran.report.failure.as_ref().is_some_and(|it| it.step.is_some());
        let shared = failed.0.get(&place).filter(|other| other.monitor != monitor.name);
        if let Some(other) = shared.filter(|_| is_at_a_step && !health.is_asked) {
            let (name, reason) = (&other.monitor, &other.reason);
            return Ok(Some(Event::NotHealed(format!(
                "as for {name}, which fails alike: {reason}"
            ))));
        }

        tracing::info!("healing");
        let others = self.others(monitor, &job);
        let case =
            Case { job: &job, failed: &ran.report, others: &others, progress: &heal::log_progress };
        let began = Instant::now();
        let healing = heal::heal(&self.runner, case).await?;
        self.metrics.healed(healing.name(), began.elapsed());
        let verified = match healing {
            Healing::Healed(verified) => verified,
            Healing::Healthy => return self.after_healthy(monitor, &job).await.map(Some),
            Healing::Unhealed(reason) => {
                tracing::info!(reason, "not healed");
                let (at, monitor) = (Instant::now(), monitor.name.clone());
                failed.0.insert(place, FailedHeal { at, monitor, reason: reason.clone() });
                return Ok(Some(Event::NotHealed(reason)));
            }
        };
        if !is_same(&self.job(monitor)?.flow, &job.flow) {
            return Ok(None);
        }
        let owner = self.owner(monitor);
        let occasion = Occasion {
            monitor: &monitor.name,
            goal: &job.flow.root().contract.goal,
            incident: health.incident.as_ref(),
            failure: Some(signature),
            last_passed: health.last_passed,
            reviewer: owner.reviewer.as_deref(),
            base,
        };
        let pictures = self.pictures(&job, &verified, &ran.report);
        if let Some(declined) = self.proposer.propose(&verified, &occasion, pictures).await? {
            return Ok(Some(Event::NotHealed(declined)));
        }
        let pending = self.proposer.pending(&job.flow).context("the patch is gone")?;
        let is_in_use = pending.may_run(monitor.use_pending);
        Ok(Some(Event::Healed { is_in_use, fix: pending.fix, is_new: true }))
    }

    /// The jobs that a patch must leave no worse, besides those that need another account's turn.
    pub(super) fn others(&self, monitor: &Monitor, job: &Job) -> Vec<Job> {
        let workspace = &self.loaded().workspace;
        let others =
            workspace.monitors.iter().filter(|it| it.lock.is_none() || it.lock == monitor.lock);
        let shares_a_skill =
            |other: &Job| other.flow.skills().any(|skill| job.flow.get(&skill.name).is_some());
        others.filter_map(|other| Job::of(other, workspace)).filter(shares_a_skill).collect()
    }

    /// The heal's own run passed with no patch. That run has no saved session and is more patient,
    /// so only the monitor's own can say that all is well.
    async fn after_healthy(&self, monitor: &Monitor, job: &Job) -> Result<Event> {
        let report = self.runner.run(job).await?;
        self.keep_run(monitor, &report, Purpose::Retry).await;
        if report.failure.is_some() {
            return Ok(Event::NotHealed("the skill passes as it is in a fresh context, so the failure comes and goes, or depends on the saved session".into()));
        }
        self.proposer.withdraw(&job.flow).await?;
        Ok(Event::Passed(None))
    }

    async fn pictures(&self, job: &Job, verified: &Verified, failed: &Report) -> Pictures {
        let after = async {
            let Job { flow, setup } = heal::safe_to_try(&self.runner, job)?;
            let mut patches = verified.patches().iter();
            let job =
                Job { flow: patches.try_fold(flow, |it, patch| patch.apply(it).ok())?, setup };
            let flow = &job.flow;
            // A picture is not worth a model's call.
            if !flow.needs_browser() || flow.root().is_prose() || flow.needs_a_model() {
                return None;
            }
            let baseline = &self.runner.baseline(&job).await.ok()?.0;
            let mode =
                Mode { baseline, takes_fingerprints: false, is_hurried: false, account: None };
            self.runner.attempt(&job, mode, &mut Photographer).await.evidence?.screenshot
        };
        Pictures { before: failed.screenshot.clone(), after: after.await }
    }
}

impl Pilot for Photographer {
    fn take<'a>(
        &'a mut self,
        attempt: &'a mut Attempt<'_>,
        turn: Turn<'a>,
    ) -> BoxFuture<'a, Result<(), Halt>> {
        Box::pin(async move { Plain.take(attempt, turn).await })
    }

    fn wants_evidence(&self) -> bool {
        true
    }
}

/// In all that a patch can change.
fn is_same(one: &Flow, other: &Flow) -> bool {
    one.skills().all(|skill| {
        let twin = other.get(&skill.name);
        twin.is_some_and(|twin| twin.steps_text == skill.steps_text && twin.notes == skill.notes)
    })
}
