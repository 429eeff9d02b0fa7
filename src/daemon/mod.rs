//! `serve`: keeps the skills up to date, runs monitors when they are due, and delivers alerts.

mod audience;
mod check;
mod concerns;
mod disk;
mod dispatch;
mod improve;
mod mend;
mod network;
mod outbox;
mod pending;
mod record;
mod supervisor;
mod sync;
mod topics;
mod turns;

use std::fs::File;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::config::{Invalid, Settings};
use crate::notify::Notifier;
use crate::propose::Proposer;
use crate::replay::Runner;
use crate::web;

/// How long runs that are under way get to finish. Kubernetes kills after 30 seconds.
const DRAIN: Duration = Duration::from_secs(20);
const TICK: Duration = Duration::from_secs(1);

struct Daemon {
    runner: Runner,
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
    concerns: concerns::Concerns,
    /// One heal at a time: the next monitor may need only what this one finds out.
    healing: Mutex<mend::FailedHeals>,
    checks: TaskTracker,
    deliveries: TaskTracker,
    /// No more work is begun.
    stopping: CancellationToken,
    /// What is still under way is given up.
    stopped: CancellationToken,
}

type Work = fn(Arc<Daemon>) -> BoxFuture<'static, Result<()>>;

/// Returns when `stop` has come and the work under way has ended.
pub async fn serve(
    mut settings: Settings,
    listen: &str,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let notifier = Notifier::new(&settings).map_err(|error| Invalid::new(format!("{error:#}")))?;
    let (network, browsers) = (network::Network::new(&settings)?, settings.limits.browsers);
    settings.limits.browsers += 1;
    let runner = Runner::new(settings).await?;
    let settings = &runner.settings;
    let only_daemon = File::create(settings.state.join("daemon.lock"))?;
    only_daemon.try_lock().map_err(|_| {
        Invalid::new(format!("another `skillwatch serve` is using {}", settings.state.display()))
    })?;
    let listener = TcpListener::bind(listen).await.map_err(|error| {
        Invalid::new(format!("cannot listen on {listen}: {error}; set `listen` or --listen"))
    })?;
    runner.pool.warm_ahead();
    let daemon = Arc::new(Daemon {
        proposer: Proposer::new(settings, runner.store.clone()).await?,
        concerns: concerns::Concerns::load(&runner.store).await?,
        runner,
        notifier,
        loaded: RwLock::default(),
        failed_fetches: AtomicU32::default(),
        turns: turns::Turns::default(),
        browsers,
        supervisor: supervisor::Supervisor::default(),
        network,
        disk: disk::Disk::default(),
        healing: Mutex::default(),
        checks: TaskTracker::new(),
        deliveries: TaskTracker::new(),
        stopping: CancellationToken::new(),
        stopped: CancellationToken::new(),
    });

    let address = listener.local_addr()?;
    let routes =
        web::routes(daemon.runner.store.clone(), address, daemon.supervisor.is_ready.clone());
    let serving = tokio::spawn(async move { axum::serve(listener, routes).await });
    let mut scheduler = JobScheduler::new().await?;
    let running = async {
        report("minding the disk", daemon.mind_disk().await);
        report("sync", daemon.sync().await);
        report("taking up interrupted work", daemon.take_up_interrupted().await);
        // After a long downtime it is too slow to wait for.
        let pruner = daemon.clone();
        let pruning = async move { report("pruning", pruner.prune().await) };
        daemon.checks.spawn(daemon.stopped.clone().run_until_cancelled_owned(pruning));
        // The settings may have been mended.
        report("delivery", daemon.runner.store.hasten_messages().await);
        tracing::info!(%address, monitors = daemon.loaded().workspace.monitors.len(), "listening");
        for (name, every, work) in duties(&daemon.runner.settings) {
            scheduler.add(duty(&daemon, name, every, work)?).await?;
        }
        scheduler.start().await?;
        daemon.supervisor.ready();
        daemon.keep_dispatching().await
    };
    let ended: Result<()> = tokio::select! { failed = running => failed, () = stop => Ok(()) };

    tracing::info!("stopping");
    daemon.wind_down().await;
    serving.abort();
    scheduler.shutdown().await?;
    tracing::info!("stopped");
    ended
}

impl Daemon {
    async fn wind_down(self: &Arc<Self>) {
        self.supervisor.stopping();
        self.stopping.cancel();
        self.checks.close();
        let _ = tokio::time::timeout(DRAIN, self.checks.wait()).await;
        self.stopped.cancel();
        self.checks.wait().await;
        report("delivery", self.deliver().await);
        self.deliveries.close();
        let _ = tokio::time::timeout(TICK * 3, self.deliveries.wait()).await;
        self.runner.pool.close().await;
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
    ];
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
                report(name, work(daemon).await);
            }
        })
    })?)
}

fn report(duty: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::error!(error = format!("{error:#}"), "{duty} failed");
    }
}
