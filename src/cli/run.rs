//! `skillwatch run`

mod changes;
mod entry;
mod headed;
mod suite;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::ask::{Consent, Window};
use super::inspect::nearest;
use super::job::JobArguments;
use super::{Exit, Output};
use crate::config::Workspace;
use crate::replay::{Job, Services};
use crate::run::{Cause, Certificate, Report};
use crate::store::Purpose;

#[derive(clap::Args)]
#[command(mut_arg("headed", |it| it.help("Show the browser's window, and stay at a failure").conflicts_with_all(["all", "repeat", "browser"])))]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// Run it this many times in turn, and show the first failure
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    suite: suite::Arguments,
    #[command(flatten)]
    window: Window,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(root: &Path, arguments: &Arguments) -> Result<Output> {
    if arguments.suite.all {
        return suite::run_all(root, &arguments.suite, &arguments.job.values).await;
    }
    let settings = arguments.job.values.settings(root)?;
    let mut job = arguments.job.job(&Workspace::load(root))?;
    let services = arguments.window.open(Services::new(settings).await?)?;
    if arguments.window.headed {
        arguments.consent.ask(&job.flow, "Run it for real?")?;
        job.setup.browsers.clear();
    }
    let output = match arguments.window.headed && !job.flow.root().is_prose() {
        true => in_a_window(&services, &job).await,
        false => repeat(&services, &job, arguments.repeat).await,
    };
    services.pool.close().await;
    output
}

async fn in_a_window(services: &Services, job: &Job) -> Result<Output> {
    let mut driver = headed::StaysAtAFailure(services.settings.limits.take_over);
    let report = services.run_by(job, &mut driver).await?;
    services.store.save_run(&report, None, Purpose::Command).await?;
    Ok(super::patches::with_cost(describe(services, &report)?, services))
}

pub async fn repeat(services: &Services, job: &Job, times: u32) -> Result<Output> {
    if times > 1 {
        services.pool.warm_ahead();
    }
    let (mut runs, mut shown) = (Vec::new(), None::<Report>);
    for _ in 0..times {
        let report = crate::job::run(services, job).await?;
        services.store.save_run(&report, None, Purpose::Command).await?;
        runs.push(json!({ "id": report.id, "status": report.status(), "cause": report.cause(), "started_at": report.started_at, "duration_ms": report.duration_ms }));
        // A refused password is not tried again, and a faulty skill would fail the same way.
        let is_final = report
            .failure
            .as_ref()
            .is_some_and(|failure| matches!(failure.cause, None | Some(Cause::Auth)));
        shown = shown.filter(|shown| shown.failure.is_some()).or(Some(report));
        if is_final {
            break;
        }
    }
    let mut output = describe(services, &shown.expect("it ran at least once"))?;
    if times > 1 {
        let passed = runs.iter().filter(|run| run["status"] == "passed").count();
        write!(output.text, "\n{passed} of {} runs passed", runs.len())?;
        output.json["runs"] = runs.into();
    }
    Ok(super::patches::with_cost(output, services))
}

pub fn exit_for(report: &Report) -> Exit {
    match report.failure.as_ref().map(|failure| failure.cause) {
        None => Exit::Fine,
        Some(None) => Exit::BadInput,
        Some(Some(Cause::Infra)) => Exit::OurFault,
        Some(Some(_)) => Exit::SkillFailed,
    }
}

/// Those of `warn`, and of certificates that are near their end.
fn warnings(report: &Report) -> Vec<String> {
    let now = chrono::Utc::now();
    let ending =
        report.certificates.iter().filter(|it| it.stage(&Certificate::WARNINGS, now).is_some());
    let checks = report.warnings.iter().map(ToString::to_string);
    checks.chain(ending.map(|it| it.expiry_in_words(now))).collect()
}

fn describe(services: &Services, report: &Report) -> Result<Output> {
    let (trace, screenshot) = services.export(report)?;
    let failure = report.failure.as_ref();
    let detail = report
        .cause()
        .map(|cause| cause.to_string())
        .or(report.outcome.clone())
        .map(|detail| format!(" ({detail})"));
    let mut text = format!(
        "{}{}: {} in {} ms",
        report.status().name(),
        detail.unwrap_or_default(),
        report.skill,
        report.duration_ms
    );
    if let Some(failure) = failure {
        write!(text, "\n{failure}{}", nearest(&report.trace.near))?;
    }
    warnings(report).iter().try_for_each(|warning| write!(text, "\nwarning: {warning}"))?;
    if report.is_measured() {
        let timings = report.timings.iter().map(|(name, millis)| format!("{name} {millis} ms"));
        write!(text, "\ntimings: {}", timings.collect::<Vec<_>>().join(", "))?;
    }
    for (name, value) in &report.outputs {
        write!(text, "\n  {name} = {value}")?;
    }
    for (what, file) in [("screenshot", screenshot.as_ref()), ("trace", Some(&trace))] {
        file.map(|file| write!(text, "\n{what}: {}", file.display())).transpose()?;
    }
    let json = json!({
        "status": report.status(),
        "cause": report.cause(),
        "step": failure.and_then(|failure| failure.step.as_ref()),
        "message": failure.map(ToString::to_string),
        "expected": failure.map(|failure| &failure.expected),
        "actual": failure.map(|failure| &failure.actual),
        "near": report.trace.near,
        "outputs": report.outputs,
        "outcome": report.outcome,
        "leftover": report.leftover,
        "duration_ms": report.duration_ms,
        "warnings": report.warnings,
        "timings": report.timings,
        "steps": report.trace.steps,
        "vitals": report.vitals,
        "certificates": report.certificates,
        "trace_id": report.trace_id,
        "id": report.id,
        "browser": report.browser,
        "trace": trace,
        "screenshot": screenshot,
    });
    Ok(Output { exit: exit_for(report), text, json })
}
