//! Mail, `status` and each page say the same of a failure, and it is true.

use serde_json::{Value, json};

use super::screens::{PHONE, Screens, click};
use crate::support::{Daemon, Desk, Github, Mail, ONCE, Workspace, eventually, git};

const BROKEN: &str = "The site is broken";
const WORKS: &str = "The site works";

/// `monitors` are their names and further keys.
async fn watched(monitors: &[(&str, &str)]) -> (Desk, Workspace, Daemon) {
    let (desk, files) = (Desk::open().await, Workspace::new());
    files.write("skillwatch.yaml", "limits: { step: 2s }");
    files.skill("note", Desk::CONTRACT, &format!("{}\n", Desk::STEPS).replace('\n', "\r\n"));
    for (name, keys) in monitors {
        desk.watch(&files, name, "note", &format!("{ONCE}, {keys}"));
    }
    let daemon = Daemon::start(&files).await;
    for (name, _) in monitors {
        daemon.state(name, "passing").await;
    }
    (desk, files, daemon)
}

async fn run(daemon: &Daemon, monitor: &str, state: &str) -> Value {
    daemon.post(&format!("/monitors/{monitor}/run?wait")).await;
    daemon.state(monitor, state).await
}

fn link<'a>(mail: &'a Mail, daemon: &Daemon) -> &'a str {
    let line = mail.text.lines().find_map(|line| line.strip_prefix("See what happened: "));
    line.unwrap().strip_prefix(&daemon.url).unwrap()
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn outage_while_a_patch_waits_is_an_incident_of_its_own() {
    let (desk, files, daemon) = watched(&[("notes", "")]).await;
    let mut screens = Screens::of(&daemon);
    desk.redesign("store");
    let patched = run(&daemon, "notes", "patched").await;
    screens.open("/monitors/notes").await.show(&[WORKS]).await.audit("monitor-patched").await;

    desk.state().is_down = true;
    let down = run(&daemon, "notes", "failing").await;
    assert!(down["failing_since"].as_str() > patched["failing_since"].as_str());
    screens.show(&[BROKEN]).await.lack(&[WORKS, "Heal now"]).await.audit("monitor-down").await;
    let (fixed, alert) = (files.mail("a fix is ready").await, files.mail("(outage)").await);
    assert!(alert.text.starts_with(&format!("Users are affected. {BROKEN}")), "{alert:#?}");
    assert!(alert.in_reply_to.is_none() && !alert.says("heal"), "{alert:#?}");
    assert!(files.cli(&["status"]).await.stdout.contains(BROKEN));

    screens.open(link(&alert, &daemon)).await.show(&[BROKEN]).await.lack(&[WORKS]).await;
    screens.on(PHONE, &click("button", "Acknowledge")).await;
    screens.show(&["Acknowledged", "Failed requests"]).await.audit("run-down").await;
    screens.open("/").await.show(&["site down", "acknowledged"]).await.audit("fleet").await;

    screens.open(link(&alert, &daemon)).await;
    desk.state().is_down = false;
    run(&daemon, "notes", "patched").await;
    screens.show(&["This is over", BROKEN]).await.lack(&[WORKS, "See the heal"]).await;
    assert_eq!(files.mail("passes again (outage)").await.in_reply_to, Some(alert.id.clone()));
    screens.open("/").await.show(&["site changed"]).await.lack(&["site down"]).await;
    let incidents = daemon.get("/monitors/notes").await["incidents"].take();
    let summary = |it: &Value| {
        let run = format!("/runs/{}", it["run"].as_str().unwrap());
        json!([it["cause"], it["closed_at"].is_null(), it["heal"].is_null(), run])
    };
    assert_eq!(summary(&incidents[0]), json!(["outage", false, true, link(&alert, &daemon)]));
    assert_eq!(summary(&incidents[1]), json!(["drift", true, false, link(&fixed, &daemon)]));
    screens.open("/runs").await.audit("runs").await.open("/heals").await.audit("heals").await;
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn outages_link_stays_as_it_was_and_the_second_owners_shows_a_fix_that_applies() {
    let second = format!("owner: {{ email: b@example.com, reviewer: {} }}", Github::COLLABORATOR);
    let (desk, files, daemon) = watched(&[("first", ""), ("second", &second)]).await;
    desk.state().is_down = true;
    run(&daemon, "first", "failing").await;
    let outage = files.mail("(outage)").await;
    desk.state().is_down = false;
    desk.redesign("store");
    run(&daemon, "first", "patched").await;
    let mut screens = Screens::of(&daemon);
    screens.open(link(&outage, &daemon)).await.show(&[BROKEN]).await;
    screens.lack(&[WORKS, "patch", "See the heal"]).await;

    run(&daemon, "second", "patched").await;
    let is_theirs = |mail: &Mail| mail.to == "b@example.com" && mail.says("a fix is ready");
    let mail = eventually("their mail", async || files.mails().into_iter().find(is_theirs)).await;
    screens.open(link(&mail, &daemon)).await.show(&[WORKS, "+  - click"]).await;
    screens.audit("run-fixed").await.click("link", "See the heal").await;
    screens.show(&["passed every test"]).await.audit("heal").await;
    let download = format!(
        "const file = page.waitForEvent('download'); {} await (await file).saveAs({})",
        click("link", "Download the patch"),
        json!(files.path("fix.patch"))
    );
    screens.each(&download).await;
    git(files.root(), &["apply", "--check", "fix.patch"]);

    // A copy has lost the file's carriage returns.
    let copy =
        "await page.locator('.diff').selectText(); return page.evaluate('`${getSelection()}`')";
    let copied = screens.each(copy).await;
    files.write("fix.patch", format!("{}\n", copied.as_str().unwrap().trim_end_matches('\n')));
    let steps = "skills/note/steps.yaml";
    git(files.write(steps, files.read(steps).replace('\r', "")).root(), &["apply", "fix.patch"]);
}

#[tokio::test]
#[ignore = "needs Node.js: make interop"]
async fn maintenance_shows_at_once_and_a_monitor_that_is_never_healed_offers_no_heal() {
    let (desk, files, daemon) = watched(&[("manual", "heal: false"), ("resting", "")]).await;
    let window = "maintenance: [{ from: '2000-01-01 00:00', until: '2999-01-01 00:00' }]";
    desk.watch(&files, "resting", "note", &format!("{ONCE}, {window}"));
    desk.redesign("store");
    run(&daemon, "manual", "failing").await;
    daemon.state("resting", "paused").await;
    let mut screens = Screens::of(&daemon);
    screens.open("/?state=paused").await.show(&["resting", "maintenance"]).await;
    screens.open("/monitors/resting").await.show(&["Paused until 2999"]).await;
    screens.lack(&["passing", "Resume"]).await.audit("monitor-paused").await;
    assert_eq!(files.json(&["status"]).await["monitors"][1]["state"], "paused");

    let mail = files.mail("(drift)").await;
    for page in ["/monitors/manual", link(&mail, &daemon)] {
        screens.open(page).await.show(&["may be broken", "Healing is turned off"]).await;
        screens.lack(&["Heal now", "fix"]).await;
    }
    assert!(mail.says("healing is turned off") && !mail.says("fix"), "{mail:#?}");
}
