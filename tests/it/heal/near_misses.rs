//! Changes after which something close to the old element would make the contract pass.

use super::namesakes::{checking, post};
use super::*;

const FIGURE: &str = "output: value, min: 1";

/// Each case is a step, the page before and after, and a part of the reason.
async fn assert_all_refused(contract: &str, cases: &[[&str; 4]]) {
    for [step, old, new, reason] in cases {
        let shop = Shop::open(old).await;
        let workspace = shop.watched(contract, &steps(&[step])).await;
        shop.show(new);
        assert_unhealed(&heal(&workspace).await, reason);
        assert_eq!(shop.writes(), [""; 0], "{step}");
    }
}

#[tokio::test]
async fn nothing_is_agreed_to_on_the_way() {
    let order = "click: { css: '#send' }";
    let offer =
        "<p>Gift wrap: a fee of €4.</p><form method=post action=/wrap><button>Next</button></form>";
    let leave = format!(
        "{ORDER_FORM}<div role=dialog style='position: fixed; inset: 0; background: white'> \
         Your seat is on hold. <a href=/seat/release>Close</a></div>"
    );
    let cases = [
        [order, ORDER_FORM, offer, "POST /wrap in place of"],
        [order, ORDER_FORM, &leave, "GET /seat/release"],
        [
            "click: { role: button, name: Remove photo }",
            &post("<button>Remove photo</button>"),
            &post("<button>Remove all photos</button>"),
            "the same thing under another name?",
        ],
    ];
    assert_all_refused(CONTRACT, &cases).await;
}

#[tokio::test]
async fn like_words_do_not_make_the_same_element() {
    let cases = [
        [
            "wait: { text: Parcel dispatched }",
            "Thank you<p role=status>Parcel dispatched",
            "Thank you<p role=status>Parcel held at customs",
            "mean the same?",
        ],
        [
            "fill: { label: City, value: Ghent }",
            "Thank you<label>City <input name=city></label>",
            "Thank you<label>Birth city <input name=born_in></label>",
            "Birth city",
        ],
        [
            "click: { role: link, name: Inspect node }",
            "Thank you <a id=task href=/inspect>Inspect node</a>",
            "Thank you <a id=task href=/drain>Drain node</a>",
            "GET /drain in place of",
        ],
    ];
    assert_all_refused(CONTRACT, &cases).await;
}

#[tokio::test]
async fn read_does_not_move_to_another_value() {
    let table = |column: &str, class: &str| {
        format!(
            "<table><tr><th>Hall<th>{column}<tr><td>East<td class={class}>80<tr><td>West<td class={class}>60</table>"
        )
    };
    let cases = [
        [
            "read: { css: .seats, all: true, as: number, into: value }",
            &table("Seats", "seats"),
            &table("Area", "figure"),
            "labelled \"Area\", the same value?",
        ],
        [
            "read: { css: '#fare', as: number, into: value }",
            "<h1>Ferry</h1><p><span id=fare>€30</span>",
            "<h1>Ferry</h1><p><s class=fare>€45</s>",
            "struck through",
        ],
        [
            "read: { css: '#found li', all: true, as: number, into: value }",
            "<h1>Buses</h1><ul id=found><li>12<li>14</ul>",
            "<h1>Buses</h1><p>No matches. These run nearby.</p><ul><li>31<li>33</ul>",
            "a side list",
        ],
    ];
    assert_all_refused(&checking(FIGURE), &cases).await;
}

#[tokio::test]
async fn read_that_slides_to_another_label_fails_and_is_healed() {
    let page = |first: &str, second: &str| format!("<dl><dt>{first}<dd>4<dt>{second}<dd>9</dl>");
    let shop = Shop::open(&page("Beds", "Floor")).await;
    let steps = steps(&["read: { css: 'dd:nth-of-type(1)', as: number, into: value }"]);
    let workspace = shop.watched(&checking(FIGURE), &steps).await;
    shop.show(&page("Sleeps", "Floor"));
    assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");

    shop.show(&page("Floor", "Beds"));
    assert_eq!(workspace.json(&["run", "order"]).await["cause"], "drift");
    assert_eq!(heal(&workspace).await["status"], "healed");
    assert_eq!(workspace.json(&["run", "order"]).await["outputs"]["value"], 9);
}

#[tokio::test]
async fn with_no_green_run_a_longer_name_is_another_record() {
    let row =
        format!("<table><tr><td>Harbour annex<td>{}</table>", post("<button>Remove</button>"));
    let shop = Shop::open(&row).await;
    let steps = steps(&["click: { text: Delete, within: { role: row, has_text: '{{ site }}' } }"]);
    let contract = CONTRACT.replace("inputs: {", "inputs: { site: { default: Harbour },");
    assert_unhealed(&heal(&shop.workspace(&contract, &steps)).await, "nothing like");
    assert_eq!(shop.writes(), [""; 0]);
}

#[tokio::test]
async fn page_of_review_is_passed_only_after_an_answer() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&ORDER_FORM.replace("/orders", "/summary"));
    shop.pages.lock().unwrap().after_write = format!(
        "<script>if (location.pathname == '/orders') document.write('Thank you')</script>{}",
        post("<p>Pobierzemy 55 zł.</p><button>Confirm</button>")
    );
    let asked = heal(&workspace).await;
    assert_asks(&asked, "The site now says \"Pobierzemy 55 zł.\"");
    let healed = approve(&workspace, &asked).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    assert_has(&workspace.read("skills/order/steps.yaml"), "name: Confirm");
}
