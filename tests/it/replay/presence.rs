//! The browser presents itself as a desktop's does.

use axum::routing::get;

use super::stage::{BOTH_HOSTS, Stage, header, pages};

#[tokio::test]
async fn browser_has_a_mouse_and_client_hints_in_any_language() {
    let page = "<script>document.title = matchMedia('(hover: hover) and (pointer: fine)').matches</script>";
    let stage = Stage::page(page).await.monitor("locale: de-DE");
    stage.titled(&[], "true").await;
    let headers = &stage.requests()[0].headers;
    assert!(header(headers, "sec-ch-ua").contains("Chrom"), "{headers:?}");
    assert!(header(headers, "accept-language").starts_with("de-DE"), "{headers:?}");
}

#[tokio::test]
async fn frame_of_another_site_keeps_its_cookies() {
    let cookie = [("set-cookie", "seat=4; SameSite=None; Secure"), ("content-type", "text/html")];
    let site = pages(&[("/", "<iframe src=$OTHER/embed></iframe>")]).route(
        "/embed",
        get((cookie, "<p id=p></p><script>p.textContent = document.cookie</script>")),
    );
    let stage = Stage::serve(site).await.contract(BOTH_HOSTS);
    let read = "read: { css: p, frame: { css: iframe }, into: cookie }";
    stage.run(&[read]).await.gave("cookie", "seat=4");
}
