//! Starts the heals that are owed. A monitor's health says that it is owed one, so any replica can
//! start it, also after a restart.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Notify;
use tracing::Instrument;

use super::healer::Healer;
use crate::daemon::catalog::Catalog;
use crate::daemon::errors::report;
use crate::daemon::tasks::Tasks;
use crate::propose::Proposer;
use crate::schedule::Monitor;
use crate::store::{Lease, Store};

/// For what other replicas and commands have changed.
const PACE: Duration = Duration::from_secs(1);

pub struct HealQueue {
    store: Store,
    catalog: Arc<Catalog>,
    proposer: Arc<Proposer>,
    tasks: Arc<Tasks>,
    healer: Arc<Healer>,
    changed: Notify,
}

impl HealQueue {
    pub fn new(healer: Arc<Healer>, tasks: Arc<Tasks>) -> Self {
        let (catalog, proposer) = (healer.catalog.clone(), healer.proposer.clone());
        Self {
            store: healer.services.store.clone(),
            catalog,
            proposer,
            tasks,
            healer,
            changed: Notify::new(),
        }
    }

    pub fn wake(&self) {
        self.changed.notify_one();
    }

    pub async fn keep_healing(self: &Arc<Self>) -> Result<()> {
        loop {
            self.tasks.attend("starting heals", self.start_heals()).await;
            let _ = tokio::time::timeout(PACE, self.changed.notified()).await;
        }
    }

    async fn start_heals(self: &Arc<Self>) -> Result<()> {
        let (loaded, mut busy) = (self.catalog.loaded(), HashSet::new());
        let mut free = None;
        for name in self.store.owed_a_heal().await? {
            let Some(monitor) = loaded.monitor(&name) else { continue };
            let site = self.catalog.origin(monitor).unwrap_or_else(|| name.clone());
            if busy.contains(&site) || self.catalog.is_resting(monitor).await? {
                continue;
            }
            if free.is_none() {
                free = self.free_place().await?;
            }
            if free.is_none() {
                break;
            }
            // One at a time on a site: it is spared the load, and the next may need only what this one proves.
            let Some(on_site) = self.store.try_lease(&format!("healing site {site}")).await? else {
                busy.insert(site);
                continue;
            };
            let for_skill = match self.contested_skill(monitor).await? {
                Some(file) => match self.store.try_lease(&format!("healing {file}")).await? {
                    None => continue,
                    lease => lease,
                },
                None => None,
            };
            let (queue, monitor, turn) =
                (self.clone(), monitor.clone(), (free.take(), on_site, for_skill));
            let heal = async move {
                report("the heal", queue.healer.heal(&monitor).await);
                drop(turn);
                queue.wake();
            };
            self.tasks.spawn(heal.instrument(tracing::info_span!("check", monitor = name)));
        }
        Ok(())
    }

    async fn free_place(&self) -> Result<Option<Lease>> {
        for place in 0..self.healer.services.settings.limits.heals {
            if let Some(lease) = self.store.try_lease(&format!("healing {place}")).await? {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    /// The file that the heal would search a first patch for, which one heal does for all sites.
    async fn contested_skill(&self, monitor: &Monitor) -> Result<Option<String>> {
        self.proposer.refresh().await?;
        let is_patched =
            self.catalog.job(monitor).is_ok_and(|job| self.proposer.waiting(&job.flow).is_some());
        let incident = self.store.health(&monitor.name).await?.and_then(|it| it.health.incident);
        Ok(incident.and_then(|it| it.failure.step).map(|step| step.file).filter(|_| !is_patched))
    }
}
