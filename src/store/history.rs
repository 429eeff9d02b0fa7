//! What has happened, as the dashboard asks for it.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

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

impl Store {
    pub async fn run(&self, id: &str) -> Result<Option<StoredRun>> {
        let query = sqlx::query_as(include_str!("sql/select_run.sql")).bind(id);
        let stored = |(data, screenshot, monitor, purpose): (String, _, _, _)| {
            let report = Report { screenshot, ..serde_json::from_str(&data)? };
            Ok(StoredRun { report, monitor, purpose })
        };
        query.fetch_optional(&self.pool).await?.map(stored).transpose()
    }

    /// The newest first, without their screenshots.
    pub async fn runs(&self, filter: RunFilter<'_>) -> Result<Vec<StoredRun>> {
        let query = sqlx::query_as(match filter.monitor {
            "" => include_str!("sql/select_runs.sql"),
            _ => include_str!("sql/select_monitors_runs.sql"),
        });
        let query = query.bind(filter.after.0).bind(filter.after.1).bind(filter.skill);
        let query = query.bind(filter.status).bind(filter.limit).bind(filter.monitor);
        let stored = |(data, monitor, purpose): (String, _, _)| {
            Ok(StoredRun { report: serde_json::from_str(&data)?, monitor, purpose })
        };
        query.fetch_all(&self.pool).await?.into_iter().map(stored).collect()
    }

    pub async fn run_files(&self, run: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(include_str!("sql/select_run_files.sql")).bind(run);
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn run_file(&self, run: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(include_str!("sql/select_run_file.sql"));
        Ok(query.bind(run).bind(name).fetch_optional(&self.pool).await?)
    }

    /// The last run before this time that passed and was filmed, and when it began.
    pub async fn green_film(
        &self,
        monitor: &str,
        before: DateTime<Utc>,
    ) -> Result<Option<(String, DateTime<Utc>)>> {
        let query = sqlx::query_as(include_str!("sql/select_green_film.sql")).bind(monitor);
        let row = query.bind(before.timestamp_millis()).fetch_optional(&self.pool).await?;
        Ok(row.map(|(id, started_at)| (id, time(started_at))))
    }

    /// The newest first.
    pub async fn history(&self, monitor: &str, limit: i64) -> Result<Vec<Tick>> {
        let query = sqlx::query_as(include_str!("sql/select_history.sql")).bind(monitor);
        let tick = |(id, started_at, purpose, status, cause, duration_ms)| Tick {
            id,
            started_at: time(started_at),
            purpose,
            status,
            cause,
            duration_ms,
        };
        Ok(query.bind(limit).fetch_all(&self.pool).await?.into_iter().map(tick).collect())
    }

    /// The latest, the newest first, each with its end.
    pub async fn incidents(&self, monitor: &str) -> Result<Vec<(Incident, Option<DateTime<Utc>>)>> {
        let query = sqlx::query_as(include_str!("sql/select_incidents.sql")).bind(monitor);
        let incident = |(data, closed_at): (String, Option<i64>)| {
            Ok((serde_json::from_str(&data)?, closed_at.map(time)))
        };
        query.fetch_all(&self.pool).await?.into_iter().map(incident).collect()
    }
}
