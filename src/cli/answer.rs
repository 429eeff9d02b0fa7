//! `skillwatch approve` and `decline`. They change the state, and the daemon follows.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;

use super::status::served;
use super::{Exit, Output, unproved, user};
use crate::config::{Invalid, Settings};
use crate::incident::{Answer, Command, SuggestionSummary};
use crate::propose::suggestion::skill_version;

#[derive(clap::Args)]
pub struct Arguments {
    /// Its name
    #[arg(value_name = "MONITOR")]
    monitor: String,
    /// Answer only this suggestion, and not a newer one
    #[arg(long)]
    id: Option<String>,
}

pub async fn approve(root: &Path, arguments: &Arguments) -> Result<Output> {
    let suggestion = answer(root, arguments, Command::Approve).await?;
    Ok(describe(arguments, &suggestion, "approved. The daemon goes on with the heal"))
}

pub async fn decline(root: &Path, arguments: &Arguments) -> Result<Output> {
    let suggestion = answer(root, arguments, Command::Decline).await?;
    Ok(describe(arguments, &suggestion, "declined. It will not be suggested again"))
}

/// Gives the suggestion that was answered.
async fn answer(
    root: &Path,
    Arguments { monitor: name, id }: &Arguments,
    command: fn(Answer) -> Command,
) -> Result<SuggestionSummary> {
    let (workspace, store) = served(&Settings::load(root)?).await?;
    let monitor = workspace.monitor(name)?;
    let none = || Invalid::new(format!("{name} has no suggestion that waits for an answer"));
    let store = store.ok_or_else(none)?;
    let stored = store.health(name).await?.ok_or_else(none)?;
    let waiting = stored.health.waiting().ok_or_else(none)?;
    // A daemon that is not running has yet to notice.
    if skill_version(&workspace.flow(&monitor.skill)?) != waiting.basis.skill_version {
        bail!(Invalid::new(format!("the skill of {name} has changed since the suggestion")));
    }
    let id = id.clone().or_else(|| Some(waiting.summary.id.clone()));
    let obeyed = store.obey(name, &command(Answer { id, by: user::name() })).await?;
    obeyed.map_err(|why| Invalid::new(format!("{name} {why}")))?;
    Ok(waiting.summary.clone())
}

fn describe(arguments: &Arguments, suggestion: &SuggestionSummary, outcome: &str) -> Output {
    let (name, id, questions) =
        (&arguments.monitor, &suggestion.id, unproved::questions(suggestion));
    Output {
        exit: Exit::Fine,
        text: format!("{questions}\nSuggestion {id} for {name} is {outcome}."),
        json: json!({ "status": "ok", "monitors": [name], "suggestion": suggestion }),
    }
}
