//! `serve`: keeps the skills up to date, runs monitors when they are due, and delivers alerts.

mod check;
mod dispatch;
mod improve;
mod outbox;
mod supervisor;
mod sync;

use std::fs::File;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Result;
use futures::future::BoxFuture;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio_cron_scheduler::{Job, JobScheduler};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::config::{Invalid, Setting, Settings};
use crate::notify::Mailer;
use crate::propose::Proposer;
use crate::replay::Runner;
use crate::web;

/// How long runs that are under way get to finish. Kubernetes kills after 30 seconds.
const DRAIN: Duration = Duration::from_secs(20);
const TICK: Duration = Duration::from_secs(1);

struct Daemon {
    runner: Runner,
    proposer: Proposer,
    mailer: Mailer,
    loaded: RwLock<Arc<sync::Loaded>>,
    turns: dispatch::Turns,
    supervisor: supervisor::Supervisor,
    /// One heal at a time: the next monitor may need only the patch that this one finds, and
    /// checks keep the other browsers.
    healing: Mutex<()>,
    delivering: Mutex<()>,
    checks: TaskTracker,
    /// No more work is begun.
    stopping: CancellationToken,
    /// What is still under way is given up.
    stopped: CancellationToken,
}

/// Returns when `stop` has come and the work under way has ended.
pub async fn serve(settings: Settings, listen: &str, stop: impl Future<Output = ()>) -> Result<()> {
    let email = |pick: fn(&crate::config::Email) -> &Option<Setting>| {
        settings
            .email
            .as_ref()
            .and_then(|email| pick(email).as_ref())
            .map(Setting::value)
            .transpose()
    };
    let mailer = Mailer::new(
        email(|email| &email.smtp)?.as_deref(),
        email(|email| &email.from)?.as_deref(),
        &settings.state.join("mail"),
    );
    let mailer = mailer.map_err(|error| Invalid::new(format!("{error:#}")))?;
    let runner = Runner::new(settings).await?;
    let settings = &runner.settings;
    let only_daemon = File::create(settings.state.join("daemon.lock"))?;
    only_daemon.try_lock().map_err(|_| {
        Invalid::new(format!("another `skillwatch serve` is using {}", settings.state.display()))
    })?;
    let listener = TcpListener::bind(listen).await.map_err(|error| {
        Invalid::new(format!("cannot listen on {listen}: {error}; set `listen` or --listen"))
    })?;
    let poll = settings.repo.as_ref().map_or(TICK * 2, |repo| repo.poll);
    runner.pool.warm_ahead();
    let daemon = Arc::new(Daemon {
        proposer: Proposer::new(settings, runner.store.clone()).await?,
        runner,
        mailer,
        loaded: RwLock::default(),
        turns: dispatch::Turns::default(),
        supervisor: supervisor::Supervisor::default(),
        healing: Mutex::default(),
        delivering: Mutex::default(),
        checks: TaskTracker::new(),
        stopping: CancellationToken::new(),
        stopped: CancellationToken::new(),
    });

    let address = listener.local_addr()?;
    let routes =
        web::routes(daemon.runner.store.clone(), address, daemon.supervisor.is_ready.clone());
    let serving = tokio::spawn(async move { axum::serve(listener, routes).await });
    let mut scheduler = JobScheduler::new().await?;
    let running = async {
        report("sync", daemon.clone().sync().await);
        tracing::info!(%address, monitors = daemon.loaded().workspace.monitors.len(), "listening");
        report("dispatch", daemon.clone().dispatch().await);
        scheduler
            .add(duty(&daemon, "dispatch", TICK, |daemon| Box::pin(daemon.dispatch()))?)
            .await?;
        scheduler.add(duty(&daemon, "sync", poll, |daemon| Box::pin(daemon.sync()))?).await?;
        scheduler
            .add(duty(&daemon, "delivery", TICK, |daemon| {
                Box::pin(async move { daemon.deliver().await })
            })?)
            .await?;
        scheduler.start().await?;
        daemon.supervisor.ready();
        std::future::pending::<Result<()>>().await
    };
    let ended = tokio::select! { failed = running => failed, () = stop => Ok(()) };

    tracing::info!("stopping");
    daemon.supervisor.stopping();
    daemon.stopping.cancel();
    daemon.checks.close();
    let _ = tokio::time::timeout(DRAIN, daemon.checks.wait()).await;
    daemon.stopped.cancel();
    daemon.checks.wait().await;
    let _ = tokio::time::timeout(TICK * 3, daemon.deliver()).await;
    daemon.runner.pool.close().await;
    serving.abort();
    scheduler.shutdown().await?;
    tracing::info!("stopped");
    ended
}

/// A recurring piece of work that never overlaps with itself.
fn duty(
    daemon: &Arc<Daemon>,
    name: &'static str,
    every: Duration,
    work: fn(Arc<Daemon>) -> BoxFuture<'static, Result<()>>,
) -> Result<Job> {
    let (daemon, busy) = (daemon.clone(), Arc::new(Mutex::new(())));
    Ok(Job::new_repeated_async(every.max(TICK), move |_, _| {
        let (daemon, turn) = (daemon.clone(), busy.clone().try_lock_owned());
        Box::pin(async move {
            if turn.is_ok() && !daemon.stopping.is_cancelled() {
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
