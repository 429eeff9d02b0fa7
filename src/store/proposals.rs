//! The patch that waits for review, one for each skill.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;

impl Store {
    pub async fn proposals<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let rows: Vec<String> = sqlx::query_scalar("SELECT data FROM proposals ORDER BY skill")
            .fetch_all(&self.pool)
            .await?;
        rows.iter().map(|data| Ok(serde_json::from_str(data)?)).collect()
    }

    pub async fn note_opening(&self, now: DateTime<Utc>) -> Result<()> {
        let insert = sqlx::query("INSERT INTO openings (opened_at) VALUES ($1)");
        self.write(insert.bind(now.timestamp_millis())).await.map(drop)
    }

    /// How many pull requests were opened.
    pub async fn openings_since(&self, since: DateTime<Utc>) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT COUNT(*) FROM openings WHERE opened_at > $1");
        Ok(query.bind(since.timestamp_millis()).fetch_one(&self.pool).await?)
    }

    pub async fn save_proposal(&self, skill: &str, proposal: &impl Serialize) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO proposals (skill, data, revision) VALUES ($1, $2, $3) ON CONFLICT \
             (skill) DO UPDATE SET data = excluded.data, revision = excluded.revision",
        )
        .bind(skill)
        .bind(serde_json::to_string(proposal)?)
        .bind(i64::from(rand::random::<u32>()));
        self.write(upsert).await.map(drop)
    }

    pub async fn forget_proposal(&self, skill: &str) -> Result<()> {
        self.write(sqlx::query("DELETE FROM proposals WHERE skill = $1").bind(skill))
            .await
            .map(drop)
    }

    /// Changes whenever a proposal does.
    pub async fn proposals_revision(&self) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT CAST(COALESCE(SUM(revision + 1), 0) AS BIGINT) FROM proposals",
        );
        Ok(query.fetch_one(&self.pool).await?)
    }
}
