//! Tells systemd or Kubernetes how the daemon is doing.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// The daemon counts as working for this long after a dispatch that succeeded.
const GRACE: Duration = Duration::from_secs(30);
/// Longer than a dispatch can wait for a database that is away.
const HUNG: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Supervisor {
    is_serving: AtomicBool,
    last_tried: Mutex<Option<Instant>>,
    last_worked: Mutex<Option<Instant>>,
}

impl Supervisor {
    /// A replica that lacks the database or the skills is not.
    pub fn is_ready(&self) -> bool {
        self.is_serving.load(Ordering::Relaxed) && self.is_working()
    }

    pub fn is_hung(&self) -> bool {
        let last = *self.last_tried.lock().expect("no panic holds this lock");
        last.is_some_and(|time| time.elapsed() > HUNG)
    }

    pub fn ready(&self, is_working: bool) {
        self.alive(is_working);
        self.is_serving.store(true, Ordering::Relaxed);
        tell(NotifyState::Ready);
    }

    pub fn alive(&self, is_working: bool) {
        tell(NotifyState::Watchdog);
        *self.last_tried.lock().expect("no panic holds this lock") = Some(Instant::now());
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
