//! Roles and accessible names, compared with Chromium's own.

use percent_encoding::percent_decode_str;
use serde_json::json;
use tokio::process::Command;

use super::stage::Stage;

/// The role and name of each case on the page.
async fn ask_chromium(url: &str) -> Vec<(String, String)> {
    let program = std::env::var("SKILLWATCH_CHROME").unwrap_or("chromium-headless-shell".into());
    let profile = tempfile::tempdir().unwrap();
    let output = Command::new(program)
        .args(["--headless", "--no-sandbox", "--enable-blink-features=ComputedAccessibilityInfo"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .args(["--dump-dom", url])
        .output();
    let dom = String::from_utf8(output.await.unwrap().stdout).unwrap();
    let title = dom.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    serde_json::from_str(&percent_decode_str(title).decode_utf8().unwrap()).unwrap()
}

#[tokio::test]
async fn elements_are_found_by_the_role_and_name_that_chromium_computes() {
    let stage = Stage::page(include_str!("names.html")).await;
    let cases = ask_chromium(&stage.url).await;
    assert!(cases.len() > 90);

    let read = |(n, (role, name)): (usize, &(String, String))| {
        let name = if name.trim().is_empty() { json!({ "matches": "^$" }) } else { json!(name) };
        let target = format!("role: {role}, name: {name}, all: true");
        format!("read: {{ {target}, attribute: data-case, into: case{n} }}, optional: true")
    };
    let steps: Vec<_> = cases.iter().enumerate().map(read).collect();
    let run = stage.run(&steps.iter().map(String::as_str).collect::<Vec<_>>()).await;

    let outputs = &run.passed().json["outputs"];
    let found = |n: usize| {
        let matches = outputs[format!("case{n}")].as_array();
        matches.is_some_and(|matches| matches.contains(&json!(n.to_string())))
    };
    let missed: Vec<_> = cases.iter().enumerate().filter(|(n, _)| !found(*n)).collect();
    assert!(missed.is_empty(), "{missed:?}");
}
