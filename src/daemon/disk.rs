//! Bounds what the state folder takes, and keeps alerts going when the disk is full.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use anyhow::Result;
use chrono::Utc;

use super::system_alerts::SystemAlerts;
use crate::notify::Concern;
use crate::replay::Services;

/// In free bytes. Between the two, the disk counts as what it was.
const FULL: u64 = 16_000_000;
const ROOMY: u64 = 32_000_000;

pub struct Disk {
    services: Arc<Services>,
    system_alerts: Arc<SystemAlerts>,
    is_full: AtomicBool,
    has_ballast: AtomicBool,
    has_failed_a_fetch: AtomicBool,
}

impl Disk {
    pub fn new(services: &Arc<Services>, system_alerts: &Arc<SystemAlerts>) -> Self {
        Self {
            services: services.clone(),
            system_alerts: system_alerts.clone(),
            is_full: false.into(),
            has_ballast: false.into(),
            has_failed_a_fetch: false.into(),
        }
    }

    /// History gives way to alerts when the disk is full.
    pub fn has_room_for_history(&self) -> bool {
        self.services.store.is_shared() || !self.is_full.load(Ordering::Relaxed)
    }

    pub async fn mind(&self) -> Result<()> {
        let (store, state) = (&self.services.store, &self.services.settings.state);
        let space = rustix::fs::statvfs(state)?;
        let free = space.f_bavail.saturating_mul(space.f_frsize);
        if free < FULL {
            self.is_full.store(true, Ordering::Relaxed);
            self.has_ballast.store(false, Ordering::Relaxed);
            store.drop_ballast().await?;
            let folder = state.display().to_string();
            self.system_alerts.raise_to_operators(Concern::DiskFull { folder }).await?;
        } else if free > ROOMY
            && !self.has_ballast.load(Ordering::Relaxed)
            && !self.has_failed_a_fetch.load(Ordering::Relaxed)
        {
            store.take_ballast().await?;
            self.system_alerts
                .settle(|concern| matches!(concern, Concern::DiskFull { .. }))
                .await?;
            self.has_ballast.store(true, Ordering::Relaxed);
            self.is_full.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Git deletes what it had half written, so a disk that was too small for it has room again.
    pub async fn note_fetch(&self, error: Option<&anyhow::Error>) -> Result<()> {
        let said = error.map(|error| format!("{error:#}")).unwrap_or_default();
        if ["No space left on device", "quota exceeded"].iter().any(|it| said.contains(it)) {
            let folder = self.services.settings.state.display().to_string();
            self.has_failed_a_fetch.store(true, Ordering::Relaxed);
            return self.system_alerts.raise_to_operators(Concern::DiskFull { folder }).await;
        }
        if error.is_none() && self.has_failed_a_fetch.swap(false, Ordering::Relaxed) {
            // The next look at the disk gives the all clear.
            self.has_ballast.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    /// The database gets three quarters of the size, and the files the rest.
    pub async fn prune(&self) -> Result<()> {
        let (state, kept) =
            (self.services.settings.state.clone(), self.services.settings.retention);
        let before = Utc::now() - kept.age;
        if let Some(_alone) = self.services.store.try_lease("pruning").await? {
            let dropped = self.services.store.prune(before, kept.bytes / 4 * 3).await?;
            if dropped > 0 {
                tracing::warn!(dropped, "outputs that could not be delivered were given up");
            }
        }
        let files = move || prune_files(&state, before.into(), kept.bytes / 4);
        Ok(tokio::task::spawn_blocking(files).await?)
    }
}

/// Keeps the newest that fit.
fn prune_files(state: &Path, before: SystemTime, mut room: u64) {
    let folders = ["traces", "mail", "undelivered"].map(|name| std::fs::read_dir(state.join(name)));
    let entries = folders.into_iter().flatten().flatten().flatten();
    let mut entries: Vec<_> =
        entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))).collect();
    entries.sort_by_key(|(time, _)| Reverse(*time));
    for (time, path) in entries {
        let files = walkdir::WalkDir::new(&path).into_iter().flatten();
        room = room.saturating_sub(files.filter_map(|it| Some(it.metadata().ok()?.len())).sum());
        if time < before || room == 0 {
            let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
        }
    }
}
