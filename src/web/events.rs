//! Server-sent events: a view, and the view again whenever it has changed. They are read from the
//! database, so any replica can send them.

use std::convert::Infallible;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::Value;

use super::guard::Visitor;
use super::reply::Fault;
use super::{Served, views};

pub async fn of_fleet(
    State(daemon): Served,
    Extension(visitor): Extension<Visitor>,
    Query(wanted): Query<views::fleet::Wanted>,
) -> Result<Response, Fault> {
    follow(2000, visitor.departure(daemon.services.store.clone()), move || {
        let (daemon, wanted) = (daemon.clone(), wanted.clone());
        async move { views::fleet::view(&daemon, &wanted).await }
    })
    .await
}

pub async fn of_monitor(
    State(daemon): Served,
    Extension(visitor): Extension<Visitor>,
    Path(name): Path<String>,
) -> Result<Response, Fault> {
    follow(1000, visitor.departure(daemon.services.store.clone()), move || {
        let (daemon, name) = (daemon.clone(), name.clone());
        async move { views::monitor::view(&daemon, &name).await }
    })
    .await
}

pub async fn of_heal(
    State(daemon): Served,
    Extension(visitor): Extension<Visitor>,
    Path(id): Path<String>,
) -> Result<Response, Fault> {
    follow(500, visitor.departure(daemon.services.store.clone()), move || {
        let (daemon, id) = (daemon.clone(), id.clone());
        async move { views::heals::view(&daemon, &id).await }
    })
    .await
}

/// A view that says `is_over` is the last, and is sent as the event `end`.
async fn follow<F>(
    pace_ms: u64,
    departure: impl Future<Output = ()> + Send + 'static,
    view: impl Fn() -> F + Send + Sync + 'static,
) -> Result<Response, Fault>
where
    F: Future<Output = Result<Value, Fault>> + Send,
{
    view().await?;
    let changes = stream::unfold((view, Value::Null), move |(view, sent)| async move {
        if sent["is_over"] == true {
            return None;
        }
        loop {
            if !sent.is_null() {
                tokio::time::sleep(Duration::from_millis(pace_ms)).await;
            }
            let now = view().await.ok()?;
            if now != sent {
                let name = if now["is_over"] == true { "end" } else { "change" };
                let event = Event::default().event(name).data(now.to_string());
                return Some((Ok::<_, Infallible>(event), (view, now)));
            }
        }
    });
    Ok(Sse::new(changes.take_until(departure)).keep_alive(KeepAlive::default()).into_response())
}
