//! What `doctor` checks on this machine.

use anyhow::ensure;

use super::Finding;
use crate::browser::{Persona, Pool, Remotes, SharedTraffic};
use crate::config::Settings;
use crate::schedule::Setup;
use crate::store::Store;

const LEAST_FREE_MB: u64 = 100;

pub async fn browser(settings: &Settings) -> Finding {
    let pool = Pool::new(&settings.state, settings.sandbox);
    let opened =
        pool.context(&SharedTraffic::default(), &persona()).await.map(|_| "it opens a page");
    pool.close().await;
    Finding::of("browser", opened, "install Chromium, or name it in SKILLWATCH_CHROME")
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
    Persona { viewport, locale, timezone: timezone.name().into(), is_learning: false }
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
