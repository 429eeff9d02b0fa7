//! A disk that really fills up: a small tmpfs that only the daemon sees.

use tokio::process::Command;

use crate::support::{Daemon, Hook, OFTEN, Service};

#[tokio::test]
#[ignore = "needs user namespaces: make interop"]
async fn full_disk_is_reported_and_alerts_go_on() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    let workspace = &service.schedule("scripted", OFTEN).workspace;
    let channels = format!("channels: {{ hook: {{ kind: webhook, url: '{}' }} }}", hook.url);
    workspace.write(
        "skillwatch.yaml",
        format!("{channels}\nalerts: {{ channels: hook }}\nstate: disk/state"),
    );
    std::fs::create_dir(workspace.path("disk")).unwrap();
    let mut serve = Command::new("unshare");
    serve.args(["--map-root-user", "--mount", "sh", "-c"]).current_dir(workspace.root());
    serve.args([
        r#"mount -t tmpfs -o size=64m tmpfs disk && exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_skillwatch"),
    ]);
    serve.args(Daemon::ARGUMENTS).kill_on_drop(true);
    let daemon = Daemon::start_as(serve).await;
    daemon.state("scripted", "passing").await;

    let filler = format!("/proc/{}/cwd/disk/filler", daemon.pid());
    let filled = std::fs::write(&filler, vec![0; 70_000_000]);
    assert_eq!(filled.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    hook.post("the disk is full").await;
    service.answer(&[503]);
    hook.post("scripted is failing").await;
    service.answer(&[200]);
    hook.post("scripted recovered").await;

    std::fs::remove_file(filler).unwrap();
    hook.post("the disk has room again").await;
    assert_eq!(hook.posts().len(), 4);
}
