//! The daemon asks, and follows the answer.

use rustix::process::Signal;
use serde_json::json;

use super::*;
use crate::support::{Fleet, Github, Hook, eventually};

/// Makes the monitor fail and be healed once more, and waits for the end of that.
async fn heal_again(daemon: &Daemon) -> Value {
    let heals = async || daemon.get("/monitors/order").await["heals"].as_array().unwrap().len();
    // A run that is asked for waits for the work under way, and so the heal is not lost in it.
    run(daemon).await;
    let before = heals().await;
    eventually("another heal", async || {
        if heals().await > before {
            return Some(());
        }
        assert_eq!(daemon.post("/monitors/order/heal").await.0, 200);
        run(daemon).await;
        None
    })
    .await;
    daemon.state("order", "failing").await
}

async fn all_is_sent(files: &Workspace) {
    let is_empty = async || files.rows("SELECT id FROM outbox").await.is_empty().then_some(());
    eventually("an empty outbox", is_empty).await;
}

#[tokio::test]
async fn question_is_asked_once_everywhere_and_a_yes_ends_in_a_pull_request_that_names_who() {
    let shop = Shop::open().await;
    let files = shop.files().with_env("FORGE_TOKEN", Github::TOKEN);
    let github = Github::start(&files).await;
    let (slack, hook, pager) = (Hook::open().await, Hook::open().await, Hook::open().await);
    let (url, api) = (github.clone_url(), github.api_url());
    let settings = format!(
        "repo: {{ forge: github, url: {url}, api_url: {api}, token: {{ env: FORGE_TOKEN }} }}
alerts: {{ channels: [slack, hook, pager] }}
channels:
  slack: {{ kind: slack, url: '{}' }}
  hook: {{ kind: webhook, url: '{}' }}
  pager: {{ kind: pagerduty, url: '{}', routing_key: key }}",
        slack.url, hook.url, pager.url
    );
    add_settings(&files, &settings);
    let (daemon, id) = shop.asking(&files).await;
    let suggestion = waiting(&daemon).await;
    let (mail, link) = (files.mail(ASKS).await, format!("{}/monitors/order", daemon.url));
    let question = suggestion["questions"][0].as_str().unwrap();
    let command = format!("skillwatch approve order --id {id}");
    for words in [question, &command, &link, "/purchases", "/orders", "+  - click"] {
        assert!(mail.says(words), "{words} in {}", mail.text);
    }
    assert!(mail.has_screenshot);
    for (channel, summary) in [
        (&slack, "/blocks/1/text/text"),
        (&hook, "/data/summary"),
        (&pager, "/payload/custom_details/summary"),
    ] {
        let post = channel.post(&command).await;
        let summary = post.json.pointer(summary).unwrap().as_str().unwrap();
        assert!(summary.contains(question) && post.text.contains(&link), "{}", post.text);
    }
    let event = hook.post(&command).await.json;
    assert_eq!(
        json!([event["type"], event["data"]["suggestion"]]),
        json!(["incident.suggested", suggestion])
    );
    assert!(files.cli(&["status"]).await.stdout.contains(&command));

    assert_eq!(heal_again(&daemon).await["suggestion"]["id"], id);
    all_is_sent(&files).await;
    assert_eq!((files.mails().len(), hook.posts().len()), (1, 1), "{:#?}", files.mails());
    assert_eq!((shop.writes_to("/purchases"), github.pulls().len()), (0, 0));

    assert_eq!(files.cli(&command.split(' ').collect::<Vec<_>>()[1..]).await.code, 0);
    let patched = daemon.state("order", "patched").await;
    assert!(patched["suggestion"].is_null() && patched["approved_by"].is_null(), "{patched:#}");
    assert_eq!(files.mail("a fix is ready").await.in_reply_to, Some(mail.id));
    let body = &github.pulls()[0].body;
    assert!(body.lines().any(|line| line.contains("ada") && line.contains("pproved")), "{body}");
    assert_eq!(run(&daemon).await["status"], "passed");
}

#[tokio::test]
async fn declined_suggestion_is_not_asked_again_but_another_is() {
    let shop = Shop::open().await;
    let files = shop.files();
    let (daemon, id) = shop.asking(&files).await;
    assert_eq!(files.cli(&["decline", "order"]).await.code, 0);
    let monitor = heal_again(&daemon).await;
    assert!(monitor["suggestion"].is_null(), "{monitor:#}");
    assert!(monitor["reason"].as_str().unwrap().contains("declined by ada"), "{monitor:#}");
    let (status, refusal) = daemon.post(&format!("/monitors/order/approve?id={id}")).await;
    assert_eq!(status, 400);
    assert_eq!(refusal["message"], "order has no suggestion that waits for an answer");

    shop.show("/", form("/sales", "sell", "Place sale"));
    let newer = heal_again(&daemon).await["suggestion"]["id"].take();
    files.mail(&format!("--id {}", newer.as_str().unwrap())).await;
    assert_eq!(mails_with(&files, ASKS), 2);
    for stale in [format!("id={id}"), "id=".into(), format!("di={id}")] {
        assert_eq!(
            daemon.post(&format!("/monitors/order/approve?{stale}")).await.0,
            400,
            "{stale}"
        );
    }
    let ran = files.cli(&["approve", "order", "--id", &id]).await;
    assert!(ran.code == 2 && ran.stderr.contains("another suggestion"), "{ran:#?}");
    assert_eq!(waiting(&daemon).await["id"], newer);
    assert_eq!((shop.writes_to("/purchases"), shop.writes_to("/sales")), (0, 0));
}

#[tokio::test]
async fn approval_outlives_the_daemon_and_leads_on_to_the_next_question() {
    let shop = Shop::open().await;
    let files = shop.files();
    files.write(STEPS_FILE, format!("{STEPS}  - click: {{ css: \"#pay\" }}\n"));
    shop.show("/orders", form("/payments", "pay", "Pay by card"));
    shop.show("/purchases", form("/charges", "charge", "Charge my card"));
    let (mut daemon, first) = shop.asking(&files).await;
    daemon.stop(Signal::KILL).await;
    assert_eq!(files.cli(&["approve", "order"]).await.code, 0);

    let daemon = Daemon::start(&files).await;
    let second = waiting(&daemon).await["id"].as_str().unwrap().to_owned();
    assert_ne!(second, first);
    files.mail(&format!("--id {second}")).await;
    assert_eq!(heal_again(&daemon).await["suggestion"]["id"], second);
    assert_eq!(shop.writes_to("/charges"), 0);

    assert_eq!(daemon.post("/monitors/order/approve").await.0, 200);
    daemon.state("order", "patched").await;
    let heal = daemon.get("/monitors/order").await["heals"][0]["id"].take();
    let tries =
        daemon.get(&format!("/heals/{}", heal.as_str().unwrap())).await["tries"].to_string();
    assert!(tries.contains("ada") && tries.contains("a user of the dashboard"), "{tries}");
}

#[tokio::test]
async fn approved_patch_that_does_not_work_ends_in_an_alert_that_says_so() {
    let shop = Shop::open().await;
    let files = shop.files();
    shop.show("/purchases", "<p>Your basket</p>");
    let (daemon, _) = shop.asking(&files).await;
    for command in ["pause", "approve", "resume"] {
        assert_eq!(files.cli(&[command, "order"]).await.code, 0);
    }
    let mail = files.mail("is failing (drift): the site has changed, and may be broken").await;
    assert!(mail.says("approved by ada") && mail.says("Why it is not healed: "), "{mail:#?}");
    let monitor = daemon.state("order", "failing").await;
    assert!(monitor["suggestion"].is_null() && monitor["pull_request"].is_null(), "{monitor:#}");
}

#[tokio::test]
async fn suggestion_lapses_when_the_monitor_passes_or_its_skill_changes() {
    let shop = Shop::open().await;
    let files = shop.files();
    let (mut daemon, id) = shop.asking(&files).await;
    shop.go_back();
    run(&daemon).await;
    assert!(daemon.state("order", "passing").await["suggestion"].is_null());
    assert_eq!(files.cli(&["approve", "order", "--id", &id]).await.code, 2);

    shop.redesign();
    run(&daemon).await;
    waiting(&daemon).await;
    daemon.stop(Signal::TERM).await;
    files.write(STEPS_FILE, format!("# Orders a mug.\n{STEPS}"));
    let ran = files.cli(&["approve", "order"]).await;
    assert!(ran.code == 2 && ran.stderr.contains("has changed since"), "{ran:#?}");
    let daemon = Daemon::start(&files).await;
    daemon.monitor("order", |it| it["suggestion"].is_null()).await;
    assert_eq!(daemon.post("/monitors/order/approve").await.0, 400);
    assert_eq!(shop.writes_to("/purchases"), 0);
}

#[tokio::test]
async fn approval_of_an_irreversible_skill_is_proved_on_its_rehearsal_alone_although_the_daemon_dies()
 {
    let (live, staging) = (Shop::open().await, Shop::open().await);
    let (files, contract) = (live.files(), "skills/order/contract.yaml");
    let rehearsed = format!("irreversible\nrehearse: {{ base_url: '{}' }}", staging.site.url);
    files.write(contract, files.read(contract).replace("repeatable", &rehearsed));
    let mut daemon = passing(&files).await;
    live.redesign();
    staging.redesign();
    daemon.post("/monitors/order/run?wait=true&confirm=true").await;
    waiting(&daemon).await;
    assert_eq!(daemon.post("/monitors/order/approve").await.0, 200);
    eventually("the second heal", async || (daemon.count("healing") == 2).then_some(())).await;
    daemon.stop(Signal::KILL).await;

    let _daemon = Daemon::start(&files).await;
    files.mail("a fix is ready").await;
    assert_eq!(mails_with(&files, "not healed") + mails_with(&files, "cut off"), 0);
    assert_eq!((live.writes_to("/orders"), live.writes_to("/purchases")), (1, 0));
    assert_eq!(files.rows("SELECT id FROM runs WHERE purpose = 'request'").await.len(), 1);
}

#[tokio::test]
async fn monitors_that_fail_alike_ask_one_question() {
    let shop = Shop::open().await;
    let files = shop.files();
    schedule(&files, "{ name: order }, { name: twin }");
    let daemon = passing(&files).await;
    daemon.state("twin", "passing").await;
    shop.redesign();
    run(&daemon).await;
    waiting(&daemon).await;
    daemon.post("/monitors/twin/run?wait=true").await;
    let twin = daemon.monitor("twin", |it| it["reason"].is_string()).await;
    assert!(twin["reason"].as_str().unwrap().contains("waits for an answer"), "{twin:#}");
    daemon.post("/monitors/order/approve").await;
    daemon.state("order", "patched").await;
    daemon.post("/monitors/twin/run").await;
    daemon.state("twin", "patched").await;
    assert_eq!(mails_with(&files, ASKS), 1);
}

#[tokio::test]
async fn one_replica_heals_after_an_approval_although_the_one_that_asked_is_gone() {
    let shop = Shop::open().await;
    let files = shop.files().on_postgres();
    let (mut asker, id) = shop.asking(&files).await;
    asker.stop(Signal::TERM).await;
    let fleet = Fleet::start(&files, 2).await;
    assert_eq!(fleet.daemons[0].post(&format!("/monitors/order/approve?id={id}")).await.0, 200);
    fleet.daemons[1].state("order", "patched").await;
    assert_eq!(fleet.count("healing"), 1);
}

#[tokio::test]
async fn old_suggestions_are_pruned() {
    let shop = Shop::open().await;
    let files = shop.files();
    let (mut daemon, _) = shop.asking(&files).await;
    daemon.stop(Signal::TERM).await;
    files.rows("UPDATE suggestions SET made_at = 1000").await;
    let daemon = Daemon::start(&files).await;
    let is_pruned =
        async || files.rows("SELECT id FROM suggestions").await.is_empty().then_some(());
    eventually("pruning", is_pruned).await;

    // What it would have approved is gone, so it is asked again.
    assert_eq!(daemon.post("/monitors/order/approve").await.0, 200);
    eventually("the question", async || (mails_with(&files, ASKS) == 2).then_some(())).await;
    assert_eq!(shop.writes_to("/purchases"), 0);
}
