//! Runs a monitor's skill, with its retries, and keeps each run.

use std::sync::Arc;

use anyhow::{Context, Result};
use chrono::{DateTime, TimeDelta, Utc};
use tokio::sync::Semaphore;

use super::catalog::Catalog;
use super::disk::Disk;
use super::errors::report;
use super::keyed_semaphore::{KeyedSemaphore, Permit};
use super::metrics::Metrics;
use crate::heal::{self, Peer};
use crate::incident::{Fix, State};
use crate::propose::{Proposer, suggestion};
use crate::replay::{AccountLock, Handover, Help, Job, Services};
use crate::run::{Cause, Report};
use crate::schedule::Monitor;
use crate::store::Purpose;

/// How often a monitor that passes is filmed, to be shown beside a later failure.
const FILM_AGE: TimeDelta = TimeDelta::hours(24);
const RECENT_RUNS: i64 = 5;
/// A larger download stays with the replica that made it.
const MOST_SHARED_BYTES: u64 = 20_000_000;
/// Of the runs that need no browser. Each has a socket, and a process commonly gets 1,024 files.
const MOST_HTTP_RUNS: usize = 256;

/// After this, the monitor's own lock is taken to be with a heal's attempt.
const OWN_LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_millis(500);

/// A monitor's last try.
pub struct Ran {
    /// As it is written.
    pub job: Job,
    /// Of the files as they were run, with the patches of `fix`.
    pub version: String,
    pub fix: Option<Fix>,
    pub report: Report,
}

/// The account's lock, and this replica's own permits for the host and the run.
pub type Permits = (Option<AccountLock>, Vec<Permit>);

pub struct Runner {
    services: Arc<Services>,
    catalog: Arc<Catalog>,
    proposer: Arc<Proposer>,
    metrics: Arc<Metrics>,
    disk: Arc<Disk>,
    hosts: KeyedSemaphore,
    browser_runs: Arc<Semaphore>,
    http_runs: Arc<Semaphore>,
}

impl Runner {
    pub fn new(
        services: &Arc<Services>,
        catalog: &Arc<Catalog>,
        proposer: &Arc<Proposer>,
        metrics: &Arc<Metrics>,
        disk: &Arc<Disk>,
    ) -> Self {
        Self {
            services: services.clone(),
            catalog: catalog.clone(),
            proposer: proposer.clone(),
            metrics: metrics.clone(),
            disk: disk.clone(),
            hosts: KeyedSemaphore::new(services.settings.limits.per_host),
            browser_runs: Semaphore::new(services.settings.limits.browsers).into(),
            http_runs: Semaphore::new(MOST_HTTP_RUNS).into(),
        }
    }

    pub async fn lock_account(&self, monitor: &Monitor) -> Result<Option<AccountLock>> {
        self.services.lock(monitor.setup.lock.as_deref()).await
    }

    /// The job's, each with what has been proved on it.
    pub fn peers(&self, job: &Job) -> Vec<Peer> {
        let mut peers = Peer::all_of(job, &self.catalog.loaded().workspace);
        for peer in &mut peers {
            peer.waiting =
                self.proposer.pending(&peer.job).map_or(Vec::new(), |it| it.proved.patches);
        }
        peers
    }

    /// Waits for room to run. Nobody waits long for a lock while they hold room.
    pub async fn acquire(&self, monitor: &Monitor) -> Result<Permits> {
        let account = Box::pin(self.lock_account(monitor)).await?;
        let Ok(job) = self.catalog.job(monitor) else { return Ok((account, Vec::new())) };
        let (origin, own_lock) = (self.services.origin(&job), job.own_lock());
        let runs = if job.flow.needs_browser() { &self.browser_runs } else { &self.http_runs };
        drop(job);
        let room = async || {
            let mut permits = Vec::new();
            if let Some(origin) = &origin {
                permits.push(self.hosts.acquire(origin).await);
            }
            permits.push(runs.clone().acquire_owned().await?);
            anyhow::Ok(permits)
        };
        // A lock is an open file, which the thousands that may wait for room cannot each have.
        let (permits, lock) = (room().await?, || Box::pin(self.services.lock(own_lock.as_deref())));
        match tokio::time::timeout(OWN_LOCK_PATIENCE, lock()).await {
            Ok(own) => Ok((account.or(own?), permits)),
            Err(_) => {
                drop(permits);
                Ok((lock().await?, room().await?))
            }
        }
    }

    /// The job with the unmerged patches that its monitor may run.
    fn with_pending(&self, monitor: &Monitor, job: &Job) -> (Job, Option<Fix>) {
        let pending = self.proposer.pending(job).filter(|it| it.may_run(monitor.use_pending));
        match pending.and_then(|pending| Some((pending.apply(&job.flow)?, pending.fix))) {
            Some((flow, fix)) => (Job { flow, setup: job.setup.clone() }, Some(fix)),
            None => (job.clone(), None),
        }
    }

    /// Of the files that a run would take now.
    pub fn version(&self, monitor: &Monitor, job: &Job) -> String {
        suggestion::skill_version(&self.with_pending(monitor, job).0.flow)
    }

    /// One run of `job` as it is written, which waits for room by itself.
    pub async fn run_unpatched(
        &self,
        monitor: &Monitor,
        job: &Job,
        purpose: Purpose,
    ) -> Result<Report> {
        let _permits = self.acquire(monitor).await?;
        let report = self.services.run(job).await?;
        self.keep_run(monitor, &report, purpose).await;
        Ok(report)
    }

    pub async fn run_with_retries(&self, monitor: &Monitor, first: Purpose) -> Result<Ran> {
        let job = self.catalog.job(monitor)?;
        let (mut patched, fix) = self.with_pending(monitor, &job);
        patched.setup.films = self.is_to_be_filmed(monitor, &job, first).await?;
        let (mut retries, mut purpose) = (0, first);
        loop {
            let report = crate::job::run(&self.services, &patched).await?;
            self.keep_run(monitor, &report, purpose).await;
            log(&report, matches!(purpose, Purpose::Retry));
            if patched.setup.browsers.len() > 1 && may_move_on(&job, &report) {
                patched.setup.browsers.remove(0);
                purpose = Purpose::Fallback;
            } else if retries < monitor.retries
                && self.may_retry(&job, &report)
                && !self.is_known(monitor, &report).await?
            {
                (retries, purpose, patched.setup.films) = (retries + 1, Purpose::Retry, true);
            } else {
                return Ok(Ran {
                    job,
                    version: suggestion::skill_version(&patched.flow),
                    fix,
                    report,
                });
            }
        }
    }

    /// Whether it fails as the run did that a heal is owed for, which a retry need not confirm.
    async fn is_known(&self, monitor: &Monitor, report: &Report) -> Result<bool> {
        let health = self.services.store.health(&monitor.name).await?.map(|it| it.health);
        let incident = health.filter(|it| it.state == State::Healing).and_then(|it| it.incident);
        Ok(incident.is_some_and(|it| it.failure.cause == report.cause()))
    }

    /// A run that is not on the schedule, so of an irreversible skill only its rehearsal.
    pub async fn run_harmlessly(&self, monitor: &Monitor) -> Result<Ran> {
        let (job, _permits) = (self.catalog.job(monitor)?, self.acquire(monitor).await?);
        if !job.flow.is_irreversible() {
            return self.run_with_retries(monitor, Purpose::Trial).await;
        }
        let (patched, fix) = self.with_pending(monitor, &job);
        let rehearsal = heal::safe_to_try(&self.services, &patched).context(heal::IRREVERSIBLE)?;
        let report = crate::job::run(&self.services, &rehearsal).await?;
        self.keep_run(monitor, &report, Purpose::Trial).await;
        Ok(Ran { job, version: suggestion::skill_version(&patched.flow), fix, report })
    }

    fn may_retry(&self, job: &Job, report: &Report) -> bool {
        // A provider whose create failed may have started a browser all the same.
        let is_remote = |name: &String| self.services.remotes.check(name).unwrap_or(true);
        let had_no_browser = report.trace.steps.is_empty() && report.browser.iter().any(is_remote);
        // Another try could lock the account.
        report.cause() != Some(Cause::Auth) && !had_no_browser && may_repeat(job, report)
    }

    /// A person can make a broken page pass, so where it is safe, a run without them has the last
    /// word. It has the session that they have made.
    pub async fn run_with_help(&self, monitor: &Monitor, help: &Handover) -> Result<Ran> {
        let job = self.catalog.job(monitor)?;
        let (mut patched, fix) = self.with_pending(monitor, &job);
        patched.setup.films = true;
        let (report, help) = self.services.run_with_help(&patched, help).await?;
        if !job.flow.root().is_prose() {
            let purpose = if help == Help::None { Purpose::Request } else { Purpose::TakeOver };
            self.keep_run(monitor, &report, purpose).await;
            log(&report, false);
            let is_still_refused = report.cause() == Some(Cause::Auth) && help != Help::Typed;
            let is_safe = report.leftover.is_none() && !job.flow.is_irreversible();
            if help == Help::None || is_still_refused || !is_safe {
                return Ok(Ran {
                    job,
                    version: suggestion::skill_version(&patched.flow),
                    fix,
                    report,
                });
            }
        }
        let _turn = self.services.lock(job.own_lock().as_deref()).await?;
        self.run_with_retries(monitor, Purpose::Request).await
    }

    async fn is_to_be_filmed(
        &self,
        monitor: &Monitor,
        job: &Job,
        purpose: Purpose,
    ) -> Result<bool> {
        // An irreversible run has no retry to film.
        if !job.flow.needs_browser() || job.flow.is_irreversible() {
            return Ok(true);
        }
        let (store, now) = (&self.services.store, Utc::now());
        let last = store.green_film(&monitor.name, now).await?;
        // After a failure, the site or the skill may no longer be what was filmed.
        let recent = store.history(&monitor.name, RECENT_RUNS).await?;
        let has_failed_since =
            |at| recent.iter().any(|run| run.status == "failed" && run.started_at > at);
        let is_stale =
            |(_, at): (String, DateTime<Utc>)| now - at > FILM_AGE || has_failed_since(at);
        Ok(matches!(purpose, Purpose::Request) || last.is_none_or(is_stale))
    }

    pub async fn keep_run(&self, monitor: &Monitor, run: &Report, purpose: Purpose) {
        let store = &self.services.store;
        self.metrics.ran(run);
        let keeping = async {
            store.save_run(run, Some(&monitor.name), purpose).await?;
            for name in run.files.iter().filter(|_| store.is_shared()) {
                let file = self.services.trace_folder(&run.id).join(name);
                if file.metadata()?.len() <= MOST_SHARED_BYTES {
                    store.save_run_file(&run.id, name, &tokio::fs::read(file).await?).await?;
                }
            }
            Ok(())
        };
        if self.disk.has_room_for_history() {
            report("keeping the run", keeping.await);
        }
    }
}

/// Not if that could order twice, or leave more behind.
fn may_repeat(job: &Job, report: &Report) -> bool {
    report.cause().is_some() && report.leftover.is_none() && !job.flow.is_irreversible()
}

/// Whether another browser might fare better. An irreversible run that has begun is not made again.
fn may_move_on(job: &Job, report: &Report) -> bool {
    matches!(report.cause(), Some(Cause::Infra | Cause::Blocked))
        && report.browser.is_some()
        && (report.trace.steps.is_empty() || may_repeat(job, report))
}

fn log(report: &Report, is_retry: bool) {
    let (status, cause) = (report.status().name(), report.cause().map(|it| it.to_string()));
    let (flaky, duration_ms) = (is_retry && report.failure.is_none(), report.duration_ms);
    tracing::info!(run = report.id, status, cause, flaky, duration_ms, "run ended");
}
