//! The record of each heal, which is rewritten as the heal goes on.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Store;
use crate::incident::SuggestionSummary;

#[derive(Clone, Serialize, Deserialize)]
pub struct HealRecord {
    pub id: String,
    /// `heal`, `learn` or `improve`
    pub kind: String,
    pub monitor: Option<String>,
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
pub enum HealStatus {
    Waiting,
    Running,
    Healed,
    Healthy,
    Unhealed,
    /// Its daemon died.
    Interrupted,
}

impl HealStatus {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Waiting | Self::Running)
    }
}

impl Store {
    pub async fn save_heal(&self, heal: &HealRecord) -> Result<()> {
        let upsert = sqlx::query(include_str!("sql/upsert_heal.sql"))
            .bind(&heal.id)
            .bind(heal.monitor.as_deref())
            .bind(&heal.skill)
            .bind(heal.started_at.timestamp_millis())
            .bind(self.replica().filter(|_| !heal.status.is_over()))
            .bind(serde_json::to_string(heal)?);
        self.write(upsert).await.map(drop)
    }

    pub async fn heal(&self, id: &str) -> Result<Option<HealRecord>> {
        let query = sqlx::query_as(include_str!("sql/select_heal.sql")).bind(id);
        query.fetch_optional(&self.pool).await?.map(record).transpose()
    }

    /// The newest first. An empty name stands for any monitor, and for none.
    pub async fn heals(
        &self,
        monitor: &str,
        since: DateTime<Utc>,
        limit: i64,
    ) -> Result<Vec<HealRecord>> {
        let query = sqlx::query_as(include_str!("sql/select_heals.sql")).bind(monitor);
        let rows = query.bind(since.timestamp_millis()).bind(limit).fetch_all(&self.pool).await?;
        rows.into_iter().map(record).collect()
    }
}

fn record((data, is_cut_off): (String, i64)) -> Result<HealRecord> {
    let stored: HealRecord = serde_json::from_str(&data)?;
    let status = if is_cut_off == 1 { HealStatus::Interrupted } else { stored.status };
    Ok(HealRecord { status, ..stored })
}
