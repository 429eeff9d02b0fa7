//! Starts the monitors that are due, and makes up for the time that no daemon ran.
//!
//! Every replica queues a check for each due time, and the first to have room claims it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use tracing::Instrument;

use crate::daemon::catalog::Catalog;
use crate::daemon::catch_up::spread;
use crate::daemon::checks::Checks;
use crate::daemon::claims::Claims;
use crate::daemon::errors::report;
use crate::daemon::keyed_semaphore::Permit;
use crate::daemon::supervisor::Supervisor;
use crate::daemon::tasks::Tasks;
use crate::store::{Due, Holder, Pass, Store};

/// Finer than the scheduler of duties can tick.
const PACE: Duration = Duration::from_millis(250);
/// A due time that is longer past was missed.
const MOST_LATE: TimeDelta = TimeDelta::seconds(30);

pub struct Dispatcher {
    pub store: Store,
    pub catalog: Arc<Catalog>,
    pub tasks: Arc<Tasks>,
    pub claims: Arc<Claims>,
    pub supervisor: Arc<Supervisor>,
    pub checks: Arc<Checks>,
}

impl Dispatcher {
    pub async fn keep_dispatching(&self) -> Result<()> {
        loop {
            // One that hangs silences the watchdog, and one that fails the heartbeat too.
            let has_worked = self.tasks.attend("dispatch", self.dispatch()).await;
            self.supervisor.alive(has_worked == Some(true));
            tokio::time::sleep(PACE).await;
        }
    }

    /// False if this replica lacks the files that it would have to run.
    async fn dispatch(&self) -> Result<bool> {
        let (now, loaded, store) = (Utc::now(), self.catalog.loaded(), &self.store);
        if !loaded.is_real || self.catalog.is_behind().await? {
            return Ok(false);
        }
        let (mut passes, mut missed) = (Vec::new(), Vec::new());
        for due in store.due(now).await? {
            let Some(monitor) = loaded.monitor(&due.monitor) else { continue };
            match (due.holder, self.claims.try_permit(&due.monitor)) {
                (Holder::Nobody, Some(_)) if now - due.at > MOST_LATE => {
                    missed.push((due, monitor.next_after(now)));
                }
                (Holder::Nobody, Some(permit)) => self.start(due, permit),
                (Holder::This, None) => {
                    tracing::debug!(monitor = due.monitor, "skipped, as it is still running");
                    passes.push(Pass { due, next: monitor.next_after(now), is_missed: false });
                }
                // It waits for its turn here, runs elsewhere, or is yet to be recovered.
                _ => {}
            }
        }
        // However many due times were missed, they make one run.
        for (slot, (due, regular)) in spread(now, missed.len()).zip(missed) {
            tracing::info!(monitor = due.monitor, due = %due.at, "catching up");
            passes.push(Pass { due, next: regular.min(slot), is_missed: true });
        }
        if !passes.is_empty() {
            store.pass(passes, now).await?;
        }
        Ok(true)
    }

    fn start(&self, Due { monitor: name, at, .. }: Due, permit: Permit) {
        let (checks, span) = (self.checks.clone(), tracing::info_span!("check", monitor = name));
        let check = async move {
            let _permit = permit;
            report("the check", checks.check(&name, at).await);
        };
        self.tasks.spawn(check.instrument(span));
    }
}
