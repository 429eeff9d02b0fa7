//! `skillwatch run --all`, for the CI of a repository of skills.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use super::changes::Earlier;
use super::entry::{Entry, entries};
use super::exit_for;
use crate::cli::job::Values;
use crate::cli::patches::with_cost;
use crate::cli::{Exit, Output, printable, progress};
use crate::config::{Invalid, Workspace};
use crate::heal;
use crate::replay::{Job, Services};
use crate::run::Cause;
use crate::store::Purpose;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Run every monitor once, and each skill that has none
    #[arg(long, group = "what", conflicts_with_all = ["skill", "monitor", "repeat", "effects"])]
    pub all: bool,
    /// With --all: only what differs from this git commit
    #[arg(long, value_name = "COMMIT", conflicts_with_all = ["skill", "monitor"])]
    changed_since: Option<String>,
    /// With --all: write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE", conflicts_with_all = ["skill", "monitor"])]
    junit: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct Ran {
    name: String,
    skill: String,
    status: &'static str,
    cause: Option<Cause>,
    message: Option<String>,
    duration_ms: u64,
    trace: Option<PathBuf>,
}

pub async fn run_all(root: &Path, arguments: &Arguments, values: &Values) -> Result<Output> {
    let (settings, workspace) = (values.settings(root)?, Workspace::load(root));
    let problems: Vec<_> = workspace.problems.iter().filter(|it| !it.is_warning).cloned().collect();
    if !problems.is_empty() {
        return Err(Invalid { message: "the workspace has problems".into(), problems }.into());
    }
    let mut entries = entries(&workspace);
    let inputs = values.inputs()?;
    let takes = |entry: &Entry, name: &str| entry.job.flow.input_names().contains(&name);
    if let Some(name) = inputs.keys().find(|name| !entries.iter().any(|entry| takes(entry, name))) {
        return Err(Invalid::new(format!("no skill has an input `{name}`")).into());
    }
    if let Some(commit) = &arguments.changed_since {
        let earlier = Earlier::check_out(root, commit).await?;
        entries.retain(|entry| earlier.differs_from(entry));
    }
    for entry in &mut entries {
        let own: Vec<_> =
            inputs.clone().into_iter().filter(|(name, _)| takes(entry, name)).collect();
        entry.job.setup.inputs.extend(own);
        values.choose_browser(&mut entry.job.setup);
    }

    let services = Services::new(settings).await?;
    services.pool.warm_ahead();
    let ran = run_each(&services, &entries).await;
    services.pool.close().await;
    let (runs, exit) = ran?;
    let count = |status| runs.iter().filter(|run| run.status == status).count();
    let [passed, failed, error, skipped] = ["passed", "failed", "error", "skipped"].map(count);
    if let Some(file) = &arguments.junit {
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        let values = context! { runs, failed, error, skipped };
        let xml = templates.render_named_str("junit.xml", include_str!("junit.xml"), values)?;
        // XML has no way to hold most control characters.
        let xml = printable(&xml).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        std::fs::write(file, xml).with_context(|| format!("cannot write {}", file.display()))?;
    }
    let told = runs.iter().filter_map(|run| {
        Some(format!("{} {}: {}\n", run.status, run.name, run.message.as_ref()?))
    });
    let text = format!(
        "{}{passed} passed, {failed} failed, {error} could not run, {skipped} skipped",
        told.collect::<String>()
    );
    let json =
        json!({ "status": if exit == Exit::Fine { "passed" } else { "failed" }, "runs": runs });
    Ok(with_cost(Output { exit, text, json }, &services))
}

/// In turn, so that no `lock` is broken. Also gives the gravest of their exits.
async fn run_each(services: &Services, entries: &[Entry]) -> Result<(Vec<Ran>, Exit)> {
    let (mut runs, mut exit) = (Vec::new(), Exit::Fine);
    for Entry { name, job } in entries {
        progress::begin(&format!("[{}/{}] {name}", runs.len() + 1, entries.len()));
        let named =
            Ran { name: name.clone(), skill: job.flow.root().name.clone(), ..Ran::default() };
        let ran = match runnable(services, job) {
            Err(reason) => Ran { status: "skipped", message: Some(reason), ..named },
            Ok(job) => {
                let report = crate::job::run(services, &job).await?;
                services.store.save_run(&report, None, Purpose::Command).await?;
                exit = std::cmp::max_by_key(exit, exit_for(&report), |exit| *exit as u8);
                Ran {
                    status: report.status().name(),
                    cause: report.cause(),
                    message: report.failure.as_ref().map(ToString::to_string),
                    duration_ms: report.duration_ms,
                    trace: Some(services.export(&report)?.0),
                    ..named
                }
            }
        };
        progress::line(&format!("{}: {name}", ran.status));
        runs.push(ran);
    }
    Ok((runs, exit))
}

fn runnable(services: &Services, job: &Job) -> Result<Job, String> {
    let job = heal::safe_to_try(services, job)
        .ok_or("it is irreversible, and has no `rehearse` inputs")?;
    let inputs = &job.flow.root().contract.inputs;
    let lacking = inputs
        .iter()
        .find(|it| it.default.is_none() && !it.secret && !job.setup.inputs.contains_key(&it.name));
    match lacking {
        Some(input) => Err(format!("no monitor or --input gives it `{}`", input.name)),
        None => Ok(job.clone()),
    }
}
