//! Pull requests on GitHub and Gitea. Branches and commits go through git, not through here.
//!
//! The two forges share their routes and fields. Each has a file for what differs: the client,
//! and how to find the pull request of a branch.

mod git;
mod gitea;
mod github;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use git::Git;
use regex::Regex;
use reqwest::Method;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use gitea::Gitea;
use github::Github;

/// For one request, or for all the pages of one list.
const DEADLINE: Duration = Duration::from_secs(30);
/// In characters. The forges refuse longer titles and bodies.
const MAX_TITLE: usize = 255;
const MAX_BODY: usize = 65_536;
const SIGNATURE: &str = "\n\n<!-- skillwatch ";
/// A proxy may answer with a whole web page.
const MAX_ERROR: usize = 600;
/// An installation's token, or the app's own JWT.
static APP_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(ghs_|eyJ)[\w.-]+").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Github,
    Gitea,
}

/// One repository on a forge.
pub struct Forge {
    client: Client,
    credential: Credential,
}

pub enum Credential {
    Token(SecretString),
    /// A GitHub App, with its private key in PEM.
    App {
        id: u64,
        key: SecretString,
    },
}

/// What a pull request should say. `head` and `base` are branches of the repository.
#[derive(Clone, Debug)]
pub struct Draft {
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
    /// The body tells of another patch than before.
    pub is_news: bool,
    /// People have seen all of it in a pull request. If that has just ended, no other is opened.
    pub is_refresh: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    /// Its page, for people.
    pub url: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PrState {
    Open,
    Merged,
    /// Without a merge.
    Closed,
}

enum Client {
    Github(Box<Github>),
    Gitea(Gitea),
}

/// A pull request as both forges give it.
#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    state: String,
    merged: Option<bool>,
    body: Option<String>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    /// Gitea only.
    repo_id: Option<i64>,
}

impl Forge {
    /// `api_url` is the API's root, as in `https://api.github.com` or `https://HOST/api/v1`, and
    /// `repository` is `owner/name`. Sends nothing, but needs a tokio runtime.
    pub fn new(
        kind: Kind,
        api_url: &Url,
        repository: &str,
        credential: Credential,
    ) -> Result<Self> {
        let (owner, name) = repository
            .split_once('/')
            .filter(|(owner, name)| is_name(owner) && is_name(name))
            .with_context(|| format!("the repository must be owner/name, not `{repository}`"))?;
        let credential = match credential {
            Credential::Token(token) => Credential::Token(plain_token(&token)?),
            app => app,
        };
        let client = match (kind, &credential) {
            (Kind::Github, _) => {
                Client::Github(Box::new(Github::new(api_url, owner, name, &credential)?))
            }
            (Kind::Gitea, Credential::Token(token)) => {
                Client::Gitea(Gitea::new(api_url, owner, name, token)?)
            }
            (Kind::Gitea, Credential::App { .. }) => bail!("only GitHub has apps"),
        };
        Ok(Self { client, credential })
    }

    /// One that git can use now.
    pub async fn token(&self) -> Result<SecretString> {
        match (&self.credential, &self.client) {
            (Credential::Token(token), _) => Ok(token.clone()),
            (_, Client::Github(github)) => self.guard(github.installation_token()).await,
            (_, Client::Gitea(_)) => bail!("only GitHub has apps"),
        }
    }

    pub async fn has_open(&self, head: &str) -> Result<bool> {
        Ok(self.find_open(head).await?.is_some())
    }

    pub async fn label(&self, number: u64, labels: &[String]) -> Result<()> {
        self.send(
            Method::POST,
            &format!("issues/{number}/labels"),
            Some(json!({ "labels": labels })),
        )
        .await
        .with_context(|| format!("cannot label pull request {number}"))
        .map(|IgnoredAny| ())
    }

    /// Updates the open pull request of the draft's branch, or else opens one.
    pub async fn ensure_pull_request(&self, draft: &Draft) -> Result<PullRequest> {
        let draft = &Draft {
            title: clip(&draft.title, MAX_TITLE),
            body: signed(&draft.body),
            ..draft.clone()
        };
        let pull = match self.find_open(&draft.head).await? {
            Some(open) => self.update(open, draft).await?,
            None if draft.is_refresh => bail!("its pull request is no longer open"),
            None => self.create(draft).await?,
        };
        Ok(PullRequest { number: pull.number, url: pull.html_url })
    }

    /// `reviewer` is a login or `org/team`, with or without `@`.
    pub async fn request_review(&self, number: u64, reviewer: &str) -> Result<()> {
        let reviewer = reviewer.trim().trim_start_matches('@');
        let body = match reviewer.split_once('/') {
            Some((_org, team)) => json!({ "team_reviewers": [team] }),
            None => json!({ "reviewers": [reviewer] }),
        };
        self.send(Method::POST, &format!("pulls/{number}/requested_reviewers"), Some(body))
            .await
            .with_context(|| format!("cannot ask {reviewer} to review pull request {number}"))
            .map(|IgnoredAny| ())
    }

    pub async fn state(&self, number: u64) -> Result<PrState> {
        let pull: Pull = self
            .send(Method::GET, &format!("pulls/{number}"), None)
            .await
            .with_context(|| format!("cannot read pull request {number}"))?;
        Ok(match (pull.merged, pull.state.as_str()) {
            (Some(true), _) => PrState::Merged,
            (_, "closed") => PrState::Closed,
            _ => PrState::Open,
        })
    }

    /// Closes a pull request and says why, unless it is merged or closed already.
    pub async fn close(&self, number: u64, note: &str) -> Result<()> {
        if self.state(number).await? != PrState::Open {
            return Ok(());
        }
        // Closed first, so that a caller who tries again never leaves the note twice.
        let IgnoredAny = self
            .send(Method::PATCH, &format!("pulls/{number}"), Some(json!({ "state": "closed" })))
            .await
            .with_context(|| format!("cannot close pull request {number}"))?;
        let comment = json!({ "body": clip(note, MAX_BODY) });
        self.send(Method::POST, &format!("issues/{number}/comments"), Some(comment))
            .await
            .with_context(|| format!("closed pull request {number}, but cannot comment on it"))
            .map(|IgnoredAny| ())
    }

    async fn find_open(&self, head: &str) -> Result<Option<Pull>> {
        let found = match &self.client {
            Client::Github(github) => self.guard(github.find_open(head)).await,
            Client::Gitea(gitea) => self.guard(gitea.find_open(head)).await,
        };
        found.with_context(|| format!("cannot look for a pull request of {head}"))
    }

    async fn create(&self, draft: &Draft) -> Result<Pull> {
        let Draft { head, base, title, body, .. } = draft;
        let fields = json!({ "head": head, "base": base, "title": title, "body": body });
        let error = match self.send(Method::POST, "pulls", Some(fields)).await {
            Ok(created) => return Ok(created),
            Err(error) => error,
        };
        // The reply may have been lost, or another replica may have been quicker. Looking again
        // settles both, whatever the error says.
        match self.find_open(head).await {
            Ok(Some(open)) => self.update(open, draft).await,
            Ok(None) | Err(_) => {
                Err(error.context(format!("cannot open a pull request of {head}")))
            }
        }
    }

    /// Its title and base are people's to change, and so is a body that one of them has edited.
    async fn update(&self, open: Pull, draft: &Draft) -> Result<Pull> {
        let (number, fields) = (open.number, Some(json!({ "body": draft.body })));
        let now = open.body.as_deref().unwrap_or_default().replace("\r\n", "\n");
        let is_ours =
            now.rsplit_once(SIGNATURE).is_some_and(|(text, _)| signed(text) == now.trim());
        let sent = match now.trim() {
            now if now == draft.body => Ok(IgnoredAny),
            now if is_ours || now.is_empty() => {
                self.send(Method::PATCH, &format!("pulls/{number}"), fields).await
            }
            _ if draft.is_news => {
                self.send(Method::POST, &format!("issues/{number}/comments"), fields).await
            }
            _ => Ok(IgnoredAny),
        };
        sent.map(|IgnoredAny| open).with_context(|| format!("cannot update pull request {number}"))
    }

    /// One request, never repeated. `route` is below the repository's own.
    async fn send<T>(&self, method: Method, route: &str, body: Option<Value>) -> Result<T>
    where
        T: serde::de::DeserializeOwned,
    {
        match &self.client {
            Client::Github(github) => self.guard(github.send(method, route, body)).await,
            Client::Gitea(gitea) => self.guard(gitea.send(method, route, body)).await,
        }
    }

    /// Adds the deadline, and takes the token out of an error in case the server echoed it.
    async fn guard<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::time::timeout(DEADLINE, call)
            .await
            .map_err(|_| anyhow!("the forge did not answer within {}s", DEADLINE.as_secs()))?;
        outcome.map_err(|error| {
            let message = format!("{error:#}");
            let message = match &self.credential {
                Credential::Token(token) => message.replace(token.expose_secret(), "[token]"),
                Credential::App { .. } => APP_TOKEN.replace_all(&message, "[token]").into_owned(),
            };
            anyhow!(clip(&message, MAX_ERROR))
        })
    }
}

/// Ends in a comment by which we can tell that nobody has edited it.
fn signed(body: &str) -> String {
    let text = clip(body.replace("\r\n", "\n").trim(), MAX_BODY - 64);
    format!("{text}{SIGNATURE}{} -->", hex::encode(&Sha256::digest(&text)[..8]))
}

/// A token read from a file ends in a newline. Any other would make octocrab panic.
fn plain_token(token: &SecretString) -> Result<SecretString> {
    let token = token.expose_secret().trim();
    ensure!(!token.is_empty(), "the forge's token is empty");
    ensure!(
        token.bytes().all(|byte| byte.is_ascii_graphic()),
        "the forge's token holds a space, a line break or a character outside ASCII"
    );
    Ok(token.into())
}

/// Whether this can be an owner's or a repository's name, and so one segment of a route.
fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn clip(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.into();
    }
    text.chars().take(max_chars - 1).chain(['…']).collect()
}
