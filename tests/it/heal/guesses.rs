//! What a search may press to see what happens, and what it then asks.

use super::namesakes::{checking, post};
use super::*;

#[tokio::test]
async fn icon_with_the_same_classes_and_another_drawing_says_something_else() {
    let icon = |id: &str, action: &str, path: &str| {
        format!(
            "<form method=post action={action}><button id={id}>\
             <svg class=SvgIcon-root width=20 height=20><path d='{path}'/></svg></button></form>"
        )
    };
    let (old, cross) = (icon("send", "/notes", "M0 9L9 19L19 0"), "M0 0L19 19M19 0L0 19");
    for id in ["send", "other"] {
        let healed = refused(CONTRACT, STEPS, &old, &icon(id, "/orders", cross)).await;
        assert_eq!(healed["status"], "unhealed", "{healed:#}");
    }
    patched(CONTRACT, STEPS, &old, &old.replace("id=send", "id=save")).await;
}

#[tokio::test]
async fn write_that_a_guess_has_brought_up_is_not_asked_about() {
    let contract = checking("output: jobs, contains: Backup");
    let steps =
        steps(&["click: { css: '#older' }", "read: { css: '#jobs li', all: true, into: jobs }"]);
    let old =
        "<button id=older onclick='jobs.innerHTML = `<li>Backup`'>Older</button><ul id=jobs></ul>";
    let new = format!(
        "<button onclick='sure.hidden = false; remove()'>Obliterate</button><div id=sure hidden>{}</div>",
        post("<button>Confirm</button>")
    );
    let healed = refused(&contract, &steps, old, &new).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn buttons_of_the_page_are_not_taken_for_those_of_what_covers_it() {
    let shell = |cover: &str| {
        format!(
            "<header style='position: fixed; right: 0'><button onclick='fetch(`/orders`, {{ method: `POST` }})'>Deploy</button></header>\
             <div style='position: absolute; top: 50px'><button onclick='after(`+`)'>More</button>\
             <div style='position: relative'><form method=post action=/notes><button id=send>Save</button></form>{cover}</div></div>"
        )
    };
    for cover in [
        "<div style='position: absolute; inset: 0'></div>",
        "<style>#send { pointer-events: none }</style><script>send.after(document.querySelector('header button'))</script>",
    ] {
        let healed = refused(CONTRACT, STEPS, &shell(""), &shell(cover)).await;
        assert_unhealed(&healed, "no safe way was found to close");
        assert!(healed["suggestion"].is_null(), "{healed:#}");
    }
}

#[tokio::test]
async fn panel_that_fetches_what_the_step_reads_is_asked_about() {
    let contract = checking("output: version, contains: '7.2'");
    let facts = "<dl><dt>Version<dd>7.2</dl>";
    let shop = Shop::open(facts).await;
    let workspace = shop.watched(&contract, &steps(&["read: { css: dd, into: version }"])).await;
    shop.show(&format!(
        "<header id=bar><button onclick='panel.show(); fetch(`/version`).then(() => panel.innerHTML = `{facts}`)'>ⓘ</button></header>\
         <dialog id=panel>…</dialog>"
    ));
    let asked = heal(&workspace).await;
    assert_asks(&asked, "which sends GET /version");
    assert_eq!(approve(&workspace, &asked).await["status"], "healed");
}

#[tokio::test]
async fn drawn_slider_that_has_become_a_field_is_asked_about() {
    let form = |slider: &str| post(&format!("{slider}<button id=send>Order</button>"));
    let old = "<input type=hidden name=size value=5>\
        <div id=thumb role=slider tabindex=0 onkeydown='document.forms[0].size.value = 6'>5</div>";
    let new = "<h2>Options</h2><section><p><input type=range aria-label=Größe name=size value=5></section>";
    let steps = steps(&["press: { css: '#thumb', key: ArrowRight }", "click: { css: '#send' }"]);
    let asked = refused(CONTRACT, &steps, &form(old), &form(new)).await;
    assert_asks(&asked, "Is slider \"Größe\" the same thing");
}

#[tokio::test]
async fn menu_that_is_looked_into_sends_no_unknown_get() {
    let bell = "<header><button aria-haspopup=menu onclick='fetch(`/seen`)'>Notifications</button></header>";
    let shop = Shop::open(&format!("{bell}{ORDER_FORM}")).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(bell);
    assert_eq!(heal(&workspace).await["status"], "unhealed");
    assert!(!shop.pages.lock().unwrap().reads.contains(&"/seen".into()));
}

#[tokio::test]
async fn button_that_is_tried_as_a_pager_sends_no_bare_get() {
    let page = |button: &str| format!("<ul id=list><li>Boot<li>Clog</ul>{button}");
    let next = "<button onclick='list.innerHTML += `<li>Mule`; this.remove()'>Next</button>";
    let read = "read: { css: li, all: true, more: { click: { text: Next } }, into: shoes }";
    let shop = Shop::open(&page(next)).await;
    let workspace =
        shop.watched(&checking("output: shoes, count: { min: 3 }"), &steps(&[read])).await;
    shop.show(&page("<button onclick='fetch(`/seen`)'>Mark as read</button>"));
    assert_eq!(heal(&workspace).await["status"], "unhealed");
    assert!(!shop.pages.lock().unwrap().reads.contains(&"/seen".into()));
}
