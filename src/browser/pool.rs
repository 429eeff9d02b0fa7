//! One warm browser, which gives each run a fresh context, and is replaced when it dies.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use serde_json::json;
use tokio::net::UnixStream;
use tokio::sync::Mutex;
use tokio_util::sync::DropGuard;

use super::connection::Connection;
use super::context::{Context, Persona};
use super::events::{Router, oversight};
use super::launch::{Face, Process, clear_stale_profiles, remedy};
use super::private_ca::Relay;
use super::screen::Screen;
use super::sidecar::Sidecar;
use super::spare::SpareContext;
use super::traffic::SharedTraffic;
use crate::config::Settings;

/// Chromium grows by about a megabyte for each hundred contexts, so it is replaced now and then.
/// The old one ends with its last run.
const RUNS_PER_BROWSER: usize = 500;

pub struct Pool {
    profiles: PathBuf,
    sandbox: bool,
    sidecar: Option<PathBuf>,
    face: Face,
    /// The debugging address of a person's own Chrome, which is used in place of ours.
    attached: Option<url::Url>,
    warms_ahead: AtomicBool,
    warm: Mutex<Option<Warm>>,
    /// The contexts that can be watched, by name.
    screens: std::sync::Mutex<Vec<(String, Screen)>>,
}

struct Warm {
    browser: Arc<Browser>,
    next: Option<SpareContext>,
    runs: usize,
}

pub(super) struct Browser {
    pub connection: Connection,
    pub router: Arc<Router>,
    pub host: Host,
}

pub(super) enum Host {
    /// It can reach our proxies.
    Local {
        chromium: Chromium,
        relay: Arc<Relay>,
    },
    Remote {
        _ends_it: DropGuard,
    },
}

pub(super) enum Chromium {
    Child(Box<Process>),
    Sidecar(Sidecar),
}

impl Browser {
    pub async fn connect(pipe: UnixStream, host: Host) -> Result<Self> {
        let router = Arc::new(Router::new(matches!(host, Host::Remote { .. })));
        let routing = router.clone();
        let connection =
            Connection::open(pipe, move |connection, event| routing.route(connection, &event));
        connection.ask_browser("Browser.getVersion", json!({})).await?;
        for (method, params) in oversight() {
            connection.ask_browser(method, params).await.context("cannot guard its requests")?;
        }
        Ok(Self { connection, router, host })
    }

    pub fn local(&self) -> Option<&Chromium> {
        if let Host::Local { chromium, .. } = &self.host { Some(chromium) } else { None }
    }

    fn kill(&self) {
        match self.local() {
            Some(Chromium::Child(process)) => process.kill(),
            Some(Chromium::Sidecar(sidecar)) => sidecar.kill(),
            None => {}
        }
    }

    /// Ends a browser that no longer works, so that the next run gets a new one.
    pub fn give_up(&self) {
        self.kill();
        self.connection.closed.cancel();
    }
}

impl Pool {
    pub fn new(settings: &Settings) -> Self {
        let profiles = settings.state.join("profiles");
        if let Err(error) = clear_stale_profiles(&profiles) {
            tracing::warn!(%error, "cannot clear old browser profiles");
        }
        Self {
            profiles,
            sandbox: settings.sandbox,
            sidecar: settings.browser_socket.clone(),
            face: Face::Headless,
            attached: None,
            warms_ahead: false.into(),
            warm: Mutex::default(),
            screens: Default::default(),
        }
    }

    /// For a person to work in.
    pub fn with_a_window(self) -> Self {
        Self { face: Face::Window, sidecar: None, ..self }
    }

    pub fn attached_to(self, address: url::Url) -> Self {
        Self { attached: Some(address), ..self }
    }

    /// For a process that makes more than one run.
    pub fn warm_ahead(&self) {
        self.warms_ahead.store(true, Ordering::Relaxed);
    }

    pub fn show(&self, label: &str, context: &Context) {
        let mut screens = self.screens.lock().expect("no panic holds this lock");
        screens.retain(|(_, screen)| screen.is_open());
        screens.push((label.to_owned(), context.screen()));
    }

    /// One that is lent comes before a heal's, which has the same label.
    pub fn screen(&self, label: &str) -> Option<Screen> {
        let screens = self.screens.lock().expect("no panic holds this lock");
        let open = screens.iter().filter(|(own, screen)| own == label && screen.is_open());
        open.map(|(_, screen)| screen).min_by_key(|screen| screen.loan().is_none()).cloned()
    }

    pub async fn context(&self, traffic: &SharedTraffic, persona: &Persona) -> Result<Context> {
        let upstream = traffic.lock().access.proxy.clone();
        let context = match &self.attached {
            Some(address) => super::remote::attach(address).await?,
            None => match self.unused_context(upstream.clone()).await {
                Ok(context) if context.is_responsive().await => context,
                // The browser, or the page that was warmed, may have died while it stood idle.
                _ => self.unused_context(upstream).await?,
            },
        };
        context.begin(traffic, persona);
        Ok(context)
    }

    async fn unused_context(&self, upstream: Option<url::Url>) -> Result<Context> {
        let mut slot = self.warm.lock().await;
        let is_fit = |warm: &Warm| {
            warm.runs < RUNS_PER_BROWSER && !warm.browser.connection.closed.is_cancelled()
        };
        let warm = match slot.take().filter(is_fit) {
            Some(warm) => slot.insert(warm),
            None => {
                slot.insert(Warm { browser: Arc::new(self.launch().await?), next: None, runs: 0 })
            }
        };
        warm.runs += 1;
        if upstream.is_some() {
            return Context::create(warm.browser.clone(), upstream).await;
        }
        let prepare = || SpareContext::prepare(warm.browser.clone());
        let context = warm.next.take().unwrap_or_else(prepare).take().await;
        if self.warms_ahead.load(Ordering::Relaxed) {
            warm.next = Some(prepare());
        }
        context
    }

    async fn launch(&self) -> Result<Browser> {
        let relay = Arc::new(Relay::new()?);
        if let Some(socket) = &self.sidecar {
            let (sidecar, pipe) = Sidecar::start(socket, &relay.key_hash).await?;
            let host = Host::Local { chromium: Chromium::Sidecar(sidecar), relay };
            let connected = Browser::connect(pipe, host).await;
            return connected
                .context("Chromium did not start: see the log of `skillwatch browser`");
        }
        let (mut process, pipe) =
            Process::start(&self.profiles, self.sandbox, self.face, &relay.key_hash)?;
        let complaints = process.complaints();
        let host = Host::Local { chromium: Chromium::Child(process.into()), relay };
        let Ok(browser) = Browser::connect(pipe, host).await else {
            let said = tokio::time::timeout(Duration::from_secs(1), complaints).await;
            let said = said.ok().and_then(Result::ok).unwrap_or_default();
            return Err(anyhow!("Chromium did not start ({}): {said}", remedy(&said, self.face)));
        };
        Ok(browser)
    }

    pub async fn close(&self) {
        let Some(Warm { browser, next, .. }) = self.warm.lock().await.take() else { return };
        browser.kill();
        // The pipe closes when the browser has gone, and only then does its profile stay removed.
        let _ = tokio::time::timeout(Duration::from_secs(5), browser.connection.closed.cancelled())
            .await;
        if let Some(next) = next {
            drop(next.take().await);
        }
    }
}
