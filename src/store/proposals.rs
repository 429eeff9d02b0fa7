//! The patch that waits for review, one for each skill.

use anyhow::Result;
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

    pub async fn save_proposal(&self, skill: &str, proposal: &impl Serialize) -> Result<()> {
        sqlx::query(include_str!("sql/upsert_proposal.sql"))
            .bind(skill)
            .bind(serde_json::to_string(proposal)?)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn forget_proposal(&self, skill: &str) -> Result<()> {
        sqlx::query(include_str!("sql/delete_proposal.sql"))
            .bind(skill)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
