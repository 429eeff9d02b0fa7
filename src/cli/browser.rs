//! `skillwatch browser`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::serve::stop_signal;
use super::{Exit, Output};
use crate::browser::sidecar;

#[derive(clap::Args)]
pub struct Arguments {
    /// The daemon's `browser_socket`, in a folder that both containers have at the same path
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    /// For a container that denies the namespaces which Chromium's sandbox needs
    #[arg(long)]
    no_sandbox: bool,
}

pub async fn browser(Arguments { socket, no_sandbox }: &Arguments) -> Result<Output> {
    sidecar::serve(socket, !no_sandbox, stop_signal()?).await?;
    Ok(Output { exit: Exit::Fine, text: String::new(), json: json!({ "status": "stopped" }) })
}
