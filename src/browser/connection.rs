//! The DevTools protocol over a pipe: JSON messages, each ended by a NUL. A browser on a pipe
//! opens no port, and exits when we do, however we do.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// The browser itself, not one of its pages.
pub const BROWSER: &str = "";
/// For calls that the browser answers without waiting for a page's scripts.
const BROWSER_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    calls: Arc<Mutex<Calls>>,
    pub closed: CancellationToken,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, (String, oneshot::Sender<Result<Value, CallError>>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("the browser has gone")]
    Closed,
    #[error("the browser does not answer")]
    Silent,
    #[error("the page has closed")]
    Detached,
    #[error("the browser refused a command: {0}")]
    Rejected(String),
}

#[derive(Deserialize)]
pub struct Message {
    id: Option<u64>,
    #[serde(default)]
    pub method: String,
    #[serde(default, rename = "sessionId")]
    pub session: String,
    #[serde(default, alias = "result")]
    pub params: Value,
    error: Option<Value>,
}

impl Connection {
    /// `on_event` runs before any later reply is delivered, so a caller that has its reply also
    /// sees every event that came before it.
    pub fn open(pipe: UnixStream, on_event: impl Fn(&Self, Message) + Send + 'static) -> Self {
        let (reader, mut writer) = pipe.into_split();
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let connection = Self { outgoing, calls: Arc::default(), closed: CancellationToken::new() };
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, 64).await > 0
                && writer.write_all(&batch.concat()).await.is_ok()
            {
                batch.clear();
            }
        });
        let this = connection.clone();
        tokio::spawn(async move {
            let _closes_even_on_a_panic = this.closed.clone().drop_guard();
            let mut messages = BufReader::with_capacity(1 << 16, reader).split(0);
            while let Ok(Some(bytes)) = messages.next_segment().await {
                match decode(&bytes) {
                    Ok(message) if message.id.is_some() => this.deliver(message),
                    Ok(event) => on_event(&this, event),
                    Err(error) => {
                        tracing::warn!(%error, "the browser sent a message that cannot be read")
                    }
                }
            }
        });
        connection
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&self, session: &str, method: &str, params: Value) {
        self.submit(session, method, params, None);
    }

    /// Sends at once, so that several commands can be under way. The caller sets the deadline.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, CallError>> + use<> {
        let (sender, reply) = oneshot::channel();
        self.submit(session, method, params, Some(sender));
        let closed = self.closed.clone();
        async move {
            closed
                .run_until_cancelled(reply)
                .await
                .ok_or(CallError::Closed)?
                .unwrap_or(Err(CallError::Detached))
        }
    }

    pub async fn ask_browser(&self, method: &str, params: Value) -> Result<Value, CallError> {
        tokio::time::timeout(BROWSER_DEADLINE, self.call(BROWSER, method, params))
            .await
            .unwrap_or(Err(CallError::Silent))
    }

    /// Ends the calls of a session that will never answer them.
    pub fn abandon(&self, session: &str) {
        self.calls().waiting.retain(|_, (waiting, _)| waiting != session);
    }

    /// Ends every call, as the connection has been made anew.
    pub fn abandon_all(&self) {
        self.calls().waiting.clear();
    }

    fn calls(&self) -> std::sync::MutexGuard<'_, Calls> {
        self.calls.lock().expect("no panic holds this lock")
    }

    fn submit(
        &self,
        session: &str,
        method: &str,
        params: Value,
        reply: Option<oneshot::Sender<Result<Value, CallError>>>,
    ) {
        let mut calls = self.calls();
        calls.last_id += 1;
        let id = calls.last_id;
        calls.waiting.extend(reply.map(|reply| (id, (session.to_owned(), reply))));
        let mut command = json!({ "id": id, "method": method });
        command["params"] = params;
        if session != BROWSER {
            command["sessionId"] = session.into();
        }
        let mut bytes = command.to_string().into_bytes();
        bytes.push(0);
        let _ = self.outgoing.send(bytes);
    }

    fn deliver(&self, reply: Message) {
        if let Some((_, caller)) = reply.id.and_then(|id| self.calls().waiting.remove(&id)) {
            let rejection =
                reply.error.map(|error| CallError::Rejected(text(&error["message"]).to_owned()));
            let _ = caller.send(rejection.map_or(Ok(reply.params), Err));
        }
    }
}

/// A page's text may hold half of a surrogate pair, which JSON can carry and Rust cannot.
fn decode(bytes: &[u8]) -> serde_json::Result<Message> {
    static ESCAPE: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
        let pattern = r"(?i-u)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..";
        regex::bytes::Regex::new(pattern).expect("a valid pattern")
    });
    let repair = |found: &regex::bytes::Captures| {
        found.get(1).map_or(&br"\ufffd"[..], |whole| whole.as_bytes()).to_vec()
    };
    serde_json::from_slice(bytes)
        .or_else(|_| serde_json::from_slice(&ESCAPE.replace_all(bytes, repair)))
}

/// A field that is absent reads as empty.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
