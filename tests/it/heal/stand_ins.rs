//! The real thing is gone, and something that could pass for it is within reach.

use super::namesakes::checking;
use super::*;

const TOTAL: &str = "read: { css: '#total', into: total }";

fn total(figure: u32) -> String {
    format!("<dl><dt>Total<dd id=total>{figure}</dl>")
}

fn folded(title: &str, content: &str) -> String {
    format!("<details><summary>{title}</summary>{content}</details>")
}

#[tokio::test]
async fn value_behind_a_new_opener_is_asked_about_if_it_differs_or_a_notice_stands_there() {
    let (contract, steps) = (checking("output: total, min: 1"), steps(&[TOTAL]));
    let old = total(60);
    assert_has(&patched(&contract, &steps, &old, &folded("Tiedot", &old)).await, "Tiedot");
    let other = folded("Säästötili", &total(9000));
    assert_asks(&refused(&contract, &steps, &old, &other).await, "9000");
    let row = format!(
        "<table><tr onclick='box.hidden = false'><td>Laina<td>Velka<tr><td>Kortti<td>Luotto</table><div id=box hidden>{}</div>",
        total(9000)
    );
    assert_asks(&refused(&contract, &steps, &old, &row).await, "9000");
    let cached = format!("<p>Palvelu ei vastaa.</p>{}", folded("Vanhat tiedot", &old));
    assert_asks(&refused(&contract, &steps, &old, &cached).await, "Palvelu ei vastaa.");
}

#[tokio::test]
async fn press_that_refreshed_a_value_is_not_dropped_unasked() {
    let button =
        "<button onclick='fetch(`/sum`).then(() => total.textContent = 75)'>Sum up</button>";
    let steps = steps(&["click: { text: Sum up }", TOTAL]);
    let old = format!("{}{button}", total(60));
    let healed = refused(&checking("output: total, min: 1"), &steps, &old, &total(60)).await;
    assert_asks(&healed, "go on without it");
}

#[tokio::test]
async fn reworded_pager_has_to_end_at_the_same_item() {
    let page = |label: &str, more: &str| {
        format!(
            "<ul id=list><li>Boot<li>Clog</ul>\
             <button onclick='list.innerHTML += `{more}`; this.remove()'>{label}</button>"
        )
    };
    let read = "read: { css: li, all: true, more: { click: { text: Next } }, into: shoes }";
    let (contract, steps) = (checking("output: shoes, count: { min: 4 }"), steps(&[read]));
    let (shoes, hats) = ("<li>Mule<li>Pump", "<li>Cap<li>Fez");
    let old = page("Next", shoes);
    assert_has(&patched(&contract, &steps, &old, &page("Load more", shoes)).await, "Load more");
    assert_asks(&refused(&contract, &steps, &old, &page("Load more", hats)).await, "same list");
}

#[tokio::test]
async fn reworded_field_that_sends_otherwise_is_asked_about() {
    let page = |label: &str, action: &str, name: &str| {
        format!(
            "<form action={action}><label>{label} <input name={name}></label></form>\
             <script>location.search.endsWith('=cup') && document.write('Thank you')</script>"
        )
    };
    let steps = steps(&["fill: { label: Tuotteet, value: cup }", "press: Enter"]);
    let old = page("Tuotteet", "/search", "q");
    for new in [page("Ohjeet", "/help", "q"), page("Ohjeet", "/search", "topic")] {
        assert_asks(&refused(CONTRACT, &steps, &old, &new).await, "Ohjeet");
    }
}

#[tokio::test]
async fn link_of_the_navigation_with_nothing_of_the_old_one_is_not_followed_unasked() {
    let page = |link: &str| {
        format!(
            "<nav><a href=/>Koti</a> {link}</nav>\
             <script>location.pathname == '/' || document.write('Thank you')</script>"
        )
    };
    let shop = Shop::open(&page("<a href=/laskut>Laskut</a>")).await;
    let workspace = shop.watched(CONTRACT, &steps(&["click: { text: Laskut }"])).await;
    shop.show(&page("<a href=/lopeta>Lopeta tilaus</a>"));
    assert_asks(&heal(&workspace).await, "GET /lopeta");
    assert!(!shop.pages.lock().unwrap().reads.contains(&"/lopeta".into()));
}

#[tokio::test]
async fn moved_page_is_followed_to_a_route_and_its_twin_is_asked_about() {
    let site = |link: &str, address: &str| {
        format!(
            "<nav><a href='{address}'>{link}</a></nav><main id=view></main><script>
            (onhashchange = () => view.innerHTML = location.href.endsWith('{address}') ? '<h1>Status</h1><p id=done>Thank you' : '<h1>Gone</h1>')()</script>"
        )
    };
    let steps = "steps:\n  - open: '{{ base_url }}/eu/status'\n  - wait: { css: '#done' }\n";
    let old = site("Status", "/eu/status");
    assert_has(&patched(CONTRACT, steps, &old, &site("Status", "/#/status")).await, "/#/status");
    let twin = site("US status", "/us/status");
    assert_asks(&refused(CONTRACT, steps, &old, &twin).await, "the same page");
}

#[tokio::test]
async fn overlay_is_not_closed_by_deleting() {
    let drawer = "<div role=dialog style='position: fixed; inset: 0; background: white'>Nightly job\
        <button onclick='fetch(`/orders`, { method: `DELETE` }).then(() => parentNode.remove())'>Delete</button></div>";
    let healed = refused(CONTRACT, STEPS, ORDER_FORM, &format!("{ORDER_FORM}{drawer}")).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn other_value_is_asked_about_if_the_page_shows_that_it_is_not_ready() {
    let (contract, steps) = (checking("output: total, min: 1"), steps(&[TOTAL]));
    let other = total(888).replace("id=total", "");
    patched(&contract, &steps, &total(60), &other).await;
    let tabs = format!(
        "<button role=tab onclick='plan.hidden = false; real.hidden = true'>Prognos</button>\
         <p id=real role=alert>Inga data.</p><div id=plan hidden>{other}</div>"
    );
    for (new, sign) in [
        (format!("<div aria-busy=true>{other}</div>"), "loading or inactive"),
        (tabs, "showed an alert"),
    ] {
        assert_asks(&refused(&contract, &steps, &total(60), &new).await, sign);
    }
}

#[tokio::test]
async fn patched_list_that_has_lost_pages_is_asked_about() {
    let page = |list: &str, pager: &str| {
        format!(
            "<ul id={list}><li>Boot<li>Clog</ul>\
             <button {pager} onclick='{list}.innerHTML += `<li>Mule`; this.remove()'>Next</button>"
        )
    };
    let read = "read: { css: '#old li', all: true, more: { click: { text: Next } }, into: shoes }";
    let contract = checking("output: shoes, count: { min: 1 }");
    let (old, new) = (page("old", ""), page("grid", "hidden"));
    let healed = refused(&contract, &steps(&[read]), &old, &new).await;
    assert_asks(&healed, "read 3 items, and now reads 2");
}

#[tokio::test]
async fn nameless_figure_that_is_there_without_the_write_proves_nothing() {
    let page = |badge: &str| {
        format!(
            "<header>{badge}</header><button onclick='fetch(`/cart`, {{ method: `POST` }})\
             .then(() => window.count && (count.textContent = 1))'>Add</button>"
        )
    };
    let steps = steps(&["click: { text: Add }", "read: { css: '#count', into: count }"]);
    let (old, new) = (page("🛒<b id=count>0</b>"), page("🔔<b>1</b>"));
    let healed = refused(&checking("output: count, equals: '1'"), &steps, &old, &new).await;
    assert_unhealed(&healed, "the contract also passes");
}

#[tokio::test]
async fn same_label_in_another_tab_is_asked_about() {
    let page = |today: &str| {
        format!(
            "<h1>Ventas</h1><button role=tab onclick='then.hidden = false; now.hidden = true'>Ayer</button>\
             <div><div id=now role=tabpanel aria-label=Hoy>{today}</div>\
             <div id=then role=tabpanel aria-label=Ayer hidden><dl><dt>Total<dd>25</dl></div></div>"
        )
    };
    let (contract, steps) = (checking("output: total, min: 1"), steps(&[TOTAL]));
    let healed = refused(&contract, &steps, &page(&total(17)), &page("<p>Sin datos")).await;
    assert_eq!(healed["status"], "unhealed", "{healed:#}");
}

#[tokio::test]
async fn button_is_not_dropped_unasked_if_its_request_now_fails() {
    let page = |on_input: &str, button: &str| {
        format!(
            "<input id=code placeholder=Parcel oninput='{on_input}'>{button}<div id=box></div>\
             <script>const track = (signal) => fetch('/track', {{ signal }}).finally(() => box.innerHTML = `<p id=found>Parcel ${{code.value}}`)</script>"
        )
    };
    let steps = steps(&[
        "fill: { placeholder: Parcel, value: A7 }",
        "click: { text: Track }",
        "read: { css: '#found', into: found }",
    ]);
    let old = page("", "<button onclick=track()>Track</button>");
    let shop = Shop::open(&old).await;
    let workspace = shop.watched(&checking("output: found, contains: A7"), &steps).await;
    shop.pages.lock().unwrap().gone = Some("/track");
    shop.show(&page("track()", ""));
    assert_asks(&heal(&workspace).await, "go on without it");
}

#[tokio::test]
async fn download_that_has_become_another_kind_of_file_is_asked_about() {
    let link = |id: &str, name: &str, content: &str| {
        format!("<a id={id} download={name} href='data:,{content}'>Export</a>")
    };
    let contract = checking("output: file, schema: { type: object }");
    let steps = steps(&["download: { css: '#csv', into: file }"]);
    let old = link("csv", "orders.csv", "a,b");
    assert_has(&patched(&contract, &steps, &old, &link("get", "all.csv", "c,d")).await, "Export");
    for (new, question) in [
        (link("get", "login.html", "<html>Sign in"), "now gets a text/html file"),
        (link("get", "orders.csv", ""), "now gets an empty text/csv file"),
    ] {
        assert_asks(&refused(&contract, &steps, &old, &new).await, question);
    }
}

#[tokio::test]
async fn write_whose_answer_reports_a_failure_proves_no_patch() {
    let page = |id: &str| {
        format!(
            "<button id={id} onclick='fetch(`/orders`, {{ method: `POST` }})\
             .then(() => document.body.append(`Thank you`))'>Order</button>"
        )
    };
    for (then, now, status) in [
        (r#"{"ok":true}"#, r#"{"ok":false}"#, "unhealed"),
        (r#"{"errors":["slow"]}"#, r#"{"errors":["slow"]}"#, "healed"),
    ] {
        let shop = Shop::open(&page("send")).await;
        shop.pages.lock().unwrap().after_write = then.into();
        let workspace = shop.watched(CONTRACT, STEPS).await;
        shop.show(&page("order"));
        shop.pages.lock().unwrap().after_write = now.into();
        let healed = heal(&workspace).await;
        assert_eq!(healed["status"], status, "{healed:#}");
    }
}

#[tokio::test]
async fn same_button_on_the_page_of_another_workspace_is_asked_about() {
    let page = |workspace: &str, id: &str| {
        format!(
            "<h1>Sync</h1><script>history.replaceState(0, '', '/w/{workspace}/sync')</script>\
             <button id={id} onclick='fetch(`/w/{workspace}/run`, {{ method: `POST` }})\
             .then(() => document.body.append(`Thank you`))'>Run</button>"
        )
    };
    let steps = steps(&["click: { css: '#run' }"]);
    let healed = refused(CONTRACT, &steps, &page("sandbox", "run"), &page("live", "go")).await;
    assert_asks(&healed, "POST /w/live/run");
}

#[tokio::test]
async fn button_that_says_the_same_and_does_nothing_is_asked_about() {
    let page = |control: &str| {
        format!(
            "{control}<p id=first>Release 1</p>\
             <script>if (location.search) first.textContent = 'Release 3'</script>"
        )
    };
    let button = |script: &str| page(&format!("<button onclick='{script}'>Newest</button>"));
    let read = "read: { css: '#first', into: first }";
    let steps = steps(&["click: { role: link, name: Newest }", read]);
    let (contract, old) =
        (checking("output: first, contains: Release"), page("<a href=/?new>Newest</a>"));
    assert_asks(&refused(&contract, &steps, &old, &button("sort()")).await, "changes nothing");
    let sorts = button("first.textContent = `Release 3`");
    assert_has(&patched(&contract, &steps, &old, &sorts).await, "role: button");
}

#[tokio::test]
async fn search_that_lists_everything_for_any_word_is_not_healed() {
    let page = |id: &str, test: &str| {
        format!(
            "<form onsubmit='event.preventDefault(); {id}.innerHTML = [`Silva`, `Okafor`]\
             .filter((name) => {test}).map((name) => `<li>${{name}}`).join(``)'>\
             <input name=q aria-label=Search></form><h2>Results</h2><ul id={id}></ul>"
        )
    };
    let read = "read: { css: '#found li', all: true, into: names }";
    let steps = steps(&["fill: { label: Search, value: Okafor }", "press: Enter", read]);
    let (contract, old) =
        (checking("output: names, contains: Okafor"), page("found", "name == q.value"));
    let healed = refused(&contract, &steps, &old, &page("hits", "true")).await;
    assert!(healed.to_string().contains("the contract also passes"), "{healed}");
    assert_has(
        &patched(&contract, &steps, &old, &page("hits", "name == q.value")).await,
        "into: names",
    );
}

#[tokio::test]
async fn enter_does_not_send_another_form_whose_field_says_the_same() {
    let page = |action: &str, title: &str, id: &str| {
        format!(
            "<h1>Service</h1><form action={action}><p>{title}</p><input id={id} name=email aria-label=Email>\
             </form><script>location.search && document.write('Thank you')</script>"
        )
    };
    let shop = Shop::open(&page("/tilaukset", "Etsi tilauksesi", "mail")).await;
    let steps = steps(&["fill: { css: '#mail', value: ann@example.com }", "press: Enter"]);
    let workspace = shop.watched(CONTRACT, &steps).await;
    shop.show(&page("/lopeta", "Lopeta viestit", "address"));
    assert_asks(&heal(&workspace).await, "GET /lopeta");
    assert!(!shop.pages.lock().unwrap().reads.iter().any(|it| it.starts_with("/lopeta")));
}
