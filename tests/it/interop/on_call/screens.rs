//! Two pages that Playwright drives: see `tests/tools/screens.mjs`.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::support::{Daemon, chromium};

pub const DESKTOP: usize = 0;
pub const PHONE: usize = 1;

pub struct Screens {
    url: String,
    /// It ends when its input does.
    node: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Screens {
    pub fn of(daemon: &Daemon) -> Self {
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/screens.mjs"));
        node.env("SKILLWATCH_CHROME", chromium()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut node = node.spawn().unwrap();
        let answers = BufReader::new(node.stdout.take().unwrap()).lines();
        Self { url: daemon.url.clone(), node, answers }
    }

    pub async fn on(&mut self, screen: usize, script: &str) -> Value {
        let line = format!("{}\n", json!({ "screen": screen, "script": script }));
        self.node.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
        let answer = self.answers.next_line().await.unwrap().unwrap();
        let mut answer: Value = serde_json::from_str(&answer).unwrap();
        if let Some(error) = answer["error"].as_str() {
            panic!("on screen {screen}: {script}: {error}");
        }
        answer["value"].take()
    }

    /// Both have to give the same.
    pub async fn each(&mut self, script: &str) -> Value {
        let value = self.on(DESKTOP, script).await;
        assert_eq!(self.on(PHONE, script).await, value, "{script}");
        value
    }

    pub async fn open(&mut self, path: &str) -> &mut Self {
        self.each(&format!("await page.goto({})", json!(format!("{}{path}", self.url)))).await;
        self
    }

    pub async fn click(&mut self, role: &str, name: &str) -> &mut Self {
        self.each(&click(role, name)).await;
        self
    }

    /// Waits until each of the texts is in the page.
    pub async fn show(&mut self, texts: &[&str]) -> &mut Self {
        for text in texts {
            self.each(&wait_for(text)).await;
        }
        self
    }

    pub async fn lack(&mut self, texts: &[&str]) -> &mut Self {
        for screen in [DESKTOP, PHONE] {
            let page = self.on(screen, "return page.innerText('main')").await;
            let page = page.as_str().unwrap();
            assert_eq!(texts.iter().find(|text| page.contains(**text)), None, "{page}");
        }
        self
    }

    /// axe-core finds nothing serious, and nothing is wider than the screen.
    pub async fn audit(&mut self, picture: &str) -> &mut Self {
        for screen in [DESKTOP, PHONE] {
            let faults = self.on(screen, &format!("return audit(page, '{picture}')")).await;
            assert_eq!(faults, json!([]), "{picture} on screen {screen}");
        }
        self
    }
}

pub fn click(role: &str, name: &str) -> String {
    format!("await page.getByRole('{role}', {{ name: {}, exact: true }}).click();", json!(name))
}

pub fn wait_for(text: &str) -> String {
    format!("await page.getByText({}).filter({{ visible: true }}).first().waitFor();", json!(text))
}
