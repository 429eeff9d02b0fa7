//! Slack, webhooks, PagerDuty and the outbox, against servers that keep what they are sent.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::FutureExt;
use hmac::{Hmac, Mac};
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::sync::Notify;

use crate::support::{Daemon, Hook, OFTEN, ONCE, Service, Site, eventually};

fn with_webhook(service: &Service, hook: &Hook, more: &str) {
    let channels = format!("channels: {{ hook: {{ kind: webhook, url: '{}' }} }}", hook.url);
    service.workspace.write("skillwatch.yaml", format!("{channels}\n{more}"));
}

#[tokio::test]
async fn every_channel_follows_the_incident_and_page_text_stays_text() {
    let service = Service::new().await;
    let workspace = &service.workspace;
    let hostile =
        format!("<!channel> @here <img src=x>\r\nBcc: eve@example.com {}", "&<é".repeat(5000));
    service
        .answer(&[200])
        .schedule("fine", &format!("{OFTEN}, heal: false, channels: [slack, hook, pager]"));
    let site = Site::serve(Router::new().route("/", get(hostile))).await;
    let check = |test| {
        format!(
            "{{ start: '{}', effects: repeatable, inputs: {{ url: {{}} }}, expect: [{{ output: said, {test} }}] }}",
            site.url
        )
    };
    workspace.skill(
        "fine",
        &check("equals: welcome"),
        &format!("steps: [http: {{ url: '{}', into: said }}]", site.url),
    );
    let (slack, hook, pager) = (Hook::open().await, Hook::open().await, Hook::open().await);
    let settings = format!(
        "channels:
  slack: {{ kind: slack, url: '{}' }}
  hook: {{ kind: webhook, url: '{}', secret: whsec_{} }}
  pager: {{ kind: pagerduty, url: '{}', routing_key: the-routing-key }}",
        slack.url,
        hook.url,
        BASE64_STANDARD.encode("the signing key of the test"),
        pager.url
    );
    let daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;

    let mail = workspace.mail("<!channel>").await;
    assert!(
        mail.html.contains("&lt;img src=x&gt;") && !mail.html.contains("<img src=x"),
        "{}",
        mail.html
    );
    assert_eq!(
        mail.subject,
        "[skillwatch] fine is failing (wrong_result): the site looks broken, and it was not healed"
    );
    let post = slack.post("&lt;!channel&gt;").await;
    assert!(post.text.matches('<').count() == 1 && !post.text.contains("@here"), "{}", post.text);
    let (link, blocks) = post.json["blocks"].as_array().unwrap().split_last().unwrap();
    assert!(link["text"]["text"].as_str().unwrap().starts_with(&format!("<{}/runs/", daemon.url)));
    for block in blocks {
        let limit = if block["type"] == "header" { 150 } else { 3000 };
        assert!(
            block["text"]["type"] == "plain_text"
                && block["text"]["text"].as_str().unwrap().len() <= limit
        );
    }
    let post = hook.post("<!channel>").await;
    let header = |name| post.headers[name].to_str().unwrap();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(b"the signing key of the test").unwrap();
    let signed = format!("{}.{}.{}", header("webhook-id"), header("webhook-timestamp"), post.text);
    let code = BASE64_STANDARD.encode(mac.chain_update(signed).finalize().into_bytes());
    assert_eq!(header("webhook-signature"), format!("v1,{code}"));

    workspace.cli(&["ack", "fine"]).await;
    pager.post("acknowledge").await;
    workspace.write("skills/fine/contract.yaml", check("contains: channel"));
    tokio::join!(pager.post("resolve"), hook.post("recovered"), slack.post("recovered"));
    assert_eq!(pager.all("/event_action"), ["trigger", "acknowledge", "resolve"]);
    assert_eq!(pager.all("/routing_key"), ["the-routing-key"; 3]);
    assert_eq!(
        pager.all("/dedup_key"),
        vec![format!("skillwatch-{}", hook.all("/data/incident")[0]); 3]
    );
    assert_eq!(
        hook.all("/type"),
        ["incident.unhealed", "incident.acknowledged", "incident.recovered"]
    );
}

#[tokio::test]
async fn outbox_outlives_a_dead_channel_and_a_kill_and_keeps_its_order() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    let workspace = &service.workspace;
    with_webhook(&service, &hook, "operator: operator@example.com");
    hook.answer(503);
    service.answer(&[503]).schedule("scripted", &format!("{OFTEN}, channels: hook"));
    let mut daemon = Daemon::start(workspace).await;
    workspace.mail("is failing").await;
    service.answer(&[200]);
    workspace.mail("recovered").await;
    daemon.logged("the message could not be sent yet").await;
    daemon.stop(Signal::KILL).await;
    assert!(!daemon.log().contains(Hook::PATH), "{}", daemon.log());
    assert_eq!(workspace.json(&["status"]).await["unsent"]["channel hook"], 2);

    workspace.rows("UPDATE outbox SET created_at = created_at - 15 * 60000").await;
    let _daemon = Daemon::start(workspace).await;
    assert_eq!(workspace.mail("channel hook takes no messages").await.to, "operator@example.com");
    hook.answer(200);
    hook.post("recovered").await;
    workspace.mail("channel hook works again").await;
    assert_eq!(hook.all("/type"), ["incident.unhealed", "incident.recovered"]);
    let mut ids: Vec<_> =
        hook.tries().iter().map(|post| post.headers["webhook-id"].clone()).collect();
    ids.dedup();
    assert_eq!((ids.len(), workspace.mails().len()), (2, 4));
}

#[tokio::test]
async fn refused_message_is_kept_and_holds_up_no_other() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    with_webhook(&service, &hook, "alerts: { channels: hook }");
    hook.answer(400);
    service.answer(&[503]).schedule("scripted", OFTEN);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.logged("refused, and kept in the state folder").await;
    service.workspace.mail("channel hook refused a message").await;
    assert_eq!(
        service.workspace.json(&["status"]).await["troubles"][0],
        "channel hook refused a message"
    );
    hook.answer(200);
    service.answer(&[200]);
    hook.post("recovered").await;
    service.workspace.mail("channel hook takes messages again").await;
    assert_eq!(
        std::fs::read_dir(service.workspace.path(".skillwatch/undelivered")).unwrap().count(),
        1
    );
}

#[tokio::test]
async fn heartbeat_is_called_again_and_again() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    service
        .workspace
        .write("skillwatch.yaml", format!("heartbeat: {{ url: '{}', every: 1s }}", hook.url));
    let daemon = Daemon::start(&service.workspace).await;
    eventually("two beats", async || (hook.posts().len() >= 2).then_some(())).await;
    assert_eq!(daemon.count("the heartbeat failed"), 0);
}

#[tokio::test]
async fn check_names_a_channel_that_is_missing_or_takes_no_outputs() {
    let service = Service::new().await;
    service.schedule("fine", &format!("{ONCE}, channels: taem, deliver: team"));
    service
        .workspace
        .write("skillwatch.yaml", "channels: { team: { kind: slack, url: { env: UNSET } } }");
    let problems = service.workspace.json(&["check"]).await["problems"].take();
    assert_eq!(problems[0]["remedy"], "did you mean `team`?");
    assert_eq!(problems[1]["message"], json!("`fine` delivers to `team`, which is not a webhook"));
}

/// The other kinds of server are real ones, in `interop::smtp`.
#[tokio::test]
async fn mail_goes_through_a_server_that_knows_only_login() {
    let (service, server) = (Service::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let settings =
        format!("email: {{ smtp: 'smtp://me:p%40ss@{}' }}", server.local_addr().unwrap());
    service.answer(&[503]).schedule("scripted", ONCE).workspace.write("skillwatch.yaml", settings);
    let _daemon = Daemon::start(&service.workspace).await;

    let (reading, mut writing) = server.accept().await.unwrap().0.into_split();
    let mut lines = BufReader::new(reading).lines();
    for (said, expected) in [
        ("220 here", "EHLO"),
        ("250-here\r\n250 AUTH LOGIN", "AUTH LOGIN"),
        ("334 VXNlcm5hbWU6", &BASE64_STANDARD.encode("me")),
        ("334 UGFzc3dvcmQ6", &BASE64_STANDARD.encode("p@ss")),
        ("235 welcome", "MAIL FROM"),
        ("250 ok", "RCPT TO:<owner@example.com>"),
        ("250 ok", "DATA"),
    ] {
        writing.write_all(format!("{said}\r\n").as_bytes()).await.unwrap();
        let line = lines.next_line().await.unwrap().unwrap();
        assert!(line.starts_with(expected), "{line}");
    }
}

#[tokio::test]
async fn page_that_a_malformed_key_has_stopped_goes_once_the_key_is_corrected() {
    let (service, taken) = (Service::new().await, Arc::new(Notify::new()));
    let tell = taken.clone();
    let events = async move |Json(event): Json<Value>| match event["routing_key"].as_str() {
        Some(key) if key.len() == 32 => {
            tell.notify_one();
            (StatusCode::ACCEPTED, "Event processed")
        }
        _ => (StatusCode::BAD_REQUEST, "Invalid routing key"),
    };
    let pager = Site::serve(Router::new().fallback(events)).await;
    let use_key = |key: &str| {
        let channel = format!("kind: pagerduty, url: '{}', routing_key: {key}", pager.url);
        let settings =
            format!("channels: {{ pager: {{ {channel} }} }}\nalerts: {{ channels: pager }}");
        service.workspace.write("skillwatch.yaml", settings)
    };
    service.answer(&[503]).schedule("scripted", ONCE);
    let mut daemon = Daemon::start(use_key("short")).await;
    eventually("a try", async || daemon.log().contains("Invalid routing key").then_some(())).await;
    daemon.stop(Signal::TERM).await;
    let _daemon = Daemon::start(use_key(&"a".repeat(32))).await;
    eventually("the page", async || taken.notified().now_or_never()).await;
}

#[tokio::test]
async fn mail_waits_while_its_server_takes_no_passwords() {
    let (service, server) = (Service::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let smtp = format!("smtp://me:pw@{}", server.local_addr().unwrap());
    let settings = format!("email: {{ smtp: '{smtp}', from: watch@acme.example }}");
    service.answer(&[503]).schedule("scripted", ONCE).workspace.write("skillwatch.yaml", settings);
    let daemon = Daemon::start(&service.workspace).await;
    for _try in 0..2 {
        let accepted = tokio::time::timeout(std::time::Duration::from_secs(200), server.accept());
        let (reading, mut writing) = accepted.await.unwrap().unwrap().0.into_split();
        let mut lines = BufReader::new(reading).lines();
        writing.write_all(b"220 here\r\n").await.unwrap();
        assert!(
            lines.next_line().await.unwrap().unwrap().contains('.'),
            "it greets by a bare name"
        );
        writing.write_all(b"250-here\r\n250 AUTH LOGIN\r\n").await.unwrap();
        lines.next_line().await.unwrap();
        writing.write_all(b"550 5.7.30 Basic authentication is not supported\r\n").await.unwrap();
    }
    assert!(daemon.log().contains("the server takes no passwords"), "{}", daemon.log());
}

#[tokio::test]
async fn removed_monitor_ends_its_thread() {
    let (service, hook) = (Service::new().await, Hook::open().await);
    with_webhook(&service, &hook, "");
    service.answer(&[503]).schedule("scripted", &format!("{OFTEN}, channels: hook"));
    let _daemon = Daemon::start(&service.workspace).await;
    let opened = hook.post("incident.unhealed").await.json;
    std::fs::remove_file(service.workspace.path("schedules/scripted.yaml")).unwrap();
    let closed = hook.post("scripted is no longer watched").await.json;
    assert_eq!(closed["type"], "incident.recovered");
    assert_eq!(closed["data"]["incident"], opened["data"]["incident"]);
}

#[tokio::test]
async fn probe_that_is_no_address_is_refused_wherever_it_comes_from() {
    let workspace = crate::support::Workspace::new().with_env("PROBE", "127.0.0.1/up");
    let ran =
        workspace.write("skillwatch.yaml", "probe: { env: PROBE }").cli(&Daemon::ARGUMENTS).await;
    assert!(ran.code == 2 && ran.stderr.contains("`probe` is not an http"), "{ran:?}");
}
