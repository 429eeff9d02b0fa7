//! OpenTelemetry: a trace for each run and a span for each step, if the `OTEL_*` variables ask.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result, bail};
use opentelemetry::global::{self, BoxedSpan};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

use crate::config::Invalid;
use crate::run::{Report, StepRecord};

const NAME: &str = "skillwatch";

/// Dropping it sends what is left.
pub struct Telemetry(SdkTracerProvider);

/// Its spans get their words from the report, which holds no secret. With no `Telemetry` they are
/// empty.
#[derive(Default)]
pub struct RunTrace {
    run: Context,
    steps: Vec<(BoxedSpan, SystemTime)>,
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var(format!("OTEL_{name}")).ok()?;
    Some(value.trim().to_lowercase()).filter(|value| !value.is_empty())
}

impl Telemetry {
    /// Its HTTP client blocks, so this must be called outside the runtime.
    pub fn start() -> Result<Option<Self>> {
        let otlp = |name| {
            variable(&format!("EXPORTER_OTLP_TRACES_{name}"))
                .or_else(|| variable(&format!("EXPORTER_OTLP_{name}")))
        };
        let is_wanted = match variable("TRACES_EXPORTER") {
            Some(exporters) => exporters.split(',').any(|it| it.trim() == "otlp"),
            None => otlp("ENDPOINT").is_some(),
        };
        if !is_wanted || variable("SDK_DISABLED").as_deref() == Some("true") {
            return Ok(None);
        }
        if let Some(other) = otlp("PROTOCOL").filter(|it| it != "http/protobuf") {
            bail!(Invalid::new(format!(
                "traces cannot be sent as `{other}`: set OTEL_EXPORTER_OTLP_PROTOCOL to \
                 http/protobuf, and the endpoint to the collector's HTTP port, usually 4318"
            )));
        }
        let exporter = SpanExporter::builder().with_http().build();
        let exporter = exporter.context("the OTEL_EXPORTER_OTLP variables cannot be used")?;
        let mut resource = Resource::builder()
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
        let has_name =
            variable("RESOURCE_ATTRIBUTES").is_some_and(|it| it.contains("service.name="));
        if !has_name && variable("SERVICE_NAME").is_none() {
            resource = resource.with_service_name(NAME);
        }
        let provider = SdkTracerProvider::builder().with_resource(resource.build());
        let provider = provider.with_batch_exporter(exporter).build();
        global::set_tracer_provider(provider.clone());
        Ok(Some(Self(provider)))
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown() {
            tracing::warn!(%error, "the last traces were not sent");
        }
    }
}

impl RunTrace {
    /// `purpose` is `run` for a run whose result counts, and otherwise says what it was tried for.
    pub fn begin(purpose: &str, skill: &str, monitor: Option<&str>) -> Self {
        let mut span =
            global::tracer(NAME).start(format!("{purpose} {}", monitor.unwrap_or(skill)));
        span.set_attribute(KeyValue::new("skillwatch.skill", skill.to_owned()));
        span.set_attributes(monitor.map(|it| KeyValue::new("skillwatch.monitor", it.to_owned())));
        Self { run: Context::new().with_span(span), steps: Vec::new() }
    }

    /// Gives the `traceparent` for the step's requests.
    pub fn begin_step(&mut self) -> Option<String> {
        if !self.run.span().span_context().is_valid() {
            return None;
        }
        let span = global::tracer(NAME).start_with_context("step", &self.run);
        let step = Context::new().with_remote_span_context(span.span_context().clone());
        let mut headers = HashMap::new();
        TraceContextPropagator::new().inject_context(&step, &mut headers);
        self.steps.push((span, SystemTime::now()));
        headers.remove("traceparent")
    }

    pub fn id(&self) -> Option<String> {
        let run = self.run.span();
        run.span_context().is_sampled().then(|| run.span_context().trace_id().to_string())
    }

    pub fn end(self, report: &Report) {
        let run = self.run.span();
        if !run.is_recording() {
            return;
        }
        let message = report.failure.as_ref().map(ToString::to_string);
        for ((mut span, began), step) in self.steps.into_iter().zip(&report.trace.steps) {
            let StepRecord { place, action, result, duration_ms, site_ms, url } = step;
            span.update_name(action.clone());
            span.set_attributes([
                KeyValue::new("skillwatch.step.number", place.number as i64),
                KeyValue::new("skillwatch.step.result", result.clone()),
                KeyValue::new("skillwatch.step.site_ms", site_ms.unwrap_or(0).cast_signed()),
                KeyValue::new("code.file.path", place.file.clone()),
                KeyValue::new("code.line.number", place.line as i64),
                KeyValue::new("url.full", url.clone()),
            ]);
            if result == "failed" {
                span.set_status(Status::error(message.clone().unwrap_or_default()));
            }
            span.end_with_timestamp(began + Duration::from_millis(*duration_ms));
        }
        run.set_attributes([
            KeyValue::new("skillwatch.run.id", report.id.clone()),
            KeyValue::new("skillwatch.status", report.status().name()),
            KeyValue::new("skillwatch.warnings", report.warnings.len() as i64),
        ]);
        run.set_attributes(
            report.cause().map(|it| KeyValue::new("skillwatch.cause", it.to_string())),
        );
        run.set_attributes(report.timings.iter().map(|(name, millis)| {
            KeyValue::new(format!("skillwatch.timing.{name}"), millis.cast_signed())
        }));
        message.into_iter().for_each(|message| run.set_status(Status::error(message)));
        run.end();
    }
}
