//! A control has to say the same or do the same, in heals and plain runs alike.

use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::routing::get;

use super::*;

fn form(attributes: &str, words: &str, action: &str, item: &str) -> String {
    format!(
        "<meta charset=utf-8><form method=post action={action}><input type=hidden name=item value={item}> \
         <button {attributes}>{words}</button></form>"
    )
}

#[tokio::test]
async fn other_words_are_healed_only_with_the_same_request() {
    let old = form("id=send", "Order", "/orders", "mug");
    let healed = patched(CONTRACT, STEPS, &old, &form("", "注文する", "/orders", "mug")).await;
    assert_has(&healed, "注文する");
    for (action, item, question) in [
        ("/orders", "sofa", "differs in `item`"),
        ("/track/consent", "mug", "in place of POST /orders"),
    ] {
        let shop = Shop::open(&old).await;
        let workspace = shop.watched(CONTRACT, STEPS).await;
        shop.show(&form("", "Tilaa", action, item));
        assert_asks(&heal(&workspace).await, question);
        assert_eq!(shop.writes(), [""; 0]);
    }
}

#[tokio::test]
async fn same_words_may_send_to_a_new_address_and_the_proof_says_so() {
    let shop = Shop::open(&form("id=send", "Order", "/orders", "mug")).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&form("", "ORDER!", "/v2/orders", "mug"));
    let proof = heal(&workspace).await["proof"].to_string();
    assert_has(&proof, "sends POST /v2/orders, where the last passing run sent POST /orders");
}

#[tokio::test]
async fn plain_run_holds_what_a_selector_with_other_words_sends() {
    let shop = Shop::open(&form("id=send", "Order", "/orders", "mug")).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&form("id=send", "Megrendelés", "/orders", "sofa"));
    assert_eq!(workspace.json(&["run", "order"]).await["cause"], "drift");
    assert_eq!(shop.writes(), [""; 0]);

    shop.show(&form("id=send data-testid=new", "Megrendelés", "/orders", "mug"));
    assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");
    assert_eq!(shop.writes(), ["/orders"]);
}

#[tokio::test]
async fn banners_write_is_dropped_in_the_heal_and_in_later_runs() {
    let shop = Shop::open(ORDER_FORM).await;
    let workspace = shop.watched(CONTRACT, STEPS).await;
    shop.show(&format!(
        "{ORDER_FORM}<div role=dialog style='position: fixed; inset: 0; background: white'>We have moved \
         <button onclick='fetch(`/consent`, {{ method: `POST` }}); parentNode.remove()'>Close</button></div>"
    ));
    assert_has(heal(&workspace).await["diff"].as_str().unwrap(), "drop_writes: true");
    assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");
    assert!(shop.writes().iter().all(|path| path == "/orders"));
}

#[tokio::test]
async fn search_on_load_is_not_expected_of_a_later_step() {
    let page = |on_load: &str, id: &str| {
        format!("<script>{on_load}</script>{}", ORDER_FORM.replace("id=send", id))
    };
    let search = "setTimeout(() => fetch('/search', { method: 'POST', body: 'q=' }))";
    assert_has(&patched(CONTRACT, STEPS, &page(search, "id=send"), &page("", "")).await, "Order");
}

#[tokio::test]
async fn socket_message_of_a_control_in_doubt_is_held() {
    let page = |id: &str, words: &str| {
        format!(
            "<script>const line = new WebSocket(`ws://${{location.host}}/line`); \
             line.onopen = () => document.querySelector('button').hidden = false</script> \
             <button hidden {id} onclick='line.send(innerText); document.body.append(`Thank you`)'>{words}</button>"
        )
    };
    let (shown, heard) = (Arc::new(Mutex::new(page("id=send", "Ping"))), Arc::new(Mutex::new(0)));
    let (front, count) = (shown.clone(), heard.clone());
    let listen = async move |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async move |mut socket: WebSocket| {
            while let Some(Ok(message)) = socket.recv().await {
                *count.lock().unwrap() +=
                    usize::from(message.to_text().is_ok_and(|it| it == "Zrušit"));
            }
        })
    };
    let router = Router::new().route("/", get(async move || Html(front.lock().unwrap().clone())));
    let site = Site::serve(router.route("/line", get(listen))).await;
    let workspace = Workspace::new();
    workspace.write("skillwatch.yaml", "limits: { step: 3s }");
    workspace.skill("order", &CONTRACT.replace("BASE_URL", &site.url), STEPS);
    assert_eq!(workspace.json(&["run", "order"]).await["status"], "passed");

    for id in ["", "id=send"] {
        *shown.lock().unwrap() = page(id, "Zrušit");
        assert_asks(&heal(&workspace).await, "WebSocket");
        assert_eq!(*heard.lock().unwrap(), 0);
    }
    *shown.lock().unwrap() = page("", "Ping");
    assert_eq!(heal(&workspace).await["status"], "healed");
}
