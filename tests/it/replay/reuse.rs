//! `use`: one skill inside another.

use super::stage::{Stage, list};

const PAGE: &str = "<input oninput='out.textContent = `Hello ${value}`'><p id=out></p>";

async fn stage_with_greeter(contract: &str) -> Stage {
    let stage = Stage::page(PAGE).await;
    let steps = ["fill: { css: input, value: '{{ name }}' }", "read: { css: p, into: greeting }"];
    let contract = format!("inputs: {{ name: {{ default: nobody }} }}\n{contract}");
    stage.skill("parts/greet", &contract, &format!("steps:\n{}", list(&steps)));
    stage
}

#[tokio::test]
async fn used_skill_takes_the_callers_inputs_or_with_and_gives_back_its_outputs() {
    let stage = stage_with_greeter("").await;
    stage.run(&["use: parts/greet"]).await.gave("greeting", "Hello nobody");
    let stage = stage.contract("inputs: { name: { default: Ada } }");
    stage.run(&["use: parts/greet"]).await.gave("greeting", "Hello Ada");
    let steps =
        ["use: parts/greet, with: { name: '{{ name }} L' }", "wait: { text: '{{ greeting }}' }"];
    stage.run(&steps).await.gave("greeting", "Hello Ada L");
}

#[tokio::test]
async fn used_skill_brings_its_checks() {
    let stage = stage_with_greeter("expect: [{ output: greeting, contains: Goodbye }]").await;
    stage.run(&["use: parts/greet"]).await.failed("wrong_result").says("Goodbye");
}

#[tokio::test]
async fn used_skill_brings_its_hosts_and_what_it_forbids() {
    let stage = Stage::page("<script>fetch('/orders', { method: 'POST' })</script>").await;
    let contract = "start: $OTHER/\nforbid: ['POST /orders']";
    stage.skill("away", contract, "steps: [{ open: $OTHER/ }]");
    stage.run_only(&["use: away", "click: { text: Absent }, optional: true"]).await;
    assert_eq!(stage.requests_to("localhost"), ["GET /"]);
}

#[tokio::test]
async fn break_in_a_used_skill_is_reported_in_its_file() {
    let stage = Stage::page(PAGE).await;
    stage.skill(
        "inner",
        "",
        &format!("steps:\n{}", list(&["click: { text: Absent }, timeout: 1s"])),
    );
    let run = stage.run(&["use: inner"]).await;
    assert_eq!(run.failed("drift").at_step(1).json["step"]["file"], "skills/inner/steps.yaml");
}

#[tokio::test]
async fn cycle_is_an_error() {
    let stage = Stage::page(PAGE).await;
    stage.skill("other", "", "steps: [{ use: test }]");
    stage.run(&["use: other"]).await.invalid().says("other");
    assert!(stage.requests().is_empty());
}

#[tokio::test]
async fn outcome_of_a_used_skill_does_not_end_its_caller() {
    let stage = Stage::page("<p>Welcome back").await;
    let contract = "outcomes: { already_in: [{ page: text, contains: Welcome back }] }";
    stage.skill("login", contract, "steps: [{ click: { text: Sign in } }]");
    let run = stage.run(&["use: login", "read: { css: p, into: said }"]).await;
    assert_eq!(run.gave("said", "Welcome back").json["outcome"], "already_in");
    stage.run(&["use: login", "wait: { text: Orders }, timeout: 1s"]).await.failed("drift");
}

#[tokio::test]
async fn used_skill_cleans_up_although_its_caller_fails_to() {
    let stage = Stage::pages(&[("/", "<p>"), ("/inner", "<p>")]).await;
    let steps = |made: &str, gone: &str| {
        format!("steps: [{made}]\nfinally: [{{ http: {{ url: $URL/{gone}, method: DELETE }} }}]")
    };
    stage.skill("inner", "", &steps("{ http: { url: $URL/ } }", "inner"));
    let made = "{ use: inner }, { http: { url: $URL/, method: POST, headers: { x-key: '{{ key }}' } } }, { http: { url: $URL/absent } }";
    let stage = stage.env("SKILLWATCH_SECRET_KEY", "key-of-the-test");
    let run = stage.run_file("inputs: { key: { secret: true } }", &steps(made, "outer")).await;
    assert!(run.did_not_pass().json["leftover"].is_string(), "{run}");
    assert_eq!((stage.count("DELETE /outer"), stage.count("DELETE /inner")), (1, 1));
}
