//! Runs, and what they teach: fingerprints, and the one-time codes that are spent.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::{Store, time};
use crate::run::{Baseline, Fingerprint, Report};

/// Why a run was made.
#[derive(Clone, Copy)]
pub enum Purpose {
    Command,
    /// For this due time.
    Schedule(DateTime<Utc>),
    /// By a person or a pipeline.
    Request,
    /// With a person's help.
    TakeOver,
    Retry,
    /// On the monitor's next browser.
    Fallback,
    Proof,
    /// To see whether a patch that waits is enough, or is still needed.
    Trial,
}

impl Store {
    pub async fn save_run(
        &self,
        report: &Report,
        monitor: Option<&str>,
        purpose: Purpose,
    ) -> Result<()> {
        let is_flaky = matches!(purpose, Purpose::Retry) && report.failure.is_none();
        let due = if let Purpose::Schedule(due) = purpose { Some(due) } else { None };
        let purpose = match purpose {
            Purpose::Command => "command",
            Purpose::Schedule(_) => "schedule",
            Purpose::Request => "request",
            Purpose::TakeOver => "take-over",
            Purpose::Retry => "retry",
            Purpose::Fallback => "fallback",
            Purpose::Proof => "proof",
            Purpose::Trial => "trial",
        };
        let insert = sqlx::query(include_str!("sql/insert_run.sql"))
            .bind(&report.id)
            .bind(monitor)
            .bind(&report.skill)
            .bind(purpose)
            .bind(report.started_at.timestamp_millis())
            .bind(report.duration_ms.cast_signed())
            .bind(report.status().name())
            .bind(report.cause().map(|cause| cause.to_string()))
            .bind(serde_json::to_string(report)?)
            .bind(report.screenshot.as_deref())
            .bind(i64::from(is_flaky))
            .bind(due.map(|due| due.timestamp_millis()))
            .bind(i64::from(!report.film.is_empty()))
            .bind(report.film.values().map(|picture| picture.len() as i64).sum::<i64>());
        if report.film.is_empty() {
            return self.write(insert).await.map(drop);
        }
        let mut transaction = self.begin().await?;
        insert.execute(&mut *transaction).await?;
        for (step, picture) in &report.film {
            let insert = sqlx::query(include_str!("sql/insert_run_file.sql")).bind(&report.id);
            insert.bind(format!("{step}.jpg")).bind(picture).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn save_run_file(&self, run: &str, name: &str, content: &[u8]) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query(include_str!("sql/insert_run_file.sql")).bind(run).bind(name);
        insert.bind(content).execute(&mut *transaction).await?;
        let count = sqlx::query(include_str!("sql/count_run_file.sql")).bind(run);
        count.bind(content.len() as i64).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn screenshot(&self, run: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(include_str!("sql/select_screenshot.sql")).bind(run);
        Ok(query.fetch_optional(&self.pool).await?.flatten())
    }

    /// By step, with the time that each was taken.
    pub async fn fingerprints(
        &self,
        skill: &str,
        site: &str,
    ) -> Result<HashMap<String, (DateTime<Utc>, Fingerprint)>> {
        let query =
            sqlx::query_as(include_str!("sql/select_fingerprints.sql")).bind(skill).bind(site);
        let rows: Vec<(String, i64, String)> = query.fetch_all(&self.pool).await?;
        rows.into_iter()
            .map(|(step, taken_at, data)| {
                Ok((step, (time(taken_at), serde_json::from_str(&data)?)))
            })
            .collect()
    }

    pub async fn save_fingerprints(
        &self,
        site: &str,
        baseline: &Baseline,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        for ((skill, step), fingerprint) in baseline {
            let query = sqlx::query(include_str!("sql/upsert_fingerprint.sql"))
                .bind(skill)
                .bind(site)
                .bind(step);
            query
                .bind(now.timestamp_millis())
                .bind(serde_json::to_string(fingerprint)?)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// False if some run, in any process, has had this code already.
    pub async fn claim_code(&self, seed_hash: &str, expires: DateTime<Utc>) -> Result<bool> {
        let query = sqlx::query(include_str!("sql/claim_code.sql"))
            .bind(seed_hash)
            .bind(expires.timestamp_millis());
        Ok(self.write(query).await? == 1)
    }
}
