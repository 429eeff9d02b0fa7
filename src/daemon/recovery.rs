//! Recovers the runs that a daemon left without a result, and tells what they left on a site.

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
use crate::replay::{Job, Services};
use crate::schedule::Monitor;
use crate::store::{DueOutcome, Left, OpenAttempt};

pub struct Recovery {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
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
        self.tell_of_leftovers().await
    }

    async fn tell_of_leftovers(&self) -> Result<()> {
        let (loaded, Services { store, settings, .. }) = (self.catalog.loaded(), &*self.services);
        for OpenAttempt { mark, monitor, skill } in store.abandoned_attempts().await? {
            let monitor = monitor.and_then(|name| loaded.monitor(&name));
            let (name, to) = match monitor {
                Some(it) => (it.name.clone(), audience::of(settings, it, Party::Owner)),
                None => (skill, audience::operators(settings)),
            };
            let alert = Concern::Leftover { name, unique: mark.clone() }.alert(&mark)?;
            store.close_attempt(&mark, messages(settings, &alert, &to)).await?;
        }
        Ok(())
    }

    /// For a caller that has the monitor's permit. It does nothing to a living replica's.
    pub async fn adopt(&self, monitor: &Monitor, slot: DateTime<Utc>) -> Result<()> {
        let store = &self.services.store;
        let Some(left) = store.adopt(&monitor.name).await? else { return Ok(()) };
        if left == Left::Nothing {
            return store.release(&monitor.name, None).await;
        }
        tracing::info!(monitor = monitor.name, "interrupted work is taken up");
        let job = Job::of(monitor, &self.catalog.loaded().workspace);
        let regular = monitor.next_after(Utc::now());
        let next = match job.filter(|job| job.flow.is_irreversible()) {
            None => Some(slot.min(regular)),
            Some(_) => {
                self.give_up(monitor, left).await?;
                (left == Left::Unknown).then_some(regular)
            }
        };
        store.release(&monitor.name, next).await
    }

    /// Another run could order twice, so its owner is told instead.
    async fn give_up(&self, monitor: &Monitor, left: Left) -> Result<()> {
        let concern =
            Concern::CutOff { monitor: monitor.name.clone(), by_a_restore: left == Left::Unknown };
        let alert = concern.alert(&format!("{:016x}", rand::random::<u64>()))?;
        let settings = &self.services.settings;
        let messages = messages(settings, &alert, &audience::of(settings, monitor, Party::Owner));
        let entry = Entry { due: DueOutcome::Skipped, messages, report: None };
        self.incidents.record(monitor, Event::Tick, entry).await.map(drop)
    }
}
