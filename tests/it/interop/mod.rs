//! Tests against real outside programs. They are ignored by default: run `make interop`.

mod deb;
mod desktop;
mod full_disk;
mod gitea;
mod github_openapi;
mod guide;
mod headed;
mod kubernetes;
mod llama;
mod mailpit;
mod mcp;
mod ntfy;
mod on_call;
mod open_telemetry;
pub mod pod;
mod prometheus;
mod provider_sdks;
mod record;
mod sites;
mod smtp;
mod tutorial;
mod upgrade;
mod web_vitals;
mod workflow;

use std::path::{Path, PathBuf};

/// The path of a program or file that `tests/tools/outside.sh` knows, installed if need be.
pub async fn outside(name: &str) -> PathBuf {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools/outside.sh");
    output_of(tokio::process::Command::new(script).arg(name)).await.into()
}

/// A file or folder below `deploy/`.
pub fn deployed(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy").join(path)
}

pub async fn output_of(command: &mut tokio::process::Command) -> String {
    let output = command.output().await.unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success(),
        "{command:?}: {stdout}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    stdout.trim().into()
}
