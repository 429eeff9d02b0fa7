//! A site, a workspace and one skill, so that a test is a page, some steps and an expectation.
//!
//! In pages and files, `$URL` is the site on 127.0.0.1 and `$OTHER` the same server as `localhost`,
//! which a browser takes for another site. A step is the inside of a YAML flow mapping.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::middleware::{self, Next};
use axum::response::Html;
use axum::routing::{MethodRouter, any};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::support::Workspace;

pub const BOTH_HOSTS: &str = "hosts: [127.0.0.1, localhost]";

const CONTRACT: [&str; 4] = [
    "goal: Exercise the page.",
    "start: $URL/",
    "effects: repeatable",
    "expect: [{ page: url, matches: . }]",
];

pub struct Stage {
    pub url: String,
    pub port: u16,
    pub workspace: Workspace,
    router: Router,
    requests: Arc<Mutex<Vec<Seen>>>,
    servers: JoinSet<()>,
    contract: String,
    monitored: bool,
}

/// A request that reached the site.
#[derive(Clone, Debug)]
pub struct Seen {
    pub host: String,
    /// As in `POST /orders?id=1`.
    pub line: String,
    pub headers: HeaderMap,
}

/// What `run --json` said.
pub struct Run {
    pub code: i32,
    pub json: Value,
    pub stderr: String,
}

/// Serves each page at its path, to any method.
pub fn pages(pages: &[(&str, &str)]) -> Router {
    pages.iter().fold(Router::new(), |router, &(path, html)| {
        let html = format!("<!doctype html>{html}");
        let page = async move |headers: HeaderMap| Html(addressed(&html, port_of(&headers)));
        router.route(path, any(page))
    })
}

/// Answers any method after a delay, to any origin.
pub fn late(ms: u64, content_type: &'static str, body: &'static str) -> MethodRouter {
    any(async move || {
        tokio::time::sleep(Duration::from_millis(ms)).await;
        ([("content-type", content_type), ("access-control-allow-origin", "*")], body)
    })
}

/// A contract's `expect` for the page's text, as in `contains: Saved`.
pub fn text(tests: &[&str]) -> String {
    let checks: Vec<_> = tests.iter().map(|test| format!("{{ page: text, {test} }}")).collect();
    format!("expect: [{}]", checks.join(", "))
}

/// Fills in `$URL`, `$OTHER` and `$PORT`.
pub fn addressed(text: &str, port: u16) -> String {
    text.replace("$URL", "http://127.0.0.1:$PORT")
        .replace("$OTHER", "http://localhost:$PORT")
        .replace("$PORT", &port.to_string())
}

pub fn port_of(headers: &HeaderMap) -> u16 {
    header(headers, "host").rsplit(':').next().unwrap().parse().unwrap()
}

pub fn header(headers: &HeaderMap, name: &str) -> String {
    headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
}

/// The steps as a YAML list.
pub fn list(steps: &[&str]) -> String {
    steps.iter().map(|step| format!("  - {{ {step} }}\n")).collect()
}

impl Stage {
    pub async fn page(html: &str) -> Self {
        Self::serve(pages(&[("/", html)])).await
    }

    pub async fn pages(site: &[(&str, &str)]) -> Self {
        Self::serve(pages(site)).await
    }

    pub async fn serve(router: Router) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let record = move |request: Request, next: Next| {
            let headers = request.headers().clone();
            let host = header(&headers, "host").split(':').next().unwrap().to_owned();
            let line = format!("{} {}", request.method(), request.uri());
            log.lock().unwrap().push(Seen { host, line, headers });
            next.run(request)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut stage = Self {
            url: addressed("$URL", port),
            port,
            workspace: Workspace::new(),
            router: router.layer(middleware::from_fn(record)),
            requests,
            servers: JoinSet::new(),
            contract: String::new(),
            monitored: false,
        };
        stage.listen(listener);
        // Generous, because it only ends steps that were meant to pass.
        stage.settings("limits: { step: 30s }")
    }

    /// Serves the site on 127.0.0.2 as well.
    pub async fn with_third_host(mut self) -> Self {
        self.listen(TcpListener::bind(("127.0.0.2", self.port)).await.unwrap());
        self
    }

    fn listen(&mut self, listener: TcpListener) {
        let router = self.router.clone();
        self.servers.spawn(async { axum::serve(listener, router).await.unwrap() });
    }

    /// Adds keys to the contract, in place of the usual ones of the same name.
    pub fn contract(mut self, yaml: &str) -> Self {
        self.contract += &format!("{yaml}\n");
        self
    }

    pub fn settings(self, yaml: &str) -> Self {
        self.write("skillwatch.yaml", yaml);
        self
    }

    /// For page checks that are meant to fail, which retry until the step limit.
    pub fn impatient(self) -> Self {
        self.settings("limits: { step: 3s }")
    }

    /// From now on the skill runs as a monitor with these keys.
    pub fn monitor(mut self, keys: &str) -> Self {
        let monitor = format!("name: test, skill: test, every: 1h, {keys}");
        self.write("schedules/test.yaml", &format!("monitors:\n{}", list(&[&monitor])));
        self.monitored = true;
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.workspace = self.workspace.with_env(name, value);
        self
    }

    pub fn write(&self, file: &str, text: &str) {
        self.workspace.write(file, addressed(text, self.port));
    }

    /// Writes a skill whose contract has the usual keys besides these.
    pub fn skill(&self, name: &str, contract: &str, steps: &str) {
        let given = |usual: &str| {
            let key = usual.split_inclusive(':').next().unwrap();
            contract.lines().any(|line| line.starts_with(key))
        };
        let usual: Vec<_> = CONTRACT.into_iter().filter(|usual| !given(usual)).collect();
        let contract = format!("{}\n{contract}\n", usual.join("\n"));
        self.write(&format!("skills/{name}/contract.yaml"), &contract);
        self.write(&format!("skills/{name}/steps.yaml"), steps);
    }

    /// Opens `/` as step 1, then takes the steps.
    pub async fn run(&self, steps: &[&str]) -> Run {
        self.run_with("", steps).await
    }

    /// Like `run`, with more keys in the contract.
    pub async fn run_with(&self, contract: &str, steps: &[&str]) -> Run {
        let steps = [&["open: '$URL/', timeout: 30s"], steps].concat();
        self.run_file(contract, &format!("steps:\n{}", list(&steps))).await
    }

    /// Takes these steps alone.
    pub async fn run_only(&self, steps: &[&str]) -> Run {
        self.run_file("", &format!("steps:\n{}", list(steps))).await
    }

    pub async fn run_file(&self, contract: &str, steps: &str) -> Run {
        self.skill("test", &format!("{}{contract}", self.contract), steps);
        self.again(&[]).await
    }

    /// Runs the skill as it was last written.
    pub async fn again(&self, flags: &[&str]) -> Run {
        let what: &[&str] = if self.monitored { &["--monitor", "test"] } else { &["test"] };
        self.cli(&[what, flags].concat()).await
    }

    pub async fn cli(&self, args: &[&str]) -> Run {
        let ran = self.workspace.cli(&[&["run", "--json"], args].concat()).await;
        Run { code: ran.code, json: ran.json(), stderr: ran.stderr }
    }

    /// The steps pass and leave the page with this title, which is where pages here report.
    pub async fn titled(&self, steps: &[&str], title: &str) {
        let expect = format!("expect: [{{ page: title, equals: {} }}]", json!(title));
        self.run_with(&expect, steps).await.passed();
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.requests.lock().unwrap().clone()
    }

    pub fn forget_requests(&self) {
        self.requests.lock().unwrap().clear();
    }

    /// How many requests began like this, as in `POST /orders`.
    pub fn count(&self, start: &str) -> usize {
        self.requests().iter().filter(|seen| seen.line.starts_with(start)).count()
    }

    pub fn requests_to(&self, host: &str) -> Vec<String> {
        self.requests().into_iter().filter(|seen| seen.host == host).map(|seen| seen.line).collect()
    }

    /// A file that a run names.
    pub fn file(&self, path: &Value) -> PathBuf {
        self.workspace.path(path.as_str().expect("a path"))
    }

    pub fn trace(&self, run: &Run) -> String {
        std::fs::read_to_string(self.file(&run.json["trace"])).unwrap()
    }
}

impl Run {
    #[track_caller]
    pub fn passed(&self) -> &Self {
        assert!(self.code == 0 && self.json["status"] == "passed", "{self}");
        self
    }

    #[track_caller]
    pub fn failed(&self, cause: &str) -> &Self {
        let failed = self.code == 1 && self.json["status"] == "failed";
        assert!(failed && self.json["cause"] == cause, "wanted {cause}: {self}");
        self
    }

    /// For failures whose cause is beside the point.
    #[track_caller]
    pub fn did_not_pass(&self) -> &Self {
        assert!(self.code != 0 && self.json["status"] != "passed", "{self}");
        self
    }

    /// The files were refused.
    #[track_caller]
    pub fn invalid(&self) -> &Self {
        assert_eq!(self.code, 2, "{self}");
        self
    }

    #[track_caller]
    pub fn at_step(&self, number: u64) -> &Self {
        assert_eq!(self.json["step"]["number"], number, "{self}");
        self
    }

    /// The explanation has these words, in any case.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let parts = ["message", "expected", "actual", "problems"];
        let said = parts.map(|part| self.json[part].to_string()).concat().to_lowercase();
        assert!(said.contains(&words.to_lowercase()), "wanted {words:?}: {self}");
        self
    }

    /// It passed, with this output.
    #[track_caller]
    pub fn gave(&self, name: &str, value: impl Into<Value>) -> &Self {
        assert_eq!(self.passed().json["outputs"][name], value.into(), "{name}: {self}");
        self
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "exit {}\n{:#}\n{}", self.code, self.json, self.stderr)
    }
}
