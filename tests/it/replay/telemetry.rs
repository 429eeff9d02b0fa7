//! OpenTelemetry, decoded with the protocol's official types.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::{get, post};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;

use super::stage::{Stage, addressed, header, late, pages, port_of};
use crate::support::Site;

const PAGE: &str = r#"<input aria-label=Key><button onclick="ask()">Ask</button><p id=said></p>
<img src="$OTHER/picture"><script>
const ask = async () => {
  const all = ["/api", "/away", "$OTHER/api", "http://127.0.0.2:$PORT/api"];
  said.textContent = (await Promise.all(all.map(async (url) => (await fetch(url)).text()))).join(" ");
}</script>"#;

#[cfg(target_os = "linux")]
#[tokio::test]
async fn run_is_a_trace_whose_parent_header_goes_to_listed_hosts_and_breaks_no_request() {
    let exports = Arc::new(Mutex::new(Vec::new()));
    let kept = exports.clone();
    let keep = async move |body: Bytes| kept.lock().unwrap().push(body);
    let collector = Site::serve(Router::new().route("/v1/traces", post(keep))).await;
    let away =
        async |headers| axum::response::Redirect::to(&addressed("$OTHER/api", port_of(&headers)));
    let router =
        pages(&[("/", PAGE)]).route("/api", late(0, "text/plain", "ok")).route("/away", get(away));
    let stage = Stage::serve(router).await.with_third_host().await.impatient();
    let stage = stage.contract("hosts: [127.0.0.2]\ninputs: { key: { secret: true } }");
    let stage = stage.env("SKILLWATCH_SECRET_KEY", "hush-hush-key");
    let steps = [
        "fill: { label: Key, value: '{{ key }}' }",
        "click: { text: Ask }",
        "wait: { text: ok ok ok ok }, timeout: 30s",
        "http: { url: 'http://127.0.0.2:$PORT/api?k={{ key }}' }",
        "click: { text: Gone }",
    ];
    stage.run(&steps[..3]).await.passed();
    assert!(stage.requests().iter().all(|it| !it.headers.contains_key("traceparent")));

    let (earlier, stage) =
        (stage.requests().len(), stage.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url));
    let run = stage.run(&steps).await;
    let trace = run.failed("drift").at_step(6).json["trace_id"].as_str().unwrap();
    let body = exports.lock().unwrap().concat();
    assert!(!String::from_utf8_lossy(&body).contains("hush-hush"));
    let export = ExportTraceServiceRequest::decode(&body[..]).unwrap();
    assert!(format!("{:?}", export.resource_spans[0].resource).contains("\"skillwatch\""));
    let scopes = export.resource_spans.into_iter().flat_map(|it| it.scope_spans);
    let mut spans: Vec<Span> = scopes.flat_map(|scope| scope.spans).collect();
    let root = spans.pop().unwrap();
    assert_eq!((root.name.as_str(), hex::encode(&root.trace_id).as_str()), ("run test", trace));
    assert!(spans.iter().all(|span| span.parent_span_id == root.span_id));
    let failed: Vec<_> = spans.iter().map(|it| it.status.as_ref().unwrap().code == 2).collect();
    assert_eq!(failed, [false, false, false, false, false, true]);
    assert_eq!(spans[2].name, "click text \"Ask\"");

    let requests = &stage.requests()[earlier..];
    let parent = |host: &str, line: &str| {
        let seen = requests.iter().find(|it| it.host == host && it.line.starts_with(line));
        header(&seen.unwrap().headers, "traceparent")
    };
    let of_step = |index: usize| format!("00-{trace}-{}-01", hex::encode(&spans[index].span_id));
    assert_eq!(parent("127.0.0.1", "GET /"), of_step(0));
    assert_eq!(parent("127.0.0.1", "GET /api"), of_step(2));
    assert_eq!(parent("127.0.0.2", "GET /api?k="), of_step(4));
    let mut unlisted = requests.iter().filter(|it| it.host == "localhost");
    assert!(unlisted.all(|it| !it.headers.contains_key("traceparent")), "{requests:#?}");
    assert_eq!(stage.count("OPTIONS"), 0);
}

#[tokio::test]
async fn collector_that_is_down_costs_no_run_and_grpc_is_refused_by_name() {
    let endpoint = format!("http://127.0.0.1:{}", crate::support::free_port());
    let stage = Stage::page("Open").await.env("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint);
    stage.run_only(&["http: { url: $URL/ }"]).await.passed();
    let stage = stage.env("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc");
    stage.again(&[]).await.invalid().says("http/protobuf");
    let stage = stage.env("OTEL_SDK_DISABLED", "true");
    assert!(stage.again(&[]).await.passed().json["trace_id"].is_null());
}
