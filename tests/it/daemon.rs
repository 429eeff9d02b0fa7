//! `skillwatch serve`, with skills of `http` steps, which need no browser.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use rustix::process::Signal;
use serde_json::Value;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::Semaphore;

use crate::support::{Daemon, Site, Workspace, eventually};

const OWNER: &str = "owner@example.com";
/// An interval starts at once, and this one does not come round again during a test.
const ONCE: &str = "every: 365d";
const OFTEN: &str = "every: 1s";

/// A site with a skill for each of its routes, and a workspace.
struct Service {
    site: Site,
    workspace: Workspace,
    /// What `/scripted` answers, in turn. The last stays.
    script: Arc<Mutex<VecDeque<u16>>>,
    /// `/held` answers once for each permit.
    release: Arc<Semaphore>,
    held: Arc<Mutex<usize>>,
}

#[tokio::test]
async fn monitor_does_not_overlap_with_itself_or_hold_up_another() {
    let service = Service::new().await;
    service.schedule("held", OFTEN).schedule("fine", OFTEN);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.monitor("fine", |monitor| runs(monitor) >= 4).await;
    assert_eq!(service.held(), 1);

    service.release.add_permits(1);
    assert_eq!(runs(&daemon.state("held", "passing").await), 1);
}

#[tokio::test]
async fn pass_on_the_retry_is_flaky_and_alerts_nobody() {
    let service = Service::new().await;
    service.answer(&[503, 200]).schedule("scripted", ONCE);
    let mut daemon = Daemon::start(&service.workspace).await;
    let monitor = daemon.state("scripted", "passing").await;
    assert_eq!((runs(&monitor), &monitor["flaky"]), (1, &1.into()));

    daemon.stop(Signal::TERM).await;
    assert_eq!(service.runs().await, ["schedule failed 0", "retry passed 1"]);
    assert_eq!(service.incidents().await, [""; 0]);
    assert!(service.workspace.mails().is_empty());
}

#[tokio::test]
async fn failure_is_retried_once_and_opens_an_incident() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", ONCE);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    assert_eq!(service.runs().await, ["schedule failed 0", "retry failed 0"]);
    assert_eq!(service.incidents().await, ["scripted open"]);
}

#[tokio::test]
async fn irreversible_skill_is_not_retried() {
    let service = Service::new().await;
    let file = "skills/scripted/contract.yaml";
    let contract = service.workspace.read(file).replace("repeatable", "irreversible");
    service.workspace.write(file, contract);
    service.answer(&[503, 200]).schedule("scripted", ONCE);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    assert_eq!(service.runs().await, ["schedule failed 0"]);
}

#[tokio::test]
async fn outage_mails_once_why_there_is_no_pull_request_and_then_the_recovery() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", OFTEN);
    let daemon = Daemon::start(&service.workspace).await;
    let mail = service.workspace.mail("There is no pull request").await;
    assert_eq!(mail.to, OWNER);
    assert_eq!(mail.subject, "[skillwatch] scripted is failing (outage): not healed");
    for words in ["no change to the skill would mend that", "503", "steps.yaml:2"] {
        assert!(mail.says(words), "{}", mail.text);
    }
    daemon.monitor("scripted", |monitor| runs(monitor) >= 3).await;

    service.answer(&[200]);
    assert_eq!(service.workspace.mail("recovered").await.to, OWNER);
    assert_eq!(service.workspace.mails().len(), 2);
    assert_eq!(service.incidents().await, ["scripted closed"]);
}

#[tokio::test]
async fn status_shows_a_line_a_monitor_with_or_without_the_daemon() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", ONCE).schedule("fine", ONCE);
    let workspace = &service.workspace;
    assert_eq!(workspace.json(&["status"]).await["monitors"][0]["state"], "unknown");

    let mut daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;
    daemon.state("scripted", "failing").await;
    let live = workspace.json(&["status"]).await;
    assert_eq!(live["monitors"][1]["cause"], "outage");
    daemon.stop(Signal::TERM).await;
    assert_eq!(workspace.json(&["status"]).await, live);

    let text = workspace.cli(&["status"]).await.stdout;
    let starts = text.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>());
    assert_eq!(
        starts.map(|words| words.join(" ")).collect::<Vec<_>>(),
        ["MONITOR STATE RUNS FLAKY", "fine passing 1 0", "scripted failing 1 0"]
    );
}

#[tokio::test]
async fn cron_line_runs_and_healthz_answers_and_every_log_line_is_json() {
    let service = Service::new().await;
    service.schedule("fine", "cron: '* * * * * *'");
    let mut daemon = Daemon::start(&service.workspace).await;
    let health = reqwest::get(format!("{}/healthz", daemon.url)).await.unwrap();
    assert_eq!(health.status(), 200);
    let ended = daemon.logged("run ended").await;
    assert_eq!((&ended["span"]["monitor"], &ended["status"]), (&"fine".into(), &"passed".into()));

    daemon.stop(Signal::TERM).await;
    for line in daemon.log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok(), "{line}");
    }
}

#[tokio::test]
async fn logs_are_plain_text_by_default() {
    let service = Service::new().await;
    service.schedule("fine", ONCE);
    let log = std::fs::File::create(service.workspace.path("log")).unwrap();
    let mut serve = service.workspace.command(&["serve", "--listen", "127.0.0.1:0"]);
    let _daemon = serve.stderr(log).spawn().unwrap();
    let line = eventually("a run's line", async || {
        let log = service.workspace.read("log");
        log.lines().find(|line| line.contains("duration_ms")).map(str::to_owned)
    })
    .await;
    assert!(line.contains(r#"INFO check{monitor="fine"}: run ended"#), "{line}");
}

#[tokio::test]
async fn sigterm_lets_the_run_under_way_end_and_exits_with_0() {
    let service = Service::new().await;
    service.schedule("held", OFTEN);
    let mut daemon = Daemon::start(&service.workspace).await;
    eventually("the request", async || (service.held() == 1).then_some(())).await;

    daemon.signal(Signal::TERM);
    daemon.logged("stopping").await;
    service.release.add_permits(1);
    assert!(daemon.exited().await.success());
    assert_eq!(service.runs().await, ["schedule passed 0"]);
}

#[tokio::test]
async fn second_daemon_on_one_state_is_refused() {
    let service = Service::new().await;
    let _first = Daemon::start(&service.workspace).await;
    let second = service.workspace.cli(&["serve", "--listen", "127.0.0.1:0"]).await;
    assert!(second.code == 2 && second.stderr.contains("another"), "{second:?}");
}

#[tokio::test]
async fn bad_skill_and_bad_schedule_are_reported_and_stop_no_other() {
    let service = Service::new().await;
    let workspace = &service.workspace;
    service.schedule("fine", OFTEN).schedule("scripted", OFTEN);
    workspace.write("skills/scripted/steps.yaml", "steps:\n  - clik: { text: Go }\n");
    workspace.write("schedules/bad.yaml", "monitors: [\n");
    let daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;

    assert_eq!(daemon.logged("unknown step `clik`").await["file"], "skills/scripted/steps.yaml");
    assert!(daemon.log().contains("schedules/bad.yaml"));
    assert!(workspace.mail("scripted cannot be run").await.says("did you mean `click`?"));
    let status = workspace.json(&["status"]).await;
    assert_eq!(status["monitors"][1]["state"], "unknown");
    assert_eq!(status["problems"][0]["file"], "schedules/bad.yaml");
    assert!(workspace.cli(&["status"]).await.stdout.contains("schedules/bad.yaml:"));
}

#[tokio::test]
async fn monitor_outlives_a_typing_error_and_is_unknown_after_a_restart() {
    let service = Service::new().await;
    service.schedule("fine", OFTEN);
    let mut daemon = Daemon::start(&service.workspace).await;
    daemon.state("fine", "passing").await;

    service.schedule("fine", "evry: 1s");
    daemon.logged("unknown key `evry`").await;
    let before = runs(&daemon.state("fine", "passing").await);
    daemon.monitor("fine", |monitor| runs(monitor) >= before + 2).await;

    daemon.stop(Signal::TERM).await;
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("fine", "unknown").await;
    service.schedule("fine", OFTEN);
    daemon.state("fine", "passing").await;
}

impl Service {
    async fn new() -> Self {
        let script = Arc::new(Mutex::new(VecDeque::from([200])));
        let (release, held) = (Arc::new(Semaphore::new(0)), Arc::new(Mutex::new(0)));
        let (answers, permits, arrivals) = (script.clone(), release.clone(), held.clone());
        let scripted = move || async move {
            let mut answers = answers.lock().unwrap();
            let code = if answers.len() > 1 { answers.pop_front().unwrap() } else { answers[0] };
            StatusCode::from_u16(code).unwrap()
        };
        let hold = move || async move {
            *arrivals.lock().unwrap() += 1;
            permits.acquire().await.unwrap().forget();
        };
        let routes = Router::new()
            .route("/fine", get("ok"))
            .route("/scripted", get(scripted))
            .route("/held", get(hold));
        let workspace = Workspace::new();
        workspace.write("skillwatch.yaml", "limits: { step: 2m }\n");
        for name in ["fine", "scripted", "held"] {
            workspace.skill(
                name,
                "{ start: '{{ url }}', effects: repeatable, inputs: { url: {} }, \
                   expect: [{ page: status, equals: 200 }] }",
                &format!("steps:\n  - http: {{ url: '{{{{ url }}}}/{name}' }}\n"),
            );
        }
        Self { site: Site::serve(routes).await, workspace, script, release, held }
    }

    /// A monitor of the same name as its skill, in a file of its own.
    fn schedule(&self, name: &str, timing: &str) -> &Self {
        let rest = format!("owner: {OWNER}, inputs: {{ url: '{}' }}", self.site.url);
        let monitor = format!("monitors: [{{ name: {name}, skill: {name}, {timing}, {rest} }}]");
        self.workspace.write(&format!("schedules/{name}.yaml"), monitor);
        self
    }

    fn answer(&self, codes: &[u16]) -> &Self {
        *self.script.lock().unwrap() = codes.iter().copied().collect();
        self
    }

    /// How many requests have reached `/held`.
    fn held(&self) -> usize {
        *self.held.lock().unwrap()
    }

    async fn runs(&self) -> Vec<String> {
        self.rows("SELECT purpose || ' ' || status || ' ' || flaky FROM runs ORDER BY rowid").await
    }

    async fn incidents(&self) -> Vec<String> {
        self.rows("SELECT monitor || iif(closed_at IS NULL, ' open', ' closed') FROM incidents")
            .await
    }

    async fn rows(&self, query: &'static str) -> Vec<String> {
        let file = self.workspace.path(".skillwatch/skillwatch.db");
        let mut database = SqliteConnection::connect(file.to_str().unwrap()).await.unwrap();
        sqlx::query_scalar(query).fetch_all(&mut database).await.unwrap()
    }
}

fn runs(monitor: &Value) -> u64 {
    monitor["runs"].as_u64().unwrap()
}
