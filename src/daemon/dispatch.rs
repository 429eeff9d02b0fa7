//! Starts the monitors that are due, and makes up for the time that no daemon ran.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use tracing::Instrument;

use super::record::Entry;
use super::turns::Held;
use super::{Daemon, report};
use crate::incident::Event;
use crate::replay::Job;
use crate::store::{Claim, Fate, Turn};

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
            let dispatched = self.dispatch().await;
            // One that hangs silences the watchdog, and one that fails the heartbeat too.
            self.supervisor.alive(dispatched.is_ok());
            report("dispatch", dispatched);
            tokio::time::sleep(PACE).await;
        }
    }

    async fn dispatch(self: &Arc<Self>) -> Result<()> {
        let (now, loaded, store) = (Utc::now(), self.loaded(), &self.runner.store);
        let due = store.due(now).await?;
        let is_missed = |due: DateTime<Utc>| now - due > MOST_LATE;
        let mut slots = spread(now, due.iter().filter(|(_, due)| is_missed(*due)).count());
        let (mut claims, mut own_turns) = (Vec::new(), Vec::new());
        for (name, due) in due {
            let Some(monitor) = loaded.monitor(&name) else { continue };
            let regular = monitor.next_after(now);
            let own_turn = self.turns.try_take("monitor", &name).filter(|_| !is_missed(due));
            let (fate, next) = match own_turn {
                Some(_) => (Fate::Run, regular),
                // However many due times were missed, they make one run.
                None if is_missed(due) => (Fate::Missed, regular.min(slots.next().unwrap_or(now))),
                None => (Fate::Skip, regular),
            };
            claims.push(Claim { monitor: name, due, next, fate });
            own_turns.push(own_turn);
        }
        if claims.is_empty() {
            return Ok(());
        }
        let won = store.claim(&claims, now).await?;
        for ((claim, own_turn), is_won) in claims.into_iter().zip(own_turns).zip(won) {
            let Claim { monitor, due, fate, .. } = claim;
            match own_turn {
                _ if !is_won => {}
                Some(own_turn) => self.start(monitor, due, own_turn),
                None if fate == Fate::Missed => tracing::info!(monitor, %due, "catching up"),
                None => tracing::debug!(monitor, "skipped, as it is still running"),
            }
        }
        Ok(())
    }

    fn start(self: &Arc<Self>, name: String, due: DateTime<Utc>, own_turn: Held) {
        let (daemon, span) = (self.clone(), tracing::info_span!("check", monitor = name));
        let check = async move {
            let (_own_turn, monitor) = (own_turn, daemon.loaded().monitor(&name).cloned());
            if let Some(monitor) = monitor {
                report("the check", daemon.check(&monitor, due).await);
            }
        };
        self.checks.spawn(self.stopped.clone().run_until_cancelled_owned(check).instrument(span));
    }

    /// Runs again what the last daemon left without a result, unless that could order twice.
    pub(super) async fn take_up_interrupted(&self) -> Result<()> {
        let (loaded, store) = (self.loaded(), &self.runner.store);
        let interrupted = store.interrupted().await?;
        let slots = spread(Utc::now(), interrupted.len());
        for ((name, was_running), slot) in interrupted.into_iter().zip(slots) {
            let Some(monitor) = loaded.monitor(&name) else { continue };
            let job = Job::of(monitor, &loaded.workspace);
            let Some(job) = job.filter(|job| job.flow.is_irreversible()) else {
                store.hasten(&name, slot).await?;
                continue;
            };
            let event = match self.proposer.pending(&job.flow) {
                _ if was_running => Event::Tick,
                Some(pending) => pending.into_event(monitor.use_pending),
                None => Event::NotHealed("the daemon was stopped during the heal".into()),
            };
            self.record(monitor, event, Entry { turn: Turn::Skipped, ..Entry::default() }).await?;
        }
        Ok(())
    }
}

fn spread(from: DateTime<Utc>, count: usize) -> impl Iterator<Item = DateTime<Utc>> {
    let count = i32::try_from(count).unwrap_or(i32::MAX);
    let apart = CATCH_UP_APART.min(CATCH_UP_WINDOW / count.max(1));
    (0..count).map(move |place| from + apart * place)
}
