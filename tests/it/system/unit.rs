//! The package and its unit, in a Debian that real systemd has booted.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

use super::{await_state, debian};
use crate::interop::{deployed, output_of};
use crate::support::{Github, Library, Workspace, descendants, eventually, free_port};

const TOKEN: &str = "token-of-the-dashboard";

/// It shares our network, and so reaches the sites on loopback.
struct Machine {
    nspawn: Child,
    init: u32,
    files: Workspace,
}

impl Machine {
    async fn boot() -> Self {
        let files = Workspace::new();
        output_of(
            Command::new("cp").arg("-a").arg(debian("machine").await).arg(files.path("root")),
        )
        .await;
        let mut nspawn = Command::new("systemd-nspawn");
        nspawn.args(["--quiet", "--boot", "--register=no", "--keep-unit", "--console=passive"]);
        let nspawn = nspawn
            .arg("--directory")
            .arg(files.path("root"))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let is_init = |pid: &u32| {
            std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|it| it == "systemd\n")
        };
        let init =
            eventually("systemd", async || descendants(nspawn.id()?).into_iter().find(is_init))
                .await;
        let machine = Self { nspawn, init, files };
        let has_booted = async || {
            let state = machine.sh("systemctl is-system-running || true").await;
            ["running", "degraded"].contains(&&*state).then_some(())
        };
        eventually("the boot", has_booted).await;
        machine
    }

    fn command(&self, script: &str) -> std::process::Command {
        let mut command = std::process::Command::new("nsenter");
        command.args([
            "--all",
            "--root",
            "--wd",
            "--target",
            &self.init.to_string(),
            "sh",
            "-ec",
            script,
        ]);
        command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
        command
    }

    async fn sh(&self, script: &str) -> String {
        output_of(&mut self.command(script).into()).await
    }

    /// Keeps settings that were edited.
    async fn install(&self, folder: &std::path::Path) {
        let mut files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        let package = files.find(|file| file.extension().is_some_and(|it| it == "deb")).unwrap();
        std::fs::copy(package, self.files.path("root/var/skillwatch.deb")).unwrap();
        self.sh("apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-confold /var/skillwatch.deb").await;
    }

    async fn install_ours(&self) {
        let (mut build, folder) = (Command::new(deployed("deb/build.sh")), Workspace::new());
        output_of(build.arg(env!("CARGO_BIN_EXE_skillwatch")).arg(folder.root())).await;
        self.install(folder.root()).await;
    }

    /// As the manual says. Gives the dashboard's port.
    async fn set_up(&self, github: &Github) -> u16 {
        let (port, file) = (free_port(), "root/etc/skillwatch/skillwatch.yaml");
        let token = "{ file: /run/credentials/skillwatch.service/token_github }";
        let repo = format!("repo: {{ url: {}, token: {token}, poll: 1s }}", github.clone_url());
        let rest = format!(
            "listen: 127.0.0.1:{port}\ndashboard: {{ token: {TOKEN} }}\nlimits: {{ step: 3s }}"
        );
        self.files.write(file, format!("{}{repo}\n{rest}\n", self.files.read(file)));
        self.files.write("root/etc/skillwatch/tokens/github", Github::TOKEN);
        self.sh("systemctl enable --now skillwatch").await;
        port
    }

    async fn unit(&self, property: &str) -> String {
        self.sh(&format!("systemctl show --value --property={property} skillwatch")).await
    }

    /// Each renderer is in a user namespace that is not the daemon's.
    async fn assert_sandbox(&self) {
        let script = "for pid in $(pgrep -f 'type=[r]enderer'); do readlink /proc/$pid/ns/user || true; done";
        let found = eventually("a renderer", async || {
            Some(self.sh(script).await).filter(|it| !it.is_empty())
        })
        .await;
        assert!(!found.contains(&self.sh("readlink /proc/1/ns/user").await), "{found}");
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self
                .command("journalctl --no-pager --unit=skillwatch | grep -v 'run ended'")
                .status();
        }
        let _ = kill_process(Pid::from_raw(self.init.cast_signed()).unwrap(), Signal::KILL);
        while self.nspawn.try_wait().is_ok_and(|status| status.is_none()) {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    }
}

async fn library() -> (Library, Github) {
    let library = Library::open("Find").await;
    let files = library.files();
    files.write(
        "schedules/library.yaml",
        library.schedule(Library::MONITOR) + "    session: true\n",
    );
    let github = Github::start(&files).await;
    (library, github)
}

#[tokio::test]
#[ignore = "needs root: make system"]
async fn unit_goes_from_a_redesign_to_a_pull_request_through_a_stop_and_a_kill() {
    let ((library, github), machine) = (library().await, Machine::boot().await);
    machine.install_ours().await;
    let port = machine.set_up(&github).await;
    let runs = await_state(port, TOKEN, "passing", 0).await;
    machine.assert_sandbox().await;
    let doctor =
        machine.sh("runuser -u skillwatch -- skillwatch --dir /etc/skillwatch doctor").await;
    assert!(doctor.contains("session key: it is set") && !doctor.contains("warn"), "{doctor}");

    machine.sh("systemctl stop skillwatch").await;
    assert_eq!(machine.unit("Result").await, "success");
    assert_eq!(machine.sh("pgrep -u skillwatch || true").await, "");
    machine.sh("systemctl start skillwatch").await;
    await_state(port, TOKEN, "passing", runs + 1).await;

    library.set_button("submit-search", "Find");
    await_state(port, TOKEN, "healing", 0).await;
    machine.sh("systemctl kill --kill-whom=main --signal=KILL skillwatch").await;
    await_state(port, TOKEN, "patched", 0).await;
    assert_eq!((github.pulls().len(), &*machine.unit("NRestarts").await), (1, "1"));
    github.merge(1);
    await_state(port, TOKEN, "passing", 0).await;
}

#[tokio::test]
#[ignore = "needs root: make system"]
async fn upgrade_from_the_first_release_keeps_the_history_the_session_and_the_pull_request() {
    let ((library, github), machine) = (library().await, Machine::boot().await);
    machine.install(&debian("released").await).await;
    let port = machine.set_up(&github).await;
    await_state(port, TOKEN, "passing", 0).await;
    library.set_button("submit-search", "Find");
    let runs = await_state(port, TOKEN, "patched", 0).await;
    let (session, tip) = ("cat /var/lib/skillwatch/sessions/*", ["rev-parse", Library::BRANCH]);
    let (plain, commit) = (machine.sh(session).await, github.git(&tip));

    machine.install_ours().await;
    assert!(plain.contains("cookies") && !machine.sh(session).await.contains("cookies"));
    await_state(port, TOKEN, "patched", runs + 2).await;
    machine.assert_sandbox().await;
    library.set_button("submit-search", "Find books");
    // The first release kept no values of requests to compare with, so this heal asks.
    let approve =
        "runuser -u skillwatch -- skillwatch --dir /etc/skillwatch approve catalogue || true";
    let has_asked = async || machine.sh(approve).await.contains("is approved").then_some(());
    eventually("the question", has_asked).await;
    let updated = async || github.pulls()[0].body.contains("Find books").then_some(());
    eventually("the second patch", updated).await;
    assert_eq!(github.git(&["rev-parse", &format!("{}^", Library::BRANCH)]), commit);
    assert_eq!(github.pulls().len(), 1);
    github.merge(1);
    await_state(port, TOKEN, "passing", runs).await;
}
