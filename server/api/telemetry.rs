//! Stock FSB's telemetry routes: taking events within budgets, and erasing an install.

use axum::http::header::RETRY_AFTER;
use axum::response::AppendHeaders;

use super::prelude::*;
use crate::domain::telemetry::{InvalidTelemetry, TelemetryEvent, parse_uuid};
use crate::http::extract::ClientIp;
use crate::state::TELEMETRY_PER_MINUTE;
use crate::store::telemetry::EventBatch;

const MAX_BODY_BYTES: usize = 32 << 10;
const MAX_EVENT_AGE: Duration = DAY.saturating_mul(7);
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);
const MAX_INSTALLS_PER_ADDRESS: i64 = 20;
const MAX_TOKENS_PER_ADDRESS: i64 = 100_000_000;
const MAX_EVENTS_PER_INSTALL: i64 = 1000;
const REASON_HEADER: &str = "x-fsb-reason";

/// Report usage
///
/// docs/stats.md has the fields and the budgets.
#[utoipa::path(post, path = "/api/telemetry/events", request_body = Value, responses((status = OK, body = Value), (status = NO_CONTENT)))]
pub async fn events(
    State(app): State<App>,
    ip: ClientIp,
    headers: HeaderMap,
    RawBody(bytes): RawBody,
) -> ApiResult<Response> {
    if let Err(wait) = app.telemetry_rate.spend(&Address::from(ip.0), 1) {
        let seconds = wait.as_secs() + 1;
        let limit = [
            ("retry-after", seconds.to_string()),
            ("ratelimit", format!("limit={TELEMETRY_PER_MINUTE}, remaining=0, reset={seconds}")),
            ("ratelimit-policy", format!("{TELEMETRY_PER_MINUTE};w=60")),
        ];
        let body = Json(json!({ "error": "rate_limited" }));
        return Ok((StatusCode::TOO_MANY_REQUESTS, limit, body).into_response());
    }
    let body = parse_json(&bytes)?;
    if header(&headers, "sec-gpc") == Some("1") {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let events = TelemetryEvent::parse_batch(&body)?;
    drop(body);
    store_events(&app, ip, events).await
}

async fn store_events(
    app: &App,
    ClientIp(ip): ClientIp,
    mut events: Vec<TelemetryEvent>,
) -> ApiResult<Response> {
    let Some(install) = events.first().map(|event| event.install.clone()) else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    app.stats.admit_telemetry().await?;
    let (now, given) = (Timestamp::now(), events.len());
    events.retain(|event| (now - MAX_EVENT_AGE..=now + MAX_CLOCK_SKEW).contains(&event.at));
    let (in_window, mut new_tokens) = (events.len(), 0);
    for event in &events {
        match app.store.event_owner(&event.id).await? {
            Some(owner) if owner != install => {
                return Err(InvalidTelemetry::with_code("event_id_identity_mismatch").into());
            }
            Some(_) => {}
            None => new_tokens += event.tokens(),
        }
    }

    let name = format!("salt {}", now.day());
    let salt = app.store.get_or_insert_setting(&name, Secret::random().expose()).await?;
    let sender = Digest::of(&format!("{salt} {:?}", Address::from(ip)));
    if app.config.limits.are_enforced && in_window > 0 {
        let used = app.store.telemetry_budget_use(&sender, &install, now).await?;
        if used.other_installs >= MAX_INSTALLS_PER_ADDRESS {
            let limit = MAX_INSTALLS_PER_ADDRESS;
            return Ok(over_budget("distinct_install_uuids", "per-ip-uuid-budget", limit, now));
        }
        if used.tokens + new_tokens > MAX_TOKENS_PER_ADDRESS {
            let limit = MAX_TOKENS_PER_ADDRESS;
            return Ok(over_budget("token_contribution", "per-ip-token-budget", limit, now));
        }
        events.truncate((MAX_EVENTS_PER_INSTALL - used.events).try_into().unwrap_or(0));
    }
    let region = app.stats.geo.region(ip);
    let batch = EventBatch { install: &install, sender: &sender, region: &region, events: &events };
    let inserted = if events.is_empty() { 0 } else { app.store.add_events(batch, now).await? };

    app.stats.count_telemetry(inserted);
    let (late, over) = (given - in_window, in_window - events.len());
    let mut reply = json!({ "accepted": events.len(), "inserted": inserted });
    if late + over > 0 {
        reply["dropped_budget"] = json!(over);
    }
    let mut status = StatusCode::OK;
    if late > 0 {
        status = StatusCode::BAD_REQUEST;
        reply["error"] = json!("timestamp_out_of_window");
        reply["dropped_timestamps"] = json!(late);
    } else if events.is_empty() {
        status = StatusCode::TOO_MANY_REQUESTS;
        reply["error"] = json!("per_uuid_budget_exceeded");
    }
    let reason = AppendHeaders((over > 0).then_some((REASON_HEADER, "per-uuid-budget")));
    Ok((status, reason, Json(reply)).into_response())
}

fn parse_json(bytes: &[u8]) -> ApiResult<Value> {
    if bytes.len() > MAX_BODY_BYTES {
        return Err(ApiError::TooLarge);
    }
    Ok(serde_json::from_slice(bytes).map_err(|_| InvalidTelemetry::with_code("invalid_json"))?)
}

fn over_budget(reason: &str, name: &'static str, limit: i64, now: Timestamp) -> Response {
    let wait = (now + DAY).midnight().since(now).as_secs() + 1;
    let error = "per_ip_daily_budget_exceeded";
    let body =
        json!({ "error": error, "reason": reason, "accepted": 0, "inserted": 0, "limit": limit });
    (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, wait)], [(REASON_HEADER, name)], Json(body))
        .into_response()
}

/// Erase what an install has reported
#[utoipa::path(post, path = "/api/telemetry/forget", request_body = Value, responses((status = NO_CONTENT)))]
pub async fn forget(State(app): State<App>, RawBody(bytes): RawBody) -> ApiResult<Response> {
    let install = parse_uuid(&parse_json(&bytes)?["install_uuid"]);
    let install = install.ok_or_else(|| InvalidTelemetry::with_code("invalid_install_uuid"))?;
    app.store.forget_install(&install).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// The same as `forget`
#[utoipa::path(post, path = "/api/telemetry/optout", request_body = Value, responses((status = NO_CONTENT)))]
pub async fn opt_out(app: State<App>, body: RawBody) -> ApiResult<Response> {
    forget(app, body).await
}
