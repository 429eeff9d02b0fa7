//! What a read waits for, and what it learns not to wait for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::routing::{any, get};
use futures::StreamExt;
use serde_json::Value;

use super::stage::{Stage, late, pages, text};

const PRICE: &str = "read: { css: '#price', into: price }";
const CLOCK: &str =
    "<time id=clock></time><script>setInterval(() => clock.textContent = Date.now(), 200)</script>";

/// Of the first read.
async fn fingerprint(stage: &Stage) -> Value {
    let rows = stage.workspace.rows("SELECT data FROM fingerprints").await;
    let mut all = rows.iter().map(|row| serde_json::from_str::<Value>(row).unwrap());
    all.find(|fingerprint| fingerprint.get("unrelated").is_some()).expect("a read's fingerprint")
}

#[tokio::test]
async fn value_is_waited_for_however_it_comes_in_the_first_run_and_the_next() {
    let chat = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket: WebSocket| {
            for message in ["0", "42"] {
                let _ = socket.send(message.into()).await;
                tokio::time::sleep(Duration::from_millis(600)).await;
            }
            while socket.recv().await.is_some() {}
        })
    };
    for script in [
        "fetch('$OTHER/price').then(answer => answer.text()).then(show)",
        "new Worker('/worker.js').onmessage = ({ data }) => show(data)",
        "new WebSocket('ws://127.0.0.1:$PORT/live').onmessage = ({ data }) => show(data)",
        "setInterval(() => fetch('/price').then(answer => answer.text()).then(show), 900)",
        "document.head.append(Object.assign(document.createElement('script'), { src: '$OTHER/price.js' }))",
    ] {
        let page = format!(
            "{CLOCK}<b id=price>0</b><script>show = text => price.textContent = text; {script}</script>"
        );
        let site = pages(&[("/", &page)])
            .route("/price", late(400, "text/plain", "42"))
            .route("/price.js", late(400, "text/javascript", "show(42)"))
            .route(
                "/worker.js",
                late(
                    0,
                    "text/javascript",
                    "fetch('/price').then(it => it.text()).then(postMessage)",
                ),
            )
            .route("/live", any(chat));
        let stage = Stage::serve(site).await;
        stage.run(&[PRICE]).await.gave("price", "42");
        stage.again(&[]).await.gave("price", "42");
    }
}

#[tokio::test]
async fn green_run_learns_what_ticks_and_that_the_value_owes_it_nothing() {
    let page = format!(
        "{CLOCK}<b id=price>42</b><i id=news></i><script>
        (function tick() {{ clock.title = Date.now(); setTimeout(tick, 300 + Math.random() * 50) }})();
        setInterval(() => fetch('/news').then(answer => answer.text()).then(text => news.textContent = text), 700);
        let left = 3; const countdown = setInterval(() => --left || clearInterval(countdown), 100);
        fetch('/held')</script>"
    );
    let site = pages(&[("/", &page)])
        .route("/news", get("None"))
        .route("/held", get(std::future::pending::<()>));
    let stage = Stage::serve(site).await;
    stage.run(&[PRICE]).await.gave("price", "42");
    let green = fingerprint(&stage).await;
    assert_eq!(green["unrelated"].as_array().unwrap().len(), 4, "{green:#}");
    let rows = stage.workspace.rows("SELECT data FROM fingerprints").await.concat();
    assert!(rows.contains("\"request:"), "{rows}");
    let timers = |key: &str| {
        let signs = green["habits"][key].as_array().unwrap().iter();
        signs.filter(|sign| !sign.as_str().unwrap().starts_with("request:")).count()
    };
    assert_eq!((timers("ticks"), timers("polls")), (3, 1), "{green:#}");
}

#[tokio::test]
async fn value_from_an_answers_handler_owes_a_socket_only_the_request_that_it_made() {
    let greet = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket: WebSocket| {
            let _ = socket.send("Hello".into()).await;
            while socket.recv().await.is_some() {}
        })
    };
    for script in [
        "const ask = new XMLHttpRequest; ask.open('GET', '/price.js'); ask.send();
        ask.onload = () => { new XMLHttpRequest().open('GET', '/next'); show() }",
        "document.head.append(Object.assign(document.createElement('script'), { src: '/price.js', onload: show }))",
    ] {
        // While the page is blocked, the greeting and the answer queue up together.
        for (event, is_owed) in [("onopen", false), ("onmessage", true)] {
            let page = format!(
                "<b id=price>0</b><script>show = () => price.textContent = 42;
                block = (ms) => {{ for (const end = Date.now() + ms; Date.now() < end; ); }};
                new WebSocket('ws://127.0.0.1:$PORT/live').{event} = () => {{
                block(50); {script}; block(400) }}</script>"
            );
            let site = pages(&[("/", &page)])
                .route("/price.js", late(100, "text/javascript", ""))
                .route("/live", any(greet));
            let stage = Stage::serve(site).await;
            stage.run(&[PRICE]).await.gave("price", "42");
            let rows = stage.workspace.rows("SELECT data FROM fingerprints").await;
            let unrelated = |row: &String| row.parse::<Value>().unwrap()["unrelated"].to_string();
            let is_unrelated = rows.iter().any(|row| unrelated(row).contains("socket"));
            assert_eq!(is_unrelated, !is_owed, "{event}: {script}");
        }
    }
}

#[tokio::test]
async fn value_owes_an_animation_only_the_request_that_it_made() {
    for (start, is_owed) in [
        ("slide(); scheduler.postTask(() => { block(3); load() }, { delay: 60 })", false),
        ("slide(load)", true),
    ] {
        let page = format!(
            "<b id=price>0</b><hr id=bar><button onclick='slide()'>Fold</button><script>
            block = (ms) => {{ for (const end = Date.now() + ms; Date.now() < end; ); }};
            load = async () => price.textContent = await (await fetch('/price')).text();
            slide = (done, left = 10) => {{ const timer = setInterval(() => {{
                bar.style.width = --left + 'px'; if (!left) {{ clearInterval(timer); done?.() }} }}, 13) }};
            {start}</script>"
        );
        let site = pages(&[("/", &page)]).route("/price", late(300, "text/plain", "42"));
        let stage = Stage::serve(site).await;
        let steps = ["wait: { text: '42' }", "click: { role: button, name: Fold }", PRICE];
        stage.run(&steps).await.gave("price", "42");
        let rows = stage.workspace.rows("SELECT data FROM fingerprints").await;
        let unrelated = |row: &String| row.parse::<Value>().unwrap()["unrelated"].to_string();
        let is_unrelated = rows.iter().any(|row| unrelated(row).contains("interval"));
        assert_eq!(is_unrelated, !is_owed, "{start}");
    }
}

#[tokio::test]
async fn transition_is_waited_for_again_if_it_moved_the_value_or_a_script_hears_its_end() {
    for (moved, is_unrelated) in [("bar", true), ("box", false)] {
        let page = format!(
            "<style>hr, p {{ transition: translate 1s }}</style><p id=box><b id=price>42</b></p><hr id=bar>
            <button onclick='{moved}.style.translate = `9px`'>Fold</button><script src=/flaw.js></script>"
        );
        let is_flawed = Arc::new(AtomicBool::new(false));
        let flag = is_flawed.clone();
        let flaw = async move || match flag.load(Ordering::SeqCst) {
            true => "addEventListener('transitionend', () => price.textContent = 0)",
            false => "",
        };
        let stage = Stage::serve(pages(&[("/", &page)]).route("/flaw.js", get(flaw))).await;
        let steps = ["click: { role: button, name: Fold }", PRICE];
        stage.run(&steps).await.gave("price", "42");
        let rows = stage.workspace.rows("SELECT data FROM fingerprints").await;
        assert_eq!(rows.iter().any(|row| row.contains(r#""motion""#)), is_unrelated, "{page}");
        is_flawed.store(true, Ordering::SeqCst);
        stage.run(&steps).await.gave("price", "0");
    }
}

#[tokio::test]
async fn poll_that_is_known_still_gets_its_turn_to_show_an_error() {
    let is_down = Arc::new(AtomicBool::new(false));
    let flag = is_down.clone();
    let health = get(async move || if flag.load(Ordering::SeqCst) { "Queue is down" } else { "" });
    let page = "<h1>Jobs</h1><p id=note></p><script>
        setInterval(async () => note.textContent = await (await fetch('/health')).text(), 1200)</script>";
    let stage = Stage::serve(pages(&[("/", page)]).route("/health", health)).await;
    let stage = stage.settings("limits: { step: 5s }");
    stage.run_with(&text(&["lacks: is down"]), &[]).await.passed();
    is_down.store(true, Ordering::SeqCst);
    stage.again(&[]).await.failed("wrong_result");
}

#[tokio::test]
async fn third_partys_script_that_never_comes_is_no_outage() {
    let site = [
        ("/", "<script defer src=$OTHER/never></script><a href=/next>On</a>"),
        ("/next", "<title>There</title><p>Text</p><script src=$OTHER/never></script>"),
    ];
    let stage = Stage::serve(pages(&site).route("/never", get(std::future::pending::<()>))).await;
    stage.titled(&["click: { text: 'On' }"], "There").await;
}

#[tokio::test]
async fn third_partys_script_that_never_comes_is_learned_to_be_endless() {
    let site = pages(&[("/", "<p id=price>42</p><script async src=$OTHER/never></script>")]);
    let stage = Stage::serve(site.route("/never", get(std::future::pending::<()>))).await;
    let stage = stage.settings("limits: { step: 20s }");
    stage.run(&[PRICE]).await.gave("price", "42");
    let rows = stage.workspace.rows("SELECT data FROM fingerprints").await;
    assert!(rows.concat().contains("\"request:"), "{rows:?}");
}

#[tokio::test]
async fn figure_that_counts_up_frame_by_frame_is_read_at_its_end() {
    let page = "<p id=price>0</p><script>const began = performance.now();
        (function count() {
            const done = Math.min(1, (performance.now() - began) / 1200);
            if (price.textContent != Math.floor(done * 4)) price.textContent = Math.floor(done * 4);
            if (done < 1) requestAnimationFrame(count);
        })()</script>";
    let stage = Stage::page(page).await;
    stage.run(&[PRICE]).await.gave("price", "4");
    stage.again(&[]).await.gave("price", "4");
}

#[tokio::test]
async fn socket_that_is_known_is_still_listened_to_for_an_error() {
    let is_down = Arc::new(AtomicBool::new(false));
    let flag = is_down.clone();
    let feed = async move |upgrade: WebSocketUpgrade| {
        let news = if flag.load(Ordering::SeqCst) { "Feed is down" } else { "" };
        upgrade.on_upgrade(async move |mut socket: WebSocket| {
            for message in ["", news] {
                let _ = socket.send(message.into()).await;
                tokio::time::sleep(Duration::from_millis(600)).await;
            }
            while socket.recv().await.is_some() {}
        })
    };
    let page = "<h1>Live</h1><p id=note></p><script>
        new WebSocket('ws://127.0.0.1:$PORT/live').onmessage = ({ data }) => note.textContent = data</script>";
    let stage = Stage::serve(pages(&[("/", page)]).route("/live", any(feed))).await;
    let stage = stage.settings("limits: { step: 5s }");
    stage.run_with(&text(&["lacks: is down"]), &[]).await.passed();
    is_down.store(true, Ordering::SeqCst);
    stage.again(&[]).await.failed("wrong_result");
}

#[tokio::test]
async fn read_waits_for_a_body_that_comes_in_parts() {
    for content_type in ["text/plain", "text/event-stream"] {
        let parts = async move || {
            let late = async |(pause, part): (u64, &'static str)| {
                tokio::time::sleep(Duration::from_millis(pause)).await;
                Ok::<_, std::io::Error>(part)
            };
            let parts = futures::stream::iter([(0, "It "), (1500, "is 42")]).then(late);
            let headers = [("content-type", content_type), ("x-content-type-options", "nosniff")];
            (headers, Body::from_stream(parts))
        };
        let page = "<p id=answer>None</p><button onclick='fetch(`/ask`).then(it => it.text()).then(it => answer.textContent = it)'>Ask</button>";
        let stage = Stage::serve(pages(&[("/", page)]).route("/ask", get(parts))).await;
        let steps = ["click: { text: Ask }", "read: { css: p, into: answer }"];
        stage.run(&steps).await.gave("answer", "It is 42");
        stage.again(&[]).await.gave("answer", "It is 42");
    }
}

#[tokio::test]
async fn read_waits_for_content_that_is_swapped_after_fading_out() {
    let page = "<p id=count>0</p><button onclick='count.animate({ opacity: [1, 0] }, 400).onfinish = () => count.textContent = 3'>Go</button>";
    let stage = Stage::page(page).await;
    stage.run(&["click: { text: Go }", "read: { css: p, into: count }"]).await.gave("count", "3");
    stage.again(&[]).await.gave("count", "3");
}

#[tokio::test]
async fn read_waits_for_what_a_workers_socket_brings() {
    let feed = async |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async |mut socket: WebSocket| {
            tokio::time::sleep(Duration::from_millis(600)).await;
            let _ = socket.send("42".into()).await;
            while socket.recv().await.is_some() {}
        })
    };
    let page = "<p id=price>0</p><script>new Worker('/feed.js').onmessage = ({ data }) => price.textContent = data</script>";
    let worker =
        "new WebSocket(`ws://${location.host}/live`).onmessage = ({ data }) => postMessage(data)";
    let site = pages(&[("/", page)]).route("/feed.js", late(0, "text/javascript", worker));
    let stage = Stage::serve(site.route("/live", any(feed))).await;
    stage.run(&["read: { css: p, into: price }"]).await.gave("price", "42");
    stage.again(&[]).await.gave("price", "42");
}

#[tokio::test]
async fn page_that_draws_in_many_tasks_has_not_settled_between_them() {
    let page = "<h1>Orders</h1><script>
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data: left }) => {
            for (const end = performance.now() + 5; performance.now() < end; );
            left ? port2.postMessage(left - 1) : document.body.append('Could not load');
        };
        onload = () => port2.postMessage(30)</script>";
    let stage = Stage::page(page).await.impatient();
    stage.run_with(&text(&["lacks: Could not"]), &[]).await.failed("wrong_result");
}

#[tokio::test]
async fn chain_of_calls_to_another_domain_is_waited_for() {
    let page = "<b id=price>0</b><script>fetch('$OTHER/token').then(() => fetch('$OTHER/price'))
        .then(answer => answer.text()).then(text => price.textContent = text)</script>";
    let site = pages(&[("/", page)])
        .route("/token", late(3300, "text/plain", "token"))
        .route("/price", late(2000, "text/plain", "42"));
    Stage::serve(site).await.run(&[PRICE]).await.gave("price", "42");
}

#[tokio::test]
async fn job_that_a_click_polls_for_is_waited_for_though_it_was_quick_in_the_green_run() {
    let page = "<b id=price>0</b><script>let turn = 0;
        isDone = async () => { const turns = await (await fetch('/turns')).text();
            return turn++ >= turns && (price.textContent = turns > 0 ? 'Failed' : 42) };
        poll = async () => await isDone() || setTimeout(poll, 600)</script>
        <button onclick='poll()'>Run</button>
        <button onclick='const id = setInterval(async () => await isDone() && clearInterval(id), 600)'>Export</button>";
    let is_slow = Arc::new(AtomicBool::new(false));
    let slow = is_slow.clone();
    let turns = get(async move || if slow.load(Ordering::SeqCst) { "6" } else { "0" });
    let stage = Stage::serve(pages(&[("/", page)]).route("/turns", turns)).await;
    stage.run(&["click: { text: Run }", PRICE]).await.gave("price", "42");
    is_slow.store(true, Ordering::SeqCst);
    stage.again(&[]).await.gave("price", "Failed");
    is_slow.store(false, Ordering::SeqCst);
    stage.run_with(&text(&["lacks: Failed"]), &["click: { text: Export }"]).await.passed();
    is_slow.store(true, Ordering::SeqCst);
    stage.again(&[]).await.failed("wrong_result");
}

#[tokio::test]
async fn value_that_says_it_is_under_way_is_waited_out_unless_it_is_wanted_or_goes() {
    let page = format!(
        "{CLOCK}<b id=price>Calculating…</b><i id=note>Leaving…</i>
        <script>setTimeout(() => {{ price.textContent = 42; note.remove() }}, 5000)</script>"
    );
    let stage = async || Stage::page(&page).await;
    stage().await.run(&[PRICE]).await.gave("price", "42");
    let record = "read: { css: body, fields: { price: { css: b } }, into: offer }";
    stage().await.run(&[record]).await.gave("offer", serde_json::json!({ "price": "42" }));
    stage().await.run(&["read: { css: i, into: note }"]).await.gave("note", "Leaving…");
    let expect = "expect: [{ output: price, contains: Calculating }]";
    stage().await.run_with(expect, &[PRICE]).await.passed();
}

#[tokio::test]
async fn answer_that_is_typed_out_is_read_whole_in_later_runs_too() {
    let page = "<b id=price></b><button onclick='const id = setInterval(() =>
        (price.textContent += `x`).length == 6 && clearInterval(id), 500)'>Ask</button>";
    let stage = Stage::page(page).await;
    stage.run(&["click: { text: Ask }", PRICE]).await.gave("price", "xxxxxx");
    stage.again(&[]).await.gave("price", "xxxxxx");
}

#[tokio::test]
async fn page_is_not_taken_for_settled_between_the_turns_of_a_quick_poll() {
    let page = "<b id=price>0</b><script>(async () => { for (let left = 12; left--; ) {
        await new Promise(resume => setTimeout(resume, 20)); await fetch('/job?' + left) }
        price.textContent = 42 })()</script>";
    let stage = Stage::serve(pages(&[("/", page)]).route("/job", get("Running"))).await;
    stage.run(&[PRICE]).await.gave("price", "42");
}
