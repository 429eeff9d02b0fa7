//! `skillwatch backup`, `restore` and `trace`

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{Exit, Output};
use crate::config::{Invalid, Settings};
use crate::replay::Services;
use crate::store::{self, Store};

#[derive(clap::Args)]
pub struct File {
    /// The backup
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct Run {
    /// Its id, as in an alert or a log
    run: String,
}

pub async fn backup(root: &Path, File { file }: &File) -> Result<Output> {
    let file = std::path::absolute(file)?;
    store::back_up(&Settings::load(root)?, &file).await?;
    let text = format!("wrote {}", file.display());
    Ok(Output { exit: Exit::Fine, text, json: json!({ "status": "ok", "file": file }) })
}

pub async fn restore(root: &Path, File { file }: &File) -> Result<Output> {
    let settings = Settings::load(root)?;
    let rows = Store::open(&settings).await?.restore(file, &settings.state).await?;
    let text = format!("restored {rows} rows");
    Ok(Output { exit: Exit::Fine, text, json: json!({ "status": "ok", "rows": rows }) })
}

pub async fn trace(root: &Path, Run { run }: &Run) -> Result<Output> {
    let services = Services::new(Settings::load(root)?).await?;
    let report = services.store.run(run).await?.map(|run| run.report);
    let report = report.ok_or_else(|| Invalid::new(format!("no run `{run}` is kept")))?;
    let (trace, screenshot) = services.export(&report)?;
    let files = [Some(&trace), screenshot.as_ref()].into_iter().flatten();
    let text = files.map(|file| file.display().to_string()).collect::<Vec<_>>().join("\n");
    let json = json!({ "status": "ok", "trace": trace, "screenshot": screenshot });
    Ok(Output { exit: Exit::Fine, text, json })
}
