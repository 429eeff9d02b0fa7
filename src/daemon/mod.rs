//! `serve`: keeps the skills up to date, runs monitors when they are due, and delivers alerts.

mod asked;
mod audience;
mod changes;
mod check;
mod chronicle;
mod concerns;
mod disk;
mod dispatch;
mod heals;
mod improve;
mod learn;
mod membership;
mod metrics;
mod network;
mod outbox;
mod pending;
mod record;
mod running;
mod supervisor;
mod sync;
mod take_up;
mod topics;
mod turns;

use std::net::SocketAddr;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::config::{Invalid, Settings};
use crate::notify::Notifier;
use crate::propose::Proposer;
use crate::replay::Services;

/// How long runs that are under way get to finish. Kubernetes kills after 30 seconds.
const DRAIN: Duration = Duration::from_secs(20);
const TICK: Duration = Duration::from_secs(1);

pub struct Daemon {
    pub services: Services,
    /// The dashboard's, with no slash at its end.
    public_url: String,
    proposer: Proposer,
    notifier: Notifier,
    loaded: RwLock<Arc<sync::Loaded>>,
    failed_fetches: AtomicU32,
    turns: turns::Turns,
    /// How many checks may use the browser at once. The pool has one more place, for the heal.
    browsers: usize,
    supervisor: supervisor::Supervisor,
    network: network::Network,
    disk: disk::Disk,
    membership: membership::Membership,
    metrics: metrics::Metrics,
    checks: TaskTracker,
    deliveries: TaskTracker,
    /// No more work is begun.
    stopping: CancellationToken,
    /// What is still under way is given up.
    stopped: CancellationToken,
}

type Work = fn(Arc<Daemon>) -> BoxFuture<'static, Result<()>>;

impl Daemon {
    pub async fn new(mut settings: Settings, public_url: String) -> Result<Arc<Self>> {
        let notifier =
            Notifier::new(&settings).map_err(|error| Invalid::new(format!("{error:#}")))?;
        let (network, browsers) = (network::Network::new(&settings)?, settings.limits.browsers);
        settings.limits.browsers += 1;
        let services = Services::new(settings).await?;
        services
            .settings
            .browsers
            .keys()
            .try_for_each(|name| services.remotes.check(name).map(drop))?;
        Ok(Arc::new(Self {
            membership: membership::Membership::new(&services.settings)?,
            proposer: Proposer::new(&services.settings, services.store.clone())?,
            services,
            public_url,
            notifier,
            loaded: RwLock::default(),
            failed_fetches: AtomicU32::default(),
            turns: turns::Turns::default(),
            browsers,
            supervisor: supervisor::Supervisor::default(),
            network,
            disk: disk::Disk::default(),
            metrics: metrics::Metrics::new()?,
            checks: TaskTracker::new(),
            deliveries: TaskTracker::new(),
            stopping: CancellationToken::new(),
            stopped: CancellationToken::new(),
        }))
    }

    /// Returns when `stop` has come and the work under way has ended. `address` is for the log.
    pub async fn run(
        self: &Arc<Self>,
        address: SocketAddr,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        self.services.pool.warm_ahead();
        if !self.services.store.is_shared() {
            // Joining needs room to write.
            report("minding the disk", self.mind_disk().await);
        }
        self.membership.join(&self.services.store).await?;
        let mut scheduler = JobScheduler::new().await?;
        let serving = async {
            let ended = tokio::select! {
                failed = self.work(&scheduler, address) => failed,
                () = stop => Ok(()),
            };
            tracing::info!("stopping");
            self.wind_down().await;
            ended
        };
        // A task of its own, so that no other work of ours can delay a renewal.
        let member = self.clone();
        let member = AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(member.keep_membership(), member.keep_reaping())
        }));
        let ended = serving.await;
        drop(member);
        let _ = tokio::time::timeout(TICK * 3, self.services.store.leave()).await;
        scheduler.shutdown().await?;
        tracing::info!("stopped");
        ended
    }

    pub fn is_ready(&self) -> bool {
        self.supervisor.is_ready()
    }

    pub fn is_hung(&self) -> bool {
        self.supervisor.is_hung()
    }

    async fn work(self: &Arc<Self>, scheduler: &JobScheduler, address: SocketAddr) -> Result<()> {
        self.attend("sync", self.first_sync()).await;
        self.attend("taking up interrupted work", self.take_up_interrupted()).await;
        // After a long downtime it is too slow to wait for.
        let pruner = self.clone();
        self.spawn(&self.checks, async move { report("pruning", pruner.prune().await) });
        let remotes = self.services.remotes.clone();
        self.spawn(
            &self.checks,
            async move { report("releasing", remotes.release_abandoned().await) },
        );
        // The settings may have been mended.
        self.attend("delivery", self.services.store.hasten_messages()).await;
        tracing::info!(%address, monitors = self.loaded().workspace.monitors.len(), "listening");
        for (name, every, work) in duties(&self.services.settings) {
            scheduler.add(duty(self, name, every, work)?).await?;
        }
        scheduler.start().await?;
        self.supervisor.ready(self.loaded().is_real);
        self.keep_dispatching().await
    }

    /// Does a piece of work for as long as this replica has its place. Nothing if it fails.
    async fn attend<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Option<T> {
        let result = self.membership.during(Box::pin(work)).await?;
        result.map_err(|error| report(name, Err(error))).ok()
    }

    fn spawn(&self, among: &TaskTracker, work: impl Future<Output = ()> + Send + 'static) {
        let work = self.membership.during(Box::pin(work));
        among.spawn(self.stopped.clone().run_until_cancelled_owned(work));
    }

    async fn wind_down(self: &Arc<Self>) {
        self.supervisor.stopping();
        self.stopping.cancel();
        self.checks.close();
        let _ = tokio::time::timeout(DRAIN, self.checks.wait()).await;
        let last_delivery = async {
            self.attend("delivery", self.deliver()).await;
            self.deliveries.close();
            self.deliveries.wait().await;
        };
        let _ = tokio::time::timeout(TICK * 3, last_delivery).await;
        self.stopped.cancel();
        self.checks.wait().await;
        self.services.pool.close().await;
    }
}

fn duties(settings: &Settings) -> Vec<(&'static str, Duration, Work)> {
    let poll = settings.repo.as_ref().map_or(TICK * 2, |repo| repo.poll);
    let mut duties: Vec<(_, _, Work)> = vec![
        ("sync", poll, |it| async move { it.sync().await }.boxed()),
        ("delivery", TICK, |it| async move { it.deliver().await }.boxed()),
        ("reminding", TICK, |it| async move { it.wake().await }.boxed()),
        ("minding the disk", TICK, |it| async move { it.mind_disk().await }.boxed()),
        ("pruning", TICK * 60, |it| async move { it.prune().await }.boxed()),
        ("releasing", TICK * 30, |it| {
            async move { it.services.remotes.release_abandoned().await }.boxed()
        }),
        ("taking up work", TICK * 2, |it| async move { it.take_up_interrupted().await }.boxed()),
    ];
    if settings.database.is_some() {
        duties.push(("catching up", TICK, |it| async move { it.catch_up().await }.boxed()));
    }
    if settings.probe.is_some() {
        duties.push(("probing", TICK * 2, |it| async move { it.await_network().await }.boxed()));
    }
    if let Some(heartbeat) = &settings.heartbeat {
        duties
            .push(("the heartbeat", heartbeat.every, |it| async move { it.beat().await }.boxed()));
    }
    duties
}

/// A recurring piece of work that never overlaps with itself.
fn duty(daemon: &Arc<Daemon>, name: &'static str, every: Duration, work: Work) -> Result<Job> {
    let (daemon, busy) = (daemon.clone(), Arc::new(Mutex::new(())));
    Ok(Job::new_repeated_async(every.max(TICK), move |_, _| {
        let (daemon, turn) = (daemon.clone(), busy.clone().try_lock_owned());
        Box::pin(async move {
            if let Ok(_turn) = turn
                && !daemon.stopping.is_cancelled()
            {
                daemon.attend(name, work(daemon.clone())).await;
            }
        })
    })?)
}

fn report(duty: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::error!(error = format!("{error:#}"), "{duty} failed");
    }
}
