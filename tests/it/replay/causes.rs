//! The cause of a failure, decided from evidence.

use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get};

use super::stage::{BOTH_HOSTS, Stage, pages};
use crate::support::free_port;

const MISSING: &str = "wait: { text: Welcome }, timeout: 2s";

async fn answering(page: &str, path: &str, status: u16, body: &'static str) -> Stage {
    let answer = (StatusCode::from_u16(status).unwrap(), Html(body));
    Stage::serve(pages(&[("/", page)]).route(path, any(answer))).await
}

#[tokio::test]
async fn document_decides_the_cause_by_its_status() {
    for (status, cause) in [(500, "outage"), (503, "outage"), (429, "blocked"), (404, "drift")] {
        let stage = answering("<a href=/next>Next</a>", "/next", status, "<p>Sorry").await;
        stage
            .run(&["click: { text: Next }", MISSING])
            .await
            .failed(cause)
            .says(&status.to_string());
    }
}

#[tokio::test]
async fn refused_connection_and_silent_server_are_outages() {
    let site =
        pages(&[("/", "<a href=/never>Next</a>")]).route("/never", get(std::future::pending::<()>));
    let stage = Stage::serve(site).await;
    let closed = format!("open: 'http://127.0.0.1:{}/'", free_port());
    for step in [&closed, "open: $URL/never, timeout: 2s", "click: { text: Next }, timeout: 3s"] {
        stage.run(&[step]).await.failed("outage").at_step(2);
    }
}

#[tokio::test]
async fn server_error_three_steps_before_the_missing_element_is_an_outage() {
    let page = "<button onclick='fetch(`/api/cart`, { method: `POST` })'>Add</button><input>";
    let stage = answering(page, "/api/cart", 500, "").await;
    let steps =
        ["click: { text: Add }", "fill: { css: input, value: a }", "hover: { text: Add }", MISSING];
    stage.run(&steps).await.failed("outage").at_step(5).says("/api/cart");
}

#[tokio::test]
async fn server_error_that_the_page_recovered_from_does_not_fail_a_run() {
    let stage =
        answering("<script>fetch('/api/tips')</script><p>Welcome", "/api/tips", 500, "").await;
    stage.run(&["click: { text: Absent }, optional: true", MISSING]).await.passed();
}

#[tokio::test]
async fn sites_own_request_is_excused_by_the_contract_and_never_by_its_path() {
    let page = "<img src=/collect><button onclick='navigator.sendBeacon(`/collect`, `click`);
        fetch(`/collect?event=click`, { method: `POST` });
        fetch(`$OTHER/collect`, { mode: `no-cors` })'>Add</button>";
    let stage = answering(page, "/collect", 500, "").await;
    let (add, background) = ("click: { text: Add }", "background: ['POST /collect*']");
    stage.run(&[add, MISSING]).await.failed("outage");
    stage.run_with(background, &[add, MISSING]).await.failed("drift");
    stage.run_with(background, &[add]).await.passed();
}

#[tokio::test]
async fn bot_wall_is_blocked() {
    let wall = "<title>Just a moment...</title><h1>Verify you are human</h1>";
    let stage = answering("<p>", "/wall", 403, wall).await;
    stage.run(&["open: $URL/wall", MISSING]).await.failed("blocked");

    let captcha =
        "<div class=g-recaptcha><iframe title=reCAPTCHA src=$OTHER/recaptcha/api2/anchor>";
    Stage::page(captcha).await.contract(BOTH_HOSTS).run(&[MISSING]).await.failed("blocked");
    let newsletter = "<footer><div class=g-recaptcha>I agree</div></footer>";
    Stage::page(newsletter).await.run(&[MISSING]).await.failed("drift");
}

#[tokio::test]
async fn rejected_secret_is_auth() {
    const FORM: &str = "<form method=post action=/login><input type=password name=p></form>";
    let steps = ["fill: { css: input, value: '{{ password }}' }", "press: Enter", MISSING];
    for (status, body, cause) in [
        (401, "<p>No", "auth"),
        (403, "<p>No", "auth"),
        (200, FORM, "auth"),
        (200, "<p>Incorrect password. 2 attempts left.", "auth"),
        (200, "<p>Hello", "drift"),
    ] {
        let stage = answering(FORM, "/login", status, body).await;
        let stage = stage.contract("inputs: { password: { secret: true } }");
        stage.env("SKILLWATCH_SECRET_PASSWORD", "hunter-22").run(&steps).await.failed(cause);
    }
}

#[tokio::test]
async fn neither_an_outcome_nor_an_absence_passes_on_an_error_page() {
    let form = "<form method=post action=/find><input name=key></form>";
    let steps = ["fill: { css: input, value: '{{ key }}' }", "press: Enter"];
    let outcome = "expect: [{ page: text, contains: Depart }]
outcomes: { none: [{ page: text, contains: No flights }] }";
    let absence = "expect: [{ page: text, lacks: Not saved }]";
    for (status, contract, cause) in [(401, outcome, "auth"), (500, absence, "outage")] {
        let stage = answering(form, "/find", status, "<p>No flights").await.impatient();
        let stage = stage.contract("inputs: { key: { secret: true } }");
        stage
            .env("SKILLWATCH_SECRET_KEY", "hunter-22")
            .run_with(contract, &steps)
            .await
            .failed(cause);
    }
}

#[tokio::test]
async fn renamed_button_beside_a_filled_password_is_drift() {
    let stage = Stage::page("<input type=password><button>Continue</button>").await;
    let stage = stage.contract("inputs: { password: { secret: true } }");
    let steps =
        ["fill: { css: input, value: '{{ password }}' }", "click: { text: Log in }, timeout: 2s"];
    stage.env("SKILLWATCH_SECRET_PASSWORD", "hunter-22").run(&steps).await.failed("drift");
}

#[tokio::test]
async fn browser_that_cannot_start_is_our_own_failure() {
    let run = Stage::page("<p>").await.env("SKILLWATCH_CHROME", "/no/such/browser").run(&[]).await;
    assert!(
        run.code == 3 && run.json["status"] == "error" && run.json["cause"] == "infra",
        "{run}"
    );
}

#[tokio::test]
async fn invisible_captcha_is_no_wall() {
    let page = "<div id=captcha-box><div class=grecaptcha-badge><iframe srcdoc=x></iframe></div></div>
        <p id=captcha-terms>Protected from robots</p><div class=h-captcha data-size=invisible>.</div>
        <div class=cf-turnstile style='height: 1px'></div>";
    Stage::page(page).await.run(&["click: { text: Send }, timeout: 1s"]).await.failed("drift");
}
