//! What goes to a model's server, and what becomes of its bad answers.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::inn::{Inn, assert_ended, settings};
use super::script::{act, heal_inn};
use super::server::{APIS, Ask, KEY, Model, Say};
use crate::support::{Workspace, free_port};

#[tokio::test]
async fn overload_and_broken_arguments_are_got_over() {
    for api in APIS {
        let calls = AtomicUsize::new(0);
        let script = move |ask: &Ask| match calls.fetch_add(1, Ordering::SeqCst) {
            0 => Say::Status(429, "1"),
            1 => Say::Fragment,
            2 => act(ask, json!([{ "do": "click", "ref": "no such line" }])),
            _ => heal_inn(&Ask { turn: 0, ..ask.clone() }),
        };
        let (inn, model) = (Inn::open().await, Model::serve(script).await);
        let keys = format!("{}, extra: {{ top_k: 5, max_tokens: 900 }}", model.keys(api));
        let workspace = inn.watched(&keys, "").await;
        inn.split_the_form();
        let healed = workspace.json(&["heal", "book"]).await;
        assert_eq!(healed["status"], "healed", "{healed:#}");
        let asks = model.asks();
        assert_eq!(asks[0].body, asks[1].body);
        assert!(asks[2].news.contains(if api == "openai" { "not JSON" } else { "cut off" }));
        assert!(asks[3].news.contains("e9999 is not on the page"), "{}", asks[3].news);
        assert!(asks[3].body.to_string().contains("THOUGHT"));
        let limit = if api == "responses" { "max_output_tokens" } else { "max_tokens" };
        assert!(asks.iter().all(|ask| ask.body["top_k"] == 5 && ask.body[limit] == 900));
        if api == "anthropic" {
            assert_eq!(asks[0].body["cache_control"]["type"], "ephemeral");
            let name = |tool| model.asked(tool)[0].body["model"].to_string();
            assert!(name("act").contains("sonnet") && name("plan").contains("opus"));
        }
    }
}

#[tokio::test]
async fn refusal_or_a_long_pause_ends_the_heal_cleanly() {
    for api in APIS {
        let calls = AtomicUsize::new(0);
        let script = move |_: &Ask| match calls.fetch_add(1, Ordering::SeqCst) {
            0 => Say::Refusal,
            _ => Say::Status(429, "3600"),
        };
        let (inn, model) = (Inn::open().await, Model::serve(script).await);
        let workspace = inn.watched(&model.keys(api), "").await;
        inn.split_the_form();
        assert_ended(&workspace.json(&["heal", "book"]).await, "unhealed", "it refused to answer");
        let overloaded = workspace.json(&["heal", "book"]).await;
        assert_ended(&overloaded, "unhealed", "answered 429");
        assert!(!overloaded.to_string().contains(KEY));
        assert_eq!(model.asks().len(), 2);
    }
}

#[tokio::test]
async fn replay_and_relocation_go_on_with_the_model_down() {
    let inn = Inn::open().await;
    let down = format!("api: openai, name: gone, url: \"http://127.0.0.1:{}/v1\"", free_port());
    let workspace = inn.watched(&down, "").await;
    inn.edit("/", ">Book<", ">Book now<");
    let healed = workspace.json(&["heal", "book"]).await;
    assert_eq!((&healed["status"], &healed["model_calls"]), (&"healed".into(), &0.into()));
    inn.split_the_form();
    assert_ended(
        &workspace.json(&["heal", "book"]).await,
        "unhealed",
        "the model could not be asked",
    );
}

#[tokio::test]
async fn no_page_goes_to_a_model_that_nobody_named() {
    let (inn, model) = (Inn::open().await, Model::serve(heal_inn).await);
    let keys = model.keys("anthropic");
    let url = keys.split(", ").find_map(|key| key.strip_prefix("url: ")).unwrap();
    let workspace = inn.watched(&keys, "").await;
    let workspace =
        workspace.with_env("ANTHROPIC_BASE_URL", url).with_env("ANTHROPIC_API_KEY", KEY);
    workspace.write("skillwatch.yaml", "limits: { step: 2s }");
    inn.split_the_form();
    assert_eq!(workspace.json(&["heal", "book"]).await["status"], "unhealed");
    assert!(model.asks().is_empty());
    assert_eq!(workspace.json(&["heal", "book", "--model", "anthropic"]).await["status"], "healed");
}

#[tokio::test]
async fn faulty_model_settings_are_named_by_check() {
    for (model, more, message) in [
        ("api: openai", "", "name"),
        ("api: antropic", "", "anthropic"),
        ("api: anthropic, url: example", "", "address"),
        ("api: anthropic, extra: { messages: [] }", "", "written by skillwatch"),
        ("api: anthropic", "budget: { usd_per_day: -1 }", "US dollars"),
    ] {
        let workspace = Workspace::new();
        workspace.write("skillwatch.yaml", settings(model, more));
        let checked = workspace.cli(&["check"]).await;
        assert!(checked.code == 2 && checked.stdout.contains(message), "{checked:#?}");
    }
}
