//! With no `repo`: a branch in the workspace's own repository, or else a patch file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::review::Review;
use crate::forge::Git;

/// Gives the branch or the file.
pub async fn publish(root: &Path, patches: &Path, review: &Review) -> Result<String> {
    match to_branch(root, review).await {
        Ok(branch) => return Ok(format!("the local branch {branch}")),
        Err(error) => tracing::debug!(error = format!("{error:#}"), "no local branch can be made"),
    }
    let file = patch_file(patches, &review.branch);
    let written =
        std::fs::create_dir_all(patches).and_then(|()| std::fs::write(&file, review.diff()));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    Ok(file.display().to_string())
}

pub fn patch_file(patches: &Path, branch: &str) -> PathBuf {
    patches.join(format!("{}.patch", branch.trim_start_matches("skillwatch/")))
}

async fn to_branch(root: &Path, review: &Review) -> Result<String> {
    let (git, branch) = (Git::new(root), review.branch.clone());
    let bodies: Vec<&str> = review.members.iter().map(|it| &*it.body).collect();
    let message = format!("{}\n\n{}", review.title(), bodies.join("\n\n"));
    let head = git.run(&["rev-parse", "HEAD"]).await?;
    let tree = git.tree(&head, &review.files(Path::new(""))).await?;
    let commit = git.commit(&tree, &head, &head, &message).await?;
    if let Some(tip) = git.resolve(&format!("refs/heads/{branch}")).await {
        let is_merged = git.run(&["merge-base", "--is-ancestor", &tip, &head]).await.is_ok();
        let is_ours = git.base_if_ours(&tip).await?.is_some();
        ensure!(is_merged || is_ours, "a person has committed to {branch}");
    }
    // This refuses a branch that is checked out.
    git.run(&["branch", "--force", "--no-track", &branch, &commit]).await?;
    Ok(branch)
}
