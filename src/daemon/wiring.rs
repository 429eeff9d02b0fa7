//! Builds the daemon's services, each from those before it.

use std::sync::Arc;

use anyhow::Result;

use super::alerts::{Incidents, Outbox};
use super::catalog::Catalog;
use super::checks::{Checks, ManualRuns};
use super::claims::Claims;
use super::cluster::Cluster;
use super::disk::Disk;
use super::heals::{HealLog, HealQueue, Healer, Offers, PendingPatches};
use super::metrics::Metrics;
use super::network::Network;
use super::recovery::Recovery;
use super::runner::Runner;
use super::scheduler::Dispatcher;
use super::supervisor::Supervisor;
use super::sync::{Changes, Syncer};
use super::system_alerts::SystemAlerts;
use super::tasks::Tasks;
use crate::config::{Invalid, Settings};
use crate::notify::Notifier;
use crate::propose::Proposer;
use crate::replay::Services;

/// The public services are those that the dashboard and its API use.
pub struct Daemon {
    pub services: Arc<Services>,
    pub catalog: Arc<Catalog>,
    pub manual_runs: Arc<ManualRuns>,
    pub offers: Arc<Offers>,
    pub metrics: Arc<Metrics>,
    pub supervisor: Arc<Supervisor>,
    pub(super) cluster: Arc<Cluster>,
    pub(super) tasks: Arc<Tasks>,
    pub(super) disk: Arc<Disk>,
    pub(super) network: Arc<Network>,
    pub(super) outbox: Arc<Outbox>,
    pub(super) incidents: Arc<Incidents>,
    pub(super) syncer: Arc<Syncer>,
    pub(super) heal_queue: Arc<HealQueue>,
    pub(super) recovery: Arc<Recovery>,
    pub(super) dispatcher: Arc<Dispatcher>,
}

/// A service whose fields are the values of the same names, each shared with it.
macro_rules! wire {
    ($service:ident { $($field:ident),* $(,)? }) => {
        Arc::new($service { $($field: $field.clone()),* })
    };
}

impl Daemon {
    /// `public_url` is the dashboard's, with no slash at its end.
    pub async fn new(settings: Settings, public_url: String) -> Result<Arc<Self>> {
        let notifier =
            Notifier::new(&settings).map_err(|error| Invalid::new(format!("{error:#}")))?;
        let services = Arc::new(Services::new(settings).await?);
        let (settings, store) = (&services.settings, &services.store);
        settings.browsers.keys().try_for_each(|name| services.remotes.check(name).map(drop))?;

        let cluster = Arc::new(Cluster::new(settings, store.clone())?);
        let tasks = Arc::new(Tasks::new(cluster.clone(), services.stopping.clone()));
        let claims = Arc::new(Claims::new(store.clone(), tasks.stopping.clone()));
        let catalog = Arc::new(Catalog::new(services.clone()));
        let proposer = Arc::new(Proposer::new(settings, store.clone())?);
        let (metrics, supervisor) = (Arc::new(Metrics::new()?), Arc::new(Supervisor::default()));

        let system_alerts = wire!(SystemAlerts { services });
        let disk = Arc::new(Disk::new(&services, &system_alerts));
        let network = Arc::new(Network::new(settings, &system_alerts, &supervisor)?);
        let outbox = Arc::new(Outbox::new(&services, &tasks, &system_alerts, notifier));
        let incidents = Arc::new(Incidents::new(&services, &catalog, &disk, &public_url));

        let changes = wire!(Changes { services, catalog, proposer, incidents, system_alerts });
        let syncer = Arc::new(Syncer::new(
            &services,
            &catalog,
            &proposer,
            &tasks,
            &system_alerts,
            &changes,
            &disk,
        ));
        let runner = Arc::new(Runner::new(&services, &catalog, &proposer, &metrics, &disk));

        let log = wire!(HealLog { store, disk, tasks });
        let healer =
            wire!(Healer { services, catalog, proposer, metrics, syncer, runner, incidents, log });
        let heal_queue = Arc::new(HealQueue::new(healer, tasks.clone()));
        let offers =
            wire!(Offers { services, catalog, proposer, tasks, runner, changes, log, public_url });
        let pending =
            wire!(PendingPatches { services, catalog, proposer, tasks, runner, incidents });

        let recovery = wire!(Recovery { services, catalog, claims, incidents });
        let checks = wire!(Checks {
            store,
            catalog,
            proposer,
            tasks,
            claims,
            metrics,
            network,
            runner,
            incidents,
            heal_queue,
            offers,
            pending
        });
        let manual_runs = wire!(ManualRuns {
            store,
            catalog,
            proposer,
            tasks,
            claims,
            syncer,
            runner,
            recovery,
            checks
        });
        let dispatcher = wire!(Dispatcher { store, catalog, tasks, claims, supervisor, checks });
        Ok(wire!(Self {
            services,
            catalog,
            manual_runs,
            offers,
            metrics,
            supervisor,
            cluster,
            tasks,
            disk,
            network,
            outbox,
            incidents,
            syncer,
            heal_queue,
            recovery,
            dispatcher
        }))
    }
}
