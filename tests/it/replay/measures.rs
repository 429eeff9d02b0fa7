//! Timings, Web Vitals, `warn`, and checks on headers and the console.

use axum::response::{AppendHeaders, Html, Redirect};
use axum::routing::get;
use serde_json::json;

use super::stage::{Run, Stage, late, pages};

const SHOP: &str = r#"<h1>Shop</h1><p id=clock></p><p id=said></p>
<button id=pay onclick="fetch('/pay', { method: 'POST' }).then(() => said.textContent = 'Paid')">Pay</button>
<button id=later onclick="setTimeout(() => said.textContent = 'Sent', 700)">Send</button>
<script>setInterval(() => clock.textContent = Date.now(), 100)</script>"#;

async fn shop() -> Stage {
    Stage::serve(pages(&[("/", SHOP)]).route("/pay", late(700, "text/plain", "ok"))).await
}

fn millis(run: &Run, name: &str) -> u64 {
    run.json["timings"][name].as_u64().unwrap_or_else(|| panic!("no `{name}`: {run}"))
}

#[tokio::test]
async fn slow_step_is_a_warning_and_our_own_waiting_is_not_counted() {
    let contract = "expect: [{ page: text, contains: Sent }]
warn: [{ timing: pay, max: 0.5s }, { timing: pause, max: 1ms }, { timing: run, max: 10m }]";
    let steps = [
        "wait: 1s, id: pause",
        "click: { css: '#pay' }, id: pay",
        "read: { css: h1, into: name }",
        "click: { css: '#later' }, id: send",
    ];
    let run = shop().await.run_with(contract, &steps).await;
    let warnings = run.passed().json["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1, "{run}");
    assert_eq!(warnings[0]["expected"], "the timing `pay` to be at most 0.5s");
    assert!(millis(&run, "pay") >= 700 && millis(&run, "send") >= 500, "{run}");
    assert_eq!(millis(&run, "pause"), 0);
    assert!(millis(&run, "run") + 1000 <= run.json["duration_ms"].as_u64().unwrap(), "{run}");
    assert!(millis(&run, "ttfb") <= millis(&run, "fcp") && millis(&run, "lcp") > 0, "{run}");
}

#[tokio::test]
async fn timing_in_expect_fails_the_run_and_starts_no_heal() {
    let stage = shop().await;
    let contract = "expect: [{ page: text, contains: Paid }, { timing: run, max: 500ms }]";
    let run = stage.run_with(contract, &["click: { css: '#pay' }"]).await;
    run.failed("wrong_result").says("the timing `run` to be at most 500ms");
    let healed = stage.workspace.json(&["heal", "test"]).await;
    assert!(healed["reason"].as_str().unwrap().contains("never a reason"), "{healed:#}");
    assert_eq!(stage.count("POST /pay"), 2);
}

#[tokio::test]
async fn slow_site_is_still_healed_and_a_used_skill_is_timed_as_one_step() {
    let stage = shop().await.impatient();
    stage.skill("pay", "", "steps: [click: { text: Pay }, wait: { text: Paid }]");
    let contract = "expect: [{ page: text, contains: Paid }, { timing: paying, min: 700ms }]";
    stage.run_with(contract, &["use: pay, id: paying"]).await.passed();

    let contract = "expect: [{ page: text, contains: Paid }, { timing: pay, max: 1ms }]";
    stage.run_with(contract, &["click: { role: link, name: Pay }, id: pay"]).await.failed("drift");
    let healed = stage.workspace.json(&["heal", "test"]).await;
    assert!(healed["suggestion"].is_object() || healed["status"] == "healed", "{healed:#}");
}

#[tokio::test]
async fn layout_shifts_and_console_errors_are_measured() {
    let page = "<h1>Hours</h1><p style='height: 400px; background: red'>Open</p><script>
        console.error('no prices'); console.warn('old'); setTimeout(() => { throw Error('no map') });
        new PerformanceObserver(() => document.body.style.paddingTop = '300px').observe({ type: 'paint' })
        </script>";
    let warn = "warn: [{ page: cls, max: 0.05 }, { page: console_errors, max: 1 },
        { page: console_errors, count: 2, lacks: old }, { page: text, contains: Closed }]";
    let run = Stage::page(page).await.run_with(warn, &[]).await;
    let warnings = run.passed().json["warnings"].as_array().unwrap();
    let expected: Vec<_> = warnings.iter().map(|it| it["expected"].as_str().unwrap()).collect();
    assert_eq!(
        expected,
        [
            "the page's layout shift (CLS) to be at most 0.05",
            "the console's errors to be at most 1",
            "the page's text to contain \"Closed\""
        ]
    );
}

#[tokio::test]
async fn headers_are_those_of_the_last_answer_and_no_cookie_is_shown() {
    let headers =
        [("cache-control", "max-age=60"), ("set-cookie", "sid=k3y-of-a-session; HttpOnly")];
    let router = pages(&[])
        .route("/", get(async || Redirect::to("/home")))
        .route("/home", get(async move || (AppendHeaders(headers), Html("<h1>Home</h1>"))));
    let stage = Stage::serve(router).await.impatient();
    let contract =
        "expect: [{ header: Cache-Control, contains: max-age }, { header: location, count: 0 },
        { header: set-cookie, contains: HttpOnly }, { header: x-powered-by, lacks: PHP }]
warn: { header: set-cookie, contains: Secure }";
    for step in ["open: $URL/", "http: { url: $URL/ }"] {
        let run = stage.run_file(contract, &format!("steps: [{step}]")).await;
        assert_eq!(run.passed().json["warnings"][0]["actual"], r#"["sid=[hidden]; HttpOnly"]"#);
        stage.workspace.assert_nowhere(&run.json.to_string(), &["k3y-of-a-session"]);
        let missing = "expect: [{ header: etag, matches: . }]";
        let run = stage.run_file(missing, &format!("steps: [{step}]")).await;
        run.failed("wrong_result").says("no such header");
    }
}

#[tokio::test]
async fn http_step_sends_a_raw_body_and_expects_a_status() {
    let router = pages(&[("/new", "New")])
        .route("/old", get(async || Redirect::permanent("/new")))
        .route("/down", get(async || axum::http::StatusCode::SERVICE_UNAVAILABLE))
        .route("/echo", axum::routing::post(async |body: String| format!("got {body}")));
    let stage = Stage::serve(router).await.contract("inputs: { word: { default: '<a & \"b\">' } }");
    let request = async |expect: &str, request: &str| {
        stage.run_file(expect, &format!("steps: [http: {{ {request} }}]")).await
    };
    let moved = "expect: [{ header: location, equals: /new }]";
    request(moved, "url: $URL/old, status: [301, 308]").await.passed();
    request("", "url: $URL/old, status: 301").await.failed("wrong_result").says("to answer 301");
    assert_eq!(stage.count("GET /new"), 0);
    request("", "url: $URL/old, status: 200").await.passed();
    request("", "url: $URL/new, status: 404").await.failed("wrong_result").says("status 200");
    request("", "url: $URL/down, status: 503").await.passed();
    request("", "url: $URL/down, status: 200").await.failed("outage");
    let lacking = "expect: [{ page: text, contains: Soon }]";
    request(lacking, "url: $URL/down, status: 503").await.failed("wrong_result");

    for (kind, body, sent) in [
        ("text/xml", "<w>{{ word }}</w>", "<w>&lt;a &amp; &quot;b&quot;&gt;</w>"),
        ("application/json", r#"{"w": "{{ word }}"}"#, r#"{"w": "<a & \"b\">"}"#),
        ("text/plain", "{{ word }}", r#"<a & "b">"#),
    ] {
        let keys = format!("headers: {{ Content-Type: {kind} }}, body: {}", json!(body));
        let run = request("", &format!("url: $URL/echo, {keys}, into: echo")).await;
        run.gave("echo", format!("got {sent}"));
        let types = stage.requests().pop().unwrap().headers;
        assert_eq!(types.get_all("content-type").iter().collect::<Vec<_>>(), [kind]);
    }
}

#[tokio::test]
async fn late_answer_between_two_clicks_and_a_late_image_are_the_sites_time() {
    let picture = "<svg xmlns='http://www.w3.org/2000/svg' width='100' height='100'><rect width='100' height='100'/></svg>";
    let page = format!("{SHOP}<img src=/picture width=100 height=100>");
    let router = pages(&[("/", &page)]).route("/picture", late(900, "image/svg+xml", picture));
    let stage = Stage::serve(router.route("/pay", late(700, "text/plain", "ok"))).await;
    let contract = "expect: [{ page: text, contains: Shop }]\nwarn: [{ timing: lcp, max: 10m }]";
    let steps = ["click: { css: '#pay' }, id: pay", "click: { css: h1 }, id: pay"];
    let run = stage.run_with(contract, &steps).await;
    assert!(millis(run.passed(), "pay") >= 700, "{run}");

    let run = stage.run_with(contract, &[]).await;
    assert!(millis(run.passed(), "lcp") >= 900, "{run}");
}
