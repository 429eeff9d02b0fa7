//! `skillwatch status`

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Exit, Output, unproved};
use crate::config::{Problem, Settings, Workspace};
use crate::incident::{Health, State};
use crate::store::{MonitorStatus, Store};
use crate::text::{clip, shell_word, squash};

pub async fn status(root: &Path) -> Result<Output> {
    let settings = Settings::load(root)?;
    let (Workspace { monitors, mut problems, .. }, store) = served(&settings).await?;
    problems.retain(|problem| !problem.is_warning);
    let (mut fleet, unsent, troubles) = match store {
        Some(store) => (store.fleet().await?, store.backlog().await?, store.troubles().await?),
        None => Default::default(),
    };
    // Those that no daemon has seen yet.
    let known: HashSet<String> = fleet.iter().map(|monitor| monitor.name.clone()).collect();
    let new = monitors.into_iter().filter(|monitor| !known.contains(&monitor.name));
    fleet.extend(new.map(|monitor| MonitorStatus::new(monitor.name, 0, None, Health::default())));
    let mut lines = match fleet.is_empty() && problems.is_empty() {
        true => vec!["there are no monitors: add one to schedules/".to_owned()],
        false => table(&fleet),
    };
    lines.extend(fleet.iter().filter_map(question));
    lines.extend(problems.iter().map(Problem::to_string));
    lines.extend(unsent.iter().map(|(queue, count)| format!("{count} unsent for {queue}")));
    lines.extend(troubles.iter().cloned());
    let unsent: BTreeMap<_, _> = unsent.into_iter().collect();
    let json =
        json!({ "monitors": fleet, "problems": problems, "unsent": unsent, "troubles": troubles });
    Ok(Output { exit: Exit::Fine, text: lines.join("\n"), json })
}

/// The workspace as the daemon has it, and the store if there is one yet.
pub async fn served(settings: &Settings) -> Result<(Workspace, Option<Store>)> {
    let served = settings.served_folder();
    let folder = if served.is_dir() { &served } else { &settings.root };
    if !settings.state.is_dir() && settings.database.is_none() {
        return Ok((Workspace::load(folder), None));
    }
    let store = Store::open(settings).await?;
    Ok((Workspace::load_over(folder, &store.last_good().await?, settings.forge()).0, Some(store)))
}

/// The suggestion that waits, with all that it takes to answer.
fn question(MonitorStatus { name, suggestion, .. }: &MonitorStatus) -> Option<String> {
    let suggestion = suggestion.as_ref()?;
    let (diff, questions) = (&suggestion.diff, unproved::questions(suggestion));
    let arguments = format!("{} --id {}", shell_word(name), shell_word(&suggestion.id));
    Some(format!(
        "\nThis patch is suggested for {name}:\n\n{diff}\n{questions}\n\
         If yes: skillwatch approve {arguments}\nIf no:  skillwatch decline {arguments}"
    ))
}

fn table(fleet: &[MonitorStatus]) -> Vec<String> {
    let names = fleet.iter().map(|monitor| monitor.name.chars().count());
    let width = names.fold("MONITOR".len(), usize::max);
    let line = |monitor: &MonitorStatus| {
        let MonitorStatus { name, state, runs, flaky, .. } = monitor;
        let next = monitor
            .next_run
            .map_or_else(|| "-".to_owned(), |next| next.format("%Y-%m-%d %H:%M:%S").to_string());
        // A suggestion is shown in full below the table.
        let is_asking = monitor.suggestion.is_some() && *state != State::Paused;
        let reason = monitor.reason.as_deref().filter(|_| !is_asking);
        let reason = reason.map(|reason| clip(&squash(reason), 120));
        let cause = monitor.cause.map(|cause| cause.to_string());
        let note: Vec<String> =
            cause.into_iter().chain(monitor.pull_request.clone().or(reason)).collect();
        let mut note = note.join(": ");
        let marks = [
            monitor.suggestion.as_ref().map(|_| "a suggestion waits".to_owned()),
            monitor.approved_by.as_ref().map(|by| format!("approved by {by}")),
            monitor.flapping.then(|| "flapping".to_owned()),
            monitor.acknowledged.then(|| "acknowledged".to_owned()),
            monitor.covered_by.as_ref().map(|other| format!("told with {other}")),
            monitor.paused_until.map(|time| format!("until {}", time.format("%Y-%m-%d %H:%M:%S"))),
        ];
        note.extend(marks.into_iter().flatten().map(|mark| format!(" ({mark})")));
        format!("{name:width$}  {state:7}  {runs:>6}  {flaky:>5}  {next:19}  {note}")
            .trim_end()
            .to_owned()
    };
    let heading = format!("{:width$}  STATE      RUNS  FLAKY  NEXT RUN (UTC)", "MONITOR");
    [heading].into_iter().chain(fleet.iter().map(line)).collect()
}
