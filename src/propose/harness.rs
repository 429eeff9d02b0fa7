//! Puts what `tune` has found before the workspace's owners.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::push::Content;
use super::remote::{Remote, warn_of};
use super::{body, local};
use crate::config::Settings;
use crate::forge::{Draft, FileChange};
use crate::heal::FileEdit;

const TITLE: &str = "Add lessons to the models' instructions";
const BRANCH: &str = "skillwatch/harness_md";

/// `findings` is the command's JSON. Gives the pull request, the branch or the file.
pub async fn harness(settings: &Settings, edit: &FileEdit, findings: &Value) -> Result<String> {
    let body = body::templates().render_str(include_str!("harness_body.md"), findings)?;
    let content = |title: String, workspace: &Path| {
        let FileEdit { path, before, after } = edit.clone();
        Content {
            title,
            files: vec![FileChange {
                path: workspace.join(path).display().to_string(),
                before,
                after,
            }],
        }
    };
    let Some(repo) = &settings.repo else {
        let (content, patches) =
            (content(format!("{TITLE}\n\n{body}"), Path::new("")), settings.state.join("patches"));
        return local::publish(&settings.root, &patches, BRANCH, &content, &edit.diff()).await;
    };
    // A daemon may be at work in its own mirror.
    let folder = tempfile::tempdir_in(&settings.state)?;
    let (remote, mut head) = (Remote::new(repo, folder.path().join("mirror"))?, BRANCH.to_owned());
    remote.fetch().await?;
    remote.push(&mut head, &content(TITLE.into(), &repo.path)).await?;
    let Some(forge) = &remote.forge else {
        return Ok(format!("the branch {head} of {}", remote.mirror.url));
    };
    let [base, _] = remote.branches().await?;
    let pull = forge
        .ensure_pull_request(&Draft {
            head,
            base,
            title: TITLE.into(),
            body,
            is_news: true,
            is_refresh: false,
        })
        .await?;
    if !repo.labels.is_empty() {
        warn_of("the labels could not be added", forge.label(pull.number, &repo.labels).await);
    }
    for reviewer in settings.owner.reviewer.iter().flat_map(|list| list.split(',')) {
        warn_of(
            "the review could not be requested",
            forge.request_review(pull.number, reviewer).await,
        );
    }
    Ok(pull.url)
}
