//! Our own network: the probe that says whether it works, and the heartbeat that others listen for.

use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use tokio::sync::Mutex;
use url::Url;

use super::{Daemon, report};
use crate::config::{Invalid, Setting, Settings};
use crate::notify::Concern;

const DEADLINE: Duration = Duration::from_secs(10);

pub struct Network {
    /// Nothing if neither address is set, as it reads the system's certificates.
    client: Option<reqwest::Client>,
    probe: Option<Url>,
    heartbeat: Option<Url>,
    probed: Mutex<Probed>,
}

#[derive(Default)]
struct Probed {
    /// When the last probe began.
    at: Option<DateTime<Utc>>,
    /// When one last ended with no answer.
    failed_at: Option<DateTime<Utc>>,
}

impl Network {
    pub fn new(settings: &Settings) -> Result<Self> {
        let address = |key: &str, setting: &Setting| {
            let url =
                Url::parse(&setting.value()?).ok().filter(|it| it.scheme().starts_with("http"));
            url.ok_or_else(|| Invalid::new(format!("`{key}` is not an http or https address")))
        };
        let probe = settings.probe.as_ref().map(|it| address("probe", it)).transpose()?;
        let heartbeat =
            settings.heartbeat.as_ref().map(|it| address("heartbeat", &it.url)).transpose()?;
        // A connection that is kept would not show that names no longer resolve.
        let client =
            || reqwest::Client::builder().timeout(DEADLINE).pool_max_idle_per_host(0).build();
        let client = probe.as_ref().or(heartbeat.as_ref()).map(|_| client()).transpose()?;
        Ok(Self { client, probe, heartbeat, probed: Mutex::default() })
    }

    /// Runs that fail together share a probe, provided that it began after they had failed.
    async fn has_failed_since(&self, time: DateTime<Utc>) -> bool {
        let Some((client, url)) = self.client.as_ref().zip(self.probe.as_ref()) else {
            return false;
        };
        let asked = Utc::now();
        let mut probed = self.probed.lock().await;
        if probed.at < Some(asked) && probed.failed_at < Some(time) {
            probed.at = Some(Utc::now());
            if client.get(url.clone()).send().await.is_err() {
                probed.failed_at = Some(Utc::now());
            }
        }
        probed.failed_at >= Some(time)
    }
}

impl Daemon {
    pub(super) async fn was_offline_since(&self, time: DateTime<Utc>) -> bool {
        let was_offline = self.network.has_failed_since(time).await;
        if was_offline {
            report("telling the operator", self.raise(Concern::Offline, self.operators()).await);
        }
        was_offline
    }

    pub(super) async fn await_network(&self) -> Result<()> {
        let is_offline = |concern: &Concern| matches!(concern, Concern::Offline);
        if self.has_raised(is_offline).await? && !self.network.has_failed_since(Utc::now()).await {
            self.settle(is_offline).await?;
        }
        Ok(())
    }

    pub(super) async fn beat(&self) -> Result<()> {
        let Network { client: Some(client), heartbeat: Some(url), .. } = &self.network else {
            return Ok(());
        };
        if self.supervisor.is_working() {
            let reply =
                client.get(url.clone()).send().await.and_then(reqwest::Response::error_for_status);
            reply.map_err(reqwest::Error::without_url)?;
        }
        Ok(())
    }
}
