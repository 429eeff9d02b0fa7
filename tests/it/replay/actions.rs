//! An action waits for one ready match, then sends trusted input exactly once.

use super::stage::{Stage, list};

const GO: &str = "click: { role: button, name: Go }";
const GO_BRIEFLY: &str = "click: { role: button, name: Go }, timeout: 2s";

#[tokio::test]
async fn click_is_trusted_and_comes_with_the_events_of_a_real_mouse() {
    let page = "<button>Go</button><script>
        for (const type of ['pointerdown', 'mousedown', 'focus', 'pointerup', 'mouseup', 'click'])
          document.querySelector('button').addEventListener(type, e => {
            document.title += ` ${e.isTrusted ? type : 'forged'}` })</script>";
    let events = "pointerdown mousedown focus pointerup mouseup click";
    Stage::page(page).await.titled(&[GO], events).await;
}

#[tokio::test]
async fn click_is_sent_once_when_its_handler_blocks_for_seconds() {
    let page = "<button onclick='for (const end = Date.now() + 3000; Date.now() < end;);
        document.title += `once`'>Go</button>";
    Stage::page(page).await.titled(&[GO], "once").await;
}

#[tokio::test]
async fn click_is_sent_once_when_it_removes_its_button() {
    let page = "<div onclick='document.title += `once`; this.innerHTML = this.innerHTML'>
        <button>Go</button></div>";
    Stage::page(page).await.titled(&[GO], "once").await;
}

#[tokio::test]
async fn click_takes_a_count_and_a_button() {
    let page = "<p ondblclick='document.title += `double`'
        oncontextmenu='document.title += ` right`; return false'
        onauxclick='if (event.button == 1) document.title += ` middle`'>Row</p>";
    let steps = [
        "click: { text: Row, count: 2 }",
        "click: { text: Row, button: right }",
        "click: { text: Row, button: middle }",
    ];
    Stage::page(page).await.titled(&steps, "double right middle").await;
}

#[tokio::test]
async fn click_waits_until_its_target_is_there_visible_enabled_and_uncovered() {
    let page = "<body><div id=veil style='position:fixed; inset:0; z-index:1'
        onclick='document.title += `veil`'></div><script>
        const button = document.createElement('button');
        Object.assign(button, { textContent: 'Go', hidden: true, disabled: true });
        button.onclick = () => document.title += 'clicked';
        [() => document.body.append(button), () => button.hidden = false,
         () => button.disabled = false, () => veil.remove()]
          .forEach((change, i) => setTimeout(change, 250 * (i + 1)))</script>";
    Stage::page(page).await.titled(&[GO], "clicked").await;
}

#[tokio::test]
async fn click_waits_for_a_css_animation_to_end() {
    let page = "<style>@keyframes in { from { margin-left: 400px } }</style>
        <button style='animation: in 1s linear'
          onclick='document.title = this.getAnimations().length ? `moving` : `still`'>Go</button>";
    Stage::page(page).await.titled(&[GO], "still").await;
}

#[tokio::test]
async fn click_waits_for_a_scripted_animation_to_end() {
    let page = "<button id=b onclick='document.title = left ? `moving` : `still`'>Go</button>
        <script>let left = 400; (function move() {
          b.style.marginLeft = `${left -= 8}px`; if (left) requestAnimationFrame(move) })()</script>";
    Stage::page(page).await.titled(&[GO], "still").await;
}

#[tokio::test]
async fn endless_animation_that_moves_nothing_does_not_hold_a_click() {
    let page = "<style>@keyframes glow { to { color: red } }</style><button
        style='animation: glow 1s infinite' onclick='document.title = `clicked`'>Go</button>";
    Stage::page(page).await.titled(&[GO], "clicked").await;
}

#[tokio::test]
async fn click_lands_once_on_an_element_that_is_rendered_again_and_again() {
    let page = "<div id=app onclick='if (event.target.matches(`button`)) document.title += `once`'>
        </div><script>let renders = 0; const timer = setInterval(() => {
          app.innerHTML = '<button>Go</button>'; if (++renders == 40) clearInterval(timer) }, 15)
        </script>";
    Stage::page(page).await.titled(&[GO], "once").await;
}

#[tokio::test]
async fn overlay_that_appears_under_the_arriving_mouse_is_not_clicked() {
    let page = "<button onclick='document.title += `button`' onmouseover='this.onmouseover = null;
          veil.hidden = false; setTimeout(() => veil.hidden = true, 500)'>Go</button>
        <div id=veil hidden style='position:fixed; inset:0' onclick='document.title += `veil`'></div>";
    Stage::page(page).await.titled(&[GO], "button").await;
}

#[tokio::test]
async fn click_scrolls_out_from_under_a_sticky_header_despite_smooth_scrolling() {
    let page = "<style>html { scroll-behavior: smooth } button { display: block; margin: 2000px 0 }
        </style><header style='position:sticky; top:0; height:60vh; background:white'></header>
        <button onclick='document.title += `a`'>First</button>
        <button onclick='document.title += `b`'>Second</button>";
    let steps = ["click: { text: Second }", "click: { text: First }"];
    Stage::page(page).await.titled(&steps, "ba").await;
}

#[tokio::test]
async fn click_reaches_into_a_scrolled_box_and_onto_a_wrapped_link() {
    let page = "<div style='height:80px; overflow:auto'><div style='height:900px'></div>
          <button onclick='document.title += `box`'>Go</button></div>
        <p style='width:20ch; font:16px/3 monospace'>aaaaaaaaaaaaaaaa
          <a href='#' onclick='document.title += ` link`'>bb cc</a> dddddddddddddddd</p>";
    Stage::page(page).await.titled(&[GO, "click: { role: link }"], "box link").await;
}

#[tokio::test]
async fn target_that_never_gets_ready_is_drift_and_says_why() {
    for (page, why) in [
        ("<button hidden>Go</button>", "hidden"),
        ("<fieldset disabled><button>Go</button></fieldset>", "disabled"),
        ("<div role=button aria-disabled=true>Go</div>", "disabled"),
        ("<button>Go</button><button>Go</button>", "2 "),
        (
            "<button>Go</button><div role=dialog aria-label=Cookies style='position:fixed; inset:0'>",
            "Cookies",
        ),
    ] {
        Stage::page(page).await.run(&[GO_BRIEFLY]).await.failed("drift").at_step(2).says(why);
    }
}

#[tokio::test]
async fn nothing_lands_after_a_timeout() {
    // The clean-up frees the button and then gives a stray click time to land.
    let page = "<button id=go disabled onclick='fetch(`/clicked`)'>Go</button>
        <button onclick='go.disabled = false; setTimeout(() => fetch(`/waited`)
          .then(() => this.textContent = `Done`), 1000)'>Free</button>";
    let stage = Stage::page(page).await;
    let steps = list(&["open: $URL/", GO_BRIEFLY]);
    let finally = list(&["click: { text: Free }", "wait: { text: Done }"]);
    stage.run_file("", &format!("steps:\n{steps}finally:\n{finally}")).await.failed("drift");
    assert_eq!((stage.count("GET /waited"), stage.count("GET /clicked")), (1, 0));
}

#[tokio::test]
async fn nothing_lands_when_a_busy_page_wakes_after_the_timeout() {
    // Scrolling to the button sets off a script that outlasts the step, and then uncovers it.
    let page = "<button style='margin-top:3000px' onclick='document.title += `clicked`'>Go</button>
        <div id=veil style='position:fixed; inset:0'></div><script>onscroll = () => {
          onscroll = null; for (const end = Date.now() + 4000; Date.now() < end;);
          veil.remove(); setTimeout(() => document.title += 'woke', 500) }</script>";
    let steps = ["click: { text: Go }, optional: true, timeout: 2s"];
    Stage::page(page).await.titled(&steps, "woke").await;
}

#[tokio::test]
async fn hover_opens_a_menu() {
    let page = "<style>a { display: none } nav:hover a { display: block }</style>
        <nav><span>Account</span><a href='#' onclick='document.title = `out`'>Sign out</a></nav>";
    let steps = ["hover: { text: Account }", "click: { text: Sign out }"];
    Stage::page(page).await.titled(&steps, "out").await;
}

#[tokio::test]
async fn drag_moves_a_slider_that_listens_only_to_the_mouse() {
    let page = "<div id=knob style='width:20px; height:20px; background:red'></div><script>
        let from, moved;
        knob.onmousedown = e => from = e.clientX;
        onmousemove = e => { if (e.buttons == 1) moved = e.clientX - from };
        onmouseup = () => document.title = `moved ${moved}`</script>";
    let steps = ["drag: { from: { css: '#knob' }, by: [120, 0] }"];
    Stage::page(page).await.titled(&steps, "moved 120").await;
}

#[tokio::test]
async fn range_input_is_dragged_and_filled() {
    let page = "<input type=range aria-label=Volume onchange='document.title += ` ${value}`'>";
    let steps =
        ["drag: { from: { role: slider }, by: [300, 0] }", "fill: { label: Volume, value: 30 }"];
    Stage::page(page).await.titled(&steps, "100 30").await;
}

#[tokio::test]
async fn html5_drag_carries_its_data() {
    let page = "<p draggable=true ondragstart='event.dataTransfer.setData(`text/plain`, `card`)'>Card</p>
        <p style='margin-top:200px' ondragover='return false'
          ondrop='document.title += event.dataTransfer.getData(`text/plain`); return false'>Done</p>";
    let steps = ["drag: { from: { text: Card }, to: { text: Done } }"];
    Stage::page(page).await.titled(&steps, "card").await;
}

#[tokio::test]
async fn scroll_goes_by_a_distance_or_to_a_target() {
    let page = "<div style='height:5000px'></div><p id=end>End</p><script>
        new IntersectionObserver(([seen]) => { if (seen.isIntersecting) document.title = 'end' })
          .observe(end);
        onscroll = () => { if (scrollY == 300) document.title = 'at 300' }</script>";
    let stage = Stage::page(page).await;
    stage.titled(&["scroll: { by: [0, 300] }"], "at 300").await;
    stage.titled(&["scroll: { text: End }"], "end").await;
}

#[tokio::test]
async fn page_that_overwrites_built_ins_is_driven_all_the_same() {
    let page = "<label>Name <input id=field></label>
        <button onclick='document.title = field.value'>Go</button><script>
        const broken = () => { throw 'overwritten' };
        for (const { prototype } of [Array, String, Element, Document, Map, Set, Promise, RegExp])
          for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))
            .filter(() => true)) if (typeof value == 'function') setTimeout(() => prototype[name] = broken);
        JSON.stringify = JSON.parse = getComputedStyle = requestAnimationFrame = broken;
        setTimeout(() => { Promise = MutationObserver = setTimeout = eval = Array = undefined });
        </script>";
    let steps = ["fill: { label: Name, value: Ada }", GO, "read: { role: button, into: label }"];
    Stage::page(page).await.titled(&steps, "Ada").await;
}

#[tokio::test]
async fn page_of_20_000_elements_is_searched_by_role_and_text() {
    let row = |n| format!("<tr><td>Item {n}<td><b>{n}</b><td><button value={n}>Add</button>");
    let rows: String = (1..=4000).map(row).collect();
    let page =
        format!("<table onclick='document.title += event.target.value ?? `!`'>{rows}</table>");
    let steps = [
        "click: { role: button, name: Add, within: { role: row, has_text: Item 3999 } }",
        "click: { text: Item 2500 }",
        "click: { role: cell, name: Item 4000 }",
    ];
    Stage::page(&page).await.titled(&steps, "3999!!").await;
}

#[tokio::test]
async fn optional_step_is_taken_when_its_target_comes_late_and_skipped_when_it_never_does() {
    let page = "<button id=b hidden onclick='document.title = `declined`'>No thanks</button>
        <script>setTimeout(() => b.hidden = false, 800)</script>";
    let steps =
        ["click: { text: No thanks }, optional: true", "click: { text: Absent }, optional: true"];
    Stage::page(page).await.titled(&steps, "declined").await;
}

#[tokio::test]
async fn unless_skips_a_step_only_when_its_target_shows() {
    let page = "<p id=p></p><button onclick='document.title += `x`'>Go</button>
        <script>setTimeout(() => p.textContent = 'Signed in', 500)</script>";
    let steps = [
        "click: { text: Go }, unless: { text: Signed in }",
        "click: { text: Go }, unless: { text: Absent }, id: second",
    ];
    Stage::page(page).await.titled(&steps, "x").await;
}

#[tokio::test]
async fn failure_names_the_step_what_was_expected_and_what_was_there_with_a_screenshot() {
    let stage = Stage::page("<button disabled>Go</button>").await;
    let run = stage.run(&[GO_BRIEFLY]).await;
    let report = &run.failed("drift").at_step(2).json;
    assert_eq!(report["step"]["file"], "skills/test/steps.yaml");
    assert_eq!(report["step"]["line"], 3);
    assert!(report["expected"].as_str().unwrap().contains("Go"), "{run}");
    assert!(report["actual"].as_str().unwrap().contains("disabled"), "{run}");
    assert!(std::fs::read(stage.file(&report["screenshot"])).unwrap().starts_with(b"\x89PNG"));
    assert!(stage.trace(&run).contains("disabled"));

    let ran = stage.workspace.cli(&["run", "test"]).await;
    let text = ran.stdout + &ran.stderr;
    for part in ["skills/test/steps.yaml:3", "expected", "actual", "disabled", ".png"] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[tokio::test]
async fn button_that_pulses_or_bobs_for_ever_is_clicked() {
    let page = "<style>button { margin: 40px; padding: 20px } @keyframes a { to { scale: 1.1 } } @keyframes b { to { translate: 0 -8px } }</style>
        <button style='animation: a .6s infinite alternate' onclick='document.title += 1'>One</button>
        <button style='animation: b .6s linear infinite alternate' onclick='document.title += 2'>Two</button>";
    Stage::page(page).await.titled(&["click: { text: One }", "click: { text: Two }"], "12").await;
}

#[tokio::test]
async fn button_that_grows_slowly_is_clicked_before_that_ends() {
    let page = "<style>@keyframes grow { to { scale: 1.1 } }</style>
        <button style='margin: 40px; animation: grow 60s' onclick='document.title = `Done`'>Go</button>";
    Stage::page(page).await.titled(&[GO], "Done").await;
}
