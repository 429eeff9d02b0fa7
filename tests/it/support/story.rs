//! The daemon watching the library, with its skills on the GitHub stand-in.

use rustix::process::Signal;
use serde_json::Value;

use super::{Daemon, Github, Library, Pull, Workspace, eventually};

pub struct Story {
    // First, so that it is stopped before the rest goes away.
    pub daemon: Daemon,
    pub github: Github,
    pub library: Library,
    /// Holds the settings and the state, and no skills.
    pub workspace: Workspace,
}

impl Story {
    /// Returns once the monitor passes.
    pub async fn begin() -> Self {
        Self::begin_with(Library::open("Find").await, Workspace::new()).await
    }

    pub async fn begin_with(library: Library, workspace: Workspace) -> Self {
        let github = Github::start(&library.files()).await;
        let workspace = workspace.with_env("FORGE_TOKEN", Github::TOKEN);
        let settings = format!(
            "repo:
  forge: github
  url: {}
  api_url: {}
  token: {{ env: FORGE_TOKEN }}
  poll: 1s
limits: {{ step: 2s }}
",
            github.clone_url(),
            github.api_url(),
        );
        workspace.write("skillwatch.yaml", settings);
        let story = Self { daemon: Daemon::start(&workspace).await, github, library, workspace };
        story.state("passing").await;
        story
    }

    /// Breaks the skill's click, in a way that relocation mends.
    pub fn redesign(&self) {
        self.library.set_button("submit-search", "Find");
    }

    /// Waits until the monitor runs the patch of this pull request and its owner has been told.
    pub async fn proposed(&self, number: usize) -> Pull {
        let pull = async || self.github.pulls().get(number - 1).cloned();
        let url = eventually("a pull request", pull).await.url;
        self.monitor(|monitor| monitor["state"] == "patched" && monitor["pull_request"] == url)
            .await;
        self.workspace.mail(&url).await;
        pull().await.unwrap()
    }

    pub async fn monitor(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.daemon.monitor(Library::MONITOR, wanted).await
    }

    pub async fn state(&self, state: &str) -> Value {
        self.daemon.state(Library::MONITOR, state).await
    }

    /// Lets the monitor run, and any heal end: the way to see that something does not happen.
    pub async fn more_runs(&self, count: u64) -> Value {
        let runs = |monitor: &Value| monitor["runs"].as_u64().unwrap();
        let wanted = runs(&self.monitor(|_| true).await) + count;
        self.monitor(|monitor| runs(monitor) >= wanted && monitor["state"] != "healing").await
    }

    pub async fn restart(&mut self, signal: Signal) {
        self.daemon.stop(signal).await;
        self.daemon = Daemon::start(&self.workspace).await;
    }
}
