//! Routes that serve the public stats, and push them as they change.

use std::sync::Arc;

use axum::http::header::{CACHE_CONTROL, ETAG, IF_NONE_MATCH};
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use tokio::time::sleep;

use super::prelude::*;
use crate::memory::{Holders, Purpose};
use crate::stats::summary::{GlobalStats, StatsSeries};
use crate::stats::{CACHE_TIME, Snapshot};

/// The memory of a live stream: its first event, which is the largest.
const STREAM_BYTES: usize = 48 << 10;

/// Stats, with the time at which they last changed under both of stock FSB's names for it.
#[derive(Serialize, ToSchema)]
pub struct Timestamped<T> {
    #[serde(flatten)]
    stats: T,
    generated_at: Timestamp,
    aggregate_updated_at: Timestamp,
}

/// Responds with an `ETag`, or with a 304 if the client already has these stats.
fn cacheable(request: &HeaderMap, at: Timestamp, stats: impl Serialize) -> Response {
    let body = json!(Timestamped { stats, generated_at: at, aggregate_updated_at: at }).to_string();
    let tag = format!("\"{}\"", &Digest::of(&body).as_str()[..32]);
    let is_unchanged = header(request, IF_NONE_MATCH) == Some(&tag);
    let caching = [(ETAG, &*tag), (CACHE_CONTROL, "public, max-age=60")];
    match is_unchanged {
        true => (StatusCode::NOT_MODIFIED, caching).into_response(),
        false => (caching, [(CONTENT_TYPE, "application/json")], body).into_response(),
    }
}

/// Get the headline stats
#[utoipa::path(get, path = "/api/public-stats/global", responses((status = OK, body = Timestamped<GlobalStats>)))]
pub async fn global(State(app): State<App>, headers: HeaderMap) -> ApiResult<Response> {
    app.stats.snapshot().await.map(|now| cacheable(&headers, now.at, &now.summary.global))
}

/// Get daily stats for 30, 90 and 365 days
#[utoipa::path(get, path = "/api/public-stats/global/series", responses((status = OK, body = Timestamped<StatsSeries>)))]
pub async fn series(State(app): State<App>, headers: HeaderMap) -> ApiResult<Response> {
    app.stats.snapshot().await.map(|now| cacheable(&headers, now.at, now.summary.series()))
}

/// Follow the stats
///
/// Each event is `{global, days}`. The first has the last 365 days, and later ones the last two.
#[utoipa::path(get, path = "/api/public-stats/live", responses((status = OK, content_type = "text/event-stream")))]
pub async fn live(State(app): State<App>, address: Address) -> ApiResult<impl IntoResponse> {
    let mut lease = app.memory.lease(Purpose::StatsStream, Holders::of_address(address));
    lease.resize(STREAM_BYTES, Duration::ZERO).await?;
    let permit = (app.sockets.acquire(address, &app.config.limits)?, lease);
    let stopping = app.stopping.clone().cancelled_owned();
    // An error ends the stream, and the browser dials again by itself.
    let next = async |(app, permit, sent): (App, _, Option<Arc<Snapshot>>)| loop {
        if sent.is_some() {
            sleep(CACHE_TIME).await;
        }
        let now = app.stats.snapshot().await.ok()?;
        if sent.as_ref().is_none_or(|sent| !Arc::ptr_eq(sent, &now)) {
            let days = now.summary.last_days(if sent.is_some() { 2 } else { 365 });
            let event =
                Event::default().json_data(json!({ "global": now.summary.global, "days": days }));
            return Some((event, (app, permit, Some(now))));
        }
    };
    let events = stream::unfold((app, permit, None), next).take_until(stopping);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new())))
}
