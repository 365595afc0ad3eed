//! Middleware: each request's limits, memory and log line, and each response's security headers.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::body::{HttpBody, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_ENCODING;
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::{Instrument, field};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::extract::header;
use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::memory::{Holders, RequestMemory};
use crate::observe::metrics::METRICS;
use crate::state::App;

/// Applies the address's request rate, and bounds the time that a handler may take.
pub async fn limit_requests(
    State(app): State<App>,
    address: Address,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    app.request_rate.spend(&address, 1).map_err(ApiError::RateLimited)?;
    // The body has a timeout of its own, so what is left is time spent waiting for the database.
    let answer = tokio::time::timeout(2 * app.config.limits.request_time, next.run(request));
    answer.await.map_err(|_| ApiError::Unavailable)
}

/// Marks a response whose bytes are part of the binary, and so take no memory of their own.
#[derive(Clone)]
pub struct StaticBody;

/// Gives a request its [`RequestMemory`], and then cuts that to what its response holds until the
/// client has read it. A response that streams looks after its own.
pub async fn lease_memory(
    State(app): State<App>,
    address: Address,
    mut request: Request,
    next: Next,
) -> ApiResult<Response> {
    let memory = RequestMemory::open(app.memory.clone(), Holders::of_address(address)).await?;
    request.extensions_mut().insert(memory.clone());
    let (mut head, mut body) = next.run(request).await.into_parts();
    let is_compressing =
        body.size_hint().exact().is_none() && head.headers.contains_key(CONTENT_ENCODING);
    if is_compressing {
        // A compressor takes more memory than its output, so it does not wait for the client.
        body = to_bytes(body, usize::MAX).await.map_err(anyhow::Error::from)?.into();
    }
    let is_static = !is_compressing && head.extensions.get::<StaticBody>().is_some();
    if let Some(length) = body.size_hint().exact().filter(|_| !is_static) {
        memory.resize(length.try_into().unwrap_or(usize::MAX), Duration::ZERO).await?;
    }
    head.extensions.insert(memory);
    Ok(Response::from_parts(head, body))
}

pub async fn security_headers(State(app): State<App>, mut response: Response) -> Response {
    let is_secure = app.config.public_url.as_ref().is_some_and(|url| url.is_secure());
    let always = [
        ("cache-control", "no-store"),
        ("content-security-policy", "default-src 'none'; frame-ancestors 'self'"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
        ("permissions-policy", "camera=(), microphone=(), geolocation=(), payment=()"),
    ];
    let over_tls = is_secure.then_some(("strict-transport-security", "max-age=31536000"));
    for (name, value) in always.into_iter().chain(over_tls) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Gives a request an id, a span, a log line and a count. All name the route's pattern, never the
/// path or the query, which can hold secrets.
pub async fn log_request(request: Request, next: Next) -> Response {
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("unmatched", MatchedPath::as_str);
    let known =
        [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::DELETE, Method::OPTIONS];
    let method = known.iter().find(|one| *one == request.method()).map_or("OTHER", Method::as_str);
    let request_id = hex::encode(rand::random::<[u8; 8]>());
    // At this level, the id is on a line of any level that is logged.
    let span = tracing::error_span!(
        "request",
        request_id,
        http.request.method = method,
        http.route = route,
        http.response.status_code = field::Empty,
        otel.name = format!("{method} {route}"),
        otel.kind = "server",
    );
    if let Some(parent) = header(request.headers(), "traceparent") {
        let carrier = HashMap::from([("traceparent".to_owned(), parent.to_owned())]);
        // It fails when tracing is off.
        span.set_parent(TraceContextPropagator::new().extract(&carrier)).ok();
    }

    let started = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, elapsed) = (response.status(), started.elapsed());
    span.record("http.response.status_code", i64::from(status.as_u16()));
    METRICS.requests.with_label_values(&[route, status.as_str()]).inc();
    METRICS.request_seconds.with_label_values(&[route]).observe(elapsed.as_secs_f64());
    if !matches!(route, "/healthz" | "/readyz") {
        tracing::info!(parent: &span, ms = elapsed.as_micros() as f64 / 1000.0, "answered");
    }
    if let Ok(id) = HeaderValue::try_from(request_id) {
        response.headers_mut().insert("x-request-id", id);
    }
    response
}
