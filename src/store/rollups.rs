//! Each monitor's uptime and latency by the day, and its latest measures.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{DateTime, Days, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use super::Store;
use super::histogram::Histogram;
use crate::incident::{Availability, Health, Spell};
use crate::run::{Certificate, Report, Timings};

pub const KEPT_DAYS: i64 = 400;
const DAY_MILLIS: i64 = 86_400_000;

/// In UTC.
pub struct Day {
    pub date: NaiveDate,
    pub up_ms: i64,
    pub down_ms: i64,
}

/// The p50 and p95 of each timing, on each day.
pub type Latency = BTreeMap<NaiveDate, BTreeMap<String, [u64; 2]>>;

/// Of a monitor's latest run.
#[derive(Default, Serialize, Deserialize)]
pub struct Measures {
    pub timings: Timings,
    pub cls: Option<f64>,
    pub certificates: Vec<Certificate>,
}

pub(super) fn day_of(time: DateTime<Utc>) -> i64 {
    time.timestamp_millis() / DAY_MILLIS
}

fn date_of(day: i64) -> NaiveDate {
    DateTime::UNIX_EPOCH.date_naive() + Days::new(day.cast_unsigned())
}

/// Each day of a spell, with its milliseconds up and down.
fn by_day((availability, time): &Spell) -> impl Iterator<Item = (i64, i64, i64)> {
    (day_of(time.start)..=day_of(time.end)).map(move |day| {
        let end = time.end.timestamp_millis().min((day + 1) * DAY_MILLIS);
        let millis = end - time.start.timestamp_millis().max(day * DAY_MILLIS);
        if *availability == Availability::Up { (day, millis, 0) } else { (day, 0, millis) }
    })
}

pub(super) async fn add_spell(
    transaction: &mut AnyConnection,
    monitor: &str,
    spell: &Spell,
) -> Result<()> {
    for (day, up, down) in by_day(spell).collect::<Vec<_>>() {
        let add = sqlx::query(
            "INSERT INTO rollups (monitor, day, up_ms, down_ms) VALUES ($1, $2, $3, $4) ON \
             CONFLICT (monitor, day) DO UPDATE SET up_ms = rollups.up_ms + excluded.up_ms, \
             down_ms = rollups.down_ms + excluded.down_ms",
        );
        add.bind(monitor).bind(day).bind(up).bind(down).execute(&mut *transaction).await?;
    }
    Ok(())
}

/// The caller holds the monitor's row, so nobody else changes its histograms meanwhile.
pub(super) async fn add_run(
    transaction: &mut AnyConnection,
    monitor: &str,
    run: &Report,
    now: DateTime<Utc>,
) -> Result<()> {
    let (day, timings) = (day_of(now), Some(&run.timings).filter(|_| run.is_measured()));
    let query =
        sqlx::query_scalar("SELECT histograms FROM measures WHERE monitor = $1 AND day = $2");
    let stored: Option<String> =
        query.bind(monitor).bind(day).fetch_optional(&mut *transaction).await?;
    let mut histograms: BTreeMap<String, Histogram> =
        serde_json::from_str(stored.as_deref().unwrap_or("{}"))?;
    for (name, millis) in timings.into_iter().flatten() {
        histograms.entry(name.clone()).or_default().add(*millis);
    }
    let latest = Measures {
        timings: timings.cloned().unwrap_or_default(),
        cls: timings.and(run.vitals.last()).map(|page| page.cls),
        certificates: run.certificates.clone(),
    };
    let keep = sqlx::query(
        "INSERT INTO measures (monitor, latest, day, histograms) VALUES ($1, $2, $3, $4) ON \
         CONFLICT (monitor) DO UPDATE SET latest = excluded.latest, day = excluded.day, \
         histograms = excluded.histograms",
    );
    let keep = keep.bind(monitor).bind(serde_json::to_string(&latest)?).bind(day);
    keep.bind(serde_json::to_string(&histograms)?).execute(&mut *transaction).await?;
    let latency =
        histograms.iter().map(|(name, it)| (name, [it.percentile(50), it.percentile(95)]));
    let keep = sqlx::query(
        "INSERT INTO rollups (monitor, day, up_ms, down_ms, latency) VALUES ($1, $2, 0, 0, $3) \
         ON CONFLICT (monitor, day) DO UPDATE SET latency = excluded.latency",
    );
    let latency = serde_json::to_string(&latency.collect::<BTreeMap<_, _>>())?;
    Ok(keep.bind(monitor).bind(day).bind(latency).execute(transaction).await.map(drop)?)
}

impl Store {
    /// Those of the last so many days, today included, that have a figure. The oldest comes first.
    pub async fn days(&self, monitor: &str, count: i64, now: DateTime<Utc>) -> Result<Vec<Day>> {
        // In one row, since a page asks for thousands of days and the driver's time goes by the row.
        let query = sqlx::query_as(
            "SELECT '[' || COALESCE(string_agg('[' || day || ',' || up_ms || ',' || down_ms || \
             ']', ','), '') || ']', COALESCE((SELECT data FROM monitors WHERE name = $1), '{}') \
             FROM rollups WHERE monitor = $1 AND day > $2",
        );
        let before = day_of(now) - count;
        let (counted, health): (String, String) =
            query.bind(monitor).bind(before).fetch_one(&self.pool).await?;
        let open = serde_json::from_str::<Health>(&health)?.open_spell(now);
        let open = open.iter().flat_map(by_day).filter(|(day, ..)| *day > before);
        let mut days = BTreeMap::new();
        for (day, up_ms, down_ms) in
            serde_json::from_str::<Vec<_>>(&counted)?.into_iter().chain(open)
        {
            let sum = days.entry(day).or_insert(Day { date: date_of(day), up_ms: 0, down_ms: 0 });
            (sum.up_ms, sum.down_ms) = (sum.up_ms + up_ms, sum.down_ms + down_ms);
        }
        Ok(days.into_values().collect())
    }

    pub async fn latency(&self, monitor: &str, count: i64, now: DateTime<Utc>) -> Result<Latency> {
        let query = sqlx::query_as(
            "SELECT day, latency FROM rollups WHERE monitor = $1 AND day > $2 AND latency IS NOT NULL",
        );
        let rows: Vec<(i64, String)> =
            query.bind(monitor).bind(day_of(now) - count).fetch_all(&self.pool).await?;
        rows.into_iter()
            .map(|(day, json)| Ok((date_of(day), serde_json::from_str(&json)?)))
            .collect()
    }

    pub async fn measures(&self, monitor: &str) -> Result<Measures> {
        let query = sqlx::query_scalar("SELECT latest FROM measures WHERE monitor = $1");
        let latest: Option<String> = query.bind(monitor).fetch_optional(&self.pool).await?;
        Ok(latest.map(|it| serde_json::from_str(&it)).transpose()?.unwrap_or_default())
    }

    pub async fn all_measures(&self) -> Result<Vec<(String, Measures)>> {
        let query = sqlx::query_as("SELECT monitor, latest FROM measures");
        let rows: Vec<(String, String)> = query.fetch_all(&self.pool).await?;
        rows.into_iter().map(|(name, latest)| Ok((name, serde_json::from_str(&latest)?))).collect()
    }
}
