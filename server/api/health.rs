//! Routes for monitoring: liveness, readiness and metrics.

use prometheus::{TEXT_FORMAT, TextEncoder};
use tokio::time::timeout;

use super::prelude::*;
use crate::observe::metrics::METRICS;

const CHECK_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// `ok` or `unavailable`.
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    database: Option<bool>,
    /// In a cluster only. It never fails the check, since rooms on one node work without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    redis: Option<bool>,
}

/// Check that the process serves
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = Health)))]
pub async fn live() -> Json<Health> {
    Json(Health { status: "ok", database: None, redis: None })
}

/// Check that the database answers
#[utoipa::path(get, path = "/readyz", responses((status = OK, body = Health), (status = SERVICE_UNAVAILABLE, body = Health)))]
pub async fn ready(State(app): State<App>) -> (StatusCode, Json<Health>) {
    let is_up = matches!(timeout(CHECK_TIMEOUT, app.store.ping()).await, Ok(Ok(())));
    let code = if is_up { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let status = if is_up { "ok" } else { "unavailable" };
    (code, Json(Health { status, database: Some(is_up), redis: app.relay.is_redis_up() }))
}

/// Serves Prometheus metrics, after setting the gauges that are sampled on request.
pub async fn metrics(State(app): State<App>) -> ApiResult<impl IntoResponse> {
    let (rooms, log_bytes) = app.relay.usage();
    for (gauge, value) in [
        (&METRICS.rooms, rooms),
        (&METRICS.log_bytes, log_bytes),
        (&METRICS.log_budget, app.config.limits.log_budget),
        (&METRICS.socket_limit, app.config.limits.sockets),
    ] {
        gauge.set(value.try_into().unwrap_or(i64::MAX));
    }
    let text = TextEncoder.encode_to_string(&prometheus::gather());
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text.map_err(anyhow::Error::from)?))
}
