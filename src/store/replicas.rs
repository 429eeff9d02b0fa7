//! The daemons that share the database. Each holds its place by renewing it, and with the place
//! it loses its leases and its right to write.

use std::time::Duration;

use anyhow::Result;
use tokio_util::task::AbortOnDropHandle;

use super::Store;

/// How long a place lasts from its last renewal.
pub const TENURE: Duration = Duration::from_secs(20);

impl Store {
    pub fn replica(&self) -> Option<String> {
        self.replica.read().expect("no panic holds this lock").clone()
    }

    /// `earlier` is known to be dead, and so on SQLite is every other.
    pub async fn join(&self, id: &str, earlier: &str) -> Result<()> {
        let (forget, join) = match self.is_shared {
            true => (
                sqlx::query("DELETE FROM replicas WHERE id = $1").bind(earlier),
                sqlx::query(
                    "INSERT INTO replicas (id, expires_at) VALUES ($1, CAST(EXTRACT(EPOCH FROM \
             clock_timestamp()) * 1000 AS BIGINT) + $2)",
                )
                .bind(id)
                .bind(tenure()),
            ),
            false => (
                sqlx::query("DELETE FROM replicas"),
                sqlx::query("INSERT INTO replicas (id) VALUES ($1)").bind(id),
            ),
        };
        let mut transaction = self.pool.begin().await?;
        forget.execute(&mut *transaction).await?;
        join.execute(&mut *transaction).await?;
        transaction.commit().await?;
        *self.replica.write().expect("no panic holds this lock") = Some(id.into());
        Ok(())
    }

    /// Lets a command hold leases beside the daemons, for as long as it keeps what this gives.
    pub async fn join_as_guest(&self) -> Result<AbortOnDropHandle<()>> {
        self.join(&format!("{:016x}", rand::random::<u64>()), "").await?;
        let store = self.clone();
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            while store.renew().await.unwrap_or(true) {
                tokio::time::sleep(TENURE / 10).await;
            }
        })))
    }

    /// False if the others have given this one up.
    pub async fn renew(&self) -> Result<bool> {
        let renew = sqlx::query(
            "UPDATE replicas SET expires_at = CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 \
             AS BIGINT) + $2 WHERE id = $1",
        )
        .bind(self.replica());
        Ok(renew.bind(tenure()).execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Gives up those that have not renewed in time, and names them.
    pub async fn reap(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar(
            "DELETE FROM replicas WHERE id IN (SELECT id FROM replicas WHERE expires_at < \
             CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) FOR UPDATE SKIP \
             LOCKED) RETURNING id",
        )
        .fetch_all(&self.pool)
        .await?)
    }

    pub async fn leave(&self) -> Result<()> {
        let delete = sqlx::query("DELETE FROM replicas WHERE id = $1").bind(self.replica());
        Ok(delete.execute(&self.pool).await.map(drop)?)
    }

    pub async fn replicas(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT id FROM replicas");
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn note_head(&self, commit: &str) -> Result<()> {
        if self.is_shared {
            let note = sqlx::query(
                "UPDATE replicas SET head = $2, fetched_at = CAST(EXTRACT(EPOCH FROM \
             clock_timestamp()) * 1000 AS BIGINT) WHERE id = $1",
            );
            self.write(note.bind(self.replica()).bind(commit)).await?;
        }
        Ok(())
    }

    /// The commit that was found by the living replica that fetched last.
    pub async fn head(&self) -> Result<Option<String>> {
        if !self.is_shared {
            return Ok(None);
        }
        let query = sqlx::query_scalar(
            "SELECT head FROM replicas WHERE head IS NOT NULL ORDER BY fetched_at DESC LIMIT 1",
        );
        Ok(query.fetch_optional(&self.pool).await?)
    }
}

fn tenure() -> i64 {
    TENURE.as_millis() as i64
}
