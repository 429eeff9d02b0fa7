//! What anybody may see, and one monitor for each environment.

use crate::support::{Daemon, OFTEN, Service};

const TOKEN: &str = "the-token-of-the-dashboard";

async fn fetch(daemon: &Daemon, path: &str) -> (u16, String) {
    let request = reqwest::Client::new().get(format!("{}{path}", daemon.url));
    let reply = request.header("host", "status.example").send().await.unwrap();
    (reply.status().as_u16(), reply.text().await.unwrap())
}

#[tokio::test]
async fn page_and_badges_are_off_until_asked_for_and_show_only_tagged_names_and_states() {
    let service = Service::new().await;
    let monitors = "{ name: '<b>cart', each: { live: { tags: public }, staging: { skill: fine } } }, \
        { name: home, skill: fine, tags: [other, public] }";
    let workspace = &service.answer(&[503]).write_schedule("scripted", OFTEN, monitors).workspace;
    let mut daemon = Daemon::start(workspace).await;
    daemon.state("<b>cart/live", "failing").await;
    daemon.state("home", "passing").await;
    for name in ["%3Cb%3Ecart/staging", "%3Cb%3Ecart%2Fstaging"] {
        assert_eq!(daemon.get(&format!("/monitors/{name}")).await["skill"], "fine");
        assert_eq!(
            daemon.post(&format!("/monitors/{name}/run?wait=true")).await.1["status"],
            "passed"
        );
    }
    assert_eq!(
        [fetch(&daemon, "/status").await.0, fetch(&daemon, "/status/home.svg").await.0],
        [404; 2]
    );
    daemon.stop(rustix::process::Signal::TERM).await;

    let settings =
        format!("status_page: {{ title: A & B, tags: public }}\ndashboard: {{ token: {TOKEN} }}");
    let daemon = Daemon::start(workspace.write("skillwatch.yaml", settings)).await;
    let has_monitors =
        async || Some(fetch(&daemon, "/status").await.1).filter(|it| it.contains("home"));
    let page = crate::support::eventually("the page", has_monitors).await;
    let page = page.split_once("</style>").unwrap().1;
    for shown in ["A &amp; B", "&lt;b&gt;cart", "Something is down", ">down<", ">up<", "100%"] {
        assert!(page.contains(shown), "{shown}: {page}");
    }
    for private in
        ["<b>", "staging", "503", "127.0.0.1", "scripted", "example.com", "/runs", "outage"]
    {
        assert!(!page.contains(private), "{private}: {page}");
    }
    let (status, badge) = fetch(&daemon, "/status/%3Cb%3Ecart/live.svg").await;
    assert!(
        status == 200 && badge.contains("&lt;b&gt;cart") && badge.contains("down 0%"),
        "{badge}"
    );
    let hidden = fetch(&daemon, "/status/%3Cb%3Ecart/staging.svg").await;
    assert_eq!((hidden.0, &hidden), (404, &fetch(&daemon, "/status/none.svg").await));
    assert_eq!(fetch(&daemon, "/api/v1/monitors").await.0, 403);
}
