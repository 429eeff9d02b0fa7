//! A heal that is cut off cleans up, or says what it has left.

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::descendants;

/// Gives the note that a heal has saved, while its attempt still waits for the page.
async fn mid_heal(limits: &str) -> (Desk, Office, String) {
    let (desk, files) = (Desk::open().await, Workspace::new());
    files.skill("note", Desk::CONTRACT, &[Desk::STEPS, Desk::FINALLY].concat());
    desk.watch(&files, "desk", "note", "every: 365d");
    let office = Office::open(&files, limits, &["desk"]).await;
    desk.redesign("keep");
    desk.state().stalls = true;
    office.daemon.post("/monitors/desk/run").await;
    let note = eventually("a note", async || desk.state().notes.first().cloned()).await;
    (desk, office, note)
}

#[tokio::test]
async fn heal_that_runs_out_of_time_cleans_up() {
    let (desk, office, _) = mid_heal("heal: 15s").await;
    office.workspace.mail("within the time limit of 15s").await;
    assert_eq!(desk.state().notes, [""; 0]);
}

#[tokio::test]
async fn heal_that_is_stopped_cleans_up_and_is_begun_again() {
    let (desk, mut office, _) = mid_heal("").await;
    office.daemon.stop(Signal::TERM).await;
    assert_eq!(desk.state().notes, [""; 0]);
    desk.state().stalls = false;
    Daemon::start(&office.workspace).await.state("desk", "patched").await;
    assert!(office.workspace.mails().iter().all(|mail| mail.says("a fix is ready")));
}

#[tokio::test]
async fn what_a_killed_daemon_left_is_told() {
    let (desk, mut office, note) = mid_heal("").await;
    office.daemon.stop(Signal::KILL).await;
    desk.state().stalls = false;
    let daemon = Daemon::start(&office.workspace).await;
    let mail = office.workspace.mail(&note).await;
    assert!(mail.to == "owner@example.com" && mail.says("may be left on the site"), "{mail:?}");
    daemon.state("desk", "patched").await;
    assert_eq!(desk.state().notes, [note]);
}

#[tokio::test]
async fn heal_whose_browser_is_killed_is_tried_again_and_what_it_left_is_told() {
    let (desk, office, note) = mid_heal("").await;
    desk.state().stalls = false;
    for pid in descendants(office.daemon.pid()) {
        let command = std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        if command.contains("--remote-debugging-pipe") {
            let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
        }
    }
    office.daemon.state("desk", "patched").await;
    office.workspace.mail(&note).await;
    assert!(!office.workspace.mails().iter().any(|mail| mail.says("not healed")));
}
