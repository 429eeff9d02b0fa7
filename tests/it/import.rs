//! `import` of what Chrome's Recorder exports.

use insta::assert_snapshot;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::replay::stage::{Stage, addressed};

const PASSWORD: &str = "Kanarie7-Vogel";
const FLAGS: [&str; 4] = ["--expect-text", "Welcome", "--effects", "repeatable"];

fn write(stage: &Stage, steps: Value) -> String {
    let open = json!({ "type": "navigate", "url": "$URL/" });
    let steps: Vec<&Value> = [&open].into_iter().chain(steps.as_array().unwrap()).collect();
    stage.write("flow.json", &json!({ "title": "Sign in", "steps": steps }).to_string());
    stage.workspace.path("flow.json").display().to_string()
}

async fn import(stage: &Stage, steps: Value) -> Value {
    let file = write(stage, steps);
    stage.workspace.json(&[&["import", &file, "--name", "test"], &FLAGS[..]].concat()).await
}

fn key(name: &str) -> [Value; 2] {
    ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "key": name }))
}

#[tokio::test]
async fn sign_in_is_folded_keeps_no_password_and_replays() {
    let form = "<form action=/home method=post><label>User <input id=user></label><label>Password <input id=pw type=password></label>
        <select id=lang><option value=en>English<option value=de>German</select><button data-testid=enter>Enter</button></form>";
    let stage = Stage::pages(&[("/", form), ("/home", "Welcome")]).await;
    let (user, password) = (json!([["#user"], ["aria/User"]]), json!([["aria/Password"], ["#pw"]]));
    let ([tab_down, tab_up], [down, up]) = (key("Tab"), key("a"));
    let steps = json!([
        { "type": "setViewport", "width": 800, "height": 600 },
        { "type": "click", "selectors": user },
        { "type": "change", "selectors": user, "value": "a" }, down, up,
        { "type": "change", "selectors": user, "value": "{{ ada }}" }, tab_down, tab_up,
        { "type": "change", "selectors": password, "value": PASSWORD },
        { "type": "change", "selectors": ["#lang"], "value": "de" },
        { "type": "click", "selectors": [["xpath///form/button"], ["text/Enter"], ["[data-testid='enter']"]] },
        { "type": "emulateNetworkConditions" },
        { "type": "customStep", "name": "audit" },
    ]);
    let file = write(&stage, steps);
    let arguments =
        [&["import", &file, "--name", "test", "--keep", "user,lang"], &FLAGS[..]].concat();
    let imported = stage.workspace.json(&arguments).await;
    let noted = imported["notes"].as_array().unwrap().iter().map(|note| note["step"].clone());
    assert_eq!(noted.collect::<Vec<_>>(), [2, 13, 14], "{imported:#}");
    let file = |name: &str| stage.workspace.read(&format!("skills/test/{name}"));
    assert_snapshot!(file("steps.yaml"), @r##"
    steps:
      - open: "{{ base_url }}/"
      - fill: { role: any, name: User, value: "{{ user }}" }
        hints: [{ css: "#user" }]
      - fill: { role: any, name: Password, value: "{{ password }}" }
        hints: [{ css: "#pw" }]
      - fill: { css: "#lang", value: "{{ lang }}" }
      - click: { testid: enter }
        hints: [{ text: { matches: "(?i)Enter" } }, { xpath: "//form/button" }]
    "##);
    assert!(file("contract.yaml").contains(&stage.url));
    let written = ["steps.yaml", "contract.yaml", "SKILL.md"].map(file).concat();
    assert!(!format!("{written}{imported}").contains(PASSWORD));
    stage.env("SKILLWATCH_SECRET_PASSWORD", PASSWORD).again(&[]).await.passed();
}

#[tokio::test]
async fn every_kind_of_step_and_selector_replays_in_frames_and_popups() {
    let page = "<script>const note = (what) => fetch('/did/' + what, { keepalive: true })</script>
        <p onmouseenter='note(`hover`)'>Menu</p><b id=twice ondblclick='note(`double`)'>Twice</b>
        <div id=host><template shadowrootmode=open><button class=deep onclick='note(`deep`)'>Deep</button></template></div>
        <iframe src=/frame></iframe><a href=/popup target=_blank>Help</a><div style='height: 3000px'></div><h2>Welcome</h2>";
    let frame = "<button onclick='fetch(`/did/frame`)'>Inner</button>";
    let popup = "<input onkeydown='event.ctrlKey && event.key == `k` && fetch(`/did/key`)'>";
    let stage = Stage::pages(&[("/", page), ("/frame", frame), ("/popup", popup)]).await;
    let ([hold, release], [down, up]) = (key("Control"), key("k"));
    let in_popup = |mut step: Value| {
        step["target"] = "$URL/popup".into();
        step
    };
    let steps = json!([
        { "type": "hover", "selectors": ["text/Menu"] },
        { "type": "click", "selectors": ["#twice"] },
        { "type": "doubleClick", "selectors": ["#twice"] },
        { "type": "click", "selectors": [["#host", "button"], ["pierce/.deep"]] },
        { "type": "click", "selectors": ["aria/Inner[role=\"button\"]"], "frame": [0] },
        { "type": "click", "selectors": ["xpath//html/body/a"] },
        in_popup(json!({ "type": "click", "selectors": ["input"] })),
        in_popup(hold), in_popup(down), in_popup(up), in_popup(release),
        in_popup(json!({ "type": "close" })),
        { "type": "scroll", "x": 0, "y": 900 },
        { "type": "waitForExpression", "expression": "scrollY > 800" },
        { "type": "waitForElement", "selectors": ["h2"] },
        { "type": "waitForElement", "selectors": ["h3"], "visible": false },
    ]);
    let imported = import(&stage, steps).await;
    assert_eq!(imported["notes"].as_array().unwrap().len(), 1, "{imported:#}");
    stage.again(&[]).await.passed();
    for deed in ["double", "deep", "frame", "key"] {
        assert_eq!(stage.count(&format!("GET /did/{deed}")), 1, "{deed}");
    }
    assert!(stage.count("GET /did/hover") > 0);
}

#[tokio::test]
async fn hints_heal_a_step_that_has_never_passed() {
    let page = "<button id=cancel>Cancel</button><button id=b77 onclick='document.body.append(`Welcome`)'>Show the greeting</button>";
    let stage = Stage::page(page).await.impatient();
    let selectors = json!([["[data-testid=cta]"], ["aria/Show the greeting"]]);
    import(&stage, json!([{ "type": "click", "selectors": selectors }])).await;
    let healed = stage.workspace.json(&["heal", "test"]).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    assert!(healed["diff"].as_str().unwrap().contains("{ role: button, name: Show the greeting }"));
}

#[tokio::test]
async fn what_the_flags_leave_open_is_asked() {
    let stage = Stage::page("Welcome").await;
    let arguments = ["import", &write(&stage, json!([])), "--name", "test"];
    let unanswered = stage.workspace.cli(&arguments).await;
    assert!(unanswered.code == 2 && unanswered.stdout.contains("--expect-text"), "{unanswered:#?}");
    assert!(!stage.workspace.path("skills/test").exists());

    let mut command = stage.workspace.command(&arguments);
    let piped = std::process::Stdio::piped;
    let mut child = command.stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"Welcome\nperhaps\nno\n").await.unwrap();
    assert!(child.wait_with_output().await.unwrap().status.success());
    let contract = stage.workspace.read("skills/test/contract.yaml");
    assert!(contract.contains("effects: irreversible") && contract.contains("contains: Welcome"));
    assert!(stage.workspace.cli(&arguments).await.stdout.contains("already there"));
}

#[tokio::test]
async fn file_that_is_no_recording_is_refused_with_its_cause() {
    let stage = Stage::page("").await;
    let file = write(&stage, json!([]));
    let sound = addressed(
        r#"{ "title": null, "steps": [{ "type": "navigate", "url": "$URL/" }] }"#,
        stage.port,
    );
    for (content, words) in [
        ("const puppeteer = require('puppeteer');".into(), "is not JSON"),
        (r#"{ "title": "x" }"#.into(), "has no list of `steps`"),
        (r#"{ "steps": [] }"#.into(), "opens no http or https page"),
        (" ".repeat(6 << 20), "limit of 5 MB"),
        (format!("\u{feff}{sound}\r\n"), "wrote skills/test"),
    ] {
        std::fs::write(&file, content).unwrap();
        let ran =
            stage.workspace.cli(&[&["import", &file, "--name", "test"], &FLAGS[..]].concat()).await;
        assert!(ran.stdout.contains(words), "{ran:#?}");
    }
}

#[tokio::test]
async fn keys_and_passwords_out_of_their_place_are_kept_or_listed() {
    let stage = Stage::page("").await;
    let change = |selector: &str, value: &str| json!({ "type": "change", "selectors": [selector], "value": value });
    let click = |selector: &str| json!({ "type": "click", "selectors": [selector] });
    let ([hold, release], [stuck, _], [delete, _]) = (key("Shift"), key("Meta"), key("Delete"));
    let steps = json!([
        stuck, click("#list"), delete,
        change("#password-reset > input", "ada@example.com"),
        change("#pw", &PASSWORD[..8]), click("#show"), change("#pw", PASSWORD),
        { "type": "waitForExpression", "expression": format!("pw.value == '{PASSWORD}'") },
        hold, click("#row"), release,
    ]);
    let imported = import(&stage, steps).await;
    let reasons = imported["notes"].as_array().unwrap().iter().map(|note| note["reason"].clone());
    let expected = ["left out: it holds a typed value that is not kept", "Shift is not held down"];
    assert_eq!(reasons.collect::<Vec<_>>(), expected);
    assert_eq!(imported["secrets"], json!(["value", "password"]));
    let steps = stage.workspace.read("skills/test/steps.yaml");
    assert!(steps.contains("- press: Delete\n") && !steps.contains(&PASSWORD[..8]), "{steps}");
}

#[tokio::test]
async fn typed_value_is_written_only_where_it_is_known_to_be_no_secret() {
    let stage = Stage::page("").await;
    let change = |selectors: Value, value: &str| json!({ "type": "change", "selectors": selectors, "value": value });
    let steps = json!([
        change(json!(["aria/Heslo", "#f2", "text/swordfish"]), "swordfish"),
        { "type": "click", "selectors": ["text/swordf", "#f2"], "button": "secondary" },
        change(json!(["aria/Code"]), "4711 0815"),
        { "type": "navigate", "url": "$URL/in?a=swordfish&b=4711+0815" },
        change(json!(["aria/Size[role=\"combobox\"]"]), "XL"),
        change(json!(["aria/Card[role=\"combobox\"]"]), "4111 1111 1111 1111"),
        change(json!(["aria/Token"]), "sk_9fQ2"),
        { "type": "click", "selectors": ["aria/sk_9fQ2[role=\"link\"]", "text/sk_9fQ2"] },
        change(json!(["#f3"]), "hunt"),
        { "type": "click", "selectors": ["#show"] },
        change(json!(["#f3", "text/hunt"]), "hunter"),
        { "type": "navigate", "url": "$URL/in?auth=bob:hunter" },
        { "type": "click", "selectors": ["input[value='hunter']", "#f3"] },
        key("Q")[0], key("W")[0],
    ]);
    let imported = import(&stage, steps).await;
    assert_eq!(
        imported["secrets"],
        json!(["heslo", "code", "card", "token", "f3"]),
        "{imported:#}"
    );
    assert_eq!(imported["kept"], json!(["size"]));
    let file = |name: &str| stage.workspace.read(&format!("skills/test/{name}"));
    let written =
        ["steps.yaml", "contract.yaml", "SKILL.md"].map(file).concat() + &imported.to_string();
    for secret in ["swordf", "0815", "1111 1111", "9fQ2", "hunt", "press"] {
        assert!(!written.contains(secret), "{secret}: {written}");
    }
    for words in [
        "?a={{ heslo | urlencode }}&b={{ code | urlencode }}",
        "name: \"{{ token }}\"",
        "default: XL",
    ] {
        assert!(written.contains(words), "wanted {words}: {written}");
    }
}

#[tokio::test]
async fn name_that_agents_would_refuse_and_an_unknown_input_to_keep_are_refused() {
    let stage = Stage::page("").await;
    let file = write(&stage, json!([{ "type": "change", "selectors": ["#city"], "value": "Ulm" }]));
    for (flags, words) in [
        (["--name", "a/Opening_hours", "--keep", "city"], "end it in `opening-hours`"),
        (["--name", "test", "--keep", "town"], "the inputs are: city"),
    ] {
        let ran = stage.workspace.cli(&[&["import", &file], &flags[..], &FLAGS].concat()).await;
        assert!(ran.code == 2 && ran.stdout.contains(words), "{ran:#?}");
    }
}
