//! Takes the browser's events to the context that they concern, and answers those that the
//! browser waits on: new targets, paused requests, dialogs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::connection::{BROWSER, Connection, Message, text};
use super::context::equip;
use super::files::MOST_DOWNLOAD_BYTES;
use super::page::WORLD;
use super::proxy::credentials;
use super::screen::on_picture;
use super::state::{DownloadState, Navigation, Shared, State};
use super::traffic::{Outgoing, SharedTraffic};
use crate::run::RequestKind;

const MOST_CONSOLE_LINES: usize = 200;
const CONSOLE_LINE_CHARACTERS: usize = 1000;

#[derive(Default)]
pub struct Router(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    contexts: HashMap<String, Arc<Shared>>,
    /// The context and the target of each session.
    sessions: HashMap<String, (Arc<Shared>, String)>,
    /// Requests that were given credentials once. A second try could lock the account.
    authenticated: Vec<(String, bool)>,
}

impl Router {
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
            "Target.attachedToTarget" => routes.attached(connection, event),
            "Target.detachedFromTarget" => routes.detached(connection, text(&params["sessionId"])),
            "Fetch.requestPaused" => routes.paused(connection, params),
            "Fetch.authRequired" => routes.challenged(connection, params),
            "Browser.downloadWillBegin" | "Browser.downloadProgress" => {
                routes.downloading(connection, params)
            }
            "Page.screencastFrame" => {
                routes.sessions.get(&event.session).and_then(|(shared, _)| {
                    on_picture(connection, &event.session, shared, params);
                    None
                })
            }
            _ => routes.sessions.get(&event.session).map(|(shared, _)| {
                let mut state = shared.state();
                on_frame_event(&mut state, shared.traffic.get(), connection, event);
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

    fn attached(&mut self, connection: &Connection, event: &Message) -> Option<Arc<Shared>> {
        let (session, target) = (text(&event.params["sessionId"]), &event.params["targetInfo"]);
        let (id, kind) = (text(&target["targetId"]), text(&target["type"]));
        let parent = self.sessions.get(&event.session).map(|(shared, _)| shared);
        let shared =
            parent.or_else(|| self.contexts.get(text(&target["browserContextId"]))).cloned();
        if let Some(shared) = &shared {
            self.sessions.insert(session.to_owned(), (shared.clone(), id.to_owned()));
            let mut state = shared.state();
            state.sources.insert(id.to_owned());
            if kind == "page" || kind == "iframe" {
                let frame = state.frames.entry(id.to_owned()).or_default();
                (frame.session, frame.world) = (session.to_owned(), None);
                // A popup is on its way to its address before it can tell us so.
                frame.navigation =
                    target.get("openerId").map(|_| Navigation::Requested(Instant::now()));
                state.tabs.extend((kind == "page").then(|| id.to_owned()));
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
        // What belongs to no run has no rules to go by, and does not go.
        let decided = shared
            .as_ref()
            .and_then(|shared| decide(&shared.state(), shared.traffic.get()?, params));
        let (method, mut reply) =
            decided.unwrap_or(("Fetch.failRequest", json!({ "errorReason": "Aborted" })));
        reply["requestId"] = params["requestId"].clone();
        connection.send(BROWSER, method, reply);
        shared
    }

    fn challenged(&mut self, connection: &Connection, params: &Value) -> Option<Arc<Shared>> {
        const REMEMBERED: usize = 500;
        let asker =
            (text(&params["requestId"]).to_owned(), params["authChallenge"]["source"] == "Proxy");
        let shared =
            self.owner(&params["frameId"]).filter(|_| !self.authenticated.contains(&asker));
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
        let id = text(&params["guid"]);
        if let Some(shared) = self.owner(&params["frameId"]) {
            let (name, url) =
                (text(&params["suggestedFilename"]).to_owned(), text(&params["url"]).to_owned());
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

fn kind_of(state: &State, resource: &Value, frame: &Value) -> RequestKind {
    match text(resource) {
        "Document" if state.tabs.iter().any(|tab| frame == tab) => RequestKind::Page,
        "Document" => RequestKind::Frame,
        "XHR" | "Fetch" => RequestKind::Fetch,
        "Script" => RequestKind::Script,
        "Stylesheet" => RequestKind::Style,
        _ => RequestKind::Other,
    }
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
    let id = params["networkId"].as_str().unwrap_or(text(&params["requestId"]));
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
    let chosen: Vec<&str> =
        headers.iter().filter(|(name, _)| !is_standard(name)).map(|(_, value)| *value).collect();
    let mut traffic = traffic.lock();
    let outgoing = Outgoing { id, method: text(&request["method"]), url: &url, kind };
    if traffic.refuse(&outgoing, &String::from_utf8_lossy(&body), &chosen.join("\n")).is_some() {
        return None;
    }
    let added = traffic.access.headers.clone();
    if added.is_empty() || !traffic.rules.hosts.lists_url(&url) {
        return Some(("Fetch.continueRequest", json!({})));
    }
    if added.iter().any(|(_, value)| traffic.secrets.appear_in(value)) {
        traffic.authenticated(&url);
    }
    headers.retain(|(name, _)| !added.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)));
    headers.extend(added.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let headers: Vec<Value> =
        headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    Some(("Fetch.continueRequest", json!({ "headers": headers })))
}

fn on_frame_event(
    state: &mut State,
    traffic: Option<&SharedTraffic>,
    connection: &Connection,
    event: &Message,
) {
    let (params, session) = (&event.params, event.session.as_str());
    let id = [&params["frameId"], &params["frame"]["id"], &params["context"]["auxData"]["frameId"]];
    let id = id.into_iter().find_map(Value::as_str).unwrap_or_default();
    let left = || traffic.inspect(|traffic| traffic.lock().left(id));
    match (event.method.as_str(), state.frames.get_mut(id)) {
        ("Page.frameAttached", _) => {
            state.sources.insert(id.to_owned());
            session.clone_into(&mut state.frames.entry(id.to_owned()).or_default().session);
        }
        ("Page.frameDetached", _) if params["reason"] == "remove" => {
            state.frames.remove(id);
            left();
        }
        ("Runtime.executionContextCreated", _) if params["context"]["name"] == WORLD => {
            let frame = state.frames.entry(id.to_owned()).or_default();
            (frame.session, frame.world) = (session.to_owned(), params["context"]["id"].as_i64());
        }
        ("Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared", _) => {
            let ended = params["executionContextId"].as_i64();
            for frame in state.frames.values_mut().filter(|frame| frame.session == session) {
                frame.world.take_if(|world| ended.is_none_or(|ended| ended == *world));
            }
        }
        ("Page.frameRequestedNavigation", Some(frame)) if params["disposition"] == "currentTab" => {
            frame.navigation = Some(Navigation::Requested(Instant::now()));
        }
        ("Page.frameStartedNavigating", Some(frame))
            if !text(&params["navigationType"]).to_lowercase().ends_with("samedocument") =>
        {
            frame.navigation = Some(Navigation::Started);
            text(&params["loaderId"]).clone_into(&mut frame.loader);
        }
        ("Page.frameNavigated", Some(frame)) => {
            let new = &params["frame"];
            frame.url = format!(
                "{}{}",
                new["unreachableUrl"].as_str().unwrap_or(text(&new["url"])),
                text(&new["urlFragment"])
            );
            frame.status =
                traffic.and_then(|traffic| traffic.lock().find(text(&new["loaderId"]))?.status);
            (frame.is_unreachable, frame.navigation) = (new.get("unreachableUrl").is_some(), None);
            (state.is_settled, state.restless_since) = (false, None);
            left();
        }
        ("Page.navigatedWithinDocument", Some(frame)) => {
            text(&params["url"]).clone_into(&mut frame.url);
            frame.navigation.take_if(|navigation| matches!(navigation, Navigation::Requested(_)));
        }
        ("Page.frameStoppedLoading", Some(frame)) => {
            frame.navigation.take_if(|navigation| matches!(navigation, Navigation::Started));
        }
        ("Page.javascriptDialogOpening", _) => {
            // To stay on a page that asks "leave?" would undo the step that is leaving it.
            let accept =
                params["type"] == "beforeunload" || std::mem::take(&mut state.accepts_next_dialog);
            connection.send(
                session,
                "Page.handleJavaScriptDialog",
                json!({ "accept": accept, "promptText": text(&params["defaultPrompt"]) }),
            );
        }
        ("Page.fileChooserOpened", _) => {
            state.file_chooser =
                params["backendNodeId"].as_i64().map(|node| (session.to_owned(), node))
        }
        ("Input.dragIntercepted", _) => state.drag = Some(params["data"].clone()),
        ("Inspector.targetCrashed", _) => {
            state.has_crashed |= state
                .tabs
                .iter()
                .any(|tab| state.frames.get(tab).is_some_and(|frame| frame.session == session));
            connection.abandon(session);
        }
        _ => {}
    }
}

fn on_run_event(state: &mut State, traffic: &SharedTraffic, event: &Message) {
    let (params, id) = (&event.params, text(&event.params["requestId"]));
    let answered = |response: &Value| {
        let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        let mut headers = response["headers"].as_object().into_iter().flatten();
        let challenged = headers.any(|(name, _)| {
            ["cf-mitigated", "x-amzn-waf-action"].contains(&name.to_lowercase().as_str())
        });
        status.inspect(|status| {
            traffic.lock().answered(id, *status, text(&response["mimeType"]), challenged)
        });
    };
    let mut log = |line: String| {
        if state.console.len() >= MOST_CONSOLE_LINES {
            state.console.remove(0);
        }
        let beginning = crate::text::clip(&line, CONSOLE_LINE_CHARACTERS * 10);
        state.console.push(crate::text::clip(
            &traffic.lock().secrets.redact(&beginning),
            CONSOLE_LINE_CHARACTERS - 1,
        ));
    };
    match event.method.as_str() {
        "Runtime.consoleAPICalled" => {
            let shown = |arg: &Value| {
                arg["value"]
                    .as_str()
                    .or(arg["description"].as_str())
                    .map_or_else(|| arg["value"].to_string(), str::to_owned)
            };
            let args: Vec<String> =
                params["args"].as_array().into_iter().flatten().map(shown).collect();
            log(format!("{}: {}", text(&params["type"]), args.join(" ")));
        }
        "Runtime.exceptionThrown" => {
            log(format!("uncaught: {}", super::page::thrown(&params["exceptionDetails"])))
        }
        "Page.javascriptDialogOpening" => {
            log(format!("{} dialog: {}", text(&params["type"]), text(&params["message"])))
        }
        "Network.requestWillBeSent" => {
            answered(&params["redirectResponse"]);
            if let Some(url) = Url::parse(text(&params["request"]["url"]))
                .ok()
                .filter(|url| url.scheme().starts_with("http"))
            {
                let kind = kind_of(state, &params["type"], &params["frameId"]);
                let outgoing =
                    Outgoing { id, method: text(&params["request"]["method"]), url: &url, kind };
                traffic.lock().begun(&outgoing, text(&params["frameId"]));
            }
        }
        "Network.responseReceived" => answered(&params["response"]),
        "Network.loadingFinished" => traffic.lock().ended(id, None),
        "Network.loadingFailed" => {
            // One that the page called off, or that the browser's own rules stopped, is no outage.
            let is_failure = params["canceled"] != true
                && params.get("blockedReason").is_none()
                && params.get("corsErrorStatus").is_none();
            traffic.lock().ended(id, is_failure.then(|| text(&params["errorText"])));
            // A 204, a download or a refusal ends a navigation with no new document.
            if params["type"] == "Document" && params["canceled"] == true {
                let frames = state.frames.values_mut().filter(|frame| frame.loader == id);
                frames.for_each(|frame| frame.navigation = None);
            }
        }
        _ => {}
    }
}
