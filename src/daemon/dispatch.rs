//! Starts the monitors that are due, and makes up for the time that no daemon ran.
//!
//! Every replica queues a check for each due time, and the first to have room claims it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use tracing::Instrument;

use super::turns::Held;
use super::{Daemon, report};
use crate::store::{Due, Holder, Pass};

/// Finer than the scheduler of duties can tick.
const PACE: Duration = Duration::from_millis(250);
/// A due time that is longer past was missed.
const MOST_LATE: TimeDelta = TimeDelta::seconds(30);
/// Runs that catch up are this far apart, unless that would take longer than the window.
const CATCH_UP_APART: TimeDelta = TimeDelta::seconds(1);
const CATCH_UP_WINDOW: TimeDelta = TimeDelta::minutes(5);

impl Daemon {
    pub(super) async fn keep_dispatching(self: &Arc<Self>) -> Result<()> {
        loop {
            // One that hangs silences the watchdog, and one that fails the heartbeat too.
            let has_worked = self.attend("dispatch", self.dispatch()).await;
            self.supervisor.alive(has_worked == Some(true));
            tokio::time::sleep(PACE).await;
        }
    }

    /// False if this replica lacks the files that it would have to run.
    async fn dispatch(self: &Arc<Self>) -> Result<bool> {
        let (now, loaded, store) = (Utc::now(), self.loaded(), &self.services.store);
        if !loaded.is_real || self.is_behind().await? {
            return Ok(false);
        }
        let (mut passes, mut missed) = (Vec::new(), Vec::new());
        for due in store.due(now).await? {
            let Some(monitor) = loaded.monitor(&due.monitor) else { continue };
            match (due.holder, self.turns.try_take("monitor", &due.monitor)) {
                (Holder::Nobody, Some(_)) if now - due.at > MOST_LATE => {
                    missed.push((due, monitor.next_after(now)));
                }
                (Holder::Nobody, Some(own_turn)) => self.start(due, own_turn),
                (Holder::This, None) => {
                    tracing::debug!(monitor = due.monitor, "skipped, as it is still running");
                    passes.push(Pass { due, next: monitor.next_after(now), is_missed: false });
                }
                // It waits for its turn here, runs elsewhere, or is yet to be taken up.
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

    fn start(self: &Arc<Self>, Due { monitor: name, at, .. }: Due, own_turn: Held) {
        let (daemon, span) = (self.clone(), tracing::info_span!("check", monitor = name));
        let check = async move {
            let _own_turn = own_turn;
            report("the check", daemon.check(&name, at).await);
        };
        self.spawn(&self.checks, check.instrument(span));
    }
}

pub(super) fn spread(from: DateTime<Utc>, count: usize) -> impl Iterator<Item = DateTime<Utc>> {
    let count = i32::try_from(count).unwrap_or(i32::MAX);
    let apart = CATCH_UP_APART.min(CATCH_UP_WINDOW / count.max(1));
    (0..count).map(move |place| from + apart * place)
}
