//! `learn` and `improve`.

use serde_json::{Value, json};

use super::inn::{Inn, assert_ended, settings};
use super::script::{act, agree, in_turn, plan, verdict};
use super::server::{Ask, Model, Say};
use crate::support::{Daemon, Library, Story, Workspace, eventually};

const CONTRACT: &str = r#"start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: { default: BASE_URL } }
expect: [{ output: price, min: 1 }]
"#;
const STEPS: &str = r##"steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: Rooms }
  - click: { role: link, name: Garden }
  - read: { css: "#price", as: number, into: price }
"##;

async fn inn() -> Inn {
    let inn = Inn::open().await;
    inn.show("/", "<h1>The inn</h1><a href=/rooms>Rooms</a> <a href=/garden>Garden</a> <p id=offer>From 40</p>");
    let late = "<script>setTimeout(() => document.querySelector('a').hidden = false, 400)</script>";
    inn.show("/rooms", &format!("<h1>Rooms</h1><a hidden href=/garden>Garden</a>{late}"));
    inn.show("/garden", "<h1>Garden</h1><dl><dt>Price</dt><dd id=price>90</dd></dl>");
    inn.show("/garden.json", r#"{"price": 90}"#);
    inn
}

/// The first explorer goes the long way, the second reads the wrong value, the third goes straight.
fn explore(ask: &Ask, expect: Value) -> Say {
    let open = json!([{ "do": "open", "value": "{{ base_url }}/" }]);
    let click = |name: &str| json!([{ "do": "wait", "value": name }, { "do": "click", "ref": format!("link \"{name}\"") }]);
    let read = |line: &str| json!([{ "do": "read", "ref": line, "into": "price", "number": true }, { "do": "finish" }]);
    let garden = json!([{ "do": "click", "ref": "link \"Garden\"" }]);
    let wait = json!([{ "do": "wait", "value": "Garden" }]);
    match ask.tool.as_str() {
        "act" if ask.text.contains("most direct") => {
            in_turn(ask, &json!([open, click("Rooms"), wait, garden, read("\"90")]))
        }
        "act" if ask.text.contains("site's search") => in_turn(ask, &json!([open, read("\"From")])),
        "act" => in_turn(ask, &json!([open, garden, read("\"90")])),
        "plan" => plan(
            json!({ "expect": expect, "description": "Tells a room's price.", "workflow": "1. Follow Garden." }),
        ),
        "verdict" => verdict(ask.text.contains("\"price\":90"), "By the page."),
        _ => agree(ask),
    }
}

#[tokio::test]
async fn learn_keeps_the_shortest_route_that_the_judge_accepts() {
    let model = Model::serve(|ask| explore(ask, json!([{ "output": "price", "min": 1 }]))).await;
    let (inn, workspace) = (inn().await, Workspace::new());
    workspace.write("skillwatch.yaml", settings(&model.keys("anthropic"), ""));
    let learn =
        ["learn", "Find the garden room's price", "--start", &inn.site.url, "--name", "inn/price"];
    let ran = workspace.cli(&[&learn[..], &["--explorers", "3", "--json"]].concat()).await;
    let learned = ran.json();
    assert_eq!(
        (&learned["status"], &learned["answer"]),
        (&"learned".into(), &json!({ "price": 90 })),
        "{ran:#?}"
    );
    assert_eq!(
        learned["pages"],
        json!([format!("{}/", inn.site.url), format!("{}/garden", inn.site.url)])
    );
    assert_eq!(learned["actions"].as_array().unwrap().len(), 3);
    assert!(ran.stderr.contains("click: { role: link, name: Rooms }"), "{ran:#?}");
    assert!(workspace.read("skills/inn/price/SKILL.md").starts_with("---\nname: price\n"));

    let run = workspace.json(&["run", "inn/price"]).await;
    assert_eq!(
        (&run["outputs"], &run["model_calls"]),
        (&json!({ "price": 90 }), &0.into()),
        "{run:#}"
    );
    let again = workspace.cli(&learn).await;
    assert!(again.code == 2 && again.stderr.contains("already there"), "{again:#?}");
}

#[tokio::test]
async fn librarys_box_learns_live_and_ends_in_a_pull_request_and_a_mail() {
    let model = Model::serve(|ask| explore(ask, json!([{ "output": "price", "min": 1 }]))).await;
    let (inn, library, workspace) = (inn().await, Library::open("Find").await, Workspace::new());
    let models = format!("models: {{ default: {{ {} }} }}", model.keys("anthropic"));
    workspace.write("skillwatch.yaml", models);
    let files = library.files();
    files.write("schedules/library.yaml", library.schedule(Library::MONITOR).replace("1s", "365d"));
    let story = Story::begin_from(library, &files, workspace, "").await;
    let start = format!("fill: {{ label: Start at, value: '{}' }}", inn.site.url);
    let steps = [
        "fill: { label: Goal, value: Find the garden room's price }",
        &start,
        "fill: { label: Name, value: inn/price }",
        "fill: { label: Mail the result to, value: asker@example.com }",
        "click: { role: button, name: Learn it }",
        "wait: { role: link, name: 'Pull request #1' }",
        "read: { css: .log li, all: true, into: actions }",
        "read: { css: .plot figcaption, all: true, into: plots }",
    ];
    let seen = story.daemon.visit("/skills", &steps).await;
    assert!(seen["actions"].to_string().contains("name: Garden"), "{seen:#}");
    assert_eq!(seen["plots"].as_array().unwrap().len(), 3);
    let pull = story.github.pulls().remove(0);
    let changed = story.github.git(&["diff", "--name-only", &pull.base, &pull.head]);
    assert!(changed.contains("skills/inn/price/contract.yaml"), "{changed}");
    assert_eq!(story.workspace.mail(&pull.url).await.to, "asker@example.com");
    let spend = story.daemon.get("/heals").await["spend"].take();
    assert!(spend.as_array().unwrap().iter().any(|day| day["tokens"].as_u64() > Some(0)));

    // Its name is taken until a person rejects it.
    let again = format!("/learn?goal=Find+the+price&url={}/&name=inn/price", inn.site.url);
    assert_eq!(story.daemon.post(&again).await.0, 400);
    story.github.close(pull.number);
    eventually("its name", async || (story.daemon.post(&again).await.0 == 202).then_some(())).await;
    eventually("a second review", async || (story.github.pulls().len() == 2).then_some(())).await;
}

#[tokio::test]
async fn learn_refuses_a_contract_that_proves_nothing() {
    let model =
        Model::serve(|ask| explore(ask, json!([{ "page": "status", "equals": 200 }]))).await;
    let (inn, workspace) = (inn().await, Workspace::new());
    let learn = |name| ["learn", "Find the price", "--start", &inn.site.url, "--name", name];
    assert!(workspace.cli(&learn("price")).await.stderr.contains("no model is set up"));
    workspace.write("skillwatch.yaml", settings(&model.keys("openai"), "budget: { rounds: 1 }"));
    assert_eq!(workspace.cli(&learn("../price")).await.code, 2);
    assert_ended(
        &workspace.json(&learn("price")).await,
        "unlearned",
        "also passes on the first page",
    );
    assert!(!workspace.path("skills").exists());
}

/// A teacher who wants one more try from the start, and an executor who takes these steps.
async fn climber(steps: Value) -> Model {
    let script = move |ask: &Ask| match ask.tool.as_str() {
        "plan" if ask.text.contains("This round passed") => agree(ask),
        "plan" if ask.text.contains("Round 1 tried") => {
            plan(json!({ "next": "stop", "hypothesis": "Nothing is left." }))
        }
        "plan" => plan(json!({ "hypothesis": "The page has its own address.", "keep": 0 })),
        "act" if ask.turn == 0 => act(ask, steps.clone()),
        _ => in_turn(ask, &json!([])),
    };
    Model::serve(script).await
}

fn priced(inn: &Inn, model: &Model, allow: &str) -> Workspace {
    let workspace = Workspace::new();
    let contract = format!("{}allow: [{allow}]", CONTRACT.replace("BASE_URL", &inn.site.url));
    workspace
        .skill("price", &contract, STEPS)
        .write("skillwatch.yaml", settings(&model.keys("openai"), ""));
    workspace
}

fn shortcut() -> Value {
    json!([{ "do": "open", "value": "/garden", "replaces": 1 }, { "do": "resume", "step": 4 }])
}

#[tokio::test]
async fn improve_takes_a_shortcut_only_where_the_contract_allows_it() {
    let (inn, model) = (inn().await, climber(shortcut()).await);
    let improve = ["improve", "price", "--for", "steps", "--write"];
    let strict = priced(&inn, &model, "");
    assert_ended(&strict.json(&improve).await, "unimproved", "Nothing is left.");
    assert!(
        model.asked("act")[1].news.contains("does not `allow`"),
        "{}",
        model.asked("act")[1].news
    );

    let workspace = priced(&inn, &model, "shortcuts");
    let improved = workspace.json(&improve).await;
    assert!(
        improved["gain"].as_str().unwrap_or_default().starts_with("steps go from 4 to 2"),
        "{improved:#}"
    );
    assert!(
        workspace
            .read("skills/price/steps.yaml")
            .starts_with("steps:\n  - open: \"{{ base_url }}/garden\"\n  - read:")
    );
}

#[tokio::test]
async fn improve_may_end_in_the_sites_own_api() {
    let call = json!([{ "do": "http", "value": "/garden.json", "into": "price", "select": "$.price" }, { "do": "finish" }]);
    let (inn, model) = (inn().await, climber(call).await);
    let workspace = priced(&inn, &model, "http");
    let improved = workspace.json(&["improve", "price", "--for", "steps", "--write"]).await;
    assert!(
        improved["gain"].as_str().unwrap_or_default().starts_with("steps go from 4 to 1"),
        "{improved:#}"
    );
    assert_eq!(workspace.json(&["run", "price"]).await["outputs"], json!({ "price": 90 }));
}

#[tokio::test]
async fn improve_proposes_nothing_that_gains_nothing() {
    let detour = json!([{ "do": "open", "value": "/rooms" }, { "do": "resume", "step": 1 }]);
    let (inn, model) = (inn().await, climber(detour).await);
    let improved =
        priced(&inn, &model, "shortcuts").json(&["improve", "price", "--for", "steps"]).await;
    assert_eq!(improved["status"], "unimproved", "{improved:#}");
    assert!(
        model.asked("plan").last().unwrap().text.contains("gains too little: steps go from 4 to 5")
    );
}

#[tokio::test]
async fn scheduled_improvement_is_offered_and_not_run() {
    let (inn, model) = (inn().await, climber(shortcut()).await);
    let workspace = priced(&inn, &model, "shortcuts");
    workspace.write(
        "schedules/inn.yaml",
        "monitors: [{ name: price, skill: price, every: 1s, improve: steps, use_pending: always }]",
    );
    let daemon = Daemon::start(&workspace).await;
    let patch = workspace.path(".skillwatch/patches/price.patch");
    eventually("the patch", async || {
        std::fs::read_to_string(&patch).ok().filter(|it| it.contains("/garden"))
    })
    .await;
    assert!(workspace.mail("Make price shorter: ready for review").await.says("/garden"));
    let (asks, runs) =
        (model.asks().len(), daemon.state("price", "passing").await["runs"].as_u64().unwrap());
    let later = daemon.monitor("price", |monitor| monitor["runs"].as_u64() > Some(runs + 1)).await;
    assert_eq!((&later["state"], model.asks().len()), (&"passing".into(), asks));
}

#[tokio::test]
async fn requests_to_learn_keep_their_own_names_and_one_that_a_restart_cuts_off_is_told() {
    let (inn, model) = (inn().await, Model::serve(|_| Say::Status(429, "100")).await);
    let workspace = Workspace::new();
    workspace.write("skillwatch.yaml", settings(&model.keys("anthropic"), ""));
    let mut daemon = Daemon::start(&workspace).await;
    let learn = format!("/learn?goal=Find+a+room&url={}/&email=guest@example.com", inn.site.url);
    for (name, status) in [("", 202), ("", 202), ("&name=room", 202), ("&name=room", 400)] {
        assert_eq!(daemon.post(&format!("{learn}{name}")).await.0, status, "{name}");
    }
    let names = workspace.rows("SELECT skill FROM heals ORDER BY skill").await;
    assert_eq!(names, ["127-0-0-1/find-a-room", "127-0-0-1/find-a-room-2", "room"]);

    daemon.stop(rustix::process::Signal::KILL).await;
    let daemon = Daemon::start(&workspace).await;
    let mail = workspace.mail("] room could not be learned").await;
    assert!(mail.to == "guest@example.com" && mail.says("ask again"), "{mail:?}");
    assert_eq!(daemon.post(&format!("{learn}&name=room")).await.0, 202);
}

#[tokio::test]
async fn learn_sees_and_calls_a_pages_tool_only_where_that_is_allowed() {
    let model = Model::serve(|ask| match ask.tool.as_str() {
        "plan" => plan(json!({ "expect": [{ "output": "price", "min": 1 }], "description": "Tells a price.", "workflow": "1. Ask." })),
        _ => in_turn(ask, &json!([
            [{ "do": "open", "value": "{{ base_url }}/" }],
            [{ "do": "tool", "value": "get_price", "into": "price" }, { "do": "finish" }],
        ])),
    })
    .await;
    let (inn, workspace) = (Inn::open().await, Workspace::new());
    inn.show("/", "<h1>The inn</h1><script>document.modelContext.registerTool({ name: 'get_price',
        description: 'Tells what a night costs.', execute: () => fetch('/asked').then(() => 90) })</script>");
    workspace.write("skillwatch.yaml", settings(&model.keys("anthropic"), ""));
    let learn = [
        "learn",
        "Find the price",
        "--start",
        &inn.site.url,
        "--name",
        "price",
        "--explorers",
        "1",
    ];
    assert_ne!(workspace.json(&learn).await["status"], "learned");
    assert!(model.asks().iter().all(|ask| !ask.text.contains("a night costs")));
    assert!(!inn.requests().concat().contains("/asked"));

    let learned = workspace.json(&[&learn[..], &["--allow", "tools"]].concat()).await;
    assert_eq!(learned["status"], "learned", "{learned:#}");
    assert!(workspace.read("skills/price/steps.yaml").contains("tool: { name: get_price"));
    assert_eq!(workspace.json(&["run", "price"]).await["status"], "passed");
}
