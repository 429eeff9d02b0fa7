//! The manifests, against a real API server. No node runs their pods.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::process::{Child, Command};

use super::{deployed, output_of, outside};
use crate::support::{Server, Workspace, eventually, free_port};

const TOKEN: &str = "token-of-the-test";

struct Cluster {
    _api: Child,
    _etcd: Server,
    port: u16,
    files: Workspace,
}

impl Cluster {
    async fn start() -> Self {
        let (etcd_port, port, files) = (free_port(), free_port(), Workspace::new());
        let clients = format!("http://127.0.0.1:{etcd_port}");
        let mut etcd = Command::new(outside("etcd").await);
        etcd.args(["--listen-client-urls", &clients, "--advertise-client-urls", &clients]);
        etcd.arg(format!("--listen-peer-urls=http://127.0.0.1:{}", free_port()));
        let etcd = Server::start(etcd, etcd_port).await;

        let key = rcgen::KeyPair::generate().unwrap();
        files.write("key.pem", key.serialize_pem()).write("public.pem", key.public_key_pem());
        files.write("tokens.csv", format!("{TOKEN},admin,1,system:masters"));
        let mut api = Command::new(outside("kube-apiserver").await);
        api.args([format!("--etcd-servers={clients}"), format!("--secure-port={port}")]).args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=test",
            "--service-account-key-file=public.pem",
            "--service-account-signing-key-file=key.pem",
            // No controller is there to make a namespace's default account.
            "--disable-admission-plugins=ServiceAccount",
        ]);
        let api =
            api.current_dir(files.root()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let cluster = Self { _api: api, _etcd: etcd, port, files };
        let is_ready = async || {
            let asked = cluster.kubectl(&["get", "--raw=/readyz"]).await.output().await.unwrap();
            asked.status.success().then_some(())
        };
        eventually("the API server", is_ready).await;
        cluster
    }

    async fn kubectl(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(outside("kubectl").await);
        command
            .current_dir(self.files.root())
            .env("HOME", self.files.root())
            .env_remove("KUBECONFIG");
        command.arg(format!("--server=https://127.0.0.1:{}", self.port)).args(["--token", TOKEN]);
        command.args([
            "--certificate-authority=apiserver.crt",
            "--namespace=skillwatch",
            "--warnings-as-errors",
        ]);
        command.args(arguments);
        command
    }

    /// Whether the namespace takes such a pod.
    async fn admits(&self, spec: &Value) -> bool {
        let pod = json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "trial" }, "spec": spec });
        self.files.write("pod.json", pod.to_string());
        let mut create = self.kubectl(&["create", "--dry-run=server", "--filename=pod.json"]).await;
        create.output().await.unwrap().status.success()
    }
}

#[tokio::test]
#[ignore = "needs outside programs: make interop"]
async fn manifests_apply_at_the_restricted_level() {
    let cluster = Cluster::start().await;
    for (folder, replicas, state) in
        [("base", 1, "persistentVolumeClaim"), ("postgres", 3, "emptyDir")]
    {
        let mut apply =
            cluster.kubectl(&["apply", "--server-side", "--validate=strict", "--kustomize"]).await;
        let applied = output_of(apply.arg(deployed(&format!("kubernetes/{folder}")))).await;
        for kind in ["networkpolicy", "poddisruptionbudget", "service/", "configmap"] {
            assert!(applied.contains(kind), "{applied}");
        }
        let mut get = cluster.kubectl(&["get", "deployment/skillwatch", "--output=json"]).await;
        let deployment: Value = serde_json::from_str(&output_of(&mut get).await).unwrap();
        let mut pod = deployment["spec"]["template"]["spec"].clone();
        assert_eq!(deployment["spec"]["replicas"], replicas);
        let mut volumes = pod["volumes"].as_array().unwrap().iter();
        assert!(volumes.any(|it| it["name"] == "state" && it[state].is_object()), "{pod:#}");
        assert!(cluster.admits(&pod).await);
        pod["containers"][0]["securityContext"]["allowPrivilegeEscalation"] = true.into();
        assert!(!cluster.admits(&pod).await);
    }
}
