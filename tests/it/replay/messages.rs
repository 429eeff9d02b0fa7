//! What shows only for a moment.

use super::stage::{Stage, late, pages, text};

const SEND: &str = "click: { role: button, name: Send }";

/// The click's step ends only after the message has gone.
async fn flashing(markup: &str) -> Stage {
    let page = format!(
        "<h1>Inbox</h1><time id=clock></time><button onclick='send()'>Send</button>{markup}<script>
        setInterval(() => clock.textContent = Date.now(), 300);
        const send = () => {{ fetch('/slow', {{ method: 'POST' }}); show(); setTimeout(hide, 800) }}</script>"
    );
    Stage::serve(pages(&[("/", &page)]).route("/slow", late(2000, "text/plain", ""))).await
}

#[tokio::test]
async fn message_that_has_gone_counts_for_checks_and_reads() {
    for markup in [
        "<p role=status id=note></p><script>show = () => note.textContent = 'Mail queued'; hide = () => note.textContent = ''</script>",
        "<script>show = () => document.body.insertAdjacentHTML('beforeend', '<p id=note>Mail queued'); hide = () => note.remove()</script>",
        "<p id=note style='opacity: 0'>Mail queued<script>show = () => note.style.opacity = 1; hide = () => note.style.opacity = 0</script>",
    ] {
        let stage = flashing(markup).await;
        let steps = [SEND, "read: { css: '#note', into: note }"];
        let run = stage.run_with(&text(&["contains: queued", "lacks: failed"]), &steps).await;
        run.gave("note", "Mail queued");
        let run = stage.impatient().run_with(&text(&["lacks: queued"]), &[SEND]).await;
        run.failed("wrong_result").says("Mail queued");
    }
}

#[tokio::test]
async fn message_on_the_page_that_a_form_leads_to_counts() {
    let site = [
        ("/", "<form action=/next method=post><button>Send</button></form>"),
        (
            "/next",
            "<h1>Inbox</h1><p id=flash>Mail bounced</p><script>setTimeout(() => flash.remove(), 900)</script>",
        ),
    ];
    let stage = Stage::pages(&site).await.impatient();
    stage.run_with(&text(&["lacks: bounced"]), &[SEND]).await.failed("wrong_result");
}

#[tokio::test]
async fn placeholders_and_messages_of_earlier_steps_do_not_count() {
    let page = "<p id=empty>No mail yet</p><p id=tip></p><p id=wait></p><p id=list></p>
        <button onclick='tip.textContent = `Address missing`; setTimeout(() => tip.textContent = ``, 400)'>Check</button>
        <button onclick='send()'>Send</button><script>
        async function send() {
            wait.textContent = 'Loading';
            await fetch('/slow');
            list.textContent = 'Sorting';
            setTimeout(() => { wait.textContent = ''; empty.remove() }, 200);
            setTimeout(() => list.textContent = 'One mail', 900);
        }</script>";
    let stage =
        Stage::serve(pages(&[("/", page)]).route("/slow", late(700, "text/plain", ""))).await;
    let absent = ["lacks: No mail", "lacks: Loading", "lacks: Sorting", "lacks: missing"];
    let steps = ["click: { text: Check }", "wait: 700ms", SEND];
    stage.run_with(&text(&absent), &steps).await.passed();
}

#[tokio::test]
async fn value_that_an_action_took_away_is_not_read() {
    let page = "<p id=total>$10</p><button onclick='fetch(`/slow`); setTimeout(() => total.remove(), 400)'>Send</button>";
    let stage =
        Stage::serve(pages(&[("/", page)]).route("/slow", late(1500, "text/plain", ""))).await;
    stage.run(&[SEND, "read: { css: p, into: total }, timeout: 1s"]).await.failed("drift");
}

#[tokio::test]
async fn content_that_vanished_is_no_message() {
    let page = "<main id=app><p id=sum>$10</p><ul id=rows></ul><p id=wait>Loading</p></main>
        <button onclick='rows.innerHTML = `<li>New mail`; setTimeout(() => rows.innerHTML = ``, 700)'>Send</button>
        <script>setTimeout(() => { wait.remove(); if (location.search) app.innerHTML = '' }, 600)</script>";
    let stage = Stage::page(page).await.impatient();
    stage.run_with(&text(&["lacks: Loading"]), &[]).await.passed();
    let checks = text(&["contains: New mail", "lacks: Oops"]);
    stage.run_with(&checks, &[SEND]).await.failed("wrong_result");
    let crashed = ["open: $URL/?crash", "read: { css: '#sum', into: sum }"];
    stage.run(&crashed).await.failed("drift");
}

#[tokio::test]
async fn error_counts_though_another_message_page_or_step_follows_it() {
    for (role, then, steps) in [
        ("status", "note.textContent = `Draft kept`", &[SEND][..]),
        ("alert", "location = `/?next`", &[SEND]),
        ("alert", "note.textContent = ``", &[SEND, "click: { text: Close }"]),
    ] {
        let page = format!(
            "<p role={role} id=note></p><button onclick=''>Close</button>
            <button onclick='fetch(`/`, {{ method: `POST` }}).then(() => {{ note.textContent = `Not sent`; setTimeout(() => {then}, 1900) }})'>Send</button>"
        );
        let run =
            Stage::page(&page).await.impatient().run_with(&text(&["lacks: Not sent"]), steps).await;
        run.failed("wrong_result");
    }
}

#[tokio::test]
async fn toast_that_a_web_component_draws_counts() {
    let stage = flashing(
        "<div id=host></div><script>const root = host.attachShadow({ mode: 'open' });
        show = () => root.innerHTML = '<p role=alert style=\"position: fixed; top: 0\">Mail bounced';
        hide = () => root.innerHTML = ''</script>",
    )
    .await;
    stage.impatient().run_with(&text(&["lacks: bounced"]), &[SEND]).await.failed("wrong_result");
}

#[tokio::test]
async fn toast_that_tells_of_an_answer_and_runs_out_is_no_placeholder() {
    for (message, meanwhile) in [("Mail bounced…", ""), ("Mail bounced", "fetch('/slow');")] {
        let page = format!(
            "<button onclick='send()'>Send</button><p class=toast id=note></p><script>
            async function send() {{
                await fetch('/quick');
                note.textContent = '{message}'; {meanwhile}
                setTimeout(() => note.textContent = '', 1000);
            }}</script>"
        );
        let site = pages(&[("/", &page)]).route("/quick", late(100, "text/plain", ""));
        let stage = Stage::serve(site.route("/slow", late(900, "text/plain", ""))).await;
        let run = stage.impatient().run_with(&text(&["lacks: bounced"]), &[SEND]).await;
        run.failed("wrong_result").says(message);
    }
}

#[tokio::test]
async fn toast_that_comes_again_in_the_same_words_counts() {
    let page = "<button onclick='send()'>Send</button><div aria-live=polite id=notes></div><script>
        function send() {
            const note = notes.appendChild(document.createElement('p'));
            note.textContent = 'Mail bounced';
            setTimeout(() => note.remove(), 1500);
        }</script>";
    let stage = Stage::page(page).await;
    stage.run_with(&text(&["contains: bounced"]), &[SEND, SEND, "wait: 2s"]).await.passed();
}

#[tokio::test]
async fn toast_before_a_redirect_can_be_read() {
    let page = "<p class=toast id=note></p><button onclick='
        note.textContent = `Mail queued`; setTimeout(() => location = `/next`, 1200)'>Send</button>";
    let stage = Stage::pages(&[("/", page), ("/next", "<h1>Inbox</h1>")]).await;
    stage.run(&[SEND, "read: { css: .toast, into: note }"]).await.gave("note", "Mail queued");
}

#[tokio::test]
async fn error_that_runs_out_on_a_new_page_counts_but_a_loading_screen_does_not() {
    let runs_out = |style: &str, said: &str| {
        format!(
            "<h1>Profile</h1><p id=note style='{style}'>{said}</p><script>setTimeout(() => note.remove(), 1500)</script>"
        )
    };
    let toast = Stage::page(&runs_out("position: fixed; top: 0", "Could not save")).await;
    toast.impatient().run_with(&text(&["lacks: Could not"]), &[]).await.failed("wrong_result");
    let screen = runs_out("position: fixed; inset: 0; margin: 0; background: white", "Please wait");
    Stage::page(&screen).await.run_with(&text(&["lacks: Please wait"]), &[]).await.passed();
}

#[tokio::test]
async fn message_counts_in_a_lone_article_and_in_the_browsers_own_alert() {
    for markup in [
        "<article><p id=note></article><script>show = () => note.textContent = 'Mail queued'; hide = () => note.remove()</script>",
        "<script>show = () => alert('Mail queued'); hide = () => {}</script>",
    ] {
        let stage = flashing(markup).await;
        stage.run_with(&text(&["contains: queued"]), &[SEND]).await.passed();
        stage.impatient().run_with(&text(&["lacks: queued"]), &[SEND]).await.failed("wrong_result");
    }
}

#[tokio::test]
async fn check_that_tries_again_does_not_outlast_an_error() {
    let form = "<form action=/next method=post><button>Send</button></form>";
    let next = "<h1>Inbox</h1><ul><li id=note>Mail bounced</ul><script>setTimeout(() => note.remove(), 3000)</script>";
    let stage =
        Stage::pages(&[("/", form), ("/next", next)]).await.settings("limits: { step: 5s }");
    stage.run_with(&text(&["lacks: bounced"]), &[SEND]).await.failed("wrong_result");
}

#[tokio::test]
async fn wait_takes_a_notification_that_has_gone_but_no_other_text() {
    for (role, then, counts) in
        [("status", "", true), ("none", "", false), ("status", "Not sent", false)]
    {
        let markup = format!(
            "<p role={role} id=note></p><script>show = () => note.textContent = 'Mail queued'; hide = () => note.textContent = '{then}'</script>"
        );
        let steps = [SEND, "wait: { text: Mail queued }, timeout: 1s"];
        let run = flashing(&markup).await.run(&steps).await;
        if counts {
            run.passed()
        } else {
            run.failed("drift")
        };
    }
}

#[tokio::test]
async fn toast_of_a_page_that_has_just_loaded_counts_whatever_times_it() {
    let page = "<h1>Inbox</h1><p id=note style='position: fixed; top: 0'>Mail bounced</p><script>
        const began = performance.now(), tick = now => now - began < 1500 ? requestAnimationFrame(tick) : note.remove();
        tick(began)</script>";
    let stage = Stage::page(page).await.impatient();
    stage.run_with(&text(&["lacks: bounced"]), &[]).await.failed("wrong_result");
}

#[tokio::test]
async fn answer_that_gives_way_with_no_news_fails_a_lacks_check() {
    let form = "<form action=/next method=post><button>Send</button></form>";
    let script = |then: &str| {
        format!(
            "<p id=note>Draft</p><button onclick='send()'>Send</button><script>
            const tell = (text) => note.textContent = text;
            async function send() {{ await fetch('/next', {{ method: 'POST' }}); tell('Mail pending'); setTimeout(async () => {{ {then} }}, 2500) }}</script>"
        )
    };
    let next = "<meta http-equiv=refresh content='2;url=/inbox'><h1>Mail pending</h1>";
    for (start, is_a_state) in [
        (form.to_owned(), false),
        (script("tell('Last saved at noon')"), false),
        (script("location = '/inbox'"), false),
        (script("await fetch('/inbox'); tell('Mail sent')"), true),
    ] {
        let stage = Stage::pages(&[("/", &start), ("/next", next), ("/inbox", "Inbox")]).await;
        let run = stage.run_with(&text(&["lacks: pending"]), &[SEND]).await;
        _ = if is_a_state { run.passed() } else { run.failed("wrong_result").says("Mail pending") };
    }
}

#[tokio::test]
async fn toast_that_has_gone_counts_across_its_lines_and_for_a_list() {
    let stage = flashing(
        "<script>show = () => document.body.insertAdjacentHTML('beforeend', '<div class=toast role=alert id=note><h4>Mail</h4><p>not sent</div>');
        hide = () => note.remove()</script>",
    )
    .await
    .impatient();
    stage.run_with(&text(&["lacks: Mail not sent"]), &[SEND]).await.failed("wrong_result");
    let run = stage.run(&[SEND, "read: { css: .toast p, all: true, into: notes }"]).await;
    run.gave("notes", ["not sent"]);
}

#[tokio::test]
async fn row_that_a_debounced_request_takes_back_was_never_the_result() {
    let page = "<button id=add>Send</button><ul id=cart aria-live=polite></ul><script>add.onclick = () => {
        cart.innerHTML = '<li>Trail Mug';
        setTimeout(() => fetch('/cart', { method: 'POST' }).then(() => cart.innerHTML = ''), 700) }</script>";
    let stage = Stage::pages(&[("/", page), ("/cart", "")]).await.impatient();
    stage.run(&[SEND, "read: { css: li, all: true, into: rows }"]).await.failed("drift");
    stage.run(&[SEND, "read: { css: li, into: row }"]).await.failed("drift");
    let checks = text(&["contains: Trail Mug", "lacks: failed"]);
    stage.run_with(&checks, &[SEND]).await.failed("wrong_result");
}
