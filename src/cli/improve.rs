//! `skillwatch improve`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::job::JobArguments;
use super::patches::{self, with_cost};
use super::peers::with_peers;
use super::{Exit, Output, progress};
use crate::author;
use crate::config::Workspace;
use crate::heal::{Healing, Peer};
use crate::replay::Services;
use crate::schedule::Gain;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// What to have less of. A prose skill gets a draft of its steps
    #[arg(long = "for", value_enum, default_value = "time")]
    gain: Gain,
    /// Write the patch to the skill's files, instead of only printing it
    #[arg(long)]
    write: bool,
}

pub async fn improve(root: &Path, arguments: &Arguments) -> Result<Output> {
    let (settings, workspace) =
        (arguments.job.values.settings_with_a_model(root)?, Workspace::load(root));
    let job = arguments.job.job(&workspace)?;
    let services = Services::new(settings).await?;
    services.pool.warm_ahead();
    progress::begin("looking for a better way");
    let aim = arguments.gain.into();
    let improving = async |peers: &[Peer]| {
        author::improve(&services, &job, aim, peers, &progress::of_heal).await
    };
    let ended = with_peers(&services, &workspace, &job, improving).await;
    services.pool.close().await;
    let reason = match ended? {
        Healing::Healed(verified) => {
            let json = json!({ "status": "improved", "reason": null, "gain": verified.gain() });
            let mut output = Output { exit: Exit::Fine, text: String::new(), json };
            patches::offer(&mut output, &verified, arguments.write.then_some(root))?;
            return Ok(with_cost(output, &services));
        }
        Healing::Unhealed { reason, .. } => reason,
        Healing::Healthy => "no better way was found".into(),
    };
    let json = json!({ "status": "unimproved", "reason": reason, "diff": null });
    Ok(with_cost(
        Output { exit: Exit::SkillFailed, text: format!("unimproved: {reason}"), json },
        &services,
    ))
}
