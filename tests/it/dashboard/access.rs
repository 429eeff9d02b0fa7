//! Who may ask, and from where.

use reqwest::{Client, Method};
use serde_json::json;

use crate::replay::stage::Stage;
use crate::support::{Daemon, ONCE, Service, Workspace};

const TOKEN: &str = "token-of-the-dashboard-71b0";
const PRIVATE: [&str; 7] = [
    "/",
    "/runs",
    "/skills",
    "/metrics",
    "/api/v1/monitors",
    "/api/v1/fleet/events",
    "/api/v1/runs/1/files/0.jpg",
];

async fn status(daemon: &Daemon, method: Method, path: &str, headers: &[(&str, &str)]) -> u16 {
    let request = Client::new().request(method, format!("{}{path}", daemon.url));
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    request.send().await.unwrap().status().as_u16()
}

async fn serve(settings: &str) -> (Daemon, Workspace) {
    let workspace = Workspace::new();
    (Daemon::start(workspace.write("skillwatch.yaml", settings)).await, workspace)
}

#[tokio::test]
async fn open_address_is_refused_without_a_sound_token() {
    let workspace = Workspace::new();
    for (settings, words) in [
        ("", "set `dashboard.token` or `dashboard.proxy`"),
        ("dashboard: { token: short }", "16 characters"),
        ("dashboard: { proxy: { header: X-User, from: 0.0.0.0/0 } }", "anybody could"),
    ] {
        let ran = workspace
            .write("skillwatch.yaml", settings)
            .cli(&["serve", "--listen", "0.0.0.0:0"])
            .await;
        assert!(ran.code == 2 && ran.stderr.contains(words), "{ran:#?}");
    }
}

#[tokio::test]
async fn token_guards_all_but_the_health_routes_and_signs_a_browser_in() {
    let (daemon, _workspace) = serve(&format!("dashboard: {{ token: {TOKEN} }}")).await;
    let forged = [("authorization", "Bearer guess"), ("cookie", "skillwatch=99999999999-00.00")];
    for path in PRIVATE {
        assert_eq!(status(&daemon, Method::GET, path, &forged).await, 401, "{path}");
    }
    assert_eq!(status(&daemon, Method::POST, "/api/v1/learn", &[]).await, 401);
    assert_eq!(status(&daemon, Method::GET, "/healthz", &[]).await, 200);
    let bearer = [("authorization", &format!("Bearer {TOKEN}")[..])];
    assert_eq!(status(&daemon, Method::GET, "/metrics", &bearer).await, 200);

    let right = format!("fill: {{ label: Token, value: {TOKEN} }}");
    let steps = [
        "fill: { label: Token, value: guess }",
        "press: Enter",
        "wait: { text: That is not the token. }",
        &right,
        "press: Enter",
        "wait: { role: searchbox }",
        "read: { css: h1, into: heading }",
    ];
    assert_eq!(daemon.visit("/skills", &steps).await, json!({ "heading": "Library" }));
    assert!(!daemon.log().contains(TOKEN));
}

#[tokio::test]
async fn proxy_vouches_only_from_its_own_address() {
    for (from, expected) in [("127.0.0.1", 200), ("10.0.0.7", 403)] {
        let (daemon, _workspace) =
            serve(&format!("dashboard: {{ proxy: {{ header: X-User, from: {from} }} }}")).await;
        assert_eq!(status(&daemon, Method::GET, "/", &[("x-user", "owner")]).await, expected);
        assert_eq!(status(&daemon, Method::GET, "/", &[]).await, 403);
    }
}

#[tokio::test]
async fn other_names_and_other_sites_are_turned_away_on_loopback() {
    let service = Service::new().await;
    let daemon = Daemon::start(&service.schedule("fine", ONCE).workspace).await;
    daemon.state("fine", "passing").await;
    assert_eq!(status(&daemon, Method::GET, "/", &[("host", "rebound.test")]).await, 403);
    let pause = "/api/v1/monitors/fine/pause";
    for origin in ["http://other.test", "null", "http://127.0.0.1:1"] {
        assert_eq!(status(&daemon, Method::POST, pause, &[("origin", origin)]).await, 403);
    }

    let url = &daemon.url;
    let page = format!(
        "<form method=post action={url}/monitors/fine/pause><button>Win</button></form><script>
        new WebSocket('{url}/api/v1/browsers/fine?mode=run'.replace('http', 'ws')).onerror = () =>
            fetch('{url}{pause}', {{ method: 'POST', mode: 'no-cors' }}).catch(() => 0).then(() => document.body.append('Tried'))</script>"
    );
    let steps = ["wait: { text: { matches: Tried } }", "click: { text: Win }"];
    let expect = "expect: [{ page: status, equals: 403 }, { page: text, contains: another site }]";
    Stage::page(&page).await.run_with(expect, &steps).await.passed();
    assert_eq!(daemon.state("fine", "passing").await["runs"], 1);
}
