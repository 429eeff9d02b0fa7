//! Who is told what, and what keeps them from being told too much.

use axum::Router;
use rustix::process::Signal;
use tokio::net::TcpListener;

use crate::support::{
    Daemon, Hook, OFTEN, ONCE, OWNER, Service, Workspace, eventually, free_port, runs,
};

fn subjects(workspace: &Workspace, to: &str) -> Vec<String> {
    let mails = workspace.mails().into_iter().filter(|mail| mail.to == to);
    let mut subjects: Vec<_> =
        mails.map(|mail| mail.subject.replace("[skillwatch] ", "")).collect();
    subjects.sort();
    subjects
}

#[tokio::test]
async fn incident_is_one_thread_with_reminder_escalation_and_recovery() {
    let (service, second) = (Service::new().await, "second@example.com");
    let keys = format!("{OFTEN}, remind: 1s, escalate: {{ after: 3s, email: {second} }}");
    let workspace = &service.answer(&[503]).schedule("scripted", &keys).workspace;
    let _daemon = Daemon::start(workspace).await;
    let first = workspace.mail("is failing (outage): the site is broken").await;
    workspace.mail("(outage): reminder").await;
    workspace.mail("escalated").await;
    service.answer(&[200]);
    let has_heard = |to| {
        subjects(workspace, to)
            .contains(&"scripted passes again (outage): the site works again".into())
    };
    eventually("both recoveries", async || (has_heard(OWNER) && has_heard(second)).then_some(()))
        .await;

    assert!(
        subjects(workspace, second).iter().all(|subject| !subject.contains("the site is broken"))
    );
    for mail in workspace.mails().iter().filter(|mail| mail.id != first.id) {
        assert_eq!(mail.in_reply_to.as_ref(), Some(&first.id), "{mail:#?}");
    }
}

#[tokio::test]
async fn owner_is_the_monitors_else_from_codeowners_else_the_default() {
    let service = Service::new().await;
    let (workspace, url) = (&service.workspace, &service.site.url);
    for skill in ["fine", "held"] {
        workspace.write(
            &format!("skills/{skill}/steps.yaml"),
            workspace.read("skills/scripted/steps.yaml"),
        );
    }
    let monitors = format!(
        "defaults: {{ {ONCE}, inputs: {{ url: '{url}' }} }}
monitors:
  - {{ name: own, skill: scripted, owner: own@example.com }}
  - {{ name: listed, skill: fine }}
  - {{ name: other, skill: held }}"
    );
    workspace.write("schedules/all.yaml", monitors);
    workspace.write(".github/CODEOWNERS", "/skills/ listed@example.com\n/skills/held/ @octo\n");
    let warnings = workspace.json(&["check"]).await["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 1, "{warnings}");
    assert_eq!(warnings[0]["message"], "`other` has nobody to tell");

    workspace.write("skillwatch.yaml", "owner: other@example.com");
    service.answer(&[503]);
    let _daemon = Daemon::start(workspace).await;
    for name in ["own", "listed", "other"] {
        let mail = workspace.mail(&format!("] {name} is failing")).await;
        assert_eq!(mail.to, format!("{name}@example.com"));
    }
}

#[tokio::test]
async fn our_own_failure_goes_to_the_operator_and_each_hears_of_their_own_recovery() {
    let mut service = Service::new().await;
    service.workspace = service.workspace.with_env("SKILLWATCH_CHROME", "/no/such/browser");
    let (workspace, file) = (&service.workspace, "skills/scripted/steps.yaml");
    workspace.write("skillwatch.yaml", "operator: operator@example.com");
    service.answer(&[503]).schedule("scripted", OFTEN);
    let daemon = Daemon::start(workspace).await;
    workspace.mail("the site is broken").await;
    let steps = workspace.read(file);
    workspace.write(file, "steps: [open: '{{ url }}']");
    workspace.mail("cannot be run").await;
    daemon.state("scripted", "unknown").await;

    service.answer(&[200]).workspace.write(file, steps);
    eventually("the recoveries", async || (workspace.mails().len() == 4).then_some(())).await;
    let mut told = [OWNER, "operator@example.com"].map(|to| subjects(workspace, to)).concat();
    told.iter_mut().for_each(|subject| subject.truncate(subject.find(':').unwrap()));
    let (owners, operators) = told.split_at(2);
    assert_eq!(owners, ["scripted is failing (outage)", "scripted passes again (outage)"]);
    assert_eq!(operators, ["scripted cannot be run (infra)", "scripted passes again (infra)"]);
}

#[tokio::test]
async fn two_hundred_monitors_on_a_dead_host_make_one_message_an_owner_and_no_model_call() {
    let (service, model) = (Service::new().await, Hook::open().await);
    let settings =
        format!("models: {{ default: {{ api: openai, name: some, url: '{}' }} }}", model.url);
    let monitor = |at| format!("{{ name: m{at}, owner: owner{}@example.com }},", at % 2);
    service.write_schedule("scripted", ONCE, &(0..200).map(monitor).collect::<String>());
    let Service { workspace, site, .. } = service;
    drop(site);
    let mut daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;
    let failing = "SELECT name FROM monitors WHERE state = 'failing'";
    eventually("all to fail", async || (workspace.rows(failing).await.len() == 200).then_some(()))
        .await;
    daemon.stop(Signal::TERM).await;

    let mails = workspace.mails();
    assert!(mails.len() == 2 && mails[0].to != mails[1].to, "{mails:#?}");
    assert!(mails.iter().all(|mail| mail.says("100 of your monitors watch")), "{mails:#?}");
    assert!(model.tries().is_empty());
}

#[tokio::test]
async fn later_failure_on_the_same_host_is_not_hidden_by_an_old_one() {
    let service = Service::new().await;
    let workspace =
        &service.answer(&[503]).schedule("scripted", OFTEN).schedule("fine", OFTEN).workspace;
    let daemon = Daemon::start(workspace).await;
    workspace.mail("scripted is failing").await;
    daemon.more_runs("fine", 5).await;
    workspace.write("skills/fine/steps.yaml", workspace.read("skills/scripted/steps.yaml"));
    assert_eq!(workspace.mail("] fine is failing (outage)").await.to, OWNER);
}

#[tokio::test]
async fn flapping_is_told_once() {
    let service = Service::new().await;
    service.answer(&[503, 200].repeat(5)).schedule("scripted", &format!("{OFTEN}, retries: 0"));
    let mut daemon = Daemon::start(&service.workspace).await;
    assert_eq!(daemon.monitor("scripted", |it| runs(it) >= 9).await["flapping"], true);
    daemon.stop(Signal::TERM).await;
    let subjects = subjects(&service.workspace, OWNER);
    let count = |words| subjects.iter().filter(|subject| subject.contains(words)).count();
    assert_eq!(["is failing", "passes again", "is flapping"].map(count), [2, 2, 1]);
}

#[tokio::test]
async fn failures_below_the_threshold_tell_nobody() {
    let service = Service::new().await;
    service
        .answer(&[503, 503, 200])
        .schedule("scripted", &format!("{OFTEN}, retries: 0, alert_after: 3"));
    let mut daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "passing").await;
    daemon.stop(Signal::TERM).await;
    assert_eq!(subjects(&service.workspace, OWNER), [""; 0]);
}

#[tokio::test]
async fn without_our_own_network_monitors_are_unknown_and_only_the_operator_hears() {
    let (service, port) = (Service::new().await, free_port());
    let workspace = &service.answer(&[503]).schedule("scripted", OFTEN).workspace;
    let settings = format!("operator: operator@example.com\nprobe: http://127.0.0.1:{port}/");
    let daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;
    let monitor = daemon.more_runs("scripted", 2).await;
    assert_eq!(
        (&monitor["state"], &monitor["reason"]),
        (
            &"unknown".into(),
            &"skillwatch's own network was down, so the site was not checked".into()
        )
    );
    assert_eq!(workspace.mail("our own network is down").await.to, "operator@example.com");
    assert_eq!(subjects(workspace, OWNER), [""; 0]);

    let probe = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
    tokio::spawn(async { axum::serve(probe, Router::new()).await });
    workspace.mail("our own network is back").await;
    assert_eq!(workspace.mail("scripted is failing").await.to, OWNER);
}

#[tokio::test]
async fn nothing_runs_in_a_maintenance_window_or_a_pause() {
    let service = Service::new().await;
    let window = "maintenance: { from: 2020-01-01 00:00, until: 2999-01-01 00:00 }";
    service.schedule("held", &format!("{OFTEN}, {window}")).schedule("fine", OFTEN);
    let workspace =
        &service.answer(&[503]).schedule("scripted", &format!("{OFTEN}, tags: shop")).workspace;
    assert_eq!(
        workspace.cli(&["pause", "--tag", "shop", "--reason", "moving"]).await.stdout,
        "scripted is paused\n"
    );
    let daemon = Daemon::start(workspace).await;
    daemon.more_runs("fine", 3).await;
    for (name, reason) in [("held", "a maintenance window"), ("scripted", "moving")] {
        let monitor = daemon.state(name, "paused").await;
        assert_eq!((runs(&monitor), &monitor["reason"]), (0, &reason.into()));
    }
    assert_eq!((service.held(), workspace.mails().len()), (0, 0));

    assert_eq!(workspace.json(&["resume", "scripted"]).await["monitors"][0], "scripted");
    workspace.mail("scripted is failing").await;
    assert_eq!(workspace.cli(&["pause", "fine", "--for", "1s"]).await.code, 0);
    assert_eq!(daemon.more_runs("fine", 2).await["state"], "passing");
}

#[tokio::test]
async fn ack_stops_reminders_and_commands_say_what_they_cannot_do() {
    let service = Service::new().await;
    service
        .answer(&[503])
        .schedule("scripted", &format!("{OFTEN}, remind: 1s"))
        .schedule("fine", ONCE);
    let workspace = &service.workspace;
    let daemon = Daemon::start(workspace).await;
    workspace.mail("(outage): reminder").await;
    assert_eq!(
        workspace.json(&["ack", "--all"]).await["monitors"],
        serde_json::json!(["scripted"])
    );
    let sent = async || workspace.rows("SELECT id FROM outbox").await.is_empty().then_some(());
    eventually("the outbox to empty", sent).await;
    let mails = workspace.mails().len();
    assert_eq!(daemon.more_runs("scripted", 4).await["acknowledged"], true);
    assert_eq!(workspace.mails().len(), mails);

    for (arguments, words) in [
        (&["ack", "fine"][..], "fine has no open incident"),
        (&["retry", "scriptd"], "did you mean `scripted`?"),
        (&["resume", "--tag", "none"], "no monitor matches"),
        (&["pause", "fine", "--for", "1000years"], "a year at most"),
        (&["pause"], "required"),
    ] {
        let ran = workspace.cli(arguments).await;
        assert!(ran.code == 2 && ran.stderr.contains(words), "{ran:#?}");
    }
}
