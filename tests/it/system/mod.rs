//! What is shipped, run as it is shipped. These need root, and are ignored by default: run `make system`.

mod image;
mod unit;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::process::Command;

use crate::interop::output_of;
use crate::support::{Library, eventually};

/// A folder that `tests/tools/debian.sh` knows, made if need be.
async fn debian(name: &str) -> PathBuf {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools/debian.sh");
    output_of(Command::new(script).arg(name)).await.into()
}

/// Waits until the library's monitor is in this state, and has had more than so many runs.
async fn await_state(port: u16, token: &str, state: &str, runs: u64) -> u64 {
    let ask = async || {
        let url = format!("http://127.0.0.1:{port}/api/v1/monitors");
        let reply = reqwest::Client::new().get(url).bearer_auth(token).send().await.ok()?;
        let fleet: Value = reply.json().await.ok()?;
        let monitor =
            fleet["monitors"].as_array()?.iter().find(|it| it["name"] == Library::MONITOR)?;
        monitor["runs"].as_u64().filter(|count| monitor["state"] == state && *count > runs)
    };
    eventually(state, ask).await
}
