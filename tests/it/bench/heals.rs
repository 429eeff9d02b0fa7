//! Twenty slow sites that are redesigned at once, healed one at a time and side by side.

use std::time::{Duration, Instant};

use crate::support::{Daemon, Desk, Workspace, runs};

const SITES: usize = 20;
const EVERY: Duration = Duration::from_secs(30);
const DELAY: Duration = Duration::from_millis(700);

#[tokio::test]
#[ignore = "benchmark"]
async fn side_by_side() {
    println!("\n| `limits.heals` | all patched after | due times lost |\n| --- | --- | --- |");
    let [serial, parallel] = [measure(1).await, measure(4).await];
    assert!(parallel * 2 <= serial, "not twice as fast");
}

async fn measure(heals: usize) -> Duration {
    let (workspace, mut desks) = (Workspace::new(), Vec::new());
    workspace.write("skillwatch.yaml", format!("limits: {{ step: 3s, heals: {heals} }}"));
    let names: Vec<String> = (0..SITES).map(|number| format!("desk-{number}")).collect();
    for name in &names {
        let desk = Desk::open().await;
        desk.state().delay = DELAY;
        workspace.skill(name, Desk::CONTRACT, Desk::STEPS);
        desk.watch(&workspace, name, name, &format!("every: {}s", EVERY.as_secs()));
        desks.push(desk);
    }
    let daemon = Daemon::start(&workspace).await;
    for name in &names {
        daemon.monitor(name, |it| it["state"] == "passing" && runs(it) >= 2).await;
    }
    desks.iter().for_each(|desk| desk.redesign("keep"));
    let (began, since) = (Instant::now(), chrono::Utc::now().timestamp_millis());
    let patched = "SELECT name FROM monitors WHERE state = 'patched'";
    while workspace.rows(patched).await.len() < SITES {
        assert!(began.elapsed() < Duration::from_secs(1200), "not all were patched");
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    let took = began.elapsed();
    let gaps = format!(
        "SELECT CAST((MAX(due_at) - MIN(due_at)) / {} + 1 - COUNT(*) AS TEXT) FROM runs \
         WHERE due_at >= {since} GROUP BY monitor",
        EVERY.as_millis()
    );
    let lost: i64 = workspace.rows(&gaps).await.iter().map(|it| it.parse::<i64>().unwrap()).sum();
    println!("| {heals} | {:.0} s | {lost} |", took.as_secs_f64());
    assert_eq!(lost, 0, "due times were lost");
    took
}
