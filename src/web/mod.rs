//! The daemon's routes.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::routing::get;
use axum::{Json, Router};

use crate::store::{MonitorStatus, Store};

/// Failures quote signed-in pages, so the fleet is shown on loopback only.
pub fn routes(store: Store, address: SocketAddr, is_ready: Arc<AtomicBool>) -> Router {
    let readiness = async move || match is_ready.load(Ordering::Relaxed) {
        true => (StatusCode::OK, "ok\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "starting or stopping\n"),
    };
    let open =
        Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readiness));
    let private = Router::new().route("/api/v1/monitors", get(monitors)).with_state(store);
    if address.ip().is_loopback() { open.merge(private) } else { open }
}

async fn monitors(
    State(store): State<Store>,
    headers: HeaderMap,
) -> Result<Json<BTreeMap<&'static str, Vec<MonitorStatus>>>, StatusCode> {
    // A site can point its own name at loopback, but the browser then still sends that name.
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_address = |host: &str| host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok();
    if !host.is_some_and(|host| host.host() == "localhost" || is_address(host.host())) {
        return Err(StatusCode::FORBIDDEN);
    }
    let fleet = store
        .fleet()
        .await
        .inspect_err(|error| tracing::error!(%error, "the fleet cannot be read"));
    Ok(Json([("monitors", fleet.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?)].into()))
}
