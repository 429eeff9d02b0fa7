//! Tells systemd or Kubernetes how the daemon is doing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// The daemon counts as working for this long after a dispatch that succeeded.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Supervisor {
    /// Read by `/readyz`.
    pub is_ready: Arc<AtomicBool>,
    last_worked: Mutex<Option<Instant>>,
}

impl Supervisor {
    pub fn ready(&self) {
        self.is_ready.store(true, Ordering::Relaxed);
        tell(NotifyState::Ready);
    }

    pub fn alive(&self, is_working: bool) {
        tell(NotifyState::Watchdog);
        if is_working {
            *self.last_worked.lock().expect("no panic holds this lock") = Some(Instant::now());
        }
    }

    pub fn is_working(&self) -> bool {
        let last = *self.last_worked.lock().expect("no panic holds this lock");
        last.is_some_and(|time| time.elapsed() < GRACE)
    }

    pub fn stopping(&self) {
        self.is_ready.store(false, Ordering::Relaxed);
        tell(NotifyState::Stopping);
    }
}

/// Does nothing unless systemd has named a socket.
fn tell(state: NotifyState) {
    if let Err(error) = sd_notify::notify(&[state]) {
        tracing::warn!(%error, "systemd cannot be reached");
    }
}
