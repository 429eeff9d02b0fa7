//! `http` steps.

use std::io::Read;

use axum::Json;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::routing::{any, get};
use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::json;

use super::stage::{Stage, header, pages};

async fn api() -> Stage {
    let echo = async |method: Method, headers: HeaderMap, body: String| {
        let [kind, key, cookie] = ["content-type", "x-key", "cookie"].map(|h| header(&headers, h));
        Json(json!({ "request": format!("{method} {kind} {key} {body}"), "cookie": cookie }))
    };
    let page = "<script>document.title = document.cookie; document.cookie = 'page=1'</script>";
    let site = pages(&[("/", page)])
        .route("/echo", any(echo))
        .route("/items", get(Json(json!({ "items": [{ "id": 1 }, { "id": 2 }] }))))
        .route("/text", get("plain"))
        .route("/login", get(([("set-cookie", "api=1; Path=/")], "welcome")))
        .route("/gone", get((StatusCode::NOT_FOUND, "No such page")))
        .route("/refused", any(StatusCode::UNPROCESSABLE_ENTITY))
        .route("/moved", any((StatusCode::FOUND, [("location", "/echo")])))
        .route("/terms.pdf", get(([("content-type", "application/pdf")], "%PDF-1.7")))
        .route("/down", get(StatusCode::SERVICE_UNAVAILABLE))
        .route("/busy", get(StatusCode::TOO_MANY_REQUESTS))
        .route("/never", get(std::future::pending::<()>));
    Stage::serve(site).await
}

#[tokio::test]
async fn skill_of_http_steps_starts_no_browser() {
    let stage = api().await.env("SKILLWATCH_CHROME", "/no/such/browser");
    let steps = [
        "http: { url: $URL/text, into: text }",
        "http: { url: $URL/items, select: '$.items[0].id', into: one }",
        "http: { url: $URL/items, select: '$.items[*].id', into: many }",
        "http: { url: $URL/echo, method: PUT, headers: { X-Key: k }, json: { n: 1, id: 'a{{ one }}' }, \
            select: $.request, into: json }",
        "http: { url: $URL/echo, method: POST, form: { q: a b&c }, select: $.request, into: form }",
        "http: { url: $URL/login }",
        "http: { url: $URL/echo, select: $.cookie, into: cookie }",
    ];
    let run = stage.contract("expect: [{ page: status, equals: 200 }]").run_only(&steps).await;
    run.gave("text", "plain").gave("one", 1).gave("many", json!([1, 2])).gave("cookie", "api=1");
    run.gave("json", r#"PUT application/json k {"n":1,"id":"a1"}"#);
    run.gave("form", "POST application/x-www-form-urlencoded  q=a+b%26c");
}

#[tokio::test]
async fn http_steps_and_pages_share_cookies() {
    let steps = [
        "http: { url: $URL/login }",
        "open: $URL/",
        "eval: { script: document.title, into: page_saw }",
        "http: { url: $URL/echo, select: $.cookie, into: api_saw }",
    ];
    let run = api().await.run_only(&steps).await;
    let sent = run.gave("page_saw", "api=1").json["outputs"]["api_saw"].as_str().unwrap();
    assert!(sent.contains("api=1") && sent.contains("page=1"), "{sent}");
}

#[tokio::test]
async fn failed_request_has_a_cause() {
    let stage = api().await;
    for (step, cause) in [
        ("http: { url: $URL/down }", "outage"),
        ("http: { url: $URL/never }, timeout: 1s", "outage"),
        ("http: { url: $URL/busy }", "blocked"),
        ("http: { url: $URL/gone }", "drift"),
        ("http: { url: $URL/gone, status: 200 }", "wrong_result"),
        ("http: { url: $URL/down, status: 200 }", "outage"),
        ("http: { url: $URL/items, select: $.renamed, into: x }", "drift"),
    ] {
        stage.run_only(&[step]).await.failed(cause).at_step(1);
    }
}

#[tokio::test]
async fn status_check_is_about_the_last_answer_and_excuses_no_other() {
    let stage = api().await.impatient();
    let (refused, fine) = ("http: { url: $URL/refused, method: POST }", "http: { url: $URL/text }");
    let status = |code: u16| format!("expect: [{{ page: status, equals: {code} }}]");
    stage.run_with(&status(200), &[refused, fine]).await.did_not_pass().at_step(2).says("422");
    stage.run_with(&status(200), &[refused]).await.failed("wrong_result").says("422");
    stage.run_with(&status(200), &["open: $URL/gone", fine]).await.did_not_pass().says("404");
    stage.run_with(&status(422), &[fine, refused]).await.passed();
}

#[tokio::test]
async fn compressed_answer_keeps_its_headers_and_the_limit_on_its_size() {
    let packed = |text: &str| {
        let mut bytes = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut bytes).unwrap();
        get(([("content-encoding", "gzip")], bytes))
    };
    let site = pages(&[]).route("/small", packed("plain"));
    let stage = Stage::serve(site.route("/large", packed(&" ".repeat(11 << 20)))).await;
    let checks =
        "expect: [{ header: content-encoding, equals: gzip }, { header: content-length, min: 20 }]";
    stage.run_with(checks, &["http: { url: $URL/small, into: text }"]).await.gave("text", "plain");
    stage.run_with(checks, &["http: { url: $URL/small, method: HEAD }"]).await.passed();
    stage.run_with(checks, &["http: { url: $URL/large }"]).await.did_not_pass().says("10 MB");
}

#[tokio::test]
async fn opened_file_has_its_own_status_and_address() {
    let expect = "expect: [{ page: status, equals: 200 }, { page: url, contains: terms.pdf }]";
    api().await.run_with(expect, &["open: $URL/terms.pdf"]).await.passed();
}

#[tokio::test]
async fn redirect_changes_only_a_post_into_a_get() {
    let stage = api().await;
    let steps =
        ["HEAD", "PUT", "POST"].map(|it| format!("http: {{ url: $URL/moved, method: {it} }}"));
    stage.run_only(&steps.each_ref().map(String::as_str)).await.passed();
    assert_eq!(["HEAD", "PUT", "GET"].map(|it| stage.count(&format!("{it} /echo"))), [1, 1, 1]);
}
