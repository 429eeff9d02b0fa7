//! Frames, popups and dialogs.

use super::stage::{BOTH_HOSTS, Stage};

const FORM: &str = "<div style='height:400px'></div><label>Card <input id=card></label>
    <button onclick='out.textContent += `paid ${card.value}`'>Pay</button><p id=out></p>";

async fn pay_in(stage: Stage, frame: &str) {
    let steps = [
        format!("fill: {{ label: Card, value: 4242, frame: {frame} }}"),
        format!("click: {{ role: button, name: Pay, frame: {frame} }}"),
        format!("read: {{ css: '#out', into: out, frame: {frame} }}"),
    ];
    stage.run(&steps.each_ref().map(String::as_str)).await.gave("out", "paid 4242");
}

fn framing(url: &str) -> String {
    format!(
        "<div style='height:1500px'></div>
        <iframe src={url} style='margin-left:90px; border:9px solid; padding:20px'></iframe>"
    )
}

#[tokio::test]
async fn same_site_frame_is_acted_in() {
    pay_in(Stage::pages(&[("/", &framing("/form")), ("/form", FORM)]).await, "{ css: iframe }")
        .await;
}

#[tokio::test]
async fn cross_site_frame_is_acted_in() {
    let stage = Stage::pages(&[("/", &framing("$OTHER/form")), ("/form", FORM)]).await;
    pay_in(stage.contract(BOTH_HOSTS), "{ css: iframe }").await;
}

#[tokio::test]
async fn frames_nest_across_sites() {
    let (top, outer, inner) = (framing("$OTHER/outer"), framing("/inner"), framing("$URL/form"));
    let site = [("/", &*top), ("/outer", &outer), ("/inner", &inner), ("/form", FORM)];
    let frame = "{ css: iframe, frame: { css: iframe, frame: { css: iframe } } }";
    pay_in(Stage::pages(&site).await.contract(BOTH_HOSTS), frame).await;
}

#[tokio::test]
async fn frame_that_comes_late_and_changes_site_is_followed() {
    let page = "<body><script>setTimeout(() => document.body.innerHTML =
        '<iframe title=Payment src=/hop></iframe>', 300)</script>";
    let hop = "<script>setTimeout(() => location = '$OTHER/form', 300)</script>";
    let stage = Stage::pages(&[("/", page), ("/hop", hop), ("/form", FORM)]).await;
    pay_in(stage.contract(BOTH_HOSTS), "{ css: '[title=Payment]' }").await;
}

#[tokio::test]
async fn click_in_a_frame_waits_for_the_frames_navigation() {
    let site = [
        ("/", "<iframe src=/one></iframe>"),
        ("/one", "<h1>One</h1><a href=$OTHER/two>Next</a>"),
        ("/two", "<h1>Two</h1>"),
    ];
    let steps = [
        "click: { text: Next, frame: { css: iframe } }",
        "read: { role: heading, frame: { css: iframe }, into: heading }",
    ];
    Stage::pages(&site).await.contract(BOTH_HOSTS).run(&steps).await.gave("heading", "Two");
}

#[tokio::test]
async fn overlay_above_a_frame_covers_what_is_in_it() {
    let page = "<iframe src=/form></iframe>
        <div role=dialog aria-label=Cookies style='position:fixed; inset:0'></div>";
    let stage = Stage::pages(&[("/", page), ("/form", FORM)]).await;
    let run = stage.run(&["click: { text: Pay, frame: { css: iframe } }, timeout: 3s"]).await;
    run.failed("drift").says("Cookies");
}

#[tokio::test]
async fn click_in_a_popup_of_the_same_site_is_sent_once() {
    let page = "<button onclick='open(`/form`, `form`, `width=600,height=400`)'>Add</button>";
    let form = "<button onclick='fetch(`/save`, { method: `POST` })'>Save</button>";
    let stage = Stage::pages(&[("/", page), ("/form", form), ("/save", "")]).await.impatient();
    let run = stage.run(&["click: { text: Add }", "tab: newest", "click: { text: Save }"]).await;
    assert_eq!(stage.count("POST /save"), 1);
    assert!(run.passed().json["vitals"].to_string().contains("/form"), "{run}");
}

#[tokio::test]
async fn tabs_are_chosen_by_age_or_url() {
    let page = "<h1>Home</h1><a href=/help target=_blank>Help</a>
        <button onclick='setTimeout(() => window.open(`$OTHER/terms`), 400)'>Terms</button>";
    let site = [("/", page), ("/help", "<h1>Help</h1>"), ("/terms", "<h1>Terms</h1>")];
    let steps = [
        "click: { text: Help }",
        "tab: newest",
        "read: { role: heading, into: a }",
        "tab: first",
        "click: { text: Terms }",
        "tab: newest",
        "read: { role: heading, into: b }",
        "tab: { url: /help$ }",
        "read: { role: heading, into: c }",
    ];
    let run = Stage::pages(&site).await.contract(BOTH_HOSTS).run(&steps).await;
    run.gave("a", "Help").gave("b", "Terms").gave("c", "Help");
}

#[tokio::test]
async fn popup_may_close_itself() {
    let page =
        "<button onclick='window.open(`/consent`, ``, `width=400,height=300`)'>Connect</button>";
    let consent =
        "<button onclick='opener.document.title = `allowed`; window.close()'>Allow</button>";
    let steps = ["click: { text: Connect }", "tab: newest", "click: { text: Allow }", "tab: first"];
    Stage::pages(&[("/", page), ("/consent", consent)]).await.titled(&steps, "allowed").await;
}

#[tokio::test]
async fn tab_that_never_opens_is_drift() {
    Stage::page("<p>Alone")
        .await
        .run(&["tab: newest, timeout: 1s"])
        .await
        .failed("drift")
        .at_step(2);
}

#[tokio::test]
async fn dialog_step_answers_the_next_dialog_only() {
    let page = "<script>alert('Welcome')</script>
        <button onclick='document.title += ` ${confirm(`Sure?`)}`'>Delete</button>";
    let click = "click: { text: Delete }";
    let steps = [click, "dialog: accept", click, click, "dialog: dismiss", click];
    Stage::page(page).await.titled(&steps, "false true false false").await;
}

#[tokio::test]
async fn page_that_asks_before_unloading_can_be_left() {
    let page = "<input><script>onbeforeunload = e => e.preventDefault()</script>";
    let stage = Stage::pages(&[("/", page), ("/next", "<title>left</title>")]).await;
    stage.titled(&["click: { role: textbox }", "open: $URL/next"], "left").await;
}
