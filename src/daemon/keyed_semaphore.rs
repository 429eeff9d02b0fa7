//! A semaphore for each name, for whatever only so many may use at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A name's semaphore exists while somebody holds or awaits a permit of it.
pub struct KeyedSemaphore {
    permits: usize,
    by_name: Mutex<HashMap<String, Weak<Semaphore>>>,
}

pub type Permit = OwnedSemaphorePermit;

impl KeyedSemaphore {
    /// With so many permits for each name.
    pub fn new(permits: usize) -> Self {
        Self { permits, by_name: Mutex::default() }
    }

    pub async fn acquire(&self, name: &str) -> Permit {
        self.semaphore(name).acquire_owned().await.expect("no semaphore is ever closed")
    }

    pub fn try_acquire(&self, name: &str) -> Option<Permit> {
        self.semaphore(name).try_acquire_owned().ok()
    }

    fn semaphore(&self, name: &str) -> Arc<Semaphore> {
        let mut by_name = self.by_name.lock().expect("no panic holds this lock");
        if by_name.len() == by_name.capacity() {
            by_name.retain(|_, semaphore| semaphore.strong_count() > 0);
            let alive = by_name.len();
            by_name.reserve(alive);
        }
        let known = by_name.entry(name.to_owned()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(self.permits));
            *known = Arc::downgrade(&semaphore);
            semaphore
        })
    }
}
