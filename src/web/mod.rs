//! The daemon's routes: health, metrics, and the dashboard with its API.

mod actions;
mod events;
mod files;
mod guard;
mod live;
mod reply;
mod sign_in;
mod status_page;
mod templates;
mod views;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Router, middleware};
use guard::Guard;
use percent_encoding::percent_decode_str;
use reply::Fault;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::config::{Invalid, Settings};
use crate::daemon::Daemon;

const MOST_BODY_BYTES: usize = 64 << 10;

type Served = State<Arc<Daemon>>;

pub struct Server {
    daemon: Arc<Daemon>,
    guard: Arc<Guard>,
    listener: TcpListener,
}

impl Server {
    pub async fn bind(settings: Settings, listen: &str) -> Result<Self> {
        let listener = TcpListener::bind(listen).await.map_err(|error| {
            Invalid::new(format!(
                "cannot listen on {listen}: {error}; is another `skillwatch serve` there? Set \
                 `listen` or --listen"
            ))
        })?;
        let guard = Arc::new(Guard::new(&settings, listener.local_addr()?)?);
        Ok(Self { daemon: Daemon::new(settings, guard.public_url()).await?, guard, listener })
    }

    pub fn public_url(&self) -> String {
        self.guard.public_url()
    }

    /// Runs the daemon with its routes, until `stop` has come and the work under way has ended.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let (address, routes) = (self.listener.local_addr()?, routes(&self.daemon, self.guard));
        let routes = routes.into_make_service_with_connect_info::<SocketAddr>();
        let serving = axum::serve(self.listener, routes).into_future();
        let _serving = AbortOnDropHandle::new(tokio::spawn(serving));
        self.daemon.run(address, stop).await
    }
}

fn routes(daemon: &Arc<Daemon>, guard: Arc<Guard>) -> Router {
    let access = (guard.clone(), daemon.services.store.clone());
    // Each of these is a page, and JSON under /api/v1.
    let both = Router::new()
        .route("/monitors/{name}", get(views::monitor::show))
        .route("/monitors/{name}/{action}", post(actions::act))
        .route("/runs", get(views::runs::list))
        .route("/runs/{id}", get(views::runs::show))
        .route("/runs/{id}/files/{*name}", get(files::of_run))
        .route("/heals", get(views::heals::list))
        .route("/heals/{id}", get(views::heals::show))
        .route("/heals/{id}/suggestion.png", get(files::of_suggestion))
        .route("/heals/{id}/patch", get(files::of_heal))
        .route("/skills", get(views::library::list))
        .route("/skills/{*name}", get(views::library::show))
        .route("/learn", post(actions::learn));
    let api = Router::new()
        .route("/fleet", get(views::fleet::show))
        .route("/fleet/events", get(events::of_fleet))
        .route("/monitors", get(views::fleet::all))
        .route("/monitors/{name}/events", get(events::of_monitor))
        .route("/heals/{id}/events", get(events::of_heal))
        .route("/browsers/{name}", get(live::connect));
    let private = Router::new()
        .route("/", get(views::fleet::show))
        .route("/monitors/{name}/live", get(views::monitor::live))
        .route("/metrics", get(metrics))
        .nest("/api/v1", api.merge(both.clone()))
        .merge(both)
        .fallback(async || Fault::missing("page"))
        .layer(middleware::from_fn_with_state(access.clone(), guard::admit));
    let gate = Router::new()
        .route("/sign-in", get(sign_in::show).post(sign_in::sign_in).with_state(access.clone()))
        .route("/sign-out", post(sign_in::sign_out).with_state(access))
        .route("/assets/{name}", get(files::asset));
    let guarded = private.merge(gate).layer(middleware::from_fn_with_state(guard, guard::screen));
    let all = guarded
        .route("/status", get(status_page::page))
        .route("/status/", get(async || axum::response::Redirect::permanent("../status")))
        .route("/status/{*badge}", get(status_page::badge))
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(middleware::from_fn(reply::finish))
        .with_state(daemon.clone());
    let outer = Router::new().fallback_service(all);
    outer.layer(middleware::map_request_with_state(daemon.clone(), join_environment))
}

/// A monitor such as `cart/staging` is found whether or not its slash is escaped: people type it
/// plainly, and some proxies undo the escape.
async fn join_environment(State(daemon): Served, mut request: Request) -> Request {
    let joined = || {
        let (uri, loaded) = (request.uri(), daemon.catalog.loaded());
        let places = ["/monitors/", "/api/v1/monitors/", "/api/v1/browsers/"];
        let (place, rest) =
            places.iter().find_map(|it| Some((it, uri.path().strip_prefix(it)?)))?;
        let is_a_monitor = |end: &usize| {
            loaded.monitor(&percent_decode_str(&rest[..*end]).decode_utf8_lossy()).is_some()
        };
        let end = rest.match_indices('/').map(|it| it.0).chain([rest.len()]).find(is_a_monitor)?;
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        format!("{place}{}{}{query}", rest[..end].replace('/', "%2F"), &rest[end..]).parse().ok()
    };
    if let Some(uri) = joined() {
        *request.uri_mut() = uri;
    }
    request
}

async fn health(State(daemon): Served) -> impl IntoResponse {
    match daemon.supervisor.is_hung() {
        false => (StatusCode::OK, "ok\n"),
        true => {
            (StatusCode::SERVICE_UNAVAILABLE, "no due time has been looked at for two minutes\n")
        }
    }
}

async fn readiness(State(daemon): Served) -> impl IntoResponse {
    match daemon.supervisor.is_ready() {
        true => (StatusCode::OK, "ok\n"),
        false => (
            StatusCode::SERVICE_UNAVAILABLE,
            "starting, stopping or without its database or skills\n",
        ),
    }
}

async fn metrics(State(daemon): Served) -> Result<impl IntoResponse, Fault> {
    Ok((
        [(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)],
        daemon.metrics.scrape(&daemon.services.store, &daemon.catalog).await?,
    ))
}
