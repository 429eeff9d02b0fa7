//! `skillwatch run --all`, for the CI of a repository of skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures::StreamExt;
use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use super::changes::Earlier;
use super::entry::{Entry, entries};
use super::{exit_for, warnings};
use crate::cli::job::Values;
use crate::cli::patches::with_cost;
use crate::cli::{Exit, Output, printable, progress};
use crate::config::{Invalid, Workspace, suggest};
use crate::heal;
use crate::replay::{Job, Services};
use crate::run::{Cause, Certificate, Timings};
use crate::schedule::Given;
use crate::skill::Verdict;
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
    /// With --all: only the monitors that have this tag
    #[arg(long = "tag", value_name = "TAG", conflicts_with_all = ["skill", "monitor"])]
    tags: Vec<String>,
    /// With --all: run this many at a time [default: 1]
    #[arg(long, value_name = "N", conflicts_with_all = ["skill", "monitor"], value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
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
    warnings: Vec<Verdict>,
    timings: Timings,
    certificates: Vec<Certificate>,
    trace: Option<PathBuf>,
    #[serde(skip)]
    exit: Exit,
    #[serde(skip)]
    warning_lines: Vec<String>,
}

pub async fn run_all(root: &Path, arguments: &Arguments, values: &Values) -> Result<Output> {
    let (mut settings, workspace) = (values.settings(root)?, Workspace::load(root));
    let problems: Vec<_> = workspace.problems.iter().filter(|it| !it.is_warning).cloned().collect();
    if !problems.is_empty() {
        return Err(Invalid { message: "the workspace has problems".into(), problems }.into());
    }
    let mut entries = entries(&workspace);
    let tags = || workspace.monitors.iter().flat_map(|it| &it.tags).map(String::as_str);
    if let Some(tag) = arguments.tags.iter().find(|tag| !tags().any(|known| known == *tag)) {
        let message = format!("no monitor has the tag `{tag}`: {}", suggest(tag, tags()));
        return Err(Invalid::new(message).into());
    }
    let is_tagged = |entry: &Entry| entry.tags.iter().any(|tag| arguments.tags.contains(tag));
    entries.retain(|entry| arguments.tags.is_empty() || is_tagged(entry));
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

    let jobs = arguments.jobs.map_or(1, usize::from);
    settings.limits.browsers = settings.limits.browsers.max(jobs);
    let services = Services::new(settings).await?;
    services.pool.warm_ahead();
    let ran = run_each(&services, &entries, jobs).await;
    services.pool.close().await;
    let runs = ran?;
    let exit = runs.iter().map(|run| run.exit).max().unwrap_or_default();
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
    let told = runs.iter().flat_map(|run| {
        let warnings = run.warning_lines.iter().map(|line| ("warning", line));
        let lines = run.message.iter().map(|line| (run.status, line)).chain(warnings);
        lines.map(|(kind, line)| format!("{kind} {}: {line}\n", run.name))
    });
    let text = format!(
        "{}{passed} passed, {failed} failed, {error} could not run, {skipped} skipped",
        told.collect::<String>()
    );
    let json =
        json!({ "status": if exit == Exit::Fine { "passed" } else { "failed" }, "runs": runs });
    Ok(with_cost(Output { exit, text, json }, &services))
}

/// The results are in the order of the entries. An error waits for the others' clean-ups.
async fn run_each(services: &Services, entries: &[Entry], jobs: usize) -> Result<Vec<Ran>> {
    let run = async |(place, entry): (usize, &Entry)| {
        progress::begin(&format!("[{}/{}] {}", place + 1, entries.len(), entry.name));
        let ran = run_one(services, entry).await;
        (place, ran.inspect(|ran| progress::line(&format!("{}: {}", ran.status, ran.name))))
    };
    let runs = futures::stream::iter(entries.iter().enumerate()).map(run).buffer_unordered(jobs);
    runs.collect::<BTreeMap<_, _>>().await.into_values().collect()
}

async fn run_one(services: &Services, Entry { name, job, .. }: &Entry) -> Result<Ran> {
    let named = Ran { name: name.clone(), skill: job.flow.root().name.clone(), ..Ran::default() };
    let job = match runnable(services, job) {
        Ok(job) => job,
        Err(reason) => return Ok(Ran { status: "skipped", message: Some(reason), ..named }),
    };
    let _turn = services.lock(job.setup.lock.as_deref()).await?;
    let report = crate::job::run(services, &job).await?;
    services.store.save_run(&report, None, Purpose::Command).await?;
    Ok(Ran {
        status: report.status().name(),
        cause: report.cause(),
        message: report.failure.as_ref().map(ToString::to_string),
        duration_ms: report.duration_ms,
        trace: Some(services.export(&report)?.0),
        exit: exit_for(&report),
        warning_lines: warnings(&report),
        warnings: report.warnings,
        timings: report.timings,
        certificates: report.certificates,
        ..named
    })
}

fn runnable(services: &Services, job: &Job) -> Result<Job, String> {
    let (asked, job) = (&job.setup.inputs, heal::safe_to_try(services, job));
    let job = job.ok_or("it is irreversible, and has no `rehearse` inputs")?;
    // A pass somewhere else would be taken for a pass at the address that was asked for.
    for (name, given) in asked {
        if let (Given::Text(typed), Some(Given::Template(own))) =
            (given, job.setup.inputs.get(name))
            && typed != own
        {
            return Err(format!(
                "it is irreversible, and `rehearse` gives it another `{name}` than --input"
            ));
        }
    }
    let inputs = &job.flow.root().contract.inputs;
    let lacking = inputs
        .iter()
        .find(|it| it.default.is_none() && !it.secret && !job.setup.inputs.contains_key(&it.name));
    match lacking {
        Some(input) => Err(format!("no monitor or --input gives it `{}`", input.name)),
        None => Ok(job.clone()),
    }
}
