//! Reads `harness.md`: the workspace's own instructions for the models that drive a browser.

use std::path::Path;

use super::problem::Problem;
use super::reader::Document;

pub const HARNESS: &str = "harness.md";
/// It is repeated in every request.
pub const MOST_HARNESS_BYTES: usize = 4000;

/// Nothing if there is no such file.
pub fn read_harness(root: &Path) -> Result<Option<String>, Vec<Problem>> {
    if !root.join(HARNESS).exists() {
        return Ok(None);
    }
    let document = Document::read(root, HARNESS);
    if document.text.len() > MOST_HARNESS_BYTES {
        let message = format!(
            "the file is larger than the limit of {MOST_HARNESS_BYTES} bytes, so no model gets it"
        );
        document.report(1, message, "remove the lines that matter least");
    }
    if document.errors() == 0 { Ok(Some(document.text)) } else { Err(document.problems()) }
}
