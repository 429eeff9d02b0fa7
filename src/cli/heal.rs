//! `skillwatch heal`

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use super::job::JobArguments;
use super::patches::{self, with_cost};
use super::run::exit_for;
use super::{Exit, Output, show_event};
use crate::config::Workspace;
use crate::heal::{self, Case, Healing};
use crate::replay::{Job, Services};
use crate::run::{Report, Status};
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
    let (settings, workspace) = (arguments.job.values.settings(root)?, Workspace::load(root));
    let job = arguments.job.job(&workspace)?;
    let services = Services::new(settings).await?;
    services.pool.warm_ahead();
    let output = run_and_heal(&services, &workspace, &job, arguments.write).await;
    services.pool.close().await;
    Ok(with_cost(output?, &services))
}

async fn run_and_heal(
    services: &Services,
    workspace: &Workspace,
    job: &Job,
    write: bool,
) -> Result<Output> {
    // Even the run that shows the failure would be one more order.
    let first = if job.flow.is_irreversible() {
        heal::safe_to_try(services, job)
    } else {
        Some(job.clone())
    };
    let Some(first) = first else {
        return Ok(describe(&Healing::unhealed(heal::IRREVERSIBLE.into()), None));
    };
    let report = crate::job::run(services, &first).await?;
    services.store.save_run(&report, None, Purpose::Command).await?;
    if report.failure.is_none() {
        return Ok(describe(&Healing::Healthy, Some(&report)));
    }
    services.export(&report)?;
    let failed_at = Instant::now();
    let case = Case {
        job,
        failed: &report,
        others: &Job::all(workspace),
        approvals: &[],
        progress: &show_event,
    };
    let healing = heal::heal(services, case).await?;
    let mut output = describe(&healing, Some(&report));
    output.json["heal_ms"] = json!(failed_at.elapsed().as_millis() as u64);
    if let Healing::Healed(verified) = &healing {
        patches::offer(&mut output, verified, write.then_some(&services.settings.root))?;
    }
    Ok(output)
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
    });
    Output { exit, text, json }
}
