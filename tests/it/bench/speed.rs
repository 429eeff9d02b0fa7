//! Replay speed beside Playwright's, and a soak. `docs/performance.md` has the method.

pub mod usage;

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use self::usage::{Usage, load};
use super::workloads::{app_skills, busy_site, start_app};
use crate::support::{Site, Workspace, chromium};

const ON_AN_APP: Sample = Sample { batches: 3, runs: 6 };
/// Short runs vary by a tenth from one batch to the next.
const ON_A_SMALL_SITE: Sample = Sample { batches: 11, runs: 20 };
/// Runs at the start of each batch that are not counted.
const WARM_UP: usize = 3;
const MOST_MB: f64 = 40.0;

/// For each side, and the runs that count in each batch.
struct Sample {
    batches: usize,
    runs: usize,
}

/// Per run, over one batch.
struct Cost {
    wall_ms: f64,
    cpu_ms: f64,
    peak_mb: f64,
}

#[tokio::test]
#[ignore = "a benchmark: make bench"]
async fn shop_takes_at_most_0_55_of_playwrights_time() {
    let workspace = Workspace::new();
    workspace.copy("skills/shop", "skills/shop");
    let mut shop =
        workspace.command(&["demo", "--shop-only"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(shop.stdout.take().unwrap()).lines();
    let url = lines.next_line().await.unwrap().unwrap();

    let (ours, theirs) = compare(&workspace, "shop/add-to-cart", &url, ON_A_SMALL_SITE).await;
    assert!(ours.wall_ms <= 0.55 * theirs.wall_ms);
    assert!(ours.cpu_ms < theirs.cpu_ms);
    assert!(ours.peak_mb <= MOST_MB);
}

#[tokio::test]
#[ignore = "a benchmark: make bench"]
async fn busy_page_takes_at_most_1_2_of_playwrights_time() {
    let (site, workspace) = (Site::serve(busy_site()).await, Workspace::new());
    workspace.copy("tests/peer/busy", "skills/busy");
    let (ours, theirs) = compare(&workspace, "busy", &site.url, ON_A_SMALL_SITE).await;
    assert!(ours.wall_ms <= 1.2 * theirs.wall_ms);
}

#[tokio::test]
#[ignore = "a benchmark: make bench"]
async fn real_apps_take_at_most_0_75_of_playwrights_time() {
    let mut ratios = Vec::new();
    for skill in app_skills() {
        let (app, workspace) = start_app(skill).await;
        let (ours, theirs) = compare(&workspace, skill, &app.url, ON_AN_APP).await;
        ratios.push(ours.wall_ms / theirs.wall_ms);
    }
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("\ngeometric mean of the ratios: {mean:.2}");
    assert!(mean <= 0.75 && ratios.iter().all(|ratio| *ratio <= 1.0), "{ratios:.2?}");
}

#[tokio::test]
#[ignore = "a benchmark: make bench"]
async fn soak_of_1000_runs_has_no_false_failure_and_stays_flat() {
    const RUNS: usize = 1000;
    let site = Site::serve(site_that_stalls_every_tenth_visit()).await;
    let workspace = Workspace::new();
    let contract = "goal: Greet.\nstart: '{{ base_url }}'\neffects: repeatable
inputs: { base_url: {} }\nexpect: [{ output: greeting, contains: '{{ unique }}' }]";
    let steps = "steps:
  - open: '{{ base_url }}'
  - fill: { label: Name, value: '{{ unique }}' }
  - { click: { role: button, name: Greet }, timeout: 2s }
  - read: { role: heading, into: greeting }";
    workspace.skill("greet", contract, steps);

    let (usage, report) = watch(replays(&workspace, "greet", &site.url, RUNS + 1)).await;
    let report: Value = serde_json::from_str(&report).unwrap();
    for (n, run) in report["runs"].as_array().unwrap().iter().enumerate() {
        assert_eq!(run["status"], if n % 10 == 9 { "failed" } else { "passed" }, "run {n}: {run}");
    }
    println!("\nsoak, load {}\n   runs  own MB  tree MB  processes  open files", load());
    let hundreds: Vec<[f64; 4]> = usage[..RUNS].chunks(100).map(typical).collect();
    for (n, [own, tree, processes, files]) in (1..).zip(&hundreds) {
        println!("{:7} {own:7.1} {tree:8.0} {processes:10} {files:11}", n * 100);
    }
    let ([own, tree, processes, files], last) = (hundreds[1], hundreds[hundreds.len() - 1]);
    assert!(last[0] <= own * 1.1 && last[0] <= MOST_MB && last[1] <= tree * 1.25);
    assert!(last[2] <= processes + 1.0 && last[3] <= files + 2.0);
}

/// A stalled visit has no button, a form that is never answered, or an endless script.
fn site_that_stalls_every_tenth_visit() -> Router {
    let visits = Arc::new(AtomicUsize::new(0));
    let form = async move || {
        let button = match visits.fetch_add(1, Ordering::SeqCst) % 100 {
            9 | 39 | 49 | 69 | 79 | 99 => "",
            19 | 59 | 89 => "<button formaction=/never>Greet</button>",
            29 => "<button onclick='for (;;);'>Greet</button>",
            _ => "<button>Greet</button>",
        };
        Html(format!("<form action=/hello><label>Name <input name=n></label>{button}</form>"))
    };
    Router::new()
        .route("/", get(form))
        .route("/hello", get(async |uri: axum::http::Uri| Html(format!("<h1>Hello {uri}</h1>"))))
        .route("/never", get(std::future::pending::<()>))
}

fn typical(usage: &[Usage]) -> [f64; 4] {
    let parts: [fn(&Usage) -> f64; 4] =
        [|it| it.own_mb, |it| it.tree_mb, |it| it.processes as f64, |it| it.open_files as f64];
    parts.map(|part| median(usage.iter().map(part)))
}

/// Batches of each side in turn. Gives the median cost of ours and of Playwright's.
async fn compare(workspace: &Workspace, skill: &str, url: &str, sample: Sample) -> (Cost, Cost) {
    let Sample { batches, runs: measured } = sample;
    // One more, so that the process is still there when the last counted run is sampled.
    let runs = WARM_UP + measured + 1;
    let mut costs = [Vec::new(), Vec::new()];
    println!("\n{skill}\n  side        wall ms  CPU ms  own MB  load");
    for round in 0..batches {
        for side in [round % 2, 1 - round % 2] {
            let mut command = match side {
                0 => replays(workspace, skill, url, runs),
                _ => peer(skill, url, runs),
            };
            command.env("SKILLWATCH_CHROME", chromium());
            let (usage, said) = watch(command).await;
            assert!(usage.len() == runs && !said.contains("\"failed\""), "{said}");
            let (first, last) = (usage[WARM_UP - 1], usage[WARM_UP + measured - 1]);
            let per_run = |time: std::time::Duration| time.as_secs_f64() * 1e3 / measured as f64;
            let (wall_ms, cpu_ms) = (per_run(last.at - first.at), per_run(last.cpu - first.cpu));
            let cost = Cost { wall_ms, cpu_ms, peak_mb: last.own_peak_mb };
            println!("  {:10} {cost} {:>5}", ["skillwatch", "playwright"][side], load());
            costs[side].push(cost);
        }
    }
    let [ours, theirs] = costs.map(|costs| Cost {
        wall_ms: median(costs.iter().map(|cost| cost.wall_ms)),
        cpu_ms: median(costs.iter().map(|cost| cost.cpu_ms)),
        peak_mb: costs.iter().map(|cost| cost.peak_mb).fold(0.0, f64::max),
    });
    println!("  medians\n  skillwatch {ours}\n  playwright {theirs}");
    let (wall, cpu) = (ours.wall_ms / theirs.wall_ms, ours.cpu_ms / theirs.cpu_ms);
    println!("  ratio      {wall:8.2} {cpu:7.2}");
    (ours, theirs)
}

fn replays(workspace: &Workspace, skill: &str, url: &str, runs: usize) -> Command {
    let (input, runs) = (format!("base_url={url}"), runs.to_string());
    let mut command =
        workspace.command(&["run", skill, "--json", "--input", &input, "--repeat", &runs]);
    command.env("SKILLWATCH_LOG", "skillwatch::replay=debug");
    command
}

fn peer(flow: &str, url: &str, runs: usize) -> Command {
    let mut command = Command::new("node");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/peer/speed.mjs"));
    command.args([flow, url, &runs.to_string()]).kill_on_drop(true);
    command
}

/// Samples the process each time that it logs the end of a run. Also gives all else that it said.
async fn watch(mut command: Command) -> (Vec<Usage>, String) {
    let out = tempfile::NamedTempFile::new().unwrap();
    let mut child = command.stdout(out.reopen().unwrap()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut usage = Vec::new();
    while let Some(line) = lines.next_line().await.unwrap() {
        match line.contains("replayed") {
            true => usage.push(Usage::of(child.id().unwrap())),
            false => eprintln!("{line}"),
        }
    }
    child.wait().await.unwrap();
    (usage, std::fs::read_to_string(out).unwrap())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:8.0} {:7.0} {:7.1}", self.wall_ms, self.cpu_ms, self.peak_mb)
    }
}
