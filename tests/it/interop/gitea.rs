//! A real Gitea with one private repository, `owner/checks`, that `bot` may write to.

use std::os::unix::fs::chown;
use std::path::Path;

use reqwest::{Method, Response};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use super::{output_of, outside};
use crate::support::{Server, Workspace, commit_all, eventually, free_port, git};

const PASSWORD: &str = "only-for-tests-1";
const NOBODY: u32 = 65_534;

pub struct Gitea {
    pub url: String,
    pub bot_token: String,
    _server: Server,
    _home: TempDir,
}

impl Gitea {
    /// Starts with these files on `main`.
    pub async fn start(files: &Workspace) -> Self {
        let (home, port) = (tempfile::tempdir().unwrap(), free_port());
        install(home.path(), port).await;
        let run = async |args: &str| output_of(&mut command(home.path(), args)).await;
        run("migrate").await;
        for user in ["owner", "bot"] {
            run(&format!(
                "admin user create --username {user} --email {user}@example.com \
                 --password {PASSWORD} --must-change-password=false"
            ))
            .await;
        }
        let bot_token = run("admin user generate-access-token --username bot --raw \
                             --scopes write:repository,write:issue")
        .await;
        let server = Server::start(command(home.path(), "web"), port).await;

        let gitea = Self { url: server.url.clone(), bot_token, _server: server, _home: home };
        let repository = json!({ "name": "checks", "private": true, "default_branch": "main" });
        let write = json!({ "permission": "write" });
        gitea.send(Method::POST, "user/repos", repository).await.error_for_status().unwrap();
        let collaborator = "repos/owner/checks/collaborators/bot";
        gitea.send(Method::PUT, collaborator, write).await.error_for_status().unwrap();
        commit_all(files);
        let remote = gitea.clone_url().replace("://", &format!("://owner:{PASSWORD}@"));
        git(files.root(), &["push", &remote, "main"]);
        // Gitea learns of a push from a queue, and until then has no routes for pull requests.
        eventually("Gitea to notice the push", async || {
            let reply = gitea.send(Method::GET, "repos/owner/checks/pulls", Value::Null).await;
            reply.error_for_status().ok()
        })
        .await;
        gitea
    }

    pub fn clone_url(&self) -> String {
        format!("{}/owner/checks.git", self.url)
    }

    /// Reads a list below the repository's route.
    pub async fn list(&self, route: &str) -> Vec<Value> {
        let reply =
            self.send(Method::GET, &format!("repos/owner/checks/{route}"), Value::Null).await;
        reply.error_for_status().unwrap().json().await.unwrap()
    }

    /// The owner merges. Gitea refuses until it has checked for conflicts.
    pub async fn merge(&self, number: u64) {
        let route = format!("repos/owner/checks/pulls/{number}/merge");
        let how = json!({ "Do": "merge", "delete_branch_after_merge": true });
        let merge =
            async || self.send(Method::POST, &route, how.clone()).await.error_for_status().ok();
        eventually("Gitea to merge", merge).await;
    }

    async fn send(&self, method: Method, route: &str, body: Value) -> Response {
        let request =
            reqwest::Client::new().request(method, format!("{}/api/v1/{route}", self.url));
        let request = if body.is_null() { request } else { request.json(&body) };
        request.basic_auth("owner", Some(PASSWORD)).send().await.unwrap()
    }
}

/// Gitea will not run as root, so under root it gets a home of its own and runs as `nobody`.
async fn install(home: &Path, port: u16) {
    std::fs::copy(outside("gitea").await, home.join("gitea")).unwrap();
    let settings = format!(
        "[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"
    );
    std::fs::write(home.join("app.ini"), settings).unwrap();
    if is_root() {
        for path in [home, &home.join("app.ini")] {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
}

fn command(home: &Path, args: &str) -> Command {
    let mut command = Command::new(home.join("gitea"));
    command.arg("--work-path").arg(home).arg("--config").arg(home.join("app.ini"));
    command.args(args.split_whitespace()).current_dir(home).env("HOME", home);
    if is_root() {
        command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
    }
    command
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
