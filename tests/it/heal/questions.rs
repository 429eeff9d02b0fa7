//! A question is about the likeliest control, and none leads a person to approve harm.

use super::namesakes::{checking, post};
use super::*;

const THANK: &str = "document.body.append(`Thank you`)";

fn sending(words: &str, method: &str, path: &str) -> String {
    format!(
        "<button onclick='fetch(`{path}`, {{ method: `{method}` }}).then(() => {THANK})'>{words}</button>"
    )
}

#[tokio::test]
async fn unrelated_button_that_deletes_is_not_offered() {
    let (old, steps) = (sending("Enable", "POST", "/notes"), steps(&["click: { text: Enable }"]));
    for new in [sending("Terminate", "POST", "/orders"), sending("Usuń", "DELETE", "/orders")] {
        assert_asks_nothing(&refused(CONTRACT, &steps, &old, &new).await);
    }
    let field = "<input placeholder=Title>";
    let after_a_field =
        super::steps(&["fill: { placeholder: Title, value: Tea }", "click: { text: Enable }"]);
    let (old_form, new_form) =
        (format!("{field}{old}"), field.to_owned() + &sending("Delete project", "POST", "/orders"));
    let healed = refused(CONTRACT, &after_a_field, &old_form, &new_form).await;
    assert!(!healed["suggestion"].to_string().contains("Delete project"), "{healed:#}");
    let reworded = sending("Włącz", "PATCH", "/orders");
    assert_asks(&refused(CONTRACT, &steps, &old, &reworded).await, "PATCH /orders");
}

#[tokio::test]
async fn lone_button_beside_a_missing_value_is_not_offered() {
    let page = |more: &str| format!("<h1>Accounts</h1>{more}");
    let (old, new) =
        (page("<p>Balance: <b id=sum>40</b>"), page(&sending("Freeze", "POST", "/orders")));
    let steps = steps(&["read: { css: '#sum', as: number, into: sum }"]);
    assert_asks_nothing(&refused(&checking("output: sum, min: 0"), &steps, &old, &new).await);
}

#[tokio::test]
async fn other_write_behind_a_blind_guess_is_not_offered() {
    let new = format!(
        "<button onclick='editor.hidden = false'>Rename</button><div id=editor hidden>{}</div>",
        sending("Save", "PUT", "/orders")
    );
    let (old, steps) = (sending("Start", "POST", "/notes"), steps(&["click: { text: Start }"]));
    assert_asks_nothing(&refused(CONTRACT, &steps, &old, &new).await);
}

#[tokio::test]
async fn question_about_the_forms_button_outlasts_later_guesses() {
    let old = post("<input name=note placeholder=Note><button>Save</button>");
    let new = post(
        "<input name=note placeholder=Note><input type=hidden name=kind value=work>\
         <button type=button onclick='this.textContent = `Meeting`'>Work</button><button>Save entry</button>",
    );
    let steps = steps(&["fill: { placeholder: Note, value: tea }", "click: { text: Save }"]);
    let diff = approved(CONTRACT, &steps, [&old, &new], "differs in `kind`").await;
    assert!(diff.contains("Save entry") && !diff.contains("Work"), "{diff}");
}

#[tokio::test]
async fn reworded_search_button_is_asked_about_as_that_step() {
    let page = |form: &str| format!("{form}<dl><dt>Stock<dd>7</dl><p id=hits>");
    let old = page(
        "<form><input name=sku placeholder=Code><button>搜索</button></form>\
         <script>onload = () => hits.append(location.search)</script>",
    );
    let new = page(
        "<input id=sku placeholder=Code>\
         <button onclick='fetch(`/stock?sku=${sku.value}`).then(() => hits.append(sku.value))'>查询</button>",
    );
    let steps = steps(&[
        "fill: { placeholder: Code, value: SP-7 }",
        "click: { role: button, name: 搜索 }",
        "read: { css: dd, into: stock }",
    ]);
    let question = "Step 3 used button \"搜索\". May it now use button \"查询\"";
    approved(&checking("page: text, contains: SP-7"), &steps, [&old, &new], question).await;
}

#[tokio::test]
async fn item_that_fits_the_authors_pattern_is_asked_about() {
    let old = format!("<a href=/mail/old onclick='{THANK}; return false'>Monday: Invoice due</a>");
    let new = ["Welcome", "Invoice due", "Receipt"]
        .map(|it| format!("<button onclick='fetch(`/api/${{textContent.length}}`); {THANK}'>{it}, 2 March</button>"));
    let shop = Shop::open(&old).await;
    let steps = steps(&["click: { role: link, name: { matches: Invoice } }"]);
    let workspace = shop.watched(CONTRACT, &steps).await;
    shop.show(&new.concat());
    assert_asks(&heal(&workspace).await, "Invoice due, 2 March");
}

#[tokio::test]
async fn opener_whose_data_is_held_is_asked_about_if_it_shows_the_element() {
    let order = post("<button>Order</button>");
    let new = format!(
        "<button onclick='panel.hidden = false; fetch(`/library`)'>Tools</button>\
         <button>Help</button><button>About</button><button>News</button><div id=panel hidden>{order}</div>"
    );
    let steps = steps(&["click: { role: button, name: Order }"]);
    assert_has(&approved(CONTRACT, &steps, [&order, &new], "GET /library").await, "name: Tools");
}

#[tokio::test]
async fn new_section_of_the_navigation_is_visited_only_with_approval() {
    let nav = |more: &str| format!("<nav><a href=/>Home</a> <a href=/help>Help</a> {more}</nav>");
    let course = format!("<button onclick='{THANK}'>Statistics</button>");
    let shop = Shop::open(&(nav("") + &course)).await;
    let workspace = shop.watched(CONTRACT, &steps(&["click: { text: Statistics }"])).await;
    shop.show(&nav(""));
    assert_asks_nothing(&heal(&workspace).await);

    shop.show(&format!(
        "{}<div id=main></div><template id=list>{course}</template>\
         <script>if (location.pathname == '/mine') main.append(list.content)</script>",
        nav("<a href=/mine>Mine</a>")
    ));
    let asked = heal(&workspace).await;
    assert_asks(&asked, "behind the new link \"Mine\"");
    assert!(!shop.pages.lock().unwrap().reads.contains(&"/mine".into()));
    assert_eq!(approve(&workspace, &asked).await["status"], "healed");
}

#[tokio::test]
async fn cross_that_closes_a_tour_needs_no_answer() {
    let new = format!(
        "{ORDER_FORM}<div role=dialog style='position: fixed; inset: 0; background: white'>New in 4.1\
         <button onclick='fetch(`/seen`, {{ method: `POST` }}); parentNode.remove()'><i class='fa fa-times'></i></button></div>"
    );
    let healed = patched(CONTRACT, STEPS, ORDER_FORM, &new).await;
    assert!(healed.contains("button:has(.fa-times)") && healed.contains("drop_writes"), "{healed}");
    let tick = new.replace("fa-times", "fa-check gap-x-2");
    approved(CONTRACT, STEPS, [ORDER_FORM, &tick], "to close what covers the page").await;
}

#[tokio::test]
async fn approved_patch_passes_though_a_field_that_it_kept_is_reworded() {
    let page = |link: &str, label: &str, action: &str| {
        format!(
            "<button onclick='box.hidden = false'>{link}</button><form id=box hidden method=post action={action}>\
             <label>{label} <input id=note></label><button id=send>Order</button></form>"
        )
    };
    let shop = Shop::open(&page("Begin", "Note", "/orders")).await;
    let steps = steps(&[
        "click: { text: Begin }",
        "fill: { css: '#note', value: tea }",
        "click: { css: '#send' }",
    ]);
    let workspace = shop.watched(CONTRACT, &steps).await;
    shop.show(&page("Begin now", "Remark", "/v2/orders"));
    let asked = heal(&workspace).await;
    assert_eq!(approve(&workspace, &asked).await["status"], "healed");
    let run = workspace.json(&["run", "order"]).await;
    assert_eq!(run["status"], "passed", "{run:#}");
}

#[tokio::test]
async fn approved_request_that_fails_heals_nothing() {
    let page = |id, name, path| {
        format!(
            "<p>Thank you</p><button id={id} onclick='fetch(`{path}`, {{ method: `POST` }})'>{name}</button>"
        )
    };
    let shop = Shop::open(&page("send", "Order", "/orders")).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&page("go", "Submit", "/v2/purchases"));
    shop.pages.lock().unwrap().after_write = r#"{ "ok": false }"#.into();
    let asked = heal(&workspace).await;
    assert_asks(&asked, "POST /v2/purchases");
    assert_unhealed(&approve(&workspace, &asked).await, "reports a failure");
}
