//! The `degraded` state and certificates: each is told once, and pages nobody.

use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Daemon, Hook, OFTEN, OWNER, Service, ageing_tls, eventually};

const DAY: Duration = Duration::from_secs(86_400);

/// The skill passes on any status below 400, and warns unless that is 200.
async fn fussy() -> Service {
    let service = Service::new().await;
    let contract = "{ start: '{{ url }}', effects: repeatable, inputs: { url: {} }, \
        expect: [{ page: status, max: 399 }], warn: [{ page: status, equals: 200 }] }";
    service.workspace.write("skills/scripted/contract.yaml", contract);
    service
}

#[tokio::test]
async fn degraded_is_told_once_across_a_restart_and_an_outage_and_so_is_its_end() {
    let (service, hook, pager) = (fussy().await, Hook::open().await, Hook::open().await);
    let settings = format!(
        "channels: {{ hook: {{ kind: webhook, url: '{}', causes: degraded }}, \
           pager: {{ kind: pagerduty, url: '{}', routing_key: key }} }}\n\
         alerts: {{ channels: [hook, pager] }}",
        hook.url, pager.url
    );
    let workspace = service
        .answer(&[202])
        .schedule("scripted", OFTEN)
        .workspace
        .write("skillwatch.yaml", settings);
    let mut daemon = Daemon::start(workspace).await;
    let mail = workspace.mail("scripted is degraded").await;
    assert!(mail.to == OWNER && mail.says("to equal \"200\", and got 202"), "{mail:#?}");
    daemon.state("scripted", "degraded").await;
    daemon.stop(Signal::TERM).await;

    let daemon = Daemon::start(workspace).await;
    service.answer(&[503, 503, 202]);
    workspace.mail("passes again (outage)").await;
    assert_eq!(daemon.more_runs("scripted", 2).await["state"], "degraded");
    let metrics =
        reqwest::get(format!("{}/metrics", daemon.url)).await.unwrap().text().await.unwrap();
    assert!(metrics.contains(r#"monitor_state{monitor="scripted",state="degraded"} 1"#));
    assert!(metrics.contains(r#"skillwatch_timing_seconds{monitor="scripted",timing="run"}"#));

    service.answer(&[200]);
    assert_eq!(workspace.mail("no longer degraded").await.in_reply_to, Some(mail.id));
    hook.post("incident.recovered").await;
    pager.post("resolve").await;
    assert_eq!(hook.all("/type"), ["incident.degraded", "incident.recovered"]);
    assert_eq!(pager.all("/event_action"), ["trigger", "resolve"]);
    assert_eq!(workspace.mails().len(), 4);
    assert!(workspace.rows("SELECT id FROM heals").await.is_empty());
}

#[tokio::test]
async fn timing_that_hovers_at_its_bound_does_not_send_a_mail_for_each_run() {
    let service = fussy().await;
    let workspace =
        &service.answer(&[202, 200].repeat(20)).schedule("scripted", "every: 365d").workspace;
    let daemon = Daemon::start(workspace).await;
    daemon.state("scripted", "degraded").await;
    for _ in 0..12 {
        daemon.post("/monitors/scripted/run?wait=true").await;
    }
    let queued = "SELECT id FROM outbox";
    eventually("delivery", async || workspace.rows(queued).await.is_empty().then_some(())).await;
    assert_eq!(workspace.mails().len(), 5);
}

#[tokio::test]
async fn owner_hears_once_of_a_hosts_certificate_whichever_steps_and_monitors_see_it() {
    let service = Service::new().await;
    let (workspace, port) = (&service.workspace, service.site.url.rsplit(':').next().unwrap());
    let serve = async |age, left| ageing_tls(port.parse().unwrap(), DAY * age, DAY * left).await;
    let (ending, short_lived) = (serve(85, 5).await, serve(2, 4).await);
    workspace.write("ca.pem", ending.1).write("other.pem", short_lived.1);
    let contract = workspace.read("skills/fine/contract.yaml");
    workspace.skill("page", &contract, "steps: [open: '{{ url }}/fine']");
    let monitor = |name: &str, keys: &str, url: &str| {
        format!(
            "- {{ name: {name}, {keys}, inputs: {{ url: '{}' }} }}\n",
            url.trim_end_matches('/')
        )
    };
    let monitors = [
        monitor("api", "skill: fine", &ending.0),
        monitor("twin", "skill: fine", &ending.0),
        monitor("page", "skill: page, every: 365d, owner: web@example.com", &ending.0),
        monitor("short", "skill: fine, ca: other.pem, owner: short@example.com", &short_lived.0),
        monitor("off", "skill: fine, certificates: never, owner: off@example.com", &ending.0),
    ];
    let defaults = format!("defaults: {{ {OFTEN}, owner: {OWNER}, ca: ca.pem }}");
    workspace.write("schedules/all.yaml", format!("{defaults}\nmonitors:\n{}", monitors.concat()));
    let ran = workspace.cli(&["run", "--monitor", "api"]).await;
    assert!(ran.code == 0 && ran.stdout.contains("expires in 5 days"), "{ran:?}");

    let mut daemon = Daemon::start(workspace).await;
    daemon.state("page", "passing").await;
    let seen = daemon.get("/monitors/page").await["certificates"].take();
    assert_eq!(seen, daemon.get("/monitors/api").await["certificates"]);
    assert_eq!(seen[0]["host"], "127.0.0.1");
    daemon.stop(Signal::TERM).await;
    let daemon = Daemon::start(workspace).await;
    for name in ["twin", "short", "off"] {
        assert_eq!(daemon.more_runs(name, 2).await["state"], "passing");
    }
    let mut told: Vec<_> = workspace.mails().into_iter().map(|mail| mail.to).collect();
    told.sort();
    assert_eq!(told, [OWNER, "web@example.com"]);

    // A later warning is news again.
    let sooner = workspace
        .read("schedules/all.yaml")
        .replace("ca: ca.pem", "ca: ca.pem, certificates: [7d, 6d]");
    workspace.write("schedules/all.yaml", sooner);
    eventually("the next", async || (workspace.mails().len() == 3).then_some(())).await;
}
