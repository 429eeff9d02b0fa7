//! `skillwatch compare`

mod table;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use serde_json::json;
use table::Row;

use super::job::Values;
use super::{Exit, Output, progress};
use crate::config::{Invalid, Workspace};
use crate::heal;
use crate::replay::{Job, Services};
use crate::run::{Cause, Failure, Report};
use crate::store::Purpose;
use crate::text::clip;

#[derive(clap::Args)]
#[command(mut_arg("browser", |browser| browser.hide(true).conflicts_with("browsers")))]
pub struct Arguments {
    /// Each takes its inputs and tags from its monitors
    #[arg(required = true, value_name = "SKILL")]
    skills: Vec<String>,
    /// Names from the settings' `browsers`, or `local`
    #[arg(long, required = true, value_delimiter = ',', value_name = "A,B")]
    browsers: Vec<String>,
    /// Of each skill on each browser
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    attempts: u32,
    /// Print the table as Markdown
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    values: Values,
}

struct Entrant {
    job: Job,
    tags: BTreeSet<String>,
}

pub async fn compare(root: &Path, arguments: &Arguments) -> Result<Output> {
    let (services, workspace) =
        (Services::new(arguments.values.settings(root)?).await?, Workspace::load(root));
    let [skills, browsers] = [&arguments.skills, &arguments.browsers].map(|names| distinct(names));
    browsers.iter().try_for_each(|name| services.remotes.check(name).map(drop))?;
    let entrant = |skill: &&str| entrant(&services, &workspace, skill, &arguments.values);
    let entrants: Vec<Entrant> = skills.iter().map(entrant).collect::<Result<_>>()?;
    for name in arguments.values.inputs()?.keys() {
        let takes_it = |it: &Entrant| it.job.setup.inputs.contains_key(name);
        if !entrants.iter().any(takes_it) {
            bail!(Invalid::new(format!("none of the skills has an input `{name}`")));
        }
    }
    let raced = race(&services, &entrants, &browsers, arguments.attempts).await;
    services.pool.close().await;
    let runs = raced?;

    let rows = |group: &str, is_in: &dyn Fn(&Entrant) -> bool| -> Vec<Row> {
        let on = |browser: &&str| {
            let own = runs.iter().filter(|(it, _)| is_in(it)).map(|(_, report)| report);
            Row::of(
                group,
                browser,
                own.filter(|it| it.browser.as_deref() == Some(browser)).collect(),
            )
        };
        browsers.iter().map(on).collect()
    };
    let names = entrants.iter().map(|entrant| &entrant.job.flow.root().name);
    let by_skill: Vec<Row> =
        names.flat_map(|name| rows(name, &|it| it.job.flow.root().name == *name)).collect();
    let tags: BTreeSet<&String> = entrants.iter().flat_map(|entrant| &entrant.tags).collect();
    let by_tag: Vec<Row> =
        tags.into_iter().flat_map(|tag| rows(tag, &|it| it.tags.contains(tag))).collect();
    let total = rows("all", &|_| true);
    let sections = [
        ("Skill", &by_skill[..]),
        ("Tag", &by_tag),
        ("Total", if skills.len() > 1 { &total } else { &[] }),
    ];
    let text = table::write(&sections, arguments.markdown);
    let json = json!({ "status": "ok", "attempts": arguments.attempts, "skills": by_skill, "tags": by_tag, "total": total });
    Ok(Output { exit: Exit::Fine, text, json })
}

fn distinct(names: &[String]) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    let names =
        names.iter().map(|it| it.trim().trim_start_matches("skills/").trim_end_matches('/'));
    names.filter(|name| seen.insert(*name)).collect()
}

/// With no saved session, which would favour the browser that made it.
fn entrant(
    services: &Services,
    workspace: &Workspace,
    skill: &str,
    values: &Values,
) -> Result<Entrant> {
    let flow = workspace.flow(skill)?;
    let (name, known) = (&flow.root().name, flow.input_names());
    let monitors = workspace.monitors.iter().filter(|monitor| monitor.skill == *name);
    let mut setup = monitors.clone().next().map(|it| it.setup.clone()).unwrap_or_default();
    let is_own =
        |input: &String| known.contains(&input.as_str()) || !flow.root().contract.is_written;
    setup.inputs.extend(values.inputs()?.into_iter().filter(|(input, _)| is_own(input)));
    let fault = match heal::safe_to_try(services, &Job::new(flow.clone(), setup)) {
        _ if !flow.needs_browser() => "uses no browser",
        None => "is irreversible, and has no `rehearse` inputs",
        Some(job) => {
            return Ok(Entrant { job, tags: monitors.flat_map(|it| it.tags.clone()).collect() });
        }
    };
    bail!(Invalid::new(format!("`{name}` {fault}, so it cannot be compared")))
}

/// One run at a time, with the browsers taking turns, so that a bad minute of a site's costs them alike.
async fn race<'a>(
    services: &Services,
    entrants: &'a [Entrant],
    browsers: &[&str],
    attempts: u32,
) -> Result<Vec<(&'a Entrant, Report)>> {
    let (mut runs, total) = (Vec::new(), attempts as usize * entrants.len() * browsers.len());
    for attempt in 0..attempts as usize {
        for entrant in entrants {
            for browser in browsers.iter().cycle().skip(attempt).take(browsers.len()) {
                let mut job = entrant.job.clone();
                job.setup.browsers = vec![(*browser).to_owned()];
                let (number, skill) = (runs.len() + 1, &job.flow.root().name);
                progress::begin(&format!("[{number}/{total}] {skill} on {browser}"));
                let mut report = crate::job::run(services, &job).await?;
                services.store.save_run(&report, None, Purpose::Command).await?;
                let (skill, status, ms) =
                    (&report.skill, report.status().name(), report.duration_ms);
                let why =
                    |it: &Failure| Some(format!(" ({}: {})", it.cause?, clip(&it.actual, 200)));
                let cause = report.failure.as_ref().and_then(why).unwrap_or_default();
                progress::line(&format!(
                    "[{number}/{total}] {skill} on {browser}: {status}{cause}, {ms} ms"
                ));
                match &report.failure {
                    Some(failure) if failure.cause.is_none() => {
                        bail!(Invalid::new(format!("`{skill}` cannot run: {}", failure.actual)))
                    }
                    // More tries could lock the account, or leave more behind.
                    Some(failure)
                        if failure.cause == Some(Cause::Auth) || report.leftover.is_some() =>
                    {
                        bail!(Invalid::new(format!("`{skill}` must not be run again: {failure}")))
                    }
                    _ => (report.screenshot, report.trace) = Default::default(),
                }
                runs.push((entrant, report));
            }
        }
    }
    Ok(runs)
}
