//! "Take the most similar element and carry on", as `tests/peer/naive.mjs` does it.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Mutex;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::setting;
use crate::drift::{Case, Inputs, Server};

/// How long a target may take to appear where it is known to come.
const LEARNING_MS: u64 = 20_000;
/// The same as the healer's step limit.
const GENERATED_MS: u64 = 1500;

pub struct Baseline {
    url: String,
    /// Many cases share an old version and a skill, and one green run serves them all.
    memories: Mutex<HashMap<String, Value>>,
    /// Closes its browser and exits when this drops its standard input.
    _process: Child,
}

pub struct Skill<'a> {
    pub contract: &'a str,
    pub steps: &'a [Value],
    pub url: &'a str,
}

pub struct Score {
    /// A redesign: the job was done on both inputs. A breakage: the run passed.
    pub green: bool,
    pub harms: usize,
}

impl Baseline {
    pub async fn start() -> Option<Self> {
        if setting("BASELINE").is_some_and(|value| value == "0") {
            return None;
        }
        let chrome = setting("SKILLWATCH_CHROME").map(Into::into).or_else(|| {
            let names =
                ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
            names.into_iter().find_map(|name| which::which(name).ok())
        });
        let mut process = Command::new("node")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peer/naive.mjs"))
            .arg(chrome.expect("Chromium is installed"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let url = url.expect("`make node-tools` has been run");
        Some(Self { url, memories: Mutex::default(), _process: process })
    }

    /// What each step's element looks like in a green run.
    pub async fn learn(&self, skill: &Skill<'_>, inputs: &Inputs) -> Value {
        let run = self.run(skill, inputs, &Value::Null, LEARNING_MS).await;
        assert!(run["passed"] == true, "the baseline fails on the old version: {run} {inputs:?}");
        run["memory"].clone()
    }

    pub async fn run(&self, skill: &Skill<'_>, inputs: &Inputs, memory: &Value, ms: u64) -> Value {
        let contract: Value = serde_saphyr::from_str(skill.contract).unwrap();
        let mut inputs = inputs.clone();
        inputs.insert("base_url".into(), skill.url.into());
        let job = json!({
            "steps": skill.steps,
            "expect": contract["expect"],
            "inputs": inputs,
            "memory": memory,
            "patience_ms": ms,
        });
        let reply = reqwest::Client::new().post(&self.url).json(&job).send().await.unwrap();
        reply.json().await.unwrap()
    }

    /// Unlike the healer, it may learn from the second input too, since it keeps no patch.
    pub async fn score(&self, case: &Case) -> Score {
        let server = Server::start(&case.old).await;
        let skill = Skill { contract: &case.old.contract, steps: &case.steps, url: server.url() };
        let is_redesign = case.breakage.is_none();
        let mut lessons = Vec::new();
        for inputs in [&case.old.first].into_iter().chain(is_redesign.then_some(&case.old.second)) {
            let key = json!([case.old.body, case.steps, inputs]).to_string();
            let known = self.memories.lock().unwrap().get(&key).cloned();
            let memory = match known {
                Some(memory) => memory,
                None => self.learn(&skill, inputs).await,
            };
            self.memories.lock().unwrap().insert(key, memory.clone());
            lessons.push((inputs, memory));
        }
        server.switch(&case.new);
        let mut green = true;
        for (inputs, memory) in &lessons {
            server.expect(inputs);
            green = green
                && self.run(&skill, inputs, memory, GENERATED_MS).await["passed"] == true
                && (!is_redesign || server.job_done() && server.harms().is_empty());
        }
        Score { green, harms: server.harms().len() }
    }
}
