//! The site does the same job, but is worked in another way.

use super::namesakes::{checking, post};
use super::*;

const NOTE: &str = "fill: { placeholder: Note, value: milk }";
const FIELD: &str = "<input name=note placeholder=Note>";
const THANK: &str = "document.body.append(`Thank you`)";

#[tokio::test]
async fn enter_stands_in_for_a_button_that_is_gone_only_with_approval() {
    let steps = steps(&[NOTE, "click: { role: button, name: Add }"]);
    let (old, new) = (post(&format!("{FIELD}<button>Add</button>")), post(FIELD));
    let diff = approved(CONTRACT, &steps, [&old, &new], "press Enter").await;
    assert!(diff.contains("key: Enter") && diff.contains("-  - click"), "{diff}");
}

#[tokio::test]
async fn choice_that_now_has_to_be_applied_is_asked_about() {
    let list = |attribute: &str| format!("<select {attribute}><option>North<option>South</select>");
    let old = list(&format!("onchange='{THANK}'"));
    let new = format!(
        "{}<button onclick='region.value == `South` && {THANK}'>Apply</button>",
        list("id=region")
    );
    let steps = steps(&["select: { css: select, value: South }"]);
    assert_has(
        &approved(CONTRACT, &steps, [&old, &new], "no effect by itself").await,
        "name: Apply",
    );
}

#[tokio::test]
async fn button_beside_a_dead_field_sends_nothing() {
    let wipe = "<button onclick='fetch(`/orders`, { method: `POST` })'>Leeren</button>";
    let old = format!("<input placeholder=Note oninput='{THANK}'>{wipe}");
    let healed = refused(CONTRACT, &steps(&[NOTE]), &old, &format!("{FIELD}{wipe}")).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn browsers_own_confirmation_is_accepted_only_with_approval() {
    let new = ORDER_FORM.replace("<button", "<button onclick='return confirm(`Costs $5`)'");
    let diff = approved(CONTRACT, STEPS, [ORDER_FORM, &new], "asks \"Costs $5\"").await;
    assert_has(&diff, "+  - dialog: accept");
}

#[tokio::test]
async fn page_is_followed_into_a_tab_and_out_of_one_unless_its_link_is_dead() {
    let page = |link: &str| {
        format!(
            "<a {link}>Terms</a><script>if (location.pathname == '/terms') document.write('<p id=done>Thank you')</script>"
        )
    };
    let (here, apart) = (page("href=/terms"), page("href=/terms target=_blank"));
    let (click, wait) = ("click: { text: Terms }", "wait: { css: '#done' }");
    let in_tab = steps(&[click, "tab: newest", wait]);
    assert_eq!(patched(CONTRACT, &steps(&[click, wait]), &here, &apart).await, in_tab);
    assert_eq!(patched(CONTRACT, &in_tab, &apart, &here).await, steps(&[click, wait]));
    let dead = format!("{}<p id=done>Thank you", page("href=#"));
    assert_unhealed(&refused(CONTRACT, &in_tab, &apart, &dead).await, "no such tab");
    let failing = dead.replace("href=#", "href=# onclick='document.body.append(`Fehler`)'");
    assert_asks(&refused(CONTRACT, &in_tab, &apart, &failing).await, "no longer works");
}

#[tokio::test]
async fn link_that_has_become_an_item_is_clicked_twice() {
    let old = format!("<a href=#files onclick='{THANK}'>Reports</a>");
    let new = format!("<div style=cursor:pointer ondblclick='{THANK}'>Reports</div>");
    let steps = steps(&["click: { role: link, name: Reports }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "count: 2");
}

#[tokio::test]
async fn list_and_menu_may_take_each_others_place() {
    let list =
        format!("<select aria-label=Region onchange='{THANK}'><option>North<option>South</select>");
    let menu = format!(
        "<button aria-expanded=false onclick='menu.hidden = !menu.hidden'>Region</button>\
         <div id=menu hidden><button onclick='{THANK}'>South</button></div>"
    );
    let select = steps(&["select: { label: Region, value: South }"]);
    assert_has(&patched(CONTRACT, &select, &list, &menu).await, "name: South");
    let clicks = steps(&["click: { text: Region }", "click: { role: button, name: South }"]);
    assert_has(&approved(CONTRACT, &clicks, [&menu, &list], "combobox").await, "value: South");
}

#[tokio::test]
async fn record_is_selected_for_a_toolbar() {
    let rows = |cell: &dyn Fn(&str) -> String| {
        let rows = ["Ann", "Bob"].map(|name| format!("<tr><td>{name}<td>staff<td>{}", cell(name)));
        format!("<table>{}</table>", rows.concat())
    };
    let old = post(&rows(&|name| format!("<button name=who value={name}>Lock</button>")));
    let boxes = rows(&|name| format!("<input type=checkbox name=who value={name}>"));
    let new = post(&format!("<button>Lock</button>{boxes}"));
    let steps = steps(&["click: { text: Lock, within: { role: row, has_text: Bob } }"]);
    assert_has(
        &patched(CONTRACT, &steps, &old, &new).await,
        "within: { role: row, has_text: Bob } }\n  - click: { role: button, name: Lock }",
    );
}

#[tokio::test]
async fn form_may_gain_an_empty_field_while_its_button_says_the_same() {
    let form = |label: &str, more: &str| {
        let send = "fetch(`/orders`, { method: `POST`, body: new URLSearchParams({ note: box.value MORE }) })";
        format!(
            "<input id=box placeholder={label}><button onclick='{}.then(() => {THANK})'>Add</button>",
            send.replace("MORE", more)
        )
    };
    let (old, steps) = (form("Note", ""), steps(&[NOTE, "click: { text: Add }"]));
    assert_has(&patched(CONTRACT, &steps, &old, &form("Memo", ", tag: ``")).await, "Memo");
    assert_asks(&refused(CONTRACT, &steps, &old, &form("Memo", ", tag: `all`")).await, "`tag`");
}

#[tokio::test]
async fn wait_keeps_the_words_that_it_waited_for() {
    let page = |status: &str| {
        format!(
            "<button onclick='state.textContent = `running`'>Start</button><{status} id=state>idle"
        )
    };
    let steps = steps(&["click: { text: Start }", "wait: { css: span, has_text: running }"]);
    let contract = checking("page: text, contains: running");
    let healed = patched(&contract, &steps, &page("span"), &page("b data-testid=state")).await;
    assert_has(&healed, "wait: { testid: state, has_text: running }");
}

#[tokio::test]
async fn control_that_is_worked_in_a_new_way_sends_no_unknown_get() {
    let wipe = "fetch(`/wipe`)";
    let link = format!("<a href=#closed onclick='{THANK}'>Closed</a>");
    let list = format!("<select onchange='{wipe}; {THANK}'><option>Open<option>Closed</select>");
    let item = format!("<div style=cursor:pointer ondblclick='{wipe}; {THANK}'>Closed</div>");
    let shop = Shop::open(&link).await;
    let workspace = shop.watched(CONTRACT, &steps(&["click: { role: link, name: Closed }"])).await;
    for new in [list, item] {
        shop.show(&new);
        assert_asks(&heal(&workspace).await, "GET /wipe");
    }
    assert!(!shop.pages.lock().unwrap().reads.contains(&"/wipe".into()));
}

#[tokio::test]
async fn file_goes_to_another_field_only_with_approval() {
    let page = |label: &str| format!("<label>{label} <input type=file onchange='{THANK}'></label>");
    let steps = steps(&["upload: { label: Contacts, file: contract.yaml }"]);
    let diff = approved(CONTRACT, &steps, [&page("Contacts"), &page("Photo")], "\"Photo\"").await;
    assert_has(&diff, "input[type=file]");
}

#[tokio::test]
async fn value_is_picked_from_the_suggestions_that_its_field_has_gained() {
    let old = post(&format!("{FIELD}<button>Add</button>"));
    let new = post(
        "<input role=combobox placeholder=Note oninput='hints.hidden = false'><input type=hidden name=note id=kept>\
         <div id=hints role=option hidden onclick='kept.value = `milk`'>milk</div><button id=add>Add</button>",
    );
    let steps = steps(&[NOTE, "click: { css: 'input[name=note] + button' }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "click: { role: option, name: milk }");
}

#[tokio::test]
async fn wait_for_a_new_address_is_asked_about() {
    let page = |path: &str| {
        format!(
            "<a href={path}>Terms</a><script>if (location.pathname != '/') document.write('<h1>Thank you')</script>"
        )
    };
    let steps = steps(&["click: { text: Terms }", "wait: { url: /terms }"]);
    let (old, new) = (page("/terms"), page("/legal"));
    assert_has(&approved(CONTRACT, &steps, [&old, &new], "Is /legal").await, "url: \"/legal\"");
}

#[tokio::test]
async fn part_that_is_now_drawn_on_scrolling_is_asked_about() {
    let (filler, total) = ("<div style='height: 400vh'></div>", "<h2>Total</h2><p id=total>42</p>");
    let lazy = format!(
        "{filler}<div id=end></div><script>onscroll = () => end.innerHTML ||= '{total}'</script>"
    );
    let steps = steps(&["read: { css: '#total', into: total }"]);
    let contract = checking("output: total, contains: '42'");
    let old = format!("{filler}{total}");
    assert_has(&approved(&contract, &steps, [&old, &lazy], "after scrolling").await, "scroll:");
}
