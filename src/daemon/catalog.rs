//! The skills and monitors that this replica serves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock, RwLock};

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::config::{Invalid, Workspace};
use crate::incident::State;
use crate::replay::{Job, Services};
use crate::schedule::{Alerting, Monitor, Owner};
use crate::store::MonitorStatus;

pub struct Catalog {
    services: Arc<Services>,
    loaded: RwLock<Arc<Loaded>>,
}

/// The files, as they were read at one time.
#[derive(Default)]
pub struct Loaded {
    /// False until files have been read.
    pub is_real: bool,
    pub workspace: Workspace,
    /// Of the `repo` branch.
    pub commit: Option<String>,
    /// Changes whenever the files do.
    pub stamp: Option<u64>,
    places: HashMap<String, usize>,
    /// Where each skill starts, with no scheme. They are worked out when first asked for.
    pub addresses: OnceLock<BTreeMap<String, BTreeSet<String>>>,
}

impl Loaded {
    pub fn new(workspace: Workspace, commit: Option<String>, stamp: Option<u64>) -> Arc<Self> {
        let places = workspace.monitors.iter().map(|it| it.name.clone()).zip(0..).collect();
        Arc::new(Self {
            is_real: true,
            workspace,
            commit,
            places,
            stamp,
            addresses: OnceLock::new(),
        })
    }

    pub fn monitor(&self, name: &str) -> Option<&Monitor> {
        self.places.get(name).map(|place| &self.workspace.monitors[*place])
    }
}

impl Catalog {
    pub fn new(services: Arc<Services>) -> Self {
        Self { services, loaded: RwLock::default() }
    }

    pub fn loaded(&self) -> Arc<Loaded> {
        self.loaded.read().expect("no panic holds this lock").clone()
    }

    pub fn replace(&self, new: Arc<Loaded>) {
        *self.loaded.write().expect("no panic holds this lock") = new;
    }

    /// Does nothing if `old` has been replaced meanwhile.
    pub fn replace_if(&self, old: &Arc<Loaded>, new: Arc<Loaded>) {
        let mut loaded = self.loaded.write().expect("no panic holds this lock");
        if Arc::ptr_eq(&loaded, old) {
            *loaded = new;
        }
    }

    /// Another replica has a later commit. It may have closed a patch that ours would still need.
    pub async fn is_behind(&self) -> Result<bool> {
        let head = self.services.store.head().await?;
        Ok(head.is_some() && head != self.loaded().commit)
    }

    /// With the skill as it is now.
    pub fn job(&self, monitor: &Monitor) -> Result<Job, Invalid> {
        Ok(Job::new(self.loaded().workspace.flow(&monitor.skill)?, monitor.setup.clone()))
    }

    pub fn origin(&self, monitor: &Monitor) -> Option<String> {
        self.services.origin(&self.job(monitor).ok()?)
    }

    pub fn owner(&self, monitor: &Monitor) -> Owner {
        monitor.owner.or(&self.services.settings.owner)
    }

    pub fn alerting(&self, monitor: &Monitor) -> Alerting {
        monitor.alerting.or(&self.services.settings.alerts)
    }

    pub fn maintenance_until(&self, monitor: &Monitor) -> Option<DateTime<Utc>> {
        self.alerting(monitor).maintenance_until(Utc::now())
    }

    /// Each monitor's name and state, which is `paused` from the start of a maintenance window.
    pub async fn states(&self) -> Result<Vec<(String, String)>> {
        let (mut states, loaded) = (self.services.store.states().await?, self.loaded());
        for (name, state) in &mut states {
            if loaded.monitor(name).is_some_and(|it| self.maintenance_until(it).is_some()) {
                *state = State::Paused.to_string();
            }
        }
        Ok(states)
    }

    pub fn note_maintenance(&self, status: &mut MonitorStatus) {
        let until = self.loaded().monitor(&status.name).and_then(|it| self.maintenance_until(it));
        status.note_maintenance(until);
    }

    /// It is paused, or in a maintenance window.
    pub async fn is_resting(&self, monitor: &Monitor) -> Result<bool> {
        let (stored, now) = (self.services.store.health(&monitor.name).await?, Utc::now());
        Ok(stored.is_some_and(|stored| stored.health.is_paused(now))
            || self.maintenance_until(monitor).is_some())
    }
}
