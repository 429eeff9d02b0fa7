//! Runs: page by page, and one with all its evidence.

use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::aftermath::Aftermath;
use super::{PAGE_LENGTH, heals, joined};
use crate::incident::Verdict;
use crate::run::{Report, StepRecord};
use crate::store::{RunFilter, Store, StoredRun};
use crate::text::path_segment;
use crate::web::Served;
use crate::web::files::SCREENSHOT;
use crate::web::reply::{Fault, Reply};

const MOST_IN_A_PAGE: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    monitor: String,
    skill: String,
    status: String,
    cursor: String,
    limit: Option<usize>,
}

pub async fn list(State(daemon): Served, Query(wanted): Query<Wanted>) -> Result<Reply, Fault> {
    let Wanted { monitor, skill, status, cursor, limit } = &wanted;
    let after = match cursor.split_once('_') {
        _ if cursor.is_empty() => Some((i64::MAX, "")),
        parts => parts.and_then(|(millis, id)| Some((millis.parse().ok()?, id))),
    };
    let after = after.ok_or(Fault::bad("`cursor` is the `next` of an earlier page"))?;
    if !["", "passed", "failed", "error"].contains(&status.as_str()) {
        return Err(Fault::bad("`status` is passed, failed or error"));
    }
    let limit = limit.unwrap_or(PAGE_LENGTH).clamp(1, MOST_IN_A_PAGE);
    let filter = RunFilter { monitor, skill, status, after, limit: limit as i64 + 1 };
    let mut runs = daemon.services.store.runs(filter).await?;
    let has_more = runs.len() > limit;
    runs.truncate(limit);
    let last = runs.last().filter(|_| has_more).map(|run| &run.report);
    let next = last.map(|last| format!("{}_{}", last.started_at.timestamp_millis(), last.id));
    let runs: Vec<Value> =
        runs.iter().map(|run| summary(&run.report, run.monitor.as_deref(), &run.purpose)).collect();
    let data =
        json!({ "monitor": monitor, "skill": skill, "status": status, "runs": runs, "next": next });
    Ok(Reply::view("runs.html", data))
}

pub async fn show(State(daemon): Served, Path(id): Path<String>) -> Result<Reply, Fault> {
    let store = &daemon.services.store;
    let gone = || Fault::missing("run, or it is older than `retention` keeps");
    let StoredRun { report, monitor, purpose } = store.run(&id).await?.ok_or_else(gone)?;
    let (pictures, failed_at) = (store.run_files(&id).await?, failed_step(&report));
    let screenshot = report.screenshot.as_ref().map(|_| file_url(&id, SCREENSHOT));
    let step = |(index, step): (usize, &StepRecord)| {
        let own = picture(&id, index, &pictures);
        let shown = screenshot.clone().filter(|_| failed_at == Some(index)).or(own);
        joined(json!(step), json!({ "picture": shown }))
    };
    let trace = &report.trace;
    let failed = trace.requests.iter().filter(|it| it.error.is_some() || it.status >= Some(400));
    let mut more = json!({
        "failure": report.failure,
        "screenshot": screenshot,
        "steps": trace.steps.iter().enumerate().map(step).collect::<Vec<_>>(),
        "last_picture": picture(&id, trace.steps.len(), &pictures),
        "checks": trace.checks,
        "requests": trace.requests,
        "failed_requests": failed.collect::<Vec<_>>(),
        "console": trace.console,
        "vitals": report.vitals,
        "page": trace.page,
        "outline": trace.outline,
        "near": trace.near,
        "needs_a_person": report.needs_a_person(),
    });
    if let Some(monitor) = &monitor {
        more["green"] = last_green(store, monitor, &report).await?;
    }
    let more = joined(more, outcome(store, monitor.as_deref(), &report).await?);
    Ok(Reply::view("run.html", joined(summary(&report, monitor.as_deref(), &purpose), more)))
}

pub fn summary(report: &Report, monitor: Option<&str>, purpose: &str) -> Value {
    let file = |name: &String| json!({ "name": name, "url": file_url(&report.id, name) });
    json!({
        "id": report.id,
        "monitor": monitor,
        "skill": report.skill,
        "purpose": purpose,
        "browser": report.browser,
        "started_at": report.started_at,
        "duration_ms": report.duration_ms,
        "status": report.status(),
        "cause": report.cause(),
        "message": report.failure.as_ref().map(ToString::to_string),
        "outcome": report.outcome,
        "outputs": report.outputs,
        "warnings": report.warnings,
        "timings": report.timings,
        "certificates": report.certificates,
        "trace_id": report.trace_id,
        "files": report.files.iter().map(file).collect::<Vec<_>>(),
    })
}

/// Its index in the trace.
fn failed_step(report: &Report) -> Option<usize> {
    let place = report.failure.as_ref()?.step.as_ref()?;
    report.trace.steps.iter().position(|step| step.place == *place && step.result == "failed")
}

/// The last filmed run that passed, with its picture of the step that has now failed. Where a
/// check failed, that is the picture of its end.
async fn last_green(store: &Store, monitor: &str, report: &Report) -> Result<Value, Fault> {
    let Some((id, started_at)) = store.green_film(monitor, report.started_at).await? else {
        return Ok(Value::Null);
    };
    let steps = store.run(&id).await?.map(|run| run.report.trace.steps).unwrap_or_default();
    let pictures = store.run_files(&id).await?;
    let index = match failed_step(report).map(|index| &report.trace.steps[index]) {
        Some(failed) => {
            let is_same = |step: &StepRecord| step.action == failed.action;
            let at_its_place = steps.iter().position(|it| is_same(it) && it.place == failed.place);
            let before_its_change = steps.iter().position(|it| it.place == failed.place);
            at_its_place.or(steps.iter().position(is_same)).or(before_its_change)
        }
        None => (0..=steps.len()).rfind(|index| picture(&id, *index, &pictures).is_some()),
    };
    let picture = index.and_then(|index| picture(&id, index, &pictures));
    Ok(json!({ "id": id, "started_at": started_at, "picture": picture }))
}

/// The verdict on a failed run, and what has come of it.
async fn outcome(store: &Store, monitor: Option<&str>, report: &Report) -> Result<Value, Fault> {
    let Some(failure) = &report.failure else { return Ok(json!({})) };
    let aftermath = match monitor {
        Some(monitor) => Aftermath::of(store, monitor, report).await?,
        None => Aftermath::default(),
    };
    let incident = aftermath.incident.as_ref().map(|(incident, closed_at)| {
        json!({
            "id": incident.id,
            "opened_at": incident.since(),
            "closed_at": closed_at,
            "is_present": aftermath.is_present,
            "has_passed": aftermath.has_passed,
            "acknowledged": incident.is_acknowledged,
        })
    });
    Ok(json!({
        "verdict": Verdict::of(failure, aftermath.repair.clone()),
        "incident": incident,
        "heal": aftermath.heal.as_ref().map(heals::summary),
        "fix": aftermath.fix(),
    }))
}

fn picture(run: &str, step: usize, stored: &[String]) -> Option<String> {
    let name = format!("{step}.jpg");
    stored.contains(&name).then(|| file_url(run, &name))
}

fn file_url(run: &str, name: &str) -> String {
    let parts: Vec<String> = name.split('/').map(path_segment).collect();
    format!("/api/v1/runs/{run}/files/{}", parts.join("/"))
}
