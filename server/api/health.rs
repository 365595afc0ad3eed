//! Routes for monitoring: liveness, readiness and metrics.

use prometheus::{TEXT_FORMAT, TextEncoder};
use tokio::time::timeout;

use super::prelude::*;
use crate::memory::Purpose;
use crate::observe::metrics::METRICS;
use crate::store::disk::SpaceLevel;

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
    /// Only when space is short: `low` while nothing large is stored, and then `full`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    storage: Option<&'static str>,
}

/// Check that the process serves
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = Health)))]
pub async fn live() -> Json<Health> {
    Json(Health { status: "ok", database: None, redis: None, storage: None })
}

/// Check that the database answers, and has space
#[utoipa::path(get, path = "/readyz", responses((status = OK, body = Health), (status = SERVICE_UNAVAILABLE, body = Health)))]
pub async fn ready(State(app): State<App>) -> (StatusCode, Json<Health>) {
    let check = async { app.store.ping().await.and(app.store.space_level().await) };
    let level = timeout(CHECK_TIMEOUT, check).await.ok().and_then(Result::ok);
    let (is_ready, storage) = match level {
        Some(SpaceLevel::Enough) => (true, None),
        Some(SpaceLevel::Low) => (true, Some("low")),
        Some(SpaceLevel::Full) => (false, Some("full")),
        None => (false, None),
    };
    let code = if is_ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let status = if is_ready { "ok" } else { "unavailable" };
    (
        code,
        Json(Health {
            status,
            database: Some(level.is_some()),
            redis: app.relay.is_redis_up(),
            storage,
        }),
    )
}

/// Serves Prometheus metrics, after setting the gauges that are sampled on request.
pub async fn metrics(State(app): State<App>) -> ApiResult<impl IntoResponse> {
    let (rooms, log_bytes) = app.relay.usage();
    for (gauge, value) in [
        (&METRICS.rooms, rooms),
        (&METRICS.log_bytes, log_bytes),
        (&METRICS.log_budget, app.config.limits.log_budget),
        (&METRICS.socket_limit, app.config.limits.sockets),
        (&METRICS.memory_budget, app.memory.size),
    ] {
        gauge.set(value.try_into().unwrap_or(i64::MAX));
    }
    for purpose in Purpose::ALL {
        let held = app.memory.held(purpose).try_into().unwrap_or(i64::MAX);
        METRICS.memory_leased.with_label_values(&[purpose.label()]).set(held);
        // A series that appears with its first refusal would hide that one from `rate`.
        METRICS.memory_refusals.with_label_values(&[purpose.label()]).inc_by(0);
    }
    if let Ok(Ok(space)) = timeout(CHECK_TIMEOUT, app.store.space()).await {
        METRICS.storage_free.set(space.map_or(-1, |space| space.free.max(0)));
        METRICS.storage_reserve.set(space.map_or(-1, |space| space.reserve));
    }
    let text = TextEncoder.encode_to_string(&prometheus::gather());
    Ok(([(CONTENT_TYPE, TEXT_FORMAT)], text.map_err(anyhow::Error::from)?))
}
