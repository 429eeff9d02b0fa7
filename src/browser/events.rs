//! Takes the browser's events to the context that they concern, and answers those that the
//! browser waits on: new targets, paused requests, dialogs.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::connection::{BROWSER, Connection, Message, text};
use super::context::{equip, equip_worker};
use super::files::MOST_DOWNLOAD_BYTES;
use super::listener::{BrowserDeed, Heard, overhear};
use super::page_events::{on_frame_event, on_run_event};
use super::proxy::credentials;
use super::socket_guard;
use super::state::{DownloadState, Navigation, Shared, State};
use super::traffic::{Outgoing, SharedTraffic};
use crate::run::RequestKind;
use crate::writes::UNSEEN_BODY;

/// Our own event, for a connection that broke and was made again.
pub const RECONNECTED: &str = "skillwatch.reconnected";

pub struct Router(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    /// The browser has other users, or a provider's own extensions, which we leave alone.
    is_remote: bool,
    /// Their targets.
    strangers: HashSet<String>,
    contexts: HashMap<String, Arc<Shared>>,
    /// The context and the target of each session.
    sessions: HashMap<String, (Arc<Shared>, String)>,
    /// Requests that were given credentials once. A second try could lock the account.
    authenticated: Vec<(String, bool)>,
}

/// Asked of the browser, not of a page, these also cover frames, popups and workers.
pub fn oversight() -> [(&'static str, Value); 2] {
    let attach = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
    let intercept = json!({ "patterns": [{ "urlPattern": "*" }], "handleAuthRequests": true });
    [("Target.setAutoAttach", attach), ("Fetch.enable", intercept)]
}

impl Router {
    pub fn new(is_remote: bool) -> Self {
        Self(Mutex::new(Routes { is_remote, ..Routes::default() }))
    }

    /// A context with an empty id gets every new target that no other has.
    pub fn add(&self, context: &str, shared: &Arc<Shared>) {
        self.routes().contexts.insert(context.to_owned(), shared.clone());
    }

    pub fn remove(&self, context: &str) {
        self.routes().contexts.remove(context);
    }

    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.lock().expect("no panic holds this lock")
    }

    pub fn route(&self, connection: &Connection, event: &Message) {
        let (mut routes, params) = (self.routes(), &event.params);
        let concerned = match event.method.as_str() {
            RECONNECTED => routes.reconnected(connection),
            "Target.attachedToTarget" => routes.attached(connection, event),
            "Target.detachedFromTarget" => routes.detached(connection, text(&params["sessionId"])),
            "Fetch.requestPaused" if is_answer(params) => routes.answered(connection, params),
            "Fetch.requestPaused" => routes.paused(connection, params),
            "Fetch.authRequired" => routes.challenged(connection, params),
            "Browser.downloadWillBegin" | "Browser.downloadProgress" => {
                routes.downloading(connection, params)
            }
            "Runtime.bindingCalled" if params["name"] == socket_guard::QUESTION => {
                let shared = routes.sessions.get(&event.session).map(|(shared, _)| shared);
                if let Some(traffic) = shared.and_then(|shared| shared.traffic.get()) {
                    socket_guard::answer(connection, traffic, event);
                }
                None
            }
            _ => routes.sessions.get(&event.session).map(|(shared, _)| {
                let mut state = shared.state();
                if !overhear(shared, &state, event) {
                    on_frame_event(&mut state, shared.traffic.get(), connection, event);
                }
                if let Some(traffic) = shared.traffic.get().filter(|_| !state.is_restoring) {
                    on_run_event(&mut state, traffic, event);
                }
                shared.clone()
            }),
        };
        concerned.inspect(|shared| shared.changed.notify_waiters());
    }
}

impl Routes {
    fn owner(&self, source: &Value) -> Option<Arc<Shared>> {
        self.contexts.values().find(|shared| shared.state().sources.contains(text(source))).cloned()
    }

    /// The pages are still there, and attach again under new sessions.
    fn reconnected(&mut self, connection: &Connection) -> Option<Arc<Shared>> {
        self.sessions.clear();
        let shared = self.contexts.values().next().cloned();
        if let Some(shared) = &shared {
            let mut state = shared.state();
            state
                .frames
                .values_mut()
                .for_each(|frame| (frame.world, frame.navigation) = (None, None));
            state.was_cut_off = true;
            state.was_unguarded |= shared.traffic.get().is_some_and(|it| it.lock().lose_sight());
        }
        oversight()
            .into_iter()
            .for_each(|(method, params)| connection.send(BROWSER, method, params));
        connection.abandon_all();
        shared
    }

    fn attached(&mut self, connection: &Connection, event: &Message) -> Option<Arc<Shared>> {
        let (session, target) = (text(&event.params["sessionId"]), &event.params["targetInfo"]);
        let (id, kind) = (text(&target["targetId"]), text(&target["type"]));
        let parent = self.sessions.get(&event.session).map(|(shared, _)| shared);
        let is_new = !self.strangers.contains(id) && !text(&target["url"]).starts_with("chrome");
        let own = self.contexts.get(text(&target["browserContextId"]));
        // In a person's own browser, a tab that they open themselves is none of ours.
        let is_ours = |shared: &&Arc<Shared>| {
            let state = shared.state();
            !state.is_a_guest
                || state.sources.is_empty() && kind == "page"
                || state.sources.contains(text(&target["openerId"]))
        };
        let shared =
            parent.or(own).or(self.contexts.get("").filter(|_| is_new).filter(is_ours)).cloned();
        if shared.is_none() && self.is_remote {
            self.strangers.insert(id.to_owned());
        }
        if let Some(shared) = &shared {
            self.sessions.insert(session.to_owned(), (shared.clone(), id.to_owned()));
            let mut state = shared.state();
            state.sources.insert(id.to_owned());
            if let Some(traffic) = shared.traffic.get().filter(|_| kind.ends_with("worker")) {
                traffic.lock().worker_started(id);
                if kind == "worker" {
                    connection.send(session, "Network.enable", json!({ "maxTotalBufferSize": 0 }));
                }
                equip_worker(connection, session, shared);
                state.workers.push(session.to_owned());
            }
            if kind == "page" || kind == "iframe" {
                let frame = state.frames.entry(id.to_owned()).or_default();
                (frame.session, frame.world) = (session.to_owned(), None);
                // A popup is on its way to its address before it can tell us so.
                frame.navigation =
                    target.get("openerId").map(|_| Navigation::Requested(Instant::now()));
                if !frame.url.is_empty() && kind == "page" {
                    text(&target["url"]).clone_into(&mut frame.url);
                }
                if kind == "page" && !state.tabs.iter().any(|tab| tab == id) {
                    state.tabs.push(id.to_owned());
                }
                equip(connection, session, shared, kind == "page");
            }
        }
        connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
        shared
    }

    fn detached(&mut self, connection: &Connection, session: &str) -> Option<Arc<Shared>> {
        connection.abandon(session);
        let (shared, target) = self.sessions.remove(session)?;
        let mut state = shared.state();
        state.frames.retain(|_, frame| frame.session != session);
        state.workers.retain(|worker| worker != session);
        state.tabs.retain(|tab| *tab != target);
        // When a popup closes, a person is back at the tab that they came from.
        if state.tab == target {
            state.tab = state.tabs.last().cloned().unwrap_or_default();
        }
        drop(state);
        shared.traffic.get().inspect(|traffic| traffic.lock().left(&target));
        Some(shared)
    }

    fn paused(&self, connection: &Connection, params: &Value) -> Option<Arc<Shared>> {
        let shared = self.owner(&params["frameId"]);
        // What belongs to no run has no rules to go by, and does not go, unless it is another's.
        let decided = shared
            .as_ref()
            .and_then(|shared| decide(&shared.state(), shared.traffic.get()?, params));
        let (method, mut reply) = decided.unwrap_or(match self.is_remote && shared.is_none() {
            true => ("Fetch.continueRequest", json!({})),
            false => ("Fetch.failRequest", json!({ "errorReason": "Aborted" })),
        });
        reply["requestId"] = params["requestId"].clone();
        connection.send(BROWSER, method, reply);
        shared
    }

    /// The page gets the answer to a write only when its ids are noted, as it may use them at once.
    fn answered(&self, connection: &Connection, params: &Value) -> Option<Arc<Shared>> {
        let (shared, id) =
            (self.owner(&params["frameId"]), json!({ "requestId": params["requestId"] }));
        let headers = params["responseHeaders"].as_array().into_iter().flatten();
        let is_json = |header: &Value| {
            text(&header["name"]).eq_ignore_ascii_case("content-type")
                && ["application/json", "application/graphql-response+json"]
                    .iter()
                    .any(|it| text(&header["value"]).starts_with(it))
        };
        let body = headers
            .into_iter()
            .any(is_json)
            .then(|| connection.call(BROWSER, "Fetch.getResponseBody", id.clone()));
        let (connection, owner) = (connection.clone(), shared.clone());
        let request = network_id(params).to_owned();
        tokio::spawn(async move {
            if let (Some(body), Some(traffic)) =
                (body, owner.as_ref().and_then(|it| it.traffic.get()))
                && let Ok(reply) = body.await
            {
                let bytes = STANDARD.decode(text(&reply["body"])).unwrap_or_default();
                traffic.lock().note_answer(&request, &String::from_utf8_lossy(&bytes));
            }
            connection.send(BROWSER, "Fetch.continueRequest", id);
        });
        shared
    }

    fn challenged(&mut self, connection: &Connection, params: &Value) -> Option<Arc<Shared>> {
        const REMEMBERED: usize = 500;
        let asker =
            (text(&params["requestId"]).to_owned(), params["authChallenge"]["source"] == "Proxy");
        let shared =
            self.owner(&params["frameId"]).filter(|_| !self.authenticated.contains(&asker));
        let owner = self.owner(&params["frameId"]);
        let (is_anothers, is_attended) =
            (owner.is_none(), owner.is_some_and(|it| it.listener.get().is_some()));
        let login = shared.as_ref().and_then(|shared| {
            let (mut traffic, url) =
                (shared.traffic.get()?.lock(), Url::parse(text(&params["request"]["url"])).ok()?);
            if asker.1 {
                return credentials(traffic.access.proxy.as_ref()?);
            }
            let login = traffic
                .access
                .basic_auth
                .clone()
                .filter(|_| traffic.rules.hosts.lists_url(&url))?;
            traffic.authenticated(&url);
            Some(login)
        });
        let answer = match login {
            Some((username, password)) => {
                json!({ "response": "ProvideCredentials", "username": username, "password": password })
            }
            // A provider answers for its own proxy, and a person for themselves.
            None if self.is_remote && (asker.1 || is_anothers) || is_attended => {
                json!({ "response": "Default" })
            }
            None => json!({ "response": "CancelAuth" }),
        };
        connection.send(
            BROWSER,
            "Fetch.continueWithAuth",
            json!({ "requestId": asker.0, "authChallengeResponse": answer }),
        );
        self.authenticated.insert(0, asker);
        self.authenticated.truncate(REMEMBERED);
        shared
    }

    fn downloading(&self, connection: &Connection, params: &Value) -> Option<Arc<Shared>> {
        // It becomes a file's name.
        let id = params["guid"].as_str().filter(|id| !id.contains(['/', '.']))?;
        if let Some(shared) = self.owner(&params["frameId"]) {
            let (name, url) =
                (text(&params["suggestedFilename"]).to_owned(), text(&params["url"]).to_owned());
            let _ = shared
                .listener
                .get()
                .map(|it| it.sender.send(Heard::Browser(BrowserDeed::Download)));
            let mut state = shared.state();
            state.downloads.push(DownloadState {
                id: id.to_owned(),
                name,
                url,
                ended: None,
                is_too_large: false,
            });
            state
                .frames
                .entry(text(&params["frameId"]).to_owned())
                .and_modify(|frame| frame.navigation = None);
            drop(state);
            return Some(shared);
        }
        self.contexts.iter().find_map(|(context, shared)| {
            let mut state = shared.state();
            let download = state.downloads.iter_mut().find(|download| download.id == id)?;
            download.ended =
                (params["state"] != "inProgress").then(|| params["state"] == "completed");
            let is_over = |size: &str| {
                params[size].as_f64().is_some_and(|bytes| bytes > MOST_DOWNLOAD_BYTES as f64)
            };
            if is_over("totalBytes") || is_over("receivedBytes") {
                (download.is_too_large, download.ended) = (true, Some(false));
                connection.send(
                    BROWSER,
                    "Browser.cancelDownload",
                    json!({ "guid": id, "browserContextId": context }),
                );
            }
            Some(shared.clone())
        })
    }
}

fn is_answer(paused: &Value) -> bool {
    paused.get("responseStatusCode").or(paused.get("responseErrorReason")).is_some()
}

pub(super) fn kind_of(state: &State, resource: &Value, frame: &Value) -> RequestKind {
    match text(resource) {
        "Document" if state.tabs.iter().any(|tab| frame == tab) => RequestKind::Page,
        "Document" => RequestKind::Frame,
        "XHR" | "Fetch" => RequestKind::Fetch,
        "Script" => RequestKind::Script,
        "Stylesheet" => RequestKind::Style,
        _ => RequestKind::Other,
    }
}

/// The id by which the events of the network know a paused request.
fn network_id(params: &Value) -> &str {
    params["networkId"].as_str().unwrap_or(text(&params["requestId"]))
}

/// The command that lets a paused request go on. Nothing if it may not.
fn decide(state: &State, traffic: &SharedTraffic, params: &Value) -> Option<(&'static str, Value)> {
    if state.is_restoring {
        let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
        return Some((
            "Fetch.fulfillRequest",
            json!({ "responseCode": 200, "responseHeaders": headers, "body": "" }),
        ));
    }
    let request = &params["request"];
    let url = Url::parse(text(&request["url"])).ok()?;
    let id = network_id(params);
    let kind = kind_of(state, &params["resourceType"], &params["frameId"]);
    let parts = request["postDataEntries"].as_array().into_iter().flatten();
    let body: Vec<u8> =
        parts.flat_map(|part| STANDARD.decode(text(&part["bytes"])).unwrap_or_default()).collect();
    let mut headers: Vec<(&str, &str)> = request["headers"]
        .as_object()?
        .iter()
        .map(|(name, value)| (name.as_str(), text(value)))
        .collect();
    // Every browser sends these, and a weak password such as "gzip" must not stop the page.
    let is_standard = |name: &str| {
        ["accept", "user-agent", "sec-", "content-type", "origin"]
            .iter()
            .any(|start| name.to_lowercase().starts_with(start))
    };
    let chosen: Vec<_> = headers.iter().copied().filter(|(name, _)| !is_standard(name)).collect();
    let mut traffic = traffic.lock();
    let outgoing = Outgoing { id, method: text(&request["method"]), url: &url, kind };
    let body = match body.is_empty() && request["hasPostData"] == true {
        true => UNSEEN_BODY.into(),
        false => String::from_utf8_lossy(&body),
    };
    if traffic.refuse(&outgoing, &chosen, &body).is_some() {
        return None;
    }
    let mut added = traffic.access.headers.clone();
    // Across origins, one more header would need the other side's consent.
    let header = |wanted: &str| headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let is_cross_origin = !matches!(kind, RequestKind::Page | RequestKind::Frame)
        && header("origin").is_some_and(|(_, from)| *from != url.origin().ascii_serialization());
    if !is_cross_origin && header("traceparent").is_none() {
        added.extend(traffic.traceparent.clone().map(|value| ("traceparent".to_owned(), value)));
    }
    let mut reply =
        if traffic.wants_answer(id) { json!({ "interceptResponse": true }) } else { json!({}) };
    if added.is_empty() || !traffic.rules.hosts.lists_url(&url) {
        return Some(("Fetch.continueRequest", reply));
    }
    if added.iter().any(|(_, value)| traffic.secrets.appear_in(value)) {
        traffic.authenticated(&url);
    }
    headers.retain(|(name, _)| !added.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)));
    headers.extend(added.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let headers: Vec<Value> =
        headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    reply["headers"] = headers.into();
    Some(("Fetch.continueRequest", reply))
}
