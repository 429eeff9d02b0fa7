//! `skillwatch learn`

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use url::Url;

use super::job::{Values, check_input};
use super::patches::{self, with_cost};
use super::recorded::Recorded;
use super::{Exit, Output, progress};
use crate::author::{self, LearnRequest, Learned, MOST_EXPLORERS};
use crate::config::Invalid;
use crate::heal::Healing;
use crate::replay::{Job, Services};
use crate::skill::Allowance;
use crate::store::HealKind;

#[derive(clap::Args)]
pub struct Arguments {
    /// What the skill is to do, in plain words
    goal: String,
    /// The page to begin on
    #[arg(long, value_name = "URL")]
    start: Url,
    /// The new skill's path below skills/
    #[arg(long)]
    name: String,
    /// Another host that it may visit
    #[arg(long = "host", value_name = "HOST")]
    hosts: Vec<String>,
    /// Race this many strategies, and keep the shortest route
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_EXPLORERS as i64))]
    explorers: u8,
    /// Let it call the tools that the page declares by WebMCP
    #[arg(long, value_name = "WHAT", value_parser = ["tools"])]
    allow: Option<String>,
    #[command(flatten)]
    values: Values,
}

pub async fn learn(root: &Path, arguments: &Arguments) -> Result<Output> {
    let job = job(root, arguments)?;
    let services = Services::new(arguments.values.settings_with_a_model(root)?).await?;
    progress::begin("exploring the site");
    let record = Recorded::new(HealKind::Learn, &job, None);
    let learned =
        author::learn(&services, &job, arguments.explorers.into(), &|it| record.note(it)).await;
    services.pool.close().await;
    let learned = learned?;
    record.keep(&services, &learned.healing).await?;
    Ok(with_cost(describe(root, learned)?, &services))
}

fn job(root: &Path, arguments: &Arguments) -> Result<Job, Invalid> {
    let Arguments { goal, start, name, hosts, .. } = arguments;
    let inputs = arguments.values.inputs()?;
    let allow = &Vec::from_iter(arguments.allow.as_ref().map(|_| Allowance::Tools));
    let mut job = LearnRequest { name, goal, start, hosts, allow }.job(root, inputs.clone())?;
    inputs.keys().try_for_each(|name| check_input(&job.flow, name))?;
    arguments.values.choose_browser(&mut job.setup);
    Ok(job)
}

fn describe(root: &Path, Learned { healing, run }: Learned) -> Result<Output> {
    let (report, log) = run.map_or((None, Vec::new()), |(report, log)| (Some(report), log));
    let mut pages: Vec<&str> = Vec::new();
    for step in report.iter().flat_map(|report| &report.trace.steps) {
        if step.url.starts_with("http") && !pages.contains(&step.url.as_str()) {
            pages.push(&step.url);
        }
    }
    let answer = report.as_ref().filter(|report| report.is_green()).map(|report| &report.outputs);
    let values = answer.into_iter().flatten().map(|(name, value)| format!("{name} = {value}"));
    let mut text = String::new();
    for (title, lines) in [
        ("actions", log.join("\n  ")),
        ("pages", pages.join("\n  ")),
        ("answer", values.collect::<Vec<_>>().join("\n  ")),
    ] {
        if !lines.is_empty() {
            writeln!(text, "{title}:\n  {lines}")?;
        }
    }
    let json = json!({ "status": "learned", "reason": null, "answer": answer, "pages": pages, "actions": log });
    let mut output = Output { exit: Exit::Fine, text, json };
    let reason = match healing {
        Healing::Healed(verified) => {
            patches::offer(&mut output, &verified, Some(root))?;
            output.text.push_str(" Check contract.yaml above all: a model drafted it.");
            return Ok(output);
        }
        Healing::Unhealed { reason, .. } => reason,
        Healing::Healthy => "no step was taken".into(),
    };
    write!(output.text, "unlearned: {reason}")?;
    (output.exit, output.json["status"]) = (Exit::SkillFailed, "unlearned".into());
    output.json["reason"] = reason.into();
    Ok(output)
}
