//! What a person or a pipeline asks of a monitor, beside its schedule.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::Utc;
use tokio::sync::oneshot;
use tracing::Instrument;

use super::check::Checks;
use crate::config::Invalid;
use crate::daemon::catalog::Catalog;
use crate::daemon::claims::Claims;
use crate::daemon::errors::report;
use crate::daemon::recovery::Recovery;
use crate::daemon::runner::Runner;
use crate::daemon::sync::Syncer;
use crate::daemon::tasks::Tasks;
use crate::incident::{Command, Fix};
use crate::propose::Proposer;
use crate::replay::Handover;
use crate::run::Report;
use crate::schedule::Monitor;
use crate::store::{Purpose, Store};

/// How often a monitor that another replica holds is asked for.
const PACE: Duration = Duration::from_millis(250);

pub struct ManualRuns {
    pub store: Store,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub tasks: Arc<Tasks>,
    pub claims: Arc<Claims>,
    pub syncer: Arc<Syncer>,
    pub runner: Arc<Runner>,
    pub recovery: Arc<Recovery>,
    pub checks: Arc<Checks>,
}

impl ManualRuns {
    pub async fn obey(&self, monitor: &Monitor, command: &Command) -> Result<()> {
        let (store, name) = (&self.store, &monitor.name);
        store.obey(name, command).await?.map_err(|why| Invalid::new(format!("{name} {why}")))?;
        // A run that is not on the schedule could be one more order.
        if *command == Command::Retry && !self.catalog.job(monitor)?.flow.is_irreversible() {
            store.hasten(name, Utc::now()).await?;
        }
        Ok(())
    }

    /// A daemon that stops takes its browser back.
    pub fn handover(&self) -> Handover {
        Handover { loan: Default::default(), done: self.tasks.stopping.child_token() }
    }

    /// Runs the monitor here, after any run or heal of it that is under way. What it gives waits
    /// for that run, and the run goes on without it.
    pub async fn run_now(
        self: &Arc<Self>,
        monitor: &Monitor,
        help: Option<Handover>,
    ) -> Result<impl Future<Output = Result<(Report, Option<Fix>)>> + use<>> {
        self.catalog.job(monitor)?;
        if let Some(until) = self.catalog.maintenance_until(monitor) {
            let (name, until) = (&monitor.name, until.format("%F %R UTC"));
            bail!(Invalid::new(format!("{name} is in a maintenance window until {until}")));
        }
        if self.catalog.is_resting(monitor).await? {
            bail!(Invalid::new(format!("{} is paused: resume it first", monitor.name)));
        }
        let (runs, name, (result, waiting)) =
            (self.clone(), monitor.name.clone(), oneshot::channel());
        let span = tracing::info_span!("check", monitor = name);
        let run = async move { report("the check", runs.claim_and_run(&name, help, result).await) };
        self.tasks.spawn(run.instrument(span));
        Ok(async { waiting.await.context("the run came to no result: see the daemon's log") })
    }

    async fn claim_and_run(
        &self,
        name: &str,
        help: Option<Handover>,
        result: oneshot::Sender<(Report, Option<Fix>)>,
    ) -> Result<()> {
        let (store, _permit) = (&self.store, self.claims.permit(name).await);
        let (monitor, permits) = loop {
            self.syncer.catch_up().await?;
            let monitor = self.catalog.loaded().monitor(name).cloned();
            let Some(monitor) = monitor.filter(|_| !self.tasks.stopping.is_cancelled()) else {
                return Ok(());
            };
            let permits = self.runner.acquire(&monitor).await?;
            if store.claim_unscheduled(name).await? {
                break (monitor, permits);
            }
            drop(permits);
            // It may be a dead replica's, and nothing else here can recover it while we wait.
            self.recovery.adopt(&monitor, Utc::now()).await?;
            tokio::time::sleep(PACE).await;
        };
        self.proposer.refresh().await?;
        let ran = match &help {
            Some(help) => self.runner.run_with_help(&monitor, help).await,
            None => self.runner.run_with_retries(&monitor, Purpose::Request).await,
        };
        drop(permits);
        if let Ok(ran) = &ran {
            let _ = result.send((ran.report.clone(), ran.fix.clone()));
        }
        report("the check", self.checks.conclude(&monitor, ran, Vec::new()).await);
        self.claims.release(name).await
    }
}
