//! Tells systemd or Kubernetes how the daemon is doing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sd_notify::NotifyState;

#[derive(Default)]
pub struct Supervisor {
    /// Read by `/readyz`.
    pub is_ready: Arc<AtomicBool>,
}

impl Supervisor {
    pub fn ready(&self) {
        self.is_ready.store(true, Ordering::Relaxed);
        tell(NotifyState::Ready);
    }

    pub fn alive(&self) {
        tell(NotifyState::Watchdog);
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
