//! How much one replica gets through beside three, and how soon a dead one's work goes on.

use std::time::{Duration, Instant};

use axum::Router;
use axum::response::Html;
use rustix::process::Signal;

use super::speed::usage::load;
use crate::support::{Fleet, OFTEN, ONCE, Service, Site, Workspace, eventually};

const WARM_UP: Duration = Duration::from_secs(5);
const WINDOW: Duration = Duration::from_secs(20);

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a benchmark: make bench"]
async fn throughput_of_one_replica_and_of_three() {
    for (step, answers_after_ms, monitors) in
        [("open", 2000, 100), ("open", 0, 100), ("http", 0, 2000)]
    {
        let [one, three] = [
            runs_a_second(1, step, answers_after_ms, monitors).await,
            runs_a_second(3, step, answers_after_ms, monitors).await,
        ];
        println!(
            "`{step}` on a site that answers after {answers_after_ms} ms, load {}: \
             {one:.1} runs a second with one replica, and {three:.1} with three",
            load()
        );
    }
}

/// With more due than they can run.
async fn runs_a_second(replicas: usize, step: &str, delay_ms: u64, monitors: usize) -> f64 {
    let page = move || async move {
        tokio::time::sleep(Duration::from_millis(delay_ms)).await;
        Html("<link rel=icon href=data:,><h1>Fine</h1>")
    };
    let mut service = Service::of(Workspace::new().on_postgres()).await;
    service.site = Site::serve(Router::new().fallback(page)).await;
    let workspace = &service.schedule_many("fine", monitors, "cron: '* * * * * *'").workspace;
    if step == "open" {
        workspace.write("skills/fine/steps.yaml", "steps: [open: '{{ url }}']");
    }
    let _fleet = Fleet::start(workspace, replicas).await;
    let count = async || workspace.rows("SELECT id FROM runs WHERE status = 'passed'").await.len();
    tokio::time::sleep(WARM_UP).await;
    let (before, began) = (count().await, Instant::now());
    tokio::time::sleep(WINDOW).await;
    (count().await - before) as f64 / began.elapsed().as_secs_f64()
}

#[tokio::test]
#[ignore = "a benchmark: make bench"]
async fn dead_replicas_work_is_taken_over_within_a_minute() {
    for signal in [Signal::KILL, Signal::STOP] {
        let service = Service::of(Workspace::new().on_postgres()).await;
        let workspace = &service.schedule("held", ONCE).schedule("fine", OFTEN).workspace;
        let fleet = Fleet::start(workspace, 3).await;
        eventually("the request", async || (service.held() == 1).then_some(())).await;
        fleet.daemons[fleet.holder("held").await].signal(signal);
        let began = Instant::now();
        eventually("the next request", async || (service.held() == 2).then_some(())).await;
        println!("{signal:?}: taken over after {:.1?}", began.elapsed());
        assert!(began.elapsed() < Duration::from_secs(60));
    }
}
