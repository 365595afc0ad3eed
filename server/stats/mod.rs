//! Public stats: keeping the figures fresh, serving them, and pushing them as they change.

pub mod event;
pub mod figures;
mod geo;
pub mod telemetry;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use governor::Quota;
use serde::Serialize;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::sleep;

use self::figures::{Figures, GlobalStats, StatsSeries};
use self::geo::Geo;
use crate::app::App;
use crate::auth::Digest;
use crate::clock::Timestamp;
use crate::config::Config;
use crate::error::ApiResult;
use crate::extract::{Address, header};
use crate::limits::Rate;
use crate::model::random_id;
use crate::observe::metrics::METRICS;
use crate::site::Files;

const FRESH_FOR: Duration = Duration::from_secs(1);
/// Figures that are slow to gather are kept longer, so they take this share of the time at most.
const REST_FACTOR: u32 = 10;
const REPORT_EVERY: Duration = Duration::from_secs(2);
/// A node that has not reported for this long no longer counts.
pub const NODE_LIFETIME: Duration = Duration::from_secs(10);

pub struct Snapshot {
    pub figures: Figures,
    /// When they last changed.
    at: Timestamp,
}

pub struct Stats {
    pub geo: Geo,
    pub requests: Rate<Address>,
    latest: Mutex<Option<(Instant, Arc<Snapshot>)>>,
    node: String,
    /// This node's browsers, viewers and frames, as last written.
    reported: Mutex<[i64; 3]>,
}

impl Stats {
    pub fn new(config: &Config, files: &Files) -> anyhow::Result<Self> {
        let quota =
            Quota::per_minute(const { NonZeroU32::new(telemetry::REQUESTS_PER_MINUTE).unwrap() });
        Ok(Self {
            geo: Geo::open(files, config.geo_database.as_deref())?,
            requests: Rate::new(quota, &config.limits),
            latest: Mutex::default(),
            node: random_id(),
            reported: Mutex::default(),
        })
    }
}

/// However many ask, one at a time goes to the database.
pub async fn snapshot(app: &App) -> ApiResult<Arc<Snapshot>> {
    let mut latest = app.stats.latest.lock().await;
    let started = Instant::now();
    if let Some((_, fresh)) = latest.as_ref().filter(|(until, _)| *until > started) {
        return Ok(fresh.clone());
    }
    let figures = Figures::gather(app).await?;
    let same = latest.take().map(|(_, former)| former).filter(|former| former.figures == figures);
    let snapshot = same.unwrap_or_else(|| Arc::new(Snapshot { figures, at: Timestamp::now() }));
    *latest = Some((started + FRESH_FOR.max(started.elapsed() * REST_FACTOR), snapshot.clone()));
    Ok(snapshot)
}

/// Writes this node's sockets and frames where every node can read them. An idle node writes nothing.
pub async fn report(app: &App) {
    let mut reported = app.stats.reported.lock().await;
    let now @ [browsers, viewers, frames] = METRICS.activity();
    if browsers + viewers > 0 || now != *reported {
        match app.store.report_node(&app.stats.node, browsers, viewers, frames - reported[2]).await
        {
            Ok(()) => *reported = now,
            Err(error) => tracing::debug!(%error, "cannot store the relay's figures"),
        }
    }
}

pub async fn keep_reporting(app: App) {
    loop {
        sleep(REPORT_EVERY).await;
        report(&app).await;
    }
}

fn cacheable(request: &HeaderMap, at: Timestamp, body: impl Serialize) -> Response {
    let mut body = json!(body);
    (body["generated_at"], body["aggregate_updated_at"]) = (json!(at), json!(at));
    let body = body.to_string();
    let tag = format!("\"{}\"", &Digest::of(&body).as_str()[..32]);
    let is_unchanged = header(request, IF_NONE_MATCH) == Some(&tag);
    let caching = [(ETAG, &*tag), (CACHE_CONTROL, "public, max-age=60")];
    match is_unchanged {
        true => (StatusCode::NOT_MODIFIED, caching).into_response(),
        false => (caching, [(CONTENT_TYPE, "application/json")], body).into_response(),
    }
}

/// Get the headline figures
#[utoipa::path(get, path = "/api/public-stats/global", responses((status = OK, body = GlobalStats)))]
pub async fn global(State(app): State<App>, headers: HeaderMap) -> ApiResult<Response> {
    snapshot(&app).await.map(|now| cacheable(&headers, now.at, &now.figures.global))
}

/// Get daily figures for 30, 90 and 365 days
#[utoipa::path(get, path = "/api/public-stats/global/series", responses((status = OK, body = StatsSeries)))]
pub async fn series(State(app): State<App>, headers: HeaderMap) -> ApiResult<Response> {
    snapshot(&app).await.map(|now| cacheable(&headers, now.at, now.figures.series()))
}

/// Follow the figures
///
/// Each event is `{global, days}`. The first has the last 365 days, and later ones the last two.
#[utoipa::path(get, path = "/api/public-stats/live", operation_id = "live_stats", responses((status = OK, content_type = "text/event-stream")))]
pub async fn live(State(app): State<App>, address: Address) -> ApiResult<impl IntoResponse> {
    let permit = app.sockets.permit(address, &app.config.limits)?;
    let stopping = app.stopping.clone().cancelled_owned();
    // An error ends the stream, and the browser dials again by itself.
    let next = async |(app, permit, sent): (App, _, Option<Arc<Snapshot>>)| loop {
        if sent.is_some() {
            sleep(FRESH_FOR).await;
        }
        let now = snapshot(&app).await.ok()?;
        if sent.as_ref().is_none_or(|sent| !Arc::ptr_eq(sent, &now)) {
            let days = now.figures.last_days(if sent.is_some() { 2 } else { 365 });
            let event =
                Event::default().json_data(json!({ "global": now.figures.global, "days": days }));
            return Some((event, (app, permit, Some(now))));
        }
    };
    let events = stream::unfold((app, permit, None), next).take_until(stopping);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new())))
}
