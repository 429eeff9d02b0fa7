//! What `heal` does and refuses on one small shop, whose server counts what it is sent.

mod baseline;
mod forms;
mod guesses;
mod interactions;
mod namesakes;
mod near_misses;
mod questions;
mod reach;
mod reads;
mod records;
mod sameness;
mod stand_ins;
mod targets;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{Html, IntoResponse};
use serde_json::Value;

use crate::support::{Daemon, Site, Workspace};

const CONTRACT: &str = r#"
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: { default: BASE_URL } }
expect: [{ page: text, contains: Thank you }]
"#;
const STEPS: &str = r##"steps:
  - open: "{{ base_url }}/"
  - click: { css: "#send" } # the only write
"##;
const ORDER_FORM: &str =
    r#"<form method=post action=/orders><button id=send>Order</button></form>"#;

/// It answers every GET with one page, and every write with another.
struct Shop {
    site: Site,
    pages: Arc<Mutex<Pages>>,
}

#[derive(Default)]
struct Pages {
    front: String,
    after_write: String,
    /// A path whose `GET` is answered with 404.
    gone: Option<&'static str>,
    writes: Vec<String>,
    reads: Vec<String>,
}

impl Shop {
    async fn open(front: &str) -> Self {
        let pages =
            Pages { front: front.into(), after_write: "Thank you".into(), ..Pages::default() };
        let pages = Arc::new(Mutex::new(pages));
        let answer = async |State(pages): State<Arc<Mutex<Pages>>>, request: Request| {
            let mut pages = pages.lock().unwrap();
            if request.method() == Method::GET {
                pages.reads.push(request.uri().path().into());
                let is_gone = pages.gone == Some(request.uri().path());
                let status = if is_gone { StatusCode::NOT_FOUND } else { StatusCode::OK };
                return (status, Html(pages.front.clone())).into_response();
            }
            pages.writes.push(request.uri().path().into());
            match serde_json::from_str::<Value>(&pages.after_write) {
                Ok(json) => axum::Json(json).into_response(),
                Err(_) => Html(pages.after_write.clone()).into_response(),
            }
        };
        Self {
            site: Site::serve(Router::new().fallback(answer).with_state(pages.clone())).await,
            pages,
        }
    }

    fn show(&self, front: &str) {
        self.pages.lock().unwrap().front = front.into();
    }

    /// Those since the last call.
    fn writes(&self) -> Vec<String> {
        std::mem::take(&mut self.pages.lock().unwrap().writes)
    }

    fn workspace(&self, contract: &str, steps: &str) -> Workspace {
        let workspace = Workspace::new();
        workspace.write("skillwatch.yaml", "limits: { step: 3s }");
        workspace.skill("order", &contract.replace("BASE_URL", &self.site.url), steps);
        workspace
    }

    /// A workspace whose skill has had its green run.
    async fn watched(&self, contract: &str, steps: &str) -> Workspace {
        let workspace = self.workspace(contract, steps);
        let run = workspace.json(&["run", "order"]).await;
        assert_eq!(run["status"], "passed", "{run:#}");
        self.writes();
        workspace
    }
}

async fn heal(workspace: &Workspace) -> Value {
    workspace.json(&["heal", "order", "--write"]).await
}

async fn approve(workspace: &Workspace, asked: &Value) -> Value {
    let id = asked["suggestion"]["id"].as_str().unwrap();
    workspace.json(&["heal", "order", "--write", "--approve", id]).await
}

#[track_caller]
fn assert_unhealed(healed: &Value, reason: &str) {
    assert_eq!(healed["status"], "unhealed", "{healed:#}");
    assert!(healed["reason"].as_str().unwrap().contains(reason), "{healed:#}");
}

#[track_caller]
fn assert_asks_nothing(healed: &Value) {
    assert!(healed["status"] == "unhealed" && healed["suggestion"].is_null(), "{healed:#}");
}

#[track_caller]
fn assert_asks(healed: &Value, question: &str) {
    assert_eq!(healed["status"], "unhealed", "{healed:#}");
    let mut questions = healed["suggestion"]["questions"].as_array().into_iter().flatten();
    assert!(questions.any(|it| it.as_str().unwrap().contains(question)), "{healed:#}");
}

#[tokio::test]
async fn patch_is_printed_and_written_only_when_asked() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    assert_eq!(heal(&workspace).await["status"], "healthy");

    shop.show(&ORDER_FORM.replace("id=send", "data-testid=order"));
    let printed = workspace.cli(&["heal", "order"]).await;
    assert!(
        printed.code == 0 && printed.stdout.contains("+  - click: { testid: order }"),
        "{printed:#?}"
    );
    assert_eq!(workspace.read("skills/order/steps.yaml"), STEPS);

    let healed = heal(&workspace).await;
    assert_eq!((&healed["model_calls"], &healed["cost_usd"]), (&0.into(), &0.0.into()));
    assert_eq!(
        workspace.read("skills/order/steps.yaml"),
        STEPS.replace(r##"css: "#send""##, "testid: order")
    );
}

#[tokio::test]
async fn with_no_green_run_only_the_targets_own_words_let_a_heal_act() {
    let shop = Shop::open(&ORDER_FORM.replace("id=send>Order", ">Send")).await;
    assert_asks(&heal(&shop.workspace(CONTRACT, STEPS)).await, "no passing run to compare with");
    assert_eq!(shop.writes(), [""; 0]);
    let by_words = steps(&["click: { role: link, name: Send }"]);
    let healed = heal(&shop.workspace(CONTRACT, &by_words)).await;
    assert_has(healed["diff"].as_str().unwrap(), "{ role: button, name: Send }");
}

#[tokio::test]
async fn write_that_the_green_run_never_sent_does_not_leave() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show("<form method=post action=/callbacks><button>Request a call</button></form>");
    assert_asks(&heal(&workspace).await, "POST /callbacks in place of POST /orders");
    assert_eq!(shop.writes(), [""; 0]);
}

#[tokio::test]
async fn selector_that_now_hits_delete_is_not_pressed_even_by_a_plain_run() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show("<form method=post action=/account><button id=send>Delete account</button></form>");
    assert_unhealed(&heal(&workspace).await, "Delete account");
    assert_eq!(shop.writes(), [""; 0]);
}

#[tokio::test]
async fn contract_that_passes_without_the_write_proves_nothing() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&format!(
        "{}<footer>Thank you for visiting</footer>",
        ORDER_FORM.replace("id=send", "")
    ));
    assert_unhealed(&heal(&workspace).await, "the contract also passes with");
}

#[tokio::test]
async fn leftovers_under_the_same_anchor_are_accepted_with_a_warning() {
    let list = "<h2>Your orders</h2><ul id=orders><li>Mug</ul>";
    let shop = Shop::open(&format!("{ORDER_FORM}{list}")).await;
    shop.pages.lock().unwrap().after_write = list.into();
    let contract =
        CONTRACT.replace("page: text, contains: Thank you", "output: orders, contains: Mug");
    let steps = format!("{STEPS}  - read: {{ css: '#orders li', all: true, into: orders }}\n");
    let workspace = shop.watched(&contract, &steps).await;
    shop.show(&format!("{}{list}", ORDER_FORM.replace("id=send", "")));
    let healed = heal(&workspace).await;
    assert!(healed["proof"].to_string().contains("Use `unique`"), "{healed:#}");
}

#[tokio::test]
async fn patch_must_pass_the_examples_and_leave_other_monitors_no_worse() {
    let (shop, twin) = (Shop::open(ORDER_FORM).await, Shop::open(ORDER_FORM).await);
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&ORDER_FORM.replace("id=send", "data-testid=order"));
    let elsewhere = format!("{{ base_url: '{}' }}", twin.site.url);

    workspace.write(
        "schedules/twin.yaml",
        format!("monitors: [{{ name: twin, skill: order, every: 1h, inputs: {elsewhere} }}]"),
    );
    let both = workspace.json(&["heal", "order"]).await;
    assert_has(both["diff"].as_str().unwrap(), r##"any: [{ css: "#send" }, { testid: order }]"##);
    assert_has(&both["proof"].to_string(), "Other monitors that pass with it: twin.");

    let contract = workspace.read("skills/order/contract.yaml");
    workspace
        .write("schedules/twin.yaml", "")
        .write("skills/order/contract.yaml", format!("{contract}examples: [{elsewhere}]"));
    twin.show("<h1>Closed</h1>");
    assert_unhealed(&heal(&workspace).await, "example 1");
}

#[tokio::test]
async fn break_in_a_used_skill_is_healed_there() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    workspace.skill(
        "caller",
        &workspace.read("skills/order/contract.yaml"),
        "steps: [{ use: order }]",
    );
    shop.show(&ORDER_FORM.replace("id=send", ""));
    let healed = workspace.json(&["heal", "caller"]).await;
    assert!(
        healed["diff"].as_str().unwrap().starts_with("--- a/skills/order/steps.yaml"),
        "{healed:#}"
    );
}

#[tokio::test]
async fn irreversible_skill_orders_once_across_retry_heal_and_proof() {
    let confirmation = "<h1>Thank you</h1><dl><dt>Reference<dd id=reference>A-1</dl>";
    let (live, stage) = (Shop::open(ORDER_FORM).await, Shop::open(ORDER_FORM).await);
    live.pages.lock().unwrap().after_write = confirmation.into();
    let contract = CONTRACT.replace("repeatable", "irreversible");
    let steps = format!("{STEPS}  - read: {{ css: '#reference', into: reference }}\n");
    let workspace = live.watched(&contract, &steps).await;
    for shop in [&live, &stage] {
        shop.pages.lock().unwrap().after_write =
            confirmation.replace("id=reference", "id=order-reference");
    }
    assert_unhealed(&heal(&workspace).await, "`rehearse`");
    assert_eq!(live.writes(), [""; 0]);

    let contract = workspace.read("skills/order/contract.yaml");
    workspace.write(
        "skills/order/contract.yaml",
        format!("{contract}rehearse: {{ base_url: '{}' }}", stage.site.url),
    );
    workspace.write(
        "schedules/order.yaml",
        "monitors: [{ name: order, skill: order, every: 300d, retries: 2 }]",
    );
    let daemon = Daemon::start(&workspace).await;
    workspace.mail("Until then, the monitor keeps failing").await;
    daemon.state("order", "failing").await;
    assert_eq!(live.writes(), ["/orders"]);
    // One rehearsal, one exploration, and three replays each of the plain patch and of the one that
    // keeps the old target. A control run leaves the order out.
    assert_eq!(stage.writes(), ["/orders"; 8]);
}

/// Heals `steps` across a redesign, and gives the patched steps.
async fn patched(contract: &str, steps: &str, old: &str, new: &str) -> String {
    let shop = Shop::open(old).await;
    let workspace = shop.watched(contract, steps).await;
    shop.show(new);
    let healed = heal(&workspace).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    workspace.read("skills/order/steps.yaml")
}

/// The diff that one approval gives.
async fn approved(contract: &str, steps: &str, [old, new]: [&str; 2], question: &str) -> String {
    let shop = Shop::open(old).await;
    let workspace = shop.watched(contract, steps).await;
    shop.show(new);
    let asked = heal(&workspace).await;
    assert_asks(&asked, question);
    let healed = approve(&workspace, &asked).await;
    assert_eq!(healed["status"], "healed", "{healed:#}");
    healed["diff"].as_str().unwrap().into()
}

/// `later` are the steps after opening the shop, one a line.
fn steps(later: &[&str]) -> String {
    let later: String = later.iter().map(|step| format!("  - {step}\n")).collect();
    format!("steps:\n  - open: '{{{{ base_url }}}}/'\n{later}")
}

#[track_caller]
fn assert_has(steps: &str, part: &str) {
    assert!(steps.contains(part), "{steps}");
}

const THANKS: &str = r#"onclick="document.body.append('Thank you')""#;

#[tokio::test]
async fn symbol_is_known_by_its_title() {
    let old = format!("<button {THANKS}>Create a list</button>");
    let new = format!(
        "<button title='Load a list'>⬆</button><button title='Create a list' {THANKS}>➕</button>"
    );
    let steps = steps(&["click: { role: button, name: Create a list }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, r#"button[title=\"Create a list\"]"#);
}

#[tokio::test]
async fn link_with_wholly_new_words_is_known_by_its_address() {
    let contract = CONTRACT.replace("text, contains: Thank you", "url, contains: /password");
    let old = "<a href=/password>this form</a>";
    let steps = steps(&["click: { role: link, name: this form }"]);
    let new = old.replace("this form", "Reset password");
    assert_has(&patched(&contract, &steps, old, &new).await, "name: Reset password");

    let shop = Shop::open(old).await;
    let workspace = shop.watched(&contract, &steps).await;
    shop.show(&old.replace("/password>this form", "/account>Delete"));
    assert_unhealed(&heal(&workspace).await, "deletes, pays or signs out");
}

#[tokio::test]
async fn shapes_and_text_in_a_drawing_are_found_again() {
    let seat = |id: &str, y: u32, handler: &str| {
        format!(
            "<g id={id} transform='translate(0 {y})'><rect class=seat width=80 height=30 /> \
             <text class=seat-label x=90 y=20>Row {id}</text></g><script>{id}.onclick = () => {{ {handler} }}</script>"
        )
    };
    let (front, back) =
        (seat("front", 0, ""), seat("back", 40, "document.body.append('Thank you')"));
    let old = format!("<svg>{front}{back}</svg>");
    let steps = steps(&[
        "click: { css: '#back rect.seat' }",
        "read: { css: '#back .seat-label', into: label }",
    ]);
    let contract = CONTRACT.replace("[{ page", "[{ output: label, equals: Row back }, { page");
    let patched = patched(&contract, &steps, &old, &old.replace("class=", "class=plan-")).await;
    assert_has(&patched, ".plan-seat-label");
}

#[tokio::test]
async fn menu_that_opened_on_hover_is_now_clicked() {
    let old = format!(
        "<style>#export:not(:hover) + a:not(:hover) {{ display: none }}</style> \
         <a id=export href=#>Export</a><a href=# {THANKS}>Clipboard</a>"
    );
    let new = format!(
        "<a id=export href=# onclick='this.after(item.content)'>Export</a> \
         <template id=item><a href=# {THANKS}>Clipboard</a></template>"
    );
    let steps = steps(&["hover: { css: '#export' }", "click: { text: Clipboard }"]);
    assert_has(&patched(CONTRACT, &steps, &old, &new).await, "click: { role: link, name: Export }");
}

#[tokio::test]
async fn tab_that_a_panel_opens_on_is_not_pressed() {
    let done = format!("<button {THANKS}>Copy</button>");
    let old = format!(
        "<a id=plain href=# onclick='pane.hidden = false'>Text</a><p id=pane hidden>{done}"
    );
    let new = format!(
        "<button aria-expanded=false onclick='pane.hidden = false'>More</button> \
         <p id=pane hidden><button role=tab aria-selected=true>Text</button>{done}"
    );
    let steps = steps(&["click: { css: '#plain' }", "click: { text: Copy }"]);
    let patched = patched(CONTRACT, &steps, &old, &new).await;
    assert!(patched.contains("name: More") && !patched.contains("Text"), "{patched}");
}

#[tokio::test]
async fn options_are_anchored_by_the_label_of_their_list() {
    let contract = CONTRACT.replace("[{ page", "[{ output: days, contains: Monday }, { page");
    let list = "<select id=days multiple><option>Monday</select>";
    let old = format!("<button id=go {THANKS}>Go</button><h2>Chosen days</h2>{list}");
    let new = format!(
        "<button {THANKS}>Go</button><h2>History</h2><label for=days>Chosen days</label>{list}"
    );
    let steps =
        steps(&["click: { css: '#go' }", "read: { css: '#days option', all: true, into: days }"]);
    assert_has(&patched(&contract, &steps, &old, &new).await, "#days option");
}

#[tokio::test]
async fn consent_is_declined_in_an_optional_step() {
    let banner = "<div role=dialog style='position: fixed; inset: 0; background: white' \
        onclick='this.remove()'>We use cookies <button>Accept all</button><button>Reject all</button></div>";
    let patched = patched(CONTRACT, STEPS, ORDER_FORM, &format!("{ORDER_FORM}{banner}")).await;
    assert_has(&patched, "click: { role: button, name: Reject all }\n    optional: true");
}

#[tokio::test]
async fn new_safeguard_before_a_deletion_is_not_passed() {
    let old = "<form method=post action=/delete><button id=send>Delete</button></form>";
    let shop = Shop::open(old).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(
        "<button id=send onclick='sure.showModal()'>Delete</button><dialog id=sure>Are you sure? \
         <form method=post action=/delete><button>Continue</button></form></dialog>",
    );
    assert_asks(&heal(&workspace).await, "as the last passing run did at another step");
    assert_eq!(shop.writes(), [""; 0]);
}

#[tokio::test]
async fn value_is_not_typed_into_a_field_of_another_kind() {
    let old = ORDER_FORM.replace("<button", "<input id=mail type=email aria-label=Contact><button");
    let steps = steps(&["fill: { css: '#mail', value: a@shop.test }", "click: { css: '#send' }"]);
    let shop = Shop::open(&old).await;
    let workspace = shop.watched(CONTRACT, &steps).await;
    shop.show(&old.replace("id=mail type=email", "type=tel"));
    assert_asks(&heal(&workspace).await, "May the skill go on without it?");
    assert_eq!(shop.writes(), [""; 0]);
}

/// Why `steps` stay unhealed after a change, during which nothing is sent to `/orders`.
async fn refused(contract: &str, steps: &str, old: &str, new: &str) -> Value {
    let shop = Shop::open(old).await;
    let workspace = shop.watched(contract, steps).await;
    shop.show(new);
    let healed = heal(&workspace).await;
    assert!(!shop.writes().contains(&"/orders".into()), "{healed:#}");
    healed
}

#[tokio::test]
async fn write_that_the_page_sends_unasked_is_not_owed_by_a_step() {
    let save = "fetch('/view', { method: 'POST', body: 'zoom=1' })";
    let page = |on_load: &str, id: &str, on_click: &str| {
        format!(
            "<script>{on_load}</script><button id={id} onclick=\"{on_click}; box.hidden = false\">Start</button> \
             <div id=box hidden>{ORDER_FORM}</div>"
        )
    };
    let steps = steps(&["click: { css: '#start' }", "click: { css: '#send' }"]);
    let old = page("", "start", save);
    assert_has(&patched(CONTRACT, &steps, &old, &page(save, "begin", "")).await, "name: Start");
    let shop = Shop::open(&old).await;
    let workspace = shop.watched(CONTRACT, &steps).await;
    shop.show(&page("", "begin", ""));
    assert_unhealed(&heal(&workspace).await, "sends no request that succeeds");
}

#[tokio::test]
async fn tab_in_a_form_is_opened_for_the_value_behind_it() {
    let contract = CONTRACT.replace("page: text, contains: Thank you", "output: code, equals: A-1");
    let old = "<form><textarea id=export>A-1</textarea></form>";
    let new = "<form><a href=#raw onclick='raw.hidden = false'>Source</a> \
        <div id=raw hidden><textarea id=export-text>A-1</textarea></div></form>";
    let steps = steps(&["read: { css: '#export', into: code }"]);
    assert_has(&patched(&contract, &steps, old, new).await, "click: { role: link, name: Source }");
}

#[tokio::test]
async fn button_that_now_opens_a_form_is_followed_by_that_forms_own() {
    let contract = CONTRACT.replace("page: text, contains: Thank you", "output: rate, equals: Low");
    let page = |first: &str, second: &str| {
        format!(
            "<script>const show = () => {{ rate.hidden = false }}</script>{first} \
             <button id=second {second} onclick=show()>Submit</button><h2>Rate</h2><p id=rate hidden>Low"
        )
    };
    let steps = steps(&["click: { css: '#ask' }", "read: { css: '#rate', into: rate }"]);
    let old = page("<button id=ask onclick=show()>Get a quote</button>", "hidden");
    let new = page("<button onclick='second.hidden = false'>Get a quote</button>", "hidden");
    assert_has(&patched(&contract, &steps, &old, &new).await, "name: Submit");

    let dead = page("<button>Get a quote</button>", "");
    assert_unhealed(&refused(&contract, &steps, &old, &dead).await, "hidden");
}

#[tokio::test]
async fn cancel_does_not_stand_in_for_yes() {
    let old = ORDER_FORM.replace("Order", "Yes");
    let new = "<form method=post action=/orders><button>Cancel</button></form>";
    assert_unhealed(&refused(CONTRACT, STEPS, &old, new).await, "closes or cancels");
}
