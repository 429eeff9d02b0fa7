//! The loop against a real llama.cpp server, whose model is far too small to heal.

use tokio::process::Command;

use super::outside;
use crate::models::inn::{Inn, STEPS};
use crate::support::{Server, eventually, free_port};

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn nonsense_from_a_real_server_ends_as_a_clean_unhealed() {
    let (port, mut command) = (free_port(), Command::new(outside("llama-server").await));
    command.arg("--model").arg(outside("smollm2").await).arg("--port").arg(port.to_string());
    command.args(["--host", "127.0.0.1", "--jinja", "--ctx-size", "8192", "--parallel", "1"]);
    // Its threads spin while they wait for each other, which starves the tests beside it.
    command.args(["--threads", "1"]);
    let server = Server::start(command, port).await;
    let health =
        async || reqwest::get(format!("{}/health", server.url)).await.ok()?.error_for_status().ok();
    eventually("the model to load", health).await;

    let inn = Inn::open().await;
    let extra = "extra: { max_tokens: 48, seed: 1 }";
    let model =
        format!("api: openai, name: smollm2, url: \"{}/v1\", images: false, {extra}", server.url);
    let workspace = inn.watched(&model, "budget: { rounds: 2, turns: 3 }").await;
    inn.split_the_form();
    let ran = workspace.cli(&["heal", "book", "--write", "--json"]).await;
    let healed = ran.json();
    assert_eq!((ran.code, &healed["status"]), (1, &"unhealed".into()), "{ran:#?}");
    // The executor's two replies and the teacher's two were all understood, and none was of use.
    assert!(healed["reason"].as_str().unwrap().contains("reply is of no use"), "{healed:#}");
    assert!(
        healed["model_calls"].as_u64() >= Some(4) && healed["tokens"].as_u64() > Some(2000),
        "{healed:#}"
    );
    assert_eq!(workspace.read("skills/book/steps.yaml"), STEPS);
    assert!(inn.requests().iter().all(|request| request.starts_with("GET")));
}
