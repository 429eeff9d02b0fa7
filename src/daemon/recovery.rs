//! Recovers the runs and heals that a daemon left without a result.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::alerts::{Entry, Incidents};
use super::audience::{self, messages};
use super::catalog::Catalog;
use super::catch_up::spread;
use super::claims::Claims;
use crate::incident::{Event, Party};
use crate::notify::Concern;
use crate::propose::Proposer;
use crate::replay::{Job, Services};
use crate::schedule::Monitor;
use crate::store::{DueOutcome, Left};

pub struct Recovery {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub claims: Arc<Claims>,
    pub incidents: Arc<Incidents>,
}

impl Recovery {
    pub async fn recover(&self) -> Result<()> {
        let (loaded, store) = (self.catalog.loaded(), &self.services.store);
        let names = store.unattended().await?.into_iter();
        let idle: Vec<_> = names
            .filter_map(|name| Some((loaded.monitor(&name)?, self.claims.try_permit(&name)?)))
            .collect();
        for (slot, (monitor, _permit)) in spread(Utc::now(), idle.len()).zip(idle) {
            self.adopt(monitor, slot).await?;
        }
        Ok(())
    }

    /// For a caller that has the monitor's permit. It does nothing to a living replica's.
    pub async fn adopt(&self, monitor: &Monitor, slot: DateTime<Utc>) -> Result<()> {
        let store = &self.services.store;
        let Some(left) = store.adopt(&monitor.name).await? else { return Ok(()) };
        // A heal that an approval is owed is started again anyway, and runs nothing irreversible.
        let stored = store.health(&monitor.name).await?;
        let is_approved = stored.is_some_and(|stored| stored.health.unused_approval().is_some());
        if left == Left::Nothing || left == Left::Heal && is_approved {
            return store.release(&monitor.name, None).await;
        }
        tracing::info!(monitor = monitor.name, "interrupted work is taken up");
        let job = Job::of(monitor, &self.catalog.loaded().workspace);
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
        let mut entry = Entry { due: DueOutcome::Skipped, ..Entry::default() };
        let event = match self.proposer.pending(&job.flow) {
            _ if left != Left::Heal => {
                let (monitor_name, by_a_restore) = (monitor.name.clone(), left == Left::Unknown);
                let concern = Concern::CutOff { monitor: monitor_name, by_a_restore };
                let alert = concern.alert(&format!("{:016x}", rand::random::<u64>()))?;
                entry.messages =
                    messages(&alert, &audience::of(&self.services.settings, monitor, Party::Owner));
                Event::Tick
            }
            Some(pending) => pending.into_event(monitor.use_pending),
            None => Event::not_tried("the daemon was stopped during the heal"),
        };
        self.incidents.record(monitor, event, entry).await.map(drop)
    }
}
