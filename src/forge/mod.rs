//! Pull requests on GitHub and Gitea, which share most of their routes and fields.

mod api;
mod app;
mod git;
mod rules;
mod signed;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use api::Api;
pub use app::App;
pub use git::{Author, FileChange, Git};
use regex::Regex;
use reqwest::Method;
pub use rules::REQUIRED_SIGNATURES;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

/// In characters. The forges refuse longer titles and bodies.
const MAX_TITLE: usize = 255;
const MAX_BODY: usize = 65_536;
const SIGNATURE: &str = "\n\n<!-- skillwatch ";
/// Of Gitea's list of pull requests.
const MOST_PAGES: u32 = 200;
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

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Github { "GitHub" } else { "Gitea" })
    }
}

/// One repository on a forge.
pub struct Forge {
    api: Api,
    credential: Credential,
    /// `owner/name`, which follows a rename.
    name: Mutex<String>,
}

pub enum Credential {
    Token(SecretString),
    App(App),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Repository {
    full_name: String,
    /// Its page, for people.
    pub html_url: String,
    pub private: bool,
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
    /// `repository` is `owner/name`. Sends nothing.
    pub fn new(
        kind: Kind,
        api_url: &Url,
        repository: &str,
        credential: Credential,
    ) -> Result<Self> {
        ensure!(is_full_name(repository), "the repository must be owner/name, not `{repository}`");
        let credential = match credential {
            Credential::Token(token) => Credential::Token(plain_token(&token)?),
            app => app,
        };
        Ok(Self { api: Api::new(kind, api_url)?, credential, name: Mutex::new(repository.into()) })
    }

    /// One that git can use now.
    pub async fn token(&self) -> Result<SecretString> {
        match &self.credential {
            Credential::Token(token) => Ok(token.clone()),
            Credential::App(app) => {
                app.token(&self.api, &self.name()).await.map_err(|error| self.without_token(&error))
            }
        }
    }

    pub fn name(&self) -> String {
        self.name.lock().expect("no panic holds this lock").clone()
    }

    pub async fn repository(&self) -> Result<Repository> {
        let found: Repository =
            self.send(Method::GET, "", None).await.context("cannot read the repository")?;
        if is_full_name(&found.full_name) {
            self.name.lock().expect("no panic holds this lock").clone_from(&found.full_name);
        }
        Ok(found)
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
        self.comment(number, note).await
    }

    pub async fn comment(&self, number: u64, text: &str) -> Result<()> {
        let comment = json!({ "body": clip(text, MAX_BODY) });
        self.send(Method::POST, &format!("issues/{number}/comments"), Some(comment))
            .await
            .with_context(|| format!("cannot comment on pull request {number}"))
            .map(|IgnoredAny| ())
    }

    async fn find_open(&self, head: &str) -> Result<Option<Pull>> {
        let found = match self.api.kind {
            Kind::Github => self.find_on_github(head).await,
            Kind::Gitea => self.find_on_gitea(head).await,
        };
        found.with_context(|| format!("cannot look for a pull request of {head}"))
    }

    /// GitHub ignores the filter without the owner, who is another after a transfer.
    async fn find_on_github(&self, head: &str) -> Result<Option<Pull>> {
        let list = async || {
            let query = url::form_urlencoded::Serializer::new(String::new())
                .append_pair("state", "open")
                .append_pair(
                    "head",
                    &format!("{}:{head}", self.name().split('/').next().unwrap_or_default()),
                )
                .append_pair("per_page", "100")
                .finish();
            self.send::<Vec<Pull>>(Method::GET, &format!("pulls?{query}"), None).await
        };
        let mut open = list().await?;
        if self.api.was_redirected() && self.repository().await.is_ok() {
            open = list().await?;
        }
        Ok(open.into_iter().find(|pull| pull.head.name == head))
    }

    /// Reads every page: the list cannot be filtered by branch, and the route that takes a branch
    /// may answer with a pull request that was closed long ago.
    async fn find_on_gitea(&self, head: &str) -> Result<Option<Pull>> {
        let ours = |pull: &Pull| pull.head.name == head && pull.head.repo_id == pull.base.repo_id;
        // A server may cap pages below our limit, so only an empty one is surely the last.
        for page in 1..=MOST_PAGES {
            let route = format!("pulls?state=open&limit=50&page={page}");
            let open: Vec<Pull> = self.send(Method::GET, &route, None).await?;
            if open.is_empty() || open.iter().any(ours) {
                return Ok(open.into_iter().find(ours));
            }
        }
        bail!("the list has more than {MOST_PAGES} pages")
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
        let (path, token) = (format!("repos/{}/{route}", self.name()), self.token().await?);
        let sent = self.api.send(method, path.trim_end_matches('/'), &token, body).await;
        sent.map_err(|error| self.without_token(&error))
    }

    /// In case the server has echoed it.
    fn without_token(&self, error: &anyhow::Error) -> anyhow::Error {
        let message = format!("{error:#}");
        let message = match &self.credential {
            Credential::Token(token) => message.replace(token.expose_secret(), "[token]"),
            Credential::App(_) => APP_TOKEN.replace_all(&message, "[token]").into_owned(),
        };
        anyhow!(clip(&message, MAX_ERROR))
    }
}

/// Ends in a comment by which we can tell that nobody has edited it.
fn signed(body: &str) -> String {
    let text = clip(body.replace("\r\n", "\n").trim(), MAX_BODY - 64);
    format!("{text}{SIGNATURE}{} -->", hex::encode(&Sha256::digest(&text)[..8]))
}

/// A token read from a file ends in a newline.
fn plain_token(token: &SecretString) -> Result<SecretString> {
    let token = token.expose_secret().trim();
    ensure!(!token.is_empty(), "the forge's token is empty");
    ensure!(
        token.bytes().all(|byte| byte.is_ascii_graphic()),
        "the forge's token holds a space, a line break or a character outside ASCII"
    );
    Ok(token.into())
}

/// Whether this is `owner/name`, and so two segments of a route.
fn is_full_name(name: &str) -> bool {
    let is_name = |name: &str| {
        !matches!(name, "" | "." | "..")
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

fn clip(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        return text.into();
    }
    text.chars().take(max_chars - 1).chain(['…']).collect()
}
