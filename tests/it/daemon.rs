//! `skillwatch serve`, with skills of `http` steps, which need no browser.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Daemon, OFTEN, ONCE, OWNER, Service, eventually, runs};

#[tokio::test]
async fn monitor_does_not_overlap_with_itself_or_hold_up_another() {
    let service = Service::new().await;
    service.schedule("held", OFTEN).schedule("fine", OFTEN);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.monitor("fine", |monitor| runs(monitor) >= 4).await;
    assert_eq!(service.held(), 1);

    service.release.add_permits(1);
    assert_eq!(runs(&daemon.state("held", "passing").await), 1);
}

#[tokio::test]
async fn pass_on_the_retry_is_flaky_and_alerts_nobody() {
    let service = Service::new().await;
    service.answer(&[503, 200]).schedule("scripted", ONCE);
    let mut daemon = Daemon::start(&service.workspace).await;
    let monitor = daemon.state("scripted", "passing").await;
    assert_eq!((runs(&monitor), &monitor["flaky"]), (1, &1.into()));

    daemon.stop(Signal::TERM).await;
    assert_eq!(service.runs().await, ["schedule failed 0", "retry passed 1"]);
    assert_eq!(service.incidents().await, [""; 0]);
    assert!(service.workspace.mails().is_empty());
}

#[tokio::test]
async fn failure_is_retried_once_and_opens_an_incident() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", ONCE);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    assert_eq!(service.runs().await, ["schedule failed 0", "retry failed 0"]);
    assert_eq!(service.incidents().await, ["scripted open"]);
}

#[tokio::test]
async fn irreversible_skill_is_not_retried() {
    let service = Service::new().await;
    let file = "skills/scripted/contract.yaml";
    let contract = service.workspace.read(file).replace("repeatable", "irreversible");
    service.workspace.write(file, contract);
    service.answer(&[503, 200]).schedule("scripted", ONCE);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    assert_eq!(service.runs().await, ["schedule failed 0"]);
}

#[tokio::test]
async fn outage_mails_once_with_its_cause_and_then_the_recovery() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", OFTEN);
    let daemon = Daemon::start(&service.workspace).await;
    let mail = service.workspace.mail("The site is broken").await;
    assert_eq!(mail.to, OWNER);
    assert_eq!(mail.subject, "[skillwatch] scripted is failing (outage): the site is broken");
    for words in ["The skill needs no change", "503", "steps.yaml:2"] {
        assert!(mail.says(words), "{}", mail.text);
    }
    daemon.monitor("scripted", |monitor| runs(monitor) >= 3).await;

    service.answer(&[200]);
    assert_eq!(service.workspace.mail("recovered").await.to, OWNER);
    assert_eq!(service.workspace.mails().len(), 2);
    assert_eq!(service.incidents().await, ["scripted closed"]);
}

#[tokio::test]
async fn status_shows_a_line_a_monitor_with_or_without_the_daemon() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", ONCE).schedule("fine", ONCE);
    let workspace = &service.workspace;
    assert_eq!(workspace.json(&["status"]).await["monitors"][0]["state"], "unknown");

    let mut daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;
    daemon.state("scripted", "failing").await;
    let live = workspace.json(&["status"]).await;
    assert_eq!(live["monitors"][1]["cause"], "outage");
    daemon.stop(Signal::TERM).await;
    assert_eq!(workspace.json(&["status"]).await["monitors"], live["monitors"]);

    let text = workspace.cli(&["status"]).await.stdout;
    let starts = text.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>());
    assert_eq!(
        starts.map(|words| words.join(" ")).collect::<Vec<_>>(),
        ["MONITOR STATE RUNS FLAKY", "fine passing 1 0", "scripted failing 1 0"]
    );
}

#[tokio::test]
async fn cron_line_runs_and_healthz_answers_and_every_log_line_is_json() {
    let service = Service::new().await;
    service.schedule("fine", "cron: '* * * * * *'");
    let mut daemon = Daemon::start(&service.workspace).await;
    let health = reqwest::get(format!("{}/healthz", daemon.url)).await.unwrap();
    assert_eq!(health.status(), 200);
    let ended = daemon.logged("run ended").await;
    assert_eq!((&ended["span"]["monitor"], &ended["status"]), (&"fine".into(), &"passed".into()));

    daemon.stop(Signal::TERM).await;
    for line in daemon.log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok(), "{line}");
    }
}

#[tokio::test]
async fn logs_are_plain_text_by_default() {
    let service = Service::new().await;
    service.schedule("fine", ONCE);
    let log = std::fs::File::create(service.workspace.path("log")).unwrap();
    let mut serve = service.workspace.command(&["serve", "--listen", "127.0.0.1:0"]);
    let _daemon = serve.stderr(log).spawn().unwrap();
    let line = eventually("a run's line", async || {
        let log = service.workspace.read("log");
        log.lines().find(|line| line.contains("duration_ms")).map(str::to_owned)
    })
    .await;
    assert!(line.contains(r#"INFO check{monitor="fine"}: run ended"#), "{line}");
}

#[tokio::test]
async fn sigterm_lets_the_run_under_way_end_and_exits_with_0() {
    let service = Service::new().await;
    service.schedule("held", OFTEN);
    let mut daemon = Daemon::start(&service.workspace).await;
    eventually("the request", async || (service.held() == 1).then_some(())).await;

    daemon.signal(Signal::TERM);
    daemon.logged("stopping").await;
    service.release.add_permits(1);
    assert!(daemon.exited().await.success());
    assert_eq!(service.runs().await, ["schedule passed 0"]);
}

#[tokio::test]
async fn second_daemon_on_one_state_is_refused() {
    let service = Service::new().await;
    let _first = Daemon::start(&service.workspace).await;
    let second = service.workspace.cli(&["serve", "--listen", "127.0.0.1:0"]).await;
    assert!(second.code == 2 && second.stderr.contains("another"), "{second:?}");
}

#[tokio::test]
async fn bad_skill_and_bad_schedule_are_reported_and_stop_no_other() {
    let service = Service::new().await;
    let workspace = &service.workspace;
    service.schedule("fine", OFTEN).schedule("scripted", OFTEN);
    workspace.write("skills/scripted/steps.yaml", "steps:\n  - clik: { text: Go }\n");
    workspace.write("schedules/bad.yaml", "monitors: [\n");
    let daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;

    assert_eq!(daemon.logged("unknown step `clik`").await["file"], "skills/scripted/steps.yaml");
    assert!(daemon.log().contains("schedules/bad.yaml"));
    assert!(workspace.mail("scripted cannot be run").await.says("did you mean `click`?"));
    let status = workspace.json(&["status"]).await;
    assert_eq!(status["monitors"][1]["state"], "unknown");
    assert_eq!(status["problems"][0]["file"], "schedules/bad.yaml");
    assert!(workspace.cli(&["status"]).await.stdout.contains("schedules/bad.yaml:"));
}

#[tokio::test]
async fn last_good_schedule_and_skill_run_on_across_a_restart_and_the_owner_is_told() {
    let service = Service::new().await;
    let (workspace, file) = (&service.workspace, "skills/fine/steps.yaml");
    service.schedule("fine", OFTEN);
    let mut daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;

    let steps = workspace.read(file);
    service.schedule("fine", "evry: 1s");
    workspace.write(file, "steps: [clik: Go]");
    for words in ["unknown key `evry`", "unknown step `clik`"] {
        assert_eq!(workspace.mail(words).await.to, OWNER);
    }
    daemon.stop(Signal::TERM).await;
    let daemon = Daemon::start(workspace).await;
    assert_eq!(daemon.more_runs("fine", 2).await["state"], "passing");

    service.schedule("fine", OFTEN);
    workspace.write(file, steps);
    workspace.mail("fine.yaml is sound again").await;
    workspace.mail("steps.yaml is sound again").await;
    assert_eq!(workspace.mails().len(), 4);
}

#[tokio::test]
async fn state_folder_is_for_its_owner_alone() {
    let service = Service::new().await;
    let _daemon = Daemon::start(&service.workspace).await;
    let folder = std::fs::metadata(service.workspace.path(".skillwatch")).unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
}

#[tokio::test]
async fn after_downtime_each_monitor_catches_up_once_spread_out_with_its_gap_recorded() {
    let service = Service::new().await;
    service.schedule_many("fine", 3, "cron: '@yearly'");
    Daemon::start(&service.workspace).await.stop(Signal::TERM).await;
    // As if the last three New Years had been missed.
    let missed = chrono::Utc::now() - chrono::TimeDelta::days(1100);
    service.rows(&format!("UPDATE monitors SET next_due = {}", missed.timestamp_millis())).await;

    let daemon = Daemon::start(&service.workspace).await;
    for name in ["fine-0", "fine-1", "fine-2"] {
        let monitor = daemon.state(name, "passing").await;
        let from: chrono::DateTime<chrono::Utc> =
            monitor["last_gap"]["from"].as_str().unwrap().parse().unwrap();
        assert_eq!((runs(&monitor), from.timestamp()), (1, missed.timestamp()));
    }
    let apart = "SELECT '' || (due_at - (SELECT MIN(due_at) FROM runs)) FROM runs ORDER BY due_at";
    assert_eq!(service.rows(apart).await, ["0", "1000", "2000"]);
}

#[tokio::test]
async fn intervals_are_spread_by_name() {
    let service = Service::new().await;
    service.schedule_many("fine", 600, "every: 10m");
    let report = service.workspace.json(&["check", "--at", "2026-01-01T00:00:00Z"]).await;
    let mut by_minute = [0; 11];
    for monitor in report["monitors"].as_array().unwrap() {
        by_minute[monitor["next"][0].as_str().unwrap()[14..16].parse::<usize>().unwrap()] += 1;
    }
    assert!(by_minute[..10].iter().all(|count| (35..=85).contains(count)), "{by_minute:?}");
}

#[tokio::test]
async fn one_host_gets_only_so_many_runs_at_once_and_holds_up_no_other() {
    let (service, other) = (Service::new().await, Service::new().await);
    service.workspace.write("skillwatch.yaml", "limits: { step: 2m, per_host: 2 }");
    service.schedule_many("held", 5, ONCE);
    let elsewhere = other.schedule("fine", OFTEN).workspace.read("schedules/fine.yaml");
    service.workspace.write("schedules/fine.yaml", elsewhere);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.more_runs("fine", 2).await;
    assert_eq!(service.held(), 2);

    service.release.add_permits(5);
    for number in 0..5 {
        daemon.state(&format!("held-{number}"), "passing").await;
    }
}

#[tokio::test]
async fn run_that_a_kill_cut_short_is_made_again_unless_it_is_irreversible() {
    for (effects, requests) in [("repeatable", 2), ("irreversible", 1)] {
        let (service, file) = (Service::new().await, "skills/held/contract.yaml");
        let workspace = &service.schedule("held", ONCE).schedule("fine", OFTEN).workspace;
        workspace.write(file, workspace.read(file).replace("repeatable", effects));
        let mut daemon = Daemon::start(workspace).await;
        eventually("the request", async || (service.held() == 1).then_some(())).await;
        daemon.stop(Signal::KILL).await;

        let daemon = Daemon::start(workspace).await;
        eventually("the requests", async || (service.held() >= requests).then_some(())).await;
        daemon.more_runs("fine", 2).await;
        assert_eq!(service.held(), requests, "{effects}");
        if effects == "irreversible" {
            assert_eq!(workspace.mail("held: an irreversible run was cut off").await.to, OWNER);
        }
        assert_eq!(workspace.mails().len(), 2 - requests);
    }
}

#[tokio::test]
async fn retention_drops_what_is_old_or_too_much_and_keeps_an_open_incident() {
    let service = Service::new().await;
    let workspace = &service.answer(&[503]).schedule("scripted", ONCE).workspace;
    let mut daemon = Daemon::start(workspace).await;
    workspace.mail("is failing").await;
    daemon.stop(Signal::TERM).await;
    let (now, data) = (chrono::Utc::now().timestamp_millis(), "x".repeat(4000));
    let filler = format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
        INSERT INTO runs (id, skill, purpose, started_at, duration_ms, status, data)
        SELECT '' || i, 'filler', 'command', {now} - i * 60000, 0, 'passed', '{data}' FROM n"
    );
    service.rows(&filler).await;
    workspace.write(".skillwatch/traces/large/failure.png", vec![0; 1_000_000]);
    workspace.write("skillwatch.yaml", "retention: { size: 2MB }");
    Daemon::start(workspace).await.stop(Signal::TERM).await;
    let kept =
        service.rows("SELECT id FROM runs WHERE skill = 'filler' ORDER BY started_at DESC").await;
    assert!((100..375).contains(&kept.len()) && kept[0] == "1", "{kept:?}");
    assert!(!workspace.path(".skillwatch/traces/large").exists());

    workspace.write("skillwatch.yaml", "retention: { age: 1ms }");
    Daemon::start(workspace).await.stop(Signal::TERM).await;
    assert_eq!(service.runs().await, [""; 0]);
    assert_eq!(service.incidents().await, ["scripted open"]);
}
