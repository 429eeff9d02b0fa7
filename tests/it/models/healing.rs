//! A changed flow is healed by models that behave.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::inn::{Inn, PASSWORD, STEPS, assert_ended, settings};
use super::script::{act, agree, give_up, heal_inn, in_turn, plan, verdict};
use super::server::{APIS, Ask, Model, Say};
use crate::support::{Daemon, Github, descendants, eventually};

const HEAL: [&str; 3] = ["heal", "book", "--write"];

#[tokio::test]
async fn changed_flow_ends_in_steps_that_run_free_on_both_apis() {
    for api in APIS {
        let (inn, model) = (Inn::open().await, Model::serve(heal_inn).await);
        let workspace = inn.watched(&model.keys(api), "").await;
        inn.split_the_form();
        inn.edit("/stays", "<h2>", &format!("<p>Your password is {PASSWORD}</p><h2>"));
        let healed = workspace.json(&HEAL).await;
        assert_eq!(healed["status"], "healed", "{healed:#}");

        let patched = STEPS.replace(
            "select: { label: Room, value: Garden }",
            "click: { role: link, name: Garden }",
        );
        assert_eq!(workspace.read("skills/book/steps.yaml"), patched);
        assert_eq!(
            workspace.read("skills/book/strategy.md"),
            "- Rooms are links on the front page.\n"
        );
        assert!(
            workspace.read("skills/book/SKILL.md").ends_with("Follow the link Garden, and book.\n")
        );

        let asks = model.asks();
        let roles: Vec<&str> = asks.iter().map(|ask| ask.tool.as_str()).collect();
        assert_eq!(roles, ["act", "plan", "review", "verdict"]);
        assert!(asks[0].news.contains("Written step 2 failed"), "{}", asks[0].news);
        assert!(asks[3].text.contains("Upcoming") && !asks[3].text.contains("Rooms are links"));
        assert!(asks.iter().all(|ask| !ask.body.to_string().contains(PASSWORD)));
        assert_eq!((&healed["model_calls"], &healed["tokens"]), (&4.into(), &24_400.into()));
        let cost = match api {
            // Three calls of Sonnet, and one of Opus.
            "anthropic" => 3.0 * 0.004 + 0.007,
            // This model has no known price.
            "openai" => 4.0 * 0.0975,
            _ => 4.0 * 0.0035,
        };
        assert!((healed["cost_usd"].as_f64().unwrap() - cost).abs() < 1e-9, "{healed:#}");

        let again = workspace.json(&["run", "book"]).await;
        assert_eq!((&again["status"], &again["model_calls"]), (&"passed".into(), &0.into()));
    }
}

#[tokio::test]
async fn teacher_turns_a_failed_round_into_advice_and_a_worse_round_is_undone() {
    let script = |ask: &Ask| match ask.tool.as_str() {
        "plan" if ask.text.contains("This round passed") => agree(ask),
        "plan" if ask.text.contains("Round 2 tried") => {
            plan(json!({ "hypothesis": "Go on by the written steps." }))
        }
        "plan" => plan(json!({ "hypothesis": "Begin again.", "keep": 1 })),
        "act" if ask.text.contains("Go on by") => act(ask, json!([{ "do": "resume" }])),
        "act" if ask.text.contains("Begin again") => give_up("outdated", "Lost."),
        _ => in_turn(ask, &json!([[{ "do": "click", "ref": "link \"Garden\"", "replaces": 2 }]])),
    };
    let (inn, model) = (Inn::open().await, Model::serve(script).await);
    let workspace = inn.watched(&model.keys("openai"), "").await;
    inn.split_the_form();
    let healed = workspace.json(&HEAL).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    let rounds = healed["rounds"].as_array().unwrap();
    let steps: Vec<&Value> = rounds.iter().map(|round| &round["steps"]).collect();
    assert_eq!(steps, [2, 1, 6]);
    assert_eq!(rounds[2]["hypothesis"], "Go on by the written steps.");
    let trace = &model.asked("plan")[1];
    for part in [
        "2. click: { role: link, name: Garden }",
        "GET http",
        "sent POST /book",
        "with no model got as far",
    ] {
        assert!(trace.text.contains(part), "{part}: {}", trace.text);
    }
    assert!(trace.body.to_string().contains("data:image/png"));
}

#[tokio::test]
async fn rounds_that_get_no_further_end_the_loop() {
    let (inn, model) = (Inn::open().await, Model::serve(|ask| in_turn(ask, &json!([]))).await);
    let workspace = inn.watched(&model.keys("openai"), "").await;
    inn.split_the_form();
    assert_ended(&workspace.json(&HEAL).await, "unhealed", "Nothing else comes to mind");
    assert_eq!(model.asked("act").len(), 3);
}

#[tokio::test]
async fn executor_may_say_that_the_site_is_broken_or_blocked() {
    for (because, calls) in [("broken", 2), ("blocked", 1)] {
        let script = move |ask: &Ask| match ask.tool.as_str() {
            "act" => give_up(because, "No room can be chosen."),
            _ => plan(json!({ "next": "stop", "hypothesis": "The form is gone." })),
        };
        let (inn, model) = (Inn::open().await, Model::serve(script).await);
        let workspace = inn.watched(&model.keys("anthropic"), "").await;
        inn.show("/", "<h1>Closed for the winter</h1>");
        assert_ended(&workspace.json(&HEAL).await, "unhealed", "No room can be chosen.");
        assert_eq!(model.asks().len(), calls);
    }
}

#[tokio::test]
async fn new_write_needs_the_teachers_approval() {
    for allow in [false, true] {
        let script = move |ask: &Ask| match ask.tool.as_str() {
            "answer" => {
                Say::Call("answer", json!({ "allow": allow, "reason": "It holds a room." }))
            }
            "plan" if !allow => plan(json!({ "next": "stop" })),
            "act" if ask.news.contains("The step was allowed") => {
                act(ask, json!([{ "do": "resume" }]))
            }
            _ => in_turn(
                ask,
                &json!([[{ "do": "click", "ref": "button \"Garden\"", "replaces": 2 }]]),
            ),
        };
        let (inn, model) = (Inn::open().await, Model::serve(script).await);
        let workspace = inn.watched(&model.keys("anthropic"), "").await;
        inn.split_the_form();
        inn.show("/", "<form method=post action=/garden><button>Garden</button></form>");
        let healed = workspace.json(&HEAL).await;
        assert_eq!(healed["status"], if allow { "healed" } else { "unhealed" }, "{healed:#}");
        assert_eq!(inn.requests().iter().any(|it| it.starts_with("POST /garden")), allow);
        assert_eq!(healed["proof"].to_string().contains("Approved by the teacher model"), allow);
    }
}

#[tokio::test]
async fn judge_can_veto_a_patch_that_passes_the_contract() {
    let script = |ask: &Ask| match ask.tool.as_str() {
        "verdict" => verdict(false, "It is the wrong room."),
        _ => heal_inn(ask),
    };
    let (inn, model) = (Inn::open().await, Model::serve(script).await);
    let workspace = inn.watched(&model.keys("openai"), "budget: { rounds: 1 }").await;
    inn.split_the_form();
    assert_ended(
        &workspace.json(&HEAL).await,
        "unhealed",
        "the judge vetoes the patch: It is the wrong room.",
    );
    assert_eq!(workspace.read("skills/book/steps.yaml"), STEPS);
}

#[tokio::test]
async fn judge_check_is_asked_only_when_the_plain_checks_hold() {
    let model =
        Model::serve(|ask| verdict(!ask.text.contains("Fully booked"), "By the page.")).await;
    let inn = Inn::open().await;
    let workspace = inn.watched(&model.keys("openai"), "").await;
    let contract = workspace.read("skills/book/contract.yaml");
    let judged = contract.replace("expect: [", "expect: [{ judge: \"{{ guest }} has a room\" }, ");
    workspace.write("skills/book/contract.yaml", judged);
    let run = async || workspace.json(&["run", "book"]).await;
    assert_eq!(run().await["status"], "passed");
    assert!(model.asks()[0].news.contains("# The claim\nGuest "));

    inn.edit("/stays", "<h2>", "Fully booked<h2>");
    assert_eq!(run().await["actual"], "By the page.");
    inn.show("/stays", "<h2>Upcoming</h2><ul id=upcoming><li>Somebody else</ul>");
    assert_eq!(run().await["cause"], "wrong_result");
    assert_eq!(model.asks().len(), 2);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn lost_browser_is_replaced_and_the_steps_so_far_replayed() {
    let program = Arc::new(AtomicU32::new(0));
    let ours = program.clone();
    let script = move |ask: &Ask| match (ask.tool.as_str(), ask.turn) {
        ("act", 0) => act(ask, json!([{ "do": "click", "ref": "link \"Garden\"", "replaces": 2 }])),
        ("act", 1) => {
            for pid in descendants(ours.load(Ordering::SeqCst)) {
                let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
            }
            Say::Call("look", json!({}))
        }
        ("act", _) => act(ask, json!([{ "do": "resume" }])),
        _ => agree(ask),
    };
    let (inn, model) = (Inn::open().await, Model::serve(script).await);
    let workspace = inn.watched(&model.keys("anthropic"), "").await;
    inn.split_the_form();
    let child = workspace.command(&HEAL).stdout(std::process::Stdio::piped()).spawn().unwrap();
    program.store(child.id().unwrap(), Ordering::SeqCst);
    let output = child.wait_with_output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let news = &model.asked("act")[2].news;
    assert!(news.contains("The browser was lost") && news.contains("Your details"), "{news}");
}

#[tokio::test]
async fn pull_request_has_every_file_and_round_and_runs_only_once_merged() {
    let (inn, model) = (Inn::open().await, Model::serve(heal_inn).await);
    let files = inn.workspace();
    files.write(
        "schedules/inn.yaml",
        "monitors: [{ name: book, skill: book, every: 1s, retries: 0 }]",
    );
    let github = Github::start(&files).await;
    let (url, api, token) = (github.clone_url(), github.api_url(), Github::TOKEN);
    let repo =
        format!("repo: {{ forge: github, url: {url}, api_url: {api}, token: {token}, poll: 1s }}");
    files.write("skillwatch.yaml", settings(&model.keys("anthropic"), &repo));
    let daemon = Daemon::start(&files).await;
    daemon.state("book", "passing").await;
    inn.split_the_form();
    let pull = eventually("the pull request", async || github.pulls().pop()).await;
    let changed = github.git(&["diff", "--name-only", &pull.base, &pull.head]);
    assert_eq!(
        changed.trim(),
        "skills/book/SKILL.md\nskills/book/steps.yaml\nskills/book/strategy.md"
    );
    for part in ["The room is now chosen on a page", "6 steps", "4 model calls", "$0.02", "Judge:"]
    {
        assert!(pull.body.contains(part), "{part}: {}", pull.body);
    }
    let waiting = daemon.monitor("book", |it| it["pull_request"] == pull.url).await;
    assert_eq!(waiting["state"], "failing");
    github.merge(1);
    daemon.state("book", "passing").await;
    assert_eq!(model.asks().len(), 4);
}

#[tokio::test]
async fn field_that_became_a_choice_still_follows_its_input() {
    let choose =
        json!([[{ "do": "check", "ref": "radio \"2\"", "replaces": 2 }, { "do": "resume" }]]);
    let (inn, model) = (Inn::open().await, Model::serve(move |ask| in_turn(ask, &choose)).await);
    let field = "<label>Nights <input name=nights></label>";
    inn.edit("/", "<label>Room", &format!("{field}<label>Room"));
    let workspace = inn.workspace();
    let contract = workspace.read("skills/book/contract.yaml");
    let contract =
        contract.replace("inputs:", "examples: [{ nights: 3 }]\ninputs:\n  nights: { default: 2 }");
    let steps = STEPS
        .replace("  - select", "  - fill: { label: Nights, value: \"{{ nights }}\" }\n  - select");
    workspace.skill("book", &contract, &steps);
    workspace.write("skillwatch.yaml", settings(&model.keys("openai"), ""));
    assert_eq!(workspace.json(&["run", "book"]).await["status"], "passed");

    let radio = |n| format!("<label><input type=radio name=nights value={n}>{n}</label>");
    inn.edit("/", field, &(1..=3).map(radio).collect::<String>());
    let healed = workspace.json(&["heal", "book"]).await;
    let diff = healed["diff"].as_str().unwrap_or_default();
    assert!(diff.contains("+  - check: { role: radio, name: \"{{ nights }}\" }"), "{healed:#}");
}
