//! Our copy of the `repo`: the last commit of its base branch, and of that only the files that we read.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use secrecy::SecretString;
use tokio::sync::OnceCell;

use crate::config::CODEOWNERS_PLACES;
use crate::forge::{Author, Git};

/// The base of one of our branches lies within so many commits of its tip.
const BRANCH_DEPTH: &str = "--depth=20";

pub struct Mirror {
    pub folder: PathBuf,
    /// The workspace's folder inside the repository.
    pub path: PathBuf,
    pub url: String,
    /// For an ssh address, where the token can be used if no key is taken.
    pub https_url: Option<String>,
    pub author: Author,
    /// The base branch, if the settings name it.
    pub branch: Option<String>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    url: OnceCell<String>,
    default_branch: Mutex<Option<String>>,
}

impl Mirror {
    pub async fn git(&self, token: Option<SecretString>) -> Result<Git> {
        let git = |url: &str| Git::new(&self.folder).mirroring(url, token.clone(), &self.author);
        let choose = || async {
            if !self.folder.join(".git/HEAD").exists() {
                Git::new(&self.folder).run(&["init", "--quiet"]).await?;
            }
            let Some(https_url) = &self.https_url else { return Ok(self.url.clone()) };
            let reach = async |url: &String| {
                git(url).run(&["ls-remote", "origin", "HEAD"]).await.map(|_| url.clone())
            };
            match reach(&self.url).await {
                Err(by_ssh) => reach(https_url).await.with_context(|| {
                    format!("ssh does not work ({by_ssh:#}), nor the token at {https_url}")
                }),
                reached => reached,
            }
        };
        Ok(git(self.found.url.get_or_try_init(choose).await?))
    }

    /// Checks the base branch out, and gives its head.
    pub async fn fetch(&self, git: &Git) -> Result<String> {
        let own = self.folder.join(".git");
        if !own.join("HEAD").exists() {
            std::fs::create_dir_all(&self.folder)?;
            git.run(&["init", "--quiet"]).await?;
        }
        // Only we work in the mirror, so a lock that is there now was left by a crash.
        for lock in ["index.lock", "HEAD.lock", "config.lock", "shallow.lock"] {
            let _ = std::fs::remove_file(own.join(lock));
        }
        // The default branch may have been renamed.
        self.default_branch().take();
        let head = self.fetch_branch(git, &self.base(git).await?, "refs/base", "--depth=1").await?;
        std::fs::create_dir_all(own.join("info"))?;
        std::fs::write(own.join("info/sparse-checkout"), wanted_files(&self.path))?;
        git.run(&["checkout", "--quiet", "--force", "--detach", &head]).await?;
        ensure!(
            self.folder.join(&self.path).is_dir(),
            "the repository has no folder {}, which `repo.path` names",
            self.path.display()
        );
        Ok(head)
    }

    /// What is checked out.
    pub async fn head(&self) -> Result<String> {
        Git::new(&self.folder).run(&["rev-parse", "HEAD"]).await
    }

    pub async fn base(&self, git: &Git) -> Result<String> {
        let known = self.branch.clone().or_else(|| self.default_branch().clone());
        if let Some(branch) = known {
            return Ok(branch);
        }
        let listed = git.run(&["ls-remote", "--symref", "origin", "HEAD"]).await?;
        let name = listed.strip_prefix("ref: refs/heads/").and_then(|rest| rest.split('\t').next());
        let name = name.context("the repository has no default branch: set `repo.branch`")?;
        Ok(self.default_branch().insert(name.into()).clone())
    }

    /// Nothing if there is no such branch.
    pub async fn tip(&self, git: &Git, branch: &str) -> Result<Option<String>> {
        if !has_branch(git, branch).await? {
            return Ok(None);
        }
        self.fetch_branch(git, branch, "refs/tip", BRANCH_DEPTH).await.map(Some)
    }

    fn default_branch(&self) -> std::sync::MutexGuard<'_, Option<String>> {
        self.found.default_branch.lock().expect("no panic holds this lock")
    }

    /// Not through `FETCH_HEAD`, which a git that outlived a killed daemon may still write.
    async fn fetch_branch(
        &self,
        git: &Git,
        branch: &str,
        into: &str,
        depth: &str,
    ) -> Result<String> {
        let _ = std::fs::remove_file(self.folder.join(format!(".git/{into}.lock")));
        let wanted = format!("+refs/heads/{branch}:{into}");
        git.run(&["fetch", "--quiet", "--no-tags", depth, "origin", &wanted]).await?;
        git.resolve(into).await.context("git fetched nothing")
    }
}

pub async fn has_branch(git: &Git, branch: &str) -> Result<bool> {
    let name = format!("refs/heads/{branch}");
    let listed = git.run(&["ls-remote", "--heads", "origin", &name]).await?;
    Ok(listed.lines().any(|line| line.split('\t').nth(1) == Some(&name)))
}

/// As patterns for a sparse checkout. A monitor's `ca` may lie outside the workspace.
fn wanted_files(workspace: &Path) -> String {
    let escape = |c: char| if "\\*?[ ".contains(c) { format!("\\{c}") } else { c.into() };
    let folder: String = workspace.to_string_lossy().chars().map(escape).collect();
    let workspace = if folder.is_empty() { "/*".into() } else { format!("/{folder}/") };
    let owners = CODEOWNERS_PLACES.map(|place| format!("/{place}")).join("\n");
    format!("{workspace}\n{owners}\n.gitattributes\n*.pem\n*.crt\n*.cer\n")
}
