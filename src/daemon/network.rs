//! Our own network: the probe that says whether it works, and the heartbeat that others listen for.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use tokio::sync::Mutex;
use url::Url;

use super::errors::report;
use super::supervisor::Supervisor;
use super::system_alerts::SystemAlerts;
use crate::config::{Invalid, Setting, Settings};
use crate::notify::Concern;

const DEADLINE: Duration = Duration::from_secs(10);

pub struct Network {
    system_alerts: Arc<SystemAlerts>,
    supervisor: Arc<Supervisor>,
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
    pub fn new(
        settings: &Settings,
        system_alerts: &Arc<SystemAlerts>,
        supervisor: &Arc<Supervisor>,
    ) -> Result<Self> {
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
        let (system_alerts, supervisor) = (system_alerts.clone(), supervisor.clone());
        Ok(Self { system_alerts, supervisor, client, probe, heartbeat, probed: Mutex::default() })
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

    pub async fn was_offline_since(&self, time: DateTime<Utc>) -> bool {
        let was_offline = self.has_failed_since(time).await;
        if was_offline {
            report(
                "telling the operator",
                self.system_alerts.raise_to_operators(Concern::Offline).await,
            );
        }
        was_offline
    }

    pub async fn await_return(&self) -> Result<()> {
        let is_offline = |concern: &Concern| matches!(concern, Concern::Offline);
        if self.system_alerts.has_raised(is_offline).await?
            && !self.has_failed_since(Utc::now()).await
        {
            self.system_alerts.settle(is_offline).await?;
        }
        Ok(())
    }

    pub async fn beat(&self) -> Result<()> {
        let Self { client: Some(client), heartbeat: Some(url), .. } = self else {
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
