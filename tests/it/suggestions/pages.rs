//! Suggested and refused patches on the dashboard.

use serde_json::json;

use super::*;
use crate::support::Hook;

#[tokio::test]
async fn page_shows_the_evidence_as_text_and_its_button_approves() {
    const MARKUP: &str = "<img id=planted> @here";
    let (shop, slack) = (Shop::open().await, Hook::open().await);
    let files = shop.files();
    let channel = format!("channels: {{ slack: {{ kind: slack, url: '{}' }} }}", slack.url);
    add_settings(&files, &format!("{channel}\nalerts: {{ channels: [slack] }}"));
    let daemon = passing(&files).await;
    let words = format!("Place order {}", MARKUP.replace('<', "&lt;"));
    shop.show("/", form("/purchases", "buy", &words));
    run(&daemon).await;
    let (suggestion, mail) = (waiting(&daemon).await, files.mail(ASKS).await);
    assert!(mail.says(MARKUP) && !mail.html.contains("<img id"), "{mail:#?}");
    let post = slack.post(ASKS).await.text;
    assert!(!post.contains("<img") && !post.contains("@here"), "{post}");

    let steps = [
        "click: { role: link, name: Needs approval }",
        "read: { css: '#suggestion .question', into: question }",
        "read: { css: '#suggestion .held', into: held }",
        "read: { css: '#suggestion .green', into: green }",
        "read: { css: '#suggestion .added', into: added }",
        "eval: { script: 'await document.querySelector(`#suggestion img`).decode(); return document.querySelector(`#planted`) === null', into: is_clean }",
        "click: { role: link, name: See the heal }",
        "click: { role: button, name: Approve }",
        "wait: { text: { matches: a fix for the skill is proved } }",
    ];
    let seen = daemon.visit("/", &steps).await;
    let requests = &suggestion["requests"][0];
    assert_eq!(
        json!([seen["question"], seen["held"], seen["green"], seen["is_clean"]]),
        json!([suggestion["questions"][0], requests["held"], requests["green"], true])
    );
    assert!(seen["question"].as_str().unwrap().contains(MARKUP), "{seen:#}");
    assert!(seen["added"].as_str().unwrap().starts_with("+ - click"), "{seen:#}");
}

#[tokio::test]
async fn answer_is_guarded_and_is_in_the_name_that_the_proxy_gives() {
    let shop = Shop::open().await;
    let files = shop.files();
    let (mut daemon, id) = shop.asking(&files).await;
    let heal = daemon.get("/monitors/order").await["suggestion"]["heal"].take();
    daemon.stop(rustix::process::Signal::TERM).await;
    add_settings(&files, "dashboard: { proxy: { header: X-User, from: 127.0.0.1 } }");
    let daemon = Daemon::start(&files).await;

    let (client, api) = (reqwest::Client::new(), format!("{}/api/v1", daemon.url));
    let post = |action| client.post(format!("{api}/monitors/order/{action}?id={id}"));
    let heal = format!("{api}/heals/{}", heal.as_str().unwrap());
    for refused in [
        post("approve"),
        post("approve").header("x-user", "grace").header("origin", "http://other.test"),
        client.get(format!("{heal}/suggestion.png")),
    ] {
        assert_eq!(refused.send().await.unwrap().status(), 403);
    }
    assert_eq!(post("decline").header("x-user", "grace").send().await.unwrap().status(), 200);
    let heal = client.get(heal).header("x-user", "grace").send().await.unwrap();
    let suggestion = heal.json::<Value>().await.unwrap()["suggestion"].take();
    assert_eq!(json!([suggestion["state"], suggestion["by"]]), json!(["declined", "grace"]));
    assert_eq!(shop.writes_to("/purchases"), 0);
}

#[tokio::test]
async fn alert_leads_to_the_refused_patch() {
    let shop = Shop::open().await;
    let files = shop.files();
    let daemon = passing(&files).await;
    shop.thank_too_soon();
    run(&daemon).await;
    let mail = files.mail("A patch was tried and refused").await.text;
    let link = mail.lines().find_map(|line| line.strip_prefix("See the refused patch: ")).unwrap();
    let steps = ["read: { css: '#refused .added', into: added }"];
    let seen = daemon.visit(link.strip_prefix(&daemon.url).unwrap(), &steps).await;
    assert!(seen["added"].as_str().unwrap().starts_with("+ - click"), "{seen:#}");
    assert!(daemon.state("order", "failing").await["pull_request"].is_null());
}
