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
    assert_unhealed(&healed, "names something else");

    let row = |name: &str| format!("<table><tr><td>{name}<td>{}</table>", alone(name));
    let healed = refused(CONTRACT, &steps, &row("Scratch"), &row("Production")).await;
    assert_unhealed(&healed, "no record on the page is that of \"Scratch\"");
    mended(CONTRACT, &steps, &row("Scratch"), &row("Scratch").replace("Delete", "Remove")).await;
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
    assert_unhealed(&healed, "names something else");
    assert_has(
        &mended(CONTRACT, &steps, &old, &form("basic", "Starter plan")).await,
        "Starter plan",
    );
}

#[tokio::test]
async fn link_to_a_sibling_page_is_not_followed() {
    let (contract, old) =
        (checking("page: url, contains: /r/"), "<a href=/r/north>Sales North</a>");
    let steps = steps(&["click: { role: link, name: Sales North }"]);
    let healed = refused(&contract, &steps, old, "<a href=/r/west>Sales West</a>").await;
    assert_unhealed(&healed, "names something else");
    mended(&contract, &steps, old, "<a href=/r/north>Revenue North</a>").await;
}

#[tokio::test]
async fn figure_is_not_read_from_an_error_or_another_figure() {
    let contract = checking("output: sum, min: 1");
    let steps = steps(&["read: { css: .price, as: number, into: sum }"]);
    let old = "<h1>Kettle</h1><p><span class=price>$40</span>";
    for new in
        ["<p><span class=shipping-price>$4</span>", "<p><span class=price-tag>Error 503</span>"]
    {
        let healed = refused(&contract, &steps, old, &format!("<h1>Kettle</h1>{new}")).await;
        assert_unhealed(&healed, "is not the value that was read");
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
    assert_unhealed(&healed, "that of \"Payments\"");
    assert_has(
        &mended(&contract, &steps, &old, &table("other", "Payments")).await,
        "has_text: Payments",
    );
}
