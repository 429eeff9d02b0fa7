//! The DevTools protocol over a WebSocket, made to look like a pipe. Its address is a secret, and is
//! in no error.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::{SinkExt, StreamExt};
use reqwest::{Client, StatusCode, Upgraded};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use crate::browser::events::RECONNECTED;

const DEADLINE: Duration = Duration::from_secs(20);
/// Providers close a connection that is silent, and only an answer shows that it still stands.
const PING_PACE: Duration = Duration::from_secs(10);
const RECONNECT_PAUSES_MS: [u64; 3] = [0, 500, 2000];
const MOST_RECONNECTS: usize = 5;
const MOST_MESSAGE_BYTES: usize = 256 << 20;

pub struct Socket {
    url: Url,
    stream: WebSocketStream<Upgraded>,
}

impl Socket {
    /// An http address is asked for its WebSocket.
    pub async fn open(client: &Client, url: Url) -> Result<Self> {
        if url.scheme().starts_with("ws") {
            return Self::connect(url).await;
        }
        let mut asked = url.clone();
        asked.set_path(&format!("{}/json/version", url.path().trim_end_matches('/')));
        let version = async {
            client.get(asked).timeout(DEADLINE).send().await?.error_for_status()?.json().await
        };
        let version: Value = version.await.map_err(reqwest::Error::without_url)?;
        let found = version["webSocketDebuggerUrl"].as_str().and_then(|url| Url::parse(url).ok());
        let mut found = found.context("it names no WebSocket")?;
        // Behind a proxy, a browser names an address that is good only on its own machine.
        let is_inward = ["localhost", "127.0.0.1", "0.0.0.0"].map(Some).contains(&found.host_str());
        if is_inward || found.host_str() == url.host_str() {
            let scheme = if url.scheme() == "https" { "wss" } else { "ws" };
            let mut outward =
                Url::parse(&format!("{scheme}{}", &url[url::Position::AfterScheme..]))?;
            outward.set_path(found.path());
            outward.set_query(found.query().or(url.query()));
            found = outward;
        }
        Self::connect(found).await
    }

    /// Through the HTTP client, which knows `HTTPS_PROXY`. No proxy passes a plain upgrade on.
    async fn connect(url: Url) -> Result<Self> {
        let builder = Client::builder().http1_only().redirect(reqwest::redirect::Policy::none());
        let client = if url.scheme() == "wss" { builder } else { builder.no_proxy() }.build()?;
        let request = client
            .get(url.as_str().replacen("ws", "http", 1))
            .header("connection", "Upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key());
        let answer = timeout(DEADLINE, request.send()).await.context("it does not answer")?;
        let answer = answer.map_err(reqwest::Error::without_url)?;
        let status = answer.status();
        ensure!(status == StatusCode::SWITCHING_PROTOCOLS, "it answered {status}");
        let most = Some(MOST_MESSAGE_BYTES);
        let limits = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        let upgraded = answer.upgrade().await.map_err(reqwest::Error::without_url)?;
        let stream = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(limits)).await;
        Ok(Self { stream, url })
    }

    /// One command, while nothing is being carried.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        const ID: u32 = 2_000_000_000;
        let calling = async {
            let command = json!({ "id": ID, "method": method, "params": params });
            self.stream.send(command.to_string().into()).await?;
            while let Some(message) = self.stream.next().await {
                let data = message?.into_data();
                let reply: Value = serde_json::from_slice(&data).unwrap_or_default();
                if reply["id"] == ID {
                    return Ok(reply);
                }
            }
            bail!("it closed the connection")
        };
        timeout(DEADLINE, calling).await.context("it does not answer")?
    }

    /// Until the pipe closes, or the browser cannot be reached again.
    pub async fn carry(&mut self, pipe: UnixStream) -> Result<()> {
        let (reader, mut writer) = pipe.into_split();
        let (mut commands, mut reconnects) = (BufReader::new(reader).split(0), 0);
        let (mut pings, mut heard) = (tokio::time::interval(PING_PACE), Instant::now());
        loop {
            let stands = tokio::select! {
                command = commands.next_segment() => {
                    let Some(command) = command? else { return Ok(()) };
                    self.send(String::from_utf8(command)?).await
                }
                message = self.stream.next() => match message {
                    Some(Ok(Message::Text(text))) => {
                        heard = Instant::now();
                        writer.write_all(&[text.as_bytes(), &[0]].concat()).await?;
                        true
                    }
                    Some(Ok(Message::Close(_)) | Err(_)) | None => false,
                    Some(Ok(_)) => true,
                },
                _ = pings.tick() => {
                    let ping = json!({ "id": 0, "method": "Browser.getVersion" });
                    heard.elapsed() < PING_PACE * 3 && self.send(ping.to_string()).await
                }
            };
            if !stands {
                (reconnects, heard) = (reconnects + 1, Instant::now());
                ensure!(reconnects <= MOST_RECONNECTS, "the connection keeps breaking");
                self.reconnect().await?;
                writer
                    .write_all(format!("{}\0", json!({ "method": RECONNECTED })).as_bytes())
                    .await?;
            }
        }
    }

    async fn send(&mut self, text: String) -> bool {
        matches!(timeout(DEADLINE, self.stream.send(text.into())).await, Ok(Ok(())))
    }

    async fn reconnect(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for pause in RECONNECT_PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            outcome = Self::connect(self.url.clone()).await.map(|fresh| *self = fresh);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}
