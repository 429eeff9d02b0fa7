//! A real ntfy server.

use serde_json::Value;
use tokio::process::Command;

use super::outside;
use crate::support::{Daemon, OFTEN, Server, Service, eventually, free_port};

#[tokio::test]
#[ignore = "needs ntfy: make interop"]
async fn outage_is_loud_and_its_recovery_quiet() {
    let (mut command, port) = (Command::new(outside("ntfy").await), free_port());
    command.args(["serve", "--config=/dev/null", &format!("--listen-http=127.0.0.1:{port}")]);
    let (ntfy, service) = (Server::start(command, port).await, Service::new().await);
    let settings = format!("channels: {{ phone: {{ kind: ntfy, url: '{}/alerts' }} }}", ntfy.url);
    service.answer(&[503, 503, 200]).write_schedule(
        "scripted",
        OFTEN,
        "{ name: café, channels: phone }",
    );
    let daemon = Daemon::start(service.workspace.write("skillwatch.yaml", settings)).await;
    let messages = eventually("two messages", async || {
        let lines = reqwest::get(format!("{}/alerts/json?poll=1", ntfy.url)).await.unwrap();
        let lines = lines.text().await.unwrap();
        <[Value; 2]>::try_from(lines.lines().map(|it| it.parse().unwrap()).collect::<Vec<_>>()).ok()
    });
    let [down, up] = messages.await;
    assert_eq!(down["title"], "[skillwatch] café is failing (outage): the site is broken");
    assert!(down["message"].as_str().unwrap().starts_with("Users are affected."), "{down:#}");
    assert!(down["click"].as_str().unwrap().starts_with(&format!("{}/runs/", daemon.url)));
    assert_eq!([&down["priority"], &up["priority"]], [4, 2]);
}
