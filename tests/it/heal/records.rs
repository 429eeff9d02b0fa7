//! A list's records are drawn in another way, or give their buttons away.

use super::namesakes::checking;
use super::*;

const RUN: &str = "<script>const run = (job) => fetch('/jobs', { method: 'POST', body: new URLSearchParams({ job }) })\
    .then(() => document.body.append('Thank you'))</script>";
const RUN_NIGHTLY: &str =
    "click: { role: button, name: Run, within: { role: row, has_text: Nightly } }";

fn jobs(row: impl Fn(&str) -> String) -> String {
    format!("{RUN}<h1>Jobs</h1><table>{}</table>", ["Hourly", "Nightly"].map(row).concat())
}

#[tokio::test]
async fn row_that_opens_a_drawer_is_pressed_once_and_no_other() {
    let old = jobs(|job| format!("<tr><td>{job}<td><button onclick='run(`{job}`)'>Run</button>"));
    let new = jobs(|job| format!("<tr onclick='open_(`{job}`)'><td>{job}"))
        + "<div id=drawer></div><script>const open_ = (job) => \
           drawer.innerHTML = `<h2>${job}</h2><button onclick=\"run('${job}')\">Run</button>`</script>";
    let healed = patched(CONTRACT, &steps(&[RUN_NIGHTLY]), &old, &new).await;
    assert!(healed.matches("role: row").count() == 1 && !healed.contains("Hourly"), "{healed}");
}

#[tokio::test]
async fn radio_button_selects_the_record_for_a_toolbar_that_confirms() {
    let dialog = |yes: &str| {
        format!(
            "<div id=sure role=dialog hidden><h2>Are you sure?</h2><button onclick='run(job)'>{yes}</button></div>"
        )
    };
    let old = jobs(|job| {
        format!(
            "<tr><td>{job}<td><button onclick='job = `{job}`; sure.hidden = false'>Run</button>"
        )
    }) + &dialog("Yes, run");
    let new = jobs(|job| {
        format!(
            "<tr><td><input type=radio name=one onchange='job = `{job}`; go.disabled = false'><td>{job}<td>Idle"
        )
    }) + "<button id=go disabled onclick='sure.hidden = false'>Run</button>"
        + &dialog("Run");
    let steps = steps(&[RUN_NIGHTLY, "click: { role: button, name: 'Yes, run' }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "check:");
}

#[tokio::test]
async fn card_is_known_by_its_title() {
    let accounts = [("Current", 318), ("Saver", 2450)];
    let rows = accounts.map(|(name, sum)| format!("<tr><td>{name}<td class=sum>{sum}"));
    let cards = accounts.map(|(name, sum)| {
        format!("<div class=Paper><div class=Content><h2>{name}</h2><small>Balance</small><p>{sum}</p></div></div>")
    });
    let old = format!("<table><tr><th>Account<th>Balance{}</table>", rows.concat());
    let read = "read: { css: .sum, within: { role: row, has_text: Saver }, as: number, into: sum }";
    let contract = checking("output: sum, min: 1000");
    assert_has(
        &patched(&contract, &steps(&[read]), &old, &cards.concat()).await,
        "has_text: Saver",
    );
}

#[tokio::test]
async fn row_of_labels_and_values_is_no_record() {
    let old = "<dl><dt>Seats<dd>4<dt>Balance<dd id=sum>120</dl>";
    let new = "<table><tr><th>Seats<td>4<th>Balance<td>120</table>";
    let steps = steps(&["read: { css: '#sum', as: number, into: sum }"]);
    assert_has(
        &patched(&checking("output: sum, min: 0"), &steps, old, new).await,
        "under: Balance",
    );
}

#[tokio::test]
async fn list_and_its_pager_may_change_together() {
    let page = |list: &str, pager: &str| {
        format!(
            "<h1>Orders</h1><ul id={list}><li>Tea<li>Mug</ul>\
             <button onclick='{list}.innerHTML = `<li>Pot<li>Jug`; this.remove()'>{pager}</button>"
        )
    };
    let read = "read: { css: '#old li', all: true, more: { click: { text: Next } }, into: orders }";
    let contract = checking("output: orders, count: { min: 4 }");
    let (old, new) = (page("old", "Next"), page("grid", "Go on"));
    assert_has(&patched(&contract, &steps(&[read]), &old, &new).await, "Go on");
}

#[tokio::test]
async fn value_that_is_slotted_into_a_card_is_named_by_the_component() {
    let bins = [("Refuse", "6 June"), ("Recycling", "13 June")];
    let old = bins.map(|(bin, day)| format!("<article><h3>{bin}</h3><time>{day}</time></article>"));
    let cards = bins.map(|(bin, day)| {
        format!(
            "<my-card><template shadowrootmode=open><div class=card><slot></slot></div></template>\
             <h3>{bin}</h3><b>{day}</b></my-card>"
        )
    });
    let read = "read: { css: time, within: { role: article, has_text: Recycling }, into: day }";
    let contract = checking("output: day, contains: June");
    let healed = patched(&contract, &steps(&[read]), &old.concat(), &cards.concat()).await;
    assert!(healed.contains("Recycling") && !healed.contains(".card"), "{healed}");
}

#[tokio::test]
async fn list_is_healed_with_a_field_whose_column_has_moved() {
    let old = "<table><tr><th>Code<th>Part<tr class=part><td>N-1<td>Nut<tr class=part><td>B-2<td>Bolt</table>";
    let new = "<table><tr><th>Part<th>Code<tr class=row><td>Nut<td>N-1<tr class=row><td>Bolt<td>B-2</table>";
    let read =
        "read: { css: .part, all: true, fields: { code: { css: 'td:first-child' } }, into: parts }";
    let contract = checking("output: parts, count: { min: 2 }");
    assert_has(&patched(&contract, &steps(&[read]), old, new).await, "column: Code");
}

#[tokio::test]
async fn figure_is_found_by_its_title_in_a_wrapped_tile() {
    let old = "<div class=box><p>Requests</p><p>70</p></div><div class=box><p>Users</p><p id=users>10</p></div>";
    let tile = |title, figure| {
        format!("<div class=Paper><div class=Content><h6>{title}</h6><h4>{figure}</h4></div></div>")
    };
    let (read, contract) =
        (steps(&["read: { css: '#users', into: users }"]), checking("output: users, max: 50"));
    let healed = patched(&contract, &read, old, &(tile("Requests", 49) + &tile("Users", 12))).await;
    assert!(healed.contains("Users") && !healed.contains("nth"), "{healed}");
}
