//! One monitor.

use axum::extract::{Path, State};
use chrono::{DateTime, Utc};
use serde_json::{Map, Value, json};

use super::aftermath::Aftermath;
use super::fleet::line;
use super::history::{MONTH_DAYS, latency_charts, uptime_by_day, uptime_by_month};
use super::{heals, joined, library};
use crate::daemon::Daemon;
use crate::heal::refusal;
use crate::incident::{Incident, SuggestionState, Waiting};
use crate::replay::Job;
use crate::schedule::{Given, Monitor};
use crate::secret::Secrets;
use crate::store::KEPT_DAYS;
use crate::web::Served;
use crate::web::reply::{Fault, Reply};

const RUNS_SHOWN: i64 = 100;
const HEALS_SHOWN: i64 = 10;

pub async fn show(State(daemon): Served, Path(name): Path<String>) -> Result<Reply, Fault> {
    Ok(Reply::view("monitor.html", view(&daemon, &name).await?))
}

pub async fn live(State(daemon): Served, Path(name): Path<String>) -> Result<Reply, Fault> {
    let services = &daemon.services;
    let limit = humantime::format_duration(services.settings.limits.take_over).to_string();
    let more = json!({ "limit": limit, "has_replicas": services.store.is_shared() });
    Ok(Reply::view("live.html", joined(view(&daemon, &name).await?, more)))
}

pub fn find(daemon: &Daemon, name: &str) -> Result<Monitor, Fault> {
    daemon.catalog.loaded().monitor(name).cloned().ok_or(Fault::missing("monitor"))
}

pub async fn view(daemon: &Daemon, name: &str) -> Result<Value, Fault> {
    let (store, monitor) = (&daemon.services.store, find(daemon, name).ok());
    let (mut status, health, activity) =
        store.monitor(name).await?.ok_or(Fault::missing("monitor"))?;
    daemon.catalog.note_maintenance(&mut status);
    let (history, job) =
        (store.history(name, RUNS_SHOWN).await?, monitor.as_ref().map(|it| daemon.catalog.job(it)));
    let (problem, job) =
        job.map_or((None, None), |job| (job.as_ref().err().map(|it| it.in_full()), job.ok()));
    let failed = match &health.incident {
        Some(incident) => store.run(&incident.context.run).await?.map(|run| run.report),
        None => None,
    };
    let incident = |(incident, closed_at): (Incident, _)| {
        json!({
            "id": incident.id,
            "opened_at": incident.opened_at,
            "closed_at": closed_at,
            "cause": incident.failure.cause,
            "message": incident.failure.to_string(),
            "run": incident.context.run,
            "heal": incident.patch.as_ref().and_then(|patch| patch.heal.as_ref()),
            "is_patched": incident.patch.is_some() && health.fix.is_some() && incident.unhealed.is_none(),
        })
    };
    let incidents = store.incidents(name, DateTime::<Utc>::MAX_UTC).await?;
    let aftermath = match &failed {
        Some(report) => Aftermath::of(store, name, report).await?,
        None => Aftermath::default(),
    };
    let can_heal = monitor.as_ref().is_some_and(|monitor| monitor.heal)
        && job.as_ref().zip(failed.as_ref()).is_some_and(|(job, run)| refusal(job, run).is_none());
    let healed = store.heals(name, DateTime::UNIX_EPOCH, HEALS_SHOWN).await?;
    let suggestion = match health.waiting() {
        Some(Waiting { heal, summary, .. }) => {
            Some(heals::suggestion(daemon, name, heal, summary, SuggestionState::Waiting).await?)
        }
        None => None,
    };
    let setup = monitor.as_ref().map(|monitor| &monitor.setup);
    let (days, today) = (store.days(name, KEPT_DAYS, Utc::now()).await?, Utc::now().date_naive());
    let (measures, by_day) = (store.measures(name).await?, uptime_by_day(&days, today));
    let by_day = by_day.into_iter().map(|(date, uptime)| json!({ "date": date, "uptime": uptime }));
    let more = json!({
        "days": by_day.collect::<Vec<_>>(),
        "months": uptime_by_month(&days),
        "latency": latency_charts(&store.latency(name, MONTH_DAYS, Utc::now()).await?, today),
        "timings": measures.timings,
        "certificates": measures.certificates,
        "is_running": activity.is_running,
        "is_requested": activity.is_requested,
        "requests": activity.requests,
        "maintenance_until": monitor.as_ref().and_then(|it| daemon.catalog.maintenance_until(it)),
        "schedule": monitor.as_ref().map(|it| it.timing.to_string()),
        "timezone": setup.map(|setup| setup.timezone.name()),
        "session": setup.and_then(|setup| setup.session.as_ref()),
        "inputs": job.as_ref().map(inputs),
        "is_irreversible": job.as_ref().is_some_and(|job| job.flow.is_irreversible()),
        "has_browser": job.as_ref().is_some_and(|job| job.flow.needs_browser()),
        "files": job.as_ref().map(|job| library::files(job.flow.root())),
        "problem": problem,
        "failure": health.incident.as_ref().map(|incident| &incident.failure),
        "incident": health.incident.as_ref().map(|incident| &incident.id),
        "heal": aftermath.heal.as_ref().map(heals::summary),
        "fix": aftermath.fix(),
        "can_heal": can_heal,
        "failed_run": failed.as_ref().map(|run| &run.id),
        "needs_a_person": failed.is_some_and(|run| run.needs_a_person()),
        "suggestion": suggestion,
        "history": history,
        "incidents": incidents.into_iter().map(incident).collect::<Vec<_>>(),
        "heals": healed.iter().map(heals::summary).collect::<Vec<_>>(),
    });
    Ok(joined(line(daemon, monitor.as_ref(), &status, &history, &days), more))
}

/// As they are written, with a null for each secret.
fn inputs(job: &Job) -> Map<String, Value> {
    let shown = |name: &str| {
        let mut declared = job.flow.skills().filter_map(|skill| skill.contract.input(name));
        let text = match job.setup.inputs.get(name) {
            _ if declared.any(|input| input.secret) => return None,
            Some(Given::Secret(_)) => return None,
            Some(Given::Template(text) | Given::Text(text)) => text,
            None => job.flow.root().contract.input(name)?.default.as_ref()?,
        };
        Some(Secrets::default().redact(text))
    };
    job.flow.input_names().into_iter().map(|name| (name.to_owned(), json!(shown(name)))).collect()
}
