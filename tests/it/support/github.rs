//! A stand-in for GitHub Enterprise with one private repository, `acme/checks`.
//!
//! The repository is a real bare one, served over smart HTTP. Pull requests are a model in memory
//! that refuses what GitHub refuses.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Query, Request};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::any;
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::git_http::serve_git;
use super::{Site, Workspace, commit_all, git};

pub struct Github {
    site: Site,
    model: Arc<Mutex<Model>>,
    root: TempDir,
}

#[derive(Clone, Debug, Default)]
pub struct Pull {
    pub number: usize,
    pub url: String,
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
    pub closed: bool,
    pub merged: bool,
    pub reviewers: Vec<String>,
    pub teams: Vec<String>,
    pub labels: Vec<String>,
    pub comments: Vec<String>,
}

/// A request to the REST API.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: Method,
    /// Below the API's root.
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    /// Null if there was none.
    pub body: Value,
}

/// Git keeps working through all but the first.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    AllDown,
    ApiDown,
    ListRateLimited,
    /// The pull request is made, and the client gets a 502.
    CreateReplyLost,
}

#[derive(Default)]
struct Model {
    url: String,
    repository: PathBuf,
    pulls: Vec<Pull>,
    calls: Vec<Call>,
    fault: Option<Fault>,
}

/// Either way, a status and a body.
type Answer = Result<(u16, Value), (u16, Value)>;

impl Github {
    pub const TOKEN: &str = "token-of-the-stand-in-4f9c2e71";
    pub const APP: u64 = 4711;
    /// The only person who can be asked for a review.
    pub const COLLABORATOR: &str = "octo-owner";

    /// Starts with these files on `main`.
    pub async fn start(files: &Workspace) -> Self {
        let root = tempfile::tempdir().unwrap();
        let repository = root.path().join("acme/checks.git");
        commit_all(files);
        git(files.root(), &["clone", "--bare", ".", repository.to_str().unwrap()]);

        let model = Arc::new(Mutex::new(Model { repository, ..Model::default() }));
        let (shared, served) = (model.clone(), root.path().to_owned());
        let api = move |method, uri: Uri, Query(query), headers, body: String| async move {
            let path = uri.path().strip_prefix("/api/v3").unwrap().into();
            let body = serde_json::from_str(&body).unwrap_or_default();
            let call = Call { method, path, query, headers, body };
            let mut model = shared.lock().unwrap();
            model.calls.push(call.clone());
            let (Ok((status, reply)) | Err((status, reply))) = model.answer(&call);
            (StatusCode::from_u16(status).unwrap(), Json(reply))
        };
        let shared = model.clone();
        let git = move |request: Request| async move {
            if shared.lock().unwrap().fault == Some(Fault::AllDown) {
                return StatusCode::SERVICE_UNAVAILABLE.into_response();
            }
            serve_git(&served, Self::TOKEN, request).await
        };
        let site =
            Site::serve(Router::new().route("/api/v3/{*path}", any(api)).fallback(git)).await;
        model.lock().unwrap().url = site.url.clone();
        Self { site, model, root }
    }

    pub fn clone_url(&self) -> String {
        format!("{}/acme/checks.git", self.site.url)
    }

    pub fn api_url(&self) -> String {
        format!("{}/api/v3", self.site.url)
    }

    pub fn pulls(&self) -> Vec<Pull> {
        self.model().pulls.clone()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.model().calls.clone()
    }

    pub fn set_fault(&self, fault: Option<Fault>) {
        self.model().fault = fault;
    }

    /// Runs git in the bare repository.
    pub fn git(&self, args: &[&str]) -> String {
        git(&self.root.path().join("acme/checks.git"), args)
    }

    /// A person changes a branch. Gives their commit.
    pub fn push(&self, branch: &str, change: impl FnOnce(&Workspace)) -> String {
        let clone = Workspace::new();
        self.git(&["clone", "--branch", branch, ".", clone.root().to_str().unwrap()]);
        change(&clone);
        git(clone.root(), &["add", "."]);
        git(clone.root(), &["commit", "--message=A person's change"]);
        git(clone.root(), &["push"]);
        git(clone.root(), &["rev-parse", "HEAD"])
    }

    /// A person amends the branch's commit, which keeps its author. Gives the new one.
    pub fn amend(&self, branch: &str) -> String {
        let clone = Workspace::new();
        self.git(&["clone", "--branch", branch, ".", clone.root().to_str().unwrap()]);
        git(clone.root(), &["commit", "--amend", "--message=A person's words"]);
        git(clone.root(), &["push", "--force"]);
        git(clone.root(), &["rev-parse", "HEAD"])
    }

    /// A person squashes and merges, so the branch's commit never becomes part of the base.
    pub fn merge(&self, number: usize) {
        let mut model = self.model();
        let pull = &mut model.pulls[number - 1];
        self.push(&pull.base, |clone| {
            git(clone.root(), &["merge", "--squash", &format!("origin/{}", pull.head)]);
        });
        (pull.closed, pull.merged) = (true, true);
    }

    /// A person closes it without a merge.
    pub fn close(&self, number: usize) {
        self.model().pulls[number - 1].closed = true;
    }

    fn model(&self) -> MutexGuard<'_, Model> {
        self.model.lock().unwrap()
    }
}

impl Model {
    fn answer(&mut self, call: &Call) -> Answer {
        if matches!(self.fault, Some(Fault::ApiDown | Fault::AllDown)) {
            return Err(refusal(503, "No server is currently available to service your request."));
        }
        if !call.headers.contains_key(header::USER_AGENT) {
            return Err(refusal(403, "Request forbidden by administrative rules."));
        }
        if call.path.contains("/installation") {
            return as_an_app(call);
        }
        let bearer = format!("Bearer {}", Github::TOKEN);
        if call.headers.get(header::AUTHORIZATION).is_none_or(|given| *given != bearer) {
            return Err(refusal(401, "Bad credentials"));
        }
        let route = call.path.strip_prefix("/repos/acme/checks/").ok_or_else(not_found)?;
        match (call.method.as_str(), &route.split('/').collect::<Vec<_>>()[..]) {
            ("GET", ["pulls"]) => self.list(&call.query),
            ("POST", ["pulls"]) => self.create(&call.body),
            ("GET", ["pulls", number]) => Ok((200, self.pull(number)?.in_full())),
            ("PATCH", ["pulls", number]) => self.pull(number)?.edit(&call.body),
            ("POST", ["pulls", number, "requested_reviewers"]) => {
                self.pull(number)?.ask(&call.body)
            }
            ("POST", ["issues", number, "labels"]) => {
                self.pull(number)?.labels.extend(words(&call.body["labels"]));
                Ok((200, json!([])))
            }
            ("POST", ["issues", number, "comments"]) => {
                let comment = text(&call.body, "body")?;
                self.pull(number)?.comments.push(comment);
                Ok((201, json!({ "id": self.calls.len(), "body": call.body["body"] })))
            }
            _ => Err(not_found()),
        }
    }

    fn pull(&mut self, number: &str) -> Result<&mut Pull, (u16, Value)> {
        self.pulls.iter_mut().find(|pull| pull.number.to_string() == number).ok_or_else(not_found)
    }

    fn list(&self, query: &HashMap<String, String>) -> Answer {
        if self.fault == Some(Fault::ListRateLimited) {
            return Err(refusal(403, "You have exceeded a secondary rate limit."));
        }
        let state = query.get("state").map_or("open", String::as_str);
        // A `head` without its owner is ignored.
        let head = query.get("head").and_then(|head| head.split_once(':'));
        let pulls = (self.pulls.iter().rev())
            .filter(|pull| state == "all" || state == pull.state())
            .filter(|pull| head.is_none_or(|head| head == ("acme", &pull.head)));
        Ok((200, pulls.map(Pull::in_list).collect()))
    }

    fn create(&mut self, fields: &Value) -> Answer {
        let (head, base) = (text(fields, "head")?, text(fields, "base")?);
        let head = head.trim_start_matches("acme:").to_owned();
        for branch in [&head, &base] {
            if git(&self.repository, &["branch", "--list", branch]).is_empty() {
                return Err(invalid(&format!("There is no branch {branch}")));
            }
        }
        if self.pulls.iter().any(|pull| !pull.closed && pull.head == head && pull.base == base) {
            return Err(invalid(&format!("A pull request already exists for acme:{head}.")));
        }
        if git(&self.repository, &["rev-list", &format!("{base}..{head}")]).is_empty() {
            return Err(invalid(&format!("No commits between {base} and {head}")));
        }
        let number = self.pulls.len() + 1;
        let url = format!("{}/acme/checks/pull/{number}", self.url);
        let title = text(fields, "title")?;
        let mut pull = Pull { number, url, head, base, title, ..Pull::default() };
        let (_, created) = pull.edit(fields)?;
        self.pulls.push(pull);
        if self.fault == Some(Fault::CreateReplyLost) {
            return Err(refusal(502, "Server Error"));
        }
        Ok((201, created))
    }
}

impl Pull {
    fn edit(&mut self, fields: &Value) -> Answer {
        if fields["body"].as_str().is_some_and(|body| body.chars().count() > 65_536) {
            return Err(invalid("body is too long (maximum is 65536 characters)"));
        }
        for (name, field) in
            [("title", &mut self.title), ("body", &mut self.body), ("base", &mut self.base)]
        {
            if let Some(value) = fields[name].as_str() {
                *field = value.into();
            }
        }
        if let Some(state) = fields["state"].as_str() {
            self.closed = self.merged || state == "closed";
        }
        Ok((200, self.in_full()))
    }

    fn ask(&mut self, fields: &Value) -> Answer {
        for login in fields["reviewers"].as_array().into_iter().flatten() {
            if login != Github::COLLABORATOR {
                return Err(refusal(422, "Reviews may only be requested from collaborators."));
            }
            self.reviewers = vec![Github::COLLABORATOR.into()];
        }
        self.teams.extend(words(&fields["team_reviewers"]));
        Ok((201, self.in_list()))
    }

    fn state(&self) -> &str {
        if self.closed { "closed" } else { "open" }
    }

    /// As on GitHub, this form has no `merged`.
    fn in_list(&self) -> Value {
        let branch = |name: &str| json!({ "ref": name, "label": format!("acme:{name}") });
        json!({
            "number": self.number,
            "html_url": self.url,
            "state": self.state(),
            "title": self.title,
            "body": Some(&self.body).filter(|body| !body.is_empty()),
            "merged_at": self.merged.then_some("2026-01-01T00:00:00Z"),
            "head": branch(&self.head),
            "base": branch(&self.base),
        })
    }

    fn in_full(&self) -> Value {
        let mut pull = self.in_list();
        pull["merged"] = self.merged.into();
        pull
    }
}

/// An app's JWT gets it the token. Its claims are checked, and its signature is not.
fn as_an_app(call: &Call) -> Answer {
    let claims = || {
        let jwt = call.headers.get(header::AUTHORIZATION)?.to_str().ok()?;
        let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1)?).ok()?;
        serde_json::from_slice::<Value>(&claims).ok()
    };
    let (claims, now) = (claims().unwrap_or_default(), chrono::Utc::now());
    let lasts = claims["exp"].as_i64().unwrap_or_default() - now.timestamp();
    if claims["iss"].to_string().trim_matches('"').parse() != Ok(Github::APP)
        || !(1..=600).contains(&lasts)
    {
        return Err(refusal(401, "A JSON web token could not be decoded"));
    }
    let expires_at = (now + chrono::TimeDelta::hours(1)).to_rfc3339();
    match (call.method.as_str(), call.path.as_str()) {
        ("GET", "/repos/acme/checks/installation") => Ok((200, json!({ "id": 7 }))),
        ("POST", "/app/installations/7/access_tokens") => Ok((
            201,
            json!({ "token": Github::TOKEN, "expires_at": expires_at, "permissions": {} }),
        )),
        _ => Err(not_found()),
    }
}

fn words(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap_or_default()
}

fn text(fields: &Value, name: &str) -> Result<String, (u16, Value)> {
    fields[name].as_str().map(String::from).ok_or_else(|| invalid(&format!("{name} is missing")))
}

fn refusal(status: u16, message: &str) -> (u16, Value) {
    (status, json!({ "message": message, "documentation_url": "https://docs.github.com/rest" }))
}

fn not_found() -> (u16, Value) {
    refusal(404, "Not Found")
}

fn invalid(reason: &str) -> (u16, Value) {
    let (status, mut body) = refusal(422, "Validation Failed");
    body["errors"] = json!([{ "resource": "PullRequest", "code": "custom", "message": reason }]);
    (status, body)
}
