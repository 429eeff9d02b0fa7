//! A monitor's uptime and latency, from its daily roll-ups.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate};
use serde_json::{Value, json};

use crate::store::{Day, Latency};

/// What `uptime` calls a month.
pub const MONTH_DAYS: i64 = 30;
pub const CHART_DAYS: i64 = 90;

/// Today, and the last 7 and 30 days.
pub fn uptime(days: &[Day], today: NaiveDate) -> Value {
    let last = |count| share(days.iter().filter(|day| (today - day.date).num_days() < count));
    json!({ "day": last(1), "week": last(7), "month": last(MONTH_DAYS) })
}

/// Each of the chart's days, with its uptime if it has one.
pub fn uptime_by_day(days: &[Day], today: NaiveDate) -> Vec<(NaiveDate, Option<f64>)> {
    let on = |date| days.binary_search_by_key(&date, |day| day.date).ok().map(|it| &days[it]);
    calendar(today, CHART_DAYS).map(|date| (date, share(on(date).into_iter()))).collect()
}

/// The newest first.
pub fn uptime_by_month(days: &[Day]) -> Vec<Value> {
    let months = days.chunk_by(|one, next| one.date.with_day(1) == next.date.with_day(1));
    let month = |days: &[Day]| {
        json!({
            "month": days[0].date.format("%Y-%m").to_string(),
            "uptime": share(days.iter()),
            "down_ms": days.iter().map(|day| day.down_ms).sum::<i64>(),
        })
    };
    months.rev().map(month).collect()
}

/// A chart for each timing of the last month, the run's first.
pub fn latency_charts(latency: &Latency, today: NaiveDate) -> Vec<Value> {
    let names = latency.values().flat_map(|timings| timings.keys());
    let names: BTreeSet<_> = names.map(|name| (name != "run", name)).collect();
    let chart = |(_, name): (bool, &String)| {
        let point = |date| {
            let [p50, p95] = latency
                .get(&date)
                .and_then(|day| day.get(name))
                .map_or([None; 2], |it| it.map(Some));
            json!({ "date": date, "p50": p50, "p95": p95 })
        };
        json!({ "timing": name, "days": calendar(today, MONTH_DAYS).map(point).collect::<Vec<_>>() })
    };
    names.into_iter().map(chart).collect()
}

/// The last so many dates, the oldest first.
fn calendar(today: NaiveDate, count: i64) -> impl Iterator<Item = NaiveDate> {
    (0..count.cast_unsigned()).rev().map(move |ago| today - Days::new(ago))
}

/// Nothing if no time was found either up or down.
fn share<'a>(days: impl Iterator<Item = &'a Day>) -> Option<f64> {
    let (up, down) = days.fold((0, 0), |(up, down), day| (up + day.up_ms, down + day.down_ms));
    (up + down > 0).then(|| up as f64 / (up + down) as f64)
}
