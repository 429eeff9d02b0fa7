//! With no `repo`: a branch in the workspace's own repository, or else a patch file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::push::Content;
use crate::forge::Git;

/// Gives the branch or the file. The content's title is the commit's whole message.
pub async fn publish(
    root: &Path,
    patches: &Path,
    branch: &str,
    content: &Content,
    diff: &str,
) -> Result<String> {
    match to_branch(root, branch, content).await {
        Ok(()) => return Ok(format!("the local branch {branch}")),
        Err(error) => tracing::debug!(error = format!("{error:#}"), "no local branch can be made"),
    }
    let file = patch_file(patches, branch);
    let written = std::fs::create_dir_all(patches).and_then(|()| std::fs::write(&file, diff));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    Ok(file.display().to_string())
}

pub fn patch_file(patches: &Path, branch: &str) -> PathBuf {
    patches.join(format!("{}.patch", branch.trim_start_matches("skillwatch/")))
}

async fn to_branch(root: &Path, branch: &str, content: &Content) -> Result<()> {
    let git = Git::new(root);
    let head = git.run(&["rev-parse", "HEAD"]).await?;
    let tree = git.tree(&head, &content.files).await?;
    let commit = git.commit(&tree, &head, &head, &content.title).await?;
    if let Some(tip) = git.resolve(&format!("refs/heads/{branch}")).await {
        let is_merged = git.run(&["merge-base", "--is-ancestor", &tip, &head]).await.is_ok();
        let is_ours = git.base_if_ours(&tip).await?.is_some();
        ensure!(is_merged || is_ours, "a person has committed to {branch}");
    }
    // This refuses a branch that is checked out.
    git.run(&["branch", "--force", "--no-track", branch, &commit]).await.map(drop)
}
