//! The daemons that share the database. Each holds its place by renewing it, and with the place
//! it loses its leases and its right to write.

use std::time::Duration;

use anyhow::Result;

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
                sqlx::query(include_str!("sql/delete_replica.sql")).bind(earlier),
                sqlx::query(include_str!("sql/postgres/join.sql")).bind(id).bind(tenure()),
            ),
            false => (
                sqlx::query(include_str!("sql/sqlite/forget_replicas.sql")),
                sqlx::query(include_str!("sql/sqlite/join.sql")).bind(id),
            ),
        };
        let mut transaction = self.pool.begin().await?;
        forget.execute(&mut *transaction).await?;
        join.execute(&mut *transaction).await?;
        transaction.commit().await?;
        *self.replica.write().expect("no panic holds this lock") = Some(id.into());
        Ok(())
    }

    /// False if the others have given this one up.
    pub async fn renew(&self) -> Result<bool> {
        let renew = sqlx::query(include_str!("sql/postgres/renew.sql")).bind(self.replica());
        Ok(renew.bind(tenure()).execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Gives up those that have not renewed in time, and names them.
    pub async fn reap(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar(include_str!("sql/postgres/reap.sql")).fetch_all(&self.pool).await?)
    }

    pub async fn leave(&self) -> Result<()> {
        let delete = sqlx::query(include_str!("sql/delete_replica.sql")).bind(self.replica());
        Ok(delete.execute(&self.pool).await.map(drop)?)
    }

    pub async fn replicas(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(include_str!("sql/select_replicas.sql"));
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn note_head(&self, commit: &str) -> Result<()> {
        if self.is_shared {
            let note = sqlx::query(include_str!("sql/postgres/note_head.sql"));
            self.write(note.bind(self.replica()).bind(commit)).await?;
        }
        Ok(())
    }

    /// The commit that was found by the living replica that fetched last.
    pub async fn head(&self) -> Result<Option<String>> {
        if !self.is_shared {
            return Ok(None);
        }
        let query = sqlx::query_scalar(include_str!("sql/postgres/select_head.sql"));
        Ok(query.fetch_optional(&self.pool).await?)
    }
}

fn tenure() -> i64 {
    TENURE.as_millis() as i64
}
