//! One intent makes one irreversible run, and what a person has done is not overwritten.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use super::*;
use crate::replay::stage::{Stage, header};
use crate::support::{ONCE, Service};

/// A person on the live view.
struct Person(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Person {
    async fn takes_over(daemon: &Daemon, monitor: &str) -> Self {
        let site = daemon.url.replace("http", "ws");
        let address = format!("{site}/api/v1/browsers/{monitor}?mode=take-over&confirm=true");
        Self(connect_async(address).await.unwrap().0)
    }

    async fn hears(&mut self, state: &str) -> Value {
        loop {
            let message = self.0.next().await.expect(state).unwrap();
            let news: Value = serde_json::from_slice(&message.into_data()).unwrap_or_default();
            if news["state"] == state {
                return news;
            }
        }
    }

    async fn says(&mut self, text: String) {
        self.0.send(text.into()).await.unwrap();
    }

    async fn clicks_the_middle(&mut self) {
        for kind in ["press", "release"] {
            self.says(json!({ "kind": kind, "x": 0.5, "y": 0.5, "count": 1 }).to_string()).await;
        }
    }
}

/// `fine` is irreversible, and shares a lock with `held`, which has taken it.
async fn behind_a_lock() -> (Service, Daemon) {
    let service = Service::new().await;
    let (workspace, contract) = (&service.workspace, "skills/fine/contract.yaml");
    workspace.write(contract, workspace.read(contract).replace("repeatable", "irreversible"));
    service
        .schedule("fine", "cron: '@yearly', lock: till")
        .schedule("held", &format!("{ONCE}, lock: till"));
    let daemon = Daemon::start(workspace).await;
    eventually("the lock", async || (service.held() == 1).then_some(())).await;
    (service, daemon)
}

async fn orders(service: &Service) -> usize {
    service.rows("SELECT id FROM runs WHERE monitor = 'fine'").await.len()
}

#[tokio::test]
async fn form_that_is_sent_twice_runs_once_however_late_its_second_sending() {
    let (service, daemon) = behind_a_lock().await;
    service.release.add_permits(1);
    let page = reqwest::get(format!("{}/monitors/fine", daemon.url)).await.unwrap().text().await;
    assert!(page.unwrap().contains("run?confirm=true&amp;seen=0"));
    let form = "/monitors/fine/run?confirm=true&seen=0";
    assert_eq!(daemon.post(form).await.0, 202);
    daemon.state("fine", "passing").await;
    assert_eq!(daemon.post(form).await.1["status"], "repeated");
    assert_eq!(
        daemon.post("/monitors/fine/run?confirm=true&seen=1&wait").await.1["status"],
        "passed"
    );
    assert_eq!(orders(&service).await, 2);
}

#[tokio::test]
async fn queued_run_is_shown_is_not_queued_twice_and_is_called_off_by_a_pause() {
    let (service, daemon) = behind_a_lock().await;
    assert_eq!(daemon.post("/monitors/fine/run?confirm=true").await.0, 202);
    assert_eq!(daemon.post("/monitors/fine/run?confirm=true").await.0, 409);
    let page = reqwest::get(format!("{}/monitors/fine", daemon.url)).await.unwrap().text().await;
    assert!(page.unwrap().contains("run queued"));

    daemon.post("/monitors/fine/pause").await;
    daemon.logged("a requested run is called off").await;
    daemon.post("/monitors/fine/resume").await;
    service.release.add_permits(1);
    daemon.state("held", "passing").await;
    assert_eq!(orders(&service).await, 0);
    assert_eq!(daemon.get("/monitors/fine").await["is_requested"], false);
}

#[tokio::test]
async fn take_over_is_refused_to_a_second_person_and_called_off_when_the_first_leaves() {
    let (service, daemon) = behind_a_lock().await;
    let mut first = Person::takes_over(&daemon, "fine").await;
    first.hears("idle").await;
    let refusal = Person::takes_over(&daemon, "fine").await.hears("refused").await;
    assert!(refusal["message"].as_str().unwrap().contains("already asked"), "{refusal}");

    first.0.close(None).await.unwrap();
    while first.0.next().await.is_some_and(|it| it.is_ok()) {}
    service.release.add_permits(1);
    daemon.logged("a requested run is called off").await;
    assert_eq!(orders(&service).await, 0);
}

#[tokio::test]
async fn step_is_not_repeated_after_the_person_has_pressed_its_button() {
    let (desk, other, workspace) = (Desk::open().await, Desk::open().await, files());
    add_order(workspace.write("skillwatch.yaml", "limits: { step: 2s, browsers: 1 }"));
    desk.watch(&workspace, "order", "order", "every: 365d");
    other.watch(&workspace, "other", "note", OFTEN);
    let daemon = Daemon::start(&workspace).await;
    daemon.state("order", "passing").await;

    desk.redesign("keep");
    let mut person = Person::takes_over(&daemon, "order").await;
    person.hears("yours").await;
    // The only browser for runs is not theirs.
    daemon.more_runs("other", 2).await;
    person.clicks_the_middle().await;
    eventually("their order", async || (desk.state().saves == 2).then_some(())).await;
    person.says("hand back".into()).await;
    assert_eq!(person.hears("ended").await["status"], "passed");
    assert_eq!(desk.state().saves, 2);
}

#[tokio::test]
async fn write_that_a_person_has_sent_is_held_back_though_no_green_run_knows_it() {
    // Their click goes through the cover, which is then gone.
    let page = "<button id=buy onclick=\"fetch('/orders', { method: 'POST' })\">Buy</button>\
        <div style='position: fixed; inset: 0' onclick='buy.click(); this.remove()'></div>";
    let stage =
        Stage::pages(&[("/", page), ("/orders", "")]).await.impatient().monitor("retries: 0");
    stage.skill(
        "test",
        "effects: irreversible",
        "steps: [{ open: '$URL/' }, { click: { text: Buy } }]",
    );
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "failing").await;
    let mut person = Person::takes_over(&daemon, "test").await;
    person.hears("yours").await;
    person.clicks_the_middle().await;
    eventually("their order", async || (stage.count("POST") == 1).then_some(())).await;
    person.says("hand back".into()).await;
    person.hears("ended").await;
    assert_eq!(stage.count("POST"), 1);
}

#[tokio::test]
async fn overlapping_run_does_not_wipe_the_session_that_a_take_over_saved() {
    let release = std::sync::Arc::new(tokio::sync::Notify::new());
    let held = release.clone();
    let wall = async |headers: axum::http::HeaderMap| {
        axum::response::Html(match header(&headers, "cookie").contains("human") {
            true => "<h1>Shop</h1>",
            false => {
                "<p style='position: fixed; inset: 0' onclick=\"document.cookie = 'human=1; Max-Age=999'; location.reload()\">Prove it"
            }
        })
    };
    let slow = axum::routing::get(async move || held.notified().await);
    let stage =
        Stage::serve(axum::Router::new().route("/slow", slow).fallback(wall)).await.impatient();
    stage.skill("shop", "", "steps: [{ open: '$URL/' }, { wait: { text: Shop } }]");
    stage.skill("slow", "", "steps: [{ open: '$URL/slow', timeout: 100s }]");
    let shared = "every: 365d, session: staff, retries: 0, heal: false";
    stage.write("schedules/all.yaml", &format!("defaults: {{ {shared} }}\nmonitors: [{{ name: shop, skill: shop }}, {{ name: slow, skill: slow }}]"));
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("shop", "failing").await;

    let mut person = Person::takes_over(&daemon, "shop").await;
    person.hears("yours").await;
    person.clicks_the_middle().await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    person.says("hand back".into()).await;
    assert_eq!(person.hears("ended").await["status"], "passed");
    release.notify_one();
    daemon.monitor("slow", |it| it["runs"] == 1).await;
    assert_eq!(daemon.post("/monitors/shop/run?wait").await.1["status"], "passed");
}
