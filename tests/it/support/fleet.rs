//! Several daemons on one database.

use serde_json::Value;

use super::{Daemon, Workspace, eventually};

pub struct Fleet {
    // First, so that they are stopped before their folders go away.
    pub daemons: Vec<Daemon>,
    pub homes: Vec<Workspace>,
}

impl Fleet {
    pub async fn start(workspace: &Workspace, count: usize) -> Self {
        let homes: Vec<Workspace> = (0..count).map(|_| workspace.replica()).collect();
        Self { daemons: futures::future::join_all(homes.iter().map(Daemon::start)).await, homes }
    }

    /// How many lines of all their logs have this message.
    pub fn count(&self, message: &str) -> usize {
        self.daemons.iter().map(|daemon| daemon.count(message)).sum()
    }

    /// The place of the one that is running or healing a monitor.
    pub async fn holder(&self, monitor: &str) -> usize {
        let query =
            format!("SELECT replica FROM monitors WHERE name = '{monitor}' AND replica <> ''");
        let id = eventually("a holder", async || self.homes[0].rows(&query).await.pop()).await;
        self.homes.iter().position(|home| home.read(".skillwatch/daemon.lock") == id).unwrap()
    }

    /// As the database has it, whichever of them lives.
    pub async fn monitor(&self, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(name, async || {
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            let status = self.homes[0].json(&["status"]).await;
            let mut monitors = status["monitors"].as_array()?.iter();
            monitors.find(|monitor| monitor["name"] == name && wanted(monitor)).cloned()
        })
        .await
    }

    /// In the order of the alphabet.
    pub fn subjects(&self) -> Vec<String> {
        let mut mails: Vec<_> = self.homes.iter().flat_map(Workspace::mails).collect();
        mails.sort_by(|one, other| one.subject.cmp(&other.subject));
        mails.into_iter().map(|mail| mail.subject.replace("[skillwatch] ", "")).collect()
    }

    pub async fn mails(&self, count: usize) -> Vec<String> {
        eventually("mail", async || Some(self.subjects()).filter(|all| all.len() >= count)).await
    }
}
