//! The patch that waits for review, one for each skill.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;

impl Store {
    pub async fn proposals<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let rows: Vec<String> = sqlx::query_scalar(include_str!("sql/select_proposals.sql"))
            .fetch_all(&self.pool)
            .await?;
        rows.iter().map(|data| Ok(serde_json::from_str(data)?)).collect()
    }

    pub async fn note_opening(&self, now: DateTime<Utc>) -> Result<()> {
        let insert = sqlx::query(include_str!("sql/insert_opening.sql"));
        self.write(insert.bind(now.timestamp_millis())).await.map(drop)
    }

    /// How many pull requests were opened.
    pub async fn openings_since(&self, since: DateTime<Utc>) -> Result<i64> {
        let query = sqlx::query_scalar(include_str!("sql/count_openings.sql"));
        Ok(query.bind(since.timestamp_millis()).fetch_one(&self.pool).await?)
    }

    pub async fn save_proposal(&self, skill: &str, proposal: &impl Serialize) -> Result<()> {
        let upsert = sqlx::query(include_str!("sql/upsert_proposal.sql"))
            .bind(skill)
            .bind(serde_json::to_string(proposal)?)
            .bind(i64::from(rand::random::<u32>()));
        self.write(upsert).await.map(drop)
    }

    pub async fn forget_proposal(&self, skill: &str) -> Result<()> {
        self.write(sqlx::query(include_str!("sql/delete_proposal.sql")).bind(skill)).await.map(drop)
    }

    /// Changes whenever a proposal does.
    pub async fn proposals_revision(&self) -> Result<i64> {
        let query = sqlx::query_scalar(include_str!("sql/postgres/select_revision.sql"));
        Ok(query.fetch_one(&self.pool).await?)
    }
}
