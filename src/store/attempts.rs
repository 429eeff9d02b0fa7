//! The attempts whose clean-up is still owed, so that a kill leaves nothing on a site untold.

use anyhow::Result;

use super::Store;
use super::outbox::enqueue;
use super::row::row;
use crate::notify::Message;

row! {
    pub struct OpenAttempt {
        /// Its `unique` value.
        pub mark: String,
        pub monitor: Option<String>,
        pub skill: String,
    }
}

impl Store {
    pub async fn open_attempt(&self, attempt: &OpenAttempt) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO attempts (mark, replica, monitor, skill) VALUES ($1, $2, $3, $4)",
        )
        .bind(&attempt.mark)
        .bind(self.replica())
        .bind(attempt.monitor.as_deref())
        .bind(&attempt.skill);
        self.write(insert).await.map(drop)
    }

    /// `messages` are owed only by the first to close it.
    pub async fn close_attempt(&self, mark: &str, messages: Vec<Message>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let delete = sqlx::query("DELETE FROM attempts WHERE mark = $1").bind(mark);
        if delete.execute(&mut *transaction).await?.rows_affected() == 1 {
            enqueue(&mut transaction, messages, chrono::Utc::now()).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Its clean-up has failed, and nothing else will say so.
    pub async fn abandon_attempt(&self, mark: &str) -> Result<()> {
        let update = sqlx::query("UPDATE attempts SET replica = NULL WHERE mark = $1").bind(mark);
        self.write(update).await.map(drop)
    }

    pub async fn abandoned_attempts(&self) -> Result<Vec<OpenAttempt>> {
        let query = sqlx::query_as(
            "SELECT mark, monitor, skill FROM attempts \
             WHERE replica IS NULL OR replica NOT IN (SELECT id FROM replicas)",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }
}
