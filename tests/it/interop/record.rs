//! `record`, in a real window under Xvfb, with the pointer and the keys of xdotool.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::output_of;
use crate::replay::stage::Stage;
use crate::support::eventually;

const PASSWORD: &str = "Kanarie7-Vogel";
/// Each page tells where its elements are on the screen.
const REPORTER: &str = "<script>setInterval(() => {
    const top = screenY + outerHeight - innerHeight, left = screenX + (outerWidth - innerWidth) / 2;
    for (const it of document.querySelectorAll('[data-at], skillwatch-finish')) {
        const box = it.getBoundingClientRect(), [x, y] = [left + box.x + box.width / 2, top + box.y + box.height / 2];
        if (!it.told) it.told = new Image().src = `/at/${it.dataset.at ?? 'finish' + document.title}/${x | 0}/${y | 0}`;
    }
}, 500)</script>";

struct Person<'a> {
    stage: &'a Stage,
    display: &'a str,
}

impl Person<'_> {
    async fn act(&self, arguments: &[&str]) {
        output_of(Command::new("xdotool").args(arguments).env("DISPLAY", self.display)).await;
    }

    async fn click(&self, name: &str) {
        let place = eventually(name, async || {
            let mut lines = self.stage.requests().into_iter().map(|seen| seen.line);
            lines.find_map(|line| Some(line.strip_prefix(&format!("GET /at/{name}/"))?.to_owned()))
        });
        let place = place.await;
        let (x, y) = place.split_once('/').unwrap();
        self.act(&["mousemove", x, y, "sleep", "0.3", "click", "1", "sleep", "0.7"]).await;
    }
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn recording_keeps_labels_and_nothing_that_was_typed() {
    let form = format!(
        "<form method=post action=/done><p><label>Guest name <input name=guest data-at=guest></label>
        <p><label>Password <input type=password name=secret data-at=password></label>
        <p><label><input type=checkbox name=late data-at=late> Late arrival</label>
        <p><iframe id=editor data-at=wish height=60></iframe> <span id=book data-at=book>Book</span></form>
        <script>book.addEventListener('click', () => setTimeout(() => document.forms[0].submit(), 600));
        editor.contentDocument.write('<textarea aria-label=Wish style=width:95%;height:95%></textarea>');
        editor.contentDocument.close()</script>{REPORTER}"
    );
    let done = async |body: String| {
        let guest = body.split(['=', '&']).nth(1).unwrap();
        let proof =
            format!("<h1>Thanks</h1><p><span id=note data-at=proof>Booked for {guest}</span>");
        axum::response::Html(format!("<!doctype html><title>Done</title>{proof}{REPORTER}"))
    };
    let site =
        crate::replay::stage::pages(&[("/", &form)]).route("/done", axum::routing::post(done));
    let stage = Stage::serve(site).await;

    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
    let mut xvfb = xvfb.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next_line().await;
    let display = format!(":{}", number.unwrap().unwrap());

    let mut record =
        stage.workspace.command(&["record", &stage.url, "--name", "inn/book", "--json"]);
    record
        .env("DISPLAY", &display)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut record = record.spawn().unwrap();
    let answers = format!("y\nGrace\n{PASSWORD}\nQuiet\n");
    record.stdin.take().unwrap().write_all(answers.as_bytes()).await.unwrap();

    let person = Person { stage: &stage, display: &display };
    person.click("guest").await;
    person.act(&["type", "Lovelace"]).await;
    person.click("password").await;
    person.act(&["type", PASSWORD]).await;
    person.click("guest").await;
    person.act(&["type", "x"]).await;
    person.click("wish").await;
    person.act(&["type", "Seaview"]).await;
    for name in ["late", "book", "finishDone", "proof"] {
        person.click(name).await;
    }
    let said = String::from_utf8(record.wait_with_output().await.unwrap().stdout).unwrap();
    let replay: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(replay["status"], "passed", "{replay:#}");
    assert_eq!(replay["outputs"]["result"], "Booked for Grace");
    assert_eq!(stage.count("POST /done"), 2);

    let file = |name: &str| stage.workspace.read(&format!("skills/inn/book/{name}"));
    insta::assert_snapshot!(file("steps.yaml"), @r##"
    steps:
      - open: "{{ base_url }}/"
      - fill: { label: Guest name, value: "{{ guest_name }}" }
      - fill: { label: Password, value: "{{ password }}" }
      - fill: { role: textbox, name: Wish, frame: { css: "#editor" }, value: "{{ wish }}" }
      - check: { label: Late arrival }
      - click: { text: Book }
      - read: { css: "#note", into: result }
    "##);
    assert!(file("contract.yaml").contains("Booked for {{ guest_name }}"));
    let written = ["steps.yaml", "contract.yaml", "SKILL.md"].map(file).concat();
    stage.workspace.assert_nowhere(&(written + &said), &["Lovelace", "Seaview", PASSWORD]);
}
