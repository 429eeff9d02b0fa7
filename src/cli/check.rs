//! `skillwatch check`

use std::path::Path;

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::json;

use super::{Exit, Output};
use crate::config::{Problem, Settings, Workspace, cross_check};
use crate::schedule::Monitor;
use crate::text::count;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show the due times after this one, as in 2026-03-29T00:00:00Z
    #[arg(long, value_name = "TIME")]
    at: Option<DateTime<Utc>>,
}

pub fn check(root: &Path, arguments: &Arguments) -> Output {
    let workspace = Workspace::load(root);
    let (settings, own) = Settings::read(root);
    let mismatches = cross_check(&settings, &workspace.monitors);
    let all = own.into_iter().chain(workspace.problems.clone()).chain(mismatches);
    let (warnings, problems): (Vec<Problem>, Vec<Problem>) =
        all.partition(|problem| problem.is_warning);
    let after = arguments.at.unwrap_or_else(Utc::now);
    let next_times = |monitor: &Monitor| {
        let times = std::iter::successors(Some(after), |time| Some(monitor.next_after(*time)));
        times
            .skip(1)
            .take(3)
            .map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
            .collect::<Vec<_>>()
    };
    let monitors: Vec<_> =
        workspace.monitors.iter().map(|monitor| (monitor, next_times(monitor))).collect();

    let skills = workspace.skill_names().count();
    let mut lines: Vec<String> = monitors
        .iter()
        .map(|(monitor, next)| {
            format!("{}: {}, next at {}", monitor.name, monitor.timing, next.join(", "))
        })
        .collect();
    lines.extend(warnings.iter().chain(&problems).map(Problem::to_string));
    lines.push(match problems.len() {
        0 if skills == 0 => {
            "ok, but there are no skills here: `skillwatch init` writes a first one".to_owned()
        }
        0 => format!("ok: {}, {}", count(skills, "skill"), count(monitors.len(), "monitor")),
        found => format!("invalid: {}", count(found, "problem")),
    });
    let monitors = monitors.iter().map(|(monitor, next)| json!({ "name": monitor.name, "skill": monitor.skill, "tags": monitor.tags, "next": next }));
    let json = json!({
        "status": if problems.is_empty() { "ok" } else { "invalid" },
        "skills": skills,
        "monitors": monitors.collect::<Vec<_>>(),
        "problems": problems,
        "warnings": warnings,
    });
    Output {
        exit: if problems.is_empty() { Exit::Fine } else { Exit::BadInput },
        text: lines.join("\n"),
        json,
    }
}
