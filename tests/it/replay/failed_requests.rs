//! A request fails that passing runs saw succeed, and the page that is checked does not say so yet.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use axum::routing::any;

use super::stage::{Run, Stage, pages, text};

/// With the status by which `/api` answers.
async fn site(page: &str) -> (Stage, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(200));
    let current = status.clone();
    let answer = async move || {
        let status = StatusCode::from_u16(current.load(Ordering::Relaxed)).unwrap();
        (status, Html("<h1>Answer</h1><a href=/>Home</a>"))
    };
    (Stage::serve(pages(&[("/", page)]).route("/api", any(answer))).await, status)
}

#[tokio::test]
async fn form_that_is_newly_refused_fails_the_run_unless_its_answer_is_looked_at() {
    let (send, home) = ("click: { text: Save }", "click: { text: Home }");
    let (stage, status) = site("<form method=post action=/api><button>Save</button></form>").await;
    stage.run(&[send, home]).await.passed();
    status.store(422, Ordering::Relaxed);
    stage.again(&[]).await.passed();
    let with_status = "expect: [{ page: status, equals: 200 }]";
    stage.run_with(with_status, &[send, home]).await.failed("wrong_result").says("answered 422");
    status.store(405, Ordering::Relaxed);
    stage.run(&[send, home]).await.failed("wrong_result").says("POST /api answered 405");
    stage.run(&[send, "wait: { text: Answer }", home]).await.passed();
}

#[tokio::test]
async fn lacks_waits_for_a_page_that_is_still_trying_to_get_its_data() {
    let page = "<p id=said>Loading</p><script>(async () => {
        for (const pause of [500, 2500, 0]) {
            if ((await fetch('/api')).ok) return said.textContent = '3 orders';
            await new Promise((go) => setTimeout(go, pause));
        }
        said.textContent = 'Something went wrong';
    })()</script>";
    let (stage, status) = site(page).await;
    let stage = stage.settings("limits: { step: 8s }");
    stage.run_with(&text(&["lacks: went wrong"]), &[]).await.passed();
    status.store(500, Ordering::Relaxed);
    stage.again(&[]).await.failed("outage");
    status.store(404, Ordering::Relaxed);
    stage.again(&[]).await.failed("wrong_result").says("went wrong");
}

#[tokio::test]
async fn page_that_is_newly_gone_fails_the_run_unless_it_is_looked_at() {
    let (visit, home) = ("click: { text: Prices }", "click: { text: Home }");
    let (stage, status) = site("<a href=/api>Prices</a>").await;
    stage.run(&[visit, home]).await.passed();
    for (answer, cause) in [(404, "wrong_result"), (500, "outage")] {
        status.store(answer, Ordering::Relaxed);
        stage.again(&[]).await.failed(cause).says("opened in the last passing run");
    }
    status.store(404, Ordering::Relaxed);
    stage.run(&[visit, "wait: { text: Answer }", home]).await.passed();
}

#[tokio::test]
async fn text_that_shows_before_its_write_is_refused_does_not_pass() {
    for delay in [0, 700] {
        let page = format!(
            "<button onclick='textContent = `Following`;
                setTimeout(() => fetch(`/api`, {{ method: `POST` }}), {delay})'>Follow</button>"
        );
        let (stage, status) = site(&page).await;
        let stage = stage.impatient();
        stage.run_with(&text(&["contains: Following"]), &["click: { css: button }"]).await.passed();
        for (answer, cause) in [(500, "outage"), (404, "wrong_result")] {
            status.store(answer, Ordering::Relaxed);
            stage.again(&[]).await.failed(cause).says(&format!("POST /api answered {answer}"));
        }
        status.store(409, Ordering::Relaxed);
        stage.again(&[]).await.passed();
    }
}

#[tokio::test]
async fn refused_write_is_made_up_for_by_a_retry_or_by_other_data_of_its_step() {
    let post = "const post = (path) => fetch(path, { method: `POST` }); textContent = `Following`";
    for sending in [
        "post(`/api`); fetch(`/?hits`)",
        "const go = () => post(`/api`).then(({ ok }) => ok || setTimeout(go, 700)); go()",
    ] {
        let (stage, status) =
            site(&format!("<button onclick='{post}; {sending}'>Follow</button>")).await;
        stage.run_with(&text(&["contains: Following"]), &["click: { css: button }"]).await.passed();
        let posts = || stage.count("POST /api");
        let before = posts();
        status.store(503, Ordering::Relaxed);
        let recover = async {
            while posts() == before {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
            status.store(200, Ordering::Relaxed);
        };
        tokio::join!(stage.again(&[]), recover).0.passed();
    }
}

#[tokio::test]
async fn write_that_the_page_gets_no_answer_to_does_not_pass_beside_a_report() {
    let save = "fetch(`/`, { method: `POST` });
        fetch(`$OTHER/api`, { method: `POST`, body: new URLSearchParams({ note: note.value }) })";
    with_the_gateway_down(save).await.failed("wrong_result").says("/api failed with a CORS error");
}

#[tokio::test]
async fn write_whose_preflight_fails_does_not_pass() {
    let headers = "{ [`content-type`]: `application/json` }";
    let save = format!("fetch(`$OTHER/api`, {{ method: `POST`, headers: {headers} }})");
    with_the_gateway_down(&save).await.failed("outage").says("so the write was not sent");
}

/// The run after a passing one, on a page that says "Saved" whatever comes of `save`.
async fn with_the_gateway_down(save: &str) -> Run {
    let is_down = Arc::new(AtomicBool::new(false));
    let state = is_down.clone();
    let api = async move || match state.load(Ordering::Relaxed) {
        true => StatusCode::BAD_GATEWAY.into_response(),
        false => [("access-control-allow-origin", "*"), ("access-control-allow-headers", "*")]
            .into_response(),
    };
    let page =
        format!("<input id=note><button onclick='textContent = `Saved`; {save}'>Save</button>");
    let stage = Stage::serve(pages(&[("/", &page)]).route("/api", any(api))).await.impatient();
    let steps = ["fill: { css: input, value: '{{ unique }}' }", "click: { css: button }"];
    stage.run_with(&text(&["contains: Saved"]), &steps).await.passed();
    is_down.store(true, Ordering::Relaxed);
    stage.again(&[]).await
}

#[tokio::test]
async fn refused_draft_or_report_of_a_tab_does_not_fail_the_run() {
    let page = "<b role=tab onclick='fetch(`/api`, { method: `POST` })'>Inbox</b>
        <button onclick='fetch(`/api`, { method: `POST` })'>Draft</button>
        <button onclick='fetch(`/`, { method: `POST` })'>Send</button>";
    for steps in
        [&["click: { role: tab }"][..], &["click: { text: Draft }", "click: { text: Send }"]]
    {
        let (stage, status) = site(page).await;
        stage.run_with(&text(&["contains: Inbox"]), steps).await.passed();
        status.store(503, Ordering::Relaxed);
        stage.again(&[]).await.passed();
    }
}

#[tokio::test]
async fn sign_out_does_not_make_up_for_a_failed_write() {
    let page = "<button onclick='fetch(`/api`, { method: `POST` })'>Follow</button>
        <button onclick='fetch(`/`, { method: `POST` })'>Sign out</button>";
    let (stage, status) = site(page).await;
    let stage = stage.impatient();
    stage.run(&["click: { text: Follow }", "click: { text: Sign out }"]).await.passed();
    status.store(500, Ordering::Relaxed);
    stage.again(&[]).await.failed("outage").says("POST /api answered 500");
}

#[tokio::test]
async fn write_that_is_still_under_way_when_the_checks_hold_is_waited_for() {
    let status = Arc::new(AtomicU16::new(200));
    let current = status.clone();
    let slow = async move || {
        tokio::time::sleep(Duration::from_millis(1500)).await;
        StatusCode::from_u16(current.load(Ordering::Relaxed)).unwrap()
    };
    let page = "<button onclick='setTimeout(() => {
        fetch(`/api`, { method: `POST` }); setTimeout(() => textContent = `Following`, 200) }, 400)'>Follow</button>";
    let stage = Stage::serve(pages(&[("/", page)]).route("/api", any(slow))).await;
    stage.run_with(&text(&["contains: Following"]), &["click: { css: button }"]).await.passed();
    status.store(500, Ordering::Relaxed);
    stage.again(&[]).await.failed("outage").says("POST /api answered 500");
}
