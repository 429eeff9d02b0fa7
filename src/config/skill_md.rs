//! Reads `SKILL.md` and `strategy.md`, as leniently as the agents that read them.

use std::collections::BTreeMap;
use std::path::Path;

use super::problem::Problem;
use super::reader::Document;
use crate::skill::{INSTRUCTIONS, STRATEGY};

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
