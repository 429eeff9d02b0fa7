//! Starts the monitors that are due.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use anyhow::Result;
use chrono::Utc;
use tracing::Instrument;

use super::{Daemon, report};

/// Locks by name, which exist while somebody holds or awaits them.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Turns {
    fn of(&self, kind: &str, name: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.0.lock().expect("no panic holds this lock");
        let known = locks.entry(format!("{kind} {name}")).or_default();
        known.upgrade().unwrap_or_else(|| {
            let lock = Arc::default();
            *known = Arc::downgrade(&lock);
            lock
        })
    }
}

impl Daemon {
    pub(super) async fn dispatch(self: Arc<Self>) -> Result<()> {
        // Dispatch never overlaps with itself, so one that hangs silences the watchdog.
        self.supervisor.alive();
        let (now, loaded) = (Utc::now(), self.loaded());
        for (name, due) in self.runner.store.due(now).await? {
            let Some(monitor) = loaded.monitor(&name).cloned() else { continue };
            // However many due times were missed, they make one run.
            let next = monitor
                .timing
                .next_after(now, monitor.setup.timezone)
                .unwrap_or(chrono::DateTime::<Utc>::MAX_UTC);
            if !self.runner.store.claim(&name, due, next).await? {
                continue;
            }
            let Ok(own_turn) = self.turns.of("monitor", &name).try_lock_owned() else {
                tracing::debug!(monitor = name, "skipped, as it is still running");
                continue;
            };
            let daemon = self.clone();
            let check = async move {
                let _own_turn = own_turn;
                let account = monitor.lock.as_ref().map(|lock| daemon.turns.of("lock", lock));
                let _account_turn = match account {
                    Some(account) => Some(account.lock_owned().await),
                    None => None,
                };
                if !daemon.stopping.is_cancelled() {
                    report("the check", daemon.check(&monitor).await);
                }
            };
            self.checks.spawn(
                self.stopped
                    .clone()
                    .run_until_cancelled_owned(check)
                    .instrument(tracing::info_span!("check", monitor = name)),
            );
        }
        Ok(())
    }
}
