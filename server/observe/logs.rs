//! Logs on stderr, and traces over OTLP when the standard `OTEL_*` variables ask for them.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{Config, var};

/// How long the last traces may take to send: what is left of fly.io's 5 s after sockets drain.
const LAST_EXPORT_TIMEOUT: Duration = Duration::from_secs(1);

static EXPORTS_TRACES: std::sync::OnceLock<bool> = std::sync::OnceLock::new();

pub fn exports_traces() -> bool {
    EXPORTS_TRACES.get() == Some(&true)
}

/// Sends the last spans when it is dropped.
pub struct Guard(Option<SdkTracerProvider>);

/// Starts logging and tracing. Call it outside a Tokio runtime, as the exporter blocks.
pub fn init(config: &Config) -> Result<Guard> {
    // Libraries may log statements and URLs, so only their errors get through.
    let levels = Targets::new().with_default(config.log_level.min(LevelFilter::ERROR));
    let levels = levels.with_target("fsb", config.log_level);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let lines = match config.json_logs {
        true => lines.json().flatten_event(true).with_span_list(false).boxed(),
        false => lines.boxed(),
    };
    let provider = provider()?;
    EXPORTS_TRACES.get_or_init(|| provider.is_some());
    let traces = provider.as_ref().map(|provider| {
        let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("fsb"));
        layer.with_filter(Targets::new().with_target("fsb", LevelFilter::INFO))
    });
    tracing_subscriber::registry().with(lines.with_filter(levels)).with(traces).init();
    Ok(Guard(provider))
}

/// Reads the variable `OTEL_EXPORTER_OTLP_TRACES_<name>`, else `OTEL_EXPORTER_OTLP_<name>`.
fn otlp_var<T>(name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let general = var(&format!("OTEL_EXPORTER_OTLP_{name}"), expected, parse)?;
    Ok(var(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"), expected, parse)?.or(general))
}

fn provider() -> Result<Option<SdkTracerProvider>> {
    let is = |name, value: &str| env::var(name).is_ok_and(|v| v.trim().eq_ignore_ascii_case(value));
    let endpoint = otlp_var("ENDPOINT", "an http or https URL", |v| {
        url::Url::parse(v).ok().filter(|url| url.scheme().starts_with("http"))
    })?;
    if is("OTEL_SDK_DISABLED", "true")
        || is("OTEL_TRACES_EXPORTER", "none")
        || (endpoint.is_none() && !is("OTEL_TRACES_EXPORTER", "otlp"))
    {
        return Ok(None);
    }
    let protocol = otlp_var("PROTOCOL", "http/protobuf or http/json", |v| match v {
        "http/protobuf" => Some(Protocol::HttpBinary),
        "http/json" => Some(Protocol::HttpJson),
        _ => None,
    })?;
    let exporter = SpanExporter::builder().with_http();
    let exporter = exporter.with_protocol(protocol.unwrap_or(Protocol::HttpBinary)).build();
    let mut resource = Resource::builder();
    if env::var_os("OTEL_SERVICE_NAME").is_none()
        && !env::var("OTEL_RESOURCE_ATTRIBUTES").is_ok_and(|list| list.contains("service.name="))
    {
        resource = resource.with_service_name("fsb");
    }
    let exporter =
        exporter.context("cannot export traces as the OTEL_EXPORTER_OTLP_* variables ask")?;
    let builder = SdkTracerProvider::builder().with_resource(resource.build());
    Ok(Some(builder.with_batch_exporter(exporter).build()))
}

impl Drop for Guard {
    fn drop(&mut self) {
        let Some(provider) = &self.0 else { return };
        if let Err(error) = provider.shutdown_with_timeout(LAST_EXPORT_TIMEOUT) {
            tracing::warn!(%error, "cannot send the last traces");
        }
    }
}
