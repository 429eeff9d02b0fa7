//! A stand-in for the six providers of browsers, each below its own name. A session is a real
//! Chromium, which is reached over `wss://`.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use futures::{SinkExt, StreamExt};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};
use tokio::sync::Notify;

use super::{Site, behind_tls, chromium};

/// The name, the header of the key, the path of the sessions, and how one is released.
pub const PROVIDERS: [(&str, &str, &str, &str); 6] = [
    ("browserbase", "x-bb-api-key", "v1/sessions", "POST ID"),
    ("kernel", "authorization", "browsers", "DELETE ID"),
    ("steel", "steel-api-key", "v1/sessions", "POST ID/release"),
    ("hyperbrowser", "x-api-key", "api/session", "PUT ID/stop"),
    ("browser-use", "x-browser-use-api-key", "browsers", "PATCH ID"),
    ("anchor", "anchor-api-key", "v1/sessions", "DELETE ID"),
];

pub struct Providers {
    /// As in `https://127.0.0.1:40001/`.
    pub url: String,
    /// The certificate's authority, as PEM.
    pub authority: NamedTempFile,
    shared: Arc<Shared>,
    _site: Site,
}

#[derive(Default)]
struct Shared {
    books: Mutex<Books>,
    cut: Notify,
}

#[derive(Default)]
struct Books {
    address: String,
    sessions: HashMap<String, Session>,
    calls: Vec<Call>,
    refusal: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// As in `POST /steel/v1/sessions/ID/release`.
    pub line: String,
    pub body: Value,
}

struct Session {
    socket: String,
    /// Some providers end a session with its connection, unless they are asked not to.
    outlives_connection: bool,
    group: Pid,
    _profile: TempDir,
}

impl Providers {
    pub const KEY: &str = "key-of-the-provider-5f2a";
    /// It is in each session's address.
    pub const TICKET: &str = "ticket-to-the-browser-9c41";

    pub async fn open() -> Self {
        let shared = Arc::<Shared>::default();
        let routes = Router::new()
            .route("/connect/{id}", get(connect))
            .route("/connect/{id}/json/version", get(version))
            .route("/{provider}/{*path}", any(answer));
        let site = Site::serve(routes.with_state(shared.clone())).await;
        let port = site.url.rsplit(':').next().unwrap().parse().unwrap();
        let ((url, pem), authority) =
            (behind_tls(port, "127.0.0.1").await, NamedTempFile::new().unwrap());
        std::fs::write(&authority, pem).unwrap();
        shared.books.lock().unwrap().address = url.replace("https", "wss");
        Self { url, authority, shared, _site: site }
    }

    /// An entry of the settings' `browsers`, without its braces.
    pub fn keys(&self, provider: &str) -> String {
        format!("provider: {provider}, url: '{}{provider}', key: {}", self.url, Self::KEY)
    }

    /// The address of a browser that belongs to no provider.
    pub async fn plain_browser(&self) -> String {
        start(&self.shared, true).await.1
    }

    /// Those since the last call that had the right key.
    pub fn calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.shared.books.lock().unwrap().calls)
    }

    pub fn running(&self) -> usize {
        self.shared.books.lock().unwrap().sessions.len()
    }

    /// What each create is answered with from now on.
    pub fn refuse(&self, status: u16) {
        self.shared.books.lock().unwrap().refusal = Some(status);
    }

    pub fn cut_connections(&self) {
        self.shared.cut.notify_waiters();
    }
}

impl Drop for Providers {
    fn drop(&mut self) {
        self.shared.books.lock().unwrap().sessions.clear();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = kill_process_group(self.group, Signal::KILL);
    }
}

/// Gives the session's id and address.
async fn start(shared: &Shared, outlives_connection: bool) -> (String, String) {
    let profile = tempfile::tempdir().unwrap();
    let mut command = tokio::process::Command::new(chromium());
    command.args(["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0"]);
    command.args(["--disable-background-networking", "--disable-component-update", "about:blank"]);
    command.arg(format!("--user-data-dir={}", profile.path().display())).process_group(0);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let group = Pid::from_raw(child.id().unwrap().cast_signed()).unwrap();
    let socket = loop {
        let text = std::fs::read_to_string(profile.path().join("DevToolsActivePort"));
        if let Some((port, path)) = text.unwrap_or_default().split_once('\n') {
            break format!("ws://127.0.0.1:{port}{path}");
        }
        assert_eq!(child.try_wait().unwrap(), None, "Chromium did not start");
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    };
    let id = format!("session-{group}");
    let mut books = shared.books.lock().unwrap();
    let session = Session { socket, outlives_connection, group, _profile: profile };
    books.sessions.insert(id.clone(), session);
    let address = format!("{}connect/{id}?ticket={}", books.address, Providers::TICKET);
    (id, address)
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Path((provider, path)): Path<(String, String)>,
    method: Method,
    headers: HeaderMap,
    body: String,
) -> Response {
    let (_, header, sessions, release) = PROVIDERS.into_iter().find(|it| it.0 == provider).unwrap();
    let key =
        format!("{}{}", if header == "authorization" { "Bearer " } else { "" }, Providers::KEY);
    if headers.get(header).is_none_or(|given| *given != key) {
        return (StatusCode::UNAUTHORIZED, Json(json!({ "message": "bad key" }))).into_response();
    }
    let body: Value = serde_json::from_str(&body).unwrap_or_default();
    let id = path.split('/').find(|part| part.starts_with("session-")).unwrap_or("session-");
    let line = format!("{method} /{provider}/{}", path.replace(id, "ID"));
    let refusal = {
        let mut books = shared.books.lock().unwrap();
        books.calls.push(Call { line: line.clone(), body: body.clone() });
        if line == release.replace(' ', &format!(" /{provider}/{sessions}/")) {
            books.sessions.remove(id);
            return Json(json!({})).into_response();
        }
        books.refusal.or((line != format!("POST /{provider}/{sessions}")).then_some(404))
    };
    if let Some(status) = refusal {
        let message =
            format!("{} has no room at wss://pool.test/{}", Providers::KEY, Providers::TICKET);
        return (StatusCode::from_u16(status).unwrap(), message).into_response();
    }
    let (id, url) = start(&shared, provider != "browserbase" || body["keepAlive"] == true).await;
    Json(match provider.as_str() {
        "browserbase" => json!({ "id": id, "connectUrl": url }),
        "kernel" => json!({ "session_id": id, "cdp_ws_url": url }),
        "steel" => json!({ "id": id, "websocketUrl": format!("{url}&steel") }),
        "hyperbrowser" => json!({ "id": id, "wsEndpoint": url }),
        "browser-use" => json!({ "id": id, "cdpUrl": url.replace("wss:", "https:") }),
        _ => json!({ "data": { "id": id, "cdp_url": url } }),
    })
    .into_response()
}

async fn version(Path(id): Path<String>) -> Json<Value> {
    Json(json!({ "webSocketDebuggerUrl": format!("ws://localhost/connect/{id}") }))
}

async fn connect(
    State(shared): State<Arc<Shared>>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    upgrade: WebSocketUpgrade,
) -> Response {
    let query = query.unwrap_or_default();
    let is_allowed = query.contains(Providers::TICKET)
        && (!query.contains("steel") || query.contains(&format!("apiKey={}", Providers::KEY)));
    let socket = shared.books.lock().unwrap().sessions.get(&id).map(|it| it.socket.clone());
    let Some(socket) = socket.filter(|_| is_allowed) else {
        return StatusCode::FORBIDDEN.into_response();
    };
    upgrade.on_upgrade(async move |client| {
        tokio::select! { _ = relay(client, &socket) => {}, () = shared.cut.notified() => {} }
        shared
            .books
            .lock()
            .unwrap()
            .sessions
            .retain(|own, it| *own != id || it.outlives_connection);
    })
}

async fn relay(mut client: WebSocket, socket: &str) -> Option<()> {
    let mut browser =
        tokio_tungstenite::connect_async_with_config(socket, None, true).await.ok()?.0;
    loop {
        tokio::select! {
            command = client.recv() => browser.send(command?.ok()?.to_text().ok()?.into()).await.ok()?,
            event = browser.next() => client.send(Message::text(event?.ok()?.to_text().ok()?)).await.ok()?,
        }
    }
}
