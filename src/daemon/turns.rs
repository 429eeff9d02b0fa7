//! Queues by name, for whatever only so many may use at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A queue exists while somebody holds or awaits a turn in it.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Weak<Semaphore>>>);

pub type Held = OwnedSemaphorePermit;

impl Turns {
    pub async fn take(&self, kind: &str, name: &str, at_once: usize) -> Held {
        self.queue(kind, name, at_once).acquire_owned().await.expect("no queue is ever closed")
    }

    /// Nothing if somebody has the one turn.
    pub fn try_take(&self, kind: &str, name: &str) -> Option<Held> {
        self.queue(kind, name, 1).try_acquire_owned().ok()
    }

    fn queue(&self, kind: &str, name: &str, at_once: usize) -> Arc<Semaphore> {
        let mut queues = self.0.lock().expect("no panic holds this lock");
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
            let alive = queues.len();
            queues.reserve(alive);
        }
        let known = queues.entry(format!("{kind} {name}")).or_default();
        known.upgrade().unwrap_or_else(|| {
            let queue = Arc::new(Semaphore::new(at_once));
            *known = Arc::downgrade(&queue);
            queue
        })
    }
}
