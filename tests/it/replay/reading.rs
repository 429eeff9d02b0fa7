//! `read` and `eval`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::json;

use super::stage::{Stage, pages};

#[tokio::test]
async fn read_gives_text_a_fields_value_an_attribute_or_a_number() {
    let page = "<h1>  Trail\n <b>Mug</b><span hidden>old</span></h1><input value=typed>
        <a href=/mug data-sku=007>More</a><p>Total: $1,234.50</p><i>−3 °C</i>";
    let steps = [
        "read: { role: heading, into: text }",
        "read: { role: textbox, into: value }",
        "read: { role: link, attribute: data-sku, into: sku }",
        "read: { css: p, as: number, into: total }",
        "read: { css: i, as: number, into: cold }",
    ];
    let run = Stage::page(page).await.run(&steps).await;
    run.gave("text", "Trail Mug").gave("value", "typed").gave("sku", "007");
    run.gave("total", 1234.5).gave("cold", -3);
}

#[tokio::test]
async fn number_is_waited_for_and_text_without_one_fails() {
    let page =
        "<p id=p>…</p><i>Sold out</i><script>setTimeout(() => p.textContent = 12, 400)</script>";
    let stage = Stage::page(page).await;
    stage.run(&["read: { css: p, as: number, into: n }"]).await.gave("n", 12);
    let run = stage.run(&["read: { css: i, as: number, into: n }, timeout: 2s"]).await;
    run.did_not_pass().at_step(2).says("Sold out");
}

#[tokio::test]
async fn list_is_read_once_it_has_settled() {
    let page = "<ul id=list><li>1</ul><script>
        const add = text => list.insertAdjacentHTML('beforeend', `<li>${text}`);
        setTimeout(async () => { add(2); add(await (await fetch('/last')).text()) }, 400)</script>";
    let stage = Stage::serve(pages(&[("/", page)]).route("/last", get("3"))).await;
    let run = stage.run(&["read: { css: li, all: true, as: number, into: rows }"]).await;
    run.gave("rows", json!([1, 2, 3]));
}

#[tokio::test]
async fn empty_list_is_drift_unless_the_contract_admits_it() {
    let stage = Stage::page("<ul></ul>").await;
    let read = "read: { css: li, all: true, into: rows }";
    stage.run(&[&format!("{read}, timeout: 2s")]).await.failed("drift").at_step(2);
    let admitting = "expect: [{ output: rows, count: { max: 5 } }]";
    stage.run_with(admitting, &[read]).await.gave("rows", json!([]));
}

#[tokio::test]
async fn fields_make_each_match_a_record() {
    let page = "<ul><li><a href=/a>Mug</a> <b>$4.50</b><li><a href=/b>Stove</a></ul>";
    let fields = "fields: { name: { role: link }, link: { css: a, attribute: href }, \
        price: { css: b, as: number } }";
    let steps = [
        &*format!("read: {{ css: li, all: true, into: rows, {fields} }}"),
        &format!("read: {{ css: li, nth: 1, into: row, {fields} }}"),
    ];
    let mug = json!({ "name": "Mug", "link": "/a", "price": 4.5 });
    let stove = json!({ "name": "Stove", "link": "/b", "price": null });
    Stage::page(page).await.run(&steps).await.gave("rows", json!([mug, stove])).gave("row", mug);
}

#[tokio::test]
async fn more_reads_a_list_that_grows_without_doubling_or_dropping_equal_rows() {
    let page = "<ul id=list><li>a<li>a</ul><button onclick='setTimeout(() => {
        list.insertAdjacentHTML(`beforeend`, `<li>b<li>a`);
        if (list.children.length == 6) this.disabled = true }, 200)'>More</button>";
    let steps = ["read: { css: li, all: true, into: rows, more: { click: { text: More } } }"];
    Stage::page(page).await.run(&steps).await.gave("rows", json!(["a", "a", "b", "a", "b", "a"]));
}

#[tokio::test]
async fn more_ends_where_the_site_answers_with_nothing_and_the_button_goes() {
    let page = |empty: &str| {
        format!(
            "<ul id=list><li>a</ul><button id=more>More</button><script>let page = 1; more.onclick = async () => {{
            const item = (await (await fetch('/' + ++page)).text()).split('>')[1];
            if (item) list.innerHTML += '<li>' + item; else {{ {empty} }} }}</script>"
        )
    };
    let steps = ["read: { css: li, all: true, into: rows, more: { click: { text: More } } }"];
    let run = async |empty: &str, second: &str| {
        let site = [("/", &*page(empty)), ("/2", second), ("/3", "")];
        Stage::pages(&site).await.impatient().run(&steps).await
    };
    run("more.remove()", "b").await.gave("rows", json!(["a", "b"]));
    run("", "b").await.failed("drift").says("the same items");
    for stuck in
        ["more.disabled = true", "more.textContent = 'Loading'", "more.remove(); item.id.x"]
    {
        run(stuck, "b").await.failed("drift").says("the same items");
    }
    run("more.remove()", "").await.failed("drift").says("the same items");
}

#[tokio::test]
async fn eval_awaits_its_script_and_gives_json() {
    let steps = [
        "eval: { script: 'document.title', into: title }",
        "eval: { script: 'Promise.resolve({ n: app.n + 1, list: [null] })', into: record }",
    ];
    let run =
        Stage::page("<title>Shop</title><script>app = { n: 1 }</script>").await.run(&steps).await;
    run.gave("title", "Shop").gave("record", json!({ "n": 2, "list": [null] }));
}

#[tokio::test]
async fn eval_gets_inputs_as_arguments_never_as_code() {
    let stage = Stage::page("<p>").await.contract(r#"inputs: { word: { default: "'); boom(`" } }"#);
    let run = stage.run(&["eval: { script: '({ word }) => word', into: echo }"]).await;
    run.gave("echo", "'); boom(`");
}

#[tokio::test]
async fn script_that_throws_fails_its_step() {
    let run = Stage::page("<p>").await.run(&["eval: { script: 'missing.call()', into: x }"]).await;
    run.did_not_pass().at_step(2).says("missing is not defined");
}

#[tokio::test]
async fn any_field_that_has_come_under_another_column_fails_the_read() {
    let rows = "<tr class=row><td>10<td>2<td>May<tr class=row><td>20<td>4<td>June</table>";
    for layout in [
        format!("<table><tr><th>ONE<th>TWO<th>Due<tbody>{rows}"),
        format!("<div><table><tr><th>ONE<th>TWO<th>Due</table></div><div><table>{rows}</div>"),
        "<style>main div { display: grid; grid-template-columns: repeat(3, 1fr) }</style><main>
        <div><i>ONE</i><i>TWO</i><i>Due</i></div><div class=row><i>10</i><i>2</i><i>May</i></div></main>"
            .into(),
    ] {
        let is_swapped = Arc::new(AtomicBool::new(false));
        let flag = is_swapped.clone();
        let table = get(async move || {
            let [a, b] = if flag.load(Ordering::SeqCst) { ["Tax", "Net"] } else { ["Net", "Tax"] };
            Html(layout.replace("ONE", a).replace("TWO", b))
        });
        let stage = Stage::serve(Router::new().route("/", table)).await;
        let fields = "fields: { net: { css: ':nth-child(1)' }, due: { css: ':nth-child(3)' } }";
        let read = format!("read: {{ css: .row, all: true, into: rows, {fields} }}");
        stage.run(&[&read]).await.passed();
        is_swapped.store(true, Ordering::SeqCst);
        stage.again(&[]).await.failed("drift").says("Tax");
    }
}

#[tokio::test]
async fn eval_keeps_every_digit_of_a_long_whole_number() {
    let steps = [
        "read: { css: p, as: number, into: id }",
        "eval: { script: 'String(id)', into: text }",
        "eval: { script: '[id + 2n]', into: next }",
    ];
    let run = Stage::page("<p>9007199254740993").await.run(&steps).await;
    run.gave("text", "9007199254740993").gave("next", json!([9_007_199_254_740_995_u64]));
}

#[tokio::test]
async fn counter_is_scrolled_to_and_read_at_its_end() {
    let page = "<p id=users data-count=2600 style='margin-top: 300vh'>0</p><script>
        const count = (began) => requestAnimationFrame((now) => {
            users.textContent = Math.min(2600, now - began | 0);
            if (now - began < 2600) count(began);
        });
        new IntersectionObserver(([it]) => it.isIntersecting && count(performance.now())).observe(users)</script>";
    let read = ["read: { css: '#users', as: number, into: users }"];
    Stage::page(page).await.run(&read).await.gave("users", 2600);
}

#[tokio::test]
async fn link_to_a_footnote_is_no_part_of_a_price() {
    let page = "<p>$499<sup><a href=#terms>12</a></sup></p>";
    Stage::page(page)
        .await
        .run(&["read: { css: p, as: number, into: price }"])
        .await
        .gave("price", 499);
}

#[tokio::test]
async fn number_ends_where_it_is_drawn_to_end() {
    let apart = "style='margin-left: 8px'";
    let cases = [
        (format!("$45<span {apart}>20% off</span>"), json!(45)),
        ("<div>5</div><div>128 reviews</div>".into(), json!(5)),
        (format!("<b>$99</b><s {apart}>129</s>"), json!(99)),
        (format!("Change<span {apart}>-5.2%</span>"), json!(-5.2)),
        ("<p style='display: flex; gap: 9em'><i>Coupon</i><i>- $5.00</i></p>".into(), json!(-5)),
        ("<b>Mug</b> <i>- $5.00</i>".into(), json!(5)),
        ("<b>Your plan has</b><br>- 5 seats".into(), json!(5)),
        ("$19<sup>9<!-- -->9/mo</sup>".into(), json!(19.99)),
        (format!("<span>4</span><span {apart}>2</span>"), json!(42)),
        (format!("<span>1</span> <span {apart}>234</span>"), json!(1234)),
    ];
    let page: String = cases.iter().map(|(it, _)| format!("<div class=n>{it}</div>")).collect();
    let read = ["read: { css: .n, all: true, as: number, into: all }"];
    Stage::page(&page).await.run(&read).await.gave("all", cases.map(|(_, it)| it).to_vec());
    let as_text = ["read: { css: .n, nth: 1, into: price }"];
    Stage::page(&page).await.run(&as_text).await.gave("price", "$45 20% off");
}

#[tokio::test]
async fn placeholder_that_a_script_waits_to_see_is_scrolled_to() {
    for placeholder in ["$0.00", "–", "Loading…"] {
        let page = format!(
            "<p id=sum style='margin-top: 300vh'>{placeholder}<script>new IntersectionObserver(
            ([it]) => it.isIntersecting && setTimeout(() => sum.textContent = '$42', 200)).observe(sum)</script>"
        );
        let stage = Stage::page(&page).await;
        stage.run(&["read: { css: '#sum', into: sum }"]).await.gave("sum", "$42");
    }
}

#[tokio::test]
async fn each_match_by_text_is_found_in_a_section_that_is_not_drawn() {
    let page = "<section style='margin-top: 600vh; content-visibility: auto'>
        <p>Item <b>1</b><p>Item <b>2</b><p>Item <b>3</b></section>";
    let read = ["read: { css: p, has_text: Item, all: true, into: items }"];
    Stage::page(page).await.run(&read).await.gave("items", json!(["Item 1", "Item 2", "Item 3"]));
}

#[tokio::test]
async fn column_is_found_under_any_kind_of_header() {
    for head in [
        "<thead><tr><th rowspan=2>Name<th colspan=2>Today<tr><th>Price<th>Stock<tbody>",
        "<tr><td><b>Name</b><td><b>Price</b><td><b>Stock</b>",
    ] {
        let page = format!(
            "<section style='margin-top: 600vh; content-visibility: auto'>
            <table>{head}<tr><td>Mug<td>12<td>30<tr><td>Tent<td>90<td>40</table></section>"
        );
        let read = ["read: { role: cell, column: Price, all: true, into: prices }"];
        Stage::page(&page).await.run(&read).await.gave("prices", json!(["12", "90"]));
    }
}

#[tokio::test]
async fn number_that_a_script_has_lost_is_no_missing_field() {
    let read =
        ["read: { css: li, all: true, fields: { price: { css: b, as: number } }, into: all }"];
    let stage = Stage::page("<li><b>$5</b><li><b>$NaN</b>").await;
    stage.run(&read).await.failed("wrong_result").says("holds no number");
}

#[tokio::test]
async fn number_is_read_in_the_format_that_its_place_has() {
    let page = "<input type=number value=1.125><b title=1.234 data-n=1.234>1 Tsd.</b><p>19<sup>99 zł</sup></p>";
    let steps = [
        "read: { css: input, as: number, into: field }",
        "read: { css: b, attribute: title, as: number, into: title }",
        "read: { css: b, attribute: data-n, as: number, into: data }",
        "read: { css: p, as: number, into: price }",
    ];
    let run = Stage::page(page).await.monitor("locale: de-DE").run(&steps).await;
    run.gave("field", 1.125).gave("title", 1234).gave("data", 1.234).gave("price", 19.99);
}

#[tokio::test]
async fn swapped_columns_of_plain_boxes_between_a_heading_and_a_pager_fail_the_read() {
    let is_swapped = Arc::new(AtomicBool::new(false));
    let swapped = is_swapped.clone();
    let page = async move || {
        let rows = [("head", "Price", "Stock"), ("item", "12", "340"), ("item", "59", "18")];
        let rows = rows.map(|(kind, one, other)| {
            let [one, other] =
                if swapped.load(Ordering::SeqCst) { [other, one] } else { [one, other] };
            format!("<div class={kind}><p>Name</p><p>{one}</p><p>{other}</p></div>")
        });
        let style = "<style>div { display: flex } p { flex: 1 }</style>";
        Html(format!(
            "{style}<main><h1>Items</h1><nav><a>All</a> <a>New</a> <a>Sold</a></nav>{}<a href=/>Next</a></main>",
            rows.concat()
        ))
    };
    let stage = Stage::serve(Router::new().route("/", get(page))).await.impatient();
    let read =
        "read: { css: .item, all: true, into: rows, fields: { price: { css: 'p:nth-child(2)' } } }";
    stage.run(&[read]).await.passed();
    is_swapped.store(true, Ordering::SeqCst);
    stage.again(&[]).await.failed("drift").says("Stock");
}
