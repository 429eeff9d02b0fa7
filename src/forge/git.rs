//! The `git` program. A token reaches it through the environment, so that it is in no argument
//! and no file.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const DEADLINE: Duration = Duration::from_secs(120);
/// For the commands that download. A fetch that is cut off starts again from nothing.
const DOWNLOAD_DEADLINE: Duration = Duration::from_secs(15 * 60);
const NAME: &str = "skillwatch";
const EMAIL: &str = "skillwatch@noreply.invalid";
/// The trailers of our commits. A person's amendment or rebase keeps them, and changes the tree.
const BASE: &str = "Skillwatch-Base: ";
const TREE: &str = "Skillwatch-Tree: ";

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    token: Option<SecretString>,
    config: Vec<(&'static str, String)>,
    author: Author,
    index: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct Author {
    pub name: Option<String>,
    pub email: Option<String>,
    /// A private SSH key.
    pub signing_key: Option<SecretString>,
}

pub struct FileChange {
    /// From the folder that git runs in.
    pub path: String,
    /// Nothing if it is new.
    pub before: Option<String>,
    pub after: String,
}

/// A file as a commit has left it.
pub struct Committed {
    pub path: String,
    pub mode: String,
    /// Nothing if it was deleted.
    pub text: Option<String>,
}

impl Git {
    pub fn new(folder: &Path) -> Self {
        let config = vec![("core.hooksPath", "/dev/null".to_owned())];
        Self {
            folder: folder.to_owned(),
            token: None,
            config,
            author: Author::default(),
            index: None,
        }
    }

    /// For a mirror of `origin` that downloads a file only when it is checked out.
    pub fn mirroring(mut self, url: &str, token: Option<SecretString>, author: &Author) -> Self {
        let config = [
            ("remote.origin.url", url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
            ("core.sparseCheckout", "true"),
            // A link in the repository must not bring this machine's files into a skill.
            ("core.symlinks", "false"),
            // Once the base has moved, a push would otherwise send all its files.
            ("push.negotiate", "true"),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
        ];
        self.config.extend(config.map(|(key, value)| (key, value.to_owned())));
        Self { token, author: author.clone(), ..self }
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        self.feed(arguments, "").await
    }

    /// The commit that a name stands for, if there is one.
    pub async fn resolve(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", name]).await.ok()
    }

    /// The tree of `base` with these changes. Neither the working tree nor the index is touched.
    pub async fn tree(&self, base: &str, files: &[FileChange]) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let staged = Self { index: Some(scratch.path().join("index")), ..self.clone() };
        staged.run(&["read-tree", base]).await?;
        let folder = self.run(&["rev-parse", "--show-prefix"]).await?;
        for FileChange { path, before, after } in files {
            let blob = async |text| {
                self.feed(&["hash-object", "-w", "--stdin", "--path", path], text).await
            };
            let listed = self.run(&["ls-tree", "-z", base, "--", path]).await?;
            let entry = listed.split_once('\t').map(|(entry, _)| entry);
            let is_as_it_was = match (entry, before) {
                (Some(entry), Some(before)) => entry.ends_with(&blob(before).await?),
                (entry, before) => entry.is_none() && before.is_none(),
            };
            ensure!(is_as_it_was, "{path} is not as it was committed");
            let mode = entry.and_then(|entry| entry.split(' ').next()).unwrap_or("100644");
            let line = format!(
                "{mode} {}\t{folder}{}\0",
                blob(after).await?,
                path.trim_start_matches("./")
            );
            staged.feed(&["update-index", "-z", "--index-info"], &line).await?;
        }
        staged.run(&["write-tree", "--missing-ok"]).await
    }

    /// `base` is the commit that the tree differs from by our changes alone.
    pub async fn commit(&self, tree: &str, parent: &str, base: &str, text: &str) -> Result<String> {
        let message = format!("{text}\n\n{BASE}{base}\n{TREE}{tree}\n");
        let Some(key) = &self.author.signing_key else {
            return self.feed(&["commit-tree", "--no-gpg-sign", "-p", parent, tree], message).await;
        };
        // ssh-keygen wants a file that only we can read, with Unix line ends and a last one.
        let mut file = tempfile::NamedTempFile::new()?;
        key.expose_secret().lines().try_for_each(|line| writeln!(file, "{line}"))?;
        let mut signing = self.clone();
        signing.config.push(("gpg.format", "ssh".into()));
        let flag = format!("--gpg-sign={}", file.path().display());
        let signed = signing.feed(&["commit-tree", &flag, "-p", parent, tree], message).await;
        signed.context(
            "`repo.signing_key` cannot sign: it must be a private SSH key with no passphrase",
        )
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

    /// If the commit is ours, and no person has touched it: the commit that it patches. We never
    /// commit on top of a person's work, so this speaks for the whole branch.
    pub async fn base_if_ours(&self, commit: &str) -> Result<Option<String>> {
        let told = self.run(&["log", "-1", "--format=%ae %ce%n%T%n%P%n%B", commit, "--"]).await?;
        let lines: Vec<&str> = told.lines().collect();
        Ok(match lines[..] {
            [_, tree, .., base, last] if last.strip_prefix(TREE) == Some(tree) => {
                base.strip_prefix(BASE).filter(|id| hex::decode(id).is_ok()).map(str::to_owned)
            }
            [people, _, parent, ..] if people == format!("{EMAIL} {EMAIL}") => Some(parent.into()),
            _ => None,
        })
    }

    /// The files in which a commit differs from its parent.
    pub async fn changes(&self, commit: &str) -> Result<Vec<Committed>> {
        let listed = self.run(&["diff-tree", "-r", "-z", "--no-commit-id", commit]).await?;
        let (fields, mut changes) = (listed.split('\0').collect::<Vec<_>>(), Vec::new());
        for pair in fields.chunks_exact(2) {
            let words: Vec<&str> = pair[0].trim_start_matches(':').split(' ').collect();
            let (mode, text) = match words[..] {
                [mode, _, _, _, "D"] => (mode, None),
                [_, mode, _, blob, _] => {
                    (mode, Some(self.output(&["cat-file", "blob", blob], "").await?))
                }
                _ => bail!("git diff-tree gave a line that cannot be read"),
            };
            changes.push(Committed { path: pair[1].into(), mode: mode.into(), text });
        }
        Ok(changes)
    }

    async fn feed(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<String> {
        Ok(self.output(arguments, input).await?.trim().to_owned())
    }

    async fn output(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<String> {
        let name = self.author.name.as_deref().unwrap_or(NAME);
        let email = self.author.email.as_deref().unwrap_or(EMAIL);
        let mut command = Command::new("git");
        command
            .current_dir(&self.folder)
            .args(arguments)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("LC_ALL", "C")
            .env("GIT_LITERAL_PATHSPECS", "1");
        command.envs(["AUTHOR", "COMMITTER"].iter().flat_map(|who| {
            [(format!("GIT_{who}_NAME"), name), (format!("GIT_{who}_EMAIL"), email)]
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
        let mut config = self.config.clone();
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
        let verb = arguments[0];
        let downloads = matches!(verb, "fetch" | "checkout");
        let deadline = if downloads { DOWNLOAD_DEADLINE } else { DEADLINE };
        let output = tokio::time::timeout(deadline, finished)
            .await
            .with_context(|| format!("git {verb} did not end in time"))??;
        let said = String::from_utf8_lossy(&output.stderr);
        // Git answers a refusal by asking for a user name.
        let reason = match &self.token {
            _ if !said.contains("could not read Username") => said.trim(),
            Some(_) => "the token was refused: it is wrong, has expired or has been revoked",
            None => "the repository is not public: give `repo.token` or `repo.app`",
        };
        ensure!(output.status.success(), "git {verb} failed: {reason}");
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
