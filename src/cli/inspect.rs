//! `skillwatch inspect`

mod session;

use std::io::{IsTerminal, stdin, stdout};
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use session::Session;

use super::ask::{Consent, Window};
use super::job::{JobArguments, check_input};
use super::{Exit, Output, serve};
use crate::author::inspect::{self, Glance, Look, MOST_NAMED, Tried};
use crate::config::{Workspace, parse_target};
use crate::replay::{Job, Services};
use crate::run::Offer;

#[derive(clap::Args)]
#[command(mut_arg("skill", |it| it.value_name("SKILL or URL").help("A skill's path below skills/, or a page's address")))]
pub struct Arguments {
    #[command(flatten)]
    job: JobArguments,
    /// Stop before this step [default: after the last]
    #[arg(long, value_name = "N")]
    at_step: Option<usize>,
    /// Show what this target matches, or the target for a reference such as e12
    #[arg(long = "try", value_name = "TARGET")]
    target: Option<String>,
    /// With a URL: another host that may be visited
    #[arg(long = "host", value_name = "HOST")]
    hosts: Vec<String>,
    #[command(flatten)]
    window: Window,
    #[command(flatten)]
    consent: Consent,
}

pub async fn inspect(root: &Path, arguments: &Arguments, as_json: bool) -> Result<Output> {
    let Arguments { at_step, target, .. } = arguments;
    let job = job(root, arguments)?;
    target
        .iter()
        .filter(|it| !inspect::is_reference(it))
        .try_for_each(|it| parse_target(it).map(drop))?;
    if *at_step != Some(1) {
        arguments.consent.ask(&job.flow, "Take its steps for real?")?;
    }
    let services =
        arguments.window.open(Services::new(arguments.job.values.settings(root)?).await?)?;
    let cut_off = serve::cancelled_by_a_signal()?;
    let (leftover, mut output) = if stdin().is_terminal()
        && stdout().is_terminal()
        && !as_json
        && target.is_none()
    {
        let mut session =
            Session::new(root, &job, arguments.job.address(), &arguments.hosts, &cut_off);
        let leftover = inspect::inspect(&services, &job, *at_step, &mut session, &cut_off).await;
        (leftover, Output { exit: Exit::Fine, text: session.unsaved(), json: json!({}) })
    } else {
        let mut glance = Glance { target: target.clone(), ..Glance::default() };
        (inspect::inspect(&services, &job, *at_step, &mut glance, &cut_off).await, describe(glance))
    };
    services.pool.close().await;
    if let Some(unique) = leftover? {
        output.text += &format!("\nThe clean-up failed: remove what has {unique} in it.");
        output.json["leftover"] = unique.into();
    }
    Ok(output)
}

fn job(root: &Path, arguments: &Arguments) -> Result<Job> {
    let Some(url) = arguments.job.address() else {
        let workspace = Workspace::load(root);
        return arguments.job.job(&workspace).map_err(|mut invalid| {
            if arguments.job.names_an_unknown_skill(&workspace) {
                invalid.message += " An address begins with http:// or https://";
            }
            invalid.into()
        });
    };
    let inputs = arguments.job.values.inputs()?;
    let mut job = inspect::page_job(&url, &arguments.hosts, inputs.clone())?;
    inputs.keys().try_for_each(|name| check_input(&job.flow, name))?;
    arguments.job.values.choose_browser(&mut job.setup);
    Ok(job)
}

pub fn describe(Glance { look, tried, step, failure, near, .. }: Glance) -> Output {
    let mut json =
        json!({ "status": if failure.is_some() { "failed" } else { "ok" }, "step": step });
    json["message"] = json!(failure.as_ref().map(ToString::to_string));
    json["near"] = json!(near);
    for part in [json!(look), json!(tried)] {
        part.as_object().into_iter().flatten().for_each(|(name, value)| json[name] = value.clone());
    }
    let parts = [
        look.as_ref().map(page),
        failure.as_ref().map(|failure| format!("{failure}{}", nearest(&near))),
        tried.as_ref().map(matches),
    ];
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    Output { exit: if failure.is_some() { Exit::SkillFailed } else { Exit::Fine }, text, json }
}

fn page(Look { url, title, outline, tools }: &Look) -> String {
    if outline.is_empty() && title.is_empty() && tools.is_empty() {
        return format!("The page is empty. {url}").trim_end().into();
    }
    let tools: String = tools.iter().map(|tool| format!("\n{tool}")).collect();
    format!("{url} {}\n{outline}{tools}", json!(title))
}

fn matches(Tried { matches, near }: &Tried) -> String {
    let count = match matches.len() {
        0 => return format!("Nothing matches.{}", nearest(near)),
        1 => "1 match".into(),
        100 => "100 matches or more".into(),
        count => format!("{count} matches"),
    };
    matches
        .iter()
        .take(MOST_NAMED)
        .fold(format!("{count}:"), |text, offer| format!("{text}\n{offer}"))
}

/// Lines that follow a failure.
pub fn nearest(near: &[Offer]) -> String {
    let heading =
        if near.is_empty() { "" } else { "\nThe nearest elements, each with its target:" };
    near.iter().fold(heading.into(), |text, offer| format!("{text}\n{offer}"))
}
