//! Input waits until the page can take it, and the next step until it has had its effect.

use super::stage::{Stage, late, pages};

const WIRE: &str = "wire = () => { order.addEventListener('click', () => fetch('/orders?' + note.value, { method: 'POST' })); note.value = ''; note.oninput = () => {} }";

#[tokio::test]
async fn input_waits_for_late_handlers_and_is_sent_once() {
    for cause in [
        "<script async src=$OTHER/app.js></script>",
        "<script>setTimeout(wire, 1200)</script>",
        "<img src=/app.js><script>onload = wire</script>",
        "<script>fetch('/app.js').then(() => requestIdleCallback(wire))</script>",
    ] {
        let page =
            format!("<input id=note><button id=order>Order</button><script>{WIRE}</script>{cause}");
        let site = pages(&[("/", &page), ("/orders", "")]);
        let stage =
            Stage::serve(site.route("/app.js", late(900, "text/javascript", "wire()"))).await;
        stage.run(&["fill: { css: input, value: tea }", "click: { text: Order }"]).await.passed();
        stage.again(&[]).await.passed();
        assert_eq!((stage.count("POST"), stage.count("POST /orders?tea")), (2, 2), "{cause}");
    }
}

#[tokio::test]
async fn fragment_that_is_wired_after_it_shows_is_waited_for() {
    let page = "<script>addEventListener('click', () => {})</script><button onclick='
        document.body.insertAdjacentHTML(`beforeend`, `<button id=yes>Yes</button>`);
        setTimeout(() => yes.onclick = () => document.title = `Sure`, 400)'>Ask</button>";
    let stage = Stage::page(page).await;
    stage
        .titled(
            &["click: { text: Ask }", "wait: { text: 'Yes' }", "click: { text: 'Yes' }"],
            "Sure",
        )
        .await;
    stage.again(&[]).await.passed();
}

#[tokio::test]
async fn late_handler_on_the_document_is_waited_for_beside_an_early_one() {
    let page = "<button>Order</button><script>document.addEventListener('click', () => {});
        setTimeout(() => document.addEventListener('click', () => document.title = 'Ordered'), 900)</script>";
    let stage = Stage::page(page).await.settings("limits: { step: 6s }");
    stage.titled(&["click: { text: Order }"], "Ordered").await;
    stage.again(&[]).await.passed();
}

#[tokio::test]
async fn form_that_a_script_submits_is_not_cut_off_by_the_next_step() {
    for handler in [
        "form.submit()",
        "setTimeout(() => form.submit(), 400)",
        "fetch(`$OTHER/sent`).then(() => form.submit())",
        "animate({ opacity: 0 }, 400).finished.then(() => form.submit())",
        "style.transition = `opacity .3s`; setAttribute(`ontransitionend`, `form.submit()`); style.opacity = 0.5",
        "history.pushState(0, ``, `?busy`); form.submit()",
    ] {
        let page = format!(
            "<a href=/>Start</a><form id=form method=post action=/sent></form><a href=# onclick='{handler}'>Send</a>"
        );
        let sent = late(200, "text/html", "<a href=/done>Start</a>");
        let stage =
            Stage::serve(pages(&[("/", &page), ("/done", &page)]).route("/sent", sent)).await;
        stage.run(&["click: { text: Send }", "click: { text: Start }"].repeat(3)).await.passed();
        stage.again(&[]).await.passed();
        assert_eq!((stage.count("POST /sent"), stage.count("GET /done")), (6, 6), "{handler}");
    }
}

#[tokio::test]
async fn link_waits_for_a_script_that_may_take_it_over() {
    let script = "link.onclick = event => { event.preventDefault(); document.title = 'Opened' }";
    let site = pages(&[("/", "<a id=link href=/gone>Cart</a><script async src=/app.js></script>")]);
    let stage = Stage::serve(site.route("/app.js", late(900, "text/javascript", script))).await;
    stage.titled(&["click: { text: Cart }"], "Opened").await;
}

#[tokio::test]
async fn form_that_waits_for_a_workers_word_is_not_cut_off_by_leaving() {
    let page = "<form id=form method=post action=/sent></form><button onclick='checker.postMessage(1)'>Send</button>
        <script>checker = new Worker('/checker.js'); checker.onmessage = () => form.submit()</script>";
    let checker = "onmessage = () => setTimeout(() => postMessage(1), 20)";
    let site = pages(&[("/", page), ("/sent", "Sent"), ("/list", "List")]);
    let stage = Stage::serve(site.route("/checker.js", late(0, "text/javascript", checker))).await;
    stage.run(&["wait: 1s", "click: { text: Send }", "open: $URL/list"]).await.passed();
    stage.again(&[]).await.passed();
    assert_eq!(stage.count("POST /sent"), 2);
}

#[tokio::test]
async fn link_that_gets_its_handler_on_load_is_not_followed_before_that() {
    let page = "<a id=join href=/elsewhere>Join</a><img src=/slow.png><script>
        onload = () => join.onclick = () => { document.title = 'Dialog'; return false }</script>";
    let site = pages(&[("/", page)]).route("/slow.png", late(700, "image/png", ""));
    Stage::serve(site).await.titled(&["click: { text: Join }"], "Dialog").await;
}

#[tokio::test]
async fn enter_waits_for_the_forms_handler_in_later_runs_too() {
    let page = "<form id=form method=post><input name=q></form><img src=/slow.png><script>
        onload = () => form.addEventListener('submit', event => event.preventDefault())</script>";
    let stage =
        Stage::serve(pages(&[("/", page)]).route("/slow.png", late(700, "image/png", ""))).await;
    stage.run(&["fill: { css: input, value: mug }", "press: Enter"]).await.passed();
    stage.again(&[]).await.passed();
    assert_eq!(stage.count("POST /"), 0);
}

/// The page keeps its handlers as jQuery does.
#[tokio::test]
async fn click_waits_for_a_handler_that_joins_others_behind_one_listener() {
    let page = "<button>Buy</button><img src=/slow.png><script>
        const click = Object.assign([() => {}], { delegateCount: 1 });
        document.jQuery371 = { events: { click } };
        document.addEventListener('click', () => click.forEach(handler => handler()));
        onload = () => click.delegateCount = click.push(() => fetch('/orders', { method: 'POST' }))</script>";
    let site =
        pages(&[("/", page), ("/orders", "")]).route("/slow.png", late(700, "image/png", ""));
    let stage = Stage::serve(site).await;
    stage.run(&["click: { text: Buy }"]).await.passed();
    stage.again(&[]).await.passed();
    assert_eq!(stage.count("POST /orders"), 2);
}

#[tokio::test]
async fn handler_in_the_markup_waits_for_the_script_that_it_calls() {
    let page = "<button onclick='buy()'>Buy</button><script>
        setTimeout(() => document.head.appendChild(document.createElement('script')).src = '/shop.js', 500)</script>";
    let script = "function buy() { document.title = 'Bought' }";
    let site = pages(&[("/", page)]).route("/shop.js", late(300, "text/javascript", script));
    Stage::serve(site).await.titled(&["click: { text: Buy }"], "Bought").await;
}

#[tokio::test]
async fn handler_that_is_fetched_as_the_pointer_comes_gets_the_click() {
    let page = "<button id=buy>Buy</button><script>
        buy.addEventListener('pointerover', () => import('/shop.js'), { once: true })</script>";
    let script = "buy.onclick = () => fetch('/orders', { method: 'POST' })";
    let site = pages(&[("/", page), ("/orders", "")]);
    let stage = Stage::serve(site.route("/shop.js", late(300, "text/javascript", script))).await;
    stage.run(&["click: { text: Buy }"]).await.passed();
    stage.again(&[]).await.passed();
    assert_eq!(stage.count("POST /orders"), 2);
}

#[tokio::test]
async fn page_that_relays_a_sign_in_is_not_cut_off_by_leaving() {
    for relay in ["onload = () => form.submit()", "setTimeout(() => form.submit(), 500)"] {
        let relay =
            format!("<form id=form method=post action=/session></form><script>{relay}</script>");
        let start = "<form method=post action=/relay><button>Sign in</button></form>";
        let site = [("/", start), ("/relay", &relay), ("/session", "Hello"), ("/list", "List")];
        let stage = Stage::pages(&site).await;
        stage.run(&["click: { text: Sign in }", "open: $URL/list"]).await.passed();
        stage.again(&[]).await.passed();
        assert_eq!(stage.count("POST /session"), 2, "{relay}");
    }
}

#[tokio::test]
async fn field_is_filled_after_what_the_one_before_it_looks_up() {
    let page = "<input id=zip><input id=city><script>
        zip.oninput = () => setTimeout(() => fetch('/city').then(() => city.value = 'Leeds'), 200);
        city.oninput = () => {}</script>";
    let stage =
        Stage::serve(pages(&[("/", page)]).route("/city", late(300, "text/plain", ""))).await;
    let steps = [
        "fill: { css: '#zip', value: LS21 }",
        "fill: { css: '#city', value: Otley }",
        "read: { css: '#city', into: city }",
    ];
    stage.run(&steps).await.gave("city", "Otley");
    stage.again(&[]).await.gave("city", "Otley");
}

#[tokio::test]
async fn relay_on_the_path_of_its_destination_is_awaited_in_every_run() {
    let start = "<form method=post action='/app?code=1'><button>Sign in</button></form>";
    let app = "<form id=form method=post action=/app></form>
        <script>if (location.search) setTimeout(() => form.submit(), 500)</script>";
    let stage = Stage::pages(&[("/", start), ("/app", app), ("/list", "List")]).await;
    stage.run(&["click: { text: Sign in }", "open: $URL/list"]).await.passed();
    stage.again(&[]).await.passed();
    assert_eq!(stage.count("POST /app"), 4);
}

#[tokio::test]
async fn field_is_reached_under_the_suggestions_of_the_one_before_it() {
    let page = "<input id=from><ul id=towns hidden style='position: absolute; margin: 0; background: white; width: 20em; height: 9em'></ul>
        <p><input id=to><script>
        from.oninput = () => setTimeout(() => towns.hidden = false, 200);
        from.onblur = () => towns.hidden = true;
        to.oninput = () => document.title = to.value</script>";
    let steps = ["fill: { css: '#from', value: Bern }", "fill: { css: '#to', value: Paris }"];
    Stage::page(page).await.titled(&steps, "Paris").await;
}
