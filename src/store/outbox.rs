//! Messages that are owed and not yet delivered, and the conditions that some of them tell of.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AnyConnection;

use super::row::row;
use super::{Store, time};
use crate::notify::Message;

pub struct Owed {
    pub id: String,
    pub created_at: DateTime<Utc>,
    pub next_try_at: DateTime<Utc>,
    pub tries: i64,
    pub message: Message,
}

pub(super) async fn enqueue(
    transaction: &mut AnyConnection,
    messages: Vec<Message>,
    now: DateTime<Utc>,
) -> Result<()> {
    for message in messages {
        let (queue, data) = (message.queue(), serde_json::to_string(&message)?);
        let id = format!("{}-{:016x}", now.format("%Y%m%dT%H%M%S%3f"), rand::random::<u64>());
        let insert = sqlx::query(
            "INSERT INTO outbox (id, queue, place, created_at, next_try_at, tries, data) SELECT \
             $1, $2, COALESCE(MAX(place), 0) + 1, $3, 0, 0, $4 FROM outbox WHERE queue = $2",
        )
        .bind(id)
        .bind(queue);
        insert.bind(now.timestamp_millis()).bind(data).execute(&mut *transaction).await?;
    }
    Ok(())
}

row! {
    struct OwedRow {
        id: String,
        created_at: i64,
        next_try_at: i64,
        tries: i64,
        data: String,
    }
}

impl Store {
    /// For messages that come with no change of state.
    pub async fn owe(&self, messages: Vec<Message>) -> Result<()> {
        let mut transaction = self.begin().await?;
        enqueue(&mut transaction, messages, Utc::now()).await?;
        Ok(transaction.commit().await?)
    }

    /// Those whose first message is to be tried.
    pub async fn ready_queues(&self, now: DateTime<Utc>) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(include_str!("sql/select_queues.sql"));
        Ok(query.bind(now.timestamp_millis()).fetch_all(&self.pool).await?)
    }

    /// How many messages wait in each queue.
    pub async fn backlog(&self) -> Result<Vec<(String, i64)>> {
        Ok(sqlx::query_as("SELECT queue, COUNT(*) FROM outbox GROUP BY queue ORDER BY queue")
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn first_owed(&self, queue: &str) -> Result<Option<Owed>> {
        let query = sqlx::query_as(
            "SELECT id, created_at, next_try_at, tries, data FROM outbox WHERE queue = $1 ORDER \
             BY place, id LIMIT 1",
        )
        .bind(queue);
        let row: Option<OwedRow> = query.fetch_optional(&self.pool).await?;
        let Some(OwedRow { id, created_at, next_try_at, tries, data }) = row else {
            return Ok(None);
        };
        let message = serde_json::from_str(&data)?;
        Ok(Some(Owed {
            id,
            created_at: time(created_at),
            next_try_at: time(next_try_at),
            tries,
            message,
        }))
    }

    pub async fn postpone_message(&self, id: &str, until: DateTime<Utc>) -> Result<()> {
        let postpone =
            sqlx::query("UPDATE outbox SET next_try_at = $2, tries = tries + 1 WHERE id = $1")
                .bind(id);
        self.write(postpone.bind(until.timestamp_millis())).await.map(drop)
    }

    /// Ends the wait of all that were postponed.
    pub async fn hasten_messages(&self) -> Result<()> {
        self.write(sqlx::query("UPDATE outbox SET next_try_at = 0 WHERE next_try_at > 0"))
            .await
            .map(drop)
    }

    pub async fn forget_message(&self, id: &str) -> Result<()> {
        self.write(sqlx::query("DELETE FROM outbox WHERE id = $1").bind(id)).await.map(drop)
    }

    /// How many messages wait, and since when the oldest does.
    pub async fn outbox_depth(&self) -> Result<(i64, Option<DateTime<Utc>>)> {
        let query = sqlx::query_as("SELECT COUNT(*), MIN(created_at) FROM outbox");
        let (count, oldest): (i64, Option<i64>) = query.fetch_one(&self.pool).await?;
        Ok((count, oldest.map(time)))
    }

    pub async fn conditions<T: DeserializeOwned>(&self) -> Result<Vec<(String, T)>> {
        let query = sqlx::query_as("SELECT name, data FROM conditions ORDER BY name");
        let rows: Vec<(String, String)> = query.fetch_all(&self.pool).await?;
        rows.into_iter().map(|(name, data)| Ok((name, serde_json::from_str(&data)?))).collect()
    }

    /// The names of the conditions that somebody has to see to, which an offer is not.
    pub async fn troubles(&self) -> Result<Vec<String>> {
        let all: Vec<(String, serde_json::Value)> = self.conditions().await?;
        let troubles = all.into_iter().filter(|(_, data)| data["concern"]["kind"] != "offer");
        Ok(troubles.map(|(name, _)| name).collect())
    }

    /// Begins a condition with its data, or with none ends it. The messages are owed only if that
    /// is a change, and then this gives true.
    pub async fn set_condition(
        &self,
        name: &str,
        data: Option<&impl Serialize>,
        messages: Vec<Message>,
    ) -> Result<bool> {
        let query = match data {
            Some(data) => sqlx::query(
                "INSERT INTO conditions (name, data) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            )
            .bind(name)
            .bind(serde_json::to_string(data)?),
            None => sqlx::query("DELETE FROM conditions WHERE name = $1").bind(name),
        };
        let mut transaction = self.begin().await?;
        let is_change = query.execute(&mut *transaction).await?.rows_affected() == 1;
        if is_change {
            enqueue(&mut transaction, messages, Utc::now()).await?;
        }
        transaction.commit().await?;
        Ok(is_change)
    }
}
