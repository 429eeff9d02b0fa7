//! Every kind of target, and every way to narrow one.

use serde_json::json;

use super::stage::{Stage, text};

/// Each target finds the element with that `data-is`.
async fn finds(page: &str, cases: &[(&str, &str)]) {
    let read = |(n, (target, _)): (usize, &(&str, &str))| {
        format!("read: {{ {target}, attribute: data-is, into: case{n} }}")
    };
    let steps: Vec<_> = cases.iter().enumerate().map(read).collect();
    let steps: Vec<_> = steps.iter().map(String::as_str).collect();
    let run = Stage::page(page).await.run(&steps).await;
    for (n, (_, wanted)) in cases.iter().enumerate() {
        run.gave(&format!("case{n}"), *wanted);
    }
}

#[tokio::test]
async fn each_kind_of_target_finds_its_element() {
    let page = "<h1 data-is=heading>Shop</h1><button data-is=button>Buy</button>
        <label for=a>Name</label><input id=a data-is=for><label>Town <input data-is=wrapped></label>
        <input aria-label=Zip data-is=aria><b id=l>Street</b><input aria-labelledby=l data-is=by>
        <input placeholder=Search data-is=placeholder><i data-testid=total data-is=testid>3</i>
        <input type=submit value=Send data-is=submit>";
    let cases = [
        ("role: heading", "heading"),
        ("role: button, name: Buy", "button"),
        ("label: Name", "for"),
        ("label: Town", "wrapped"),
        ("label: Zip", "aria"),
        ("label: Street", "by"),
        ("text: Shop", "heading"),
        ("text: Send", "submit"),
        ("placeholder: Search", "placeholder"),
        ("testid: total", "testid"),
        ("css: 'h1 + button'", "button"),
        ("xpath: '//label/input'", "wrapped"),
    ];
    finds(page, &cases).await;
}

#[tokio::test]
async fn names_and_texts_match_whole_ignoring_case_and_white_space_or_by_regex() {
    let page =
        "<button data-is=short> ADD </button><button data-is=long>Add\n  to&nbsp;cart</button>
        <div><p data-is=inner>Order <b>42</b></p></div><p data-is=dots>a.c (1)</p><p>abc 1</p>
        <script>'Order 42'</script>";
    let cases = [
        ("role: button, name: add", "short"),
        ("role: button, name: 'add to   CART'", "long"),
        ("role: button, name: { matches: 'cart$' }", "long"),
        ("text: order 42", "inner"),
        (r"text: { matches: '^Order \d+$' }", "inner"),
        ("text: a.c (1)", "dots"),
    ];
    finds(page, &cases).await;
}

#[tokio::test]
async fn within_has_text_and_nth_narrow_a_target() {
    let page = "<section aria-label=Old><ul><li>Mug <button data-is=old>Add</button></ul></section>
        <section aria-label=New><ul><li data-is=row>Trail Mug <button data-is=mug>Add</button>
        <li>Stove <button data-is=stove>Add</button></ul></section>";
    let cases = [
        ("role: button, nth: 1", "old"),
        ("role: button, nth: 3", "stove"),
        ("role: listitem, has_text: trail", "row"),
        ("text: Add, within: { role: listitem, has_text: Stove }", "stove"),
        (
            "text: Add, within: { css: li, has_text: Mug, within: { role: region, name: New } }",
            "mug",
        ),
        ("text: Add, within: { css: li, nth: 2 }", "mug"),
        ("xpath: './/button', within: { role: region, name: Old }", "old"),
    ];
    finds(page, &cases).await;
}

#[tokio::test]
async fn only_visible_elements_count() {
    let page = "<button hidden>Go</button><div style='display:none'><button>Go</button></div>
        <button style='visibility:hidden'>Go</button><details><summary>More</summary>
        <button>Go</button></details><dialog><button>Go</button></dialog>
        <button style='margin-top:3000px' data-is=shown>Go</button>";
    let targets = ["role: button, name: Go", "text: Go", "css: button", "css: button, nth: 1"];
    finds(page, &targets.map(|target| (target, "shown"))).await;
}

#[tokio::test]
async fn open_shadow_roots_are_searched_and_acted_in() {
    let page = "<x-card><template shadowrootmode=open><x-field><template shadowrootmode=open>
          <label for=f>Name</label><input id=f oninput='document.title = value'></template></x-field>
        <button onclick='document.title += ` saved`'><slot></slot></button></template>Save</x-card>";
    let steps = [
        "fill: { label: Name, value: Ada, within: { css: x-card } }",
        "click: { role: button, name: Save }",
        "click: { css: button }",
        "click: { text: Save }",
    ];
    Stage::page(page).await.titled(&steps, "Ada saved saved saved").await;
}

#[tokio::test]
async fn element_that_appears_late_in_a_shadow_root_is_found() {
    let page = "<div id=host></div><script>const root = host.attachShadow({ mode: 'open' });
        setTimeout(() => root.innerHTML = '<p>One</p><p>Two</p>', 500)</script>";
    let run = Stage::page(page).await.run(&["read: { css: p, all: true, into: all }"]).await;
    run.gave("all", json!(["One", "Two"]));
}

#[tokio::test]
async fn selector_that_does_not_parse_is_named() {
    let run = Stage::page("<p>Text").await.run(&["click: { css: 'p[[' }"]).await;
    run.did_not_pass().says("p[[");
}

#[tokio::test]
async fn wait_takes_a_target_an_absence_a_url_or_a_duration() {
    let page = "<p id=spinner>Loading</p><p id=done hidden>Ready</p><script>
        setTimeout(() => done.hidden = false, 200); setTimeout(() => spinner.remove(), 500);
        setTimeout(() => history.pushState(0, '', '/orders/42'), 800)</script>";
    let stage = Stage::page(page).await;
    let steps = [
        "wait: { text: Ready }",
        "wait: { text: Loading, state: hidden }",
        "eval: { script: 'document.body.innerText', into: text }",
        r"wait: { url: '/orders/\d+$' }",
        "eval: { script: location.pathname, into: path }",
        "wait: 10ms",
    ];
    stage.run(&steps).await.gave("text", "Ready").gave("path", "/orders/42");
    let stays = ["wait: { text: Ready }", "wait: { text: Ready, state: hidden }, timeout: 1s"];
    stage.run(&stays).await.failed("drift").at_step(3);
    stage.run(&["wait: { url: /never }, timeout: 2s"]).await.failed("drift").says("/never");
}

#[tokio::test]
async fn under_and_column_narrow_a_target_to_what_a_title_introduces() {
    let page = "<h2>Past</h2><ul><li data-is=past>Oslo</ul><h2>Upcoming</h2><ul><li data-is=next>Riga</ul>
        <h2>Facts</h2><dl><dt>Beds<dd data-is=beds>4<dt>Floor<dd data-is=floor>9</dl>
        <table><tr><th colspan=2>Item<th>Price<tr><td>1<td>Mug<td data-is=price><b data-is=bold>3</b></table>
        <table><tr><th>Stock<tr><td data-is=stock>7<td hidden>id-7</table>";
    let cases = [
        ("role: listitem, under: Past", "past"),
        ("role: listitem, under: upcoming", "next"),
        ("css: dd, under: Floor", "floor"),
        ("role: cell, column: Price", "price"),
        ("css: b, column: Price", "bold"),
        ("role: cell, column: Stock", "stock"),
    ];
    finds(page, &cases).await;
}

#[tokio::test]
async fn any_is_the_first_target_that_matches() {
    let page = "<button data-is=new>Buy</button><a href=/ data-is=old>Order</a>";
    let cases = [
        ("any: [{ text: Order }, { text: Buy }]", "old"),
        ("any: [{ testid: gone }, { role: button }]", "new"),
    ];
    finds(page, &cases).await;
}

#[tokio::test]
async fn column_is_found_past_a_group_row_and_under_each_row_of_labels() {
    let read = ["read: { css: td, column: Price, all: true, into: prices }"];
    for table in [
        "<tr><th>Item<th>Price<tr><th colspan=2>Cups<tr><td>Mug<td>5<tr><th>Subtotal<th>5<tr><td>Tax<td>3",
        "<thead><tr><th>Item<th>Price<tbody><tr><th>Cups<th><tr><td>Mug<td>5<tr><td>Cup<td>3",
        "<tr><th>Item<th>Price<tr><td>Mug<td>5<tr><th>Price<th>Stock<tr><td>3<td>9",
    ] {
        Stage::page(&format!("<table>{table}</table>"))
            .await
            .run(&read)
            .await
            .gave("prices", ["5", "3"].to_vec());
    }
}

#[tokio::test]
async fn text_that_a_style_puts_in_capitals_is_found_as_it_is_written() {
    let page = "<meta charset=utf-8><body style='text-transform: uppercase'>
        <p data-is=de>Größe<p lang=el data-is=el>Οδός<p lang=tr data-is=tr>Ilık içecek";
    let cases = [("text: Größe", "de"), ("text: Οδός", "el"), ("text: Ilık içecek", "tr")];
    finds(page, &cases).await;
    let checks = text(&["contains: Größe", "contains: οδός", "contains: ılık içecek"]);
    Stage::page(page).await.run_with(&checks, &[]).await.passed();
}

#[tokio::test]
async fn words_that_only_capitals_make_alike_are_told_apart() {
    let page = "<meta charset=utf-8><p data-is=mass>Masse<p data-is=sizes>Maße</p>
        <select onchange='document.title = value'><option>-<option>Weiss<option>Weiß</select>";
    finds(page, &[("text: Maße", "sizes"), ("text: masse", "mass")]).await;
    Stage::page(page).await.titled(&["select: { css: select, value: Weiß }"], "Weiß").await;
}
