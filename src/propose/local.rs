//! With no `repo`: a branch in the workspace's own repository, or else a patch file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Proposal, branch};
use crate::forge::Git;

/// Gives the branch or the file.
pub async fn publish(root: &Path, patches: &Path, proposal: &Proposal) -> Result<String> {
    match to_branch(root, proposal).await {
        Ok(branch) => return Ok(format!("the local branch {branch}")),
        Err(error) => tracing::debug!(error = format!("{error:#}"), "no local branch can be made"),
    }
    let file = patch_file(patches, &proposal.patch.skill);
    let written = std::fs::create_dir_all(patches)
        .and_then(|()| std::fs::write(&file, proposal.patch.diff()));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    Ok(file.display().to_string())
}

pub fn patch_file(patches: &Path, skill: &str) -> PathBuf {
    patches.join(format!("{}.patch", branch(skill).trim_start_matches("skillwatch/")))
}

async fn to_branch(root: &Path, proposal: &Proposal) -> Result<String> {
    let (git, patch) = (Git::new(root, None), &proposal.patch);
    let (branch, message) =
        (branch(&patch.skill), format!("{}\n\n{}", proposal.title, proposal.body));
    let commit = git.commit(&proposal.files(Path::new("")), &message).await?;
    if let Some(tip) = git.resolve(&format!("refs/heads/{branch}")).await {
        ensure!(git.is_only_ours(&tip).await?, "a person has committed to {branch}");
    }
    // This refuses a branch that is checked out.
    git.run(&["branch", "--force", "--no-track", &branch, &commit]).await?;
    Ok(branch)
}
