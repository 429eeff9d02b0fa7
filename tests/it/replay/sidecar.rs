//! Chromium behind `skillwatch browser`, as in a pod.

use axum::routing::post;
use rustix::process::{Pid, Signal, kill_process};

use super::stage::{Stage, pages};
use crate::support::{Workspace, descendants, eventually};

#[tokio::test]
async fn files_and_guards_work_across_the_socket_and_no_browser_is_left() {
    let page = "<input type=file onchange='files[0].text().then(text => document.title = text)'>
        <form method=post action=/export><button>Export</button></form><img src=$OTHER/private>";
    let export = post(([("content-disposition", "attachment; filename=a.txt")], "made to order"));
    let stage = Stage::serve(pages(&[("/", page)]).route("/export", export)).await;
    let shared = Workspace::new();
    let socket = shared.path("socket").display().to_string();
    let mut browser = shared.command(&["browser", "--socket", &socket]).spawn().unwrap();
    let stage = stage.env("SKILLWATCH_CHROME", "/no/such/browser").contract("network: strict");
    let stage = stage.settings(&format!("{{ browser_socket: {socket}, limits: {{ step: 30s }} }}"));
    stage.write("skills/test/note.txt", "handed over");
    let steps =
        ["upload: { css: input, file: note.txt }", "download: { text: Export, into: file }"];
    let run = stage.run_with("expect: [{ page: title, equals: handed over }]", &steps).await;
    assert_eq!(run.passed().json["outputs"]["file"]["size"], 13, "{run}");
    assert_eq!((stage.count("POST /export"), stage.requests_to("localhost").len()), (1, 0));
    assert_eq!(std::fs::read_dir(shared.root()).unwrap().count(), 1);

    let pid = browser.id().unwrap();
    eventually("the browser's end", async || descendants(pid).is_empty().then_some(())).await;
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::TERM).unwrap();
    assert!(browser.wait().await.unwrap().success());
}
