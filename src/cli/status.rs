//! `skillwatch status`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Exit, Output};
use crate::config::{Problem, Settings, Workspace};
use crate::incident::Health;
use crate::store::{MonitorStatus, Store};
use crate::text::{clip, squash};

pub async fn status(root: &Path) -> Result<Output> {
    let settings = Settings::load(root)?;
    let served = settings.served_folder();
    let Workspace { monitors, mut problems, .. } =
        Workspace::load(if served.is_dir() { &served } else { root });
    problems.retain(|problem| !problem.is_warning);
    let mut fleet = if settings.state.is_dir() {
        Store::open(&settings.state).await?.fleet().await?
    } else {
        Vec::new()
    };
    if fleet.is_empty() {
        // The daemon has not run here yet.
        let unknown = |name| MonitorStatus::new(name, 0, None, Health::default());
        fleet = monitors.into_iter().map(|monitor| unknown(monitor.name)).collect();
    }
    let mut lines = match fleet.is_empty() && problems.is_empty() {
        true => vec!["there are no monitors: add one to schedules/".to_owned()],
        false => table(&fleet),
    };
    lines.extend(problems.iter().map(Problem::to_string));
    let json = json!({ "monitors": fleet, "problems": problems });
    Ok(Output { exit: Exit::Fine, text: lines.join("\n"), json })
}

fn table(fleet: &[MonitorStatus]) -> Vec<String> {
    let names = fleet.iter().map(|monitor| monitor.name.chars().count());
    let width = names.fold("MONITOR".len(), usize::max);
    let line = |monitor: &MonitorStatus| {
        let MonitorStatus { name, state, runs, flaky, .. } = monitor;
        let next = monitor
            .next_run
            .map_or_else(|| "-".to_owned(), |next| next.format("%Y-%m-%d %H:%M:%S").to_string());
        let reason = monitor.reason.as_deref().map(|reason| clip(&squash(reason), 120));
        let cause = monitor.cause.map(|cause| cause.to_string());
        let note: Vec<String> =
            cause.into_iter().chain(monitor.pull_request.clone().or(reason)).collect();
        let note = note.join(": ");
        format!("{name:width$}  {state:7}  {runs:>6}  {flaky:>5}  {next:19}  {note}")
            .trim_end()
            .to_owned()
    };
    let heading = format!("{:width$}  STATE      RUNS  FLAKY  NEXT RUN (UTC)", "MONITOR");
    [heading].into_iter().chain(fleet.iter().map(line)).collect()
}
