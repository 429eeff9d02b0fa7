//! The daemon as its systemd unit runs it: a plain user with no capabilities, Chromium's sandbox,
//! and secrets as credentials.
#![cfg(target_os = "linux")]

use std::os::unix::fs::{PermissionsExt, chown};

use axum::Router;
use axum::response::Html;
use rustix::process::geteuid;
use serde_json::Value;
use tokio::net::UnixDatagram;
use tokio::process::Command;

use crate::support::{Site, Workspace, descendants, eventually, free_port};

const NOBODY: u32 = 65534;

fn as_a_plain_user(workspace: &Workspace) -> Command {
    // The build folder may be closed to that user.
    let program = workspace.path("skillwatch");
    std::fs::copy(env!("CARGO_BIN_EXE_skillwatch"), &program).unwrap();
    let mut command = Command::new("setpriv");
    if geteuid().is_root() {
        chown(workspace.root(), Some(NOBODY), Some(NOBODY)).unwrap();
        command.args([format!("--reuid={NOBODY}"), format!("--regid={NOBODY}")]);
        command.args(["--clear-groups", "--bounding-set=-all"]);
    }
    command.arg("--no-new-privs").arg(program).arg("--dir").arg(workspace.root());
    command.env("HOME", workspace.root()).kill_on_drop(true);
    command
}

#[tokio::test]
async fn plain_user_has_the_sandbox_its_credentials_and_a_watchdog() {
    let page = "<input aria-label=Password oninput=\"out.innerText = value.length\"><p id=out>";
    let (site, workspace) =
        (Site::serve(Router::new().fallback(async move || Html(page))).await, Workspace::new());
    let contract = format!(
        "start: {}\neffects: repeatable\ninputs: {{ password: {{ secret: true }} }}\nexpect: [{{ page: text, contains: '13' }}]",
        site.url
    );
    let steps = format!(
        "steps:\n- open: {}\n- fill: {{ label: Password, value: '{{{{ password }}}}' }}",
        site.url
    );
    let monitors = "defaults: { skill: type, every: 1s }\nmonitors:\n- name: own\n- { name: nosy, inputs: { password: { secret: token_github } } }";
    workspace.skill("type", &contract, &steps).write("schedules/all.yaml", monitors);
    workspace
        .write("credentials/SKILLWATCH_SECRET_password", "of-the-skills\n")
        .write("credentials/token_github", "of-the-daemon");
    let systemd = UnixDatagram::bind(workspace.path("notify")).unwrap();
    std::fs::set_permissions(workspace.path("notify"), PermissionsExt::from_mode(0o777)).unwrap();

    let (mut command, address) =
        (as_a_plain_user(&workspace), format!("127.0.0.1:{}", free_port()));
    command.env("CREDENTIALS_DIRECTORY", workspace.path("credentials"));
    command.env("NOTIFY_SOCKET", workspace.path("notify")).env("WATCHDOG_USEC", "2000000");
    let daemon = command
        .args(["serve", "--listen", &address])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    for wanted in ["READY=1", "WATCHDOG=1", "WATCHDOG=1"] {
        let mut message = [0; 256];
        let heard = async || {
            let length = systemd.try_recv(&mut message).ok()?;
            String::from_utf8_lossy(&message[..length]).contains(wanted).then_some(())
        };
        eventually(wanted, heard).await;
    }
    let states = async || {
        let fleet: Value = reqwest::get(format!("http://{address}/api/v1/monitors"))
            .await
            .ok()?
            .json()
            .await
            .ok()?;
        let monitors = fleet["monitors"].as_array()?.clone();
        (monitors.len() == 2 && monitors.iter().all(|it| it["runs"] != 0)).then_some(monitors)
    };
    for monitor in eventually("a run of each", states).await {
        assert_eq!(
            monitor["state"],
            if monitor["name"] == "own" { "passing" } else { "unknown" },
            "{monitor:#}"
        );
    }

    let read = |pid: u32, file: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
    };
    let ours = daemon.id().unwrap();
    let namespaces = |pid| {
        read(pid, "status")
            .lines()
            .find_map(|line| Some(line.strip_prefix("NSpid:")?.split_whitespace().count()))
    };
    let is_shut_in = |pid: &u32| {
        read(*pid, "cmdline").contains("--type=renderer")
            && read(*pid, "status").contains("Seccomp:\t2")
            && namespaces(*pid) > namespaces(ours)
    };
    eventually("a renderer in the sandbox", async || {
        descendants(ours).into_iter().find(is_shut_in)
    })
    .await;
    assert!(
        descendants(ours).into_iter().all(|pid| !read(pid, "cmdline").contains("--no-sandbox"))
    );
}
