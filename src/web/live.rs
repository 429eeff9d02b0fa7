//! A running browser over a WebSocket: its pictures go out, and in a take-over, gestures come in.
//! Nothing that passes here is logged or stored.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Extension;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::response::Response;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::actions::{already_asked, need_confirmation};
use super::guard::Visitor;
use super::reply::Fault;
use super::{Served, views};
use crate::browser::{DropDown, Viewer};
use crate::daemon::Daemon;
use crate::replay::Handover;
use crate::run::Report;

const PACE: Duration = Duration::from_millis(100);
/// Proxies close a connection that is silent for a minute.
const TICKS_BETWEEN_PINGS: u32 = 200;
const MOST_MESSAGE_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
pub struct Wanted {
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    confirm: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    /// Whatever runs on this replica under that name.
    #[default]
    Watch,
    Run,
    TakeOver,
}

/// `name` is a monitor's, or the id of a try to learn.
pub async fn connect(
    State(daemon): Served,
    Path(name): Path<String>,
    Query(wanted): Query<Wanted>,
    Extension(visitor): Extension<Visitor>,
    upgrade: WebSocketUpgrade,
) -> Response {
    upgrade.max_message_size(MOST_MESSAGE_BYTES).on_upgrade(async move |mut socket| {
        let last = match attend(&daemon, &name, wanted, visitor, &mut socket).await {
            Ok(None) => return,
            Ok(Some(run)) => json!({ "state": "ended", "run": run.id, "status": run.status() }),
            Err(fault) => json!({ "state": "refused", "message": fault.message }),
        };
        let _ = socket.send(last.to_string().into()).await;
        let _ = socket.send(Message::Close(None)).await;
    })
}

/// Gives the run that it started, unless the viewer has gone first.
async fn attend(
    daemon: &Arc<Daemon>,
    name: &str,
    wanted: Wanted,
    visitor: Visitor,
    socket: &mut WebSocket,
) -> Result<Option<Report>, Fault> {
    let handover = daemon.manual_runs.handover(visitor.name.clone());
    let _leaving_hands_back = handover.done.clone().drop_guard();
    let result = match wanted.mode {
        Mode::Watch => std::future::pending().boxed(),
        mode => {
            let monitor = views::monitor::find(daemon, name)?;
            need_confirmation(daemon, &monitor, wanted.confirm)?;
            let help = (mode == Mode::TakeOver).then(|| handover.clone());
            let run = daemon.manual_runs.run_now(&monitor, help, None).await?;
            run.ok_or_else(already_asked)?.boxed()
        }
    };
    tokio::select! {
        ran = result => Ok(Some(ran?.0)),
        _ = relay(daemon, name, &handover, socket) => Ok(None),
        () = visitor.departure(daemon.services.store.clone()) => Ok(None),
    }
}

async fn relay(
    daemon: &Daemon,
    name: &str,
    handover: &Handover,
    socket: &mut WebSocket,
) -> Result<()> {
    let (mut viewer, mut told, mut ticks) = (None::<Viewer>, Value::Null, 0);
    let (mut pace, mut lent) = (tokio::time::interval(PACE), handover.screen.subscribe());
    let (mut drop_down, mut looking) = (None, look_for_drop_down(handover));
    loop {
        let picture = async {
            match &mut viewer {
                Some(viewer) => viewer.recv().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            picture = picture => match picture {
                Some(picture) => socket.send(picture.into()).await?,
                None => viewer = None,
            },
            message = socket.recv() => match message.transpose()? {
                Some(Message::Text(text)) => obey(handover, &text),
                None | Some(Message::Close(_)) => return Ok(()),
                Some(_) => {}
            },
            // The viewer may be on a heal's browser.
            _ = lent.changed() => viewer = None,
            found = &mut looking => (drop_down, looking) = (found, look_for_drop_down(handover)),
            _ = pace.tick() => {
                let own = handover.screen.borrow().clone();
                let screen = own.clone().or_else(|| daemon.services.pool.screen(name));
                viewer = viewer.or_else(|| Some(screen.as_ref()?.viewer()));
                let loan = screen.as_ref().and_then(|it| it.loan());
                let state = match (&own, &loan, &screen) {
                    (Some(_), ..) => "yours",
                    (_, Some(_), _) => "held",
                    (.., Some(_)) => "running",
                    _ => "idle",
                };
                let now = json!({
                    "state": state,
                    "address": screen.map(|it| it.address()),
                    "loan": loan,
                    "dialog": own.and_then(|it| it.dialog()),
                    "drop_down": drop_down,
                });
                ticks = (ticks + 1) % TICKS_BETWEEN_PINGS;
                if now != told || ticks == 0 {
                    socket.send(now.to_string().into()).await?;
                    told = now;
                }
            }
        }
    }
}

fn look_for_drop_down(handover: &Handover) -> BoxFuture<'_, Option<DropDown>> {
    Box::pin(async {
        tokio::time::sleep(PACE * 3).await;
        let screen = handover.screen.borrow().clone()?;
        screen.drop_down(None).await
    })
}

fn obey(handover: &Handover, text: &str) {
    let Some(screen) = &*handover.screen.borrow() else { return };
    match serde_json::from_str(text) {
        Ok(gesture) => screen.apply(gesture),
        Err(_) if text == "hand back" => handover.done.cancel(),
        Err(_) => {}
    }
}
