//! The record of each heal, which is rewritten as the heal goes on.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Store;
use super::outbox::enqueue;
use crate::incident::SuggestionSummary;
use crate::notify::Message;

#[derive(Clone, Serialize, Deserialize)]
pub struct HealRecord {
    pub id: String,
    pub kind: HealKind,
    pub monitor: Option<String>,
    /// The mail address of whoever asked for a new skill.
    #[serde(default)]
    pub asked_by: Option<String>,
    pub skill: String,
    pub goal: String,
    /// The one that failed.
    pub run: Option<String>,
    /// The same for heals of one failure on one site.
    #[serde(default)]
    pub failure: Option<String>,
    pub started_at: DateTime<Utc>,
    pub duration_ms: u64,
    pub status: HealStatus,
    /// Why there is no patch.
    pub reason: Option<String>,
    pub diff: Option<String>,
    /// Where the patch can be reviewed.
    pub location: Option<String>,
    #[serde(default)]
    pub suggestion: Option<SuggestionSummary>,
    /// The diff of a patch that the gate refused, or that stops short.
    #[serde(default)]
    pub refused_diff: Option<String>,
    pub tries: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HealKind {
    Heal,
    Learn,
    Improve,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HealStatus {
    Waiting,
    Running,
    Healed,
    Healthy,
    Unhealed,
    /// Its daemon stopped or died.
    Interrupted,
}

impl HealStatus {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Waiting | Self::Running)
    }
}

impl Store {
    pub async fn save_heal(&self, heal: &HealRecord) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO heals (id, monitor, skill, started_at, replica, data) VALUES ($1, $2, \
             $3, $4, $5, $6) ON CONFLICT (id) DO UPDATE SET replica = excluded.replica, data = \
             excluded.data",
        )
        .bind(&heal.id)
        .bind(heal.monitor.as_deref())
        .bind(&heal.skill)
        .bind(heal.started_at.timestamp_millis())
        .bind(self.replica().filter(|_| !heal.status.is_over()))
        .bind(serde_json::to_string(heal)?);
        self.write(upsert).await.map(drop)
    }

    pub async fn heal(&self, id: &str) -> Result<Option<HealRecord>> {
        let query = sqlx::query_as(
            "SELECT data, CAST(CASE WHEN replica IS NOT NULL AND replica NOT IN (SELECT id FROM \
             replicas) THEN 1 ELSE 0 END AS BIGINT) FROM heals WHERE id = $1",
        )
        .bind(id);
        query.fetch_optional(&self.pool).await?.map(record).transpose()
    }

    /// Those whose replica is gone, and that nobody has closed yet.
    pub async fn cut_off_heals(&self) -> Result<Vec<HealRecord>> {
        let query = sqlx::query_as(
            "SELECT data, CAST(1 AS BIGINT) FROM heals \
             WHERE replica IS NOT NULL AND replica NOT IN (SELECT id FROM replicas)",
        );
        query.fetch_all(&self.pool).await?.into_iter().map(record).collect()
    }

    /// `messages` are owed only by the first to close it.
    pub async fn close_heal(&self, heal: &HealRecord, messages: Vec<Message>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let update = sqlx::query(
            "UPDATE heals SET replica = NULL, data = $2 WHERE id = $1 AND replica IS NOT NULL",
        );
        let update = update.bind(&heal.id).bind(serde_json::to_string(heal)?);
        if update.execute(&mut *transaction).await?.rows_affected() == 1 {
            enqueue(&mut transaction, messages, Utc::now()).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The monitors that wait for a heal or have one under way, the longest waiting first.
    pub async fn owed_a_heal(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT name FROM monitors WHERE state = 'healing' OR is_approved = 1 ORDER BY \
             (SELECT MIN(opened_at) FROM incidents WHERE monitor = name AND closed_at IS NULL)",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The newest first. An empty name stands for any monitor, and for none.
    pub async fn heals(
        &self,
        monitor: &str,
        since: DateTime<Utc>,
        limit: i64,
    ) -> Result<Vec<HealRecord>> {
        let query = sqlx::query_as(
            "SELECT data, CAST(CASE WHEN replica IS NOT NULL AND replica NOT IN (SELECT id FROM \
             replicas) THEN 1 ELSE 0 END AS BIGINT) FROM heals WHERE ($1 = '' OR monitor = $1) \
             AND started_at >= $2 ORDER BY started_at DESC LIMIT $3",
        )
        .bind(monitor);
        let rows = query.bind(since.timestamp_millis()).bind(limit).fetch_all(&self.pool).await?;
        rows.into_iter().map(record).collect()
    }
}

fn record((data, is_cut_off): (String, i64)) -> Result<HealRecord> {
    let stored: HealRecord = serde_json::from_str(&data)?;
    let status = if is_cut_off == 1 { HealStatus::Interrupted } else { stored.status };
    Ok(HealRecord { status, ..stored })
}
