//! `inspect` and `forget`.

use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use crate::replay::stage::Stage;

const SITE: [(&str, &str); 2] = [
    (
        "/",
        "<h1>Library</h1><form method=post action=/found><label>Title <input name=q></label>
        <label>Password <input type=password></label><button class=go>Find</button></form>",
    ),
    ("/found", "<h1>Results</h1><ul><li>Emma<li>Dune</ul>"),
];
const STEPS: &str = "steps:
  - open: $URL/
  - fill: { label: Title, value: Emma } # a classic
  - click: { role: button, name: Find }
";

impl Stage {
    /// What the terminal shows when these lines are typed.
    async fn typed(&self, arguments: &str, lines: &[&str]) -> String {
        let (program, root) = (env!("CARGO_BIN_EXE_skillwatch"), self.workspace.root().display());
        let mut script = tokio::process::Command::new("script");
        script.args(["-qec", &format!("{program} --dir {root} {arguments}"), "/dev/null"]);
        let script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut script = script.spawn().unwrap();
        let mut keys = script.stdin.take().unwrap();
        keys.write_all((lines.join("\n") + "\n").as_bytes()).await.unwrap();
        String::from_utf8(script.wait_with_output().await.unwrap().stdout).unwrap()
    }
}

#[tokio::test]
async fn it_stops_before_the_step_and_tries_targets() {
    let stage = Stage::pages(&SITE).await;
    stage.skill("find", "", STEPS);
    let inspect =
        async |flags: &[&str]| stage.workspace.json(&[&["inspect"], flags].concat()).await;
    let before = inspect(&["find", "--at-step", "3", "--try", "{ role: link, name: Find }"]).await;
    assert!(before["outline"].as_str().unwrap().contains("button \"Find\""), "{before:#}");
    assert_eq!(before["matches"], serde_json::json!([]));
    assert_eq!(before["near"][0]["yaml"], "{ role: button, name: Find }");
    assert_eq!(stage.count("POST"), 0);

    stage.skill(
        "lost",
        "",
        &STEPS
            .replace("name: Find", "name: Search")
            .replace("click: {", "timeout: 1s\n    click: {"),
    );
    assert_eq!(inspect(&["lost"]).await["near"][0]["yaml"], "{ role: button, name: Find }");

    let page = inspect(&[&format!("{}/found", stage.url), "--try", "{ role: listitem }"]).await;
    assert_eq!(page["matches"].as_array().unwrap().len(), 2, "{page:#}");
    for wrong in [["--at-step", "9"], ["--try", "{ rol: button }"]] {
        assert_eq!(stage.workspace.cli(&[&["inspect", "find"], &wrong[..]].concat()).await.code, 2);
    }
}

#[tokio::test]
async fn terminal_takes_a_newcomer_from_an_address_to_a_passing_skill() {
    let stage = Stage::pages(&SITE).await.impatient();
    let lines = [
        "fill: { label: Password, value: hunter2 }",
        "keep",
        "fill: { label: Title, value: Emma }",
        "keep",
        "click: { role: button, name: Find }",
        "keep",
        "save library/find",
        "Results",
        "y",
        "quit",
    ];
    let shown = stage.typed(&format!("inspect {}", stage.url), &lines).await;
    assert!(shown.contains("A password stays out of steps"), "{shown}");
    insta::assert_snapshot!(stage.workspace.read("skills/library/find/steps.yaml"), @r#"
    steps:
      - open: "{{ base_url }}/"
      - fill: { label: Title, value: Emma }
      - click: { role: button, name: Find }
    "#);
    stage.cli(&["library/find"]).await.passed();
}

#[tokio::test]
async fn kept_step_goes_into_the_file_beside_its_comments() {
    let stage = Stage::pages(&SITE).await;
    stage.skill("find", "", STEPS);
    let lines = ["drop", "press: Enter", "keep", "quit"];
    let shown = stage.typed("inspect find --at-step 3", &lines).await;
    let steps = stage.workspace.read("skills/find/steps.yaml");
    assert!(steps.ends_with("Emma } # a classic\n  - press: Enter\n"), "{steps}{shown}");
}

#[tokio::test]
async fn irreversible_skill_asks_first() {
    let stage = Stage::pages(&SITE).await.env("DISPLAY", ":4321");
    stage.skill("find", "effects: irreversible", STEPS);
    for command in [&["inspect", "find"][..], &["forget", "find"], &["run", "find", "--headed"]] {
        let ran = stage.workspace.cli(command).await;
        assert!(ran.code == 2 && ran.stderr.contains("is irreversible"), "{ran:#?}");
    }
    assert_eq!(stage.count(""), 0);
    assert_eq!(stage.workspace.json(&["inspect", "find", "--yes"]).await["status"], "ok");
    assert_eq!(stage.count("POST"), 1);
}

#[tokio::test]
async fn forget_lets_a_selector_mean_another_element() {
    let page = "<button id=go></button><script>go.textContent = location.hash ? 'Delete all' : 'Find'</script>";
    let stage = Stage::page(page).await.impatient().contract("inputs: { at: { default: '' } }");
    stage.run_only(&["open: '$URL/{{ at }}'", "click: { css: '#go' }"]).await.passed();
    stage.again(&["--input", "at=#b"]).await.failed("drift");
    assert_eq!(stage.workspace.json(&["forget", "test"]).await["status"], "ok");
    stage.again(&["--input", "at=#b"]).await.passed();
    assert_eq!(stage.workspace.cli(&["forget", "tset"]).await.code, 2);
}
