//! A disk that really fills up, or is read-only: a small tmpfs that only the daemon sees.

use tokio::process::Command;

use crate::support::{Daemon, Github, Hook, OFTEN, Service, Workspace};

/// `serve`, with a tmpfs of these options as the folder `disk`.
fn serve_on_disk(workspace: &Workspace, options: &str) -> Command {
    std::fs::create_dir(workspace.path("disk")).unwrap();
    let script = format!(r#"mount -t tmpfs -o {options} tmpfs disk && exec "$0" "$@""#);
    let mut serve = Command::new("unshare");
    serve.args(["--map-root-user", "--mount", "sh", "-c", &script]);
    serve.arg(env!("CARGO_BIN_EXE_skillwatch")).args(Daemon::ARGUMENTS);
    serve.current_dir(workspace.root()).kill_on_drop(true);
    serve
}

fn settings(hook: &Hook) -> String {
    let channels = format!("channels: {{ hook: {{ kind: webhook, url: '{}' }} }}", hook.url);
    format!("{channels}\nalerts: {{ channels: hook }}\nstate: disk/state\n")
}

#[tokio::test]
#[ignore = "needs user namespaces: make interop"]
async fn full_disk_is_reported_and_alerts_go_on() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    let workspace = &service.schedule("scripted", OFTEN).workspace;
    workspace.write("skillwatch.yaml", settings(&hook));
    let daemon = Daemon::start_as(serve_on_disk(workspace, "size=64m")).await;
    daemon.state("scripted", "passing").await;

    let filler = format!("/proc/{}/cwd/disk/filler", daemon.pid());
    let filled = std::fs::write(&filler, vec![0; 70_000_000]);
    assert_eq!(filled.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    hook.post("the disk is full").await;
    service.answer(&[503]);
    hook.post("scripted is failing").await;
    service.answer(&[200]);
    hook.post("scripted passes again").await;

    std::fs::remove_file(filler).unwrap();
    hook.post("the disk has room again").await;
    assert_eq!(hook.posts().len(), 4);
}

#[tokio::test]
#[ignore = "needs user namespaces: make interop"]
async fn fetch_that_does_not_fit_is_told_as_a_full_disk() {
    let (service, hook, workspace) = (Service::new().await, Hook::open().await, Workspace::new());
    let github = Github::start(&service.schedule("fine", "every: 365d").workspace).await;
    let (url, api, token) = (github.clone_url(), github.api_url(), Github::TOKEN);
    let repo = format!("repo: {{ url: {url}, api_url: {api}, poll: 1s, token: {token} }}");
    workspace.write("skillwatch.yaml", settings(&hook) + &repo);
    let daemon = Daemon::start_as(serve_on_disk(&workspace, "size=64m")).await;
    daemon.state("fine", "passing").await;

    // It packs small, so the disk has room again as soon as git gives up.
    github.push("main", |files| _ = files.write("video.bin", vec![0; 70_000_000]));
    hook.post("the disk is full").await;
}

#[tokio::test]
#[ignore = "needs user namespaces: make interop"]
async fn read_only_state_folder_is_named() {
    let workspace = Workspace::new().on_sqlite();
    workspace.write("skillwatch.yaml", "state: disk");
    let ran = serve_on_disk(&workspace, "ro").output().await.unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(said.contains("cannot write to the state folder") && said.contains("disk"), "{said}");
}
