//! `skillwatch heal`

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;

use super::job::JobArguments;
use super::run::exit_for;
use super::{Exit, Output};
use crate::config::{Invalid, Settings, Workspace};
use crate::heal::{self, Case, Healing, SkillPatch};
use crate::replay::{Job, Runner};
use crate::run::{Report, Status};
use crate::skill::steps_file;
use crate::store::Purpose;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// Write the patch to the skill's files, instead of only printing it
    #[arg(long)]
    write: bool,
}

pub async fn heal(root: &Path, arguments: &Arguments) -> Result<Output> {
    let (settings, workspace) = (Settings::load(root)?, Workspace::load(root));
    let job = arguments.job.job(&workspace)?;
    let runner = Runner::new(settings).await?;
    runner.pool.warm_ahead();
    let output = run_and_heal(&runner, &workspace, &job, arguments.write).await;
    runner.pool.close().await;
    output
}

async fn run_and_heal(
    runner: &Runner,
    workspace: &Workspace,
    job: &Job,
    write: bool,
) -> Result<Output> {
    // Even the run that shows the failure would be one more order.
    let first =
        if job.flow.is_irreversible() { heal::safe_to_try(runner, job) } else { Some(job.clone()) };
    let Some(first) = first else {
        return Ok(describe(&Healing::Unhealed(heal::IRREVERSIBLE.into()), None));
    };
    let report = runner.run(&first).await?;
    runner.store.save_run(&report, None, Purpose::Command).await?;
    if report.failure.is_none() {
        return Ok(describe(&Healing::Healthy, Some(&report)));
    }
    runner.export(&report)?;
    let failed_at = Instant::now();
    let others: Vec<Job> =
        workspace.monitors.iter().filter_map(|monitor| Job::of(monitor, workspace)).collect();
    let healing = heal::heal(runner, Case { job, failed: &report, others: &others }).await?;
    let mut output = describe(&healing, Some(&report));
    output.json["heal_ms"] = json!(failed_at.elapsed().as_millis() as u64);
    if let Healing::Healed(verified) = &healing {
        verified
            .patches()
            .iter()
            .filter(|_| write)
            .try_for_each(|patch| apply(&runner.settings.root, patch))?;
        output.json["written"] = write.into();
        output.text.push_str(if write {
            "\nThe patch is written."
        } else {
            "\nNothing is written yet: add --write."
        });
    }
    Ok(output)
}

/// Whole or not at all, and never over an edit that was made meanwhile.
fn apply(root: &Path, patch: &SkillPatch) -> Result<()> {
    let file = root.join(steps_file(&patch.skill)).canonicalize()?;
    if std::fs::read_to_string(&file)? != patch.before {
        return Err(Invalid::new(format!(
            "{} changed during the heal, so it was left as it is",
            file.display()
        ))
        .into());
    }
    let replace = || -> Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(root))?;
        draft.write_all(patch.after.as_bytes())?;
        draft.as_file().set_permissions(file.metadata()?.permissions())?;
        Ok(draft.persist(&file).map(drop)?)
    };
    replace().with_context(|| format!("cannot write {}", file.display()))
}

fn describe(healing: &Healing, report: Option<&Report>) -> Output {
    let failure = report.and_then(|report| report.failure.as_ref());
    let failed = failure.map(|failure| format!("{failure}\n")).unwrap_or_default();
    let (exit, status, reason, text) = match healing {
        Healing::Healthy => {
            (Exit::Fine, "healthy", None, "healthy: the skill passes as it is".to_owned())
        }
        Healing::Healed(verified) => {
            let proof: String = verified.proof().iter().map(|line| format!("  {line}\n")).collect();
            (Exit::Fine, "healed", None, format!("{failed}\n{}\nhealed:\n{proof}", verified.diff()))
        }
        Healing::Unhealed(reason) => match report.filter(|report| report.status() == Status::Error)
        {
            Some(report) => (exit_for(report), "error", Some(reason), format!("error: {reason}")),
            None => {
                (Exit::SkillFailed, "unhealed", Some(reason), format!("{failed}unhealed: {reason}"))
            }
        },
    };
    let verified = if let Healing::Healed(verified) = healing { Some(verified) } else { None };
    let json = json!({
        "status": status,
        "cause": failure.and_then(|failure| failure.cause),
        "reason": reason,
        "message": failure.map(ToString::to_string),
        "diff": verified.map(|verified| verified.diff()),
        "proof": verified.map(|verified| verified.proof()),
        "model_calls": 0,
        "cost_usd": 0.0,
    });
    Output { exit, text, json }
}
