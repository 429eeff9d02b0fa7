//! `skillwatch heal`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;

use super::job::JobArguments;
use super::patches::{self, with_cost};
use super::peers::with_peers;
use super::recorded::Recorded;
use super::run::exit_for;
use super::{Exit, Output, progress, unproved, user};
use crate::config::Workspace;
use crate::heal::{self, Case, Healing, Peer, Suggestion};
use crate::propose::suggestion;
use crate::replay::{Job, Services};
use crate::run::{Report, Status};
use crate::store::{HealKind, Purpose};
use crate::text::shell_word;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// Write the patch to the skill's files, instead of only printing it
    #[arg(long)]
    write: bool,
    /// Answer yes to the questions of this suggestion, and go on with the heal
    #[arg(long, value_name = "ID")]
    approve: Option<String>,
}

pub async fn heal(root: &Path, arguments: &Arguments) -> Result<Output> {
    let (settings, workspace) = (arguments.job.values.settings(root)?, Workspace::load(root));
    let job = arguments.job.job(&workspace)?;
    let services = Services::new(settings).await?;
    services.pool.warm_ahead();
    let healing = async |peers: &[Peer]| run_and_heal(&services, peers, &job, arguments).await;
    let output = with_peers(&services, &workspace, &job, healing).await;
    services.pool.close().await;
    Ok(with_cost(output?, &services))
}

async fn run_and_heal(
    services: &Services,
    peers: &[Peer],
    job: &Job,
    arguments: &Arguments,
) -> Result<Output> {
    let approvals = match &arguments.approve {
        Some(id) => suggestion::approvals(services, job, None, id, &user::name()).await?,
        None => Vec::new(),
    };
    // Even the run that shows the failure would be one more order.
    let first = if job.flow.is_irreversible() {
        heal::safe_to_try(services, job)
    } else {
        Some(job.clone())
    };
    let Some(first) = first else {
        return Ok(describe(&Healing::unhealed(heal::IRREVERSIBLE.into()), None));
    };
    progress::begin(&format!("running {}", first.flow.root().name));
    let lock = services.lock(job.setup.lock.as_deref()).await?;
    let report = crate::job::run(services, &first).await?;
    drop(lock);
    services.store.save_run(&report, None, Purpose::Command).await?;
    if report.failure.is_none() {
        return Ok(describe(&Healing::Healthy, Some(&report)));
    }
    services.export(&report)?;
    let failed_at = Instant::now();
    let record = Recorded::new(HealKind::Heal, job, Some(&report.id));
    let case = Case {
        job,
        failed: &report,
        peers,
        waiting: None,
        may_adopt: false,
        may_use_models: true,
        precedents: &[],
        approvals: &approvals,
        progress: &|event| record.note(event),
    };
    let healing = heal::heal(services, case).await?;
    record.keep(services, &healing).await?;
    let mut output = describe(&healing, Some(&report));
    output.json["heal_ms"] = json!(failed_at.elapsed().as_millis() as u64);
    let root = services.settings.root.as_path();
    match &healing {
        Healing::Healthy => {}
        Healing::Healed(verified) => {
            patches::offer(&mut output, verified, arguments.write.then_some(root))?;
        }
        Healing::Unhealed { suggestion, refused, .. } => {
            if let Some(diff) = refused {
                unproved::add_refused(&mut output, diff);
            }
            if let Some(suggestion) = suggestion {
                let summary = suggestion::keep(services, job, None, suggestion).await?;
                let picture = write_picture(&services.trace_folder(&report.id), suggestion)?;
                let command = arguments.approving(root, job, &summary.id);
                unproved::add_suggestion(&mut output, &summary, picture.as_deref(), &command)?;
            }
        }
    }
    Ok(output)
}

impl Arguments {
    /// This command again, with the approval.
    fn approving(&self, root: &Path, job: &Job, id: &str) -> String {
        let mut words = vec!["skillwatch".to_owned()];
        if std::env::current_dir().ok().as_deref() != Some(root) {
            words.extend(["--dir".into(), root.display().to_string()]);
        }
        words.push("heal".into());
        words.extend(self.job.words(&job.flow));
        words.extend(self.write.then(|| "--write".into()));
        words.extend(["--approve".into(), id.into()]);
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}

fn write_picture(folder: &Path, suggestion: &Suggestion) -> Result<Option<PathBuf>> {
    let Some(png) = &suggestion.picture else { return Ok(None) };
    let file = folder.join("suggestion.png");
    std::fs::write(&file, png).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(Some(file))
}

fn describe(healing: &Healing, report: Option<&Report>) -> Output {
    let failure = report.and_then(|report| report.failure.as_ref());
    let failed = failure.map(|failure| format!("{failure}\n")).unwrap_or_default();
    let (exit, status, reason, text) = match healing {
        Healing::Healthy => {
            (Exit::Fine, "healthy", None, "healthy: the skill passes as it is".to_owned())
        }
        Healing::Healed(_) => (Exit::Fine, "healed", None, failed),
        Healing::Unhealed { reason, .. } => match report
            .filter(|report| report.status() == Status::Error)
        {
            Some(report) => (exit_for(report), "error", Some(reason), format!("error: {reason}")),
            None => {
                (Exit::SkillFailed, "unhealed", Some(reason), format!("{failed}unhealed: {reason}"))
            }
        },
    };
    let json = json!({
        "status": status,
        "cause": failure.and_then(|failure| failure.cause),
        "reason": reason,
        "message": failure.map(ToString::to_string),
        "diff": null,
        "proof": null,
        "suggestion": null,
        "refused_diff": null,
    });
    Output { exit, text, json }
}
