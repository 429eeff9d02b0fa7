//! Opening pages, and waiting for the navigations that actions start.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use serde_json::json;

use super::stage::{Stage, pages};

const HEADING: &str = "read: { role: heading, into: heading }";

async fn slowly(html: &'static str) -> Html<&'static str> {
    tokio::time::sleep(Duration::from_millis(700)).await;
    Html(html)
}

#[tokio::test]
async fn action_waits_for_the_navigation_that_it_starts() {
    let page = "<h1>Old</h1><a href=/new>Link</a><form action=/send method=post><input></form>
        <button onclick='location = `/new`'>Script</button>
        <button onclick='setTimeout(() => location = `/new`)'>Timer</button>
        <select onchange='location = `/new`'><option>A<option>B</select>";
    let site = pages(&[("/", page)])
        .route("/new", get(|| slowly("<h1>New</h1>")))
        .route("/send", post(async || Redirect::to("/new")));
    let stage = Stage::serve(site).await;
    let actions = [
        "click: { text: Link }",
        "click: { text: Script }",
        "click: { text: Timer }",
        "press: { role: textbox, key: Enter }",
        "select: { role: combobox, value: B }",
    ];
    for action in actions {
        stage.run(&[action, HEADING]).await.gave("heading", "New");
    }
}

#[tokio::test]
async fn slow_client_side_navigation_is_waited_for() {
    let page = "<main id=app><h1>Old</h1><a href=/next onclick='history.pushState(0, ``, href);
        fetch(`/part`).then(r => r.text()).then(html => app.innerHTML = html); return false'>Next</a>";
    let site = pages(&[("/", page)]).route("/part", get(|| slowly("<h1>New</h1>")));
    let run = Stage::serve(site).await.run(&["click: { text: Next }", HEADING]).await;
    run.gave("heading", "New");
}

#[tokio::test]
async fn page_whose_load_event_never_comes_is_used() {
    let page = "<img src=/never><iframe src=/never></iframe><script async src=/never></script>
        <a href=/?again>Again</a><h1>Here</h1>";
    let site = pages(&[("/", page)]).route("/never", get(std::future::pending::<()>));
    let run = Stage::serve(site).await.run(&["click: { text: Again }", HEADING]).await;
    run.gave("heading", "Here");
}

#[tokio::test]
async fn page_that_polls_or_holds_a_request_open_can_still_be_read() {
    let page = "<h1>Here</h1><ul><li>One</ul><button onclick='fetch(`/never`)'>Listen</button>
        <script>fetch('/never'); setInterval(() => fetch('/'), 200)</script>";
    let site = pages(&[("/", page)]).route("/never", get(std::future::pending::<()>));
    let stage = Stage::serve(site).await.settings("limits: { step: 6s }");
    let steps = ["click: { text: Listen }", HEADING, "read: { css: li, all: true, into: items }"];
    let run = stage.run_with("expect: [{ page: text, lacks: Error }]", &steps).await;
    run.gave("heading", "Here").gave("items", json!(["One"]));
}

#[tokio::test]
async fn page_is_not_read_before_its_stylesheet_has_come() {
    let page = "<link rel=stylesheet href=/style.css><h1>Here<span> and hidden</span></h1>";
    let style = async || ([("content-type", "text/css")], slowly("span { display: none }").await);
    let site = pages(&[("/", page)]).route("/style.css", get(style));
    Stage::serve(site).await.run(&[HEADING]).await.gave("heading", "Here");
}

#[tokio::test]
async fn navigations_that_load_no_page_do_not_hold_a_step() {
    let page = "<h1>Here</h1><a href=#part>Hash</a> <a href=/empty>Empty</a>
        <a href='javascript:void 0'>Void</a> <a href=/empty onclick='return false'>Stopped</a>";
    let site = pages(&[("/", page)]).route("/empty", get(StatusCode::NO_CONTENT));
    let steps = [
        "click: { text: Hash }",
        "click: { text: Empty }",
        "click: { text: Void }",
        "click: { text: Stopped }",
        "open: '$URL/#other'",
        HEADING,
    ];
    Stage::serve(site).await.run(&steps).await.gave("heading", "Here");
}

#[tokio::test]
async fn redirects_by_script_and_by_refresh_are_followed() {
    let site = [
        ("/", "<script>location.replace('/second')</script>"),
        ("/second", "<meta http-equiv=refresh content='0; url=/third'>"),
        ("/third", "<h1>Third</h1>"),
    ];
    Stage::pages(&site).await.run(&[HEADING]).await.gave("heading", "Third");
}

#[tokio::test]
async fn back_and_reload_stand_alone() {
    let first = "<h1>First</h1><a href=/second>On</a>";
    let second =
        "<h1>Second</h1><button onclick='history.pushState(0, ``, `/third`)'>Push</button>";
    let stage = Stage::pages(&[("/", first), ("/second", second)]).await;
    let steps = "steps:
  - open: $URL/
  - click: { text: 'On' }
  - reload
  - click: { text: Push }
  - back
  - read: { role: heading, into: same }
  - back
  - read: { role: heading, into: earlier }";
    stage.run_file("", steps).await.gave("same", "Second").gave("earlier", "First");
    assert_eq!(stage.count("GET /second"), 2);
}

#[tokio::test]
async fn every_run_has_a_fresh_context() {
    let page = "<script>document.title = `[${document.cookie}${localStorage.seen ?? ''}]`;
        document.cookie = 'seen=1'; localStorage.seen = 1</script>";
    let stage = Stage::page(page).await;
    stage.titled(&[], "[]").await;
    let run = stage.again(&["--repeat", "3"]).await;
    let runs = run.passed().json["runs"].as_array().unwrap();
    assert!(runs.len() == 3 && runs.iter().all(|run| run["status"] == "passed"), "{run}");
    assert!(stage.trace(&run).contains(&stage.url));
}
