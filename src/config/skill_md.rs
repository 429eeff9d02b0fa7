//! Checks `SKILL.md`, as leniently as the agents that read it.

use std::path::Path;

use super::problem::Problem;
use super::reader::Document;

pub const NAMES: [&str; 2] = ["SKILL.md", "skill.md"];

/// Frontmatter in the wild has any keys, and is not always strict YAML. Only its end is demanded,
/// since without one an agent cannot tell where the instructions begin.
pub fn problems(workspace: &Path, file: &str) -> Vec<Problem> {
    let document = Document::read(workspace, file);
    let mut lines = document.text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    if lines.next() == Some("---") && !lines.any(|line| line == "---") {
        document.report(1, "the frontmatter is never closed", "end it with a line of `---`");
    }
    document.problems()
}
