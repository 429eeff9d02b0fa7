//! What `heal` does and refuses on one small shop, whose server counts what it is sent.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::response::Html;
use serde_json::Value;

use crate::support::{Daemon, Site, Workspace, eventually};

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
    writes: Vec<String>,
}

impl Shop {
    async fn open(front: &str) -> Self {
        let pages =
            Pages { front: front.into(), after_write: "Thank you".into(), writes: Vec::new() };
        let pages = Arc::new(Mutex::new(pages));
        let answer = async |State(pages): State<Arc<Mutex<Pages>>>, request: Request| {
            let mut pages = pages.lock().unwrap();
            if request.method() == Method::GET {
                return Html(pages.front.clone());
            }
            pages.writes.push(request.uri().path().into());
            Html(pages.after_write.clone())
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
        assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");
        self.writes();
        workspace
    }
}

async fn heal(workspace: &Workspace) -> Value {
    workspace.json(&["heal", "order", "--write"]).await
}

#[track_caller]
fn assert_unhealed(healed: &Value, reason: &str) {
    assert_eq!(healed["status"], "unhealed", "{healed:#}");
    assert!(healed["reason"].as_str().unwrap().contains(reason), "{healed:#}");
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
async fn with_no_green_run_the_target_itself_is_the_clue() {
    let shop = Shop::open(&ORDER_FORM.replace("id=send>Order", ">Send")).await;
    let healed = heal(&shop.workspace(CONTRACT, STEPS)).await;
    assert!(
        healed["diff"].as_str().unwrap().contains("{ role: button, name: Send }"),
        "{healed:#}"
    );
}

#[tokio::test]
async fn write_that_the_green_run_never_sent_does_not_leave() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show("<form method=post action=/callbacks><button>Request a call</button></form>");
    assert_unhealed(&heal(&workspace).await, "where the green run sent POST /orders");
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
    assert!(healed["proof"].to_string().contains("needs `unique`"), "{healed:#}");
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
    assert_unhealed(&heal(&workspace).await, &format!("would break order on {}", twin.site.url));

    let contract = workspace.read("skills/order/contract.yaml");
    workspace
        .write("schedules/twin.yaml", "")
        .write("skills/order/contract.yaml", format!("{contract}examples: [{elsewhere}]"));
    assert_unhealed(&heal(&workspace).await, "example 1");
}

#[tokio::test]
async fn break_in_a_used_skill_is_mended_there() {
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
    daemon.state("order", "patched").await;
    eventually("the owner's mail", async || workspace.mails().pop()).await;
    assert_eq!(live.writes(), ["/orders"]);
    // One exploration and three replays. The control run leaves the order out.
    assert_eq!(stage.writes(), ["/orders"; 4]);
}
