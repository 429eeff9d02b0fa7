//! The `git` program. A token reaches it through the environment, so that it is in no argument
//! and no file.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const DEADLINE: Duration = Duration::from_secs(120);
const NAME: &str = "skillwatch";
const EMAIL: &str = "skillwatch@noreply.invalid";

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    token: Option<SecretString>,
    index: Option<PathBuf>,
}

impl Git {
    pub fn new(folder: &Path, token: Option<SecretString>) -> Self {
        Self { folder: folder.to_owned(), token, index: None }
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        self.feed(arguments, "").await
    }

    /// The commit that a name stands for, if there is one.
    pub async fn resolve(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", name]).await.ok()
    }

    /// A commit on top of `HEAD`. Each file has its name from this folder, its text before, unless
    /// it is new, and its text after. Neither the working tree nor the index is touched.
    pub async fn commit(
        &self,
        files: &[(String, Option<String>, String)],
        message: &str,
    ) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let staged = Self { index: Some(scratch.path().join("index")), ..self.clone() };
        staged.run(&["read-tree", "HEAD"]).await?;
        let folder = self.run(&["rev-parse", "--show-prefix"]).await?;
        for (file, before, after) in files {
            let blob = async |text| {
                self.feed(&["hash-object", "-w", "--stdin", "--path", file], text).await
            };
            let listed = self.run(&["ls-tree", "-z", "HEAD", "--", file]).await?;
            let entry = listed.split_once('\t').map(|(entry, _)| entry);
            let is_as_it_was = match (entry, before) {
                (Some(entry), Some(before)) => entry.ends_with(&blob(before).await?),
                (entry, before) => entry.is_none() && before.is_none(),
            };
            ensure!(is_as_it_was, "{file} is not as it was committed");
            let mode = entry.and_then(|entry| entry.split(' ').next()).unwrap_or("100644");
            let line = format!(
                "{mode} {}\t{folder}{}\0",
                blob(after).await?,
                file.trim_start_matches("./")
            );
            staged.feed(&["update-index", "-z", "--index-info"], &line).await?;
        }
        let tree = staged.run(&["write-tree"]).await?;
        self.feed(&["commit-tree", "--no-gpg-sign", "-p", "HEAD", &tree], message).await
    }

    /// A commit with no parent that holds only these files.
    pub async fn commit_alone(&self, files: &[(String, Vec<u8>)], message: &str) -> Result<String> {
        let mut listing = String::new();
        for (name, content) in files {
            let blob = self.feed(&["hash-object", "-w", "--stdin"], content).await?;
            listing += &format!("100644 blob {blob}\t{name}\n");
        }
        let tree = self.feed(&["mktree"], listing).await?;
        self.feed(&["commit-tree", "--no-gpg-sign", &tree], message).await
    }

    /// Whether a branch's tip holds no person's work that `HEAD` lacks. An amended commit has
    /// another committer.
    pub async fn is_only_ours(&self, tip: &str) -> Result<bool> {
        let people = self.run(&["log", "--format=%ae %ce", &format!("HEAD..{tip}"), "--"]).await?;
        Ok(people.split_whitespace().all(|email| email == EMAIL))
    }

    async fn feed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<String> {
        let mut command = Command::new("git");
        command
            .current_dir(&self.folder)
            .args(arguments)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C")
            .env("GIT_LITERAL_PATHSPECS", "1");
        command.envs(["AUTHOR", "COMMITTER"].iter().flat_map(|who| {
            [(format!("GIT_{who}_NAME"), NAME), (format!("GIT_{who}_EMAIL"), EMAIL)]
        }));
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        let login = self
            .token
            .iter()
            .map(|token| STANDARD.encode(format!("x-access-token:{}", token.expose_secret())));
        let mut config = vec![("core.hooksPath", "/dev/null".to_owned())];
        config.extend(
            login.map(|login| ("http.extraHeader", format!("Authorization: Basic {login}"))),
        );
        command.env("GIT_CONFIG_COUNT", config.len().to_string());
        for (place, (key, value)) in config.into_iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{place}"), key)
                .env(format!("GIT_CONFIG_VALUE_{place}"), value);
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let finished = async {
            let mut child = command.spawn().context("cannot run git; is it installed?")?;
            child.stdin.take().expect("it is piped").write_all(input.as_ref()).await?;
            anyhow::Ok(child.wait_with_output().await?)
        };
        let output = tokio::time::timeout(DEADLINE, finished)
            .await
            .with_context(|| format!("git {} did not end in time", arguments[0]))??;
        ensure!(
            output.status.success(),
            "git {} failed: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
