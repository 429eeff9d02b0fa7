//! Follows the skills and schedules, on the `repo` branch or in the workspace's folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;

use super::{Daemon, report};
use crate::config::{Codeowners, Problem, Workspace, routing_problems, write_texts};
use crate::notify::Concern;
use crate::schedule::Monitor;

/// The operator hears when this many fetches in a row have failed.
const PATIENCE: u32 = 5;
const FIRST_FETCH: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Loaded {
    /// False until files have been read.
    pub is_real: bool,
    pub workspace: Workspace,
    /// Of the `repo` branch.
    pub commit: Option<String>,
    places: HashMap<String, usize>,
    stamp: Option<u64>,
    /// The hosts that each skill visits, worked out when they are first asked for.
    pub sites: OnceLock<BTreeMap<String, BTreeSet<String>>>,
}

impl Loaded {
    fn new(workspace: Workspace, commit: Option<String>, stamp: Option<u64>) -> Arc<Self> {
        let places = workspace.monitors.iter().map(|it| it.name.clone()).zip(0..).collect();
        Arc::new(Self { is_real: true, workspace, commit, places, stamp, sites: OnceLock::new() })
    }

    pub fn monitor(&self, name: &str) -> Option<&Monitor> {
        self.places.get(name).map(|place| &self.workspace.monitors[*place])
    }
}

impl Daemon {
    pub fn loaded(&self) -> Arc<Loaded> {
        self.loaded.read().expect("no panic holds this lock").clone()
    }

    /// Another replica has a later commit. It may have closed a patch that ours would still need.
    pub(super) async fn is_behind(&self) -> Result<bool> {
        let head = self.services.store.head().await?;
        Ok(head.is_some() && head != self.loaded().commit)
    }

    pub(super) async fn catch_up(&self) -> Result<()> {
        if self.is_behind().await? { self.sync().await } else { Ok(()) }
    }

    /// A forge that hangs must not hold up the start.
    pub(super) async fn first_sync(self: &Arc<Self>) -> Result<()> {
        let (daemon, (done, synced)) = (self.clone(), oneshot::channel::<()>());
        self.spawn(&self.checks, async move {
            let syncing = daemon.stopping.run_until_cancelled(daemon.sync()).await;
            report("sync", syncing.unwrap_or(Ok(())));
            drop(done);
        });
        match self.services.settings.repo {
            Some(_) => drop(tokio::time::timeout(FIRST_FETCH, synced).await),
            None => drop(synced.await),
        }
        if self.loaded().is_real { Ok(()) } else { self.load_without_a_fetch().await }
    }

    pub(super) async fn sync(&self) -> Result<()> {
        let store = &self.services.store;
        // One replica at a time, so that none writes an earlier commit's monitors over a later's.
        let _alone = store.lease("sync").await?;
        let commit = match self.proposer.fetch().await {
            Ok(commit) => commit,
            Err(error) => {
                self.load_without_a_fetch().await?;
                if self.failed_fetches.fetch_add(1, Ordering::Relaxed) + 1 >= PATIENCE {
                    let concern = Concern::Repository { error: format!("{error:#}") };
                    self.raise(concern, self.operators()).await?;
                }
                return Err(error);
            }
        };
        let (folder, earlier) = (self.services.settings.served_folder(), self.loaded());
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
        self.settle(|concern| matches!(concern, Concern::Repository { .. })).await?;
        let loaded = self.loaded();
        let reconciled = self.proposer.reconcile(&loaded.workspace, loaded.commit.as_deref()).await;
        self.tell_of_offers(&loaded).await.and(reconciled)
    }

    async fn reload(&self, stamp: Option<u64>, commit: Option<String>) -> Result<()> {
        let (store, folder) = (&self.services.store, self.services.settings.served_folder());
        let earlier = store.last_good().await?;
        let ((workspace, texts), earlier) =
            spawn_blocking(move || (Workspace::load_over(&folder, &earlier), earlier)).await?;
        let routing = routing_problems(&self.services.settings, &workspace.monitors);
        for Problem { file, line, remedy, message, .. } in workspace.problems.iter().chain(&routing)
        {
            tracing::warn!(file, line, remedy, "{message}");
        }
        let (forgets, loaded) =
            (workspace.schedules_are_sound(), Loaded::new(workspace, commit, stamp));
        if forgets {
            report("telling of removed monitors", self.tell_of_removals(&loaded).await);
        }
        store.set_monitors(&loaded.workspace.monitors, forgets, Utc::now()).await?;
        report("keeping the last good files", store.replace_last_good(&earlier, &texts).await);
        *self.loaded.write().expect("no panic holds this lock") = loaded.clone();
        self.tell_of_bad_files(&loaded, &routing).await
    }

    /// Takes what was last fetched: here, or where that is missing or older, by any replica.
    /// Nothing is forgotten on account of it.
    async fn load_without_a_fetch(&self) -> Result<()> {
        let (store, settings, before) =
            (&self.services.store, &self.services.settings, self.loaded());
        let is_behind = self.is_behind().await?;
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
        let workspace = spawn_blocking(move || Workspace::load_over(&folder, &texts).0).await?;
        if store.count_monitors().await? == 0 {
            store.set_monitors(&workspace.monitors, false, Utc::now()).await?;
        }
        let mut loaded = self.loaded.write().expect("no panic holds this lock");
        // Unless a fetch has come through meanwhile.
        if Arc::ptr_eq(&loaded, &before) {
            *loaded = Loaded::new(workspace, head, None);
        }
        Ok(())
    }
}

/// Changes whenever a file that the workspace is read from does.
fn stamp(folder: &Path) -> u64 {
    let (mut hasher, codeowners) = (DefaultHasher::new(), Codeowners::locate(folder));
    let parts = ["skills", "schedules"].map(|part| folder.join(part));
    for part in parts.into_iter().chain(codeowners.map(|(file, _)| file)) {
        let files = walkdir::WalkDir::new(part).follow_links(true).sort_by_file_name();
        for file in files.into_iter().flatten() {
            let data = file.metadata().ok().map(|data| (data.len(), data.modified().ok()));
            (file.path(), data).hash(&mut hasher);
        }
    }
    hasher.finish()
}
