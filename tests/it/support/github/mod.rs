//! A stand-in for GitHub Enterprise with one private repository, `acme/checks`.
//!
//! The repository is a real bare one, served over smart HTTP. Pull requests are a model in memory
//! that refuses what GitHub refuses.

mod api;
mod git_data;

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use api::{Model, RETRY_AFTER};
use axum::extract::{Query, Request};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::any;
use axum::{Json, Router};
use rcgen::KeyPair;
use serde_json::Value;
use tempfile::TempDir;

use super::git_http::serve_git;
use super::{Site, Workspace, commit_all, git};

static APP_KEY: LazyLock<KeyPair> =
    LazyLock::new(|| KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).unwrap());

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
        git(&repository, &["config", "uploadpack.allowFilter", "true"]);
        let hook = repository.join("hooks/pre-receive");
        std::fs::create_dir_all(repository.join("hooks")).unwrap();
        std::fs::write(&hook, git_data::PRE_RECEIVE).unwrap();
        std::fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();

        let model = Arc::new(Mutex::new(Model::default()));
        model.lock().unwrap().repository = repository;
        let (shared, served) = (model.clone(), root.path().to_owned());
        let api = move |method, uri: Uri, Query(query), headers, body: String| async move {
            let path = uri.path().strip_prefix("/api/v3").unwrap().into();
            let body = serde_json::from_str(&body).unwrap_or_default();
            let call = Call { method, path, query, headers, body };
            let mut model = shared.lock().unwrap();
            model.calls.push(call.clone());
            let old_name = "/repos/acme/checks";
            if model.is_transferred && call.path.starts_with(old_name) {
                let status = if call.method == Method::GET { 301 } else { 307 };
                let to = format!("{}{uri}", model.url).replace(old_name, "/repositories/9");
                return (StatusCode::from_u16(status).unwrap(), [("location", to)]).into_response();
            }
            let (Ok((status, reply)) | Err((status, reply))) = model.answer(&call);
            let mut reply = (StatusCode::from_u16(status).unwrap(), Json(reply)).into_response();
            if status == 403 {
                reply.headers_mut().insert("retry-after", RETRY_AFTER.as_secs().into());
            }
            reply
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

    /// The app's private key, as PEM.
    pub fn app_key() -> String {
        APP_KEY.serialize_pem()
    }

    pub fn make_public(&self) {
        self.model().is_public = true;
    }

    pub fn transfer(&self) {
        self.model().is_transferred = true;
    }

    pub fn set_rules(&self, rules: &[&'static str]) {
        std::fs::write(self.root.path().join("acme/checks.git/rules"), rules.join("\n")).unwrap();
        self.model().rules = rules.into();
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
