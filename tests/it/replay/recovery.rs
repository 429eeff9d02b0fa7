//! Browsers that hang, crash or are killed, and what is left afterwards.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;

use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::stage::{Stage, list};
use crate::support::{Daemon, descendants, eventually};

const ENDLESS: &str = "<button onclick='for (;;);'>Spin</button>";
const STAY: &str = "wait: { text: Never }, timeout: 100s";

/// Empty once the process has ended.
fn command_line(pid: u32) -> String {
    std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

/// Kills the processes below ours that have `flag`. Ours is frozen until all are dead, or its next
/// run could begin in one that is still to be killed.
async fn kill_below(ours: u32, flag: &str) {
    // One may have ended with its parent already.
    let send = |pid: u32, signal| _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
    send(ours, Signal::STOP);
    let mut doomed = descendants(ours);
    doomed.retain(|&pid| command_line(pid).contains(flag));
    doomed.iter().for_each(|&pid| send(pid, Signal::KILL));
    let is_gone = |&pid: &u32| command_line(pid).is_empty();
    eventually("them to end", async || doomed.iter().all(is_gone).then_some(())).await;
    send(ours, Signal::CONT);
}

/// A site whose first visitor stays until something ends the run, while later ones pass.
async fn stage_with_a_stuck_run() -> Stage {
    let visits = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let home = async move || match visits.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
        0 => axum::response::Html("<script>setTimeout(() => fetch('/waiting'), 300)</script>"),
        _ => axum::response::Html("<p>Never"),
    };
    let stage = Stage::serve(axum::Router::new().route("/", axum::routing::get(home))).await;
    stage.skill("test", "", &format!("steps:\n{}", list(&["open: $URL/", STAY])));
    stage
}

async fn stuck(stage: &Stage) {
    eventually("the stuck run", async || (stage.count("GET /waiting") > 0).then_some(())).await;
}

async fn run_ends_and_the_next_passes_after_killing(flag: &str) {
    let stage = stage_with_a_stuck_run().await;
    let mut command = stage.workspace.command(&["run", "test", "--repeat", "2", "--json"]);
    let child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    stuck(&stage).await;
    kill_below(child.id().unwrap(), flag).await;
    let output = child.wait_with_output().await.unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["runs"][0]["cause"], "infra", "{report:#}");
    assert_eq!(report["runs"][1]["status"], "passed", "{report:#}");
}

#[tokio::test]
async fn killed_browser_ends_its_run_and_is_replaced() {
    run_ends_and_the_next_passes_after_killing("--remote-debugging-pipe").await;
}

#[tokio::test]
async fn crashed_renderer_ends_its_run_only() {
    run_ends_and_the_next_passes_after_killing("--type=renderer").await;
}

#[tokio::test]
async fn endless_script_ends_its_run_at_the_steps_deadline() {
    let stage = Stage::pages(&[("/", ENDLESS), ("/load", "<script>for (;;);</script>")]).await;
    for step in
        ["click: { text: Spin }", "open: $URL/load", "eval: { script: 'for (;;);', into: x }"]
    {
        let run = stage.run(&[&format!("{step}, timeout: 2s")]).await;
        assert!(run.failed("outage").at_step(2).json["screenshot"].is_string(), "{run}");
    }
}

#[tokio::test]
async fn clean_up_runs_after_an_endless_script() {
    let stage = Stage::pages(&[("/", ENDLESS), ("/emptied", "<p>")]).await;
    let steps = list(&["open: $URL/", "click: { text: Spin }, timeout: 2s"]);
    let run =
        stage.run_file("", &format!("steps:\n{steps}finally: [{{ open: $URL/emptied }}]")).await;
    assert!(run.failed("outage").json["leftover"].is_null(), "{run}");
    assert_eq!(stage.count("GET /emptied"), 1);
}

#[tokio::test]
async fn other_monitors_go_on_beside_an_endless_script() {
    let stage = Stage::pages(&[("/", "<p>Fine"), ("/spin", ENDLESS)]).await;
    stage.skill("fine", "", "steps: [{ open: $URL/ }, { wait: { text: Fine } }]");
    stage.skill("spin", "", "steps: [{ open: $URL/spin }, { click: { text: Spin } }]");
    let monitors = [
        "name: fine, skill: fine, every: 1s, retries: 0",
        "name: spin, skill: spin, every: 1s, retries: 0, timeout: 4s, heal: false",
    ];
    stage.write("schedules/all.yaml", &format!("monitors:\n{}", list(&monitors)));
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.monitor("spin", |spin| spin["runs"].as_u64() >= Some(2)).await;
    let fine = daemon.monitor("fine", |fine| fine["runs"].as_u64() >= Some(3)).await;
    assert_eq!(fine["state"], "passing");
}

#[tokio::test]
async fn killed_daemon_leaves_no_browser_and_a_restart_clears_its_profile() {
    let stage = stage_with_a_stuck_run().await;
    stage.write("schedules/all.yaml", "monitors: [{ name: test, skill: test, every: 1s }]");
    let mut daemon = Daemon::start(&stage.workspace).await;
    stuck(&stage).await;
    let browser = descendants(daemon.pid());
    let profiles = std::fs::read_dir(stage.workspace.path(".skillwatch/profiles")).unwrap();
    let stale: Vec<_> = profiles.map(|profile| profile.unwrap().path()).collect();
    assert!(!browser.is_empty() && !stale.is_empty());

    daemon.stop(Signal::KILL).await;
    let gone = async || browser.iter().all(|&pid| command_line(pid).is_empty()).then_some(());
    eventually("the browser to end", gone).await;

    let _daemon = Daemon::start(&stage.workspace).await;
    let cleared = async || stale.iter().all(|profile| !profile.exists()).then_some(());
    eventually("the profile to go", cleared).await;
}

#[tokio::test]
async fn sandbox_is_on_unless_we_are_root_or_it_is_turned_off() {
    const NOBODY: u32 = 65534;
    let stage = Stage::page("").await;
    stage.skill("test", "", "steps: [{ open: $URL/ }]");
    // A browser that only notes its flags, and a copy of the program that any user may run.
    stage.write("browser", "#!/bin/sh\necho \"$@\" > \"$0.flags\"\n");
    let [browser, program] = ["browser", "skillwatch"].map(|file| stage.workspace.path(file));
    let copied = tokio::process::Command::new("cp")
        .arg(env!("CARGO_BIN_EXE_skillwatch"))
        .arg(&program)
        .status();
    assert!(copied.await.unwrap().success());
    for path in [&browser, stage.workspace.root()] {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o777)).unwrap();
    }
    let sandboxed = async |user: u32, settings: &str| {
        stage.write("skillwatch.yaml", settings);
        let mut run = tokio::process::Command::new(&program);
        run.args(["run", "test"]).current_dir(stage.workspace.root()).uid(user);
        run.env("SKILLWATCH_CHROME", &browser).output().await.unwrap();
        !stage.workspace.read("browser.flags").contains("--no-sandbox")
    };
    let user = if geteuid().is_root() { NOBODY } else { geteuid().as_raw() };
    assert!(sandboxed(user, "version: 1").await);
    assert!(!sandboxed(user, "sandbox: false").await);
    if geteuid().is_root() {
        assert!(!sandboxed(0, "version: 1").await);
    }
}
