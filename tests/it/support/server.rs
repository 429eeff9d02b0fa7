//! An outside program that serves HTTP on loopback, as a child process.

use std::process::Stdio;
use std::time::Duration;

use reqwest::StatusCode;
use rustix::process::Pid;
use tempfile::{NamedTempFile, TempDir};
use tokio::process::{Child, Command};

use super::eventually;

/// Killed on drop.
pub struct Server {
    /// As in `http://127.0.0.1:40001`.
    pub url: String,
    child: Child,
    _folder: TempDir,
}

impl Server {
    /// Runs the command in an empty folder, and waits until it answers on the port.
    pub async fn start(mut command: Command, port: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        command.current_dir(&folder).stdin(Stdio::null()).stdout(output()).stderr(output());
        let mut child = command.kill_on_drop(true).spawn().unwrap();

        let url = format!("http://127.0.0.1:{port}");
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        eventually(&format!("{:?} to answer", command.as_std().get_program()), async || {
            if let Some(status) = child.try_wait().unwrap() {
                panic!("{command:?}: {status}\n{}", std::fs::read_to_string(&log).unwrap());
            }
            let answer = client.get(&url).timeout(Duration::from_secs(10)).send().await.ok();
            answer.filter(|it| it.status() != StatusCode::SERVICE_UNAVAILABLE)
        })
        .await;
        Self { url, child, _folder: folder }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().unwrap().cast_signed()).unwrap()
    }
}
