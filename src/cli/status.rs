//! `skillwatch status`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Exit, Output};
use crate::config::{Settings, Workspace};
use crate::incident::Health;
use crate::store::{MonitorStatus, Store};
use crate::text::{clip, squash};

pub async fn status(root: &Path) -> Result<Output> {
    let settings = Settings::load(root)?;
    let mut fleet = if settings.state.is_dir() {
        Store::open(&settings.state).await?.fleet().await?
    } else {
        Vec::new()
    };
    if fleet.is_empty() {
        // The daemon has not run here yet.
        fleet = Workspace::load(root)
            .monitors
            .into_iter()
            .map(|monitor| MonitorStatus::new(monitor.name, 0, None, Health::default()))
            .collect();
    }
    let width = fleet
        .iter()
        .map(|monitor| monitor.name.chars().count())
        .max()
        .unwrap_or(0)
        .max("MONITOR".len());
    let line = |monitor: &MonitorStatus| {
        let next = monitor
            .next_run
            .map_or_else(|| "-".to_owned(), |next| next.format("%Y-%m-%d %H:%M:%S").to_string());
        let detail = monitor
            .pull_request
            .clone()
            .or(monitor.reason.as_deref().map(|reason| clip(&squash(reason), 120)));
        let note: Vec<String> =
            monitor.cause.map(|cause| cause.to_string()).into_iter().chain(detail).collect();
        format!(
            "\n{:width$}  {:7}  {:>6}  {next:19}  {}",
            monitor.name,
            monitor.state,
            monitor.runs,
            note.join(": ")
        )
        .trim_end()
        .to_owned()
    };
    let text = match fleet.is_empty() {
        true => "there are no monitors: add one to schedules/".to_owned(),
        false => format!(
            "{:width$}  STATE      RUNS  NEXT RUN (UTC){}",
            "MONITOR",
            fleet.iter().map(line).collect::<String>()
        ),
    };
    Ok(Output { exit: Exit::Fine, text, json: json!({ "monitors": fleet }) })
}
