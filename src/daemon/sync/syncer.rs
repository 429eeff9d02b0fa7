//! Fetches the files, and reads them into the catalog when they have changed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

use super::changes::Changes;
use crate::config::{Codeowners, Problem, Workspace, cross_check, write_texts};
use crate::daemon::catalog::{Catalog, Loaded};
use crate::daemon::disk::Disk;
use crate::daemon::errors::report;
use crate::daemon::system_alerts::SystemAlerts;
use crate::daemon::tasks::Tasks;
use crate::notify::Concern;
use crate::propose::Proposer;
use crate::replay::Services;

/// The operator hears when this many fetches in a row have failed.
const PATIENCE: u32 = 5;
const FIRST_FETCH: Duration = Duration::from_secs(10);

pub struct Syncer {
    services: Arc<Services>,
    catalog: Arc<Catalog>,
    proposer: Arc<Proposer>,
    tasks: Arc<Tasks>,
    system_alerts: Arc<SystemAlerts>,
    changes: Arc<Changes>,
    disk: Arc<Disk>,
    failed_fetches: AtomicU32,
}

impl Syncer {
    pub fn new(
        services: &Arc<Services>,
        catalog: &Arc<Catalog>,
        proposer: &Arc<Proposer>,
        tasks: &Arc<Tasks>,
        system_alerts: &Arc<SystemAlerts>,
        changes: &Arc<Changes>,
        disk: &Arc<Disk>,
    ) -> Self {
        Self {
            services: services.clone(),
            catalog: catalog.clone(),
            proposer: proposer.clone(),
            tasks: tasks.clone(),
            system_alerts: system_alerts.clone(),
            changes: changes.clone(),
            disk: disk.clone(),
            failed_fetches: 0.into(),
        }
    }

    pub async fn catch_up(&self) -> Result<()> {
        if self.catalog.is_behind().await? { self.sync().await } else { Ok(()) }
    }

    /// A forge that hangs must not hold up the start.
    pub async fn first_sync(self: &Arc<Self>) -> Result<()> {
        let (syncer, (done, synced)) = (self.clone(), oneshot::channel::<()>());
        self.tasks.spawn(async move {
            let syncing = syncer.tasks.stopping.run_until_cancelled(syncer.sync()).await;
            report("sync", syncing.unwrap_or(Ok(())));
            drop(done);
        });
        match self.services.settings.repo {
            Some(_) => drop(tokio::time::timeout(FIRST_FETCH, synced).await),
            None => drop(synced.await),
        }
        if self.catalog.loaded().is_real { Ok(()) } else { self.load_without_a_fetch().await }
    }

    pub async fn sync(&self) -> Result<()> {
        let store = &self.services.store;
        // One replica at a time, so that none writes an earlier commit's monitors over a later's.
        let _alone = store.lease("sync").await?;
        let commit = match self.proposer.fetch().await {
            Ok(commit) => commit,
            Err(error) => {
                self.disk.note_fetch(Some(&error)).await?;
                self.load_without_a_fetch().await?;
                if self.failed_fetches.fetch_add(1, Ordering::Relaxed) + 1 >= PATIENCE {
                    let concern = Concern::Repository { error: format!("{error:#}") };
                    self.system_alerts.raise_to_operators(concern).await?;
                }
                return Err(error);
            }
        };
        let (folder, earlier) = (self.services.settings.served_folder(), self.catalog.loaded());
        let stamp = Some(spawn_blocking(move || stamp(&folder)).await?);
        // A replica with other files may have removed one of ours.
        let has_lost_one = store.count_monitors().await? < earlier.workspace.monitors.len();
        if (stamp, &commit) != (earlier.stamp, &earlier.commit) || has_lost_one {
            self.reload(stamp, commit.clone()).await?;
        }
        if let Some(commit) = &commit {
            store.note_head(commit).await?;
        }
        self.failed_fetches.store(0, Ordering::Relaxed);
        self.disk.note_fetch(None).await?;
        self.system_alerts.settle(|concern| matches!(concern, Concern::Repository { .. })).await?;
        let loaded = self.catalog.loaded();
        let reconciled = self.proposer.reconcile(&loaded.workspace, loaded.commit.as_deref()).await;
        self.changes.tell_of_offers(&loaded).await.and(reconciled)
    }

    async fn reload(&self, stamp: Option<u64>, commit: Option<String>) -> Result<()> {
        let (store, folder) = (&self.services.store, self.services.settings.served_folder());
        let (earlier, forge) = (store.last_good().await?, self.services.settings.forge());
        let ((workspace, texts), earlier) =
            spawn_blocking(move || (Workspace::load_over(&folder, &earlier, forge), earlier))
                .await?;
        let mismatches = cross_check(&self.services.settings, &workspace.monitors);
        for Problem { file, line, remedy, message, .. } in
            workspace.problems.iter().chain(&mismatches)
        {
            tracing::warn!(file, line, remedy, "{message}");
        }
        let (forgets, loaded) =
            (workspace.schedules_are_sound(), Loaded::new(workspace, commit, stamp));
        if forgets {
            report("telling of removed monitors", self.changes.tell_of_removals(&loaded).await);
        }
        store.set_monitors(&loaded.workspace.monitors, forgets, Utc::now()).await?;
        report("keeping the last good files", store.replace_last_good(&earlier, &texts).await);
        self.catalog.replace(loaded.clone());
        let skills: HashSet<&str> = loaded.workspace.skill_names().collect();
        let is_gone = |skill: &str| forgets && !skills.contains(skill);
        report("pruning fingerprints", store.forget_fingerprints_of(is_gone).await);
        report("lapsing suggestions", self.changes.lapse_suggestions(&loaded).await);
        self.changes.tell_of_bad_files(&loaded, &mismatches).await
    }

    /// Takes what was last fetched: here, or where that is missing or older, by any replica.
    /// Nothing is forgotten on account of it.
    async fn load_without_a_fetch(&self) -> Result<()> {
        let (store, settings, before) =
            (&self.services.store, &self.services.settings, self.catalog.loaded());
        let is_behind = self.catalog.is_behind().await?;
        if before.is_real && !is_behind {
            return Ok(());
        }
        let (head, texts, mut folder) =
            (store.head().await?, store.last_good().await?, settings.served_folder());
        if is_behind || !folder.join("schedules").is_dir() {
            if texts.is_empty() {
                return Ok(());
            }
            folder = settings.state.join("last-good");
            let _ = std::fs::remove_dir_all(&folder);
            write_texts(&folder, &texts)?;
        }
        let forge = settings.forge();
        let workspace =
            spawn_blocking(move || Workspace::load_over(&folder, &texts, forge).0).await?;
        if store.count_monitors().await? == 0 {
            store.set_monitors(&workspace.monitors, false, Utc::now()).await?;
        }
        // Unless a fetch has come through meanwhile.
        self.catalog.replace_if(&before, Loaded::new(workspace, head, None));
        Ok(())
    }
}

/// Changes whenever a file that the workspace is read from does.
fn stamp(folder: &Path) -> u64 {
    let (mut hasher, codeowners) = (DefaultHasher::new(), Codeowners::locate(folder));
    let parts = ["skills", "schedules", crate::config::HARNESS].map(|part| folder.join(part));
    for part in parts.into_iter().chain(codeowners.map(|(file, _)| file)) {
        let files = walkdir::WalkDir::new(part).follow_links(true).sort_by_file_name();
        for file in files.into_iter().flatten() {
            let data = file.metadata().ok().map(|data| (data.len(), data.modified().ok()));
            (file.path(), data).hash(&mut hasher);
        }
    }
    hasher.finish()
}
