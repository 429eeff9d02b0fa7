//! The daemon's routes.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::config::{Invalid, Settings};
use crate::daemon::Daemon;
use crate::store::MonitorStatus;

/// Runs the daemon with its routes, until `stop` has come and the work under way has ended.
pub async fn serve(settings: Settings, listen: &str, stop: impl Future<Output = ()>) -> Result<()> {
    let daemon = Daemon::new(settings).await?;
    let listener = TcpListener::bind(listen).await.map_err(|error| {
        Invalid::new(format!("cannot listen on {listen}: {error}; set `listen` or --listen"))
    })?;
    let address = listener.local_addr()?;
    let serving = axum::serve(listener, routes(daemon.clone(), address)).into_future();
    let _serving = AbortOnDropHandle::new(tokio::spawn(serving));
    daemon.run(address, stop).await
}

/// Failures quote signed-in pages, so the fleet is shown on loopback only.
fn routes(daemon: Arc<Daemon>, address: SocketAddr) -> Router {
    let open = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics));
    let private = Router::new().route("/api/v1/monitors", get(monitors));
    (if address.ip().is_loopback() { open.merge(private) } else { open }).with_state(daemon)
}

async fn readiness(State(daemon): State<Arc<Daemon>>) -> impl IntoResponse {
    match daemon.is_ready() {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "starting, stopping or without its database\n"),
    }
}

async fn metrics(State(daemon): State<Arc<Daemon>>) -> impl IntoResponse {
    let text = daemon.scrape().await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
    text.map(|text| ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}

async fn monitors(
    State(daemon): State<Arc<Daemon>>,
    headers: HeaderMap,
) -> Result<Json<BTreeMap<&'static str, Vec<MonitorStatus>>>, StatusCode> {
    // A site can point its own name at loopback, but the browser then still sends that name.
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_address = |host: &str| host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok();
    if !host.is_some_and(|host| host.host() == "localhost" || is_address(host.host())) {
        return Err(StatusCode::FORBIDDEN);
    }
    let fleet = daemon
        .runner
        .store
        .fleet()
        .await
        .inspect_err(|error| tracing::error!(%error, "the fleet cannot be read"));
    Ok(Json([("monitors", fleet.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?)].into()))
}
