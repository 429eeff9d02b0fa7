//! Runs on the browsers of providers, and `compare`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::Html;
use axum::routing::get;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::replay::stage::{Stage, pages};
use crate::support::{Daemon, PROVIDERS, Providers, eventually, free_port, tunnel_to};

const ORDER: &str = "<label>Item <input></label>
    <button onclick='fetch(`/orders`, { method: `POST` }).then(() => document.title = `ordered`)'>Order</button>";
const STEPS: [&str; 2] =
    ["fill: { label: Item, value: Mug }", "click: { role: button, name: Order }"];
const SECRETS: [&str; 2] = [Providers::KEY, Providers::TICKET];

/// Its monitor runs on `far`, which has these keys.
fn with_browser(stage: Stage, providers: &Providers, keys: &str) -> Stage {
    let settings = format!("limits: {{ step: 30s }}\nbrowsers: {{ far: {{ {keys} }} }}");
    let authority = providers.authority.path().to_str().unwrap();
    stage.env("SSL_CERT_FILE", authority).settings(&settings).monitor("browser: far")
}

async fn shop() -> Stage {
    Stage::pages(&[("/", ORDER), ("/orders", "")]).await
}

fn lines(providers: &Providers) -> Vec<String> {
    providers.calls().into_iter().map(|call| call.line).collect()
}

#[tokio::test]
async fn each_provider_runs_a_skill_and_gets_its_browser_back() {
    let providers = Providers::open().await;
    for (name, ..) in PROVIDERS {
        let params = "params: { timeout: 90, region: '007', proxy: { password: { env: PROXY } } }";
        let keys = format!("{}, {params}", providers.keys(name));
        let stage = with_browser(shop().await, &providers, &keys).env("PROXY", "of-the-proxy");
        let stage = stage.env("SKILLWATCH_LOG", "debug");
        let run = stage.run_with("expect: [{ page: title, equals: ordered }]", &STEPS).await;
        run.passed();
        let calls = providers.calls();
        assert_eq!((calls.len(), providers.running(), stage.count("POST")), (2, 0, 1), "{calls:?}");
        let given = ["timeout", "region", "proxy"].map(|key| calls[0].body[key].clone());
        assert_eq!(given, [json!(90), json!("007"), json!({ "password": "of-the-proxy" })]);
        assert!(!calls[0].body.to_string().contains(r#""solveCaptchas":true"#));
        stage.workspace.assert_nowhere(&run.to_string(), &SECRETS);
    }
}

#[tokio::test]
async fn plain_address_gives_each_run_a_context_of_its_own() {
    let providers = Providers::open().await;
    let page =
        "<script>document.title = document.cookie || 'new'; document.cookie = 'seen=1'</script>";
    let stage =
        with_browser(Stage::page(page).await, &providers, "provider: cdp, url: { env: CDP }");
    let stage = stage.env("CDP", &providers.plain_browser().await);
    stage.titled(&[], "new").await;
    let run = stage.again(&[]).await;
    stage.workspace.assert_nowhere(&run.passed().to_string(), &SECRETS);
    assert_eq!(providers.running(), 1);
}

#[tokio::test]
async fn guards_files_and_frames_hold_on_a_remote_browser() {
    let providers = Providers::open().await;
    let page = "<input type=file onchange='files[0].text().then(text => document.title = text)'>
        <a href=/file>Get</a> <a href=$OTHER/>Away</a> <iframe src=/frame></iframe>
        <script>fetch('/orders', { method: 'POST' })</script>";
    let attachment = [("content-disposition", "attachment; filename=a.txt")];
    let site =
        pages(&[("/", page), ("/frame", "<p>Inside")]).route("/file", get((attachment, "four")));
    let stage = with_browser(Stage::serve(site).await, &providers, &providers.keys("kernel"));
    stage.write("skills/test/cv.txt", "hello");
    let steps = [
        "upload: { css: input, file: cv.txt }",
        "download: { text: Get, into: file }",
        "read: { css: p, frame: { css: iframe }, into: inside }",
    ];
    let contract = "forbid: [POST /orders]\nexpect: [{ page: title, equals: hello }, { output: file.size, equals: 4 }]";
    stage.run_with(contract, &steps).await.gave("inside", "Inside");
    assert_eq!(stage.count("POST"), 0);
    stage.run(&["click: { text: Away }"]).await.failed("drift").says("localhost");
    assert_eq!((stage.requests_to("localhost").len(), providers.running()), (0, 0));
}

#[tokio::test]
async fn session_outlives_a_broken_connection() {
    let providers = Providers::open().await;
    let page = "<script>const ask = setInterval(async () => {
        if ((await fetch('/gate')).ok) { clearInterval(ask); document.body.append('Open') } }, 100)</script><p>Wait</p>";
    let (opens, gate) = tokio::sync::watch::channel(404);
    let gate = async move || axum::http::StatusCode::from_u16(*gate.borrow()).unwrap();
    let stage = Stage::serve(pages(&[("/", page)]).route("/gate", get(gate))).await;
    let stage = with_browser(stage, &providers, &providers.keys("browserbase"));
    let cutting = async {
        eventually("the page", async || (stage.count("GET /gate") > 10).then_some(())).await;
        providers.cut_connections();
        opens.send_replace(200);
    };
    let waiting = ["wait: { text: { matches: Open } }"];
    tokio::join!(stage.run(&waiting), cutting).0.passed();
    assert_eq!(
        lines(&providers),
        ["POST /browserbase/v1/sessions", "POST /browserbase/v1/sessions/ID"]
    );
}

#[tokio::test]
async fn browser_is_released_after_a_signal_and_after_a_crash() {
    let providers = Providers::open().await;
    let stage = with_browser(shop().await, &providers, &providers.keys("steel"));
    stage.skill("test", "", "steps: [{ open: '$URL/' }, { wait: { text: Never } }]");
    for (signal, left) in [(Signal::TERM, 0), (Signal::KILL, 1)] {
        let opened = stage.requests().len();
        let mut command = stage.workspace.command(&["run", "--monitor", "test"]);
        let mut run = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        eventually("the page", async || (stage.requests().len() > opened).then_some(())).await;
        let pid = rustix::process::Pid::from_raw(run.id().unwrap().cast_signed()).unwrap();
        rustix::process::kill_process(pid, signal).unwrap();
        run.wait().await.unwrap();
        assert_eq!(providers.running(), left);
    }
    std::fs::remove_dir_all(stage.workspace.path("schedules")).unwrap();
    let _daemon = Daemon::start(&stage.workspace).await;
    eventually("the release", async || (providers.running() == 0).then_some(())).await;
}

#[tokio::test]
async fn missing_key_stops_the_daemon_and_a_wrong_one_is_named() {
    let providers = Providers::open().await;
    let keys = format!("provider: steel, url: '{}steel'", providers.url);
    let stage = with_browser(shop().await, &providers, &keys).env("STEEL_API_KEY", "");
    let served = stage.workspace.cli(&Daemon::ARGUMENTS).await;
    assert!(served.code == 2 && served.stderr.contains("STEEL_API_KEY"), "{served:#?}");
    let run = stage.env("STEEL_API_KEY", "wrong").run(&STEPS).await;
    assert_eq!((run.code, &run.json["cause"]), (3, &json!("infra")), "{run}");
    run.says("check its key");
}

#[tokio::test]
async fn failed_create_is_infra_is_not_repeated_and_the_next_browser_takes_over() {
    let providers = Providers::open().await;
    providers.refuse(503);
    let stage = with_browser(shop().await, &providers, &providers.keys("anchor"));
    stage.skill("test", "", "steps: [{ open: '$URL/' }]");
    let monitors = "defaults: { skill: test, every: 365d }
monitors: [{ name: alone, browser: far }, { name: listed, browser: [far, local] }]";
    stage.write("schedules/test.yaml", monitors);
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("listed", "passing").await;
    daemon.monitor("alone", |it| it["cause"] == "infra" && it["state"] == "unknown").await;
    assert_eq!(lines(&providers), ["POST /anchor/v1/sessions"; 2]);
    stage.workspace.assert_nowhere(&daemon.log(), &SECRETS);
}

/// It turns away its first visitor.
async fn walled() -> Stage {
    let turn = Arc::new(AtomicUsize::new(0));
    let first_only = async move || match turn.fetch_add(1, Ordering::Relaxed) {
        0 => Html("<h1>Verify that you are human</h1>"),
        _ => Html("<h1>Shop</h1>"),
    };
    Stage::serve(axum::Router::new().route("/", get(first_only))).await
}

#[tokio::test]
async fn blocked_run_moves_on_to_the_next_browser() {
    let providers = Providers::open().await;
    let stage = with_browser(walled().await, &providers, &providers.keys("hyperbrowser"));
    let stage = stage.monitor("browser: [local, far], retries: 0");
    stage.skill("test", "", "steps: [{ open: '$URL/' }, { wait: { text: Shop }, timeout: 3s }]");
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "passing").await;
    let runs = daemon.get("/runs").await["runs"].take();
    let how = |run: &Value| json!([run["browser"], run["cause"]]);
    assert_eq!([how(&runs[1]), how(&runs[0])], [json!(["local", "blocked"]), json!(["far", null])]);
}

#[tokio::test]
async fn compare_gives_rates_and_causes_by_skill_and_by_tag() {
    let providers = Providers::open().await;
    let stage = with_browser(walled().await, &providers, &providers.keys("kernel"));
    let stage = stage.monitor("tags: [shops]");
    stage.skill("test", "", "steps: [{ open: '$URL/' }, { wait: { text: Shop }, timeout: 3s }]");
    let compare = ["compare", "test", "--browsers", "local,far", "--attempts"];
    let ran = stage.workspace.cli(&[&compare[..], &["2", "--json"]].concat()).await;
    assert!(ran.stderr.contains("[4/4] test on local: passed"), "{ran:#?}");
    let table = ran.json();
    let figures = |row: &Value| json!([row["name"], row["browser"], row["rate"], row["causes"]]);
    assert_eq!(figures(&table["skills"][0]), json!(["test", "local", 0.5, { "blocked": 1 }]));
    assert_eq!(figures(&table["tags"][1]), json!(["shops", "far", 1.0, {}]));
    let markdown = stage.workspace.cli(&[&compare[..], &["1", "--markdown"]].concat()).await.stdout;
    assert!(markdown.contains("| test | far | 1 of 1 | 100% | 21 to 100% |"), "{markdown}");
    assert_eq!(providers.running(), 0);

    stage.skill("test", "effects: irreversible", "steps: [{ open: '$URL/' }]");
    let refused = stage.workspace.cli(&[&compare[..], &["1"]].concat()).await;
    assert!(refused.code == 2 && refused.stderr.contains("irreversible"), "{refused:#?}");
}

#[tokio::test]
async fn browser_is_reached_through_an_egress_proxy() {
    let providers = Providers::open().await;
    let mut address = url::Url::parse(&providers.plain_browser().await).unwrap();
    // Nothing listens there, so only the proxy can reach it.
    address.set_port(Some(free_port())).unwrap();
    let stage = with_browser(shop().await, &providers, "provider: cdp, url: { env: CDP }");
    let stage =
        stage.env("CDP", address.as_str()).env("HTTPS_PROXY", &tunnel_to(&providers.url).await);
    stage.titled(&STEPS, "ordered").await;
}
