//! What a person or a pipeline asks of a monitor, beside its schedule.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use tokio::sync::oneshot;
use tracing::Instrument;

use super::{Daemon, report};
use crate::config::Invalid;
use crate::incident::{Command, Fix};
use crate::replay::Handover;
use crate::run::Report;
use crate::schedule::Monitor;
use crate::store::Purpose;

/// How often a monitor that another replica holds is asked for.
const PACE: Duration = Duration::from_millis(250);

impl Daemon {
    pub async fn obey(&self, monitor: &Monitor, command: &Command) -> Result<()> {
        let (store, name) = (&self.services.store, &monitor.name);
        store.obey(name, command).await?.map_err(|why| Invalid::new(format!("{name} {why}")))?;
        // A run that is not on the schedule could be one more order.
        if *command == Command::Retry && !self.job(monitor)?.flow.is_irreversible() {
            store.hasten(name, Utc::now()).await?;
        }
        Ok(())
    }

    pub fn maintenance_until(&self, monitor: &Monitor) -> Option<DateTime<Utc>> {
        self.alerting(monitor).maintenance_until(Utc::now())
    }

    /// A daemon that stops takes its browser back.
    pub fn handover(&self) -> Handover {
        Handover { loan: Default::default(), done: self.stopping.child_token() }
    }

    /// Runs the monitor here, after any run or heal of it that is under way. What it gives waits
    /// for that run, and the run goes on without it.
    pub async fn run_now(
        self: &Arc<Self>,
        monitor: &Monitor,
        help: Option<Handover>,
    ) -> Result<impl Future<Output = Result<(Report, Option<Fix>)>> + use<>> {
        self.job(monitor)?;
        if let Some(until) = self.maintenance_until(monitor) {
            let (name, until) = (&monitor.name, until.format("%F %R UTC"));
            bail!(Invalid::new(format!("{name} is in a maintenance window until {until}")));
        }
        if self.is_resting(monitor).await? {
            bail!(Invalid::new(format!("{} is paused: resume it first", monitor.name)));
        }
        let (daemon, name, (result, waiting)) =
            (self.clone(), monitor.name.clone(), oneshot::channel());
        let span = tracing::info_span!("check", monitor = name);
        let asked = async move { report("the check", daemon.run_asked(&name, help, result).await) };
        self.spawn(&self.checks, asked.instrument(span));
        Ok(async { waiting.await.context("the run came to no result: see the daemon's log") })
    }

    async fn run_asked(
        &self,
        name: &str,
        help: Option<Handover>,
        result: oneshot::Sender<(Report, Option<Fix>)>,
    ) -> Result<()> {
        let (store, _own_turn) = (&self.services.store, self.turns.take("monitor", name, 1).await);
        let (monitor, turns) = loop {
            self.catch_up().await?;
            let monitor = self.loaded().monitor(name).cloned();
            let Some(monitor) = monitor.filter(|_| !self.stopping.is_cancelled()) else {
                return Ok(());
            };
            let turns = self.take_turns(&monitor).await?;
            if store.claim_unscheduled(name).await? {
                break (monitor, turns);
            }
            drop(turns);
            // It may be a dead replica's, and nothing else here can take it up while we wait.
            self.adopt(&monitor, Utc::now()).await?;
            tokio::time::sleep(PACE).await;
        };
        self.proposer.refresh().await?;
        let ran = match &help {
            Some(help) => self.run_with_help(&monitor, help).await,
            None => self.run_with_retries(&monitor, Purpose::Request).await,
        };
        drop(turns);
        if let Ok(ran) = &ran {
            let _ = result.send((ran.report.clone(), ran.fix.clone()));
        }
        report("the check", self.conclude(&monitor, ran, Vec::new()).await);
        self.release(name).await
    }
}
