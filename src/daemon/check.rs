//! One due time of one monitor: the run, its retry, the heal, and what its owner is told.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;

use super::Daemon;
use crate::heal::{self, Case, Healing};
use crate::incident::{Event, Fix, Health, State, advance};
use crate::notify::{Subject, compose};
use crate::propose::{Occasion, Pending};
use crate::replay::Job;
use crate::run::{Cause, Failure, Report};
use crate::schedule::Monitor;
use crate::store::Purpose;

/// No heal holds an alert back for longer.
const SLOW_HEAL: Duration = Duration::from_secs(90);

impl Daemon {
    pub(super) async fn check(&self, monitor: &Monitor) -> Result<()> {
        let job = match self.loaded().workspace.flow(&monitor.skill) {
            Ok(flow) => Job::new(flow, monitor.setup.clone()),
            Err(invalid) => {
                let (run, failure) = (
                    format!("{:016x}", rand::random::<u64>()),
                    Box::new(Failure::at_start(None, invalid.in_full())),
                );
                return self
                    .record(
                        monitor,
                        Event::Failed { run, failure, no_heal: Some(invalid.message) },
                        None,
                    )
                    .await
                    .map(drop);
            }
        };
        let (report, fix) = self.run_with_retries(monitor, &job).await?;
        let Some(failure) = report.failure.clone() else {
            let is_as_written = fix.is_none() && report.is_green();
            self.record(monitor, Event::Passed(fix), None).await?;
            return if is_as_written { self.improve(monitor, &job).await } else { Ok(()) };
        };
        let no_heal = heal::refusal(&job, &report)
            .or((!monitor.heal).then(|| "the monitor has `heal: false`".into()));
        let event = Event::Failed { run: report.id.clone(), failure: Box::new(failure), no_heal };
        let health = self.record(monitor, event, Some(&report)).await?;
        if health.state != State::Healing {
            return Ok(());
        }

        let mut healing = Box::pin(self.heal(monitor, &job, &report, &health, fix));
        let ended = match tokio::time::timeout(SLOW_HEAL, &mut healing).await {
            Ok(ended) => ended,
            Err(_) => {
                tokio::join!(self.record(monitor, Event::HealIsSlow, Some(&report)), healing).1
            }
        };
        let event = match ended {
            Ok(Some(event)) => event,
            // The next start takes the heal up again.
            Ok(None) => return Ok(()),
            Err(error) => Event::NotHealed(format!("the heal could not be carried out: {error:#}")),
        };
        self.record(monitor, event, Some(&report)).await.map(drop)
    }

    /// The job with the unmerged patches that its monitor may run.
    fn with_pending(&self, monitor: &Monitor, job: &Job) -> (Job, Option<Fix>) {
        let pending = self.proposer.pending(&job.flow).filter(|it| it.may_run(monitor.use_pending));
        match pending.and_then(|pending| Some((pending.apply(&job.flow)?, pending.fix))) {
            Some((flow, fix)) => (Job { flow, setup: job.setup.clone() }, Some(fix)),
            None => (job.clone(), None),
        }
    }

    async fn run_with_retries(
        &self,
        monitor: &Monitor,
        job: &Job,
    ) -> Result<(Report, Option<Fix>)> {
        let (job, fix) = self.with_pending(monitor, job);
        let mut retries = 0;
        loop {
            let report = heal::run(&self.runner, &job).await?;
            self.runner
                .store
                .save_run(
                    &report,
                    Some(&monitor.name),
                    if retries == 0 { Purpose::Schedule } else { Purpose::Retry },
                )
                .await?;
            let (status, cause) =
                (report.status().name(), report.cause().map(|cause| cause.to_string()));
            let flaky = retries > 0 && report.failure.is_none();
            tracing::info!(
                run = report.id,
                status,
                cause,
                flaky,
                duration_ms = report.duration_ms,
                "run ended"
            );
            // Another try could lock the account, order twice, or leave more behind.
            let may_retry = !matches!(report.cause(), None | Some(Cause::Auth))
                && report.leftover.is_none()
                && !job.flow.is_irreversible();
            if !may_retry || retries >= monitor.retries {
                return Ok((report, fix));
            }
            retries += 1;
        }
    }

    /// `tried` is the patch that the failed run had. Nothing if the daemon is stopping.
    async fn heal(
        &self,
        monitor: &Monitor,
        job: &Job,
        failed: &Report,
        health: &Health,
        tried: Option<Fix>,
    ) -> Result<Option<Event>> {
        let Some(_turn) = self.stopping.run_until_cancelled(self.healing.lock()).await else {
            return Ok(None);
        };
        let diff = |fix: Option<Fix>| fix.map(|fix| fix.diff);
        if diff(self.with_pending(monitor, job).1) != diff(tried) && !job.flow.is_irreversible() {
            // The heal before this one may have mended a skill that both use.
            if let (Report { failure: None, .. }, fix) = self.run_with_retries(monitor, job).await?
            {
                return Ok(Some(
                    fix.map_or(Event::Passed(None), |fix| Event::Healed { fix, is_in_use: true }),
                ));
            }
        }
        let unused = self.proposer.pending(&job.flow).filter(|it| !it.may_run(monitor.use_pending));
        if let Some(Pending { patches, by_model, fix }) = unused
            && heal::still_mends(&self.runner, job, patches, by_model).await?
        {
            return Ok(Some(Event::Healed { fix, is_in_use: false }));
        }
        tracing::info!("healing");
        let case =
            Case { job, failed, others: &self.others(monitor), progress: &heal::log_progress };
        let verified = match heal::heal(&self.runner, case).await? {
            Healing::Healed(verified) => verified,
            Healing::Unhealed(reason) => {
                tracing::info!(reason, "not healed");
                return Ok(Some(Event::NotHealed(reason)));
            }
            Healing::Healthy => return self.after_healthy(monitor, job).await.map(Some),
        };
        let incident = health.incident.as_ref().context("a heal needs an incident")?;
        let owner = monitor.owner.or(&self.runner.settings.owner);
        let occasion = Occasion {
            monitor: &monitor.name,
            goal: &job.flow.root().contract.goal,
            incident: Some(incident),
            last_passed: health.last_passed,
            reviewer: owner.reviewer.as_deref(),
        };
        if let Some(declined) = self.proposer.propose(&verified, &occasion).await? {
            return Ok(Some(Event::NotHealed(declined)));
        }
        let pending =
            self.proposer.pending(&job.flow).context("the skill changed during the heal")?;
        Ok(Some(Event::Healed {
            is_in_use: pending.may_run(monitor.use_pending),
            fix: pending.fix,
        }))
    }

    /// The jobs that a patch must leave no worse, besides those that need another account's turn.
    pub(super) fn others(&self, monitor: &Monitor) -> Vec<Job> {
        let workspace = &self.loaded().workspace;
        let others =
            workspace.monitors.iter().filter(|it| it.lock.is_none() || it.lock == monitor.lock);
        others.filter_map(|other| Job::of(other, workspace)).collect()
    }

    /// The heal's own run passed with no patch. That run has no saved session and is more patient,
    /// so only the monitor's own can say that all is well.
    async fn after_healthy(&self, monitor: &Monitor, job: &Job) -> Result<Event> {
        let report = self.runner.run(job).await?;
        self.runner.store.save_run(&report, Some(&monitor.name), Purpose::Retry).await?;
        if report.failure.is_some() {
            return Ok(Event::NotHealed("the skill passes as it is in a fresh context, so the failure comes and goes, or depends on the saved session".into()));
        }
        self.proposer.withdraw(&job.flow).await?;
        Ok(Event::Passed(None))
    }

    /// Stores the new health together with the mail that it owes.
    async fn record(
        &self,
        monitor: &Monitor,
        event: Event,
        failed: Option<&Report>,
    ) -> Result<Health> {
        let (store, settings, now) = (&self.runner.store, &self.runner.settings, Utc::now());
        // What follows a heal belongs to a due time that is counted already.
        let is_new_run = matches!(event, Event::Failed { .. }) || failed.is_none();
        let before = store.health(&monitor.name).await?;
        let (health, notices) = advance(&before, event, now);
        if health.state != before.state {
            tracing::info!(from = %before.state, to = %health.state, "state changed");
        }
        let mut mails = Vec::new();
        if let Some(incident) =
            health.incident.as_ref().or(before.incident.as_ref()).filter(|_| !notices.is_empty())
        {
            // A full disk must not stop the alert.
            let trace =
                failed.and_then(|report| self.runner.export(report).ok()).map(|(trace, _)| trace);
            let about = Subject {
                monitor: &monitor.name,
                skill: &monitor.skill,
                incident,
                evidence: trace.as_deref().and_then(Path::parent),
            };
            let owner = monitor.owner.or(&settings.owner);
            let to = if incident.failure.cause == Some(Cause::Infra) {
                settings.operator.or(&settings.owner).or(&owner)
            } else {
                owner
            };
            mails = notices
                .iter()
                .map(|notice| compose(notice, &about, to.email.clone()))
                .collect::<Result<_>>()?;
        }
        store.change_health(&monitor.name, &health, is_new_run.into(), &mails, now).await?;
        Ok(health)
    }
}
