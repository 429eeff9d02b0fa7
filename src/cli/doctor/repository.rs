//! What `doctor` checks of the repository.

use anyhow::{Result, anyhow};

use super::Finding;
use crate::config::{Repo, Settings};
use crate::forge::{Forge, REQUIRED_SIGNATURES};
use crate::propose::Remote;

/// GitHub's rules that refuse any push of ours.
const BARRING: [&str; 6] =
    ["creation", "update", "pull_request", "required_status_checks", "merge_queue", "workflows"];

pub async fn repository(settings: &Settings) -> Vec<Finding> {
    let Some(repo) = &settings.repo else {
        return vec![Finding::skipped("repository", "none, so a heal is a local branch or a file")];
    };
    let fetched = async {
        // The daemon may be working in its mirror.
        let folder = tempfile::tempdir()?;
        let remote = Remote::new(repo, folder.path().into())?;
        remote.fetch().await?;
        anyhow::Ok((remote.branches().await?, remote, folder))
    };
    let fetched = fetched.await;
    let Ok((branches, remote, _folder)) = &fetched else {
        let remedy =
            "check `repo.url` and `repo.branch`, and let `repo.token` or `repo.app` read contents";
        return vec![Finding::of("repository", fetched.map(|_| ""), remedy)];
    };
    let pushed = match remote.trial_commit().await {
        Ok(commit) => Finding::of(
            "repository",
            remote
                .try_pushing(&commit)
                .await
                .map(|()| "it can be fetched, and a dry run of a push is allowed"),
            "let `repo.token` or `repo.app` write contents",
        ),
        failed => Finding::of("repository", failed, "check `repo.signing_key` and `repo.author`"),
    };
    let Some(forge) = &remote.forge else {
        let pulls = Finding::skipped("pull requests", "no token or app, so a patch is only pushed");
        return vec![pushed, pulls];
    };
    let name = forge.name();
    let listed = forge.has_open(&branches[1]).await;
    let pulls = Finding::of(
        "pull requests",
        listed.map(|_| "they can be listed; only opening one shows the right to"),
        "check `repo.forge` and `repo.api_url`, and let the token or app write pull requests",
    );
    let rules = rules(forge, branches, remote.signs_commits()).await.unwrap_or_else(|error| {
        Finding::skipped("branch rules", &format!("they cannot be read: {error:#}"))
    });
    let mut findings = vec![pushed, pulls, rules];
    findings.extend(screenshots(repo, forge).await);
    if forge.name() != name {
        let message = format!("{name} is now {}, and the redirect is followed", forge.name());
        findings.push(Finding::warning("repository name", message, "correct `repo.url`"));
    }
    findings
}

async fn rules(forge: &Forge, [base, own]: &[String; 2], is_signed: bool) -> Result<Finding> {
    const ID: &str = "branch rules";
    const EXEMPT: &str =
        "leave `skillwatch/**` out of the ruleset, or let the token or app bypass it";
    let (on_base, on_own) = (forge.rules(base).await?, forge.rules(own).await?);
    let fail = |message, remedy| Finding::of(ID, Err::<String, _>(message), remedy);
    let mut all = on_base.iter().chain(&on_own);
    Ok(if !is_signed && all.clone().any(|rule| rule == REQUIRED_SIGNATURES) {
        fail(
            anyhow!("commits have to be signed, and ours are not, so none can be merged"),
            "use `repo.app`, whose commits GitHub signs, or set `repo.signing_key` and `repo.author`",
        )
    } else if let Some(rule) = on_own.iter().find(|rule| BARRING.contains(&rule.as_str())) {
        fail(anyhow!("the rule `{rule}` refuses a push to our branches"), EXEMPT)
    } else if let Some(rule) = all.find(|rule| rule.ends_with("_pattern")) {
        let remedy = "see that `repo.author`, our messages and `skillwatch/…` fit it";
        Finding::warning(ID, format!("the rule `{rule}` may refuse our commits"), remedy)
    } else if on_own.iter().any(|rule| rule == "non_fast_forward") {
        let message = "force pushes are blocked, so a skill that was edited after a shared pull request opened cannot join it";
        Finding::warning(ID, message, EXEMPT)
    } else {
        Finding::of(ID, Ok("none that can be read stands in the way"), EXEMPT)
    })
}

async fn screenshots(repo: &Repo, forge: &Forge) -> Option<Finding> {
    let is_private = forge.repository().await.is_ok_and(|it| it.private);
    (repo.screenshots && !is_private).then(|| {
        Finding::warning(
            "screenshots",
            "the repository is not known to be private, so pull requests show none",
            "make it private, or set `repo.screenshots: false`",
        )
    })
}
