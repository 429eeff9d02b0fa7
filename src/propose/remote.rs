//! The `repo`: a mirror of its branch, our branches in it, and their pull requests.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::sync::OnceCell;
use url::Url;

use super::address::{locate, raw_files};
use super::review::Review;
use super::{Proposal, branch};
use crate::config::{Invalid, Repo, Setting};
use crate::forge::{Credential, Draft, Forge, Git, PrState};

const PICTURES: &str = "refs/skillwatch/screenshots";

pub struct Remote {
    pub(super) repo: Repo,
    url: String,
    mirror: PathBuf,
    base: OnceCell<String>,
    /// Nothing without a token or an app, and then a patch is only pushed.
    forge: Option<Forge>,
    raw_files: String,
}

impl Remote {
    pub fn new(repo: &Repo, mirror: PathBuf) -> Result<Self> {
        let value = |setting: &Option<Setting>| setting.as_ref().map(Setting::value).transpose();
        let url = repo.url.value()?;
        if url.starts_with('-') || Url::parse(&url).is_ok_and(|url| url.password().is_some()) {
            bail!(Invalid::new(
                "`repo.url` is a plain address: give a password or token as `repo.token`"
            ));
        }
        let credential = match &repo.app {
            Some(app) => {
                let id = app.id.value()?.parse();
                let id = id.map_err(|_| Invalid::new("`repo.app.id` is not a number"))?;
                Some(Credential::App { id, key: app.key.value()?.into() })
            }
            None => value(&repo.token)?.map(|token| Credential::Token(token.into())),
        };
        let derived = locate(&url, repo.forge);
        let api_url = value(&repo.api_url)?.or_else(|| Some(derived.as_ref()?.0.clone()));
        let place = api_url.zip(value(&repo.name)?.or_else(|| Some(derived?.1)));
        let forge = match (credential, &place) {
            (None, _) => None,
            (Some(credential), Some((api_url, name))) => {
                let api_url = api_url.parse().context("`repo.api_url` is not an address")?;
                Some(Forge::new(repo.forge, &api_url, name, credential)?)
            }
            (Some(_), None) => bail!(Invalid::new(
                "`repo.url` does not say where the forge is: give `repo.api_url` and `repo.name`"
            )),
        };
        let raw_files = place.map(|(api_url, name)| raw_files(&api_url, &name, repo.forge));
        std::fs::create_dir_all(&mirror)?;
        Ok(Self {
            repo: repo.clone(),
            url,
            mirror,
            base: OnceCell::new_with(value(&repo.branch)?),
            forge,
            raw_files: raw_files.unwrap_or_default(),
        })
    }

    /// Gives the branch's head.
    pub async fn fetch(&self) -> Result<String> {
        let git = self.git().await?;
        if !self.mirror.join(".git/HEAD").exists() {
            git.run(&["init", "--quiet"]).await?;
        }
        // Only we work in the mirror, so a lock that is there now was left by a crash.
        for lock in ["index.lock", "HEAD.lock", "config.lock"] {
            let _ = std::fs::remove_file(self.mirror.join(".git").join(lock));
        }
        let head = self.fetch_branch(self.base().await?, "refs/base").await?;
        // A link in the repository must not bring this machine's files into a skill.
        git.run(&[
            "-c",
            "core.symlinks=false",
            "checkout",
            "--quiet",
            "--force",
            "--detach",
            &head,
        ])
        .await?;
        let (path, is_there) =
            (self.repo.path.display(), self.mirror.join(&self.repo.path).is_dir());
        ensure!(is_there, "the repository has no folder {path}, which `repo.path` names");
        Ok(head)
    }

    /// Asks for leave to push, and pushes nothing. It needs a `fetch` first.
    pub async fn try_pushing(&self) -> Result<()> {
        let target = format!("HEAD:refs/heads/{}.check", branch("doctor"));
        self.git().await?.run(&["push", "--dry-run", "--quiet", &self.url, &target]).await.map(drop)
    }

    /// False if there is no token or app to try.
    pub async fn try_listing(&self) -> Result<bool> {
        let Some(forge) = &self.forge else { return Ok(false) };
        forge.has_open(&branch("doctor")).await.map(|_| true)
    }

    pub(super) fn shows_pictures(&self) -> bool {
        self.repo.screenshots && self.forge.is_some()
    }

    /// What the mirror has checked out.
    pub(super) async fn head(&self) -> Result<String> {
        Git::new(&self.mirror, None).run(&["rev-parse", "HEAD"]).await
    }

    /// Gives where the patch is.
    pub(super) async fn publish(&self, review: &mut Review) -> Result<String> {
        self.push(review).await?;
        let head = review.branch.clone();
        let Some(forge) = &self.forge else {
            return Ok(format!("the branch {head} of {}", self.url));
        };
        for member in &mut review.members {
            warn_of("the screenshots could not be pushed", self.push_pictures(member).await);
        }
        let (base, title) = (self.base().await?.clone(), review.title());
        let (body, is_news) = (review.body()?, review.is_news());
        let is_refresh = !is_news && review.pull_request.is_some();
        let draft = Draft { head, base, title, body, is_news, is_refresh };
        let pull = forge.ensure_pull_request(&draft).await?;
        let is_new = review.pull_request.replace(pull.number) != Some(pull.number);
        if is_new && !self.repo.labels.is_empty() {
            warn_of(
                "the labels could not be added",
                forge.label(pull.number, &self.repo.labels).await,
            );
        }
        // A patch that is only rebuilt is no reason to ask again.
        let reviewers = review.members[0].reviewer.as_deref().filter(|_| is_news);
        for reviewer in
            reviewers.map(|list| list.split(',').collect::<Vec<_>>()).unwrap_or_default()
        {
            let asked = forge.request_review(pull.number, reviewer).await;
            warn_of("the review could not be requested", asked);
        }
        Ok(pull.url)
    }

    pub(super) async fn state(&self, number: u64) -> Result<PrState> {
        self.forge.as_ref().context("`repo.token` is gone")?.state(number).await
    }

    pub(super) async fn is_untouched(&self, branch: &str) -> Result<bool> {
        Ok(self.tip(branch).await?.is_none_or(|(_, is_ours)| is_ours))
    }

    /// One that a person has worked on is theirs to close. False if it stays open for that.
    pub(super) async fn close(&self, branch: &str, number: u64, note: &str) -> Result<bool> {
        let Some(forge) = &self.forge else { return Ok(true) };
        match forge.state(number).await? {
            PrState::Open if !self.is_untouched(branch).await? => Ok(false),
            PrState::Open => forge.close(number, note).await.map(|()| true),
            _ => Ok(true),
        }
    }

    /// Whether another commit of ours would show in it.
    pub(super) async fn takes_more(&self, branch: &str, number: Option<u64>) -> Result<bool> {
        let Some(number) = number else { return Ok(true) };
        Ok(self.state(number).await? == PrState::Open && self.is_untouched(branch).await?)
    }

    /// An app's token lasts an hour, so each piece of work asks for one.
    async fn git(&self) -> Result<Git> {
        let token = match &self.forge {
            Some(forge) => Some(forge.token().await?),
            None => None,
        };
        Ok(Git::new(&self.mirror, token))
    }

    async fn base(&self) -> Result<&String> {
        let default_branch = || async {
            let listed =
                self.git().await?.run(&["ls-remote", "--symref", &self.url, "HEAD"]).await?;
            let name =
                listed.strip_prefix("ref: refs/heads/").and_then(|rest| rest.split('\t').next());
            name.map(str::to_owned)
                .context("the repository has no default branch: set `repo.branch`")
        };
        self.base.get_or_try_init(default_branch).await
    }

    /// Not through `FETCH_HEAD`, which a git that outlived a killed daemon may still write.
    async fn fetch_branch(&self, branch: &str, into: &str) -> Result<String> {
        let _ = std::fs::remove_file(self.mirror.join(format!(".git/{into}.lock")));
        let (git, wanted) = (self.git().await?, format!("+refs/heads/{branch}:{into}"));
        git.run(&["fetch", "--quiet", "--no-tags", &self.url, &wanted]).await?;
        git.resolve(into).await.context("git fetched nothing")
    }

    /// The branch's tip, if it exists, and whether no person has worked on it.
    async fn tip(&self, branch: &str) -> Result<Option<(String, bool)>> {
        let git = self.git().await?;
        if git.run(&["ls-remote", &self.url, &format!("refs/heads/{branch}")]).await?.is_empty() {
            return Ok(None);
        }
        let tip = self.fetch_branch(branch, "refs/tip").await?;
        Ok(Some((tip.clone(), git.is_only_ours(&tip).await?)))
    }

    /// A branch with a person's work on it is never pushed to. Once its pull request is over, the
    /// patch moves on to the next name.
    async fn push(&self, review: &mut Review) -> Result<()> {
        let git = self.git().await?;
        let commit = git.commit(&review.files(&self.repo.path), &review.title()).await?;
        let tip = loop {
            let head = &review.branch;
            match (self.tip(head).await?, &self.forge) {
                (None, _) => break String::new(),
                (Some((tip, true)), _) => break tip,
                (_, Some(forge)) if !forge.has_open(head).await? => {}
                _ => bail!(
                    "a person has committed to {head}, which is therefore left alone: merge or close it"
                ),
            }
            let (name, number) = head.split_once('.').unwrap_or((head, "1"));
            review.branch = format!("{name}.{}", number.parse::<u32>()? + 1);
        };
        let content = |commit: &str| [format!("{commit}^{{tree}}"), format!("{commit}^")];
        let ([tree, parent], [old_tree, old_parent]) = (content(&commit), content(&tip));
        if tip.is_empty()
            || git.resolve(&tree).await != git.resolve(&old_tree).await
            || git.resolve(&parent).await != git.resolve(&old_parent).await
        {
            let name = format!("refs/heads/{}", review.branch);
            let lease = format!("--force-with-lease={name}:{tip}");
            git.run(&["push", "--quiet", &lease, &self.url, &format!("{commit}:{name}")]).await?;
        }
        Ok(())
    }

    /// For a proposal that no open pull request shows.
    pub(super) async fn drop_pictures(&self, proposal: &Proposal) {
        let Some(commit) = proposal.picture_commit() else { return };
        let target = format!(":{PICTURES}/{commit}");
        let dropping =
            async { self.git().await?.run(&["push", "--quiet", &self.url, &target]).await };
        warn_of("the screenshots could not be deleted", dropping.await.map(drop));
    }

    /// To a ref that is no branch, so that no merge, clone or workflow picks them up.
    async fn push_pictures(&self, proposal: &mut Proposal) -> Result<()> {
        let mut files = Vec::new();
        for (name, encoded) in std::mem::take(&mut proposal.pictures) {
            files.push((name, BASE64_STANDARD.decode(encoded)?));
        }
        if files.is_empty() {
            return Ok(());
        }
        let git = self.git().await?;
        let message = format!("Keep the screenshots of a pull request\n\n{}", proposal.title);
        let commit = git.commit_alone(&files, &message).await?;
        let target = format!("{commit}:{PICTURES}/{commit}");
        git.run(&["push", "--quiet", &self.url, &target]).await?;
        let link =
            |(name, _): (String, _)| (name.clone(), format!("{}/{commit}/{name}", self.raw_files));
        proposal.picture_links = files.into_iter().map(link).collect();
        Ok(())
    }
}

/// For what a pull request can do without.
fn warn_of(what: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!(error = format!("{error:#}"), "{what}");
    }
}
