//! The DevTools protocol over a WebSocket, made to look like a pipe. Its address is a secret, and is
//! in no error.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use url::Url;

use crate::browser::events::RECONNECTED;
use crate::browser::proxy::credentials;

const DEADLINE: Duration = Duration::from_secs(20);
/// Providers close a connection that is silent, and only an answer shows that it still stands.
const PING_PACE: Duration = Duration::from_secs(10);
const RECONNECT_PAUSES_MS: [u64; 3] = [0, 500, 2000];
const MOST_RECONNECTS: usize = 5;
const MOST_MESSAGE_BYTES: usize = 256 << 20;

pub struct Socket {
    url: Url,
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
}

impl Socket {
    /// An http address is asked for its WebSocket.
    pub async fn open(client: &reqwest::Client, url: Url) -> Result<Self> {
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

    async fn connect(url: Url) -> Result<Self> {
        let mut request = url.as_str().into_client_request().map_err(plainly)?;
        if let Some((user, password)) = credentials(&url) {
            let login = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
            request.headers_mut().insert("authorization", login.parse()?);
        }
        let most = Some(MOST_MESSAGE_BYTES);
        let limits = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        let connecting = tokio_tungstenite::connect_async_with_config(request, Some(limits), true);
        let connected = timeout(DEADLINE, connecting).await.context("it does not answer")?;
        Ok(Self { stream: connected.map_err(plainly)?.0, url })
    }

    /// One command, while nothing is being carried.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        const ID: u32 = 2_000_000_000;
        let calling = async {
            let command = json!({ "id": ID, "method": method, "params": params });
            self.stream.send(command.to_string().into()).await.map_err(plainly)?;
            while let Some(message) = self.stream.next().await {
                let data = message.map_err(plainly)?.into_data();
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
                anyhow::ensure!(reconnects <= MOST_RECONNECTS, "the connection keeps breaking");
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

fn plainly(error: Error) -> anyhow::Error {
    match error {
        Error::Http(answer) => anyhow!("it answered {}", answer.status()),
        Error::Url(_) | Error::HttpFormat(_) => anyhow!("its address is no WebSocket's"),
        error => anyhow!("{error}"),
    }
}
