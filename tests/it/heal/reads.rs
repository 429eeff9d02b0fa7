//! Flows that send nothing which could vouch for a patch.

use super::namesakes::checking;
use super::*;

#[tokio::test]
async fn link_that_was_there_before_the_search_is_not_its_result() {
    let page = |hit: &str| {
        format!(
            "<input aria-label=Search oninput='hits.innerHTML = value == `left-pad` ? `{hit}` : ``'> \
             <div id=hits></div><h2>Latest</h2><a href=/package/left-pad>left-pad</a>"
        )
    };
    let contract = checking("page: url, contains: /package/left-pad");
    let steps =
        steps(&["fill: { label: Search, value: left-pad }", "click: { css: '#hits .hit' }"]);
    let old = page("<a class=hit href=/package/left-pad>left-pad</a>");
    let healed = refused(&contract, &steps, &old, &page("")).await;
    assert_asks_nothing(&healed);
    patched(&contract, &steps, &old, &old.replace("class=hit", "class=found")).await;
}

#[tokio::test]
async fn value_with_no_name_of_its_own_is_found_by_its_term_or_its_column() {
    let contract = checking("output: value, contains: '9'");
    let terms = "<dl><dt>Beds<dd>4<dt>Floor<dd class=floor>9</dl>";
    let read = steps(&["read: { css: .floor, into: value }"]);
    let healed = patched(&contract, &read, terms, &terms.replace(" class=floor", "")).await;
    assert_has(&healed, "under: Floor");

    let table = "<table><tr><th>Hall<th>Floor<tr><td>East<td class=floor>9<tr><td>West<td class=floor>2</table>";
    let read = steps(&["read: { css: .floor, all: true, into: value }"]);
    let healed = patched(&contract, &read, table, &table.replace(" class=floor", "")).await;
    assert_has(&healed, "column: Floor");
}

#[tokio::test]
async fn section_that_holds_another_list_does_not_stand_for_an_empty_one() {
    let contract = checking("output: stays, contains: Ribeira");
    let read = steps(&["read: { css: '#upcoming li', all: true, into: stays }"]);
    let old = "<main><h2>Upcoming</h2><ul id=upcoming><li>Ribeira House</ul></main>";
    let new = "<main><h2>Upcoming</h2><ul></ul><h2>Odwołane</h2><ul><li>Ribeira House</ul></main>";
    let healed = refused(&contract, &read, old, new).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn table_of_one_row_that_became_a_list_of_labels_is_asked_about() {
    let old = "<table><tr><th>Hall<th>Floor<tr><td>East<td class=floor>9</table>";
    let new = "<table><tr><th>Hall<td>East<tr><th>Floor<td>9</table>";
    let read = steps(&["read: { css: .floor, into: value }"]);
    let diff = approved(&checking("output: value, contains: '9'"), &read, [old, new], "9").await;
    assert_has(&diff, "Floor");
}

#[tokio::test]
async fn labelled_line_of_a_card_belongs_to_that_card() {
    let old = "<table><tr><th>Part<th>Stock<tr><td>Nut<td class=stock>20<tr><td>Bolt<td class=stock>40</table>";
    let line = |label, value| format!("<div class=line><span>{label}</span><b>{value}</b></div>");
    let card = |(name, stock)| {
        format!("<div class=part><h3>{name}</h3>{}{}</div>", line("Stock", stock), line("Price", 3))
    };
    let new = [("Nut", 20), ("Bolt", 40)].map(card).concat();
    let read =
        steps(&["read: { css: .stock, within: { role: row, has_text: Bolt }, into: value }"]);
    assert_has(&patched(&checking("output: value, equals: '40'"), &read, old, &new).await, "Bolt");
}
