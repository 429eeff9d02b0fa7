//! Takes up the runs and heals that a daemon left without a result.

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::Daemon;
use super::audience::letters;
use super::dispatch::spread;
use super::record::Entry;
use crate::incident::{Event, Party};
use crate::notify::Concern;
use crate::replay::Job;
use crate::schedule::Monitor;
use crate::store::{Left, Turn};

impl Daemon {
    pub(super) async fn take_up_interrupted(&self) -> Result<()> {
        let (loaded, store) = (self.loaded(), &self.services.store);
        let names = store.unattended().await?.into_iter();
        let idle: Vec<_> = names
            .filter_map(|name| {
                Some((loaded.monitor(&name)?, self.turns.try_take("monitor", &name)?))
            })
            .collect();
        for (slot, (monitor, _own_turn)) in spread(Utc::now(), idle.len()).zip(idle) {
            self.adopt(monitor, slot).await?;
        }
        Ok(())
    }

    /// For a caller that has the monitor's turn here. It does nothing to a living replica's.
    pub(super) async fn adopt(&self, monitor: &Monitor, slot: DateTime<Utc>) -> Result<()> {
        let store = &self.services.store;
        let Some(left) = store.adopt(&monitor.name).await? else { return Ok(()) };
        if left == Left::Nothing {
            return store.release(&monitor.name, None).await;
        }
        tracing::info!(monitor = monitor.name, "interrupted work is taken up");
        let job = Job::of(monitor, &self.loaded().workspace);
        let regular = monitor.next_after(Utc::now());
        let next = match job.filter(|job| job.flow.is_irreversible()) {
            None => Some(slot.min(regular)),
            Some(job) => {
                self.give_up(monitor, &job, left).await?;
                (left == Left::Unknown).then_some(regular)
            }
        };
        store.release(&monitor.name, next).await
    }

    /// Another run could order twice, so its owner is told instead.
    async fn give_up(&self, monitor: &Monitor, job: &Job, left: Left) -> Result<()> {
        self.proposer.refresh().await?;
        let mut entry = Entry { turn: Turn::Skipped, ..Entry::default() };
        let event = match self.proposer.pending(&job.flow) {
            _ if left != Left::Heal => {
                let (monitor_name, by_a_restore) = (monitor.name.clone(), left == Left::Unknown);
                let concern = Concern::CutOff { monitor: monitor_name, by_a_restore };
                let alert = concern.alert(&format!("{:016x}", rand::random::<u64>()))?;
                entry.letters = letters(&alert, &self.audience(monitor, Party::Owner))?;
                Event::Tick
            }
            Some(pending) => pending.into_event(monitor.use_pending),
            None => Event::NotHealed("the daemon was stopped during the heal".into()),
        };
        self.record(monitor, event, entry).await.map(drop)
    }
}
