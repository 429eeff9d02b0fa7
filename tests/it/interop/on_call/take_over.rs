//! What a picture cannot do: drop-downs, dialogs and scrolling by touch.

use rustix::process::Signal;

use super::screens::{DESKTOP, PHONE, Screens, click, wait_for};
use crate::replay::stage::Stage;
use crate::support::{Daemon, eventually};

/// Each part asks for the next, and tells the site when it is done.
const WALL: &str = "<h1>Verify that you are human</h1><body style='height: 3000px'>
    <select style='position: fixed; inset: 0 0 auto; width: 100%; height: 40%'
      onchange='if (value == `Blue` && confirm(`Really blue?`)) location = `/next`'>
      <option>Red<option>Blue</select>
    <script>onscroll = () => scrollY > 100 && fetch('/scrolled')</script>";

/// Touches or clicks the picture at this part of its height.
fn press(screen: usize, height: f64) -> String {
    let act = if screen == PHONE { "tap" } else { "click" };
    format!(
        "const picture = page.locator('.glass img'), box = await picture.boundingBox();
        await picture.{act}({{ position: {{ x: box.width / 2, y: box.height * {height} }} }});"
    )
}

const SWIPE: &str = "const box = await page.locator('.glass img').boundingBox();
    const browser = await page.context().newCDPSession(page);
    const touch = (type, ...heights) => browser.send('Input.dispatchTouchEvent', {
      type, timestamp: 1, touchPoints: heights.map((it) => ({ x: 180, y: box.y + box.height * it })) });
    await touch('touchStart', 0.9); await touch('touchMove', 0.7); await touch('touchMove', 0.5);
    await touch('touchEnd')";
const WHEEL: &str = "await page.locator('.glass img').hover(); await page.mouse.wheel(0, 400)";

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn person_is_told_what_is_stuck_and_can_do_what_a_picture_cannot_show() {
    let stage = Stage::pages(&[("/", WALL), ("/next", "<h1>Shop</h1>")]).await;
    let stage = stage.impatient().monitor("retries: 0");
    stage.skill("test", "", "steps: [open: $URL/, wait: { text: Shop }]");
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "failing").await;
    let mut screens = Screens::of(&daemon);
    screens.open("/monitors/test/live").await;
    for (holder, other, scroll) in [(PHONE, DESKTOP, SWIPE), (DESKTOP, PHONE, WHEEL)] {
        let scrolls = stage.count("GET /scrolled");
        screens.on(holder, &click("button", "Take over")).await;
        screens.show(&["Step 2 is stuck", " left"]).await;
        screens.on(holder, &wait_for("You have the browser")).await;
        screens.on(other, &wait_for("Somebody else has the browser")).await;
        screens.on(holder, &format!("await page.locator('.glass img').waitFor(); {scroll}")).await;
        eventually("a scroll", async || (stage.count("GET /scrolled") > scrolls).then_some(()))
            .await;

        let choose = "await page.getByLabel('Choose from').selectOption('Blue');";
        screens.on(holder, &(press(holder, 0.2) + choose + &wait_for("Really blue?"))).await;
        let in_view = "return page.evaluate(() => [...document.querySelectorAll('[data-deadline], [data-loan], [data-dialog]')]
            .map((it) => it.getBoundingClientRect()).every((it) => it.top >= 0 && it.bottom <= innerHeight))";
        assert_eq!(screens.on(holder, in_view).await, true);
        screens.audit(&format!("take-over-{holder}")).await;
        let at = |path: &str| {
            format!("await page.getByText('{}{path}', {{ exact: true }}).waitFor();", stage.url)
        };
        let moves = [("OK", "/next"), ("Back", "/"), ("Forward", "/next")];
        screens
            .on(holder, &moves.map(|(name, path)| click("button", name) + &at(path)).concat())
            .await;
        screens
            .on(holder, &(click("button", "Hand it back") + &wait_for("Your run has ended")))
            .await;
    }
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn live_view_follows_later_runs_and_a_restart_and_opens_a_prose_skill_over_http() {
    let stage = Stage::page("<h1>Shop</h1>").await.monitor("retries: 0");
    stage.skill("test", "", "steps: [open: $URL/, wait: 3s]");
    stage.write(
        "skillwatch.yaml",
        "models: { default: { api: openai, name: any, key: key, url: $URL } }",
    );
    stage.write("skills/prose/SKILL.md", "Open $URL/ and find the shop.");
    stage.write(
        "schedules/prose.yaml",
        "monitors: [{ name: prose, skill: prose, effects: repeatable, cron: '0 0 29 2 *' }]",
    );
    let mut daemon = Daemon::start(&stage.workspace).await;
    daemon.state("test", "passing").await;
    let mut screens = Screens::of(&daemon);
    let is = |state: &str| format!("await page.locator('[data-state].is-{state}').waitFor()");
    screens.open("/monitors/test/live").await.audit("live").await;
    screens
        .on(DESKTOP, &(click("button", "Run and watch") + &wait_for("Your run has ended")))
        .await;
    daemon.post("/monitors/test/run").await;
    screens.each(&is("running")).await;

    daemon.stop(Signal::TERM).await;
    screens.show(&["Reconnecting"]).await;
    let serve = ["serve", "--listen", &daemon.url["http://".len()..], "--log-format", "json"];
    let daemon = Daemon::start_as(stage.workspace.command(&serve)).await;
    screens.each("await page.getByText('Reconnecting').waitFor({ state: 'hidden' })").await;
    daemon.post("/monitors/test/run").await;
    screens.each(&is("running")).await;

    screens.open("/monitors/prose/live").await.on(PHONE, &click("button", "Take over")).await;
    screens.show(&["This skill has no steps", &format!("{}/", stage.url)]).await;
}
