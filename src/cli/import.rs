//! `skillwatch import`

mod playwright;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::ask::NewSkill;
use super::{Exit, Output};
use crate::author::{self, Imported};
use crate::config::{Invalid, new_skill_folder, variable};

const MOST_BYTES: u64 = 5 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Playwright test in JavaScript or TypeScript, or the JSON of Chrome's Recorder
    file: PathBuf,
    #[command(flatten)]
    skill: NewSkill,
    /// Inputs whose typed values are no secret, and may be written to the contract
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    keep: Vec<String>,
    /// Import only the tests that have this in their titles
    #[arg(long, value_name = "TITLE")]
    test: Option<String>,
    /// The site's address, in place of `baseURL` in Playwright's configuration
    #[arg(long, value_name = "URL")]
    base_url: Option<url::Url>,
    /// Write a test even if some of its lines cannot be carried over
    #[arg(long)]
    partial: bool,
}

pub fn import(root: &Path, arguments: &Arguments) -> Result<Output> {
    let ending = arguments.file.extension().map(|it| it.to_string_lossy().to_lowercase());
    let is_test = ending.is_some_and(|it| author::playwright::ENDINGS.contains(&&*it));
    let convert = if is_test { playwright::convert } else { convert_recording };
    convert(root, arguments).or_else(|error| {
        let invalid = error.downcast::<Invalid>()?;
        let json = json!({ "status": "invalid", "message": invalid.message, "problems": invalid.problems });
        Ok(Output { exit: Exit::BadInput, text: format!("error: {}", invalid.in_full()), json })
    })
}

fn convert_recording(
    root: &Path,
    Arguments { file, skill, keep, .. }: &Arguments,
) -> Result<Output> {
    let (name, _) = new_skill_folder(root, &skill.name)?;
    let Imported { mut draft, notes, folded } = author::import(&read(file)?, keep)?;
    draft.expect.extend(skill.expectation(true)?);
    draft.write(root, &name, skill.effects()?)?;

    let steps = draft.steps.len();
    let mut lines = vec![format!(
        "wrote skills/{name}: {steps} steps, with {folded} of the recording's folded into them"
    )];
    lines.extend(
        notes.iter().map(|note| format!("  step {} ({}): {}", note.step, note.kind, note.reason)),
    );
    let secrets: Vec<&String> = draft.secrets().collect();
    if !secrets.is_empty() {
        lines.push("These typed values may be secrets, and are left out. Set:".into());
        lines.extend(secrets.iter().map(|name| format!("  {}", variable(name))));
        lines.push(
            "For one that is no secret, write `default: VALUE` in place of `secret: true` in contract.yaml, or import with --keep NAME.".into(),
        );
    }
    let is_kept = |input: &&author::DraftInput| !input.is_secret && input.name != "base_url";
    let kept: Vec<&str> = draft.inputs.iter().filter(is_kept).map(|it| &*it.name).collect();
    if !kept.is_empty() {
        lines.push(format!("These typed values are written to contract.yaml: {}", kept.join(", ")));
    }
    lines.push(format!("Next: skillwatch run {name}"));
    let json = json!({ "status": "ok", "skill": name, "steps": steps, "folded": folded, "problems": [], "notes": notes, "secrets": secrets, "kept": kept });
    Ok(Output { exit: Exit::Fine, text: lines.join("\n"), json })
}

fn read(file: &Path) -> Result<String, Invalid> {
    let mut text = String::new();
    let read =
        std::fs::File::open(file).and_then(|it| it.take(MOST_BYTES + 1).read_to_string(&mut text));
    match read {
        Ok(bytes) if bytes as u64 <= MOST_BYTES => Ok(text),
        Ok(_) => Err(Invalid::new(format!("{} is larger than the limit of 5 MB", file.display()))),
        Err(error) => Err(Invalid::new(format!("{} cannot be read: {error}", file.display()))),
    }
}
