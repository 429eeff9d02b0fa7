//! Bounds the database, and keeps room in it for the day that the disk is full.

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Utc};

use super::Store;

/// More than the write-ahead log grows between two checkpoints.
const BALLAST_BYTES: i64 = 5_000_000;
/// Budgets and the pause between two improvements look back a week.
const SPEND_AGE: TimeDelta = TimeDelta::days(8);

impl Store {
    /// Forgets what is older than `before`, and then the oldest runs until `bytes` are enough.
    /// Alerts and open incidents always stay. Gives how many undelivered outputs had to go.
    pub async fn prune(&self, before: DateTime<Utc>, bytes: u64) -> Result<u64> {
        let now = Utc::now();
        let delete = async |query: &'static str, before: DateTime<Utc>| {
            let deleted = sqlx::query(query).bind(before.timestamp_millis()).execute(&self.pool);
            anyhow::Ok(deleted.await?.rows_affected())
        };
        delete(include_str!("sql/prune_incidents.sql"), before).await?;
        delete(include_str!("sql/prune_gaps.sql"), before).await?;
        delete(include_str!("sql/prune_openings.sql"), now - TimeDelta::hours(1)).await?;
        delete(include_str!("sql/prune_spend.sql"), before.min(now - SPEND_AGE)).await?;
        self.prune_batches(include_str!("sql/prune_runs.sql"), before, bytes).await?;
        self.prune_batches(include_str!("sql/prune_outputs.sql"), before, bytes).await
    }

    /// A batch at a time, so that checks get their turns.
    async fn prune_batches(
        &self,
        query: &'static str,
        before: DateTime<Utc>,
        bytes: u64,
    ) -> Result<u64> {
        let mut total = 0;
        loop {
            let before = if self.used_bytes().await? > bytes { Utc::now() } else { before };
            let delete = sqlx::query(query).bind(before.timestamp_millis());
            match delete.execute(&self.pool).await?.rows_affected() {
                0 => return Ok(total),
                deleted => total += deleted,
            }
        }
    }

    pub async fn used_bytes(&self) -> Result<u64> {
        let query = sqlx::query_scalar(include_str!("sql/sqlite/used_bytes.sql"));
        let bytes: i64 = query.fetch_one(&self.pool).await?;
        Ok(bytes.cast_unsigned())
    }

    /// Makes both the database and its log larger than they need be. SQLite shrinks neither, so
    /// that room stays ours however full the disk gets.
    pub async fn take_ballast(&self) -> Result<()> {
        self.drop_ballast().await?;
        let insert = sqlx::query(include_str!("sql/sqlite/take_ballast.sql")).bind(BALLAST_BYTES);
        insert.execute(&self.pool).await?;
        self.rewind_log().await
    }

    pub async fn drop_ballast(&self) -> Result<()> {
        sqlx::query(include_str!("sql/sqlite/drop_ballast.sql")).execute(&self.pool).await?;
        Ok(())
    }

    /// Has the log written from its start again, and not grown.
    pub async fn rewind_log(&self) -> Result<()> {
        sqlx::query(include_str!("sql/sqlite/rewind_log.sql")).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn check_integrity(&self) -> Result<()> {
        let query = sqlx::query_scalar(include_str!("sql/sqlite/quick_check.sql"));
        let finding: String = query.fetch_one(&self.pool).await?;
        ensure!(finding == "ok", "the database is damaged: {finding}");
        Ok(())
    }
}
