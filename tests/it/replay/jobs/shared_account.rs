//! Creating something on a shared account, and cleaning up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::{Html, Redirect};
use axum::routing::get;
use axum::{Form, Router};
use mail_parser::MessageParser;

use super::run;
use crate::replay::stage::{Stage, list};
use crate::support::{Daemon, eventually};

#[derive(Default)]
struct Account {
    projects: Vec<String>,
    most_at_once: usize,
    hides_state: bool,
    hides_delete: bool,
}

type Shared = Arc<Mutex<Account>>;

async fn show(State(account): State<Shared>) -> Html<String> {
    let account = account.lock().unwrap();
    let hidden = |hides| if hides { "hidden" } else { "" };
    let (state, delete) = (hidden(account.hides_state), hidden(account.hides_delete));
    let project = |name| {
        format!(
            "<li>{name} <output {state}>Active</output>
            <form method=post {delete}><button name=delete value={name}>Delete</button></form>"
        )
    };
    Html(format!(
        "<form method=post><label>Name <input name=create></label><button>Create</button></form>
        <ul>{}</ul>",
        account.projects.iter().map(project).collect::<String>()
    ))
}

async fn change(
    State(account): State<Shared>,
    Form(form): Form<HashMap<String, String>>,
) -> Redirect {
    let mut account = account.lock().unwrap();
    account.projects.extend(form.get("create").cloned());
    account.projects.retain(|name| Some(name) != form.get("delete"));
    account.most_at_once = account.most_at_once.max(account.projects.len());
    Redirect::to("/projects")
}

async fn stage(account: Account) -> (Stage, Shared) {
    let account = Arc::new(Mutex::new(account));
    let site = Router::new().route("/projects", get(show).post(change)).with_state(account.clone());
    (super::stage(site).await, account)
}

fn schedule(stage: &Stage, monitors: &[&str]) {
    let defaults = "skill: examples/shared-account, every: 1s, inputs: { base_url: $URL }, \
        owner: { email: owner@example.com }";
    stage.write(
        "schedules/all.yaml",
        &format!("defaults: {{ {defaults} }}\nmonitors:\n{}", list(monitors)),
    );
}

#[tokio::test]
async fn project_is_deleted_after_a_pass_and_after_a_failure() {
    let (stage, account) = stage(Account::default()).await;
    run(&stage, "shared-account", &[]).await.gave("state", "Active");
    account.lock().unwrap().hides_state = true;
    let stage = stage.impatient();
    let failed = run(&stage, "shared-account", &[]).await;
    assert!(failed.failed("drift").at_step(4).json["leftover"].is_null());
    assert_eq!((stage.count("POST"), account.lock().unwrap().projects.len()), (4, 0));
}

#[tokio::test]
async fn failed_clean_up_fails_the_run_and_names_what_is_left() {
    let (stage, account) = stage(Account { hides_delete: true, ..Account::default() }).await;
    let run = run(&stage.impatient(), "shared-account", &[]).await;
    let leftover = run.did_not_pass().json["leftover"].as_str().unwrap();
    assert_eq!(account.lock().unwrap().projects, [format!("check-{leftover}")]);
}

#[tokio::test]
async fn lock_keeps_monitors_apart() {
    let (stage, account) = stage(Account::default()).await;
    schedule(
        &stage,
        &["name: a, lock: account", "name: b, lock: account", "name: c, lock: account"],
    );
    let daemon = Daemon::start(&stage.workspace).await;
    for name in ["a", "b", "c"] {
        let monitor = daemon.monitor(name, |monitor| monitor["runs"].as_u64() >= Some(2)).await;
        assert_eq!(monitor["state"], "passing");
    }
    assert_eq!(account.lock().unwrap().most_at_once, 1);
}

#[tokio::test]
async fn failed_clean_up_alerts_with_the_unique_value_and_stops_healing() {
    let (stage, account) = stage(Account::default()).await;
    let stage = stage.impatient();
    schedule(&stage, &["name: projects, retries: 0"]);
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("projects", "passing").await;
    account.lock().unwrap().hides_delete = true;

    let alert = eventually("the alert", async || {
        let mut files = std::fs::read_dir(stage.workspace.path(".skillwatch/mail")).ok()?.flatten();
        let file = files.find(|file| file.path().extension().is_some_and(|end| end == "eml"))?;
        let mail = std::fs::read(file.path()).ok()?;
        Some(MessageParser::new().parse(&mail)?.body_text(0)?.into_owned())
    });
    let alert = alert.await;
    let first_left = account.lock().unwrap().projects[0].replace("check-", "");
    assert!(alert.contains(&first_left), "{alert}");

    // A heal would replay the skill, and so leave more projects than there were runs.
    let monitor = daemon.state("projects", "failing").await;
    let left = account.lock().unwrap().projects.len() as u64;
    assert!(Some(left) <= monitor["runs"].as_u64(), "{left} left: {monitor}");
}
