//! A screen of Xvfb, and a person at it with the pointer and the keys of xdotool.

use std::path::Path;
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use super::output_of;
use crate::replay::stage::Stage;
use crate::support::eventually;

/// A page tells where its `data-at` elements and skillwatch's buttons are on the screen. One that
/// the guide lights up is also told as `lit-NAME`.
pub const REPORTER: &str = "<script>let told; setInterval(() => {
    const top = screenY + outerHeight - innerHeight, left = screenX + (outerWidth - innerWidth) / 2;
    const light = document.querySelector('skillwatch-light')?.getBoundingClientRect(), places = [];
    for (const it of document.querySelectorAll('[data-at], :is(skillwatch-toolbar, skillwatch-card) > *')) {
        const box = it.getBoundingClientRect(), name = it.dataset.at ?? it.localName.slice(11);
        const place = `${name}=${left + box.x + box.width / 2 | 0},${top + box.y + box.height / 2 | 0}`;
        if (box.width) places.push(place);
        if (light && Math.hypot(light.x - box.x, light.y - box.y) < 9) places.push(`lit-${place}`);
    }
    const news = `/at/${document.title}?${places.join('&')}`;
    if (news != told) new Image().src = told = news;
}, 100)</script>";

pub struct Desktop<'a> {
    stage: &'a Stage,
    pub display: String,
    _xvfb: Child,
}

impl<'a> Desktop<'a> {
    pub async fn beside(stage: &'a Stage) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
        let mut xvfb = xvfb.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next_line().await;
        Self { stage, display: format!(":{}", number.unwrap().unwrap()), _xvfb: xvfb }
    }

    /// Starts a command with `--json`. Its input has these `answers`, and stays open.
    pub async fn start(&self, arguments: &[&str], answers: &str) -> Child {
        let mut command = self.stage.workspace.command(&[arguments, &["--json"]].concat());
        command.env("DISPLAY", &self.display).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(answers.as_bytes()).await.unwrap();
        child
    }

    pub async fn act(&self, arguments: &[&str]) {
        output_of(Command::new("xdotool").args(arguments).env("DISPLAY", &self.display)).await;
    }

    /// Waits for `what`, as in `Cart/pay`: a page's title, and a name that it tells.
    pub async fn point(&self, what: &str) {
        let mut pointer = String::new();
        // A menu that the pointer has left closes, and moves what is below it.
        for _ in 0..5 {
            let place = self.place_of(what).await;
            if place == pointer {
                return;
            }
            let (x, y) = place.split_once(',').unwrap();
            self.act(&["mousemove", x, y, "sleep", "0.4"]).await;
            pointer = place;
        }
        panic!("{what} keeps moving");
    }

    async fn place_of(&self, what: &str) -> String {
        let (page, name) = what.split_once('/').unwrap();
        eventually(what, async || {
            let mut lines = self.stage.requests().into_iter().rev().map(|seen| seen.line);
            let told = lines
                .find_map(|it| Some(it.strip_prefix(&format!("GET /at/{page}?"))?.to_owned()))?;
            told.split('&').find_map(|it| Some(it.strip_prefix(&format!("{name}="))?.to_owned()))
        })
        .await
    }

    pub async fn click(&self, what: &str) {
        self.point(what).await;
        self.act(&["click", "1", "sleep", "0.7"]).await;
    }

    pub async fn fill(&self, what: &str, text: &str) {
        self.click(what).await;
        self.act(&["type", text]).await;
    }

    /// In the system's dialog, which a click has just opened.
    pub async fn choose_file(&self, file: &Path) {
        self.act(&["search", "--sync", "--onlyvisible", "--name", "Open File", "windowfocus"])
            .await;
        self.act(&["sleep", "1", "type", file.to_str().unwrap()]).await;
        self.act(&["sleep", "1", "key", "alt+o", "sleep", "1.5"]).await;
    }
}

/// What a command of `Desktop::start` has said, once it has ended.
pub async fn result_of(child: Child) -> Value {
    let output = child.wait_with_output().await.unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}
