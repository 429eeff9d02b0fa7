//! What a person or a pipeline asks of a monitor, beside its schedule.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chrono::Utc;
use tokio::sync::oneshot;
use tracing::Instrument;

use super::check::Checks;
use crate::config::Invalid;
use crate::daemon::catalog::Catalog;
use crate::daemon::claims::Claims;
use crate::daemon::errors::report;
use crate::daemon::recovery::Recovery;
use crate::daemon::runner::{Permits, Runner};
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
    pub fn handover(&self, holder: String) -> Handover {
        Handover { holder, screen: Default::default(), done: self.tasks.stopping.child_token() }
    }

    /// Runs the monitor here, after any run of it that is under way. What it gives waits for that
    /// run, and the run goes on without it. `seen` is how many requests the asker knew of. Nothing
    /// if the run could be another's over again: one more order, or a second person's take-over.
    pub async fn run_now(
        self: &Arc<Self>,
        monitor: &Monitor,
        help: Option<Handover>,
        seen: Option<i64>,
    ) -> Result<Option<impl Future<Output = Result<(Report, Option<Fix>)>> + use<>>> {
        let is_exclusive = self.catalog.job(monitor)?.flow.is_irreversible() || help.is_some();
        if let Some(until) = self.catalog.maintenance_until(monitor) {
            let (name, until) = (&monitor.name, until.format("%F %R UTC"));
            bail!(Invalid::new(format!("{name} is in a maintenance window until {until}")));
        }
        if self.catalog.is_resting(monitor).await? {
            bail!(Invalid::new(format!("{} is paused: resume it first", monitor.name)));
        }
        if !self.store.open_request(&monitor.name, is_exclusive, seen).await? {
            return Ok(None);
        }
        let (runs, name, (result, waiting)) =
            (self.clone(), monitor.name.clone(), oneshot::channel());
        let span = tracing::info_span!("check", monitor = name);
        let run = async move { report("the check", runs.carry_out(&name, help, result).await) };
        self.tasks.spawn(run.instrument(span));
        Ok(Some(async {
            waiting.await.context("the run came to no result: see the daemon's log")?
        }))
    }

    async fn carry_out(
        &self,
        name: &str,
        help: Option<Handover>,
        result: oneshot::Sender<Result<(Report, Option<Fix>)>>,
    ) -> Result<()> {
        let _permit = self.claims.permit(name).await;
        let claimed = self.claim(name, help.is_some()).await;
        let is_deserted = help.as_ref().is_some_and(|help| help.done.is_cancelled());
        let ran = match claimed {
            Ok((monitor, _permits)) if !is_deserted => {
                let ran = match &help {
                    Some(help) => self.runner.run_with_help(&monitor, help).await,
                    None => self.runner.run_with_retries(&monitor, Purpose::Request).await,
                };
                Ok((monitor, ran))
            }
            Ok(_) => Err(Invalid::new("the person left before their turn came").into()),
            Err(error) => Err(error),
        };
        report("closing the request", self.store.close_request(name).await);
        match ran {
            Ok((monitor, ran)) => {
                if let Ok(ran) = &ran {
                    let _ = result.send(Ok((ran.report.clone(), ran.fix.clone())));
                }
                report("the check", self.checks.conclude(&monitor, ran, Vec::new()).await);
            }
            Err(error) => {
                tracing::info!(reason = format!("{error:#}"), "a requested run is called off");
                let _ = result.send(Err(error));
            }
        }
        self.claims.release(name).await
    }

    async fn check_wanted(&self, monitor: &Monitor) -> Result<()> {
        ensure!(!self.tasks.stopping.is_cancelled(), "the daemon is stopping");
        if self.catalog.is_resting(monitor).await? {
            bail!(Invalid::new(format!("{} was paused before the run began", monitor.name)));
        }
        Ok(())
    }

    /// Waits for the monitor's turn. A take-over has room of its own, as it may last.
    async fn claim(&self, name: &str, is_take_over: bool) -> Result<(Monitor, Permits)> {
        loop {
            self.syncer.catch_up().await?;
            let monitor = self.catalog.loaded().monitor(name).cloned();
            let monitor =
                monitor.with_context(|| Invalid::new(format!("{name} has been removed")))?;
            let turn = async {
                match is_take_over {
                    true => Ok((self.runner.lock_account(&monitor).await?, Vec::new())),
                    false => self.runner.acquire(&monitor).await,
                }
            };
            let called_off = async {
                loop {
                    tokio::time::sleep(PACE).await;
                    self.check_wanted(&monitor).await?;
                }
            };
            let permits: Result<Permits> =
                tokio::select! { permits = turn => permits, error = called_off => error };
            let permits = permits?;
            self.check_wanted(&monitor).await?;
            self.proposer.refresh().await?;
            if self.store.claim_unscheduled(name).await? {
                return Ok((monitor, permits));
            }
            drop(permits);
            // It may be a dead replica's, and nothing else here can recover it while we wait.
            self.recovery.adopt(&monitor, Utc::now()).await?;
            tokio::time::sleep(PACE).await;
        }
    }
}
