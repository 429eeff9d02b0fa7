//! A workspace in a temporary folder, and the program run against it.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use tokio::process::Command;

use super::Postgres;

pub struct Workspace {
    dir: TempDir,
    env: Vec<(String, String)>,
    /// Started by the first command. With none, the store is SQLite.
    postgres: Option<Arc<OnceLock<Postgres>>>,
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    /// `SKILLWATCH_TEST_STORE=postgres` runs the same tests on the other store.
    pub fn new() -> Self {
        let is_shared = std::env::var("SKILLWATCH_TEST_STORE").is_ok_and(|it| it == "postgres");
        let dir = tempfile::tempdir().unwrap();
        Self { dir, env: Vec::new(), postgres: is_shared.then(Arc::default) }
    }

    pub fn on_postgres(self) -> Self {
        Self { postgres: self.postgres.or(Some(Arc::default())), ..self }
    }

    pub fn on_sqlite(self) -> Self {
        Self { postgres: None, ..self }
    }

    pub fn postgres(&self) -> Option<&Postgres> {
        Some(self.postgres.as_ref()?.get_or_init(Postgres::start))
    }

    /// The same files and database, with a state folder of its own.
    pub fn replica(&self) -> Self {
        let twin = Self { env: self.env.clone(), postgres: self.postgres.clone(), ..Self::new() };
        for name in ["skillwatch.yaml", "skills", "schedules"] {
            if self.path(name).exists() {
                std::os::unix::fs::symlink(self.path(name), twin.path(name)).unwrap();
            }
        }
        twin
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn root(&self) -> &Path {
        self.dir.path()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn skill(&self, name: &str, contract: &str, steps: &str) -> &Self {
        self.write(&format!("skills/{name}/contract.yaml"), contract)
            .write(&format!("skills/{name}/steps.yaml"), steps)
    }

    /// Copies a folder of this repository, such as `skills/shop`, to `to` in the workspace.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join(from);
        for entry in walkdir::WalkDir::new(&from) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let below = path.strip_prefix(&from).unwrap().display();
                self.write(&format!("{to}/{below}"), std::fs::read(&path).unwrap());
            }
        }
        self
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillwatch"));
        command.arg("--dir").arg(self.root()).args(args);
        command.env("SKILLWATCH_DATABASE", self.postgres().map_or("", |server| &server.url));
        // Where replicas keep the key of their sessions.
        command.envs(self.postgres().map(|server| ("XDG_CONFIG_HOME", server.folder.path())));
        command.envs(self.env.clone()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn cli(&self, args: &[&str]) -> Ran {
        let output = self.command(args).output().await.unwrap();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub async fn database(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let file = format!("sqlite:{}?mode=rwc", self.path(".skillwatch/skillwatch.db").display());
        AnyConnection::connect(self.postgres().map_or(&file, |server| &server.url)).await.unwrap()
    }

    /// The first column of what the database answers, which has to be text.
    pub async fn rows(&self, query: &str) -> Vec<String> {
        let mut database = self.database().await;
        let rows = sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(&mut database).await.unwrap();
        database.close().await.unwrap();
        rows
    }

    /// None of the words is in what was `said`, nor in any file of the state folder.
    #[track_caller]
    pub fn assert_nowhere(&self, said: &str, words: &[&str]) {
        let files = walkdir::WalkDir::new(self.path(".skillwatch")).into_iter().flatten();
        let stored = files.filter_map(|file| {
            let text = String::from_utf8_lossy(&std::fs::read(file.path()).ok()?).into_owned();
            Some((file.path().display().to_string(), text))
        });
        for (place, text) in stored.chain([("the output".to_owned(), said.to_owned())]) {
            for word in words {
                let around = |at: usize| text[at..].chars().take(120).collect::<String>();
                assert_eq!(text.find(word).map(around), None, "in {place}");
            }
        }
    }

    /// Runs a command with `--json`.
    pub async fn json(&self, args: &[&str]) -> Value {
        self.cli(&[args, &["--json"]].concat()).await.json()
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
