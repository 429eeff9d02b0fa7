//! Messages that are owed and not yet delivered.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;

use super::{Store, time};

pub struct Owed<T> {
    pub id: String,
    pub next_try_at: DateTime<Utc>,
    pub tries: i64,
    pub message: T,
}

impl Store {
    /// Oldest first.
    pub async fn outbox<T: DeserializeOwned>(&self) -> Result<Vec<Owed<T>>> {
        let rows: Vec<(String, i64, i64, String)> =
            sqlx::query_as(include_str!("sql/select_messages.sql")).fetch_all(&self.pool).await?;
        let owed = |(id, next, tries, data): (_, _, _, String)| {
            Ok(Owed { id, next_try_at: time(next), tries, message: serde_json::from_str(&data)? })
        };
        rows.into_iter().map(owed).collect()
    }

    pub async fn postpone_message(&self, id: &str, until: DateTime<Utc>) -> Result<()> {
        sqlx::query(include_str!("sql/postpone_message.sql"))
            .bind(id)
            .bind(until.timestamp_millis())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn forget_message(&self, id: &str) -> Result<()> {
        sqlx::query(include_str!("sql/delete_message.sql")).bind(id).execute(&self.pool).await?;
        Ok(())
    }
}
