//! The time from a failure to a verified patch, on the demo shop with default limits.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};

use super::print_table;
use crate::drift::{Inputs, run_with};
use crate::support::Workspace;

const SKILL: &str = "shop/add-to-cart";
const ROUNDS: usize = 7;

pub async fn measure() {
    let home = Workspace::new();
    let mut shop = home.command(&["demo", "--shop-only"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(shop.stdout.take().unwrap()).lines();
    let url = lines.next_line().await.unwrap().expect("the shop prints its URL");
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        times.push(heal_ms(url.trim().trim_end_matches('/')).await);
    }
    times.sort();
    let seconds = |round: usize| times[round] as f64 / 1000.0;
    let (least, median, most) = (seconds(0), seconds(ROUNDS / 2), seconds(ROUNDS - 1));
    let ours = format!("{median:.1} s (median of {ROUNDS}, {least:.1} to {most:.1})");
    print_table(&[("failure to verified patch, demo shop", "under 10 s", ours, None)]);
    assert!(median < 10.0, "too slow");
}

async fn heal_ms(url: &str) -> u64 {
    let workspace = Workspace::new();
    workspace.copy("skills/shop", "skills/shop");
    switch(url, "original").await;
    let run = run_with(&workspace, &["run", SKILL], url, &Inputs::new()).await;
    assert_eq!(run["status"], "passed", "{run:#}");
    switch(url, "redesigned").await;
    let verdict = run_with(&workspace, &["heal", SKILL], url, &Inputs::new()).await;
    assert_eq!(verdict["status"], "healed", "{verdict:#}");
    verdict["heal_ms"].as_u64().unwrap()
}

async fn switch(url: &str, version: &str) {
    let reply = reqwest::Client::new().post(format!("{url}/_version/{version}")).send().await;
    reply.unwrap().error_for_status().unwrap();
}
