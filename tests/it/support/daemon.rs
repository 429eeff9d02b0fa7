//! `skillwatch serve` as a child process.

use std::fs::File;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::{Child, Command};

use super::Workspace;

/// Generous, because it only ends tests that have already failed.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Daemon {
    /// As in `http://127.0.0.1:40001`.
    pub url: String,
    child: Child,
    log: NamedTempFile,
}

impl Daemon {
    pub const ARGUMENTS: [&str; 5] = ["serve", "--listen", "127.0.0.1:0", "--log-format", "json"];

    pub async fn start(workspace: &Workspace) -> Self {
        Self::start_as(workspace.command(&Self::ARGUMENTS)).await
    }

    pub async fn start_as(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stderr(File::create(log.path()).unwrap()).spawn().unwrap();
        let mut daemon = Self { url: String::new(), child, log };
        let listening = daemon.logged("listening").await;
        daemon.url = format!("http://{}", listening["address"].as_str().unwrap());
        daemon
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Waits for the first log line with this message.
    pub async fn logged(&self, message: &str) -> Value {
        eventually(message, async || {
            let log = self.log();
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find(|line| line["message"] == message)
        })
        .await
    }

    /// Waits until a monitor, as `/api/v1/monitors` gives it, meets a condition.
    pub async fn monitor(&self, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(name, async || {
            let fleet = self.get("/monitors").await;
            let mut monitors = fleet["monitors"].as_array().unwrap().iter();
            monitors.find(|monitor| monitor["name"] == name && wanted(monitor)).cloned()
        })
        .await
    }

    /// What `path`, below `/api/v1`, gives.
    pub async fn get(&self, path: &str) -> Value {
        let reply = reqwest::get(format!("{}/api/v1{path}", self.url)).await.unwrap();
        reply.json().await.unwrap()
    }

    /// The status and the body of an action's answer.
    pub async fn post(&self, path: &str) -> (u16, Value) {
        let request = reqwest::Client::new().post(format!("{}/api/v1{path}", self.url));
        let reply = request.send().await.unwrap();
        (reply.status().as_u16(), reply.json().await.unwrap())
    }

    /// Opens a page of the dashboard in Chromium, takes the steps there, and gives what they read.
    pub async fn visit(&self, path: &str, steps: &[&str]) -> Value {
        let (visitor, start) = (Workspace::new().on_sqlite(), format!("{}{path}", self.url));
        let steps: String = steps.iter().map(|step| format!("  - {{ {step} }}\n")).collect();
        visitor.write("skillwatch.yaml", "limits: { step: 60s, run: 4m }").skill(
            "visit",
            &format!(
                "{{ start: '{start}', effects: repeatable, expect: [{{ page: url, matches: . }}] }}"
            ),
            &format!("steps:\n  - open: '{start}'\n{steps}"),
        );
        let run = visitor.json(&["run", "visit"]).await;
        assert_eq!(run["status"], "passed", "{run:#}");
        let trace = std::fs::read_to_string(visitor.path(run["trace"].as_str().unwrap())).unwrap();
        assert!(
            !trace.contains("Content Security Policy") && !trace.contains("Uncaught"),
            "{trace}"
        );
        run["outputs"].clone()
    }

    pub async fn state(&self, name: &str, state: &str) -> Value {
        self.monitor(name, |monitor| monitor["state"] == state).await
    }

    /// Lets a monitor run, and any heal end: the way to see that something does not happen.
    pub async fn more_runs(&self, name: &str, count: u64) -> Value {
        let wanted = runs(&self.monitor(name, |_| true).await) + count;
        self.monitor(name, |monitor| runs(monitor) >= wanted && monitor["state"] != "healing").await
    }

    /// How many log lines have this message.
    pub fn count(&self, message: &str) -> usize {
        self.log().matches(&format!(r#""message":"{message}""#)).count()
    }

    pub async fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.exited().await
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
    }

    pub async fn exited(&mut self) -> ExitStatus {
        self.child.wait().await.unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the daemon's log ---\n{}", self.log());
        }
    }
}

pub fn runs(monitor: &Value) -> u64 {
    monitor["runs"].as_u64().unwrap()
}

/// Asks until there is an answer.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let asking = async {
        loop {
            if let Some(answer) = ask().await {
                return answer;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let answer = tokio::time::timeout(PATIENCE, asking).await;
    answer.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}
