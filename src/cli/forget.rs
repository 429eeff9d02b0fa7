//! `skillwatch forget`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::ask::Consent;
use super::{Exit, Output, job};
use crate::config::{Settings, Workspace};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Arguments {
    /// The skill: its path below skills/
    skill: String,
    #[command(flatten)]
    consent: Consent,
}

pub async fn forget(root: &Path, Arguments { skill, consent }: &Arguments) -> Result<Output> {
    let (settings, flow) = (Settings::load(root)?, job::flow(&Workspace::load(root), skill)?);
    consent.ask(
        &flow,
        "Its next run will press whatever its selectors match. Forget what they meant?",
    )?;
    let name = &flow.root().name;
    Store::open(&settings).await?.forget_fingerprints_of(|skill| skill == name).await?;
    let text = format!(
        "The fingerprints of {name} are forgotten, on every site. Its next passing run takes new ones."
    );
    Ok(Output { exit: Exit::Fine, text, json: json!({ "status": "ok", "skill": name }) })
}
