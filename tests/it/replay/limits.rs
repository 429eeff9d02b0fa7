//! Size limits on what a site can hand us.

use std::convert::Infallible;

use axum::body::{Body, Bytes};
use axum::routing::get;

use super::stage::{Stage, pages};

fn endless() -> Body {
    let chunk = Bytes::from(vec![b'x'; 1 << 16]);
    Body::from_stream(futures::stream::repeat(Ok::<_, Infallible>(chunk)))
}

#[tokio::test]
async fn endless_response_is_cut_off() {
    let stage = Stage::serve(pages(&[]).route("/", get(async || endless()))).await;
    stage.run_only(&["http: { url: $URL/, into: body }"]).await.did_not_pass().says("10 MB");
}

#[tokio::test]
async fn endless_download_is_cut_off_and_not_kept() {
    let file = get(async || ([("content-disposition", "attachment")], endless()));
    let stage = Stage::serve(pages(&[("/", "<a href=/file>Get</a>")]).route("/file", file)).await;
    let run = stage.run(&["download: { text: Get, into: file }, timeout: 90s"]).await;
    run.did_not_pass().says("100 MB");
    let files = walkdir::WalkDir::new(stage.workspace.root()).into_iter().flatten();
    assert!(files.map(|file| file.metadata().unwrap().len()).sum::<u64>() < 10_000_000);
}

#[tokio::test]
async fn huge_value_is_not_read() {
    let page = "<p id=p>Text</p><script>p.dataset.big = 'x'.repeat(2e6)</script>";
    let stage = Stage::page(page).await;
    for step in [
        "read: { css: p, attribute: data-big, into: big }",
        "eval: { script: p.dataset.big, into: big }",
    ] {
        stage.run(&[step]).await.did_not_pass().at_step(2).says("1 MB");
    }
}

#[tokio::test]
async fn console_flood_is_capped() {
    let page =
        "<script>for (let n = 0; n < 1000; n++) console.error('flood' + 'x'.repeat(3000))</script>";
    let stage = Stage::page(page).await;
    let trace =
        stage.trace(stage.run(&["wait: { text: Absent }, timeout: 2s"]).await.failed("drift"));
    assert!((1..=200).contains(&trace.matches("floodx").count()));
    assert!(!trace.contains(&"x".repeat(1001)));
}
