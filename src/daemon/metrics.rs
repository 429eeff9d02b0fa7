//! What Prometheus is told. Counters are this replica's own, and gauges those of the whole fleet.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use chrono::Utc;
use prometheus::core::Collector;
use prometheus::{
    Gauge, GaugeVec, Histogram, HistogramVec, IntCounterVec, Registry, TextEncoder, histogram_opts,
    opts,
};

use super::catalog::Catalog;
use crate::incident::State;
use crate::run::{Certificate, Report};
use crate::store::Store;

const SECONDS: [f64; 13] =
    [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 900.0];
/// Under Prometheus's usual 10 seconds for a scrape.
const DATABASE_DEADLINE: Duration = Duration::from_secs(5);

pub struct Metrics {
    registry: Registry,
    runs: IntCounterVec,
    run_seconds: HistogramVec,
    start_lag: Histogram,
    heals: IntCounterVec,
    heal_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = registry()?;
        let counter =
            |name, help, labels| add(&registry, IntCounterVec::new(opts!(name, help), labels)?);
        let times = |name, help| histogram_opts!(name, help, SECONDS.to_vec());
        let histogram = |name, help| add(&registry, Histogram::with_opts(times(name, help))?);
        let run_seconds = times("run_duration_seconds", "How long runs took.");
        let metrics = Self {
            runs: counter(
                "runs_total",
                "Runs of monitors, with retries.",
                &["status", "cause"][..],
            )?,
            run_seconds: add(&registry, HistogramVec::new(run_seconds, &["status"])?)?,
            start_lag: histogram("start_lag_seconds", "From a due time to the start of its run.")?,
            heals: counter("heals_total", "Heals that came to an end.", &["result"][..])?,
            heal_seconds: histogram("heal_duration_seconds", "How long heals took.")?,
            registry,
        };
        // A series that begins at 1 shows no increase.
        metrics.runs.with_label_values(&["passed", ""]);
        metrics.runs.with_label_values(&["error", "infra"]);
        for result in ["healed", "unhealed", "healthy"] {
            metrics.heals.with_label_values(&[result]);
        }
        Ok(metrics)
    }

    pub fn ran(&self, report: &Report) {
        let (status, cause) = (report.status().name(), report.cause().map(|it| it.to_string()));
        self.runs.with_label_values(&[status, cause.as_deref().unwrap_or_default()]).inc();
        self.run_seconds.with_label_values(&[status]).observe(report.duration_ms as f64 / 1000.0);
    }

    pub fn started(&self, late: Duration) {
        self.start_lag.observe(late.as_secs_f64());
    }

    pub fn healed(&self, result: &str, took: Duration) {
        self.heals.with_label_values(&[result]).inc();
        self.heal_seconds.observe(took.as_secs_f64());
    }

    /// In Prometheus's text format.
    pub async fn scrape(&self, store: &Store, catalog: &Catalog) -> Result<String> {
        let stored = registry()?;
        let read = tokio::time::timeout(DATABASE_DEADLINE, read(store, catalog, &stored)).await;
        let is_up = read.is_ok_and(|read| read.is_ok());
        gauge(&stored, "database_up", "1 if the database answers.", f64::from(is_up))?;
        let families = [self.registry.gather(), stored.gather()].concat();
        Ok(TextEncoder::new().encode_to_string(&families)?)
    }
}

async fn read(store: &Store, catalog: &Catalog, into: &Registry) -> Result<()> {
    let (states, now) = (catalog.states().await?, Utc::now());
    let gauges = |name, help, labels| add(into, GaugeVec::new(opts!(name, help), labels)?);
    let counts = gauges("monitors", "Monitors in each state.", &["state"][..])?;
    let each = gauges("monitor_state", "1 for a monitor's state.", &["monitor", "state"][..])?;
    for state in State::ALL {
        counts.with_label_values(&[state.to_string()]);
    }
    for (monitor, state) in &states {
        counts.with_label_values(&[state]).inc();
        each.with_label_values(&[monitor, state]).set(1.0);
    }
    let help = "The site's time in a monitor's latest run.";
    let timings = gauges("timing_seconds", help, &["monitor", "timing"][..])?;
    let help = "Cumulative Layout Shift of the final page of a monitor's latest run.";
    let shifts = gauges("layout_shift", help, &["monitor"][..])?;
    let help = "When the certificate of a monitor's listed host expires.";
    let expiries = gauges("certificate_expiry_timestamp_seconds", help, &["monitor", "host"][..])?;
    for (monitor, mut latest) in store.all_measures().await? {
        for (name, millis) in &latest.timings {
            timings.with_label_values(&[&monitor, name]).set(*millis as f64 / 1000.0);
        }
        latest.cls.inspect(|cls| shifts.with_label_values(&[&monitor]).set(*cls));
        // Of a host's certificates, the first to expire is written last.
        latest.certificates.sort_by_key(|it| Reverse(it.expires));
        for Certificate { host, expires, .. } in &latest.certificates {
            expiries.with_label_values(&[&monitor, host]).set(expires.timestamp() as f64);
        }
    }
    let (waiting, oldest) = store.outbox_depth().await?;
    let (_, tokens, usd) = store.spent_by_day(1, now).await?[0];
    let age = oldest.map_or(0.0, |oldest| (now - oldest).as_seconds_f64());
    gauge(into, "outbox_messages", "Messages that are not yet delivered.", waiting as f64)?;
    gauge(into, "outbox_oldest_seconds", "How long the oldest of them has waited.", age)?;
    gauge(into, "model_spend_today_dollars", "Spent on models since midnight, UTC.", usd)?;
    gauge(into, "model_spend_today_tokens", "The same, in tokens.", tokens as f64)?;
    let troubles = store.troubles().await?.len() as f64;
    gauge(into, "troubles", "The daemon's own troubles, as a refused message.", troubles)?;
    gauge(into, "replicas", "Daemons that count as alive.", store.replicas().await?.len() as f64)
}

fn registry() -> Result<Registry> {
    Ok(Registry::new_custom(Some("skillwatch".into()), None)?)
}

fn add<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> Result<C> {
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}

fn gauge(registry: &Registry, name: &str, help: &str, value: f64) -> Result<()> {
    add(registry, Gauge::new(name, help)?).map(|gauge| gauge.set(value))
}
