//! Every monitor, trouble first.

use std::collections::BTreeSet;

use axum::extract::{Query, State};
use chrono::Utc;
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::history::{MONTH_DAYS, uptime};
use super::{joined, matches, paged};
use crate::daemon::Daemon;
use crate::incident::State as Health;
use crate::schedule::Monitor;
use crate::store::{Day, MonitorStatus, Tick};
use crate::text::fold;
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

const RECENT: usize = 20;
/// Of the owners, and of the tags, that the filter offers.
const MOST_OFFERED: usize = 500;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    q: String,
    state: String,
    /// These two match exactly.
    owner: String,
    tag: String,
    page: usize,
}

pub async fn show(State(daemon): Served, Query(wanted): Query<Wanted>) -> Result<Reply, Fault> {
    Ok(Reply::view("fleet.html", view(&daemon, &wanted).await?))
}

pub async fn all(State(daemon): Served) -> Result<Reply, Fault> {
    let mut monitors = daemon.services.store.fleet().await?;
    monitors.iter_mut().for_each(|status| daemon.catalog.note_maintenance(status));
    Ok(Reply::view("fleet.html", json!({ "monitors": monitors })))
}

pub async fn view(daemon: &Daemon, wanted: &Wanted) -> Result<Value, Fault> {
    let (store, loaded, filter) =
        (&daemon.services.store, daemon.catalog.loaded(), Filter::of(wanted));
    let order = Health::ALL.map(|state| state.to_string());
    let (mut counts, mut found) = ([0; Health::ALL.len()], Vec::new());
    for (name, state) in daemon.catalog.states().await? {
        let rank = order.iter().position(|known| *known == state).unwrap_or_default();
        if filter.admits(daemon, &name, loaded.monitor(&name)) {
            counts[rank] += 1;
            found
                .extend((wanted.state.is_empty() || wanted.state == state).then_some((rank, name)));
        }
    }
    found.sort_unstable();
    let (page, pages, shown) = paged(&found, wanted.page);
    // Asked together, the queries wait behind the monitors' writes once, not once each.
    let lines = shown.iter().map(|(_, name)| stored_line(daemon, name, loaded.monitor(name)));
    let monitors: Vec<_> = try_join_all(lines).await?.into_iter().flatten().collect();
    let counts: serde_json::Map<_, _> = order.into_iter().zip(counts.map(Value::from)).collect();
    let problems = loaded.workspace.problems.iter().filter(|problem| !problem.is_warning);
    let all = &loaded.workspace.monitors;
    Ok(json!({
        "q": wanted.q,
        "owner": wanted.owner,
        "tag": wanted.tag,
        "owners": offered(all.iter().flat_map(|monitor| owners(daemon, monitor))),
        "tags": offered(all.iter().flat_map(|monitor| &monitor.tags).map(String::as_str)),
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

async fn stored_line(
    daemon: &Daemon,
    name: &str,
    monitor: Option<&Monitor>,
) -> anyhow::Result<Option<Value>> {
    let store = &daemon.services.store;
    // Some of the runs are tries that a later one has replaced.
    let history = store.history(name, RECENT as i64 * 2);
    let days = store.days(name, MONTH_DAYS, Utc::now());
    let (stored, history, days) = tokio::try_join!(store.monitor(name), history, days)?;
    Ok(stored.map(|(mut status, ..)| {
        daemon.catalog.note_maintenance(&mut status);
        line(daemon, monitor, &status, &history, &days)
    }))
}

/// What is wanted, in folded form.
struct Filter {
    search: String,
    owner: String,
    tag: String,
}

impl Filter {
    fn of(wanted: &Wanted) -> Self {
        Self { search: fold(&wanted.q), owner: fold(&wanted.owner), tag: fold(&wanted.tag) }
    }

    fn admits(&self, daemon: &Daemon, name: &str, monitor: Option<&Monitor>) -> bool {
        let owners = || monitor.into_iter().flat_map(|monitor| owners(daemon, monitor));
        let tags = || monitor.into_iter().flat_map(|it| &it.tags).map(String::as_str);
        let names = || [name].into_iter().chain(monitor.map(|it| &*it.skill)).chain(tags());
        // ann@ is not joann@.
        let is_found = |word: &str| match word.find('@') {
            Some(1..) => owners().any(|it| fold(it).starts_with(word)) || matches(word, names()),
            _ => matches(word, names().chain(owners())),
        };
        (self.owner.is_empty() || owners().any(|it| fold(it) == self.owner))
            && (self.tag.is_empty() || tags().any(|it| fold(it) == self.tag))
            && self.search.split(' ').all(is_found)
    }
}

fn owners<'a>(daemon: &'a Daemon, monitor: &'a Monitor) -> impl Iterator<Item = &'a str> {
    let list = monitor.owner.email.as_ref().or(daemon.services.settings.owner.email.as_ref());
    list.into_iter().flat_map(|list| list.split(',')).map(str::trim)
}

fn offered<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    all.collect::<BTreeSet<_>>().into_iter().take(MOST_OFFERED).collect()
}

/// `history` has the newest first, and so has `recent`.
pub fn line(
    daemon: &Daemon,
    monitor: Option<&Monitor>,
    status: &MonitorStatus,
    history: &[Tick],
    days: &[Day],
) -> Value {
    let results = results(history);
    let more = json!({
        "skill": monitor.map(|monitor| &monitor.skill),
        "tags": monitor.map(|monitor| &monitor.tags),
        "owner": monitor.and_then(|monitor| daemon.catalog.owner(monitor).email),
        "uptime": uptime(days, Utc::now().date_naive()),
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
