//! The program under the manifests' own user, mounts, settings and probes, with bubblewrap in the
//! place of a container.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tokio::process::Command;

use super::{deployed, output_of, outside};
use crate::support::{Github, Library, Workspace, descendants, eventually, free_port};

pub const TOKEN: &str = "token-of-the-dashboard";

/// What `kubectl apply` would be given.
pub async fn manifests() -> Vec<Value> {
    let mut kustomize = Command::new(outside("kubectl").await);
    let built = output_of(kustomize.arg("kustomize").arg(deployed("kubernetes/base"))).await;
    built.split("\n---\n").map(|it| serde_saphyr::from_str(it).unwrap()).collect()
}

/// What the pod's secret holds.
pub fn secret(github: &Github) -> [(&'static str, String); 6] {
    [
        ("OWNER_EMAIL", "team@example.com".into()),
        ("MAIL_FROM", "skillwatch@example.com".into()),
        ("SMTP_URL", format!("smtp://127.0.0.1:{}", free_port())),
        ("REPO_URL", github.clone_url()),
        ("REPO_TOKEN", Github::TOKEN.into()),
        ("DASHBOARD_TOKEN", TOKEN.into()),
    ]
}

/// `volumes` gets a folder for each of the pod's volumes.
async fn container(name: &str, volumes: &Workspace) -> (Command, Value) {
    let objects = manifests().await;
    let of_kind = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
    let pod = &of_kind("Deployment")["spec"]["template"]["spec"];
    let mut containers = pod["containers"].as_array().unwrap().iter();
    let container = containers.find(|it| it["name"] == name).unwrap().clone();
    let (text, list) = (
        |it: &Value| it.as_str().unwrap().to_owned(),
        |key: &str| container[key].as_array().unwrap(),
    );
    volumes
        .write("settings/skillwatch.yaml", text(&of_kind("ConfigMap")["data"]["skillwatch.yaml"]));

    let mut command = Command::new("bwrap");
    // The default seccomp profile denies new user namespaces too.
    command.args([
        "--unshare-user",
        "--disable-userns",
        "--cap-drop",
        "ALL",
        "--unshare-pid",
        "--as-pid-1",
    ]);
    command.args(["--uid", &pod["securityContext"]["runAsUser"].to_string(), "--die-with-parent"]);
    command.args([
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--clearenv",
        "--setenv",
        "PATH",
        "/usr/bin",
    ]);
    for folder in
        ["/usr/lib", "/usr/share", "/usr/bin", "/bin", "/lib", "/lib64", "/etc/fonts", "/etc/ssl"]
    {
        command.args(["--ro-bind-try", folder, folder]);
    }
    command.args([
        "--dir",
        "/etc/skillwatch",
        "--ro-bind",
        env!("CARGO_BIN_EXE_skillwatch"),
        "/skillwatch",
    ]);
    for mount in list("volumeMounts") {
        let folder = volumes.path(&text(&mount["name"]));
        std::fs::create_dir_all(&folder).unwrap();
        let bind = if mount["readOnly"] == true { "--ro-bind" } else { "--bind" };
        command.arg(bind).arg(folder).arg(text(&mount["mountPath"]));
    }
    assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
    command.args(["--remount-ro", "/"]);
    for variable in list("env") {
        command.arg("--setenv").arg(text(&variable["name"])).arg(text(&variable["value"]));
    }
    (command, container)
}

fn command_line(container: &Value) -> Vec<String> {
    let image = std::fs::read_to_string(deployed("Dockerfile")).unwrap();
    let line = image.lines().find_map(|line| line.strip_prefix("ENTRYPOINT ")).unwrap();
    let program = serde_json::from_str(&line.replace("/usr/bin/skillwatch", "/skillwatch"));
    [program, serde_json::from_value::<Vec<String>>(container["args"].clone())]
        .map(Result::unwrap)
        .concat()
}

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn pod_answers_its_probes_heals_and_drains() {
    let (library, volumes) = (Library::open("Find").await, Workspace::new());
    let github = Github::start(&library.files()).await;
    let (mut browser, own) = container("browser", &volumes).await;
    assert!(own.get("envFrom").is_none() && own["volumeMounts"].as_array().unwrap().len() == 2);
    let _browser = browser.args(command_line(&own)).kill_on_drop(true).spawn().unwrap();
    let (mut command, container) = container("skillwatch", &volumes).await;
    for (name, value) in secret(&github) {
        command.args(["--setenv", name, &value]);
    }
    let address = format!("127.0.0.1:{}", free_port());
    command.args(command_line(&container)).args(["--listen", &address]);
    let mut pod = command.kill_on_drop(true).spawn().unwrap();

    let get = async |path: &str| {
        let request = reqwest::Client::new().get(format!("http://{address}{path}"));
        // A probe has no token.
        let request = if path.starts_with("/api") { request.bearer_auth(TOKEN) } else { request };
        request.send().await.ok()?.error_for_status().ok()
    };
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
        eventually(probe, async || {
            get(container[probe]["httpGet"]["path"].as_str().unwrap()).await
        })
        .await;
    }
    let passes = async || {
        get("/api/v1/monitors").await?.text().await.ok().filter(|it| it.contains("\"passing\""))
    };
    eventually("a green run", passes).await;
    library.set_button("submit-search", "Find");
    eventually("the pull request", async || github.pulls().pop()).await;

    let names = descendants(pod.id().unwrap()).into_iter();
    let mut names =
        names.filter_map(|pid| std::fs::read_to_string(format!("/proc/{pid}/comm")).ok());
    assert!(!names.any(|name| name.contains("chrom")));
    let init = descendants(pod.id().unwrap())[0];
    kill_process(Pid::from_raw(init as i32).unwrap(), Signal::TERM).unwrap();
    assert!(pod.wait().await.unwrap().success());
}
