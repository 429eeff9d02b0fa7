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
        let (loaded, store) = (self.loaded(), &self.runner.store);
        let names = store.unattended().await?.into_iter();
        let idle: Vec<_> = names
            .filter_map(|name| {
                Some((loaded.monitor(&name)?, self.turns.try_take("monitor", &name)?))
            })
            .collect();
        for (slot, (monitor, _own_turn)) in spread(Utc::now(), idle.len()).zip(idle) {
            let Some(left) = store.adopt(&monitor.name).await? else { continue };
            if left != Left::Nothing {
                tracing::info!(monitor = monitor.name, "interrupted work is taken up");
                self.take_up(monitor, left, slot).await?;
            }
            store.release(&monitor.name).await?;
        }
        Ok(())
    }

    /// Runs it again at `slot`, unless that could order twice.
    async fn take_up(&self, monitor: &Monitor, left: Left, slot: DateTime<Utc>) -> Result<()> {
        let job = Job::of(monitor, &self.loaded().workspace);
        let Some(job) = job.filter(|job| job.flow.is_irreversible()) else {
            return self.runner.store.hasten(&monitor.name, slot).await;
        };
        self.proposer.refresh().await?;
        let mut entry = Entry { turn: Turn::Skipped, ..Entry::default() };
        let event = match self.proposer.pending(&job.flow) {
            _ if left == Left::Run => {
                let thread = format!("{:016x}", rand::random::<u64>());
                let alert = Concern::CutOff { monitor: monitor.name.clone() }.alert(&thread)?;
                entry.letters = letters(&alert, &self.audience(monitor, Party::Owner))?;
                Event::Tick
            }
            Some(pending) => pending.into_event(monitor.use_pending),
            None => Event::NotHealed("the daemon was stopped during the heal".into()),
        };
        self.record(monitor, event, entry).await.map(drop)
    }
}
