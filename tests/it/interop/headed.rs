//! `run --headed`, in a real window.

use super::desktop::{Desktop, REPORTER, result_of};
use crate::replay::stage::Stage;
use crate::support::eventually;

#[tokio::test]
#[ignore = "needs Xvfb and xdotool: make interop"]
async fn window_stays_at_a_failure_and_the_run_still_fails() {
    let page = format!(
        "<title>Shop</title><a href=/paid data-at=pay style=display:block;height:30em>Pay now</a>{REPORTER}"
    );
    let stage = Stage::pages(&[("/", &page), ("/paid", "<h1>Paid</h1>")]).await.impatient();
    stage.skill("pay", "", "steps: [open: $URL/, click: { role: button, name: Pay now }]");
    let desktop = Desktop::beside(&stage).await;
    let mut run = desktop.start(&["run", "pay", "--headed"], "").await;
    let said = tokio::io::BufReader::new(run.stderr.take().unwrap());
    let mut lines = tokio::io::AsyncBufReadExt::lines(said);
    while !lines.next_line().await.unwrap().unwrap().contains("window") {}
    desktop.click("Shop/pay").await;
    eventually("the person's own click", async || (stage.count("GET /paid") == 1).then_some(()))
        .await;
    tokio::io::AsyncWriteExt::write_all(run.stdin.as_mut().unwrap(), b"\n").await.unwrap();
    let failed = result_of(run).await;
    assert_eq!(failed["near"][0]["yaml"], "{ role: link, name: Pay now }", "{failed:#}");
    assert_eq!(failed["cause"], "drift");
}
