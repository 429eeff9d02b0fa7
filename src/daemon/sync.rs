//! Follows the skills and schedules, on the `repo` branch or in the workspace's folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use chrono::Utc;
use tokio::task::spawn_blocking;

use super::audience::Audience;
use super::{Daemon, report};
use crate::config::{Codeowners, Problem, Workspace, routing_problems};
use crate::incident::Party;
use crate::notify::{Concern, Destination};
use crate::schedule::Monitor;

/// The operator hears when this many fetches in a row have failed.
const PATIENCE: u32 = 5;
const MOST_PROBLEMS_TOLD: usize = 20;

#[derive(Default)]
pub struct Loaded {
    pub workspace: Workspace,
    /// Of the `repo` branch.
    pub commit: Option<String>,
    places: HashMap<String, usize>,
    stamp: Option<u64>,
}

impl Loaded {
    pub fn monitor(&self, name: &str) -> Option<&Monitor> {
        self.places.get(name).map(|place| &self.workspace.monitors[*place])
    }
}

impl Daemon {
    pub(super) fn loaded(&self) -> Arc<Loaded> {
        self.loaded.read().expect("no panic holds this lock").clone()
    }

    /// Another replica has a later commit. It may have closed a patch that ours would still need.
    pub(super) async fn is_behind(&self) -> Result<bool> {
        self.runner.store.is_behind(self.loaded().commit.as_deref()).await
    }

    pub(super) async fn catch_up(&self) -> Result<()> {
        if self.is_behind().await? { self.sync().await } else { Ok(()) }
    }

    /// If the repository cannot be reached, the skills that were last fetched keep running.
    pub(super) async fn sync(&self) -> Result<()> {
        // One replica at a time, so that none writes an earlier commit's monitors over a later's.
        let _alone = self.runner.store.lease("sync").await?;
        let (fetched, earlier) = match self.proposer.fetch().await {
            Err(error) if self.is_behind().await? => return self.fetch_failed(error).await,
            fetched => (fetched, self.loaded()),
        };
        if let Ok(Some(commit)) = &fetched {
            self.runner.store.note_head(commit).await?;
        }
        let commit = fetched.as_ref().map_or_else(|_| earlier.commit.clone(), Clone::clone);
        let folder = self.runner.settings.served_folder();
        let stamp = Some(spawn_blocking(move || stamp(&folder)).await?);
        if (stamp, &commit) != (earlier.stamp, &earlier.commit) {
            self.reload(stamp, commit, fetched.is_ok()).await?;
        }
        if let Err(error) = fetched {
            return self.fetch_failed(error).await;
        }
        self.failed_fetches.store(0, Ordering::Relaxed);
        self.settle(|concern| matches!(concern, Concern::Repository { .. })).await?;
        let loaded = self.loaded();
        let reconciled = self.proposer.reconcile(&loaded.workspace, loaded.commit.as_deref()).await;
        self.tell_of_offers(&loaded).await.and(reconciled)
    }

    async fn fetch_failed(&self, error: anyhow::Error) -> Result<()> {
        if self.failed_fetches.fetch_add(1, Ordering::Relaxed) + 1 >= PATIENCE {
            self.raise(Concern::Repository { error: format!("{error:#}") }, self.operators())
                .await?;
        }
        Err(error)
    }

    async fn reload(
        &self,
        stamp: Option<u64>,
        commit: Option<String>,
        is_fetched: bool,
    ) -> Result<()> {
        let (store, folder) = (&self.runner.store, self.runner.settings.served_folder());
        let earlier = store.last_good().await?;
        let ((workspace, texts), earlier) =
            spawn_blocking(move || (Workspace::load_over(&folder, &earlier), earlier)).await?;
        let routing = routing_problems(&self.runner.settings, &workspace.monitors);
        for Problem { file, line, remedy, message, .. } in workspace.problems.iter().chain(&routing)
        {
            tracing::warn!(file, line, remedy, "{message}");
        }
        // Nothing is forgotten on account of a checkout that is not there yet.
        let is_there = is_fetched || !workspace.monitors.is_empty();
        if is_there {
            let forgets = workspace.schedules_are_sound();
            store.set_monitors(&workspace.monitors, forgets, Utc::now()).await?;
            report("keeping the last good files", store.replace_last_good(&earlier, &texts).await);
        }
        let names = workspace.monitors.iter().map(|monitor| monitor.name.clone());
        let loaded =
            Arc::new(Loaded { places: names.zip(0..).collect(), workspace, commit, stamp });
        *self.loaded.write().expect("no panic holds this lock") = loaded.clone();
        if is_there { self.tell_of_bad_files(&loaded, &routing).await } else { Ok(()) }
    }

    /// A skill that has never been sound is left out: its monitors say that they cannot run.
    async fn tell_of_bad_files(&self, loaded: &Loaded, routing: &[Problem]) -> Result<()> {
        let workspace = &loaded.workspace;
        let mut files: BTreeMap<&String, (BTreeSet<&Problem>, BTreeSet<&String>)> = BTreeMap::new();
        for problem in
            workspace.schedule_problems().chain(routing.iter().filter(|it| !it.is_warning))
        {
            files.entry(&problem.file).or_default().0.insert(problem);
        }
        for (skill, own) in workspace.restored_skills() {
            for problem in own.iter().filter(|problem| !problem.is_warning) {
                let (problems, skills) = files.entry(&problem.file).or_default();
                problems.insert(problem);
                skills.insert(skill);
            }
        }
        for (file, (problems, skills)) in &files {
            let mut to = Audience::new();
            for monitor in &workspace.monitors {
                let needs = |skill: &&String| {
                    workspace.flow(&monitor.skill).is_ok_and(|flow| flow.get(skill).is_some())
                };
                if *monitor.file == ***file || skills.iter().any(needs) {
                    to.extend(self.audience(monitor, Party::Owner));
                }
            }
            let concern = Concern::BadFile {
                file: (*file).clone(),
                commit: loaded.commit.clone(),
                problems: problems
                    .iter()
                    .take(MOST_PROBLEMS_TOLD)
                    .map(|it| it.to_string())
                    .collect(),
            };
            self.raise(concern, if to.is_empty() { self.operators() } else { to }).await?;
        }
        self.settle(|it| matches!(it, Concern::BadFile { file, .. } if !files.contains_key(file)))
            .await
    }

    /// A patch for a skill that passes is no incident, so it is told by mail alone.
    async fn tell_of_offers(&self, loaded: &Loaded) -> Result<()> {
        let offers = self.proposer.offers();
        for (monitor, offer) in &offers {
            let owner = loaded.monitor(monitor).and_then(|monitor| self.owner(monitor).email);
            self.raise(
                offer.clone(),
                Destination::all(owner.as_deref(), &[]).into_iter().collect(),
            )
            .await?;
        }
        let is_open = |concern: &Concern| offers.iter().any(|(_, it)| it.name() == concern.name());
        self.settle(|it| matches!(it, Concern::Offer { .. }) && !is_open(it)).await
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
