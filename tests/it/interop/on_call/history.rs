//! The charts, the waterfall and the status page.

use chrono::Utc;
use serde_json::json;

use super::screens::Screens;
use crate::support::{Daemon, Desk, ONCE, Workspace};

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn slow_monitor_shows_as_degraded_in_its_charts_its_run_and_the_status_page() {
    let (desk, files) = (Desk::open().await, Workspace::new());
    let slow = format!("{}warn: [{{ timing: run, max: 1ms }}]", Desk::CONTRACT);
    files.skill("note", Desk::CONTRACT, Desk::STEPS).skill("slow", &slow, Desk::STEPS);
    files.write("skillwatch.yaml", "status_page: { title: Notes, tags: public }");
    desk.watch(&files, "notes", "note", &format!("{ONCE}, tags: public"));
    desk.watch(&files, "archive", "slow", &format!("{ONCE}, tags: public"));
    let daemon = Daemon::start(&files).await;
    daemon.state("notes", "passing").await;
    daemon.state("archive", "degraded").await;
    let today = Utc::now().timestamp() / 86_400;
    for ago in (1..70).filter(|ago| ago % 23 != 0) {
        let (down, p50) =
            ([0, 9_000_000, 400_000].get(ago as usize % 17).unwrap_or(&0), 900 - ago * 7);
        let latency = json!({ "run": [p50, p50 * 2 + ago % 5 * 90], "lcp": [p50 / 3, p50 / 2] });
        let row = format!("name, {}, 77000000, {down}, '{latency}'", today - ago);
        files.rows(&format!("INSERT INTO rollups SELECT {row} FROM monitors")).await;
    }

    let mut screens = Screens::of(&daemon);
    screens.open("/monitors/archive").await.show(&["p95", "lcp"]).await.audit("monitor-slow").await;
    let run =
        screens.each("return page.locator('.plot a:has(.is-degraded)').getAttribute('href')").await;
    screens.open(run.as_str().unwrap()).await.show(&["POST"]).await.audit("run-slow").await;
    screens.open("/status").await.show(&["not all of it works well"]).await.audit("status").await;
}
