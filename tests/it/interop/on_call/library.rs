//! Finding a skill, a broken one, and learning a new one.

use serde_json::json;

use super::screens::{DESKTOP, Screens};
use crate::support::{Daemon, Site, Workspace, eventually};

const STEPS: &str = "steps: [open: 'https://shop.example:8443/checkout/cart']";

fn contract(start: &str) -> String {
    format!("start: {start}\neffects: repeatable\nexpect: [{{ page: text, contains: Mug }}]\n")
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn skill_is_found_by_any_part_and_a_broken_one_shows_one_version() {
    let files = Workspace::new();
    files.skill("cart", &contract("https://shop.example:8443/checkout/"), STEPS);
    files.write("skills/cart/SKILL.md", "---\ndescription: Buys a teapot\n---\n");
    files.skill("home", &contract("https://shop.example/"), "steps: [open: https://shop.example/]");
    let daemon = Daemon::start(&files).await;
    let total = async || (daemon.get("/skills").await["total"] == 2).then_some(());
    eventually("the skills", total).await;
    let mut screens = Screens::of(&daemon);
    for (search, found) in [
        ("8443", json!(["cart"])),
        ("teapot BUYS", json!(["cart"])),
        ("checkout/ca", json!(["cart"])),
        ("https://shop.exam", json!(["cart", "home"])),
        ("https://shop.example:8443/any/page?x=1", json!(["cart"])),
        ("shop.example:9", json!([])),
    ] {
        screens.open(&format!("/skills?q={search}")).await;
        let names = screens.each("return page.locator('.name').allInnerTexts()").await;
        assert_eq!(names, found, "{search}");
    }
    screens.open("/skills/cart").await.audit("skill").await;

    files.skill("cart", &contract("https://new.example/"), "steps: [clik: Buy]");
    let problem = async || daemon.get("/skills/cart").await["problem"].as_str().map(drop);
    eventually("the problem", problem).await;
    screens.open("/skills").await.show(&["broken"]).await.audit("library").await;
    screens.click("link", "cart").await.show(&["steps.yaml:1", "last good version"]).await;
    let shown = screens
        .audit("skill-broken")
        .await
        .each("return page.locator('.file pre').allTextContents()")
        .await;
    assert_eq!(
        json!([shown[2], shown[1]]),
        json!(["steps: [clik: Buy]", contract("https://new.example/")])
    );
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn learning_keeps_its_form_on_an_error_and_does_not_speak_of_heals() {
    // It is both the site and a model that refuses every call.
    let site = Site::serve(axum::Router::new().route("/", axum::routing::get("Hello"))).await;
    let model = format!("api: openai, name: any, key: key, url: '{}'", site.url);
    let files = Workspace::new();
    files.write("skillwatch.yaml", format!("models: {{ default: {{ {model} }} }}"));
    let daemon = Daemon::start(&files).await;
    let mut screens = Screens::of(&daemon);
    let fill = format!(
        "await page.fill('[name=goal]', 'Find <b>it</b>'); await page.fill('[name=url]', '{}');
        await page.fill('[name=name]', '../up')",
        site.url
    );
    screens.open("/skills").await.each(&fill).await;
    screens.click("button", "Learn it").await.show(&["a path below skills/"]).await;
    assert_eq!(screens.each("return page.inputValue('[name=goal]')").await, "Find <b>it</b>");
    screens.audit("learn-refused").await;

    let send = "await page.fill('[name=name]', 'it'); await page.keyboard.press('Enter');
        await page.waitForURL(/heals/); return new URL(page.url()).pathname";
    let page = screens.on(DESKTOP, send).await;
    screens.open(page.as_str().unwrap()).await.show(&["could not be learned"]).await;
    screens.lack(&["heal", "Heal", "patch"]).await.audit("learning").await;
}
