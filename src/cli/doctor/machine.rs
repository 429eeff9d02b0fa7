//! What `doctor` checks on this machine.

use anyhow::ensure;

use super::Finding;
use crate::browser::{Persona, Pool, Remotes, SharedTraffic, can_sandbox};
use crate::config::Settings;
use crate::replay::KeySource;
use crate::schedule::Setup;
use crate::store::Store;

const LEAST_FREE_MB: u64 = 100;

pub async fn browser(settings: &Settings) -> Finding {
    let pool = Pool::new(settings);
    let opened =
        pool.context(&SharedTraffic::default(), &persona()).await.map(|_| "it opens a page");
    pool.close().await;
    let remedy = match settings.browser_socket {
        Some(_) => "run `skillwatch browser` with that socket, in a folder that both can reach",
        None => "install Chromium or Google Chrome, not as a snap, or name it in SKILLWATCH_CHROME",
    };
    Finding::of("browser", opened, remedy)
}

pub fn sandbox(settings: &Settings) -> Option<Finding> {
    let (cause, remedy) = match (settings.sandbox, can_sandbox()) {
        _ if settings.browser_socket.is_some() => return None,
        (true, true) => return None,
        (true, false) => ("as root", "run skillwatch as a plain user"),
        (false, _) => (
            "with `sandbox: false`",
            "turn it on, or give the browser a container of its own with `browser_socket`",
        ),
    };
    let message =
        format!("there is none {cause}, so a page that exploits the browser can read our secrets");
    Some(Finding::warning("sandbox", message, remedy))
}

pub fn session_key(settings: &Settings) -> Finding {
    const ID: &str = "session key";
    const REMEDY: &str =
        "set `session_key` to what `openssl rand -hex 32` prints, alike on all replicas";
    let source = KeySource::of(settings);
    let found = source.read();
    let message = match source {
        _ if found.is_err() => return Finding::of(ID, found, REMEDY),
        KeySource::Stated(_) => return Finding::of(ID, Ok("it is set"), REMEDY),
        KeySource::OwnFile(_) if settings.database.is_none() => {
            return Finding::of(ID, Ok("it is in the state folder, and in no backup"), REMEDY);
        }
        KeySource::OwnFile(_) => {
            "it is on this machine alone, so replicas on others cannot share a sign-in"
        }
        KeySource::DashboardToken(_) => {
            "it is the dashboard's token, so a new token signs monitors out"
        }
        KeySource::DatabasePassword(_) => {
            "it is the database's password, so whoever has that can read sessions"
        }
    };
    Finding::warning(ID, message, REMEDY)
}

pub fn database_tls(settings: &Settings) -> Option<Finding> {
    let url = url::Url::parse(&settings.database.as_ref()?.value().ok()?).ok()?;
    let is_local = matches!(url.host_str(), None | Some("" | "localhost" | "127.0.0.1" | "[::1]"));
    let is_verified = url.query_pairs().any(|(_, it)| it.starts_with("verify-") || it == "system")
        || std::env::var("PGSSLMODE").is_ok_and(|mode| mode.starts_with("verify-"));
    (!is_local && !is_verified).then(|| {
        let message = "the server's certificate is not checked";
        Finding::warning("database TLS", message, "add `?sslmode=verify-full` to `database`")
    })
}

/// It rents each for a moment.
pub async fn remote_browsers(settings: &Settings, store: Option<Store>) -> Vec<Finding> {
    let Some(remotes) = store.map(|store| Remotes::new(settings, store)) else { return Vec::new() };
    let mut findings = Vec::new();
    for name in settings.browsers.iter().filter(|(_, remote)| remote.is_some()).map(|it| it.0) {
        let opened = remotes.context(name, &SharedTraffic::default(), &persona()).await;
        let remedy = "check its `key`, `url` and `params`, and the account's plan";
        findings.push(Finding::of(
            &format!("browser {name}"),
            opened.map(|_| "it opens a page"),
            remedy,
        ));
    }
    findings
}

fn persona() -> Persona {
    let Setup { viewport, locale, timezone, .. } = Setup::default();
    Persona {
        viewport,
        locale,
        timezone: timezone.name().into(),
        is_learning: false,
        trusted_sockets: None,
    }
}

pub async fn database(settings: &Settings) -> (Finding, Option<Store>) {
    let mut opened = None;
    let checked = async {
        let store = opened.insert(Store::open(settings).await?);
        store.check_integrity().await?;
        let space = rustix::fs::statvfs(&settings.state)?;
        let free = space.f_bavail.saturating_mul(space.f_frsize) / 1_000_000;
        ensure!(free >= LEAST_FREE_MB, "its disk has only {free} MB free");
        Ok(format!("{} MB, with {free} MB free", store.used_bytes().await? / 1_000_000))
    };
    let remedy = match settings.database {
        Some(_) => "give `database` the address of a PostgreSQL database that its user owns",
        None => {
            "give `state` a folder that this user can write to, on a disk with room; move a \
             damaged skillwatch.db away, which loses history and no skill"
        }
    };
    (Finding::of("database", checked.await, remedy), opened)
}
