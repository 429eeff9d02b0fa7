//! `skillwatch learn`

use std::fmt::Write;
use std::path::{Component, Path};

use anyhow::Result;
use serde_json::json;
use url::{Position, Url};

use super::job::{Values, check_input};
use super::patches::{self, with_cost};
use super::{Exit, Output, show_progress};
use crate::config::Invalid;
use crate::heal::{self, Healing, Learned, MOST_EXPLORERS};
use crate::replay::{Job, Runner};
use crate::schedule::{Given, Setup};
use crate::skill::{Contract, Flow, Prose, Skill};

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
    #[command(flatten)]
    values: Values,
}

pub async fn learn(root: &Path, arguments: &Arguments) -> Result<Output> {
    let job = job(root, arguments)?;
    let runner = Runner::new(arguments.values.settings_with_a_model(root)?).await?;
    let learned = heal::learn(&runner, &job, arguments.explorers.into(), &show_progress).await;
    runner.pool.close().await;
    Ok(with_cost(describe(root, learned?)?, &runner))
}

fn job(root: &Path, arguments: &Arguments) -> Result<Job, Invalid> {
    let Arguments { goal, start, name, hosts, .. } = arguments;
    let name = name.trim_end_matches('/');
    let is_plain = |part| matches!(part, Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
    let folder = root.join("skills").join(name);
    let fault = if name.is_empty() || !Path::new(name).components().all(is_plain) {
        "--name is a path below skills/, as in shop/search".to_owned()
    } else if folder.exists() {
        format!("skills/{name} is already there: give another --name")
    } else if goal.trim().is_empty() {
        "the goal is empty".into()
    } else if !start.origin().is_tuple() || start.password().is_some() {
        "--start is an http or https address, with no password in it".into()
    } else {
        String::new()
    };
    if !fault.is_empty() {
        return Err(Invalid::new(fault));
    }
    let own = Contract {
        goal: goal.clone(),
        start: Some(format!("{{{{ base_url }}}}{}", &start[Position::BeforePath..])),
        hosts: hosts.clone(),
        ..Contract::default()
    };
    let contract = Prose::new("").contract(own);
    let flow = Flow::of(Skill { name: name.into(), folder, contract, ..Skill::default() });
    let mut inputs = arguments.values.inputs()?;
    inputs.keys().try_for_each(|name| check_input(&flow, name))?;
    inputs.insert("base_url".into(), Given::Text(start.origin().ascii_serialization()));
    Ok(Job::new(flow, Setup { inputs, ..Setup::default() }))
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
        Healing::Unhealed(reason) => reason,
        Healing::Healthy => "no step was taken".into(),
    };
    write!(output.text, "unlearned: {reason}")?;
    (output.exit, output.json["status"]) = (Exit::SkillFailed, "unlearned".into());
    output.json["reason"] = reason.into();
    Ok(output)
}
