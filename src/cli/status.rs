//! `skillwatch status`

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use chrono::Utc;
use serde_json::json;

use super::{Exit, Output, unproved};
use crate::config::{Problem, Settings, Workspace};
use crate::incident::{Health, State, Verdict};
use crate::schedule::Monitor;
use crate::store::{MonitorStatus, Store};
use crate::text::{shell_word, squash};

pub async fn status(root: &Path) -> Result<Output> {
    let settings = Settings::load(root)?;
    let (workspace, store) = served(&settings).await?;
    describe(&settings, workspace, store.as_ref()).await
}

pub async fn describe(
    settings: &Settings,
    workspace: Workspace,
    store: Option<&Store>,
) -> Result<Output> {
    let Workspace { monitors, mut problems, .. } = workspace;
    problems.retain(|problem| !problem.is_warning);
    let (mut fleet, unsent, troubles) = match store {
        Some(store) => (store.fleet().await?, store.backlog().await?, store.troubles().await?),
        None => Default::default(),
    };
    // Those that no daemon has seen yet.
    let known: HashSet<String> = fleet.iter().map(|monitor| monitor.name.clone()).collect();
    let new = monitors.iter().filter(|monitor| !known.contains(&monitor.name));
    fleet.extend(new.map(|it| MonitorStatus::new(it.name.clone(), 0, None, Health::default())));
    let window =
        |monitor: &Monitor| monitor.alerting.or(&settings.alerts).maintenance_until(Utc::now());
    let windows: HashMap<_, _> =
        monitors.iter().filter_map(|it| Some((&it.name, window(it)?))).collect();
    for monitor in &mut fleet {
        monitor.note_maintenance(windows.get(&monitor.name).copied());
    }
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
    if !settings.state.is_dir() && settings.database.is_none() {
        return Ok((Workspace::load(&settings.root), None));
    }
    let store = Store::open(settings).await?;
    Ok((served_with(settings, &store).await?, Some(store)))
}

pub async fn served_with(settings: &Settings, store: &Store) -> Result<Workspace> {
    let served = settings.served_folder();
    let folder = if served.is_dir() { &served } else { &settings.root };
    Ok(Workspace::load_over(folder, &store.last_good().await?, settings.forge()).0)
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
        let reason = monitor.reason.as_deref().filter(|_| monitor.verdict.is_none()).map(squash);
        let cause = monitor.cause.filter(|_| *state != State::Passing).map(|it| it.to_string());
        let note: Vec<String> =
            cause.into_iter().chain(reason.or(monitor.pull_request.clone())).collect();
        let mut note = note.join(": ");
        let marks = [
            monitor.suggestion.as_ref().map(|_| "a suggestion waits".to_owned()),
            monitor.approved_by.as_ref().map(|by| format!("approved by {by}")),
            monitor.degraded.as_ref().map(|it| squash(&it.warnings.join("; "))),
            monitor.flapping.then(|| "flapping".to_owned()),
            monitor.acknowledged.then(|| "acknowledged".to_owned()),
            monitor
                .covered_by
                .as_ref()
                .map(|other| format!("its alerts come with those of {other}")),
            monitor.paused_until.map(|time| format!("until {}", time.format("%Y-%m-%d %H:%M:%S"))),
        ];
        note.extend(marks.into_iter().flatten().map(|mark| format!(" ({mark})")));
        let row = format!("{name:width$}  {state:8}  {runs:>6}  {flaky:>5}  {next:19}  {note}");
        row.trim_end().to_owned() + &monitor.verdict.as_ref().map(explanation).unwrap_or_default()
    };
    let heading = format!("{:width$}  STATE       RUNS  FLAKY  NEXT RUN (UTC)", "MONITOR");
    [heading].into_iter().chain(fleet.iter().map(line)).collect()
}

fn explanation(Verdict { impact, finding, problem, not_healed, next, .. }: &Verdict) -> String {
    let not_healed = not_healed.iter().map(|it| format!("Why it is not healed: {}", squash(it)));
    let lines = [format!("{impact} {finding}"), problem.clone(), format!("What to do: {next}")];
    // A program gets one line for each monitor.
    let gap = if std::io::stdout().is_terminal() { "\n    " } else { " | " };
    lines.into_iter().chain(not_healed).map(|line| format!("{gap}{line}")).collect()
}
