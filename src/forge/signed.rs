//! Commits through GitHub's API, which signs those of an app that name no author.

use anyhow::{Result, ensure};
use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Credential, Forge, Git};

#[derive(Deserialize)]
struct Object {
    sha: String,
}

impl Forge {
    pub fn signs_commits(&self) -> bool {
        matches!(self.credential, Credential::App(_))
    }

    /// Makes a commit of the mirror's again on GitHub, and gives the new one's id.
    pub async fn sign(&self, git: &Git, commit: &str) -> Result<String> {
        let find = async |suffix: &str| git.run(&["rev-parse", &format!("{commit}{suffix}")]).await;
        let entries = git.changes(commit).await?.into_iter().map(|change| {
            let mut entry = json!({ "path": change.path, "mode": change.mode, "type": "blob" });
            match change.text {
                Some(text) => entry["content"] = text.into(),
                None => entry["sha"] = ().into(),
            }
            entry
        });
        let tree =
            json!({ "base_tree": find("~^{tree}").await?, "tree": entries.collect::<Vec<_>>() });
        let Object { sha: tree } = self.send(Method::POST, "git/trees", Some(tree)).await?;
        ensure!(tree == find("^{tree}").await?, "GitHub's copy of the files is not ours");
        let message = git.run(&["log", "-1", "--format=%B", commit]).await?;
        let fields = json!({ "message": message, "tree": tree, "parents": [find("~").await?] });
        let Object { sha } = self.send(Method::POST, "git/commits", Some(fields)).await?;
        Ok(sha)
    }

    pub async fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        let fields = json!({ "ref": format!("refs/heads/{branch}"), "sha": commit });
        self.send(Method::POST, "git/refs", Some(fields)).await.map(|IgnoredAny| ())
    }

    pub async fn move_branch(&self, branch: &str, commit: &str, force: bool) -> Result<()> {
        let (route, fields) =
            (format!("git/refs/heads/{branch}"), json!({ "sha": commit, "force": force }));
        self.send(Method::PATCH, &route, Some(fields)).await.map(|IgnoredAny| ())
    }
}
