//! Many monitors on one daemon. `SKILLWATCH_BENCH_MONITORS` and `SKILLWATCH_BENCH_SECONDS` change
//! how many, and how often each runs.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use chrono::{DateTime, SecondsFormat, Utc};
use rustix::process::Signal;

use super::speed::usage::{Usage, load};
use crate::support::{Daemon, Service};

#[derive(Debug)]
struct Figures {
    check: Duration,
    start: Duration,
    lost: usize,
    /// How late 99% of the runs had started.
    late_ms: i64,
    peak_mb: f64,
    cpu_ms_a_run: f64,
    /// The slowest of 20 requests for the fleet's page, while the monitors run.
    page: Duration,
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a benchmark: make bench"]
async fn ten_thousand_monitors_lose_no_due_time() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (count, seconds) =
        (number("SKILLWATCH_BENCH_MONITORS", 10_000), number("SKILLWATCH_BENCH_SECONDS", 120));
    let period = Duration::from_secs(seconds as u64);
    let (small, large) = (measure(count / 10, period).await, measure(count, period).await);
    assert_eq!((small.lost, large.lost), (0, 0));
    assert!(large.late_ms <= 2000 && large.peak_mb <= 150.0);
    assert!(large.page < Duration::from_millis(200));
    assert!(large.check.max(large.start) <= Duration::from_secs(5));
    assert!(
        large.cpu_ms_a_run <= small.cpu_ms_a_run * 1.2 && large.peak_mb <= small.peak_mb * 10.0
    );
}

#[tokio::test]
#[ignore = "takes minutes: make bench"]
async fn fifty_skills_that_use_one_make_one_heal() {
    crate::pr_lifecycle::shared_skill_breaks(50).await;
}

/// Over one period from the start, in which each monitor also has its first run.
async fn measure(count: usize, period: Duration) -> Figures {
    let (service, client) = (Service::new().await, reqwest::Client::new());
    let workspace =
        &service.schedule_many("fine", count, &format!("every: {}s", period.as_secs())).workspace;
    let began = Instant::now();
    assert_eq!(workspace.cli(&["check"]).await.code, 0);
    let (check, began) = (began.elapsed(), Instant::now());
    let mut daemon = Daemon::start(workspace).await;
    let (start, from, before) = (began.elapsed(), Utc::now(), Usage::of(daemon.pid()));
    tokio::time::sleep(period + Duration::from_secs(3)).await;
    let after = Usage::of(daemon.pid());
    let mut page = Duration::ZERO;
    for query in ["", "?q=fine-9", "?page=150", "?state=passing"].repeat(5) {
        let began = Instant::now();
        let reply = client.get(format!("{}/{query}", daemon.url)).send().await.unwrap();
        assert!(reply.text().await.unwrap().contains("/monitors/fine-"));
        page = page.max(began.elapsed());
    }
    daemon.stop(Signal::TERM).await;

    let query = "SELECT monitor || ' ' || due_at || ' ' || (started_at - due_at) FROM runs WHERE status = 'passed'";
    let mut lateness = HashMap::new();
    for row in workspace.rows(query).await {
        let (run, late) = row.rsplit_once(' ').unwrap();
        lateness.insert(run.to_owned(), late.parse::<i64>().unwrap());
    }
    let at = from.to_rfc3339_opts(SecondsFormat::Millis, true);
    let expected = workspace.json(&["check", "--at", &at]).await;
    let mut late = Vec::new();
    for monitor in expected["monitors"].as_array().unwrap() {
        let due: DateTime<Utc> = monitor["next"][0].as_str().unwrap().parse().unwrap();
        let run = format!("{} {}", monitor["name"].as_str().unwrap(), due.timestamp_millis());
        late.extend(lateness.get(&run).copied());
    }
    late.sort_unstable();
    let figures = Figures {
        check,
        start,
        page,
        lost: count - late.len(),
        late_ms: late[late.len() * 99 / 100],
        peak_mb: after.own_peak_mb,
        cpu_ms_a_run: (after.cpu - before.cpu).as_secs_f64() * 1000.0 / lateness.len() as f64,
    };
    println!("{count} monitors, {} runs, load {}: {figures:.2?}", lateness.len(), load());
    figures
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a benchmark: make bench"]
async fn pages_answer_in_200_ms_with_a_year_of_history() {
    let service = Service::new().await;
    let workspace = &service.schedule_many("fine", 10_000, "every: 2m, tags: public").workspace;
    workspace.write("skillwatch.yaml", "status_page: { tags: public }");
    let mut first = Daemon::start(workspace).await;
    first.monitor("fine-9999", |_| true).await;
    first.stop(Signal::TERM).await;
    let today = Utc::now().timestamp() / 86_400;
    let latency = r#"{"run":[812,1490],"checkout":[310,722],"ttfb":[90,180],"fcp":[240,410],"lcp":[520,990]}"#;
    for day in today - 365..today {
        let row = format!("SELECT name, {day}, 86000000, 400000, '{latency}' FROM monitors");
        workspace.rows(&format!("INSERT INTO rollups {row}")).await;
    }
    let daemon = Daemon::start(workspace).await;
    tokio::time::sleep(Duration::from_secs(20)).await;
    let size = workspace.path(".skillwatch/skillwatch.db").metadata().unwrap().len();
    println!("{} MB, load {}", size / 1_000_000, load());
    let (client, mut slowest) = (reqwest::Client::new(), Duration::ZERO);
    for path in ["/?page=#", "/monitors/fine-#", "/status?page=#", "/status/fine-#.svg"] {
        let mut times = Vec::new();
        for turn in 1..=20 {
            let (url, began) = (path.replace('#', &(turn * 9).to_string()), Instant::now());
            let page =
                client.get(format!("{}{url}", daemon.url)).send().await.unwrap().text().await;
            times.push(began.elapsed());
            assert!(page.unwrap().contains("99.53%"), "{url}");
        }
        times.sort();
        println!("{path}: median {:.0?}, slowest {:.0?}", times[10], times[19]);
        slowest = slowest.max(times[19]);
    }
    assert!(slowest < Duration::from_millis(200));
}
