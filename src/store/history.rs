//! What has happened, as the dashboard asks for it.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::row::row;
use super::{Store, time};
use crate::incident::Incident;
use crate::run::Report;

pub struct StoredRun {
    pub report: Report,
    pub monitor: Option<String>,
    pub purpose: String,
}

/// A run without its trace.
#[derive(Clone, Serialize)]
pub struct Tick {
    pub id: String,
    pub started_at: DateTime<Utc>,
    pub purpose: String,
    pub status: String,
    pub cause: Option<String>,
    pub duration_ms: i64,
    pub warnings: i64,
}

/// An empty text stands for any.
pub struct RunFilter<'a> {
    pub monitor: &'a str,
    pub skill: &'a str,
    pub status: &'a str,
    /// The start, in milliseconds, and the id of the run that the page comes after.
    pub after: (i64, &'a str),
    pub limit: i64,
}

row! {
    struct RunRow {
        data: String,
        screenshot: Option<Vec<u8>>,
        monitor: Option<String>,
        purpose: String,
    }
}

row! {
    struct TickRow {
        id: String,
        started_at: i64,
        purpose: String,
        status: String,
        cause: Option<String>,
        duration_ms: i64,
        warnings: i64,
    }
}

impl Store {
    pub async fn run(&self, id: &str) -> Result<Option<StoredRun>> {
        let query =
            sqlx::query_as("SELECT data, screenshot, monitor, purpose FROM runs WHERE id = $1")
                .bind(id);
        let stored = |RunRow { data, screenshot, monitor, purpose }| {
            let report = Report { screenshot, ..serde_json::from_str(&data)? };
            Ok(StoredRun { report, monitor, purpose })
        };
        query.fetch_optional(&self.pool).await?.map(stored).transpose()
    }

    /// The newest first, without their screenshots.
    pub async fn runs(&self, filter: RunFilter<'_>) -> Result<Vec<StoredRun>> {
        let query = sqlx::query_as(match filter.monitor {
            "" => {
                "SELECT data, monitor, purpose FROM runs WHERE $6 = '' AND ($3 = '' OR skill = $3) \
             AND ($4 = '' OR status = $4) AND started_at <= $1 AND (started_at < $1 OR id < $2) \
             ORDER BY started_at DESC, id DESC LIMIT $5"
            }
            _ => {
                "SELECT data, monitor, purpose FROM runs WHERE monitor = $6 AND ($3 = '' OR skill = \
             $3) AND ($4 = '' OR status = $4) AND started_at <= $1 AND (started_at < $1 OR id < \
             $2) ORDER BY started_at DESC, id DESC LIMIT $5"
            }
        });
        let query = query.bind(filter.after.0).bind(filter.after.1).bind(filter.skill);
        let query = query.bind(filter.status).bind(filter.limit).bind(filter.monitor);
        let stored = |(data, monitor, purpose): (String, _, _)| {
            Ok(StoredRun { report: serde_json::from_str(&data)?, monitor, purpose })
        };
        query.fetch_all(&self.pool).await?.into_iter().map(stored).collect()
    }

    pub async fn run_files(&self, run: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT name FROM run_files WHERE run = $1").bind(run);
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn run_file(&self, run: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let query =
            sqlx::query_scalar("SELECT content FROM run_files WHERE run = $1 AND name = $2");
        Ok(query.bind(run).bind(name).fetch_optional(&self.pool).await?)
    }

    /// The last run before this time that passed and was filmed, and when it began.
    pub async fn green_film(
        &self,
        monitor: &str,
        before: DateTime<Utc>,
    ) -> Result<Option<(String, DateTime<Utc>)>> {
        let query = sqlx::query_as(
            "SELECT id, started_at FROM runs WHERE monitor = $1 AND filmed = 1 AND status = \
             'passed' AND purpose <> 'take-over' AND started_at < $2 ORDER BY started_at DESC \
             LIMIT 1",
        )
        .bind(monitor);
        let row = query.bind(before.timestamp_millis()).fetch_optional(&self.pool).await?;
        Ok(row.map(|(id, started_at)| (id, time(started_at))))
    }

    /// The newest first.
    pub async fn history(&self, monitor: &str, limit: i64) -> Result<Vec<Tick>> {
        let query = sqlx::query_as(
            "SELECT id, started_at, purpose, status, cause, duration_ms, warnings FROM runs WHERE \
             monitor = $1 AND purpose <> 'trial' ORDER BY started_at DESC LIMIT $2",
        )
        .bind(monitor);
        let tick = |TickRow { id, started_at, purpose, status, cause, duration_ms, warnings }| {
            Tick { id, started_at: time(started_at), purpose, status, cause, duration_ms, warnings }
        };
        Ok(query.bind(limit).fetch_all(&self.pool).await?.into_iter().map(tick).collect())
    }

    /// The last to open before this time, the newest first, each with its end.
    pub async fn incidents(
        &self,
        monitor: &str,
        before: DateTime<Utc>,
    ) -> Result<Vec<(Incident, Option<DateTime<Utc>>)>> {
        let query = sqlx::query_as(
            "SELECT data, closed_at FROM incidents WHERE monitor = $1 AND opened_at <= $2 ORDER BY \
             opened_at DESC LIMIT 20",
        )
        .bind(monitor)
        .bind(before.timestamp_millis());
        let incident = |(data, closed_at): (String, Option<i64>)| {
            Ok((serde_json::from_str(&data)?, closed_at.map(time)))
        };
        query.fetch_all(&self.pool).await?.into_iter().map(incident).collect()
    }
}
