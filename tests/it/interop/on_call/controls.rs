//! Signing in and out, pausing, filters and menus, and a page that cannot keep up to date.

use rustix::process::Signal;
use serde_json::json;

use super::screens::{DESKTOP, PHONE, Screens, click, wait_for};
use crate::support::{Daemon, ONCE, Service};

const TOKEN: &str = "token-of-the-dashboard-71b0";

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn signing_out_ends_the_cookie_and_a_page_says_when_it_has_lost_the_daemon() {
    let service = Service::new().await;
    let files = &service.schedule("fine", ONCE).workspace;
    let mut daemon =
        Daemon::start(files.write("skillwatch.yaml", format!("dashboard: {{ token: {TOKEN} }}")))
            .await;
    let mut screens = Screens::of(&daemon);
    let sign_in =
        format!("await page.keyboard.type('{TOKEN}'); await page.keyboard.press('Enter')");
    screens.open("/sign-in").await.audit("sign-in").await.each(&sign_in).await;
    screens.show(&["passing"]).await.audit("fleet-signed-in").await;

    let cookie = screens.on(PHONE, "return (await page.context().cookies())[0].value").await;
    let ask = async |path: &str| {
        let request = reqwest::Client::new().get(format!("{}/api/v1{path}", daemon.url));
        request.header("cookie", format!("skillwatch={}", cookie.as_str().unwrap())).send().await
    };
    let events = ask("/fleet/events").await.unwrap().error_for_status().unwrap();
    screens.on(PHONE, &(click("button", "Sign out") + &wait_for("Token"))).await;
    assert!(events.text().await.unwrap().contains("fine"), "and then the stream ends");
    assert_eq!(ask("/monitors").await.unwrap().status(), 401);
    screens.on(PHONE, &sign_in).await;
    screens.show(&["passing"]).await.open("/monitors/fine").await.lack(&["out of date"]).await;

    daemon.stop(Signal::TERM).await;
    screens.show(&["out of date: the daemon does not answer"]).await.audit("stale").await;
    files.write("skillwatch.yaml", format!("dashboard: {{ token: new-{TOKEN} }}"));
    let serve = ["serve", "--listen", &daemon.url["http://".len()..], "--log-format", "json"];
    let _daemon = Daemon::start_as(files.command(&serve)).await;
    screens.show(&["you are no longer signed in"]).await.click("link", "Reload").await;
    screens.show(&["Token"]).await;
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn page_that_is_held_says_so_and_menus_close_and_keep_their_errors() {
    let service = Service::new().await;
    let files = &service.schedule("scripted", &format!("{ONCE}, retries: 0")).workspace;
    let contract = "skills/scripted/contract.yaml";
    files.write(contract, files.read(contract).replace("repeatable", "irreversible"));
    let daemon = Daemon::start(files).await;
    daemon.monitor("scripted", |_| true).await;
    let run = async |status| {
        service.answer(&[status]);
        daemon.post("/monitors/scripted/run?wait&confirm=true").await
    };
    let mut screens = Screens::of(&daemon);
    run(200).await;
    screens.open("/monitors/scripted").await.show(&["passing"]).await;
    screens.each("await page.getByText('Set-up').selectText()").await;
    run(500).await;
    screens.show(&["not updated while text is selected"]).await;
    screens.each("await page.evaluate('getSelection().empty()')").await;
    screens.show(&["The site is broken"]).await.lack(&["out of date"]).await;

    let press = |key: &str| format!("await page.keyboard.press('{key}');");
    let open_menus = "return page.locator('.menu[open] summary').allInnerTexts()";
    screens.each("await page.locator('#pause-menu summary').click()").await;
    run(200).await;
    screens.show(&["not updated while a menu is open"]).await;
    screens.each("await page.locator('#run-menu summary').click()").await;
    assert_eq!(screens.each(open_menus).await, json!(["Run now"]));
    screens.audit("confirm").await.each("await page.locator('#run').click({ trial: true })").await;
    assert_eq!(screens.each(&(press("Escape") + open_menus)).await, json!([]));
    screens.show(&["passing"]).await;

    let keys = |keys: &[&str]| keys.iter().map(|key| press(key)).collect::<String>();
    let fill = "await page.keyboard.type('soon'); await page.keyboard.press('Tab');
        await page.keyboard.type('Moving house\\n')";
    screens.each(&(keys(&["Tab", "Enter", "Tab"]) + fill)).await;
    screens.show(&["as in 90m"]).await.audit("pause-refused").await;
    assert_eq!(screens.each("return page.inputValue('[name=reason]')").await, "Moving house");
    screens
        .on(DESKTOP, "await page.fill('[name=for]', '2h 45m'); await page.click('#pause')")
        .await;
    let paused = daemon.state("scripted", "paused").await;
    let until: chrono::DateTime<chrono::Utc> =
        paused["paused_until"].as_str().unwrap().parse().unwrap();
    assert!((160..=165).contains(&(until - chrono::Utc::now()).num_minutes()));
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn owner_and_tag_are_matched_exactly() {
    let service = Service::new().await;
    let monitors = "{ name: anns, owner: ann@example.com, tags: [eu] },
        { name: joanns, owner: joann@example.com, tags: [eu-west] }";
    let daemon = Daemon::start(&service.write_schedule("fine", ONCE, monitors).workspace).await;
    daemon.state("joanns", "passing").await;
    let mut screens = Screens::of(&daemon);
    for choose in [
        "getByLabel('Owner').selectOption('ann@example.com')",
        "getByLabel('Tag').selectOption('eu')",
        "getByRole('searchbox').fill('ann@')",
    ] {
        screens.open("/").await.each(&format!("await page.{choose}")).await;
        screens.click("button", "Search").await.show(&["1 in all"]).await;
        assert_eq!(
            screens.each("return page.locator('.name').allInnerTexts()").await,
            json!(["anns"])
        );
    }
    screens.open("/monitors/none").await.show(&["no such monitor"]).await.audit("fault").await;
}
