//! The `repo`: a mirror of its branch, our branches in it, and their pull requests.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use secrecy::SecretString;
use tokio::sync::OnceCell;
use url::Url;

use super::{Proposal, branch};
use crate::config::{Invalid, Repo, Setting};
use crate::forge::{Draft, Forge, Git, Kind, Standing};

pub struct Remote {
    url: String,
    mirror: PathBuf,
    path: PathBuf,
    git: Git,
    base: OnceCell<String>,
    /// Nothing without a token, and then a patch is only pushed.
    forge: Option<Forge>,
}

impl Remote {
    pub fn new(repo: &Repo, mirror: PathBuf) -> Result<Self> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let url = repo.url.value()?;
        if url.starts_with('-') || Url::parse(&url).is_ok_and(|url| url.password().is_some()) {
            return Err(Invalid::new(
                "`repo.url` is a plain address: give a password or token as `repo.token`",
            )
            .into());
        }
        let token = value(&repo.token)?.map(SecretString::from);
        let derived = locate(&url, repo.forge);
        let api_url = value(&repo.api_url)?.or_else(|| Some(derived.as_ref()?.0.clone()));
        let name = value(&repo.name)?.or_else(|| Some(derived?.1));
        let forge = match (&token, api_url.zip(name)) {
            (None, _) => None,
            (Some(token), Some((api_url, name))) => Some(Forge::new(
                repo.forge,
                &api_url.parse().context("`repo.api_url` is not an address")?,
                &name,
                token,
            )?),
            (Some(_), None) => return Err(Invalid::new(
                "`repo.url` does not say where the forge is: give `repo.api_url` and `repo.name`",
            )
            .into()),
        };
        std::fs::create_dir_all(&mirror)?;
        Ok(Self {
            url,
            git: Git::new(&mirror, token),
            mirror,
            path: repo.path.clone(),
            base: OnceCell::new_with(value(&repo.branch)?),
            forge,
        })
    }

    async fn base(&self) -> Result<&String> {
        let default_branch = async || {
            let listed = self.git.run(&["ls-remote", "--symref", &self.url, "HEAD"]).await?;
            let name =
                listed.strip_prefix("ref: refs/heads/").and_then(|rest| rest.split('\t').next());
            name.map(str::to_owned)
                .context("the repository has no default branch: set `repo.branch`")
        };
        self.base.get_or_try_init(default_branch).await
    }

    pub async fn fetch(&self) -> Result<()> {
        if !self.mirror.join(".git/HEAD").exists() {
            self.git.run(&["init", "--quiet"]).await?;
        }
        // Only we work in the mirror, so a lock that is there now was left by a crash.
        for lock in ["index.lock", "HEAD.lock"] {
            let _ = std::fs::remove_file(self.mirror.join(".git").join(lock));
        }
        self.git
            .run(&[
                "fetch",
                "--quiet",
                "--no-tags",
                &self.url,
                &format!("refs/heads/{}", self.base().await?),
            ])
            .await?;
        // A link in the repository must not bring this machine's files into a skill.
        self.git
            .run(&[
                "-c",
                "core.symlinks=false",
                "checkout",
                "--quiet",
                "--force",
                "--detach",
                "FETCH_HEAD",
            ])
            .await
            .map(drop)
    }

    /// The branch's tip, if it exists, and whether no person has worked on it.
    async fn tip(&self, branch: &str) -> Result<Option<(String, bool)>> {
        let name = format!("refs/heads/{branch}");
        if self.git.run(&["ls-remote", &self.url, &name]).await?.is_empty() {
            return Ok(None);
        }
        self.git.run(&["fetch", "--quiet", "--no-tags", &self.url, &name]).await?;
        let tip = self.git.resolve("FETCH_HEAD").await.context("git fetched nothing")?;
        Ok(Some((tip.clone(), self.git.is_only_ours(&tip).await?)))
    }

    /// Gives where the patch is, and the pull request's number.
    pub async fn publish(&self, proposal: &Proposal) -> Result<(String, Option<u64>)> {
        let head = branch(&proposal.patch.skill);
        let commit = self.git.commit(&proposal.files(&self.path), &proposal.title).await?;
        let (tip, is_ours) = self.tip(&head).await?.unwrap_or((String::new(), true));
        ensure!(
            is_ours,
            "a person has committed to {head}, which is therefore left alone: merge or delete that branch"
        );
        let tree = async |commit: &str| self.git.resolve(&format!("{commit}^{{tree}}")).await;
        if tip.is_empty() || tree(&tip).await != tree(&commit).await {
            let lease = format!("--force-with-lease=refs/heads/{head}:{tip}");
            self.git
                .run(&[
                    "push",
                    "--quiet",
                    &lease,
                    &self.url,
                    &format!("{commit}:refs/heads/{head}"),
                ])
                .await?;
        }
        let Some(forge) = &self.forge else {
            return Ok((format!("the branch {head} of {}", self.url), None));
        };
        let draft = Draft {
            head,
            base: self.base().await?.clone(),
            title: proposal.title.clone(),
            body: proposal.body.clone(),
        };
        let pull = forge.ensure_pull_request(&draft).await?;
        if let Some(reviewer) = &proposal.reviewer
            && let Err(error) = forge.request_review(pull.number, reviewer).await
        {
            tracing::warn!(
                reviewer,
                error = format!("{error:#}"),
                "the review could not be requested"
            );
        }
        Ok((pull.url, Some(pull.number)))
    }

    pub async fn standing(&self, number: u64) -> Result<Standing> {
        self.forge.as_ref().context("`repo.token` is gone")?.standing(number).await
    }

    /// One that a person has worked on is theirs to close.
    pub async fn close(&self, skill: &str, number: u64, note: &str) -> Result<()> {
        let Some(forge) = &self.forge else { return Ok(()) };
        if forge.standing(number).await? == Standing::Open
            && self.tip(&branch(skill)).await?.is_none_or(|(_, is_ours)| is_ours)
        {
            forge.close(number, note).await?;
        }
        Ok(())
    }
}

/// The API's address and `owner/name`, as a clone address implies them.
fn locate(url: &str, kind: Kind) -> Option<(String, String)> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let site = r"(?:(https?://)(?:[^@/]+@)?(.+)/|(?:ssh://)?[^@/]+@([^:/]+)(?::\d+/|[:/]))";
        Regex::new(&format!(r"^{site}([^/]+/[^/]+?)(?:\.git)?/?$")).expect("a valid pattern")
    });
    let parts = ADDRESS.captures(url)?;
    let (scheme, site) = (
        parts.get(1).map_or("https://", |scheme| scheme.as_str()),
        parts.get(2).or(parts.get(3))?.as_str(),
    );
    let api_url = match kind {
        Kind::Github if site == "github.com" => "https://api.github.com".to_owned(),
        Kind::Github => format!("{scheme}{site}/api/v3"),
        Kind::Gitea => format!("{scheme}{site}/api/v1"),
    };
    Some((api_url, parts[4].to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_address_says_where_the_api_is() {
        for (url, kind, api_url) in [
            ("https://github.com/acme/checks.git", Kind::Github, "https://api.github.com"),
            ("git@github.com:acme/checks", Kind::Github, "https://api.github.com"),
            (
                "ssh://git@git.example:2222/acme/checks.git",
                Kind::Github,
                "https://git.example/api/v3",
            ),
            (
                "http://git.example:3000/forge/acme/checks/",
                Kind::Gitea,
                "http://git.example:3000/forge/api/v1",
            ),
        ] {
            assert_eq!(locate(url, kind), Some((api_url.into(), "acme/checks".into())), "{url}");
        }
        assert_eq!(locate("/srv/git/checks.git", Kind::Gitea), None);
    }
}
