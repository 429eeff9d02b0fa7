//! How a patch names an element that has no name of its own.

use super::namesakes::checking;
use super::*;

#[tokio::test]
async fn place_is_still_told_by_the_authors_text() {
    let tiles = |name: &str| {
        let tile = |(label, figure)| {
            format!(
                "<div data-testid={name}><div><p>{label}</p><p>This year, all shops</p><b data-testid=figure>{figure}</b></div></div>"
            )
        };
        [("Orders", 4), ("Revenue", 630)]
            .map(|it| format!("<section>{}</section>", tile(it)))
            .concat()
    };
    let read = steps(&[
        "read: { testid: figure, within: { testid: tile, has_text: Revenue }, into: sum }",
    ]);
    let contract = checking("output: sum, contains: '630'");
    let healed = patched(&contract, &read, &tiles("tile"), &tiles("metric")).await;
    assert_has(&healed, "within: { testid: metric, has_text: Revenue }");
}

#[tokio::test]
async fn card_that_says_more_is_named_by_the_authors_words() {
    let card = |name: &str| {
        format!("<a href=/{name}><h3>{name}</h3><p>{}</p></a>", "Changed a while ago. ".repeat(5))
    };
    let (old, new) = (
        "<a href=/churn>churn</a> <a href=/price>price</a>",
        ["churn", "price"].map(card).concat(),
    );
    let click = steps(&["click: { role: link, name: price }"]);
    let healed = patched(&checking("page: url, contains: /price"), &click, old, &new).await;
    assert_has(&healed, "(^| )price( |$)");
}

#[tokio::test]
async fn link_that_has_become_a_count_is_named_by_its_address() {
    let (old, new) = ("<a href=/failed>Failed: 3</a>", "<a href=/all>9</a> <a href=/failed>3</a>");
    let click = steps(&["click: { role: link, name: { matches: ^Failed } }"]);
    let healed = patched(&checking("page: url, contains: /failed"), &click, old, new).await;
    assert_has(&healed, "href=");
}

#[tokio::test]
async fn read_is_not_placed_by_a_name_that_its_own_value_gives() {
    let table = |caption: &str| {
        format!(
            "<table><caption{caption}>Main broker</caption><tr><td>1</table><table><caption>Spare</caption></table>"
        )
    };
    let wrapped = |caption| {
        format!(
            "<div id=top>{}</div>",
            table(caption).replace("</table><table>", "</table></div><div><table>")
        )
    };
    let read = steps(&["read: { css: .name, into: broker }"]);
    let contract = checking("output: broker, contains: broker");
    let healed = patched(&contract, &read, &wrapped(" class=name"), &wrapped("")).await;
    assert!(!healed.contains("Main broker"), "{healed}");
}

#[tokio::test]
async fn list_with_only_utility_classes_is_named_by_the_way_down_to_it() {
    let mail = |class: &str| {
        let one = |(subject, from)| {
            format!(
                "<button data-testid=mail><div class=flex><div><span>{from}</span></div><div><span class='{class}'>{subject}</span></div></div></button>"
            )
        };
        [("Invoice", "Billing"), ("Welcome", "Support")].map(one).concat()
    };
    let read = steps(&["read: { css: .subject, all: true, into: subjects }"]);
    let contract = checking("output: subjects, equals: [Invoice, Welcome]");
    let healed = patched(&contract, &read, &mail("subject"), &mail("")).await;
    assert_has(&healed, "within: { testid: mail }");
}

#[tokio::test]
async fn new_target_leaves_out_what_varies() {
    let message = |class: &str| {
        format!(
            "<p class={class}></p><script>document.querySelector('p').append(`Job ${{Date.now()}} was queued. Thank you`)</script>"
        )
    };
    let wait = steps(&["wait: { css: .alert, has_text: was queued }"]);
    let healed = patched(CONTRACT, &wait, &message("alert"), &message("toast")).await;
    assert_has(&healed, "has_text: was queued");
}
