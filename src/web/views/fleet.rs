//! Every monitor, trouble first.

use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{joined, matches, paged};
use crate::daemon::Daemon;
use crate::incident::State as Health;
use crate::schedule::Monitor;
use crate::store::{MonitorStatus, Tick};
use crate::text::fold;
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

/// How many runs the uptime and the plot go by.
pub const HISTORY: i64 = 100;
const RECENT: usize = 20;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    q: String,
    state: String,
    page: usize,
}

pub async fn show(State(daemon): Served, Query(wanted): Query<Wanted>) -> Result<Reply, Fault> {
    Ok(Reply::view("fleet.html", view(&daemon, &wanted).await?))
}

pub async fn all(State(daemon): Served) -> Result<Reply, Fault> {
    Ok(Reply::view("fleet.html", json!({ "monitors": daemon.services.store.fleet().await? })))
}

pub async fn view(daemon: &Daemon, wanted: &Wanted) -> Result<Value, Fault> {
    let (store, loaded, search) =
        (&daemon.services.store, daemon.catalog.loaded(), fold(&wanted.q));
    let order = Health::ALL.map(|state| state.to_string());
    let (mut counts, mut found) = ([0; Health::ALL.len()], Vec::new());
    for (name, state) in store.states().await? {
        let rank = order.iter().position(|known| *known == state).unwrap_or_default();
        let monitor = loaded.monitor(&name);
        let about = monitor.into_iter().flat_map(|monitor| {
            let owner =
                monitor.owner.email.as_ref().or(daemon.services.settings.owner.email.as_ref());
            [&monitor.skill].into_iter().chain(owner).chain(&monitor.tags)
        });
        if matches(&search, about.chain([&name]).map(String::as_str)) {
            counts[rank] += 1;
            found
                .extend((wanted.state.is_empty() || wanted.state == state).then_some((rank, name)));
        }
    }
    found.sort_unstable();
    let ((page, pages, shown), mut monitors) = (paged(&found, wanted.page), Vec::new());
    for (_, name) in shown {
        if let Some((status, ..)) = store.monitor(name).await? {
            let history = store.history(name, HISTORY).await?;
            monitors.push(line(daemon, loaded.monitor(name), &status, &history));
        }
    }
    let counts: serde_json::Map<_, _> = order.into_iter().zip(counts.map(Value::from)).collect();
    let problems = loaded.workspace.problems.iter().filter(|problem| !problem.is_warning);
    Ok(json!({
        "q": wanted.q,
        "state": wanted.state,
        "page": page,
        "pages": pages,
        "total": found.len(),
        "counts": counts,
        "monitors": monitors,
        "troubles": store.troubles().await?,
        "problems": problems.take(10).collect::<Vec<_>>(),
    }))
}

/// `history` has the newest first, and so has `recent`.
pub fn line(
    daemon: &Daemon,
    monitor: Option<&Monitor>,
    status: &MonitorStatus,
    history: &[Tick],
) -> Value {
    let results = results(history);
    let telling = results.iter().filter(|run| run.status != "error" && run.purpose != "take-over");
    let passed = telling.clone().filter(|run| run.status == "passed").count();
    let uptime = Some(telling.count()).filter(|all| *all > 0).map(|all| passed as f64 / all as f64);
    let more = json!({
        "skill": monitor.map(|monitor| &monitor.skill),
        "tags": monitor.map(|monitor| &monitor.tags),
        "owner": monitor.and_then(|monitor| daemon.catalog.owner(monitor).email),
        "uptime": uptime,
        "recent": results[..results.len().min(RECENT)],
    });
    joined(json!(status), more)
}

/// Without the runs that a later try has replaced.
fn results(history: &[Tick]) -> Vec<&Tick> {
    let follows = |later: &Tick| ["retry", "fallback"].contains(&later.purpose.as_str());
    let is_replaced = [false].into_iter().chain(history.iter().map(follows));
    history.iter().zip(is_replaced).filter(|(_, is_replaced)| !is_replaced).map(|it| it.0).collect()
}
