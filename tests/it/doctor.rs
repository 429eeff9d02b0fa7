//! `skillwatch doctor`

use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Github, Hook, Library, Site, Workspace, chromium, free_port};

fn statuses(report: &Value) -> Vec<String> {
    let line = |check: &Value| format!("{}: {}", check["id"], check["status"]).replace('"', "");
    // Whether there is one depends on who runs the tests.
    let checks = report["checks"].as_array().unwrap().iter().filter(|it| it["id"] != "sandbox");
    checks.map(line).collect()
}

fn settings(github: &Github, token: &str, model: &str, pager: &str) -> String {
    format!(
        "repo: {{ url: {}, api_url: {}, token: {token} }}
models: {{ default: {{ api: openai, name: gpt-6-luna, url: '{model}' }} }}
channels: {{ pager: {{ kind: pagerduty, url: '{pager}', routing_key: key }} }}
",
        github.clone_url(),
        github.api_url()
    )
}

#[tokio::test]
async fn sound_setup_passes_changes_nothing_and_alerts_only_when_asked() {
    let github = Github::start(&Library::open("Find").await.files()).await;
    let call =
        json!({ "id": "1", "type": "function", "function": { "name": "ping", "arguments": "{}" } });
    let reply = json!({ "choices": [{ "message": { "tool_calls": [call] }, "finish_reason": "tool_calls" }] });
    let (model, pager) =
        (Site::serve(Router::new().fallback(Json(reply))).await, Hook::open().await);
    let workspace = Workspace::new();
    workspace.write("skillwatch.yaml", settings(&github, Github::TOKEN, &model.url, &pager.url));

    let report = workspace.json(&["doctor"]).await;
    let expected = [
        "browser: ok",
        "database: ok",
        "session key: ok",
        "repository: ok",
        "pull requests: ok",
        "branch rules: ok",
        "model executor: ok",
        "model teacher: ok",
        "model judge: ok",
        "mail: skipped",
        "channel pager: ok",
    ];
    assert_eq!(statuses(&report), expected, "{report:#}");
    assert!(pager.posts().iter().all(|post| post.text.is_empty()));
    assert_eq!(github.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");

    assert_eq!(workspace.cli(&["doctor", "--test-alert"]).await.code, 0);
    let actions: Vec<_> =
        pager.posts().into_iter().map(|post| post.json["event_action"].clone()).collect();
    assert_eq!(actions, [Value::Null, "trigger".into(), "resolve".into()]);
}

#[tokio::test]
async fn each_fault_is_named_with_its_remedy_and_no_secret() {
    let (github, refusing) =
        (Github::start(&Library::open("Find").await.files()).await, Hook::open().await);
    refusing.answer(401);
    let workspace = Workspace::new().with_env("SKILLWATCH_CHROME", "/no/such/browser");
    let mail = format!("email: {{ smtp: 'smtp://me:canary@127.0.0.1:{}' }}", free_port());
    let model = refusing.url.replace(Hook::PATH, "");
    workspace.write("skillwatch.yaml", settings(&github, "canary", &model, &refusing.url) + &mail);

    let ran = workspace.cli(&["doctor", "--test-alert", "--json"]).await;
    let expected = [
        "browser: failed",
        "database: ok",
        "session key: ok",
        "repository: failed",
        "model executor: failed",
        "model teacher: failed",
        "model judge: failed",
        "mail: failed",
        "channel pager: failed",
    ];
    assert_eq!((ran.code, statuses(&ran.json())), (3, expected.map(String::from).into()));
    for check in ran.json()["checks"].as_array().unwrap() {
        let is_amiss = check["status"] == "failed" || check["status"] == "warning";
        assert_eq!(is_amiss, check["remedy"].is_string(), "{check}");
    }
    assert!(
        !ran.stdout.contains("canary")
            && !ran.json()["checks"]
                .as_array()
                .unwrap()
                .last()
                .unwrap()
                .to_string()
                .contains(Hook::PATH),
        "{ran:#?}"
    );
    assert!(ran.stdout.contains("the token was refused"), "{ran:#?}");

    workspace
        .write("skillwatch.yaml", "state: damaged")
        .write("damaged/skillwatch.db", "no database".repeat(99));
    assert!(workspace.cli(&["doctor"]).await.stdout.contains("FAILED  database"));
}

#[tokio::test]
async fn conditions_that_bite_only_later_are_named() {
    let github = Github::start(&Library::open("Find").await.files()).await;
    github.make_public();
    github.transfer();
    let (hook, workspace) = (Hook::open().await, Workspace::new());
    let settings = settings(&github, Github::TOKEN, &hook.url, &hook.url).replace("-luna", "-new");
    workspace.write("skillwatch.yaml", settings + "sandbox: false\nsession_key: short");
    for (rule, words) in [
        ("required_signatures", "FAILED  branch rules: commits have to be signed"),
        ("creation", "FAILED  branch rules: the rule `creation`"),
    ] {
        github.set_rules(&[rule]);
        let said = workspace.cli(&["doctor"]).await.stdout;
        for words in [
            words,
            "warn    sandbox: there is none with `sandbox: false`",
            "warn    screenshots",
            "warn    repository name: acme/checks is now globex/checks",
            "warn    price teacher",
            "FAILED  session key",
        ] {
            assert!(said.contains(words), "wanted {words:?}: {said}");
        }
    }
}

#[tokio::test]
async fn snap_is_passed_over_and_named_where_it_is_the_only_browser() {
    use std::os::unix::fs::PermissionsExt;

    let workspace = Workspace::new();
    let stub = workspace
        .write("bin/chromium", "#!/bin/sh\nexit 1 # /snap/bin/chromium")
        .path("bin/chromium");
    std::fs::set_permissions(&stub, PermissionsExt::from_mode(0o755)).unwrap();
    let folder = workspace.path("bin").display().to_string();
    let workspace = workspace.with_env("PATH", &folder).with_env("SKILLWATCH_CHROME", "");
    assert!(workspace.cli(&["doctor"]).await.stdout.contains("it is a snap"));

    let path = std::env::var("PATH").unwrap();
    workspace.write(
        "bin/google-chrome",
        format!("#!/bin/sh\nPATH='{path}' exec '{}' \"$@\"", chromium().display()),
    );
    std::fs::set_permissions(workspace.path("bin/google-chrome"), PermissionsExt::from_mode(0o755))
        .unwrap();
    assert!(workspace.cli(&["doctor"]).await.stdout.contains("ok      browser"));
}
