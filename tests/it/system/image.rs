//! The image, built by buildah, in the manifests' own pod, run by podman.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{await_state, debian};
use crate::interop::pod::{TOKEN, manifests, secret};
use crate::interop::{deployed, output_of};
use crate::support::{Github, Library, Workspace, free_port};

const IMAGE: &str = "localhost/skillwatch:test";

/// Images, containers and volumes that go with it.
struct Storage(Workspace);

impl Storage {
    fn new() -> Self {
        let files = Workspace::new();
        // podman's own are higher than some machines allow.
        let limits = "[containers]\ndefault_ulimits = ['nofile=4096:4096', 'nproc=4096:4096']";
        files.write("containers.conf", limits);
        Self(files)
    }

    fn command(&self, program: &str, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.arg("--root").arg(self.0.path("root")).arg("--runroot").arg(self.0.path("run"));
        // Unlike crun, runc works with every layout of cgroups.
        let runtime = if program == "podman" { "--runtime=runc" } else { "--log-level=warn" };
        command.args(["--cgroup-manager=cgroupfs", runtime]).env("BUILDAH_RUNTIME", "runc");
        command.env("CONTAINERS_CONF", self.0.path("containers.conf"));
        command.args(arguments).current_dir(self.0.root());
        command
    }

    async fn run(&self, program: &str, arguments: &[&str]) -> String {
        output_of(&mut Command::from(self.command(program, arguments))).await
    }

    async fn build(&self) {
        let (empty, base) = (self.run("buildah", &["from", "scratch"]).await, debian("base").await);
        self.run("buildah", &["add", &empty, base.to_str().unwrap(), "/"]).await;
        self.run("buildah", &["commit", "--rm", &empty, "localhost/base"]).await;
        std::fs::create_dir(self.0.path("program")).unwrap();
        std::fs::copy(env!("CARGO_BIN_EXE_skillwatch"), self.0.path("program/skillwatch")).unwrap();
        let file = deployed("Dockerfile").display().to_string();
        let own = ["--build-arg=BASE=localhost/base", "--build-context=program=program"];
        let build = ["build", "--pull-never", "--network=host", "--file", &file, "--tag", IMAGE];
        self.run("buildah", &[&build[..], &own, &["program"]].concat()).await;
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.command("podman", &["pod", "logs", "--tail=40", "skillwatch"]).status();
        }
        let _ = self.command("podman", &["pod", "rm", "--all", "--force", "--time=0"]).output();
    }
}

/// The deployment's pod by itself, on our network, with what it refers to.
async fn pod(github: &Github, port: u16) -> String {
    let objects = manifests().await;
    let of_kind = |kind: &str| objects.iter().find(|it| it["kind"] == kind).unwrap().clone();
    let mut spec = of_kind("Deployment")["spec"]["template"]["spec"].take();
    (spec["hostNetwork"], spec["restartPolicy"]) = (true.into(), "Always".into());
    for container in spec["containers"].as_array_mut().unwrap() {
        container["image"] = IMAGE.into();
        // podman would forward them, which it cannot on our network.
        container["ports"].take();
    }
    spec["containers"][0]["args"] = json!(["serve", "--listen", format!("127.0.0.1:{port}")]);
    // podman 4.3 cannot read a secret into the environment.
    let variables = secret(github).map(|(name, value)| json!({ "name": name, "value": value }));
    spec["containers"][0]["envFrom"].take();
    spec["containers"][0]["env"].as_array_mut().unwrap().extend(variables);
    let secret_of = |name: &str, values: &[(&str, String)]| {
        let data = values.iter().map(|(key, it)| (*key, BASE64_STANDARD.encode(it)));
        json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": name }, "data": Value::from_iter(data) })
    };
    let all = [
        of_kind("ConfigMap"),
        of_kind("PersistentVolumeClaim"),
        secret_of("skillwatch-skills", &[("password", "of-a-skill".into())]),
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "skillwatch" }, "spec": spec }),
    ];
    all.map(|object| object.to_string()).join("\n---\n")
}

#[tokio::test]
#[ignore = "needs root: make system"]
async fn pod_goes_from_a_redesign_to_a_pull_request_through_a_stop_and_kills() {
    let (library, storage, port) = (Library::open("Find").await, Storage::new(), free_port());
    let github = Github::start(&library.files()).await;
    storage.build().await;
    storage.0.write("pod.yaml", pod(&github, port).await);
    let podman = async |arguments: &[&str]| storage.run("podman", arguments).await;
    podman(&["kube", "play", "pod.yaml"]).await;
    let runs = await_state(port, TOKEN, "passing", 0).await;

    let (daemon, browser) = ("skillwatch-skillwatch", "skillwatch-browser");
    let look = "id -u; cat /proc/[0-9]*/comm /proc/[0-9]*/environ; find /var/lib/skillwatch /run/secrets /etc/skillwatch -type f; true";
    let seen = podman(&["exec", browser, "sh", "-c", look]).await;
    assert!(seen.starts_with("10001\n") && seen.contains("chromium"), "{seen}");
    for private in [Github::TOKEN, TOKEN, "password", "skillwatch.db", "skillwatch.yaml"] {
        assert!(!seen.contains(private), "{private}: {seen}");
    }
    let seen = podman(&["exec", daemon, "sh", "-c", look]).await;
    assert!(seen.contains(Github::TOKEN) && !seen.contains("chromium"), "{seen}");
    let limits =
        "--format={{.HostConfig.ReadonlyRootfs}} {{.HostConfig.Memory}} {{.EffectiveCaps}}";
    assert_eq!(podman(&["inspect", limits, browser]).await, "true 2147483648 []");

    podman(&["pod", "stop", "--time=120", "skillwatch"]).await;
    assert_eq!(podman(&["inspect", "--format={{.State.ExitCode}}", daemon, browser]).await, "0\n0");
    podman(&["pod", "start", "skillwatch"]).await;
    let runs = await_state(port, TOKEN, "passing", runs + 1).await;
    podman(&["restart", "--time=0", browser]).await;
    await_state(port, TOKEN, "passing", runs + 3).await;

    library.set_button("submit-search", "Find");
    await_state(port, TOKEN, "healing", 0).await;
    podman(&["restart", "--time=0", daemon]).await;
    await_state(port, TOKEN, "patched", 0).await;
    assert_eq!(github.pulls().len(), 1);
}
