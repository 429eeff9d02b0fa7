//! What `run --all` runs.

use crate::config::Workspace;
use crate::replay::Job;
use crate::schedule::Setup;

/// A monitor, or a skill under its own name.
pub struct Entry {
    pub name: String,
    pub tags: Vec<String>,
    pub job: Job,
}

pub fn entries(workspace: &Workspace) -> Vec<Entry> {
    let monitors = workspace.monitors.iter().filter_map(|monitor| {
        Some(Entry {
            name: monitor.name.clone(),
            tags: monitor.tags.clone(),
            job: Job::of(monitor, workspace)?,
        })
    });
    let unwatched = workspace
        .skill_names()
        .filter(|name| workspace.monitors.iter().all(|it| it.skill != *name));
    let unwatched = unwatched.filter_map(|name| {
        Some(Entry {
            name: name.to_owned(),
            tags: Vec::new(),
            job: Job::new(workspace.flow(name).ok()?, Setup::default()),
        })
    });
    monitors.chain(unwatched).collect()
}
