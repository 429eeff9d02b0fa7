//! One run of a monitor at a time: a permit within this replica, and the store's claim
//! among all of them.

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::keyed_semaphore::{KeyedSemaphore, Permit};
use crate::store::Store;

pub struct Claims {
    store: Store,
    stopping: CancellationToken,
    permits: KeyedSemaphore,
}

impl Claims {
    pub fn new(store: Store, stopping: CancellationToken) -> Self {
        Self { store, stopping, permits: KeyedSemaphore::new(1) }
    }

    /// To be held from before the store's claim until after its release.
    pub async fn permit(&self, monitor: &str) -> Permit {
        self.permits.acquire(monitor).await
    }

    /// Nothing while this replica has work on the monitor.
    pub fn try_permit(&self, monitor: &str) -> Option<Permit> {
        self.permits.try_acquire(monitor)
    }

    /// A run that the stop has cut short keeps its claim, so that it is recovered.
    pub async fn release(&self, monitor: &str) -> Result<()> {
        if self.stopping.is_cancelled() { Ok(()) } else { self.store.release(monitor, None).await }
    }
}
