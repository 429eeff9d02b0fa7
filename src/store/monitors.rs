//! Each monitor's due time and health, and its incidents.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{Store, time};
use crate::incident::{Health, State};
use crate::run::Cause;
use crate::schedule::Monitor;

/// A line of `status`.
#[derive(Serialize)]
pub struct MonitorStatus {
    pub name: String,
    pub state: State,
    /// How many due times it has been run for.
    pub runs: i64,
    /// How many of those passed only on a retry.
    pub flaky: i64,
    pub next_run: Option<DateTime<Utc>>,
    pub last_passed: Option<DateTime<Utc>>,
    pub cause: Option<Cause>,
    pub failing_since: Option<DateTime<Utc>>,
    pub message: Option<String>,
    /// Why it is not healed.
    pub reason: Option<String>,
    pub pull_request: Option<String>,
}

impl MonitorStatus {
    pub fn new(name: String, runs: i64, next_run: Option<DateTime<Utc>>, health: Health) -> Self {
        let incident = health.incident.as_ref();
        Self {
            name,
            state: health.state,
            runs,
            flaky: 0,
            next_run,
            last_passed: health.last_passed,
            cause: incident.and_then(|incident| incident.failure.cause),
            failing_since: incident.map(|incident| incident.opened_at),
            message: incident.map(|incident| incident.failure.to_string()),
            reason: incident.and_then(|incident| incident.unhealed.clone()),
            pull_request: health.fix,
        }
    }
}

impl Store {
    async fn monitor_rows(&self) -> Result<Vec<(String, String, i64, i64, String)>> {
        Ok(sqlx::query_as(include_str!("sql/select_monitors.sql")).fetch_all(&self.pool).await?)
    }

    pub async fn fleet(&self) -> Result<Vec<MonitorStatus>> {
        let flaky = sqlx::query_as(include_str!("sql/count_flaky.sql")).fetch_all(&self.pool);
        let flaky: HashMap<String, i64> = flaky.await?.into_iter().collect();
        let status = |(name, _, due, runs, data): (String, _, _, _, String)| {
            let flaky = flaky.get(&name).copied().unwrap_or(0);
            let health = serde_json::from_str(&data)?;
            Ok(MonitorStatus { flaky, ..MonitorStatus::new(name, runs, Some(time(due)), health) })
        };
        self.monitor_rows().await?.into_iter().map(status).collect()
    }

    /// A monitor whose schedule is as it was keeps its due time. Others are forgotten, or else
    /// kept as `unknown`, since nothing runs them.
    pub async fn set_monitors(
        &self,
        monitors: &[Monitor],
        forgets_others: bool,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut stored: HashMap<_, _> = self
            .monitor_rows()
            .await?
            .into_iter()
            .map(|(name, schedule, .., data)| (name, (schedule, data)))
            .collect();
        let mut transaction = self.pool.begin().await?;
        for monitor in monitors {
            let schedule = format!("{} {}", monitor.timing, monitor.setup.timezone);
            if stored.remove(&monitor.name).is_none_or(|(known, _)| known != schedule) {
                let query = sqlx::query(include_str!("sql/upsert_monitor.sql"))
                    .bind(&monitor.name)
                    .bind(schedule);
                query
                    .bind(monitor.first_due(now).timestamp_millis())
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        for (gone, (_, data)) in stored {
            let query = if forgets_others {
                sqlx::query(include_str!("sql/delete_monitor.sql")).bind(gone)
            } else {
                let health = Health { state: State::Unknown, ..serde_json::from_str(&data)? };
                let query = sqlx::query(include_str!("sql/update_health.sql")).bind(gone);
                query.bind(health.state.to_string()).bind(serde_json::to_string(&health)?).bind(0)
            };
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn due(&self, now: DateTime<Utc>) -> Result<Vec<(String, DateTime<Utc>)>> {
        let rows: Vec<(String, i64)> = sqlx::query_as(include_str!("sql/select_due.sql"))
            .bind(now.timestamp_millis())
            .fetch_all(&self.pool)
            .await?;
        Ok(rows.into_iter().map(|(name, due)| (name, time(due))).collect())
    }

    /// Moves a monitor on to its next due time. True for one caller only.
    pub async fn claim(
        &self,
        monitor: &str,
        due: DateTime<Utc>,
        next: DateTime<Utc>,
    ) -> Result<bool> {
        let query = sqlx::query(include_str!("sql/claim_due.sql"))
            .bind(monitor)
            .bind(due.timestamp_millis())
            .bind(next.timestamp_millis());
        Ok(query.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn health(&self, monitor: &str) -> Result<Health> {
        let data: Option<String> = sqlx::query_scalar(include_str!("sql/select_health.sql"))
            .bind(monitor)
            .fetch_optional(&self.pool)
            .await?;
        Ok(serde_json::from_str(data.as_deref().unwrap_or("{}"))?)
    }

    /// The change and the messages that it owes are stored together, or not at all.
    pub async fn change_health(
        &self,
        monitor: &str,
        health: &Health,
        new_runs: i64,
        messages: &[impl Serialize],
        now: DateTime<Utc>,
    ) -> Result<()> {
        let (mut transaction, millis) = (self.pool.begin().await?, now.timestamp_millis());
        let query = sqlx::query(include_str!("sql/update_health.sql"))
            .bind(monitor)
            .bind(health.state.to_string());
        query
            .bind(serde_json::to_string(health)?)
            .bind(new_runs)
            .execute(&mut *transaction)
            .await?;
        let open = health.incident.as_ref().map_or("", |incident| &incident.id);
        sqlx::query(include_str!("sql/close_incidents.sql"))
            .bind(monitor)
            .bind(open)
            .bind(millis)
            .execute(&mut *transaction)
            .await?;
        if let Some(incident) = &health.incident {
            let query = sqlx::query(include_str!("sql/upsert_incident.sql"))
                .bind(open)
                .bind(monitor)
                .bind(incident.opened_at.timestamp_millis());
            query.bind(serde_json::to_string(incident)?).execute(&mut *transaction).await?;
        }
        for (place, message) in messages.iter().enumerate() {
            let id =
                format!("{}-{place}-{:08x}", now.format("%Y%m%dT%H%M%S%3f"), rand::random::<u32>());
            let query = sqlx::query(include_str!("sql/insert_message.sql")).bind(id).bind(millis);
            query.bind(serde_json::to_string(message)?).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
