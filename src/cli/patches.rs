//! Shows a proved patch with its cost, and writes it to the working tree.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::Output;
use crate::config::Invalid;
use crate::heal::{FileEdit, SkillPatch, Verified};
use crate::replay::Services;

/// Adds the diff and the proof to the output. With the workspace's folder, writes the files.
pub fn offer(output: &mut Output, verified: &Verified, root: Option<&Path>) -> Result<()> {
    let files: Vec<FileEdit> = verified.patches().iter().flat_map(SkillPatch::files).collect();
    if let Some(root) = root {
        // Never over an edit that was made meanwhile.
        let has_changed =
            |edit: &&FileEdit| std::fs::read_to_string(root.join(&edit.path)).ok() != edit.before;
        if let Some(edit) = files.iter().find(has_changed) {
            return Err(Invalid::new(format!(
                "{} changed meanwhile, so nothing was written",
                edit.path
            ))
            .into());
        }
        for edit in &files {
            replace(&root.join(&edit.path), &edit.after)
                .with_context(|| format!("cannot write {}", edit.path))?;
        }
    }
    let status = output.json["status"].as_str().unwrap_or_default();
    writeln!(output.text, "\n{}\n{status}:", verified.diff())?;
    verified.proof().iter().try_for_each(|line| writeln!(output.text, "  {line}"))?;
    output.text.push_str(match root {
        Some(_) => "\nThe patch is written.",
        None => "\nNothing is written yet: add --write.",
    });
    output.json["diff"] = verified.diff().into();
    output.json["proof"] = verified.proof().into();
    output.json["rounds"] = json!(verified.rounds());
    output.json["written"] = root.is_some().into();
    Ok(())
}

/// Whole or not at all.
pub fn replace(file: &Path, text: &str) -> Result<()> {
    let Ok(file) = file.canonicalize() else {
        file.parent().map(std::fs::create_dir_all).transpose()?;
        return Ok(std::fs::write(file, text)?);
    };
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(file.metadata()?.permissions())?;
    Ok(draft.persist(&file).map(drop)?)
}

pub fn with_cost(mut output: Output, services: &Services) -> Output {
    let spent = services.models.spent();
    output.json["model_calls"] = spent.calls.into();
    output.json["tokens"] = spent.tokens.into();
    output.json["cost_usd"] = spent.usd.into();
    if spent.calls > 0 {
        let cost =
            if spent.usd > 0.0 { format!("${:.2}", spent.usd) } else { "no known price".into() };
        output.text += &format!("\nmodel calls: {}, {} tokens, {cost}", spent.calls, spent.tokens);
    }
    output
}
