//! One due time of one monitor: the run, its retry, and what follows from the result.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::json;

use crate::config::Invalid;
use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::catalog::Catalog;
use crate::daemon::claims::Claims;
use crate::daemon::errors::report;
use crate::daemon::heals::{HEAL_IS_OFF, HealQueue, Offers, PendingPatches};
use crate::daemon::metrics::Metrics;
use crate::daemon::network::Network;
use crate::daemon::runner::{Permits, Ran, Runner};
use crate::daemon::tasks::Tasks;
use crate::heal::{self, SkillPatch};
use crate::incident::{Context, Event, State, failure_signature};
use crate::notify::Message;
use crate::propose::Proposer;
use crate::replay::Job;
use crate::run::{Cause, Failure};
use crate::schedule::Monitor;
use crate::store::{DueOutcome, Purpose, Store};

pub struct Checks {
    pub store: Store,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub tasks: Arc<Tasks>,
    pub claims: Arc<Claims>,
    pub metrics: Arc<Metrics>,
    pub network: Arc<Network>,
    pub runner: Arc<Runner>,
    pub incidents: Arc<Incidents>,
    pub heal_queue: Arc<HealQueue>,
    pub offers: Arc<Offers>,
    pub pending: Arc<PendingPatches>,
}

impl Checks {
    /// The rare paths are boxed, as thousands of checks may wait for their permits at once.
    pub async fn check(&self, name: &str, due: DateTime<Utc>) -> Result<()> {
        let (store, monitor) = (&self.store, self.catalog.loaded().monitor(name).cloned());
        let Some(monitor) = &monitor else { return Ok(()) };
        let Some(permits) =
            self.tasks.stopping.run_until_cancelled(self.runner.acquire(monitor)).await
        else {
            return Ok(());
        };
        let permits = permits?;
        self.proposer.refresh().await?;
        // Its schedule may have changed during the wait.
        let (now, latest) = (Utc::now(), self.catalog.loaded().monitor(name).cloned());
        if self.catalog.is_behind().await?
            || !store.claim(latest.as_ref().unwrap_or(monitor), due, now).await?
        {
            return Ok(());
        }
        self.metrics.started((now - due).to_std().unwrap_or_default());
        report("the check", Box::pin(self.run_due(monitor, due, permits)).await);
        self.claims.release(name).await
    }

    async fn run_due(&self, monitor: &Monitor, due: DateTime<Utc>, permits: Permits) -> Result<()> {
        if self.catalog.is_resting(monitor).await? {
            let entry = Entry { due: DueOutcome::Skipped, ..Entry::default() };
            return Box::pin(self.incidents.record(monitor, Event::Tick, entry)).await.map(drop);
        }
        let ran = Box::pin(self.runner.run_with_retries(monitor, Purpose::Schedule(due))).await;
        drop(permits);
        let owed = ran.as_ref().map(|ran| outputs(monitor, ran)).unwrap_or_default();
        self.conclude(monitor, ran, owed).await
    }

    /// `owed` is sent if the run has passed.
    pub async fn conclude(
        &self,
        monitor: &Monitor,
        ran: Result<Ran>,
        owed: Vec<Message>,
    ) -> Result<()> {
        if let Ok(Ran { report: run, .. }) = &ran {
            report(
                "the certificates",
                Box::pin(self.incidents.mind_certificates(monitor, run)).await,
            );
        }
        match ran {
            Ok(ran) if ran.report.failure.is_none() => {
                Box::pin(self.passed(monitor, ran, owed)).await
            }
            Ok(ran) => Box::pin(self.failed(monitor, ran)).await,
            Err(error) => Box::pin(self.could_not_run(monitor, &error)).await,
        }
    }

    async fn passed(&self, monitor: &Monitor, ran: Ran, messages: Vec<Message>) -> Result<()> {
        let entry = Entry { due: DueOutcome::Run, messages, report: Some(&ran.report) };
        let health = self.incidents.record(monitor, Event::Passed(ran.fix.clone()), entry).await?;
        if ran.report.is_green() {
            Box::pin(self.pending.withdraw_if_needless(monitor, &ran, &health)).await?;
        }
        if ran.report.is_green() && ran.fix.is_none() {
            Box::pin(self.offers.start_improving(monitor, &ran.job)).await?;
        }
        Box::pin(self.pending.follow_base(monitor)).await
    }

    async fn failed(&self, monitor: &Monitor, ran: Ran) -> Result<()> {
        let Ran { job, report, .. } = &ran;
        let entry = || Entry { due: DueOutcome::Run, messages: Vec::new(), report: Some(report) };
        let Some(failure) = report.failure.clone() else { return Ok(()) };
        if failure.cause.is_some() && self.network.was_offline_since(report.started_at).await {
            return self.incidents.record(monitor, Event::Offline, entry()).await.map(drop);
        }
        let refusal = heal::refusal(job, report);
        self.proposer.refresh().await?;
        // A patch has come since the run began.
        let is_overtaken = |now: Job| self.runner.version(monitor, &now) != ran.version;
        if refusal.is_none()
            && self.catalog.job(monitor).is_ok_and(is_overtaken)
            && self.has_heal(monitor).await?
        {
            return self.incidents.record(monitor, Event::Tick, entry()).await.map(drop);
        }
        let stored = self.store.health(&monitor.name).await?;
        if stored.is_some_and(|stored| stored.health.is_asked) {
            self.proposer.forget_declined(&job.flow).await?;
        }
        let (is_the_skills, pending) = (refusal.is_none(), self.proposer.pending(job));
        let context = self.incidents.context(monitor, report.id.clone(), &failure, Some(report));
        let others = self.proposer.waiting(&job.flow).filter(|_| pending.is_none());
        let others_patch = others.map(|it| it.patches.iter().map(SkillPatch::diff).collect());
        let event = Event::Failed {
            no_heal: refusal
                .or_else(|| self.proposer.declined(&job.flow, &failure_signature(report)))
                .or((!monitor.heal).then(|| HEAL_IS_OFF.into())),
            context: Context { skill_version: ran.version.clone(), others_patch, ..context },
            failure: Box::new(failure),
            is_patch_waiting: pending.is_some(),
        };
        let health = self.incidents.record(monitor, event, entry()).await?;
        if health.shown_state(Utc::now()) == State::Healing {
            self.heal_queue.wake();
            return Ok(());
        }
        // A monitor that may not run its patch learns here what became of it.
        let unused = pending.filter(|it| is_the_skills && !it.may_run(monitor.use_pending));
        let Some(unused) = unused else { return Ok(()) };
        if health.awaits_location() && unused.fix.location.is_ok() {
            self.incidents
                .record(monitor, unused.into_event(monitor.use_pending), Entry::default())
                .await?;
        }
        self.pending.follow_base(monitor).await
    }

    /// Whether one is owed, or has just ended well.
    async fn has_heal(&self, monitor: &Monitor) -> Result<bool> {
        let stored = self.store.health(&monitor.name).await?;
        Ok(stored.is_some_and(|it| matches!(it.health.state, State::Healing | State::Patched)))
    }

    async fn could_not_run(&self, monitor: &Monitor, error: &anyhow::Error) -> Result<()> {
        let (failure, reason) = match error.downcast_ref::<Invalid>() {
            Some(invalid) => (Failure::at_start(None, invalid.in_full()), invalid.message.clone()),
            None => (
                Failure::at_start(Some(Cause::Infra), format!("{error:#}")),
                format!("skillwatch itself failed: {error:#}"),
            ),
        };
        let run = format!("{:016x}", rand::random::<u64>());
        let event = Event::Failed {
            context: self.incidents.context(monitor, run, &failure, None),
            failure: Box::new(failure),
            no_heal: Some(reason),
            is_patch_waiting: false,
        };
        self.incidents
            .record(monitor, event, Entry { due: DueOutcome::Run, ..Entry::default() })
            .await
            .map(drop)
    }
}

/// What `deliver` owes for a scheduled run that passed.
fn outputs(monitor: &Monitor, Ran { report, fix, .. }: &Ran) -> Vec<Message> {
    let message = |channel: &String| {
        let run = json!({
            "type": "run.passed",
            "timestamp": report.started_at,
            "data": {
                "run": report.id,
                "monitor": monitor.name,
                "skill": monitor.skill,
                "outcome": report.outcome,
                "outputs": report.outputs,
                "patched": fix.is_some(),
                "pull_request": fix.as_ref().and_then(|fix| fix.location.as_ref().ok()),
            },
        });
        Message::Outputs { channel: channel.clone(), run }
    };
    monitor.deliver.iter().map(message).collect()
}
