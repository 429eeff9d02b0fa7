//! Bounds the database, and keeps room in it for the day that the disk is full.

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Utc};

use super::Store;
use super::rollups::{KEPT_DAYS, day_of};

/// More than the write-ahead log grows between two checkpoints.
const BALLAST_BYTES: i64 = 5_000_000;
/// With its indexes, for a browser skill with a few timed steps.
const ROLLUP_BYTES: u64 = 250;
/// Budgets and the pause between two improvements look back a week.
const SPEND_AGE: TimeDelta = TimeDelta::days(8);

impl Store {
    /// Forgets what is older than `before`, and then the oldest runs until `bytes` are enough.
    /// Alerts and open incidents always stay. Gives how many undelivered outputs had to go.
    pub async fn prune(&self, before: DateTime<Utc>, bytes: u64) -> Result<u64> {
        let now = Utc::now();
        let delete = async |query: &'static str, before: DateTime<Utc>| {
            self.write(sqlx::query(query).bind(before.timestamp_millis())).await
        };
        delete("DELETE FROM incidents WHERE closed_at < $1", before).await?;
        delete("DELETE FROM heals WHERE started_at < $1", before).await?;
        delete("DELETE FROM suggestions WHERE made_at < $1", before).await?;
        delete("DELETE FROM gaps WHERE ended_at < $1", before).await?;
        delete("DELETE FROM sign_outs WHERE lapses_at < $1", now).await?;
        delete("DELETE FROM openings WHERE opened_at < $1", now - TimeDelta::hours(1)).await?;
        delete("DELETE FROM spend WHERE spent_at < $1", before.min(now - SPEND_AGE)).await?;
        delete("DELETE FROM certificate_notices WHERE expires_at < $1", before).await?;
        let old_days = sqlx::query("DELETE FROM rollups WHERE day <= $1");
        self.write(old_days.bind(day_of(now) - KEPT_DAYS)).await?;
        let bytes = bytes + self.rollup_bytes().await?;
        self.prune_batches(
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE started_at < $1 ORDER BY \
             started_at LIMIT 100) RETURNING CAST(octet_length(data) + \
             COALESCE(octet_length(screenshot), 0) + file_bytes AS BIGINT)",
            before,
            bytes,
        )
        .await?;
        self.prune_batches(
            "DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE queue LIKE 'outputs %' \
             AND created_at < $1 ORDER BY created_at LIMIT 100) RETURNING \
             CAST(octet_length(data) AS BIGINT)",
            before,
            bytes,
        )
        .await
    }

    /// What `used_bytes` has of the roll-ups, which must not crowd out the runs. To count them
    /// would hold the only connection for too long.
    async fn rollup_bytes(&self) -> Result<u64> {
        if self.is_shared {
            return Ok(0);
        }
        let query = sqlx::query_scalar(
            "SELECT COALESCE((SELECT MAX(rowid) FROM rollups) - (SELECT MIN(rowid) FROM rollups), 0)",
        );
        let rows: i64 = query.fetch_one(&self.pool).await?;
        Ok(rows.cast_unsigned() * ROLLUP_BYTES)
    }

    /// A batch at a time, so that checks get their turns.
    async fn prune_batches(
        &self,
        query: &'static str,
        before: DateTime<Utc>,
        bytes: u64,
    ) -> Result<u64> {
        let (mut total, mut used) = (0, self.used_bytes().await?);
        loop {
            let before = if used > bytes { Utc::now() } else { before };
            let mut transaction = self.begin().await?;
            let delete = sqlx::query_scalar(query).bind(before.timestamp_millis());
            let sizes: Vec<i64> = delete.fetch_all(&mut *transaction).await?;
            transaction.commit().await?;
            if sizes.is_empty() {
                return Ok(total);
            }
            total += sizes.len() as u64;
            // PostgreSQL has to read every row to say.
            used = match self.is_shared {
                true => used.saturating_sub(sizes.iter().sum::<i64>().cast_unsigned()),
                false => self.used_bytes().await?,
            };
        }
    }

    pub async fn used_bytes(&self) -> Result<u64> {
        let query = sqlx::query_scalar(match self.is_shared {
            true => include_str!("sql/postgres/used_bytes.sql"),
            false => {
                "SELECT (page_count - freelist_count) * page_size - (SELECT \
             COALESCE(SUM(length(filler)), 0) FROM ballast) FROM pragma_page_count(), \
             pragma_freelist_count(), pragma_page_size()"
            }
        });
        let bytes: i64 = query.fetch_one(&self.pool).await?;
        Ok(bytes.cast_unsigned())
    }

    /// Makes both the database and its log larger than they need be. SQLite shrinks neither, so
    /// that room stays ours however full the disk gets.
    pub async fn take_ballast(&self) -> Result<()> {
        self.replace_ballast(BALLAST_BYTES).await
    }

    pub async fn drop_ballast(&self) -> Result<()> {
        self.replace_ballast(0).await
    }

    async fn replace_ballast(&self, bytes: i64) -> Result<()> {
        if self.is_shared {
            return Ok(());
        }
        self.write(sqlx::query("DELETE FROM ballast")).await?;
        if bytes > 0 {
            self.write(
                sqlx::query("INSERT INTO ballast (filler) VALUES (zeroblob($1))").bind(bytes),
            )
            .await?;
        }
        // The log is written from its start again, and not grown.
        self.write(sqlx::query("PRAGMA wal_checkpoint(RESTART)")).await.map(drop)
    }

    pub async fn check_integrity(&self) -> Result<()> {
        if !self.is_shared {
            let query = sqlx::query_scalar("PRAGMA quick_check(1)");
            let finding: String = query.fetch_one(&self.pool).await?;
            ensure!(finding == "ok", "the database is damaged: {finding}");
        }
        Ok(())
    }
}
