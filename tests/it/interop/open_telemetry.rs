//! The OpenTelemetry Collector's own OTLP receiver, as otel-tui embeds it. That shows each trace in
//! a terminal.

use tokio::process::Command;

use super::outside;
use crate::support::{Server, Service, eventually, free_port};

#[tokio::test]
#[ignore = "needs otel-tui: make interop"]
async fn collector_takes_a_runs_trace_with_the_standard_variables() {
    let (port, screen) = (free_port(), tempfile::NamedTempFile::new().unwrap());
    let viewer = format!(
        r#"stty cols 200 rows 50; exec setpriv --pdeathsig KILL "$VIEWER" --host 127.0.0.1 --http {port} --grpc {} --disable-internal-metrics"#,
        free_port()
    );
    let mut terminal = Command::new("script");
    terminal.args(["--quiet", "--flush", "--command", &viewer]).arg(screen.path());
    terminal.env("VIEWER", outside("otel-tui").await).env("TERM", "xterm").env("AUTH_TOKEN", "key");
    let (collector, service) = (Server::start(terminal, port).await, Service::new().await);

    let input = format!("url={}", service.site.url);
    let mut run = service.workspace.command(&["run", "fine", "--input", &input]);
    run.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url).env("OTEL_SERVICE_NAME", "night-watch");
    run.env("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20key");
    assert!(run.output().await.unwrap().status.success());
    eventually("the trace", async || {
        let shown = String::from_utf8_lossy(&std::fs::read(&screen).unwrap()).into_owned();
        (shown.contains("night-watch") && shown.contains("run fine")).then_some(())
    })
    .await;
}
