//! The fleet, and when each of its monitors is due.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{Change, Store, time};
use crate::incident::{Health, State};
use crate::run::Cause;
use crate::schedule::Monitor;

/// Between the first runs of monitors that are added together.
const FIRST_RUNS_APART: TimeDelta = TimeDelta::milliseconds(20);

/// A line of `status`.
#[derive(Serialize)]
pub struct MonitorStatus {
    pub name: String,
    pub state: State,
    /// How many due times it has been run for.
    pub runs: i64,
    /// How many of the runs that are kept passed only on a retry.
    pub flaky: i64,
    pub next_run: Option<DateTime<Utc>>,
    pub last_passed: Option<DateTime<Utc>>,
    pub cause: Option<Cause>,
    pub failing_since: Option<DateTime<Utc>>,
    pub message: Option<String>,
    /// Why it is paused, unknown or not healed.
    pub reason: Option<String>,
    pub pull_request: Option<String>,
    pub flapping: bool,
    pub acknowledged: bool,
    /// The monitor whose alerts speak for this one.
    pub covered_by: Option<String>,
    pub paused_until: Option<DateTime<Utc>>,
    pub last_gap: Option<Gap>,
}

/// From a due time that was missed until a daemon noticed.
#[derive(Clone, Copy, Serialize)]
pub struct Gap {
    pub from: DateTime<Utc>,
    pub until: DateTime<Utc>,
}

/// Moves a monitor on from a due time.
pub struct Claim {
    pub monitor: String,
    pub due: DateTime<Utc>,
    pub next: DateTime<Utc>,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Run,
    /// The monitor is still busy.
    Skip,
    /// It is long past, and recorded as a gap.
    Missed,
}

impl MonitorStatus {
    pub fn new(name: String, runs: i64, next_run: Option<DateTime<Utc>>, health: Health) -> Self {
        let (incident, now) = (health.incident.as_ref(), Utc::now());
        let pause = health.pause.as_ref().filter(|_| health.is_paused(now));
        let reason = match pause {
            Some(pause) => pause.reason.clone(),
            None if health.is_offline => Some("our own network was down".into()),
            None => incident.and_then(|incident| incident.unhealed.clone()),
        };
        Self {
            name,
            state: health.shown_state(now),
            runs,
            flaky: 0,
            next_run,
            last_passed: health.last_passed,
            cause: incident.and_then(|incident| incident.failure.cause),
            failing_since: incident.map(|incident| incident.opened_at),
            message: incident.map(|incident| incident.failure.to_string()),
            reason,
            flapping: incident.is_some_and(|incident| incident.is_flapping),
            acknowledged: incident.is_some_and(|incident| incident.is_acknowledged),
            covered_by: incident.and_then(|incident| incident.context.covered_by.clone()),
            paused_until: pause.and_then(|pause| pause.until),
            last_gap: None,
            pull_request: health.fix,
        }
    }
}

impl Store {
    async fn monitor_rows(&self) -> Result<Vec<(String, String, i64, i64, String)>> {
        Ok(sqlx::query_as(include_str!("sql/select_monitors.sql")).fetch_all(&self.pool).await?)
    }

    pub async fn fleet(&self) -> Result<Vec<MonitorStatus>> {
        let flaky = sqlx::query_as(include_str!("sql/count_flaky.sql")).fetch_all(&self.pool);
        let flaky: HashMap<String, i64> = flaky.await?.into_iter().collect();
        let gaps = sqlx::query_as(include_str!("sql/select_last_gaps.sql")).fetch_all(&self.pool);
        let gap = |(name, from, until)| (name, Gap { from: time(from), until: time(until) });
        let gaps: HashMap<String, Gap> = gaps.await?.into_iter().map(gap).collect();
        let status = |(name, _, due, runs, data): (String, _, _, _, String)| {
            Ok(MonitorStatus {
                flaky: flaky.get(&name).copied().unwrap_or(0),
                last_gap: gaps.get(&name).copied(),
                ..MonitorStatus::new(name, runs, Some(time(due)), serde_json::from_str(&data)?)
            })
        };
        self.monitor_rows().await?.into_iter().map(status).collect()
    }

    /// A monitor whose schedule is as it was keeps its due time. Others are forgotten, or else
    /// kept as `unknown`, since nothing runs them.
    pub async fn set_monitors(
        &self,
        monitors: &[Monitor],
        forgets_others: bool,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let rows = self.monitor_rows().await?.into_iter();
        let mut stored: HashMap<_, _> = rows.map(|(name, schedule, ..)| (name, schedule)).collect();
        let (mut transaction, mut turn) = (self.pool.begin().await?, now);
        for monitor in monitors {
            let schedule = format!("{} {}", monitor.timing, monitor.setup.timezone);
            if stored.remove(&monitor.name).is_none_or(|known| known != schedule) {
                let upsert = sqlx::query(include_str!("sql/upsert_monitor.sql"))
                    .bind(&monitor.name)
                    .bind(schedule)
                    .bind(monitor.first_due(now, turn).timestamp_millis());
                upsert.execute(&mut *transaction).await?;
                turn += FIRST_RUNS_APART;
            }
        }
        for (gone, _) in stored.extract_if(|_, _| forgets_others) {
            let close = sqlx::query(include_str!("sql/close_incidents.sql")).bind(&gone).bind("");
            close.bind(now.timestamp_millis()).execute(&mut *transaction).await?;
            let delete = sqlx::query(include_str!("sql/delete_monitor.sql")).bind(gone);
            delete.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        for idle in stored.keys() {
            if let Some(before) = self.health(idle).await? {
                let mut health = before.health.clone();
                health.state = State::Unknown;
                self.commit(Change::quiet(idle, &before, &health), now).await?;
            }
        }
        Ok(())
    }

    /// For one that no daemon has seen yet. It gets its due time when one does.
    pub async fn add_monitor(&self, monitor: &str, now: DateTime<Utc>) -> Result<()> {
        let insert = sqlx::query(include_str!("sql/insert_monitor.sql")).bind(monitor);
        insert.bind(now.timestamp_millis()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn due(&self, now: DateTime<Utc>) -> Result<Vec<(String, DateTime<Utc>)>> {
        let rows: Vec<(String, i64)> = sqlx::query_as(include_str!("sql/select_due.sql"))
            .bind(now.timestamp_millis())
            .fetch_all(&self.pool)
            .await?;
        Ok(rows.into_iter().map(|(name, due)| (name, time(due))).collect())
    }

    /// Says of each whether it was won. A due time is won by one caller only.
    pub async fn claim(&self, claims: &[Claim], now: DateTime<Utc>) -> Result<Vec<bool>> {
        let (mut transaction, mut won) = (self.pool.begin().await?, Vec::new());
        for Claim { monitor, due, next, fate } in claims {
            let claim = sqlx::query(include_str!("sql/claim_due.sql"))
                .bind(monitor)
                .bind(due.timestamp_millis())
                .bind(next.timestamp_millis())
                .bind(i64::from(*fate == Fate::Run));
            let is_won = claim.execute(&mut *transaction).await?.rows_affected() == 1;
            if is_won && *fate == Fate::Missed {
                let gap = sqlx::query(include_str!("sql/insert_gap.sql")).bind(monitor);
                let gap = gap.bind(due.timestamp_millis()).bind(now.timestamp_millis());
                gap.execute(&mut *transaction).await?;
            }
            won.push(is_won);
        }
        transaction.commit().await?;
        Ok(won)
    }

    /// Makes a monitor due at this time, unless it is due before.
    pub async fn hasten(&self, monitor: &str, to: DateTime<Utc>) -> Result<()> {
        let update = sqlx::query(include_str!("sql/hasten_monitor.sql")).bind(monitor);
        update.bind(to.timestamp_millis()).execute(&self.pool).await?;
        Ok(())
    }

    /// The monitors whose run or heal never came to a result. True where it was a run.
    pub async fn interrupted(&self) -> Result<Vec<(String, bool)>> {
        let query = sqlx::query_as(include_str!("sql/select_interrupted.sql"));
        let rows: Vec<(String, i64)> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(name, running)| (name, running == 1)).collect())
    }
}
