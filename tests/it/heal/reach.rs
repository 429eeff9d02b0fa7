//! How far a search gets on a page that has changed a lot.

use super::namesakes::{checking, post};
use super::*;

const READ_JOBS: &str = "read: { css: '#jobs li', all: true, into: jobs }";
const JOBS: &str = "<h2>Jobs</h2><ul id=jobs><li>Backup<li>Report</ul>";

fn jobs_contract() -> String {
    checking("output: jobs, contains: Backup")
}

#[tokio::test]
async fn wait_whose_element_is_gone_is_dropped_with_approval_unless_it_follows_a_write() {
    let wait = "wait: { role: button, name: Export }";
    let (old, new) =
        (format!("<button>Export</button>{JOBS}"), format!("<button>Help</button>{JOBS}"));
    let question = "May the skill go on without it?";
    let diff = approved(&jobs_contract(), &steps(&[wait, READ_JOBS]), [&old, &new], question).await;
    assert!(diff.contains("-  - wait") && !diff.contains("+  - "), "{diff}");

    let save = |then: &str| {
        format!(
            "<button onclick='fetch(`/notes`, {{ method: `POST` }}).then(() => {{ {then} }})'>Save</button>{JOBS}"
        )
    };
    let steps = steps(&["click: { text: Save }", "wait: { text: Stored }", READ_JOBS]);
    let old = save("jobs.insertAdjacentHTML(`afterend`, `<p>Stored`)");
    let healed = refused(&jobs_contract(), &steps, &old, &save("")).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn try_that_hides_the_way_is_left_out_of_the_next_search() {
    let new = format!(
        "<button onclick='side.hidden = true'>Focus</button>\
         <div id=side><button onclick='main.innerHTML = `{JOBS}`'>Work</button></div>\
         <button>Help</button><button>About</button><div id=main></div>"
    );
    let diff = patched(&jobs_contract(), &steps(&[READ_JOBS]), JOBS, &new).await;
    assert!(diff.contains("name: Work") && !diff.contains("Focus"), "{diff}");
}

#[tokio::test]
async fn dialog_that_a_try_has_left_open_is_not_asked_about() {
    let new = format!(
        "<button onclick='sure.hidden = false'>Leeren</button><button>Hilfe</button><button>Info</button>\
         <button>Konto</button><div id=sure role=dialog hidden>{}</div>",
        post("<button>Ja</button>")
    );
    let healed = refused(&jobs_contract(), &steps(&[READ_JOBS]), JOBS, &new).await;
    assert_asks_nothing(&healed);
}

#[tokio::test]
async fn search_goes_on_after_it_has_left_the_page_and_come_back() {
    let tabs = ["About", "Team", "Work"].map(|it| format!("<a href='/?tab={it}'>{it}</a> "));
    let new = format!(
        "<h1>Shop</h1><nav>{}</nav><div id=main></div>\
         <script>if (location.search == '?tab=Work') main.innerHTML = `{JOBS}`</script>",
        tabs.concat()
    );
    let old = format!("<h1>Shop</h1>{JOBS}");
    assert_has(&patched(&jobs_contract(), &steps(&[READ_JOBS]), &old, &new).await, "name: Work");
}

#[tokio::test]
async fn guess_that_brings_up_nothing_is_undone_and_the_next_is_tried() {
    let button = |name: &str, shows: &str| {
        format!("<button class=tool onclick='main.innerHTML = `{shows}`'>{name}</button>")
    };
    let old = button("Queue", JOBS).replace("class", "id=queue class") + "<div id=main></div>";
    let others = ["Eins", "Zwei", "Drei"].map(|it| button(it, &format!("<p>Seite {it}")));
    let new = format!("{}{}<div id=main></div>", others.concat(), button("Arbeit", JOBS));
    let steps = steps(&["click: { css: '#queue' }", READ_JOBS]);
    let diff = patched(&jobs_contract(), &steps, &old, &new).await;
    assert!(diff.contains("name: Arbeit") && diff.matches("click").count() == 1, "{diff}");
}

#[tokio::test]
async fn reads_that_the_contract_rejects_are_passed_over_in_one_search() {
    let contract = checking("output: load, min: 50");
    let steps = steps(&["read: { css: '#load', as: number, into: load }"]);
    let figure =
        |(name, value)| format!("<div><b>Load {name}</b><p class=figure>{value}</p></div>");
    let old = figure(("", 70)).replace("class", "id=load class");
    let new = [("A", 1), ("B", 2), ("C", 3), ("D", 4), ("E", 5), ("F", 6), ("Last", 80)];
    let pages = [&*old, &new.map(figure).concat()];
    assert_has(&approved(&contract, &steps, pages, "\"80\"").await, "Last");
}

#[tokio::test]
async fn link_that_named_its_row_is_found_in_that_row_whatever_its_count() {
    let page = |row: &dyn Fn(&str, u32) -> String| {
        format!(
            "<table><tr><th>Queue<th>Idle<th>Waiting{}{}</table><div id=main></div>\
             <script>if (location.pathname == '/queues/night/1') main.innerHTML = `{JOBS}`</script>",
            row("day", 7),
            row("night", 12)
        )
    };
    let old =
        page(&|name, count| format!("<tr><td><a href=/queues/{name}/1>{name}</a><td>-<td>{count}"));
    let new = page(&|name, count| {
        format!(
            "<tr><td>{name}<td><a href=/idle/{name}>0</a><td><a href=/queues/{name}/1>{count}</a>"
        )
    });
    let steps = steps(&["click: { role: link, name: night }", READ_JOBS]);
    let diff = patched(&jobs_contract(), &steps, &old, &new).await;
    assert_has(&diff, "column: Waiting, within: { role: row, has_text: night }");
}

#[tokio::test]
async fn value_that_has_moved_to_its_records_page_is_asked_about() {
    let contract = checking("output: price, equals: 12");
    let read = "read: { role: cell, column: Price, within: { role: row, has_text: Mug }, as: number, into: price }";
    let old =
        "<h1>Shop</h1><table><tr><th>Item<th>Price<tr><td>Lamp<td>40<tr><td>Mug<td>12</table>";
    let new = "<h1>Shop</h1><nav><a href=/lamp>Lamp</a> <a href=/mug>Mug</a></nav><div id=main></div><script>
        if (location.pathname == '/mug') main.innerHTML = '<dl><dt>Price<dd>12<dt>Stock<dd>3</dl>'</script>";
    let diff = approved(&contract, &steps(&[read]), [old, new], "the same value?").await;
    assert!(diff.contains("name: Mug") && diff.contains("under: Price"), "{diff}");
}

#[tokio::test]
async fn write_is_not_sent_while_a_wait_before_it_is_in_doubt() {
    let contract = checking("output: said, contains: Thank you");
    let steps = steps(&[
        "wait: { text: Test mode }",
        "click: { css: '#send' }",
        "read: { css: body, into: said }",
    ]);
    let old = format!("<p id=mode>Test mode</p>{ORDER_FORM}");
    for new in [ORDER_FORM, &old.replace("Test", "Live")] {
        let shop = Shop::open(&old).await;
        let workspace = shop.watched(&contract, &steps).await;
        shop.show(new);
        assert_asks(&heal(&workspace).await, "Test mode");
        assert_eq!(shop.writes(), [""; 0]);
    }
}

#[tokio::test]
async fn link_at_the_head_of_a_row_does_not_name_a_record_that_has_a_name() {
    let contract = checking("page: url, contains: approve");
    let row = |name| {
        format!("<table><tr id={name}><td><a href=/approve/{name}>Approve</a><td>{name}</table>")
    };
    let steps = steps(&["click: { role: link, name: Approve, within: { css: '#north' } }"]);
    assert_unhealed(
        &refused(&contract, &steps, &row("north"), &row("south")).await,
        "not in the record",
    );
}

#[tokio::test]
async fn new_target_keeps_the_record_that_the_author_named_by_its_heading() {
    let page = |control: &str| {
        format!(
            "<ul><li><h2>Staging</h2><form method=post action=/notes>{control}</form><li><h2>Legacy</h2>None</ul>"
        )
    };
    let old = page("<a href=# onclick='parentNode.submit()'>Rotate</a>");
    let steps = steps(&["click: { role: link, name: Rotate, under: Staging }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &page("<button>Rotate</button>")).await, "Staging");
}

#[tokio::test]
async fn link_below_this_page_is_not_followed_for_that_alone() {
    let links =
        ["profile", "pause", "renew", "plan"].map(|it| format!("<a href=/account/{it}>{it}</a> "));
    let new = format!("<h1>Account</h1><nav>{}</nav>", links.concat());
    let steps = steps(&[READ_JOBS]).replace("}}/", "}}/account");
    let shop = Shop::open(&format!("{new}{JOBS}")).await;
    let workspace = shop.watched(&jobs_contract(), &steps).await;
    shop.show(&new);
    assert_unhealed(&heal(&workspace).await, "nothing like");
    assert!(shop.pages.lock().unwrap().reads.iter().all(|path| !path.starts_with("/account/")));
}

#[tokio::test]
async fn link_is_found_in_a_submenu() {
    let link = format!("<button onclick='main.innerHTML = `{JOBS}`'>Queue</button>");
    let page = |nav: &str| {
        format!("<nav>{nav}</nav><div id=menu></div><div id=sub></div><div id=main></div>")
    };
    let new = format!(
        "<button aria-haspopup=menu onclick='menu.append(first.content)'>Menu</button>\
         <template id=first><button aria-haspopup=menu onclick='sub.append(second.content)'>Admin</button></template>\
         <template id=second>{link}</template>"
    );
    let steps = steps(&["click: { role: button, name: Queue }", READ_JOBS]);
    let healed = patched(&jobs_contract(), &steps, &page(&link), &page(&new)).await;
    assert!(healed.contains("name: Menu") && healed.contains("name: Admin"), "{healed}");
}

#[tokio::test]
async fn result_is_awaited_for_as_long_as_its_step_allows() {
    let page = |jobs: &str, ms: u32| {
        format!(
            "<button onclick='setTimeout(() => main.innerHTML = `{jobs}`, {ms})'>Load</button><div id=main></div>"
        )
    };
    let steps = steps(&["click: { text: Load }", &format!("{READ_JOBS}\n    timeout: 20s")]);
    let new = page(&JOBS.replace("id=jobs", "id=tasks"), 3500);
    assert_has(&patched(&jobs_contract(), &steps, &page(JOBS, 0), &new).await, "#tasks");
}

#[tokio::test]
async fn page_that_still_answers_is_not_left_for_one_with_a_similar_link() {
    let old =
        "<h1>Shop</h1><button onclick='document.body.append(`Thank you`)'>Send order</button>";
    let new = "<h1>Store</h1><nav><a href=/help>Help</a></nav>\
        <script>if (location.pathname == '/help') document.write('<button>Send order feedback</button>')</script>";
    let healed = refused(CONTRACT, &steps(&["click: { text: Send order }"]), old, new).await;
    assert!(
        healed["status"] == "unhealed" && !healed.to_string().contains("the same page"),
        "{healed:#}"
    );
}

#[tokio::test]
async fn last_item_is_still_counted_from_the_end() {
    let steps = steps(&["read: { css: '#jobs li', nth: -1, into: job }"]);
    let contract = checking("output: job, equals: Report");
    let healed = patched(&contract, &steps, JOBS, &JOBS.replace("id=jobs", "id=tasks")).await;
    assert!(healed.contains("#tasks") && healed.contains("nth: -1"), "{healed}");
}

#[tokio::test]
async fn of_a_records_links_the_one_with_its_old_count_is_suggested() {
    let old = "<table><tr><th>Queue<th>Jobs<tr><td><a href=/mail>mail</a><td>3</table>";
    let new = "<table><tr><th>Queue<th>Failed<th>Queued\
        <tr><td>mail<td><a href=/mail/failed>5</a><td><a href=/mail/queued>3</a></table>";
    let steps = steps(&["click: { role: link, name: mail }"]);
    let healed = refused(&checking("page: url, contains: /mail"), &steps, old, new).await;
    assert_asks(&healed, "GET /mail/queued");
}
