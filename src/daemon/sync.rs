//! Follows the skills and schedules, on the `repo` branch or in the workspace's folder.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;

use super::Daemon;
use crate::config::Workspace;
use crate::schedule::Monitor;

#[derive(Default)]
pub struct Loaded {
    pub workspace: Workspace,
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

    /// If the repository cannot be reached, the skills that were last fetched keep running.
    pub(super) async fn sync(self: Arc<Self>) -> Result<()> {
        let fetched = self.proposer.fetch().await;
        let (folder, earlier) = (self.runner.settings.served_folder(), self.loaded());
        if let Some(loaded) =
            tokio::task::spawn_blocking(move || load_if_changed(&folder, &earlier)).await?
        {
            for problem in &loaded.workspace.problems {
                tracing::warn!(
                    file = problem.file,
                    line = problem.line,
                    remedy = problem.remedy,
                    "{}",
                    problem.message
                );
            }
            // Nothing is forgotten on account of a checkout that is not there yet.
            if fetched.is_ok() || !loaded.workspace.monitors.is_empty() {
                let forgets = loaded.workspace.schedules_are_sound();
                self.runner
                    .store
                    .set_monitors(&loaded.workspace.monitors, forgets, Utc::now())
                    .await?;
            }
            *self.loaded.write().expect("no panic holds this lock") = Arc::new(loaded);
        }
        fetched?;
        self.proposer.reconcile(&self.loaded().workspace).await
    }
}

fn load_if_changed(folder: &Path, earlier: &Loaded) -> Option<Loaded> {
    let mut hasher = DefaultHasher::new();
    for part in ["skills", "schedules"] {
        for file in walkdir::WalkDir::new(folder.join(part))
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            (file.path(), file.metadata().ok().map(|data| (data.len(), data.modified().ok())))
                .hash(&mut hasher);
        }
    }
    let stamp = Some(hasher.finish());
    (stamp != earlier.stamp).then(|| {
        let mut workspace = Workspace::load(folder);
        if !workspace.schedules_are_sound() {
            // A typing error must not make a monitor fall silent.
            let names: std::collections::HashSet<String> =
                workspace.monitors.iter().map(|monitor| monitor.name.clone()).collect();
            workspace.monitors.extend(
                earlier
                    .workspace
                    .monitors
                    .iter()
                    .filter(|monitor| !names.contains(&monitor.name))
                    .cloned(),
            );
        }
        let places = workspace
            .monitors
            .iter()
            .enumerate()
            .map(|(place, monitor)| (monitor.name.clone(), place))
            .collect();
        Loaded { workspace, places, stamp }
    })
}
