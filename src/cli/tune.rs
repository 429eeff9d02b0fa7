//! `skillwatch tune`

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::job::Values;
use super::patches::{self, with_cost};
use super::{Exit, Output, progress};
use crate::author::tune::{self, Request, Status, Tuning};
use crate::config::{HARNESS, Invalid, Workspace, read_harness};
use crate::heal::FileEdit;
use crate::propose;
use crate::replay::Services;

#[derive(clap::Args)]
pub struct Arguments {
    /// Measure on at most this many skills, half of which are held out
    #[arg(long, default_value_t = 8, value_name = "N", value_parser = clap::value_parser!(u16).range(4..=200))]
    tasks: u16,
    /// Try each skill this many times for each measurement
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=20))]
    tries: u16,
    /// Write harness.md, instead of proposing it
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    values: Values,
}

pub async fn tune(root: &Path, arguments: &Arguments) -> Result<Output> {
    let before = read_harness(root)
        .map_err(|problems| Invalid { message: format!("{HARNESS} has a problem"), problems })?;
    let (workspace, inputs) = (Workspace::load(root), arguments.values.inputs()?);
    let services = Services::new(arguments.values.settings_with_a_model(root)?).await?;
    services.pool.warm_ahead();
    let request = Request {
        workspace: &workspace,
        candidates: tune::candidates(&workspace, |job| {
            let taken =
                inputs.iter().filter(|(name, _)| job.flow.input_names().contains(&name.as_str()));
            job.setup.inputs.extend(taken.map(|(name, value)| (name.clone(), value.clone())));
            arguments.values.choose_browser(&mut job.setup);
        }),
        harness: before.as_deref().unwrap_or_default(),
        most_tasks: arguments.tasks.into(),
        tries: arguments.tries.into(),
        progress: &|text, stays| if stays { progress::line(text) } else { progress::begin(text) },
    };
    let guest =
        if services.store.is_shared() { Some(services.store.join_as_guest().await?) } else { None };
    let tuning = tune::tune(&services, &request).await;
    services.pool.close().await;
    if guest.is_some() {
        services.store.leave().await?;
    }
    let mut output = with_cost(describe(&tuning)?, &services);
    if tuning.status != Status::Tuned {
        return Ok(output);
    }
    let edit = FileEdit { path: HARNESS.into(), before, after: tuning.harness };
    output.json["diff"] = edit.diff().into();
    // The figures were paid for, so they are shown even if the edit cannot be put up for review.
    let location = match arguments.write {
        true if read_harness(root).ok() != Some(edit.before.clone()) => {
            Err(anyhow::anyhow!("{HARNESS} changed meanwhile"))
        }
        true => patches::replace(&root.join(HARNESS), &edit.after).map(|()| HARNESS.to_owned()),
        false => propose::harness(&services.settings, &edit, &output.json).await,
    };
    write!(output.text, "\n\n{}", edit.diff())?;
    match location {
        Ok(location) => {
            write!(output.text, "It is in {location}")?;
            output.json["location"] = location.into();
        }
        Err(error) => {
            write!(output.text, "It could not be put anywhere: {error:#}")?;
            (output.exit, output.json["reason"]) = (Exit::OurFault, format!("{error:#}").into());
        }
    }
    Ok(output)
}

fn describe(tuning: &Tuning) -> Result<Output> {
    let json = json!(tuning);
    let mut text = json["status"].as_str().unwrap_or_default().replace('_', " ");
    tuning.reason.iter().try_for_each(|reason| write!(text, ": {reason}"))?;
    for pattern in &tuning.patterns {
        write!(
            text,
            "\npattern {}, in {} cases: {}",
            pattern.number, pattern.count, pattern.summary
        )?;
    }
    for edit in &tuning.edits {
        let fate = if edit.kept { "kept" } else { "dropped" };
        write!(
            text,
            "\nedit for pattern {}: {}\n  {fate}, as {}",
            edit.pattern, edit.text, edit.reason
        )?;
    }
    let passed = |score: &Value| format!("{} of {}", score["passed"], score["tries"]);
    for (name, side) in [("mined", &json["mined"]), ("held-out", &json["held_out"])] {
        if !side["before"].is_null() {
            write!(
                text,
                "\n{name} tasks: {} tries passed before, and {} after",
                passed(&side["before"]),
                passed(&side["after"])
            )?;
        }
    }
    Ok(Output {
        exit: if tuning.status == Status::Tuned { Exit::Fine } else { Exit::SkillFailed },
        text,
        json,
    })
}
