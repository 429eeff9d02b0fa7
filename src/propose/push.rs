//! Puts a review's patches on its branch. A push dismisses approvals, so there is one only when the
//! patches have changed, and a branch with a pull request is added to, as rules may forbid rewriting it.

use anyhow::{Result, bail};

use super::mirror::has_branch;
use super::remote::Remote;
use crate::forge::{FileChange, Git};

/// What a branch is to have.
pub struct Content {
    pub title: String,
    /// By their paths in the repository.
    pub files: Vec<FileChange>,
}

/// A branch that is ours.
struct Tip {
    commit: String,
    /// The commit of the base branch that it patches.
    base: String,
}

impl Remote {
    /// A branch with a person's work on it is never pushed to. Once its pull request is over, the
    /// patch moves on to the next name.
    pub(super) async fn push(&self, branch: &mut String, content: &Content) -> Result<()> {
        let git = self.git().await?;
        // Git allows no branch below another.
        if branch.starts_with("skillwatch/") && has_branch(&git, "skillwatch").await? {
            *branch = branch.replacen('/', "-", 1);
        }
        loop {
            let Some(commit) = self.mirror.tip(&git, branch).await? else {
                return self.start_afresh(&git, branch, content, None).await;
            };
            let is_open = match &self.forge {
                Some(forge) => forge.has_open(branch).await?,
                None => true,
            };
            match git.base_if_ours(&commit).await?.map(|base| Tip { commit, base }) {
                Some(tip) if is_open => match self.add_to(&git, branch, content, tip).await {
                    // With no forge to ask, the branch may have been merged and kept.
                    Err(error) if self.forge.is_none() && is_refusal(&error) => {}
                    pushed => return pushed,
                },
                Some(tip) => match self.start_afresh(&git, branch, content, Some(tip)).await {
                    Err(error) if is_refusal(&error) => {}
                    pushed => return pushed,
                },
                None if is_open => bail!(
                    "a person has committed to {branch}, which is therefore left alone: merge or close it"
                ),
                None => {}
            }
            let (name, number) = branch.split_once('.').unwrap_or((branch, "1"));
            *branch = format!("{name}.{}", number.parse::<u32>()? + 1);
        }
    }

    async fn add_to(&self, git: &Git, branch: &str, content: &Content, tip: Tip) -> Result<()> {
        // A skill that joins may have been edited since the branch began.
        let Ok(tree) = git.tree(&tip.base, &content.files).await else {
            return self.start_afresh(git, branch, content, Some(tip)).await;
        };
        if tip.has(git, &tree).await {
            return Ok(());
        }
        let commit = git.commit(&tree, &tip.commit, &tip.base, &content.title).await?;
        self.send(git, branch, &commit, Some(&tip), false).await
    }

    async fn start_afresh(
        &self,
        git: &Git,
        branch: &str,
        content: &Content,
        tip: Option<Tip>,
    ) -> Result<()> {
        let base = self.mirror.head().await?;
        let tree = git.tree(&base, &content.files).await?;
        if let Some(tip) = tip.as_ref().filter(|tip| tip.base == base)
            && tip.has(git, &tree).await
        {
            return Ok(());
        }
        let commit = git.commit(&tree, &base, &base, &content.title).await?;
        self.send(git, branch, &commit, tip.as_ref(), true).await
    }

    async fn send(
        &self,
        git: &Git,
        branch: &str,
        commit: &str,
        tip: Option<&Tip>,
        rewrites: bool,
    ) -> Result<()> {
        let has_own_key = self.mirror.author.signing_key.is_some();
        if let Some(forge) = self.forge.as_ref().filter(|it| it.signs_commits() && !has_own_key) {
            match (forge.sign(git, commit).await, tip) {
                (Ok(signed), None) => return forge.create_branch(branch, &signed).await,
                (Ok(signed), Some(_)) => return forge.move_branch(branch, &signed, rewrites).await,
                (Err(error), _) => {
                    tracing::warn!(error = format!("{error:#}"), "the commit is pushed unsigned");
                }
            }
        }
        let name = format!("refs/heads/{branch}");
        let lease = format!("--force-with-lease={name}:{}", tip.map_or("", |tip| &tip.commit));
        git.run(&["push", "--quiet", &lease, "origin", &format!("{commit}:{name}")]).await.map(drop)
    }
}

impl Tip {
    async fn has(&self, git: &Git, tree: &str) -> bool {
        git.resolve(&format!("{}^{{tree}}", self.commit)).await.as_deref() == Some(tree)
    }
}

/// The forge was reached, and said no.
fn is_refusal(error: &anyhow::Error) -> bool {
    let said = format!("{error:#}");
    said.contains("[remote rejected]") || said.contains("answered 422")
}
