//! The contract: inputs, checks, outcomes and clean-up.

use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::stage::{Stage, list};

#[tokio::test]
async fn each_test_on_an_output_holds_or_fails_as_it_should() {
    let data = json!({
        "name": "Trail Mug", "price": "$1,204.50", "stock": 3, "none": [],
        "tags": ["steel mug", "camping"], "sizes": [2, 9], "rows": [{ "n": 1 }, { "n": 5 }],
    });
    let stage = Stage::serve(Router::new().route("/", get(Json(data)))).await;
    let steps = format!("steps:\n{}", list(&["http: { url: $URL/, into: it }"]));
    let cases = [
        ("name", "equals: Trail Mug", "equals: Trail"),
        ("stock", "equals: 3", "equals: 4"),
        ("name", "contains: Mug", "contains: Stove"),
        ("name", "lacks: Stove", "lacks: Mug"),
        ("name", "matches: '^T.*g$'", "matches: ^Mug"),
        ("price", "min: 1204.5", "min: 1205"),
        ("price", "max: 1204.5", "max: 1204"),
        ("tags", "contains: mug", "contains: stove"),
        ("tags", "matches: ^camp", "matches: ^mug"),
        ("tags", "lacks: stove", "lacks: camping"),
        ("sizes", "min: 2", "min: 3"),
        ("sizes", "max: 9", "max: 8"),
        ("sizes", "count: 2", "count: 1"),
        ("sizes", "count: { min: 1, max: 2 }", "count: { min: 3 }"),
        ("none", "count: 0", "contains: x"),
        ("rows.n", "max: 5", "max: 4"),
        ("rows", "schema: { items: { required: [n] } }", "schema: { items: { required: [m] } }"),
    ];
    let check = |output: &str, test: &str| format!("  - {{ output: it.{output}, {test} }}\n");
    let holding: String = cases.iter().map(|(output, holds, _)| check(output, holds)).collect();
    stage.run_file(&format!("expect:\n{holding}"), &steps).await.passed();
    for (output, _, fails) in cases.into_iter().chain([("absent", "", "lacks: x")]) {
        let run =
            stage.run_file(&format!("expect:\n{holding}{}", check(output, fails)), &steps).await;
        run.failed("wrong_result").says(output);
    }
}

#[tokio::test]
async fn page_checks_retry_until_they_hold() {
    let page = "<body><p hidden>Error</p><script>setTimeout(() => { document.title = 'Thanks';
        document.body.append('Order placed'); history.pushState(0, '', '/done') }, 600)</script>";
    let expect = "expect:
  - { page: url, matches: /done$ }
  - { page: title, equals: Thanks }
  - { page: text, contains: Order placed }
  - { page: text, lacks: Error }
  - { page: status, equals: 200 }";
    Stage::page(page).await.run_with(expect, &[]).await.passed();
}

#[tokio::test]
async fn lacks_waits_for_a_settled_page() {
    let page =
        "<body>Cart<script>setTimeout(() => document.body.append(' is empty'), 700)</script>";
    let stage = Stage::page(page).await.impatient();
    let run = stage.run_with("expect: [{ page: text, lacks: is empty }]", &[]).await;
    run.failed("wrong_result").says("is empty");
    assert!(stage.file(&run.json["screenshot"]).exists());
}

#[tokio::test]
async fn page_text_includes_the_sites_own_frames() {
    let stage = Stage::pages(&[("/", "<iframe src=/pay></iframe>"), ("/pay", "Declined")]).await;
    stage.run_with("expect: [{ page: text, contains: Declined }]", &[]).await.passed();
}

#[tokio::test]
async fn status_is_that_of_the_final_page() {
    let expect = "expect: [{ page: status, equals: 404 }]";
    let gone = get((axum::http::StatusCode::NOT_FOUND, "Gone"));
    let stage = Stage::serve(super::stage::pages(&[("/", "<p>")]).route("/gone", gone)).await;
    stage.run_with(expect, &["open: $URL/gone"]).await.passed();
}

#[tokio::test]
async fn inputs_come_from_flags_or_defaults_and_reach_the_checks() {
    let contract = "inputs: { size: {}, product: { default: Mug } }
examples: [{ product: Stove }]
rehearse: { size: S }
allow: [eval]
expect: [{ page: title, equals: '{{ size }} {{ product }}' }]";
    let stage = Stage::page("<input oninput='document.title = value'>").await.contract(contract);
    let run = stage.run(&["fill: { css: input, value: '{{ size }} {{ product }}' }"]).await;
    run.invalid().says("size");
    stage.again(&["--input", "size=a=b"]).await.passed();
    stage.again(&["--input", "size=L", "--input", "product=Stove"]).await.passed();
    stage.again(&["--input", "size=L", "--input", "prodcut=x"]).await.invalid().says("prodcut");
}

#[tokio::test]
async fn outcome_passes_by_name_whether_a_step_or_a_check_stopped_short() {
    let outcomes = "expect: [{ page: text, contains: In your cart }]
outcomes:
  closed: [{ page: text, contains: Closed }]
  sold_out: [{ page: text, contains: Sold out }]";
    let stage = Stage::page("<p>Sold out").await.contract(outcomes).impatient();
    for steps in [&[][..], &["click: { text: Buy }"]] {
        assert_eq!(stage.run(steps).await.passed().json["outcome"], "sold_out");
    }
}

#[tokio::test]
async fn clean_up_runs_after_the_checks() {
    let page = "<p id=p>In your cart</p><a href=/emptied>Empty</a>";
    let stage = Stage::pages(&[("/", page), ("/emptied", "<p>Empty")]).await;
    let steps = "steps: [{ open: $URL/ }]\nfinally: [{ click: { text: Empty } }]";
    stage.run_file("expect: [{ page: text, contains: In your cart }]", steps).await.passed();
    assert_eq!(stage.count("GET /emptied"), 1);
}

#[tokio::test]
async fn clean_up_has_its_own_deadline() {
    let stage = Stage::pages(&[("/", "<p>"), ("/emptied", "<p>")]).await;
    let stage = stage.settings("limits: { step: 60s, run: 5s }");
    let steps =
        "steps: [{ open: $URL/ }, { wait: { text: Never } }]\nfinally: [{ open: $URL/emptied }]";
    stage.run_file("", steps).await.did_not_pass().at_step(2);
    assert_eq!(stage.count("GET /emptied"), 1);
}
