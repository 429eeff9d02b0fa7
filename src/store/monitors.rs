//! The fleet, and when each of its monitors is due.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::row::row;
use super::{Change, Store, time};
use crate::incident::{Degradation, Health, Incident, Pause, State, SuggestionSummary, Verdict};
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
    pub verdict: Option<Verdict>,
    /// The warnings of the runs that pass, while there are any.
    pub degraded: Option<Degradation>,
    pub pull_request: Option<String>,
    /// The one that waits for an answer.
    pub suggestion: Option<SuggestionSummary>,
    /// Who gave the approval that is being acted on.
    pub approved_by: Option<String>,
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

pub struct Due {
    pub monitor: String,
    pub at: DateTime<Utc>,
    pub holder: Holder,
}

/// Who is running a monitor.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Nobody,
    This,
    Another,
}

/// Moves a monitor on from a due time without a run.
pub struct Pass {
    pub due: Due,
    pub next: DateTime<Utc>,
    /// It is long past, and recorded as a gap.
    pub is_missed: bool,
}

/// What is being done with a monitor.
pub struct Activity {
    pub is_running: bool,
    /// A run that somebody has asked for waits, or is under way.
    pub is_requested: bool,
    /// How many have been asked for.
    pub requests: i64,
}

row! {
    struct MonitorRow {
        name: String,
        schedule: String,
        next_due: i64,
        runs: i64,
        data: String,
    }
}

row! {
    struct DetailRow {
        next_due: i64,
        runs: i64,
        data: String,
        running: i64,
        flaky: i64,
        requests: i64,
        requested: i64,
    }
}

/// What was under way when a monitor was left.
#[derive(Clone, Copy, PartialEq)]
pub enum Left {
    Nothing,
    Run,
    /// It was due between a backup and its restore.
    Unknown,
}

impl MonitorStatus {
    pub fn new(name: String, runs: i64, next_run: Option<DateTime<Utc>>, health: Health) -> Self {
        let (incident, now) = (health.incident.as_ref(), Utc::now());
        let pause = health.pause.as_ref().filter(|_| health.is_paused(now));
        let reason = match pause {
            Some(pause) => pause.reason.clone(),
            None if health.is_offline => {
                Some("skillwatch's own network was down, so the site was not checked".into())
            }
            None if health.state == State::Passing => None,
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
            failing_since: incident.map(Incident::since),
            message: incident.map(|incident| incident.failure.to_string()),
            reason,
            verdict: health.verdict().filter(|_| pause.is_none()),
            degraded: health.degradation().filter(|_| pause.is_none()).cloned(),
            suggestion: health.waiting().map(|waiting| waiting.summary.clone()),
            approved_by: health.unused_approval().map(|approved| approved.by.clone()),
            flapping: incident.is_some_and(|incident| incident.is_flapping),
            acknowledged: incident.is_some_and(|incident| incident.is_acknowledged),
            covered_by: incident.and_then(|incident| incident.context.covered_by.clone()),
            paused_until: pause.and_then(|pause| pause.until),
            last_gap: None,
            pull_request: health.fix,
        }
    }

    /// What is stored learns of a maintenance window only at the monitor's next due time.
    pub fn note_maintenance(&mut self, until: Option<DateTime<Utc>>) {
        if until.is_some() && self.state != State::Paused {
            (self.state, self.paused_until, self.verdict) = (State::Paused, until, None);
            self.reason = Some(Pause::MAINTENANCE.into());
        }
    }
}

impl Store {
    async fn monitor_rows(&self) -> Result<Vec<MonitorRow>> {
        Ok(sqlx::query_as("SELECT name, schedule, next_due, runs, data FROM monitors")
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn fleet(&self) -> Result<Vec<MonitorStatus>> {
        let flaky =
            sqlx::query_as("SELECT monitor, COUNT(*) FROM runs WHERE flaky = 1 GROUP BY monitor")
                .fetch_all(&self.pool);
        let flaky: HashMap<String, i64> = flaky.await?.into_iter().collect();
        let gaps = sqlx::query_as(
            "SELECT monitor, MAX(began_at), MAX(ended_at) FROM gaps GROUP BY monitor",
        )
        .fetch_all(&self.pool);
        let gap = |(name, from, until)| (name, Gap { from: time(from), until: time(until) });
        let gaps: HashMap<String, Gap> = gaps.await?.into_iter().map(gap).collect();
        let status = |MonitorRow { name, next_due: due, runs, data, .. }| {
            Ok(MonitorStatus {
                flaky: flaky.get(&name).copied().unwrap_or(0),
                last_gap: gaps.get(&name).copied(),
                ..MonitorStatus::new(name, runs, Some(time(due)), serde_json::from_str(&data)?)
            })
        };
        let mut rows = self.monitor_rows().await?;
        rows.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        rows.into_iter().map(status).collect()
    }

    pub async fn monitor(&self, name: &str) -> Result<Option<(MonitorStatus, Health, Activity)>> {
        let query = sqlx::query_as(
            "SELECT next_due, runs, data, running, requests, \
             (SELECT COUNT(*) FROM runs WHERE monitor = $1 AND flaky = 1) AS flaky, \
             (SELECT COUNT(*) FROM replicas WHERE id = requested_by) AS requested \
             FROM monitors WHERE name = $1",
        );
        let row: Option<DetailRow> = query.bind(name).fetch_optional(&self.pool).await?;
        let Some(DetailRow { next_due: due, runs, data, running, flaky, requests, requested }) =
            row
        else {
            return Ok(None);
        };
        let activity = Activity { is_running: running == 1, is_requested: requested > 0, requests };
        let gap = sqlx::query_as(
            "SELECT began_at, ended_at FROM gaps WHERE monitor = $1 ORDER BY began_at DESC \
             LIMIT 1",
        )
        .bind(name);
        let gap = gap.fetch_optional(&self.pool).await?;
        let last_gap = gap.map(|(from, until)| Gap { from: time(from), until: time(until) });
        let health: Health = serde_json::from_str(&data)?;
        let status = MonitorStatus::new(name.into(), runs, Some(time(due)), health.clone());
        Ok(Some((MonitorStatus { flaky, last_gap, ..status }, health, activity)))
    }

    pub async fn count_monitors(&self) -> Result<usize> {
        let query = sqlx::query_scalar("SELECT COUNT(*) FROM monitors");
        let count: i64 = query.fetch_one(&self.pool).await?;
        Ok(count as usize)
    }

    /// Each monitor's name and state.
    pub async fn states(&self) -> Result<Vec<(String, String)>> {
        // The driver's time goes by the row, and a name has no line break.
        let query =
            sqlx::query_as("SELECT state, string_agg(name, '\n') FROM monitors GROUP BY state");
        let groups: Vec<(String, String)> = query.fetch_all(&self.pool).await?;
        let each = groups.iter().flat_map(|(state, names)| {
            names.split('\n').map(|name| (name.to_owned(), state.clone()))
        });
        Ok(each.collect())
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
        let mut stored: HashMap<_, _> = rows.map(|row| (row.name, row.schedule)).collect();
        let (mut transaction, mut turn) = (self.begin().await?, now);
        for monitor in monitors {
            let schedule = schedule(monitor);
            if stored.remove(&monitor.name).is_none_or(|known| known != schedule) {
                let upsert = sqlx::query("INSERT INTO monitors (name, schedule, next_due, state, runs, data) VALUES ($1, $2, \
             $3, 'unknown', 0, '{}') ON CONFLICT (name) DO UPDATE SET schedule = \
             excluded.schedule, next_due = excluded.next_due")
                    .bind(&monitor.name)
                    .bind(schedule)
                    .bind(monitor.first_due(now, turn).timestamp_millis());
                upsert.execute(&mut *transaction).await?;
                turn += FIRST_RUNS_APART;
            }
        }
        for (gone, _) in stored.extract_if(|_, _| forgets_others) {
            // In the order of `commit`, so that the two never wait for each other.
            let delete = sqlx::query("DELETE FROM monitors WHERE name = $1").bind(&gone);
            delete.execute(&mut *transaction).await?;
            let delete = sqlx::query("DELETE FROM measures WHERE monitor = $1").bind(&gone);
            delete.execute(&mut *transaction).await?;
            let close = sqlx::query(
                "UPDATE incidents SET closed_at = $2 WHERE monitor = $1 AND closed_at IS NULL",
            )
            .bind(gone);
            close.bind(now.timestamp_millis()).execute(&mut *transaction).await?;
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
    pub(super) async fn add_monitor(&self, monitor: &str, now: DateTime<Utc>) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO monitors (name, schedule, next_due, state, runs, data) VALUES ($1, '', \
             $2, 'unknown', 0, '{}') ON CONFLICT DO NOTHING",
        )
        .bind(monitor);
        self.write(insert.bind(now.timestamp_millis())).await.map(drop)
    }

    pub async fn due(&self, now: DateTime<Utc>) -> Result<Vec<Due>> {
        let query = sqlx::query_as(
            "SELECT name, next_due, replica FROM monitors WHERE next_due <= $1 ORDER BY \
             next_due",
        )
        .bind(now.timestamp_millis());
        let (rows, this) = (query.fetch_all(&self.pool).await?, self.replica());
        let due = |(monitor, at, replica): (String, i64, Option<String>)| {
            let holder = match replica {
                None => Holder::Nobody,
                _ if replica == this => Holder::This,
                _ => Holder::Another,
            };
            Due { monitor, at: time(at), holder }
        };
        Ok(rows.into_iter().map(due).collect())
    }

    /// A due time is won by one caller only, who then holds the monitor until `release`.
    ///
    /// The schedule is stored with the next due time that comes from it. A replica that had yet to
    /// read a newer schedule then corrects that time when it does.
    pub async fn claim(
        &self,
        monitor: &Monitor,
        due: DateTime<Utc>,
        now: DateTime<Utc>,
    ) -> Result<bool> {
        let claim = sqlx::query(
            "UPDATE monitors SET next_due = $3, running = 1, replica = $4, schedule = $5 WHERE \
             name = $1 AND next_due = $2 AND replica IS NULL",
        )
        .bind(&monitor.name)
        .bind(due.timestamp_millis())
        .bind(monitor.next_after(now).timestamp_millis())
        .bind(self.replica())
        .bind(schedule(monitor));
        Ok(self.write(claim).await? == 1)
    }

    /// As `claim`, for a run that is not on the schedule. False while another holds the monitor.
    pub async fn claim_unscheduled(&self, monitor: &str) -> Result<bool> {
        let claim = sqlx::query(
            "UPDATE monitors SET running = 1, replica = $2 WHERE name = $1 AND replica IS NULL",
        )
        .bind(monitor);
        Ok(self.write(claim.bind(self.replica())).await? == 1)
    }

    /// With `next`, it is due at that time.
    pub async fn release(&self, monitor: &str, next: Option<DateTime<Utc>>) -> Result<()> {
        let release = sqlx::query(
            "UPDATE monitors SET replica = NULL, running = 0, next_due = COALESCE($3, next_due) \
             WHERE name = $1 AND replica = $2",
        )
        .bind(monitor);
        let next = next.map(|next| next.timestamp_millis());
        self.write(release.bind(self.replica()).bind(next)).await.map(drop)
    }

    pub async fn pass(&self, mut passes: Vec<Pass>, now: DateTime<Utc>) -> Result<()> {
        // Replicas that lock rows in one order never wait for each other.
        passes.sort_unstable_by(|one, other| one.due.monitor.cmp(&other.due.monitor));
        let mut transaction = self.begin().await?;
        for Pass { due: Due { monitor, at, .. }, next, is_missed } in &passes {
            let pass =
                sqlx::query("UPDATE monitors SET next_due = $3 WHERE name = $1 AND next_due = $2")
                    .bind(monitor);
            let pass = pass.bind(at.timestamp_millis()).bind(next.timestamp_millis());
            if pass.execute(&mut *transaction).await?.rows_affected() == 1 && *is_missed {
                let gap = sqlx::query("INSERT INTO gaps (monitor, began_at, ended_at) VALUES ($1, $2, $3) ON CONFLICT DO \
             NOTHING").bind(monitor);
                let gap = gap.bind(at.timestamp_millis()).bind(now.timestamp_millis());
                gap.execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// Makes a monitor due at this time, unless it is due before.
    pub async fn hasten(&self, monitor: &str, to: DateTime<Utc>) -> Result<()> {
        let update =
            sqlx::query("UPDATE monitors SET next_due = $2 WHERE name = $1 AND next_due > $2")
                .bind(monitor);
        self.write(update.bind(to.timestamp_millis())).await.map(drop)
    }

    /// The monitors that are held by this replica, or by one that is gone.
    pub async fn unattended(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT name FROM monitors WHERE replica IS NOT NULL AND replica NOT IN (SELECT id \
             FROM replicas WHERE id <> $1)",
        );
        Ok(query.bind(self.replica()).fetch_all(&self.pool).await?)
    }

    /// Takes hold of one of those, unless another has come first.
    pub async fn adopt(&self, monitor: &str) -> Result<Option<Left>> {
        let mut transaction = self.begin().await?;
        let adopt = sqlx::query_scalar(
            "UPDATE monitors SET replica = $2 WHERE name = $1 AND replica IS NOT NULL AND \
             replica NOT IN (SELECT id FROM replicas WHERE id <> $2) RETURNING running",
        )
        .bind(monitor);
        let row: Vec<i64> = adopt.bind(self.replica()).fetch_all(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(row.first().map(|running| match running {
            1 => Left::Run,
            2 => Left::Unknown,
            _ => Left::Nothing,
        }))
    }
}

/// All that a monitor's due times are worked out from.
fn schedule(monitor: &Monitor) -> String {
    format!("{} {}", monitor.timing, monitor.setup.timezone)
}
