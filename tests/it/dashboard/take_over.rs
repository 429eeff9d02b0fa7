//! The owner gets a blocked monitor past its wall.

use axum::Router;
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use serde_json::json;

use crate::replay::stage::{Stage, header};
use crate::support::Daemon;

const ANSWER: &str = "Kanarie7-Vogel";

async fn blocked(more_limits: &str) -> (Stage, Daemon) {
    let page = async |headers: HeaderMap| {
        match header(&headers, "cookie").contains("human") {
        true => Html("<h1>Shop</h1>"),
        false => Html(
            "<h1>Verify that you are human</h1><form method=post action=/>
            <input name=answer oninput='console.log(value)' style='position: fixed; inset: 30%'></form>",
        ),
    }
    };
    let check = async |body: String| match body.contains(ANSWER) {
        true => ([("set-cookie", "human=1; Max-Age=999")], Redirect::to(&format!("/?{body}")))
            .into_response(),
        false => Redirect::to("/").into_response(),
    };
    let stage = Stage::serve(Router::new().route("/", get(page).post(check))).await;
    let stage = stage.monitor("session: true, retries: 0").env("SKILLWATCH_LOG", "debug");
    let stage = stage.settings(&format!("limits: {{ step: 3s, {more_limits} }}"));
    stage.skill("test", "", "steps: [{ open: '$URL/' }, { wait: { text: Shop } }]");
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.monitor("test", |monitor| monitor["cause"] == "blocked").await;
    (stage, daemon)
}

#[tokio::test]
async fn owner_answers_the_challenge_the_session_keeps_it_and_nothing_typed_is_stored() {
    let (stage, daemon) = blocked("").await;
    assert!(
        stage.workspace.mail("blocked").await.says(&format!("{}/monitors/test/live", daemon.url))
    );
    let typo = ANSWER.replace("el", "l").chars().map(String::from).collect::<Vec<_>>().into_iter();
    let correction = ["ArrowLeft", "e"].map(String::from);
    let keys: Vec<String> = typo.chain(correction).map(|key| format!("press: '{key}'")).collect();
    let mut steps = vec![
        "click: { role: button, name: Take over }",
        "wait: { role: button, name: Hand it back }",
        "click: { css: .glass img }",
    ];
    steps.extend(keys.iter().map(String::as_str));
    steps.extend([
        "press: Enter",
        "wait: 1s",
        "click: { role: button, name: Hand it back }",
        "wait: { role: link, name: See it }",
        "read: { css: '[data-state]', into: state }",
    ]);
    assert_eq!(daemon.visit("/monitors/test/live", &steps).await["state"], "passed");
    daemon.state("test", "passing").await;
    assert_eq!(daemon.post("/monitors/test/run?wait").await.1["status"], "passed");
    assert_eq!(stage.count("POST"), 1);
    stage.workspace.assert_nowhere(&daemon.log(), &[ANSWER]);
}

#[tokio::test]
async fn run_waits_for_a_person_only_within_the_limit() {
    let (_stage, daemon) = blocked("take_over: 1s").await;
    let steps = [
        "click: { role: button, name: Take over }",
        "wait: { role: link, name: See it }",
        "read: { css: '[data-state]', into: state }",
    ];
    assert_eq!(daemon.visit("/monitors/test/live", &steps).await["state"], "failed");
}

#[tokio::test]
async fn page_that_passes_only_with_a_persons_help_has_not_recovered() {
    let page = "<p>Total NaN</p><button style='position: fixed; inset: 30%'
        onclick='document.querySelector(`p`).textContent = `Total 5`'>Correct it</button>";
    let stage = Stage::page(page).await.impatient().monitor("heal: false, retries: 0");
    stage.skill("test", "expect: [{ page: text, contains: Total 5 }]", "steps: [open: '$URL/']");
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "failing").await;
    let steps = [
        "click: { role: button, name: Take over }",
        "wait: { role: button, name: Hand it back }",
        "click: { css: .glass img }",
        "click: { role: button, name: Hand it back }",
        "wait: { role: link, name: See it }",
    ];
    daemon.visit("/monitors/test/live", &steps).await;
    let monitor = daemon.get("/monitors/test").await;
    let helped = &monitor["history"][1];
    assert_eq!(
        json!([helped["purpose"], helped["status"]]),
        json!(["take-over", "passed"]),
        "{helped:#}"
    );
    assert_eq!(monitor["state"], "failing");
    assert_eq!(monitor["uptime"]["week"].as_f64().unwrap_or(0.0), 0.0);
}
