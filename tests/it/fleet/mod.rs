//! Several monitors, sites and skills at once: one's patch or heal never harms another.

mod clean_up;
mod due_times;
mod once;
mod patches;
mod peers;
mod seeded;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::support::{Daemon, Desk, Github, Pull, Workspace, eventually};

const OFTEN: &str = "every: 2s";

/// Their monitors run all the time, so more offices at once would only starve each other's heals.
static OFFICES: Semaphore = Semaphore::const_new(2);

/// The daemon, with its skills on the GitHub stand-in.
struct Office {
    // First, so that it is stopped before the rest goes away.
    daemon: Daemon,
    github: Github,
    workspace: Workspace,
    _turn: SemaphorePermit<'static>,
}

impl Office {
    /// Returns once these monitors pass. `limits` is further keys of that setting.
    async fn open(files: &Workspace, limits: &str, monitors: &[&str]) -> Self {
        let _turn = OFFICES.acquire().await.unwrap();
        let (github, workspace) = (Github::start(files).await, Workspace::new());
        let (url, api, token) = (github.clone_url(), github.api_url(), Github::TOKEN);
        let repo = format!("{{ url: {url}, api_url: {api}, poll: 1s, token: {token} }}");
        workspace
            .write("skillwatch.yaml", format!("repo: {repo}\nlimits: {{ step: 2s, {limits} }}"));
        let daemon = Daemon::start(&workspace).await;
        for monitor in monitors {
            daemon.state(monitor, "passing").await;
        }
        Self { daemon, github, workspace, _turn }
    }

    /// Waits until the first pull request's body has these words.
    async fn pull_with(&self, words: &str) -> Pull {
        let first = async || self.github.pulls().into_iter().next();
        eventually(words, async || first().await.filter(|it| it.body.contains(words))).await
    }

    fn diff(&self) -> String {
        self.github.git(&["diff", "main", &self.github.pulls()[0].head])
    }
}

/// With the skill `note`.
fn files() -> Workspace {
    let files = Workspace::new();
    files.skill("note", Desk::CONTRACT, Desk::STEPS);
    files
}

/// Adds the irreversible skill `order`, which uses `note`.
fn add_order(files: &Workspace) {
    let steps = "steps: [{ use: note, with: { base_url: '{{ base_url }}' } }]";
    files.skill("order", &Desk::CONTRACT.replace("repeatable", "irreversible"), steps);
}
