//! Starts the heal that an approval is owed. The approval is in the store, so any replica can, also
//! after a restart.

use std::sync::Arc;

use anyhow::Result;
use tracing::Instrument;

use super::healer::Healer;
use crate::daemon::catalog::Catalog;
use crate::daemon::claims::Claims;
use crate::daemon::errors::report;
use crate::daemon::tasks::Tasks;
use crate::schedule::Monitor;
use crate::store::Store;

pub struct Approvals {
    pub store: Store,
    pub catalog: Arc<Catalog>,
    pub claims: Arc<Claims>,
    pub tasks: Arc<Tasks>,
    pub healer: Arc<Healer>,
}

impl Approvals {
    /// A monitor that is busy or resting is left for a later call.
    pub async fn start_heals(self: &Arc<Self>) -> Result<()> {
        let loaded = self.catalog.loaded();
        for name in self.store.approved().await? {
            if let Some(monitor) = loaded.monitor(&name).cloned()
                && !self.catalog.is_resting(&monitor).await?
                && let Some(permit) = self.claims.try_permit(&name)
            {
                let approvals = self.clone();
                let heal = async move {
                    let _permit = permit;
                    report("the approved heal", approvals.claim_and_heal(&monitor).await);
                };
                self.tasks.spawn(heal.instrument(tracing::info_span!("check", monitor = name)));
            }
        }
        Ok(())
    }

    async fn claim_and_heal(&self, monitor: &Monitor) -> Result<()> {
        if !self.store.claim_approved(&monitor.name).await? {
            return Ok(());
        }
        let healed = self.healer.heal_approved(monitor).await;
        self.claims.release(&monitor.name).await.and(healed)
    }
}
