//! A patch that the healer is unsure of: its question, and what follows from a yes or a no.

mod command;
mod daemon;
mod pages;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::Method;
use axum::response::Html;
use serde_json::Value;

use crate::support::{Daemon, OWNER, Site, Workspace};

const STEPS_FILE: &str = "skills/order/steps.yaml";
const STEPS: &str = r##"steps:
  - open: "{{ base_url }}/"
  - click: { css: "#send" }
"##;
const CONTRACT: &str = r#"
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: { default: BASE_URL } }
expect: [{ page: text, contains: Thank you }]
"#;
const ASKS: &str = "a suggested fix needs your approval";

/// It answers each path with the page that it was given for it, and keeps the paths of writes.
struct Shop {
    site: Site,
    pages: Arc<Mutex<HashMap<&'static str, String>>>,
    writes: Arc<Mutex<Vec<String>>>,
}

impl Shop {
    async fn open() -> Self {
        let pages = Arc::new(Mutex::new(HashMap::new()));
        let writes = Arc::new(Mutex::new(Vec::new()));
        let (shown, kept) = (pages.clone(), writes.clone());
        let answer = move |request: Request| async move {
            let path = request.uri().path();
            kept.lock().unwrap().extend((request.method() == Method::POST).then(|| path.into()));
            let page = shown.lock().unwrap().get(path).cloned();
            let page = page.unwrap_or_else(|| "<p>Thank you</p>".to_owned());
            Html(format!("<!doctype html><meta charset=utf-8><h1>Mugs</h1>{page}"))
        };
        let shop = Self { site: Site::serve(Router::new().fallback(answer)).await, pages, writes };
        shop.go_back();
        shop
    }

    fn show(&self, path: &'static str, page: impl Into<String>) {
        self.pages.lock().unwrap().insert(path, page.into());
    }

    fn go_back(&self) {
        self.show("/", form("/orders", "send", "Place order"));
    }

    /// The button gets other words and posts to another address.
    fn redesign(&self) {
        self.show("/", form("/purchases", "buy", "Place purchase"));
    }

    /// The button only gets another id, but now the contract also passes without it.
    fn thank_too_soon(&self) {
        self.show("/", form("/orders", "submit-order", "Place order") + "<p>Thank you</p>");
    }

    fn writes_to(&self, path: &str) -> usize {
        self.writes.lock().unwrap().iter().filter(|it| *it == path).count()
    }

    /// With a monitor, `order`, that runs once and then only when it is asked to.
    fn files(&self) -> Workspace {
        let files = Workspace::new().with_env("SUDO_USER", "").with_env("USER", "ada");
        files.skill("order", &CONTRACT.replace("BASE_URL", &self.site.url), STEPS);
        files.write("skillwatch.yaml", "limits: { step: 2s }\n");
        schedule(&files, "{ name: order }");
        files
    }

    /// A daemon whose monitor has passed, and then met the redesign. Gives the suggestion's id too.
    async fn asking(&self, files: &Workspace) -> (Daemon, String) {
        let daemon = passing(files).await;
        self.redesign();
        run(&daemon).await;
        let id = waiting(&daemon).await["id"].as_str().unwrap().to_owned();
        (daemon, id)
    }
}

fn form(action: &str, id: &str, words: &str) -> String {
    format!("<form method=post action={action}><button id={id}>{words}</button></form>")
}

fn schedule(files: &Workspace, monitors: &str) {
    let defaults = format!("skill: order, every: 365d, retries: 0, owner: {OWNER}");
    files
        .write("schedules/all.yaml", format!("defaults: {{ {defaults} }}\nmonitors: [{monitors}]"));
}

fn add_settings(files: &Workspace, more: &str) {
    files.write("skillwatch.yaml", files.read("skillwatch.yaml") + more);
}

async fn passing(files: &Workspace) -> Daemon {
    let daemon = Daemon::start(files).await;
    daemon.state("order", "passing").await;
    daemon
}

async fn run(daemon: &Daemon) -> Value {
    daemon.post("/monitors/order/run?wait=true").await.1
}

async fn waiting(daemon: &Daemon) -> Value {
    let is_asking = |it: &Value| it["state"] == "failing" && it["suggestion"].is_object();
    daemon.monitor("order", is_asking).await["suggestion"].take()
}

fn mails_with(files: &Workspace, words: &str) -> usize {
    files.mails().iter().filter(|mail| mail.says(words)).count()
}
