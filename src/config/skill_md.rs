//! Reads `SKILL.md` and `strategy.md`, as leniently as the agents that read them, and writes the first
//! as strictly as its format asks.

use std::collections::BTreeMap;
use std::path::Path;

use minijinja::{Environment, context};
use serde_json::json;

use super::problem::Problem;
use super::reader::Document;
use crate::skill::{INSTRUCTIONS, STRATEGY};
use crate::text::{clip, squash};

/// The limits of the Agent Skills format.
const NAME_CHARACTERS: usize = 64;
const DESCRIPTION_CHARACTERS: usize = 1000;

/// By file name. Frontmatter in the wild has any keys, and is not always strict YAML. Only its end
/// is demanded, since without one an agent cannot tell where the instructions begin.
pub fn read_notes(
    workspace: &Path,
    skill: &str,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, String> {
    let path = |file: &str| format!("skills/{skill}/{file}");
    let exists = |file: &&str| workspace.join(path(file)).is_file();
    let files =
        INSTRUCTIONS.into_iter().find(exists).into_iter().chain(Some(STRATEGY).filter(exists));
    let read = |file: &str| {
        let document = Document::read(workspace, &path(file));
        let mut lines = document.text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
        if file != STRATEGY && lines.next() == Some("---") && !lines.any(|line| line == "---") {
            document.report(1, "the frontmatter is never closed", "end it with a line of `---`");
        }
        problems.extend(document.problems());
        (file.to_owned(), document.text)
    };
    files.map(read).collect()
}

/// The format wants the skill's folder to be named just so.
pub fn agent_name(skill: &str) -> String {
    let folder = skill.rsplit('/').next().unwrap_or_default().to_lowercase();
    let words: Vec<_> =
        folder.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name: String = words.join("-").chars().take(NAME_CHARACTERS).collect();
    name.trim_end_matches('-').to_owned()
}

pub fn write_instructions(
    skill: &str,
    description: &str,
    goal: &str,
    workflow: &str,
) -> anyhow::Result<String> {
    let values = context! {
        name => agent_name(skill),
        description => json!(clip(&squash(description), DESCRIPTION_CHARACTERS)).to_string(),
        title => skill,
        goal,
        workflow,
    };
    Ok(Environment::new().render_str(include_str!("skill_md.md"), values)? + "\n")
}
