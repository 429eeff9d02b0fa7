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
        let files = library.files();
        Self::begin_from(library, &files, workspace, "").await
    }

    /// `repo` is further keys of that setting, and `workspace` may have other settings already.
    pub async fn begin_from(
        library: Library,
        files: &Workspace,
        workspace: Workspace,
        repo: &str,
    ) -> Self {
        let github = Github::start(files).await;
        let workspace = workspace.with_env("FORGE_TOKEN", Github::TOKEN);
        let (url, api) = (github.clone_url(), github.api_url());
        let token = if repo.contains("app:") { "" } else { "token: { env: FORGE_TOKEN }," };
        let others = std::fs::read_to_string(workspace.path("skillwatch.yaml")).unwrap_or_default();
        let settings = format!(
            "repo: {{ forge: github, url: {url}, api_url: {api}, poll: 1s, {token} {repo} }}
limits: {{ step: 2s }}
{others}"
        );
        workspace.write("skillwatch.yaml", settings);
        let story = Self { daemon: Daemon::start(&workspace).await, github, library, workspace };
        story.state("passing").await;
        story
    }

    /// Breaks the skill's click, in a way that relocation heals.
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

    pub async fn more_runs(&self, count: u64) -> Value {
        self.daemon.more_runs(Library::MONITOR, count).await
    }

    pub async fn restart(&mut self, signal: Signal) {
        self.daemon.stop(signal).await;
        self.daemon = Daemon::start(&self.workspace).await;
    }
}
