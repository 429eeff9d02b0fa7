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
        let insert = sqlx::query(
            "INSERT INTO runs (id, monitor, skill, purpose, started_at, duration_ms, status, \
             cause, data, screenshot, flaky, due_at, filmed, file_bytes, warnings) VALUES ($1, \
             $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
        )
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
        .bind(report.film.values().map(|picture| picture.len() as i64).sum::<i64>())
        .bind(report.warnings.len() as i64);
        if report.film.is_empty() {
            return self.write(insert).await.map(drop);
        }
        let mut transaction = self.begin().await?;
        insert.execute(&mut *transaction).await?;
        for (step, picture) in &report.film {
            let insert =
                sqlx::query("INSERT INTO run_files (run, name, content) VALUES ($1, $2, $3)")
                    .bind(&report.id);
            insert.bind(format!("{step}.jpg")).bind(picture).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn save_run_file(&self, run: &str, name: &str, content: &[u8]) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query("INSERT INTO run_files (run, name, content) VALUES ($1, $2, $3)")
            .bind(run)
            .bind(name);
        insert.bind(content).execute(&mut *transaction).await?;
        let count =
            sqlx::query("UPDATE runs SET file_bytes = file_bytes + $2 WHERE id = $1").bind(run);
        count.bind(content.len() as i64).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn screenshot(&self, run: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT screenshot FROM runs WHERE id = $1").bind(run);
        Ok(query.fetch_optional(&self.pool).await?.flatten())
    }

    /// By step, with the time that each was taken.
    pub async fn fingerprints(
        &self,
        skill: &str,
        site: &str,
    ) -> Result<HashMap<String, (DateTime<Utc>, Fingerprint)>> {
        let query = sqlx::query_as(
            "SELECT step, taken_at, data FROM fingerprints WHERE skill = $1 AND site = $2",
        )
        .bind(skill)
        .bind(site);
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
            let query = sqlx::query(
                "INSERT INTO fingerprints (skill, site, step, taken_at, data) VALUES ($1, $2, $3, \
             $4, $5) ON CONFLICT (skill, site, step) DO UPDATE SET taken_at = \
             excluded.taken_at, data = excluded.data",
            )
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

    /// Forgets those of the skill's steps on this site that are not among `kept`.
    pub async fn prune_fingerprints(&self, skill: &str, site: &str, kept: &[String]) -> Result<()> {
        for step in self.fingerprints(skill, site).await?.keys().filter(|it| !kept.contains(it)) {
            let delete = sqlx::query(
                "DELETE FROM fingerprints WHERE skill = $1 AND site = $2 AND step = $3",
            );
            self.write(delete.bind(skill).bind(site).bind(step)).await?;
        }
        Ok(())
    }

    pub async fn forget_fingerprints_of(&self, is_gone: impl Fn(&str) -> bool) -> Result<()> {
        let skills = sqlx::query_scalar("SELECT DISTINCT skill FROM fingerprints");
        let skills: Vec<String> = skills.fetch_all(&self.pool).await?;
        for skill in skills.iter().filter(|skill| is_gone(skill)) {
            self.write(sqlx::query("DELETE FROM fingerprints WHERE skill = $1").bind(skill))
                .await?;
        }
        Ok(())
    }

    /// False if some run, in any process, has had this code already.
    pub async fn claim_code(&self, seed_hash: &str, expires: DateTime<Utc>) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO totp_codes (seed_hash, expires) VALUES ($1, $2) ON CONFLICT \
             (seed_hash) DO UPDATE SET expires = excluded.expires WHERE totp_codes.expires < \
             excluded.expires",
        )
        .bind(seed_hash)
        .bind(expires.timestamp_millis());
        Ok(self.write(query).await? == 1)
    }
}
