//! `skillwatch pause`, `resume`, `ack` and `retry`. They change the state, and the daemon follows.

use std::path::Path;

use anyhow::Result;
use chrono::Utc;
use serde_json::json;

use super::status::served;
use super::{Exit, Output};
use crate::config::{Invalid, Settings, Workspace};
use crate::incident::{Command, Pause};
use crate::schedule::Monitor;
use crate::store::Store;

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Chosen {
    /// Their names
    #[arg(value_name = "MONITOR")]
    monitors: Vec<String>,
    /// Those with this tag
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Every monitor
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub struct PauseArguments {
    #[command(flatten)]
    chosen: Chosen,
    /// How long, as in 90m or 2d
    #[arg(long = "for", value_name = "DURATION")]
    lasts: Option<humantime::Duration>,
    /// Shown by `status`
    #[arg(long)]
    reason: Option<String>,
}

pub async fn pause(root: &Path, arguments: &PauseArguments) -> Result<Output> {
    let pause = Pause::new(arguments.lasts.map(Into::into), arguments.reason.clone(), Utc::now());
    let pause = pause.map_err(Invalid::new)?;
    give(root, &arguments.chosen, Command::Pause(pause)).await
}

pub async fn give(root: &Path, chosen: &Chosen, command: Command) -> Result<Output> {
    let settings = Settings::load(root)?;
    let (workspace, store) = served(&settings).await?;
    let monitors = chosen.among(&workspace)?;
    let store = match store {
        Some(store) => store,
        None => Store::open(&settings).await?,
    };
    let (mut changed, mut refusals) = (Vec::new(), Vec::new());
    for Monitor { name, skill, .. } in monitors {
        if let Err(reason) = store.obey(name, &command).await? {
            refusals.push(format!("{name} {reason}"));
            continue;
        }
        // A run that is not on the schedule could be one more order.
        let is_repeatable = workspace.flow(skill).is_ok_and(|flow| !flow.is_irreversible());
        if command == Command::Retry && is_repeatable {
            store.hasten(name, Utc::now()).await?;
        }
        changed.push(name);
    }
    if changed.is_empty() {
        return Err(Invalid::new(refusals.join("\n")).into());
    }
    let done = match command {
        Command::Pause(_) => "is paused",
        Command::Resume => "is resumed",
        Command::Acknowledge(_) => "is acknowledged",
        Command::Retry => "will be healed again",
        Command::Approve(_) | Command::Decline(_) => "is answered",
    };
    let lines: Vec<String> = changed.iter().map(|name| format!("{name} {done}")).collect();
    let json = json!({ "status": "ok", "monitors": changed });
    Ok(Output { exit: Exit::Fine, text: lines.join("\n"), json })
}

impl Chosen {
    fn among<'a>(&self, workspace: &'a Workspace) -> Result<Vec<&'a Monitor>, Invalid> {
        self.monitors.iter().try_for_each(|name| workspace.monitor(name).map(drop))?;
        let is_chosen = |monitor: &&Monitor| {
            self.all
                || self.monitors.contains(&monitor.name)
                || monitor.tags.iter().any(|tag| self.tags.contains(tag))
        };
        let chosen: Vec<_> = workspace.monitors.iter().filter(is_chosen).collect();
        if chosen.is_empty() { Err(Invalid::new("no monitor matches")) } else { Ok(chosen) }
    }
}
