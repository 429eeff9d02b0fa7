//! Uptime and latency, by the day.

use chrono::Utc;
use rustix::process::Signal;
use serde_json::json;

use crate::stored::populate;
use crate::support::{Daemon, OFTEN, ONCE, Service, eventually};

const DAY_MILLIS: i64 = 86_400_000;

#[tokio::test]
async fn outage_is_down_and_an_outdated_skill_is_neither() {
    let service = Service::new().await;
    let contract = service
        .workspace
        .read("skills/fine/contract.yaml")
        .replace("status, equals: 200", "url, matches: .");
    service.workspace.write("skills/scripted/contract.yaml", contract);
    service.answer(&[200, 404]).schedule("scripted", &format!("{OFTEN}, heal: false"));
    let daemon = Daemon::start(&service.workspace).await;
    daemon.monitor("scripted", |it| it["cause"] == "drift").await;
    daemon.more_runs("scripted", 2).await;
    let monitor = daemon.get("/monitors/scripted").await;
    assert_eq!(
        (&monitor["uptime"]["week"], &monitor["uptime"]["month"]),
        (&json!(1.0), &json!(1.0))
    );
    let days = monitor["latency"][0]["days"].as_array().unwrap();
    assert!(monitor["latency"][0]["timing"] == "run" && days.iter().any(|day| day["p95"].is_u64()));

    service.answer(&[503]);
    daemon.monitor("scripted", |it| it["cause"] == "outage").await;
    daemon.more_runs("scripted", 2).await;
    let week = daemon.get("/monitors/scripted").await["uptime"]["week"].as_f64().unwrap();
    assert!(0.0 < week && week < 1.0, "{week}");
}

#[tokio::test]
async fn time_since_the_last_run_counts_before_the_next_one_comes() {
    let service = Service::new().await;
    service.answer(&[503]).schedule("scripted", &format!("{ONCE}, retries: 0"));
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    service.answer(&[200]);
    daemon.post("/monitors/scripted/run?wait=true").await;
    daemon.state("scripted", "passing").await;
    let week = async || daemon.get("/monitors/scripted").await["uptime"]["week"].as_f64().unwrap();
    let at_first = week().await;
    let later = eventually("more uptime", async || Some(week().await).filter(|it| *it > at_first));
    assert!(later.await < 1.0);
}

#[tokio::test]
async fn days_outlive_their_runs_for_400_days() {
    let service = Service::new().await;
    let workspace = &service.schedule("fine", ONCE).workspace;
    let mut daemon = Daemon::start(workspace).await;
    daemon.state("fine", "passing").await;
    daemon.stop(Signal::TERM).await;
    let today = Utc::now().timestamp_millis() / DAY_MILLIS;
    for (ago, up, down) in [(3, 9e9, 3e9), (20, 0.0, 12e9), (390, 1.0, 1.0), (401, 1.0, 1.0)] {
        let row = format!("('fine', {}, {up}, {down})", today - ago);
        workspace
            .rows(&format!("INSERT INTO rollups (monitor, day, up_ms, down_ms) VALUES {row}"))
            .await;
    }
    workspace.write("skillwatch.yaml", "retention: { age: 1ms }");
    let daemon = Daemon::start(workspace).await;
    eventually("pruning", async || {
        workspace.rows("SELECT id FROM runs").await.is_empty().then_some(())
    })
    .await;
    let monitor = daemon.get("/monitors/fine").await;
    let rounded = |span: &str| (monitor["uptime"][span].as_f64().unwrap() * 1000.0).round();
    assert_eq!(["week", "month"].map(rounded), [750.0, 375.0]);
    let old = format!("SELECT monitor FROM rollups WHERE day < {}", today - 100);
    assert_eq!(workspace.rows(&old).await.len(), 1);
    assert_eq!(monitor["months"].as_array().unwrap().last().unwrap()["uptime"], 0.5);
}

#[tokio::test]
async fn runs_that_the_last_release_kept_become_the_first_days() {
    let service = Service::new().await;
    let workspace = &service.workspace;
    populate(workspace, 4).await;
    let runs = [
        (0, "schedule", "passed", "NULL"),
        (600, "schedule", "failed", "'outage'"),
        (605, "retry", "passed", "NULL"),
        (1200, "schedule", "failed", "'outage'"),
        (1250, "proof", "passed", "NULL"),
        (1500, "schedule", "failed", "'drift'"),
        (9000, "schedule", "passed", "NULL"),
    ];
    for (second, purpose, status, cause) in runs {
        let at = 5 * DAY_MILLIS + second * 1000;
        let columns = "id, monitor, skill, purpose, started_at, duration_ms, status, cause, data";
        let row = format!(
            "'r{second}', 'old', 'fine', '{purpose}', {at}, 5000, '{status}', {cause}, '{{}}'"
        );
        workspace.rows(&format!("INSERT INTO runs ({columns}) VALUES ({row})")).await;
    }
    assert_eq!(workspace.cli(&["status"]).await.code, 0);
    let days = "SELECT day || ' ' || up_ms || ' ' || down_ms FROM rollups WHERE monitor = 'old'";
    assert_eq!(workspace.rows(days).await, ["5 1200000 300000"]);
}
