//! The pages, as an owner uses them.

use serde_json::json;

use crate::replay::stage::Stage;
use crate::support::{Daemon, Library, Workspace};

#[tokio::test]
async fn pages_of_an_empty_workspace_are_reached_by_keyboard() {
    let workspace = Workspace::new();
    let daemon = Daemon::start(&workspace).await;
    let mut steps = vec!["wait: { text: No monitors yet }"];
    steps.extend(["press: Tab"; 4]);
    steps.extend([
        "press: Enter",
        "wait: { role: heading, name: Runs }",
        "click: { role: link, name: Heals }",
        "click: { role: link, name: Library }",
        "read: { css: .empty, into: library }",
    ]);
    let seen = daemon.visit("/", &steps).await;
    assert!(seen["library"].as_str().unwrap().starts_with("There are no skills yet."));
}

#[tokio::test]
async fn alert_leads_to_the_failed_run_beside_the_green_one_and_on_to_the_heal() {
    let library = Library::open("Find").await;
    let files = library.files();
    let schedule = library.schedule(Library::MONITOR).replace("1s", "365d");
    files
        .write("skillwatch.yaml", "limits: { step: 2s }")
        .write("schedules/library.yaml", schedule);
    let daemon = Daemon::start(&files).await;
    daemon.state(Library::MONITOR, "passing").await;
    library.set_button("submit-search", "Find");
    let run_now = [
        "click: { role: link, name: catalogue }",
        "click: { role: button, name: Run now }",
        "wait: { text: { matches: a fix for the skill is proved } }",
    ];
    daemon.visit("/", &run_now).await;

    let mail = files.mail("a fix is ready").await.text;
    let link = mail.split_whitespace().find_map(|word| word.strip_prefix(&daemon.url)).unwrap();
    let steps = [
        "read: { css: .verdict h2, into: verdict }",
        "eval: { script: 'const all = [...document.querySelectorAll(`.shot img`)]; await Promise.all(all.map((it) => it.decode())); return all.length', into: pictures }",
        "click: { role: button, name: Play }",
        "wait: { css: .stage figcaption, has_text: Step 2 }",
        "click: { role: link, name: See the heal }",
        "read: { css: .diff .added, into: added }",
        "read: { css: .gate li, all: true, into: gate }",
        "click: { role: link, name: Library }",
        "fill: { role: searchbox, value: 127.0.0.1 }",
        "press: Enter",
        "click: { role: link, name: library/search }",
        "wait: { css: pre, has_text: Looks a book up }",
    ];
    let seen = daemon.visit(link, &steps).await;
    assert_eq!(
        seen["verdict"],
        "The site works. It has changed, and a fix for the skill is proved."
    );
    assert_eq!(seen["pictures"], 2);
    assert_eq!(seen["added"], "+ - click: { role: button, name: Find }");
    assert!(seen["gate"].to_string().contains("3 of 3"), "{seen:#}");
    let (_, run) = daemon.post("/monitors/catalogue/run?wait=true").await;
    assert_eq!(json!([run["status"], run["patched"]]), json!(["passed", true]));
}

#[tokio::test]
async fn markup_from_a_site_stays_text_and_the_buttons_act() {
    const MARKUP: &str = "<img id=planted src=x>";
    let page = format!(
        "<p></p><script>console.error(document.querySelector('p').textContent = '{MARKUP}'); fetch('/gone')</script>"
    );
    let stage = Stage::page(&page).await.impatient().env("SKILLWATCH_SECRET_PIN", "Kanarie7");
    let stage = stage.monitor(&format!("heal: false, retries: 0, inputs: {{ note: '{MARKUP}' }}"));
    let contract =
        "inputs: { note: {}, pin: { secret: true } }\nexpect: [{ output: text, equals: Mug }]";
    stage.skill("test", contract, "steps: [{ open: '$URL/' }, { read: { css: p, into: text } }]");
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "failing").await;
    let steps = [
        "read: { css: main, into: monitor }",
        "click: { role: link, name: See the failed run }",
        "wait: { role: heading, name: Console }",
        "read: { css: main, into: run }",
        "eval: { script: 'return document.querySelector(`#planted`) === null', into: is_clean }",
        "back: null",
        "click: { role: button, name: Acknowledge }",
        "wait: { role: button, name: Acknowledged }",
        "click: { css: '#pause-menu summary' }",
        "fill: { label: Reason, value: Moving house }",
        "click: { role: button, name: Pause it }",
        "wait: { role: button, name: Resume }",
    ];
    let seen = daemon.visit("/monitors/test", &steps).await;
    let [monitor, run] = ["monitor", "run"].map(|page| seen[page].as_str().unwrap());
    assert!(
        monitor.contains(&format!("note {MARKUP}")) && !monitor.contains("Kanarie7"),
        "{monitor}"
    );
    assert!(run.contains("The site looks broken") && run.contains("/gone"), "{run}");
    assert!(run.matches(MARKUP).count() >= 3 && seen["is_clean"] == true, "{run}");
    let paused = daemon.state("test", "paused").await;
    assert_eq!(json!([paused["reason"], paused["acknowledged"]]), json!(["Moving house", true]));
}
