//! The main job with nothing faked: Django's admin goes from 2.2 to 5.2 under a running daemon.

use rustix::process::Signal;

use super::gitea::Gitea;
use super::mailpit::Mailpit;
use crate::support::{App, Daemon, Workspace, free_port};

const CONTRACT: &str = r#"goal: List the staff accounts, then log out.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
expect:
  - { output: staff, contains: alice }
  - { output: staff, lacks: bob }
  - { page: title, contains: Logged out }
"#;

/// 5.2 breaks two steps. Each filter is wrapped in `<details>`, which undoes the selector that
/// DevTools copies, and "Log out" is a form's button, no longer a link.
const STEPS: &str = r##"steps:
  - open: "{{ base_url }}/admin/"
  - fill: { label: "Username:", value: admin }
  - fill: { label: "Password:", value: "{{ password }}" }
  - click: { role: button, name: Log in }
  - click: { role: link, name: Users }
  # "Yes" under "By staff status". The other two filters have a "Yes" too.
  - click: { css: "#changelist-filter > ul:nth-child(3) > li:nth-child(2) > a" }
  - read: { css: "#result_list .field-username", all: true, into: staff }
  - click: { role: link, name: Log out }
"##;

const PASSWORD: &str = "drift-pass-123";

#[tokio::test]
#[ignore = "needs Gitea, Mailpit and Django: make interop"]
async fn django_upgrade_becomes_a_gitea_pull_request_and_a_mail() {
    let port = free_port();
    let old = App::start("django", "old", port).await;
    let gitea = Gitea::start(&files(&old)).await;
    let mailpit = Mailpit::start().await;
    let workspace = settings(&gitea, &mailpit);
    let mut daemon = Daemon::start(&workspace).await;
    daemon.state("staff", "passing").await;

    old.stop().await;
    let _new = App::start("django", "new", port).await;
    // Logging out has become a POST, which no green run sent.
    let asking = daemon.monitor("staff", |it| it["suggestion"].is_object()).await;
    let question = asking["suggestion"]["questions"][0].as_str().unwrap();
    assert!(question.contains("POST /admin/logout/"), "{question}");
    assert_eq!(daemon.post("/monitors/staff/approve").await.0, 200);
    let monitor = daemon
        .monitor("staff", |it| it["state"] == "patched" && it["pull_request"].is_string())
        .await;

    let pulls = gitea.list("pulls?state=all").await;
    let [pull] = &pulls[..] else { panic!("not exactly one pull request: {pulls:#?}") };
    let url = pull["html_url"].as_str().unwrap();
    assert_eq!(monitor["pull_request"], url);
    assert_eq!(pull["head"]["ref"], "skillwatch/admin--staff");
    assert!(!pull["body"].as_str().unwrap().contains(PASSWORD));
    let changed = gitea.list("pulls/1/files").await;
    let [file] = &changed[..] else { panic!("not exactly one file: {changed:#?}") };
    assert_eq!(file["filename"], "skills/admin/staff/steps.yaml");
    assert_eq!(file["deletions"], 2, "{}", pull["body"]);

    let mut pictures =
        pull["body"].as_str().unwrap().split(['(', ')']).filter(|it| it.ends_with(".png"));
    let picture =
        reqwest::Client::new().get(pictures.nth(1).unwrap()).bearer_auth(&gitea.bot_token);
    assert!(picture.send().await.unwrap().bytes().await.unwrap().starts_with(b"\x89PNG"));

    assert_eq!(mailpit.mail(url).await.to, "owner@example.com");
    let pulls = gitea.list("pulls").await;
    assert_eq!(pulls[0]["requested_reviewers"][0]["login"], "owner");

    gitea.merge(1).await;
    daemon.state("staff", "passing").await;
    assert_eq!(mailpit.mail("recovered").await.to, "owner@example.com");
    assert_eq!(gitea.list("pulls?state=all").await.len(), 1);
    assert!(daemon.stop(Signal::TERM).await.success());
}

fn files(site: &App) -> Workspace {
    let schedule = format!(
        r#"monitors:
  - name: staff
    skill: admin/staff
    every: 3s
    owner: {{ email: owner@example.com, reviewer: owner }}
    inputs: {{ base_url: "{}", password: {{ secret: ADMIN_PASSWORD }} }}
"#,
        site.url
    );
    let files = Workspace::new();
    files.skill("admin/staff", CONTRACT, STEPS).write("schedules/admin.yaml", schedule);
    files
}

fn settings(gitea: &Gitea, mailpit: &Mailpit) -> Workspace {
    let settings = format!(
        "repo:
  forge: gitea
  url: {}
  token: {{ env: GITEA_TOKEN }}
  poll: 1s
email:
  smtp: {}
  from: skillwatch@example.com
limits: {{ step: 5s }}
",
        gitea.clone_url(),
        mailpit.smtp_url,
    );
    let workspace = Workspace::new()
        .with_env("GITEA_TOKEN", &gitea.bot_token)
        .with_env("SKILLWATCH_SECRET_ADMIN_PASSWORD", PASSWORD);
    workspace.write("skillwatch.yaml", settings);
    workspace
}
