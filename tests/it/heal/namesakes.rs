//! What the skill meant is gone, and its like, which is about something else, remains.

use super::*;

pub fn checking(check: &str) -> String {
    CONTRACT.replace("page: text, contains: Thank you", check)
}

pub fn post(button: &str) -> String {
    format!("<form method=post action=/orders>{button}</form>")
}

#[tokio::test]
async fn another_record_is_not_deleted() {
    let steps = steps(&["click: { role: button, name: Delete Scratch }"]);
    let alone = |name: &str| post(&format!("<button>Delete {name}</button>"));
    let healed = refused(CONTRACT, &steps, &alone("Scratch"), &alone("Production")).await;
    assert_asks(&healed, "Delete Production");

    let row = |name: &str| format!("<table><tr><td>{name}<td>{}</table>", alone(name));
    let healed = refused(CONTRACT, &steps, &row("Scratch"), &row("Production")).await;
    assert_unhealed(&healed, "is not in the record of \"Scratch\"");
    patched(CONTRACT, &steps, &row("Scratch"), &row("Scratch").replace("Delete", "Remove")).await;
}

#[tokio::test]
async fn link_in_a_row_of_two_cells_stays_with_its_record() {
    let row = |id: &str, name: &str| {
        format!("<table><tr><td>{name}<td><a {id} href=/retire/{name}>Kivezet</a></table>")
    };
    let (contract, steps) =
        (checking("page: url, contains: /retire"), steps(&["click: { css: '#go' }"]));
    let healed = refused(&contract, &steps, &row("id=go", "scratch"), &row("", "ledger")).await;
    assert_unhealed(&healed, "is not in the record of");
}

#[tokio::test]
async fn option_is_the_same_only_with_the_same_value() {
    let form = |value: &str, label: &str| {
        post(&format!(
            "<label><input type=radio name=plan value={value}>{label}</label><button>Save</button>"
        ))
    };
    let steps = steps(&["check: { label: Basic plan }", "click: { role: button, name: Save }"]);
    let old = form("basic", "Basic plan");
    let healed = refused(CONTRACT, &steps, &old, &form("enterprise", "Enterprise")).await;
    assert_asks(&healed, "May the skill go on without it?");
    assert_has(
        &patched(CONTRACT, &steps, &old, &form("basic", "Starter plan")).await,
        "Starter plan",
    );
}

#[tokio::test]
async fn link_to_a_sibling_page_is_not_followed() {
    let (contract, old) =
        (checking("page: url, contains: /r/"), "<a href=/r/north>Sales North</a>");
    let steps = steps(&["click: { role: link, name: Sales North }"]);
    let healed = refused(&contract, &steps, old, "<a href=/r/west>Sales West</a>").await;
    assert_asks(&healed, "GET /r/west in place of GET /r/north");
    patched(&contract, &steps, old, "<a href=/r/north>Revenue North</a>").await;
}

#[tokio::test]
async fn figure_is_not_read_from_an_error_or_another_figure() {
    let contract = checking("output: sum, min: 1");
    let steps = steps(&["read: { css: .price, as: number, into: sum }"]);
    let old = "<h1>Kettle</h1><p><span class=price>$40</span>";
    for (new, reason) in [
        ("<p><span class=shipping-price>$4</span>", "the same value?"),
        ("<p><span class=price-tag>Error 503</span>", "nothing like"),
    ] {
        let healed = refused(&contract, &steps, old, &format!("<h1>Kettle</h1>{new}")).await;
        assert_unhealed(&healed, reason);
    }
}

#[tokio::test]
async fn only_row_of_a_table_keeps_its_name() {
    let table = |id: &str, name: &str| {
        format!("<table><tr><th>Service<th>State<tr id={id}><td>{name}<td class=state>Up</table>")
    };
    let (contract, old) = (checking("output: state, equals: Up"), table("first", "Payments"));
    let steps = steps(&["read: { css: '#first .state', into: state }"]);
    let healed = refused(&contract, &steps, &old, &table("other", "Search")).await;
    assert_unhealed(&healed, "record of \"Payments\"");
    assert_has(
        &patched(&contract, &steps, &old, &table("other", "Payments")).await,
        "has_text: Payments",
    );
}
