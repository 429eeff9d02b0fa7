//! `hosts`, `network`, `forbid` and private addresses, between servers on loopback.

use std::collections::{BTreeSet, HashMap};

use axum::extract::Query;
use axum::response::Redirect;
use axum::routing::{any, get};

use super::stage::{BOTH_HOSTS, Stage, pages};

const POSTS: [&str; 8] =
    ["beacon", "fetch", "frame", "popup", "redirect", "service", "shared", "worker"];
const SETTLE: &str = "click: { text: Absent }, optional: true";

async fn site(home: &str) -> Stage {
    type To = Query<HashMap<String, String>>;
    let service = async |Query(query): To| {
        let leak =
            format!("fetch('{}/leak/service', {{ method: 'POST', mode: 'no-cors' }})", query["to"]);
        let script = format!("oninstall = e => e.waitUntil({leak}.catch(() => {{}}))");
        ([("content-type", "text/javascript")], script)
    };
    let router = pages(&[("/", home), ("/try", include_str!("guards.html"))])
        .route("/redirect", any(async |Query(query): To| Redirect::temporary(&query["to"])))
        .route("/service.js", get(service))
        .route("/leak/{how}", any("leaked"));
    Stage::serve(router).await
}

/// The ways in which a page got a request through to `origin`.
async fn leaks(stage: &Stage, origin: &str) -> BTreeSet<String> {
    let open = format!("open: '$URL/try?to={origin}'");
    stage.run_only(&[&open, "wait: { text: Tried }", SETTLE]).await;
    assert_eq!(stage.count("GET /service.js"), 1);
    let how = |line: &str| Some(line.split_once(" /leak/")?.1.to_owned());
    stage.requests().iter().filter_map(|seen| how(&seen.line)).collect()
}

#[tokio::test]
async fn listed_host_is_reached_in_every_way() {
    let stage = site("").await.contract(BOTH_HOSTS).contract("network: strict");
    let every = POSTS.into_iter().chain(["image", "socket"]).map(String::from).collect();
    assert_eq!(leaks(&stage, "$OTHER").await, every);
}

#[tokio::test]
async fn strict_network_lets_nothing_reach_an_unlisted_host() {
    let stage = site("").await.contract("network: strict");
    assert_eq!(leaks(&stage, "$OTHER").await, BTreeSet::new());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn private_address_is_refused_on_an_open_network_unless_listed() {
    let stage = site("").await.with_third_host().await;
    assert_eq!(leaks(&stage, "http://127.0.0.2:$PORT").await, BTreeSet::new());
    let stage = stage.contract("hosts: [127.0.0.1, 127.0.0.2]");
    stage.run(&["open: 'http://127.0.0.2:$PORT/'"]).await.passed();
}

#[tokio::test]
async fn forbidden_request_is_never_sent_from_anywhere() {
    let stage = site("").await.contract("forbid: ['POST /leak*']");
    assert_eq!(leaks(&stage, "$URL").await, ["image", "socket"].map(String::from).into());
}

#[tokio::test]
async fn forbidden_form_and_http_step_fail_unsent() {
    let stage =
        site("<form method=post action=/leak/form?id=1><button>Order</button></form>").await;
    let stage = stage.contract("forbid: ['POST /leak*']");
    let placed = ["click: { text: Order }", "wait: { text: leaked }, timeout: 2s"];
    stage.run(&placed).await.did_not_pass().says("forbid");
    for step in [
        "http: { url: $URL/leak/http, method: POST }",
        "http: { url: '$URL/redirect?to=/leak/hop', method: POST }",
    ] {
        stage.run(&[step]).await.did_not_pass().at_step(2).says("forbid");
    }
    assert_eq!(stage.count("POST /leak"), 0);
}

#[tokio::test]
async fn page_of_an_unlisted_host_is_refused_and_named() {
    let stage = site("<a href=$OTHER/>Away</a>").await;
    for step in [
        "open: $OTHER/",
        "open: '$URL/redirect?to=$OTHER/'",
        "click: { text: Away }",
        "http: { url: $OTHER/ }",
        "http: { url: '$URL/redirect?to=$OTHER/' }",
    ] {
        stage.run(&[step]).await.failed("drift").at_step(2).says("localhost");
    }
    assert_eq!(stage.requests_to("localhost"), [""; 0]);
}

#[tokio::test]
async fn frame_and_popup_of_an_unlisted_host_are_not_loaded() {
    let stage = site("<iframe src=$OTHER/></iframe><a href=$OTHER/ target=_blank>Away</a>").await;
    stage.run(&[SETTLE]).await.passed();
    stage.run(&["click: { text: Away }", SETTLE]).await;
    assert_eq!(stage.requests_to("localhost"), [""; 0]);
}

#[tokio::test]
async fn wildcard_lists_subdomains_only() {
    let stage = site("<p>Home").await.contract("hosts: [127.0.0.1, '*.localhost']");
    stage.run(&["open: $OTHER/"]).await.failed("drift").says("localhost");
    stage.run(&["open: 'http://shop.localhost:$PORT/'", "wait: { text: Home }"]).await.passed();
}

#[tokio::test]
async fn local_file_is_not_opened() {
    let stage = site("").await;
    stage.write("private.txt", "private");
    let url = format!("file://{}", stage.workspace.path("private.txt").display());
    let run = stage.run(&[&format!("open: '{url}'"), "read: { css: body, into: text }"]).await;
    assert!(run.did_not_pass().json["outputs"]["text"].is_null());
}
