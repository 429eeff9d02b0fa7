//! What a change of the files means for people, and for the suggestions that wait for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use crate::config::Problem;
use crate::daemon::alerts::{Entry, Incidents};
use crate::daemon::audience::{self, Audience, messages};
use crate::daemon::catalog::{Catalog, Loaded};
use crate::daemon::system_alerts::SystemAlerts;
use crate::incident::{AlertCause, Event, Party};
use crate::notify::{Alert, Concern, Destination, Kind};
use crate::propose::{Proposer, suggestion};
use crate::replay::{Job, Services};

const MOST_PROBLEMS_TOLD: usize = 20;

pub struct Changes {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub proposer: Arc<Proposer>,
    pub incidents: Arc<Incidents>,
    pub system_alerts: Arc<SystemAlerts>,
}

impl Changes {
    /// Ends the thread of each open incident whose monitor is not among the new ones, or a pager
    /// would go on ringing.
    pub async fn tell_of_removals(&self, new: &Loaded) -> Result<()> {
        let (Services { store, settings, .. }, old) = (&*self.services, self.catalog.loaded());
        for (name, _) in store.states().await?.iter().filter(|(it, _)| new.monitor(it).is_none()) {
            let health = store.health(name).await?.map(|it| it.health).unwrap_or_default();
            let owner = [Party::Owner].into();
            let incidents = health.open_incidents().filter(|it| !it.told().is_empty());
            let incidents =
                incidents.map(|it| (&it.id, it.failure.cause.map(AlertCause::Failure), it.told()));
            let degraded =
                health.told_degradation().map(|it| (&it.id, Some(AlertCause::Degraded), &owner));
            for (thread, cause, told) in incidents.chain(degraded).collect::<Vec<_>>() {
                let to = match old.monitor(name) {
                    Some(it) => {
                        told.iter().flat_map(|party| audience::of(settings, it, *party)).collect()
                    }
                    None => audience::operators(settings),
                };
                let subject = format!("{name} is no longer watched");
                let summary = format!(
                    "The monitor {name} was removed or renamed, so its incident is closed. It had \
                     not recovered."
                );
                let alert = Alert::plain(Kind::Recovered, thread.clone(), &subject, summary);
                let alert = Alert { monitor: Some(name.clone()), cause, ..alert };
                store.owe(messages(settings, &alert, &to)).await?;
            }
        }
        Ok(())
    }

    /// A suggestion and its approval hold only for the skill and the site that they were made for.
    pub async fn lapse_suggestions(&self, loaded: &Loaded) -> Result<()> {
        let store = &self.services.store;
        for monitor in store.suggested().await?.iter().filter_map(|name| loaded.monitor(name)) {
            let stored = store.health(&monitor.name).await?;
            if let Some(basis) = stored.as_ref().and_then(|it| it.health.suggestion_basis())
                && let Some(job) = Job::of(monitor, &loaded.workspace)
                && suggestion::basis(&self.services, &job) != *basis
            {
                tracing::info!(monitor = monitor.name, "the suggestion has lapsed");
                self.incidents.record(monitor, Event::BasisChanged, Entry::default()).await?;
            }
        }
        Ok(())
    }

    /// A skill that has never been sound is left out: its monitors say that they cannot run.
    pub async fn tell_of_bad_files(&self, loaded: &Loaded, routing: &[Problem]) -> Result<()> {
        let workspace = &loaded.workspace;
        let mut files: BTreeMap<&String, (BTreeSet<&Problem>, BTreeSet<&String>)> = BTreeMap::new();
        for problem in workspace
            .schedule_problems()
            .chain(&workspace.codeowners_problem)
            .chain(routing.iter().filter(|it| !it.is_warning))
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
                    to.extend(audience::of(&self.services.settings, monitor, Party::Owner));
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
            self.system_alerts
                .raise(
                    concern,
                    if to.is_empty() { audience::operators(&self.services.settings) } else { to },
                )
                .await?;
        }
        self.system_alerts
            .settle(|it| matches!(it, Concern::BadFile { file, .. } if !files.contains_key(file)))
            .await
    }

    /// A patch for a skill that passes is no incident, so it is told by mail alone.
    pub async fn tell_of_offers(&self, loaded: &Loaded) -> Result<()> {
        let offers = self.proposer.offers();
        for (monitor, asked_by, offer) in &offers {
            let owner =
                loaded.monitor(monitor).and_then(|monitor| self.catalog.owner(monitor).email);
            let owner = owner.or(asked_by.clone());
            self.system_alerts
                .raise(offer.clone(), Destination::all(owner.as_deref(), &[]).into_iter().collect())
                .await?;
        }
        let is_open = |concern: &Concern| offers.iter().any(|(.., it)| it.name() == concern.name());
        self.system_alerts.settle(|it| matches!(it, Concern::Offer { .. }) && !is_open(it)).await
    }
}
