//! The public status page and its badges. Anybody may ask, so they get names, states and uptime,
//! and not even the words of an error.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use chrono::Utc;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Semaphore;

use super::views::history::{CHART_DAYS, MONTH_DAYS, uptime, uptime_by_day};
use super::views::paged;
use super::{Served, templates};
use crate::config::StatusPage;
use crate::daemon::Daemon;
use crate::incident::{Availability, Health, State as MonitorState};
use crate::schedule::Monitor;

/// The page is one response, so that a proxy need pass on nothing else.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'";

/// However many ask, the monitors keep their turns at the database.
static TURN: Semaphore = Semaphore::const_new(1);

/// What a monitor says of its site. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    Down,
    Degraded,
    Unknown,
    Paused,
    Up,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    page: usize,
}

pub async fn page(State(daemon): Served, Query(wanted): Query<Wanted>) -> Response {
    let _turn = TURN.acquire().await;
    publish("text/html; charset=utf-8", render_page(&daemon, wanted.page).await)
}

pub async fn badge(State(daemon): Served, Path(file): Path<String>) -> Response {
    let _turn = TURN.acquire().await;
    publish("image/svg+xml", render_badge(&daemon, &file).await)
}

fn publish(kind: &'static str, made: Result<Option<String>>) -> Response {
    let headers = [
        (header::CONTENT_TYPE.as_str(), kind),
        (header::CONTENT_SECURITY_POLICY.as_str(), POLICY),
        ("cross-origin-resource-policy", "cross-origin"),
    ];
    match made {
        Ok(Some(text)) => (headers, text).into_response(),
        Ok(None) => StatusCode::NOT_FOUND.into_response(),
        Err(error) => {
            tracing::error!(error = format!("{error:#}"), "the status page cannot be made");
            (StatusCode::SERVICE_UNAVAILABLE, "The status is not available.\n").into_response()
        }
    }
}

async fn render_page(daemon: &Arc<Daemon>, page: usize) -> Result<Option<String>> {
    let (store, loaded, now) = (&daemon.services.store, daemon.catalog.loaded(), Utc::now());
    let Some(settings) = &daemon.services.settings.status_page else { return Ok(None) };
    let (mut all, failing) = (Vec::new(), store.failing().await?);
    for (name, state) in daemon.catalog.states().await? {
        if loaded.monitor(&name).is_some_and(|monitor| is_public(settings, monitor)) {
            all.push((
                Standing::of(serde_json::from_value(state.into())?, failing.get(&name)),
                name,
            ));
        }
    }
    all.sort_unstable();
    let ((page, pages, shown), today) = (paged(&all, page), now.date_naive());
    let line = async |(state, name): &(Standing, String)| {
        let days = store.days(name, CHART_DAYS, now).await?;
        let (uptime, days) = (uptime(&days, today), uptime_by_day(&days, today));
        anyhow::Ok(json!({ "name": name, "state": state, "uptime": uptime, "days": days }))
    };
    let monitors = try_join_all(shown.iter().map(line)).await?;
    let worst = all.first().map(|(state, _)| state);
    let data = json!({
        "title": settings.title,
        "worst": worst,
        "monitors": monitors,
        "page": page,
        "pages": pages,
        "now": now,
    });
    templates::render("status.html", &data, false).map(Some)
}

async fn render_badge(daemon: &Arc<Daemon>, file: &str) -> Result<Option<String>> {
    let (store, loaded, now) = (&daemon.services.store, daemon.catalog.loaded(), Utc::now());
    let monitor = file.strip_suffix(".svg").and_then(|name| loaded.monitor(name));
    let settings = daemon.services.settings.status_page.as_ref();
    let Some(monitor) = monitor.filter(|it| settings.is_some_and(|page| is_public(page, it)))
    else {
        return Ok(None);
    };
    let health = store.health(&monitor.name).await?.map(|it| it.health).unwrap_or_default();
    let state = match daemon.catalog.maintenance_until(monitor) {
        Some(_) => Standing::Paused,
        None => Standing::of(health.shown_state(now), Some(&health)),
    };
    let uptime = uptime(&store.days(&monitor.name, MONTH_DAYS, now).await?, now.date_naive());
    let data = json!({ "name": monitor.name, "state": state, "uptime": uptime["month"] });
    templates::render("badge.xml", &data, false).map(Some)
}

fn is_public(settings: &StatusPage, monitor: &Monitor) -> bool {
    monitor.tags.iter().any(|tag| settings.tags.contains(tag))
}

impl Standing {
    /// A failure is down only where uptime counts it so: a redesign is not.
    fn of(state: MonitorState, health: Option<&Health>) -> Self {
        match (state, health.and_then(Health::availability)) {
            (MonitorState::Passing | MonitorState::Patched, _) => Self::Up,
            (MonitorState::Degraded, _) => Self::Degraded,
            (MonitorState::Paused, _) => Self::Paused,
            (MonitorState::Failing, Some(Availability::Down)) => Self::Down,
            (MonitorState::Failing, Some(Availability::Up)) => Self::Up,
            _ => Self::Unknown,
        }
    }
}
