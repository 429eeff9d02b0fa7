//! A pull request's screenshots. They may show signed-in pages, so they go only to a private repository.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::Proposal;
use super::remote::{Remote, warn_of};
use crate::forge::{Forge, Kind};

/// No branch, so that no merge, clone or workflow picks them up.
const REFS: &str = "refs/skillwatch/screenshots";

impl Remote {
    pub(super) fn shows_pictures(&self) -> bool {
        self.repo.screenshots && self.forge.is_some()
    }

    /// For a proposal that no open pull request shows.
    pub(super) async fn drop_pictures(&self, proposal: &Proposal) {
        let Some(commit) = proposal.picture_commit() else { return };
        let target = format!(":{REFS}/{commit}");
        let dropping =
            async { self.git().await?.run(&["push", "--quiet", "origin", &target]).await };
        warn_of("the screenshots could not be deleted", dropping.await.map(drop));
    }

    pub(super) async fn push_pictures(&self, forge: &Forge, proposal: &mut Proposal) -> Result<()> {
        if proposal.pictures.is_empty() && proposal.picture_links.is_empty() {
            return Ok(());
        }
        let repository = forge.repository().await?;
        let pictures = std::mem::take(&mut proposal.pictures);
        if !repository.private {
            tracing::info!("the repository is public, so its pull request shows no screenshots");
            self.drop_pictures(proposal).await;
            proposal.picture_links.clear();
        }
        if !repository.private || pictures.is_empty() {
            return Ok(());
        }
        let mut files = Vec::new();
        for (name, encoded) in pictures {
            files.push((name, BASE64_STANDARD.decode(encoded)?));
        }
        let git = self.git().await?;
        let message = format!("Keep the screenshots of a pull request\n\n{}", proposal.title);
        let commit = git.commit_alone(&files, &message).await?;
        git.run(&["push", "--quiet", "origin", &format!("{commit}:{REFS}/{commit}")]).await?;
        let raw = if self.repo.forge == Kind::Gitea { "raw/commit" } else { "raw" };
        let link = |(name, _): (String, _)| {
            (name.clone(), format!("{}/{raw}/{commit}/{name}", repository.html_url))
        };
        proposal.picture_links = files.into_iter().map(link).collect();
        Ok(())
    }
}
