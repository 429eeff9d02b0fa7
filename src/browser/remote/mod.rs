//! Browsers that run elsewhere. Each run rents a session, which is released however the run ends,
//! and after a crash by the next process that looks.

mod provider;
mod socket;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use anyhow::{Context as _, Result};
use chrono::{TimeDelta, Utc};
use futures::future::BoxFuture;
use provider::Api;
use serde_json::json;
use socket::Socket;
use tempfile::NamedTempFile;
use tokio::net::UnixStream;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;
use url::Url;

use super::context::{Context, Persona};
use super::pool::{Browser, Host};
use super::traffic::SharedTraffic;
use crate::config::{Invalid, RemoteBrowser, Settings, suggest};
use crate::store::{Rental, Store};

const NOTE_PACE: Duration = Duration::from_secs(10);
/// A rental that has not been noted for this long has lost its process.
const ABANDONED: TimeDelta = TimeDelta::seconds(60);
/// By then the provider has ended it.
const FORGOTTEN: TimeDelta = TimeDelta::days(1);
const RELEASE_PAUSES_MS: [u64; 3] = [0, 500, 2000];
/// Longer than a create and its release.
const LAST_RELEASES: Duration = Duration::from_secs(90);

/// Each rental is a task of its own, so that dropping a run cannot skip its release.
static RENTALS: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

pub struct Remotes {
    browsers: BTreeMap<String, Option<RemoteBrowser>>,
    store: Store,
    holders: PathBuf,
    /// A locked file in `holders`, whose name stands for this process.
    holder: OnceLock<NamedTempFile>,
    client: OnceLock<reqwest::Client>,
}

/// What a run needs of its rental.
struct Rented {
    pipe: UnixStream,
    /// The one that was made for it in a browser which others may use. A provider's browser is the
    /// run's alone, and has the user's profile and proxy in its default context.
    context: Option<String>,
    ends_it: DropGuard,
}

/// For the end of the process.
pub async fn await_releases() {
    RENTALS.close();
    let _ = tokio::time::timeout(LAST_RELEASES, RENTALS.wait()).await;
}

/// A tab in the Chrome that has this debugging address. The tab stays when the context ends.
pub(super) async fn attach(address: &Url) -> Result<Context> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    let remedy = "start Chrome with --remote-debugging-port=9222 and a --user-data-dir";
    let socket = Socket::open(&client, address.clone()).await;
    let mut socket =
        socket.with_context(|| format!("no Chrome answers at that address ({remedy})"))?;
    let ((pipe, far_end), ended) = (UnixStream::pair()?, CancellationToken::new());
    let host = Host::Remote { _ends_it: ended.clone().drop_guard() };
    tokio::spawn(async move { ended.run_until_cancelled(socket.carry(far_end)).await });
    Context::as_a_guest(Arc::new(Browser::connect(pipe, host).await?)).await
}

impl Remotes {
    pub fn new(settings: &Settings, store: Store) -> Arc<Self> {
        let (browsers, holders) = (settings.browsers.clone(), settings.state.join("renters"));
        Arc::new(Self {
            browsers,
            store,
            holders,
            holder: OnceLock::new(),
            client: OnceLock::new(),
        })
    }

    /// Whether it runs elsewhere. An error if it is unknown, or lacks its key or address.
    pub fn check(&self, name: &str) -> Result<bool, Invalid> {
        let Some(browser) = self.find(name)? else { return Ok(false) };
        if Api::of(name, browser)?.is_none() {
            address(name, browser)?;
        }
        Ok(true)
    }

    pub async fn context(
        self: &Arc<Self>,
        name: &str,
        traffic: &SharedTraffic,
        persona: &Persona,
    ) -> Result<Context> {
        if self.holder.get().is_none() {
            std::fs::create_dir_all(&self.holders)?;
            let file =
                tempfile::Builder::new().prefix("").rand_bytes(16).tempfile_in(&self.holders)?;
            file.as_file().lock()?;
            let _ = self.holder.set(file);
            let remotes = self.clone();
            RENTALS.spawn(async move { remotes.release_abandoned().await });
        }
        let (remotes, own_name, (ready, rented)) =
            (self.clone(), name.to_owned(), oneshot::channel());
        RENTALS.spawn(async move { remotes.rent(&own_name, ready).await });
        let opening = async {
            let Rented { pipe, context, ends_it } = rented.await??;
            let browser = Browser::connect(pipe, Host::Remote { _ends_it: ends_it }).await?;
            Context::in_remote(Arc::new(browser), context).await
        };
        let context =
            opening.await.with_context(|| format!("the browser `{name}` did not start"))?;
        context.begin(traffic, persona);
        Ok(context)
    }

    /// Releases what a process that has died left open.
    pub async fn release_abandoned(&self) -> Result<()> {
        for (rental, seen_at) in self.store.rentals().await? {
            let (file, silence) = (self.holders.join(&rental.holder), Utc::now() - seen_at);
            let is_dead_here = File::open(file).is_ok_and(|file| file.try_lock_shared().is_ok());
            if silence > FORGOTTEN {
                self.store.forget_rental(&rental).await?;
            } else if is_dead_here || silence > ABANDONED {
                self.release(&rental, None).await;
            }
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Result<Option<&RemoteBrowser>, Invalid> {
        self.browsers.get(name).map(Option::as_ref).ok_or_else(|| {
            let remedy = suggest(name, self.browsers.keys().map(String::as_str));
            Invalid::new(format!("the settings have no browser `{name}`: {remedy}"))
        })
    }

    fn client(&self) -> Result<&reqwest::Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        // A redirect would take the key along, and the client's own retries could create twice.
        let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let client = builder.retry(reqwest::retry::never()).pool_max_idle_per_host(0).build()?;
        Ok(self.client.get_or_init(|| client))
    }

    async fn rent(&self, name: &str, ready: oneshot::Sender<Result<Rented>>) {
        let (session, socket, context) = match self.create(name).await {
            Ok(created) => created,
            Err(error) => return drop(ready.send(Err(error))),
        };
        let holder = self.holder.get().and_then(|file| file.path().file_name());
        let holder = holder.unwrap_or_default().display().to_string();
        let rental = Rental { browser: name.into(), session, holder };
        let opening = async {
            self.store.note_rental(&rental).await?;
            anyhow::Ok((socket.await?, UnixStream::pair()?))
        };
        let (mut socket, (pipe, far_end)) = match opening.await {
            Ok(opened) => opened,
            Err(error) => {
                let _ = ready.send(Err(error));
                return self.release(&rental, None).await;
            }
        };
        let ended = CancellationToken::new();
        let _ = ready.send(Ok(Rented { pipe, context, ends_it: ended.clone().drop_guard() }));
        let noting = async {
            loop {
                tokio::time::sleep(NOTE_PACE).await;
                let _ = self.store.note_rental(&rental).await;
            }
        };
        let carrying = async {
            tokio::select! { carried = socket.carry(far_end) => carried, () = noting => Ok(()) }
        };
        if let Some(Err(error)) = ended.run_until_cancelled(carrying).await {
            tracing::warn!(browser = name, error = format!("{error:#}"), "the browser was lost");
        }
        self.release(&rental, Some(socket)).await;
    }

    /// The session's id, how to connect to it, and the context that was made, if one was.
    async fn create(
        &self,
        name: &str,
    ) -> Result<(String, BoxFuture<'_, Result<Socket>>, Option<String>)> {
        let (browser, client) = (self.find(name)?.context("it is local")?, self.client()?);
        if let Some(api) = Api::of(name, browser)? {
            let (id, url) = api.create(client).await?;
            return Ok((id, Box::pin(async move { Socket::open(client, url?).await }), None));
        }
        let mut socket = Socket::open(client, address(name, browser)?).await?;
        let made = socket.call("Target.createBrowserContext", json!({})).await?;
        let id = made["result"]["browserContextId"].as_str().context("it makes no context")?;
        Ok((id.into(), Box::pin(async { Ok(socket) }), Some(id.into())))
    }

    /// If it fails, the rental stays on record, and is tried again as an abandoned one.
    async fn release(&self, rental: &Rental, mut socket: Option<Socket>) {
        let mut outcome = Ok(());
        for pause in RELEASE_PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            outcome = self.try_release(rental, socket.take()).await;
            if outcome.is_ok() {
                break;
            }
        }
        if let Err(error) = outcome {
            let (browser, error) = (&rental.browser, format!("{error:#}"));
            tracing::warn!(browser, error, "a session is not released yet");
        }
    }

    async fn try_release(&self, rental: &Rental, socket: Option<Socket>) -> Result<()> {
        let (name, client) = (&rental.browser, self.client()?);
        let browser = self.find(name)?.context("it is local now")?;
        match (Api::of(name, browser)?, socket) {
            (Some(api), _) => api.release(client, &rental.session).await?,
            (None, socket) => {
                let mut socket = match socket {
                    Some(socket) => socket,
                    None => Socket::open(client, address(name, browser)?).await?,
                };
                let context = json!({ "browserContextId": rental.session });
                socket.call("Target.disposeBrowserContext", context).await?;
            }
        }
        self.store.forget_rental(rental).await
    }
}

fn address(name: &str, browser: &RemoteBrowser) -> Result<Url, Invalid> {
    let text = browser.url.as_ref().map(|url| url.value()).transpose()?.unwrap_or_default();
    let url = Url::parse(&text).ok().filter(|url| url.origin().is_tuple());
    url.ok_or_else(|| Invalid::new(format!("the `url` of the browser `{name}` is no address")))
}
