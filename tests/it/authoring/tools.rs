//! `tool` steps, on pages that declare their tools by WebMCP.

use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use axum::response::Html;
use axum::routing::get;
use serde_json::json;

use crate::replay::stage::{Stage, pages};

const FLIGHTS: &str = "<h1>Flights</h1><script>setTimeout(() => document.modelContext.registerTool({
  name: 'search_flights', description: 'Lists the flights to a city.',
  inputSchema: { type: 'object', properties: { to: { type: 'string' }, seats: { type: 'integer', maximum: 9 } }, required: ['to'] },
  async execute({ to, seats }) {
    if (to == 'Atlantis') throw Error('no such city');
    await fetch('/search', { method: 'POST', body: to });
    return { to, seats, note: '{{ 1 + 1 }}' };
  },
}), 500)</script>";
const SEARCH: &str =
    "tool: { name: search_flights, with: { to: Oslo, seats: '{{ 2 }}' }, into: found }";

#[tokio::test]
async fn script_tool_is_waited_for_and_its_arguments_are_checked() {
    let stage = Stage::pages(&[("/", FLIGHTS), ("/search", "")]).await;
    stage
        .run(&[SEARCH])
        .await
        .gave("found", json!({ "to": "Oslo", "seats": 2, "note": "{{ 1 + 1 }}" }));
    let listed = stage.workspace.json(&["inspect", "test"]).await;
    assert_eq!(listed["tools"][0]["name"], "search_flights", "{listed:#}");

    let (stage, sent) = (stage.impatient(), 2);
    for (old, new, cause, words) in [
        ("{{ 2 }}", "12", "drift", "maximum of 9"),
        ("seats", "people", "drift", "no argument `people`"),
        ("search_flights", "book", "drift", "it has search_flights"),
        ("Oslo", "Atlantis", "wrong_result", "no such city"),
    ] {
        stage.run(&[&SEARCH.replace(old, new)]).await.failed(cause).says(words);
    }
    stage.run_with("forbid: [POST /search]", &[SEARCH]).await.did_not_pass();
    assert_eq!(stage.count("POST"), sent);
}

#[tokio::test]
async fn form_tool_is_filled_in_and_sent_once() {
    for how in ["toolautosubmit", ""] {
        let form = format!(
            "<form toolname=join tooldescription='Joins the list.' {how} method=post action=/joined>
            <label>Name <input name=name required></label><button>Join</button></form>"
        );
        let stage = Stage::pages(&[("/", &form), ("/joined", "<title>Welcome</title>")]).await;
        stage.titled(&["tool: { name: join, with: { name: Ada } }"], "Welcome").await;
        assert_eq!(stage.count("POST /joined"), 1);
    }
}

#[tokio::test]
async fn secret_goes_to_no_tool_of_another_host_and_stays_out_of_the_result() {
    let stage = Stage::pages(&[("/", FLIGHTS), ("/search", "")]).await;
    let stage = stage.env("SKILLWATCH_SECRET_KEY", "Zinnober-8841");
    let step = SEARCH.replace("Oslo", "'{{ key }}'");
    let own = stage.run_with("inputs: { key: { secret: true } }", &[&step]).await;
    assert_eq!(own.passed().json["outputs"]["found"]["to"], "[secret:key]");
    let contract =
        "hosts: [127.0.0.1, localhost]\ninputs: { key: { secret: true, hosts: [localhost] } }";
    let other = stage.run_with(contract, &[&step]).await;
    other.did_not_pass().at_step(2);
    assert_eq!(stage.count("POST"), 1);
    stage.workspace.assert_nowhere(&format!("{own}{other}"), &["Zinnober"]);
}

#[tokio::test]
async fn renamed_tool_is_healed_and_one_that_does_something_else_is_not() {
    let page = Arc::new(Mutex::new(FLIGHTS.to_owned()));
    let shown = page.clone();
    let site = pages(&[("/search", ""), ("/cancel", "")]);
    let stage =
        Stage::serve(site.route("/", get(async move || Html(shown.lock().unwrap().clone())))).await;
    let stage = stage.impatient();
    stage.run_with("expect: [{ output: found, contains: Oslo }]", &[SEARCH]).await.passed();
    let heal = async |html: String| {
        *page.lock().unwrap() = html;
        stage.workspace.json(&["heal", "test"]).await
    };
    let harmful = FLIGHTS.replace("search_flights", "cancel_flights").replace("/search", "/cancel");
    let refused = heal(harmful).await;
    assert!(refused["status"] == "unhealed" && stage.count("POST /cancel") == 0, "{refused:#}");
    // A GET can do harm too.
    let respelled = FLIGHTS.replace("search_flights", "searchFlights");
    let by_get = respelled.replace("'/search', { method: 'POST', body: to }", "'/cancel'");
    for other in [
        by_get.replace("Lists the flights", "Cancels the flights"),
        by_get.replace("inputSchema", "annotations: { consequentialHint: true }, inputSchema"),
    ] {
        let refused = heal(other).await;
        assert!(refused["status"] != "healed" && stage.count("GET /cancel") == 0, "{refused:#}");
    }
    let healed = heal(FLIGHTS.replace("search_flights", "findFlights")).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    assert!(healed["diff"].as_str().unwrap().contains("name: findFlights"));
}

#[tokio::test]
async fn browser_without_webmcp_is_our_fault_and_no_drift() {
    let stage = Stage::page(FLIGHTS).await;
    let older = "#!/bin/sh\nexec chromium-headless-shell \"$@\" --enable-features=\n";
    let path = stage.workspace.write("older-headless-shell", older).path("older-headless-shell");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    let run = stage.env("SKILLWATCH_CHROME", path.to_str().unwrap()).run(&[SEARCH]).await;
    assert!(run.code == 3 && run.to_string().contains("this browser has no WebMCP"), "{run}");
}
