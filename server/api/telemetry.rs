//! Stock FSB's telemetry routes: taking events within budgets, and erasing an install.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde_json::{Value, json};

use crate::domain::telemetry::{InvalidTelemetry, TelemetryEvent, parse_uuid};
use crate::domain::{DAY, Digest, Secret, Timestamp};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::{ClientIp, RawBody, header};
use crate::limits::Address;
use crate::state::{App, TELEMETRY_PER_MINUTE};
use crate::store::telemetry::Batch;

const LARGEST_BODY: usize = 32 << 10;
const OLDEST: Duration = DAY.saturating_mul(7);
const FURTHEST_AHEAD: Duration = Duration::from_secs(5 * 60);
const INSTALLS_PER_ADDRESS: i64 = 20;
const TOKENS_PER_ADDRESS: i64 = 100_000_000;
const EVENTS_PER_INSTALL: i64 = 1000;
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
        return Ok((
            StatusCode::TOO_MANY_REQUESTS,
            limit,
            Json(json!({ "error": "rate_limited" })),
        )
            .into_response());
    }
    if bytes.len() > LARGEST_BODY {
        return Err(ApiError::TooLarge);
    }
    let Ok(body) = serde_json::from_slice(&bytes) else {
        return Ok(InvalidTelemetry::with_code("invalid_json").into_response());
    };
    if header(&headers, "sec-gpc") == Some("1") {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    match TelemetryEvent::parse_batch(&body) {
        Ok(events) => take(&app, ip, events).await,
        Err(refused) => Ok(refused.into_response()),
    }
}

async fn take(
    app: &App,
    ClientIp(ip): ClientIp,
    mut events: Vec<TelemetryEvent>,
) -> ApiResult<Response> {
    let Some(install) = events.first().map(|event| event.install.clone()) else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let (now, given) = (Timestamp::now(), events.len());
    events.retain(|event| (now - OLDEST..=now + FURTHEST_AHEAD).contains(&event.at));
    let (timely, mut new_tokens) = (events.len(), 0);
    for event in &events {
        match app.store.event_owner(&event.id).await? {
            Some(owner) if owner != install => {
                return Ok(
                    InvalidTelemetry::with_code("event_id_identity_mismatch").into_response()
                );
            }
            Some(_) => {}
            None => new_tokens += event.tokens(),
        }
    }

    let salt =
        app.store.setting_or(&format!("salt {}", now.day()), Secret::random().reveal()).await?;
    let sender = Digest::of(&format!("{salt} {:?}", Address::from(ip)));
    if app.config.limits.are_enforced && timely > 0 {
        let spent = app.store.telemetry_spent(&sender, &install, now).await?;
        if spent.other_installs >= INSTALLS_PER_ADDRESS {
            return Ok(over_budget(
                "distinct_install_uuids",
                "per-ip-uuid-budget",
                INSTALLS_PER_ADDRESS,
                now,
            ));
        }
        if spent.tokens + new_tokens > TOKENS_PER_ADDRESS {
            return Ok(over_budget(
                "token_contribution",
                "per-ip-token-budget",
                TOKENS_PER_ADDRESS,
                now,
            ));
        }
        events.truncate((EVENTS_PER_INSTALL - spent.events).try_into().unwrap_or(0));
    }
    let region = app.stats.geo.region(ip);
    let batch = Batch { install: &install, sender: &sender, region: &region, events: &events };
    let inserted = if events.is_empty() { 0 } else { app.store.add_events(batch, now).await? };

    let (late, over) = (given - timely, timely - events.len());
    let mut reply = json!({ "accepted": events.len(), "inserted": inserted });
    if late + over > 0 {
        reply["dropped_budget"] = json!(over);
    }
    let mut status = StatusCode::OK;
    if late > 0 {
        status = StatusCode::BAD_REQUEST;
        (reply["error"], reply["dropped_timestamps"]) =
            (json!("timestamp_out_of_window"), json!(late));
    } else if events.is_empty() {
        (status, reply["error"]) =
            (StatusCode::TOO_MANY_REQUESTS, json!("per_uuid_budget_exceeded"));
    }
    let reason = AppendHeaders((over > 0).then_some((REASON_HEADER, "per-uuid-budget")));
    Ok((status, reason, Json(reply)).into_response())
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
    let Ok(body) = serde_json::from_slice::<Value>(&bytes) else {
        return Ok(InvalidTelemetry::with_code("invalid_json").into_response());
    };
    let Some(install) = parse_uuid(&body["install_uuid"]) else {
        return Ok(InvalidTelemetry::with_code("invalid_install_uuid").into_response());
    };
    app.store.forget_install(&install).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// The same as `forget`
#[utoipa::path(post, path = "/api/telemetry/optout", request_body = Value, responses((status = NO_CONTENT)))]
pub async fn opt_out(app: State<App>, body: RawBody) -> ApiResult<Response> {
    forget(app, body).await
}

impl IntoResponse for InvalidTelemetry {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, Json(self.0)).into_response()
    }
}
