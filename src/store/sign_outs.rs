//! The dashboard's sign-ins that have been ended. Signing in writes nothing, so that it works on a
//! full disk.

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::Store;

impl Store {
    pub async fn sign_out(&self, id: &str, lapses_at: DateTime<Utc>) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO sign_outs (id, lapses_at) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        self.write(insert.bind(id).bind(lapses_at.timestamp_millis())).await.map(drop)
    }

    pub async fn is_signed_out(&self, id: &str) -> Result<bool> {
        let query = sqlx::query("SELECT id FROM sign_outs WHERE id = $1").bind(id);
        Ok(query.fetch_optional(&self.pool).await?.is_some())
    }
}
