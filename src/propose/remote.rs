//! The `repo`, and our pull requests in it.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use lettre::message::Mailbox;
use url::Url;

use super::address::{Place, is_ssh, locate};
use super::mirror::Mirror;
use super::push::Content;
use super::review::Review;
use super::{body, branch};
use crate::config::{Invalid, Repo, Setting};
use crate::forge::{App, Author, Credential, Draft, Forge, Git, PrState};

pub struct Remote {
    pub(super) repo: Repo,
    pub(super) mirror: Mirror,
    /// Nothing without a token or an app, and then a patch is only pushed.
    pub forge: Option<Forge>,
}

impl Remote {
    pub fn new(repo: &Repo, folder: PathBuf) -> Result<Self> {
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
                Some(Credential::App(App::new(id, &app.key.value()?)?))
            }
            None => value(&repo.token)?.map(|token| Credential::Token(token.into())),
        };
        let derived = locate(&url, repo.forge);
        let api_url = value(&repo.api_url)?.or_else(|| Some(derived.as_ref()?.api_url.clone()));
        let name = value(&repo.name)?.or_else(|| Some(derived?.name));
        let place = api_url.zip(name).map(|(api_url, name)| Place { api_url, name });
        let forge = match (credential, &place) {
            (None, _) => None,
            (Some(credential), Some(Place { api_url, name })) => {
                let api_url = api_url.parse().context("`repo.api_url` is not an address")?;
                Some(Forge::new(repo.forge, &api_url, name, credential)?)
            }
            (Some(_), None) => bail!(Invalid::new(
                "`repo.url` does not say where the forge is: give `repo.api_url` and `repo.name`"
            )),
        };
        let mailbox = value(&repo.author)?.map(|author| author.parse::<Mailbox>()).transpose();
        let mailbox = mailbox.map_err(|_| Invalid::new("`repo.author` is not a mail address"))?;
        let author = Author {
            email: mailbox.as_ref().map(|it| it.email.to_string()),
            name: mailbox.and_then(|it| it.name),
            signing_key: value(&repo.signing_key)?.map(Into::into),
        };
        let https_url = place.filter(|_| forge.is_some() && is_ssh(&url)).map(|it| it.clone_url());
        std::fs::create_dir_all(&folder)?;
        let (path, branch) = (repo.path.clone(), value(&repo.branch)?);
        let mirror =
            Mirror { folder, path, url, https_url, author, branch, found: Default::default() };
        Ok(Self { repo: repo.clone(), mirror, forge })
    }

    /// Gives the branch's head.
    pub async fn fetch(&self) -> Result<String> {
        self.mirror.fetch(&self.git().await?).await
    }

    /// The base branch, and a name such as our own branches have.
    pub async fn branches(&self) -> Result<[String; 2]> {
        Ok([self.mirror.base(&self.git().await?).await?, branch("doctor")])
    }

    pub fn signs_commits(&self) -> bool {
        self.mirror.author.signing_key.is_some()
            || self.forge.as_ref().is_some_and(Forge::signs_commits)
    }

    /// One that changes nothing. It needs a `fetch` first.
    pub async fn trial_commit(&self) -> Result<String> {
        let head = self.mirror.head().await?;
        self.git().await?.commit("HEAD^{tree}", &head, &head, "A trial").await
    }

    /// Asks for leave to push, and pushes nothing. So the server's hooks do not run.
    pub async fn try_pushing(&self, commit: &str) -> Result<()> {
        let git = self.git().await?;
        let target = format!("{commit}:refs/heads/skillwatch-doctor.check");
        git.run(&["push", "--dry-run", "--quiet", "origin", &target]).await.map(drop)
    }

    /// Gives where the patch is.
    pub(super) async fn publish(&self, review: &mut Review) -> Result<String> {
        let content = Content { title: review.title(), files: review.files(&self.repo.path) };
        self.push(&mut review.branch, &content).await?;
        let head = review.branch.clone();
        let Some(forge) = &self.forge else {
            return Ok(format!("the branch {head} of {}", self.mirror.url));
        };
        for member in &mut review.members {
            warn_of("the screenshots could not be pushed", self.push_pictures(forge, member).await);
        }
        let (base, title) = (self.mirror.base(&self.git().await?).await?, review.title());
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
        // A patch that is only proved again is no reason to ask again.
        let reviewers = review.members[0].reviewer.as_deref().filter(|_| is_news);
        for reviewer in
            reviewers.map(|list| list.split(',').collect::<Vec<_>>()).unwrap_or_default()
        {
            if let Err(error) = forge.request_review(pull.number, reviewer).await {
                let error = format!("{error:#}");
                tracing::warn!(error, "the review could not be requested");
                let note = body::unasked_reviewer(reviewer, &error)?;
                if is_new {
                    warn_of("that could not be said", forge.comment(pull.number, &note).await);
                }
            }
        }
        Ok(pull.url)
    }

    pub(super) async fn state(&self, number: u64) -> Result<PrState> {
        self.forge.as_ref().context("`repo.token` is gone")?.state(number).await
    }

    pub(super) async fn is_untouched(&self, branch: &str) -> Result<bool> {
        let git = self.git().await?;
        let Some(tip) = self.mirror.tip(&git, branch).await? else { return Ok(true) };
        Ok(git.base_if_ours(&tip).await?.is_some())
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
    pub(super) async fn git(&self) -> Result<Git> {
        let token = match &self.forge {
            Some(forge) => Some(forge.token().await?),
            None => None,
        };
        self.mirror.git(token).await
    }
}

/// For what a pull request can do without.
pub(super) fn warn_of(what: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!(error = format!("{error:#}"), "{what}");
    }
}
