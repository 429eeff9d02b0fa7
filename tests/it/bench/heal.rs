//! How often the healer heals a redesign, and how often it hides a real failure.
//!
//! The environment narrows a run:
//! - `SEEDS=0..40` or `SEEDS=17,20..24` picks generated cases, and `KIND=Frame` those of one kind.
//! - `SKILLS=django,swagger/find-pet` picks apps or their skills.
//! - `BASELINE=0` skips the baseline, and `JOBS=3` sets how many cases run at a time.
//! - `DETAILS=1` prints each case's steps, diff and reason; `DETAILS=misses` only for misses.

mod apps;
mod baseline;
mod large;
mod seeded;
mod time;

/// Multiples of the number of kinds, so that each has an equal share.
const REDESIGNS: u64 = 216;
const BREAKAGES: u64 = 208;
/// The healer has been tuned on some of the seeds below it.
const FIRST_SEED: u64 = 3000;

#[tokio::test]
#[ignore = "benchmark"]
async fn tuned_apps() {
    apps::measure(apps::TUNED).await;
}

#[tokio::test]
#[ignore = "benchmark"]
async fn held_out_apps() {
    apps::measure(apps::HELD_OUT).await;
}

#[tokio::test]
#[ignore = "benchmark"]
async fn large_pages() {
    large::measure().await;
}

#[tokio::test]
#[ignore = "benchmark"]
async fn redesigns() {
    seeded::redesigns(seeds(REDESIGNS)).await;
}

#[tokio::test]
#[ignore = "benchmark"]
async fn breakages() {
    seeded::breakages(seeds(BREAKAGES)).await;
}

#[tokio::test]
#[ignore = "benchmark"]
async fn time() {
    time::measure().await;
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn seeds(default: u64) -> Vec<u64> {
    let Some(list) = setting("SEEDS") else { return (FIRST_SEED..FIRST_SEED + default).collect() };
    let number = |text: &str| text.parse::<u64>().expect("SEEDS looks like 17 or 0..40");
    let range = |item: &str| match item.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(item)..number(item) + 1,
    };
    list.split(',').flat_map(range).collect()
}

fn wants_details(missed: bool) -> bool {
    setting("DETAILS").is_some_and(|which| which != "misses" || missed)
}

/// As in `9 of 12 (75%)`.
fn share(count: usize, total: usize) -> String {
    format!("{count} of {total} ({:.1}%)", 100.0 * count as f64 / total.max(1) as f64)
}

/// Prints rows of work, goal, our figure and the baseline's as Markdown.
fn print_table(rows: &[(&str, &str, String, Option<String>)]) {
    println!(
        "\n| work | must reach | skillwatch | most similar element |\n| --- | --- | --- | --- |"
    );
    for (work, goal, ours, baseline) in rows {
        println!("| {work} | {goal} | {ours} | {} |", baseline.as_deref().unwrap_or("-"));
    }
}
