//! Tells systemd or Kubernetes how the daemon is doing.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// The daemon counts as working for this long after a dispatch that succeeded.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Supervisor {
    is_serving: AtomicBool,
    last_worked: Mutex<Option<Instant>>,
}

impl Supervisor {
    /// A replica that cannot reach the database is not.
    pub fn is_ready(&self) -> bool {
        self.is_serving.load(Ordering::Relaxed) && self.is_working()
    }

    pub fn ready(&self) {
        *self.last_worked.lock().expect("no panic holds this lock") = Some(Instant::now());
        self.is_serving.store(true, Ordering::Relaxed);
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
        self.is_serving.store(false, Ordering::Relaxed);
        tell(NotifyState::Stopping);
    }
}

/// Does nothing unless systemd has named a socket.
fn tell(state: NotifyState) {
    if let Err(error) = sd_notify::notify(&[state]) {
        tracing::warn!(%error, "systemd cannot be reached");
    }
}
