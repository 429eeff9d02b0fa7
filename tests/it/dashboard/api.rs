//! What a program reads and asks for under `/api/v1`.

use axum::routing::get;
use serde_json::json;

use crate::replay::stage::{Stage, pages};
use crate::support::{Daemon, ONCE, Service};

#[tokio::test]
async fn pipeline_waits_for_a_run_and_pages_through_all_of_them() {
    let service = Service::new().await;
    let daemon =
        Daemon::start(&service.schedule("scripted", &format!("{ONCE}, retries: 0")).workspace)
            .await;
    daemon.state("scripted", "passing").await;
    let mut ids = Vec::new();
    for (code, status) in [(200, "passed"), (500, "failed"), (200, "passed"), (200, "passed")] {
        service.answer(&[code]);
        let (answered, run) = daemon.post("/monitors/scripted/run?wait=true").await;
        assert_eq!((answered, &run["status"]), (200, &json!(status)), "{run:#}");
        ids.insert(0, run["id"].clone());
    }
    let (mut paged, mut cursor) = (Vec::new(), json!(""));
    while let Some(next) = cursor.as_str() {
        let mut page = daemon.get(&format!("/runs?monitor=scripted&limit=2&cursor={next}")).await;
        paged.extend(page["runs"].as_array().unwrap().iter().map(|run| run["id"].clone()));
        cursor = page["next"].take();
    }
    assert_eq!((paged.len(), &paged[..4]), (5, &ids[..]));
    assert_eq!(daemon.get("/runs?status=failed").await["runs"][0]["cause"], "outage");
    for path in ["/runs?status=failing", "/runs?limit=x", "/monitors/scripted/run"] {
        assert_eq!(daemon.get(path).await["status"], "error", "{path}");
    }
    for (path, expected) in
        [("/monitors/scripted/run?wiat", 400), ("/monitors/none/run", 404), ("/learn", 400)]
    {
        let (status, body) = daemon.post(path).await;
        assert_eq!((status, &body["status"]), (expected, &json!("error")), "{path}");
    }
}

#[tokio::test]
async fn events_tell_of_each_change_and_the_fleet_has_trouble_first() {
    let service = Service::new().await;
    service.answer(&[500]).schedule_many("fine", 60, ONCE).schedule("scripted", ONCE);
    let daemon = Daemon::start(&service.workspace).await;
    daemon.state("scripted", "failing").await;
    let fleet = daemon.get("/fleet").await;
    assert_eq!(json!([fleet["monitors"][0]["name"], fleet["pages"]]), json!(["scripted", 2]));
    assert_eq!(daemon.get("/fleet?page=2").await["monitors"].as_array().unwrap().len(), 11);
    assert_eq!(daemon.get("/fleet?q=FINE-5").await["total"], 11);

    let mut events =
        reqwest::get(format!("{}/api/v1/monitors/scripted/events", daemon.url)).await.unwrap();
    let mut until = async |words: &str| {
        let mut heard = String::new();
        while !heard.contains(words) {
            heard += &String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap());
        }
    };
    until(r#""state":"failing""#).await;
    assert_eq!(daemon.post("/monitors/scripted/pause?for=1h").await.0, 200);
    until(r#""state":"paused""#).await;
    assert_eq!(daemon.post("/monitors/scripted/run").await.0, 400);
}

#[tokio::test]
async fn download_is_never_a_page_and_an_irreversible_run_needs_confirming() {
    let attachment =
        [("content-disposition", "attachment; filename=a.html"), ("content-type", "text/html")];
    let site = pages(&[("/", "<a href=/file>Get</a>")])
        .route("/file", get((attachment, "<script>1</script>")));
    let stage = Stage::serve(site).await;
    stage.skill(
        "test",
        "effects: irreversible",
        "steps: [{ open: '$URL/' }, { download: { text: Get, into: file } }]",
    );
    stage.write(
        "schedules/test.yaml",
        "monitors: [{ name: test, skill: test, cron: '0 0 29 2 *' }]",
    );
    let daemon = Daemon::start(&stage.workspace).await;
    daemon.monitor("test", |_| true).await;
    for (query, status) in
        [("", 409), ("confirm=False", 409), ("confirm=", 409), ("confirm=no", 400)]
    {
        let answer = daemon.post(&format!("/monitors/test/run?wait&{query}")).await;
        assert_eq!((answer.0, stage.requests().len()), (status, 0), "{query}");
    }

    let (_, run) = daemon.post("/monitors/test/run?wait&confirm=true").await;
    assert_eq!(run["outputs"]["file"]["name"], "a.html", "{run:#}");
    let url = format!("{}{}", daemon.url, run["files"][0]["url"].as_str().unwrap());
    let file = reqwest::get(&url).await.unwrap();
    assert_eq!(file.headers()["content-type"], "application/octet-stream");
    assert_eq!(file.headers()["x-content-type-options"], "nosniff");
    assert_eq!(file.text().await.unwrap(), "<script>1</script>");
    let outside =
        reqwest::get(url.replace("a.html", "..%2F..%2F..%2Fskillwatch.db")).await.unwrap();
    assert_eq!(outside.status(), 404);
}
