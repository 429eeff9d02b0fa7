//! `skillwatch init`

use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde_json::json;

use super::{Exit, Output};
use crate::config::unpack;

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/cli/starter");

pub fn init(root: &Path) -> Result<Output> {
    let written = unpack(&STARTER, root)?;
    let mut text: String = written.iter().map(|file| format!("wrote {file}\n")).collect();
    text.push_str(match written.is_empty() {
        true => "Every file is there already, and none was changed.",
        false => "\nTry it on a site of yours:\n  skillwatch run home-page --input base_url=https://example.com\nThen `skillwatch check` and `skillwatch serve`.",
    });
    Ok(Output { exit: Exit::Fine, text, json: json!({ "status": "ok", "written": written }) })
}
