//! `record`, in a real window under Xvfb, with the pointer and the keys of xdotool.

use super::desktop::{Desktop, REPORTER, result_of};
use crate::replay::stage::Stage;

const PASSWORD: &str = "Kanarie7-Vogel";

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn recording_keeps_labels_and_nothing_that_was_typed() {
    let form = format!(
        "<title>Form</title><form method=post action=/done><p><label>Guest name <input name=guest data-at=guest></label>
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

    let desktop = Desktop::beside(&stage).await;
    let answers = format!("y\nGrace\n{PASSWORD}\nQuiet\n");
    let record = desktop.start(&["record", &stage.url, "--name", "inn/book"], &answers).await;
    desktop.fill("Form/guest", "Lovelace").await;
    desktop.fill("Form/password", PASSWORD).await;
    desktop.fill("Form/guest", "x").await;
    desktop.fill("Form/wish", "Seaview").await;
    for name in ["Form/late", "Form/book", "Done/finish", "Done/proof"] {
        desktop.click(name).await;
    }
    let replay = result_of(record).await;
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
    stage
        .workspace
        .assert_nowhere(&format!("{written}{replay}"), &["Lovelace", "Seaview", PASSWORD]);
}

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn recording_has_hovers_drags_uploads_and_the_checks_that_were_picked() {
    let board = format!(
        "<title>Board</title><style>nav button {{ display: none }} nav:hover button {{ display: block }}</style>
        <nav style=width:9em><a href=# data-at=menu>Cards</a><button data-at=add onclick='card.hidden = false'>New card</button></nav>
        <p id=card hidden draggable=true data-at=card style=width:9em>Paint</p>
        <section id=done data-at=done style='margin-top: 6em; padding: 2em' ondragover='return false' ondrop='this.append(card)'><h2>Done</h2></section>
        <label>Photo <input type=file data-at=photo onchange='files[0].text().then((it) => said.append(it))'></label>
        <p><span id=said data-at=said>Attached: </span>{REPORTER}"
    );
    let stage = Stage::page(&board).await.impatient();
    let photo = stage.workspace.write("home/wall.txt", "blue").path("home/wall.txt");
    let desktop = Desktop::beside(&stage).await;
    let record = desktop.start(&["record", &stage.url, "--name", "board"], "y\ny\n").await;
    desktop.point("Board/finish").await;
    desktop.point("Board/menu").await;
    desktop.click("Board/add").await;
    desktop.point("Board/said").await;
    desktop.point("Board/card").await;
    desktop.act(&["mousedown", "1", "mousemove_relative", "20", "20", "sleep", "0.5"]).await;
    desktop.point("Board/done").await;
    desktop
        .act(&["mousemove_relative", "2", "2", "sleep", "0.5", "mouseup", "1", "sleep", "1"])
        .await;
    for name in ["Board/check", "Board/card", "Board/photo"] {
        desktop.click(name).await;
    }
    desktop.choose_file(&photo).await;
    desktop.click("Board/finish").await;
    desktop.click("Board/said").await;
    let replay = result_of(record).await;
    assert_eq!(replay["outputs"]["result"], "Attached: blue", "{replay:#}");
    insta::assert_snapshot!(stage.workspace.read("skills/board/steps.yaml"), @r##"
    steps:
      - open: "{{ base_url }}/"
      - hover: { role: link, name: Cards }
      - click: { role: button, name: New card }
      - drag: { from: { text: Paint }, to: { role: heading, within: { css: "#done" } } }
      - read: { css: "#card", into: check_1, assert: true }
      - upload: { label: Photo, file: wall.txt }
      - read: { css: "#said", into: result }
    "##);
}
