//! One run's own cookies, storage, tabs and proxy. Dropping it ends them all.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};
use url::Url;

use super::connection::{BROWSER, CallError, Connection, text};
use super::pool::{Browser, Host};
use super::proxy::Proxy;
use super::reading::LEAVING;
use super::scripts::{self, WORLD};
use super::socket_guard;
use super::state::Shared;
use super::traffic::{Headers, SharedTraffic};
use super::vitals;
use crate::run::Halt;
use crate::skill::Hosts;

/// For an empty page to open or to answer.
const PAGE_DEADLINE: Duration = Duration::from_secs(30);

pub struct Context {
    pub(super) browser: Arc<Browser>,
    /// Empty for a remote browser's default context.
    pub(super) id: String,
    pub(super) shared: Arc<Shared>,
    _proxy: Option<Proxy>,
}

/// How the browser presents itself to a site.
#[derive(Clone)]
pub struct Persona {
    pub viewport: (u32, u32),
    pub locale: String,
    pub timezone: String,
    /// Its pages note what ticks, and what writes where.
    pub is_learning: bool,
    /// In a run with secrets, sockets to any other hosts are looked into.
    pub trusted_sockets: Option<Hosts>,
}

impl Context {
    /// `upstream` is the monitor's own proxy.
    pub(super) async fn create(browser: Arc<Browser>, upstream: Option<Url>) -> Result<Self> {
        let shared = Arc::new(Shared::default());
        let Host::Local { relay, .. } = &browser.host else { bail!("the browser is not local") };
        let proxy = Proxy::start(shared.clone(), relay.clone()).await?;
        let ours = format!("socks5://{}", proxy.address);
        // Proxies tend to tunnel only to port 443, so plain HTTP goes to theirs as HTTP.
        let server = upstream.map_or_else(
            || ours.clone(),
            |theirs| format!("http={};socks={ours}", theirs.origin().ascii_serialization()),
        );
        let options = json!({ "proxyServer": server, "proxyBypassList": "<-loopback>" });
        let created = browser.connection.ask_browser("Target.createBrowserContext", options).await;
        let id = text(&created.inspect_err(|_| browser.give_up())?["browserContextId"]).to_owned();
        Self::with_a_page(Self { browser, id, shared, _proxy: Some(proxy) }).await
    }

    /// It cannot reach a proxy of ours.
    pub(super) async fn in_remote(browser: Arc<Browser>, id: Option<String>) -> Result<Self> {
        let (id, shared) = (id.unwrap_or_default(), Arc::default());
        Self::with_a_page(Self { browser, id, shared, _proxy: None }).await
    }

    /// It shares the person's cookies and storage.
    pub(super) async fn as_a_guest(browser: Arc<Browser>) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        shared.state().is_a_guest = true;
        Self::with_a_page(Self { browser, id: String::new(), shared, _proxy: None }).await
    }

    async fn with_a_page(context: Self) -> Result<Self> {
        context.browser.router.add(&context.id, &context.shared);
        context.ask("Target.createTarget", json!({ "url": "about:blank" })).await?;
        let ready = context.shared.until(Instant::now() + PAGE_DEADLINE, |state| {
            state.tab = state.tabs.first()?.clone();
            state.frames.get(&state.tab)?.world.or(state.has_crashed.then_some(0))
        });
        context
            .browser
            .connection
            .closed
            .run_until_cancelled(ready)
            .await
            .flatten()
            .context("the browser opened no page")?;
        Ok(context)
    }

    pub(super) fn begin(&self, traffic: &SharedTraffic, persona: &Persona) {
        self.shared.traffic.get_or_init(|| traffic.clone());
        // A provider has chosen its browser's headers with care, so only another language changes them.
        let sets_language = !self.is_remote() || persona.locale != "en-US";
        let (persona, _) = self.shared.persona.get_or_init(|| (persona.clone(), sets_language));
        present(&self.browser.connection, &self.tab_session(), persona, sets_language, true);
        let no_downloads = self.about_this(json!({ "behavior": "deny" }));
        self.browser.connection.send(BROWSER, "Browser.setDownloadBehavior", no_downloads);
    }

    pub(super) fn is_remote(&self) -> bool {
        self.browser.local().is_none()
    }

    /// Why a failure in this context says nothing about the site.
    pub fn own_fault(&self) -> Option<&'static str> {
        if self.shared.state().was_cut_off {
            return Some("the connection to the browser broke during the run");
        }
        let error = self.traffic().lock().last_page()?.error.clone()?;
        (self.is_remote() && error.starts_with("net::ERR_PROXY"))
            .then_some("the provider's proxy failed")
    }

    pub(super) fn is_sound(&self) -> bool {
        self.check_alive().is_ok()
    }

    /// Chromium can be slow to report that a renderer has died, so its page is asked.
    pub(super) async fn is_responsive(&self) -> bool {
        let reply = self.tell_tab("Runtime.getIsolateId", json!({}));
        self.is_sound() && matches!(timeout(PAGE_DEADLINE, reply).await, Ok(Ok(_)))
    }

    pub(super) fn check_alive(&self) -> Result<(), Halt> {
        if self.browser.connection.closed.is_cancelled() {
            return Err(anyhow!(CallError::Closed).into());
        }
        if self.shared.state().was_unguarded {
            return Err(
                anyhow!("the connection to the browser broke, and with it the guards").into()
            );
        }
        if self.shared.state().has_crashed {
            Err(anyhow!("the page's renderer crashed").into())
        } else {
            Ok(())
        }
    }

    pub(super) fn traffic(&self) -> &SharedTraffic {
        self.shared.traffic.get().expect("the pool hands out only contexts that have begun")
    }

    pub(super) fn tab(&self) -> String {
        self.shared.state().tab.clone()
    }

    pub(super) fn tab_session(&self) -> String {
        let state = self.shared.state();
        // No session would mean the browser itself, which must not get a page's commands.
        state
            .frames
            .get(&state.tab)
            .map_or_else(|| "closed".to_owned(), |frame| frame.session.clone())
    }

    /// A command to the browser about this context.
    pub(super) async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        Ok(self.browser.connection.ask_browser(method, self.about_this(params)).await?)
    }

    fn about_this(&self, mut params: Value) -> Value {
        if !self.id.is_empty() {
            params["browserContextId"] = self.id.as_str().into();
        }
        params
    }

    /// A command to the current tab, sent at once. The run's deadline bounds the wait.
    pub(super) fn tell_tab(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, CallError>> + use<> {
        self.browser.connection.call(&self.tab_session(), method, params)
    }

    /// The current tab's address.
    pub fn url(&self) -> String {
        let state = self.shared.state();
        state.frames.get(&state.tab).map(|frame| frame.url.clone()).unwrap_or_default()
    }

    pub fn status(&self) -> Option<u16> {
        let state = self.shared.state();
        state.frames.get(&state.tab)?.status
    }

    /// Already redacted.
    pub fn console(&self) -> Vec<String> {
        self.shared.state().console.clone()
    }

    /// Those of the whole run, already redacted.
    pub fn console_errors(&self) -> Vec<String> {
        self.shared.state().console_errors.clone()
    }

    /// Those that came with the current page.
    pub fn headers(&self) -> Option<Headers> {
        let state = self.shared.state();
        let (tab, traffic) = (state.frames.get(&state.tab)?, self.traffic().lock());
        traffic.headers_of(&tab.document)
    }

    pub(super) fn site_was_busy(&self, since: Instant) {
        self.shared.traffic.get().inspect(|traffic| traffic.lock().site_was_busy(since));
    }

    pub fn answer_next_dialog(&self, accept: bool) {
        self.shared.state().accepts_next_dialog = accept;
    }

    /// That of a `confirm` dialog which was dismissed since this was last asked. Not redacted.
    pub fn take_declined_question(&self) -> Option<String> {
        self.shared.state().declined_question.take()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.shared.ended.cancel();
        self.browser.router.remove(&self.id);
        // A remote one goes with its rental.
        if !self.is_remote() {
            let this = self.about_this(json!({}));
            self.browser.connection.send(BROWSER, "Target.disposeBrowserContext", this);
        }
    }
}

/// Prepares a tab, or a frame in a process of its own, before its first script runs.
pub(super) fn equip(connection: &Connection, session: &str, shared: &Shared, is_tab: bool) {
    let send = |method, params| connection.send(session, method, params);
    send("Page.enable", json!({}));
    send("Runtime.enable", json!({}));
    // That has the page record a long stack for every error and message, which nothing here reads.
    send("Runtime.setMaxCallStackSizeToCapture", json!({ "size": 0 }));
    send(
        "Network.enable",
        json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1 }),
    );
    send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": *scripts::IN_PAGE }));
    send(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({ "source": *scripts::ISOLATED, "worldName": WORLD, "runImmediately": true }),
    );
    for name in [LEAVING, vitals::BINDING] {
        send("Runtime.addBinding", json!({ "name": name, "executionContextName": WORLD }));
    }
    send(
        "Target.setAutoAttach",
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
    );
    if is_tab {
        send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    }
    if let Some((persona, sets_language)) = shared.persona.get() {
        present(connection, session, persona, *sets_language, is_tab);
    }
    shared.listener.get().inspect(|listener| listener.arm(connection, session));
}

/// Prepares a worker before its first script runs.
pub(super) fn equip_worker(connection: &Connection, session: &str, shared: &Shared) {
    let run = |script: &str| {
        connection.send(session, "Runtime.evaluate", json!({ "expression": script }));
    };
    run(include_str!("page/sockets.js"));
    let Some((persona, sets_language)) = shared.persona.get() else { return };
    socket_guard::bind(connection, session, persona).inspect(|script| run(script));
    if *sets_language {
        let headers = json!({ "userAgent": "", "acceptLanguage": persona.locale });
        connection.send(session, "Network.setUserAgentOverride", headers);
    }
}

fn present(
    connection: &Connection,
    session: &str,
    persona: &Persona,
    sets_language: bool,
    is_tab: bool,
) {
    let send = |method, params| connection.send(session, method, params);
    if is_tab {
        let (width, height) = persona.viewport;
        send(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
    }
    if persona.is_learning {
        let script = json!({ "source": "startLearning()", "worldName": WORLD });
        send("Page.addScriptToEvaluateOnNewDocument", script);
    }
    if let Some(script) = socket_guard::bind(connection, session, persona) {
        send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }));
    }
    if sets_language {
        // An empty agent keeps the browser's own, and its client hints.
        let headers = json!({ "userAgent": "", "acceptLanguage": persona.locale });
        send("Emulation.setUserAgentOverride", headers);
    }
    send("Emulation.setLocaleOverride", json!({ "locale": persona.locale }));
    send("Emulation.setTimezoneOverride", json!({ "timezoneId": persona.timezone }));
}
