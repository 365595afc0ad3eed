//! Reads a request's body, within the limits on its size, its time and memory.

use axum::body::{BodyDataStream, Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use futures_util::StreamExt;
use serde::de::{DeserializeOwned, Error};
use tokio::time::{Instant, timeout, timeout_at};

use crate::error::{ApiError, ApiResult};
use crate::memory::{MAX_STALL, RequestMemory};
use crate::state::App;
use crate::util::decode_text;

/// A body's memory as a multiple of its length: itself, and one copy that is made from it.
const BODY_COPIES: usize = 2;
/// A body that grows by less than this in `MAX_STALL` has stalled.
const MIN_PROGRESS_BYTES: usize = 16 << 10;

/// A body that has arrived within the limits.
pub struct RawBody(pub Bytes);

impl FromRequest<App> for RawBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let (mut parts, body) = request.into_parts();
        let memory = RequestMemory::from_request_parts(&mut parts, app).await?;
        let declared = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
        let (limits, mut chunks) = (&app.config.limits, body.into_data_stream());
        let reading = read(&mut chunks, declared, limits.body_bytes, &memory);
        let result = timeout(limits.request_time, reading).await.map_err(|_| ApiError::Timeout)?;
        result.map(|bytes| Self(bytes.into()))
    }
}

async fn read(
    chunks: &mut BodyDataStream,
    declared: usize,
    limit: usize,
    memory: &RequestMemory,
) -> ApiResult<Vec<u8>> {
    let make_room = async |bytes: &mut Vec<u8>, needed: usize| {
        if needed > limit {
            return Err(ApiError::TooLarge);
        }
        if needed > bytes.capacity() {
            let capacity = needed.max(2 * bytes.capacity()).min(limit);
            memory.reserve((capacity - bytes.capacity()) * BODY_COPIES).await?;
            bytes.reserve_exact(capacity - bytes.len());
        }
        Ok(())
    };
    let mut bytes = Vec::new();
    make_room(&mut bytes, declared).await?;
    let (mut check_at, mut checked) = (Instant::now() + MAX_STALL, 0);
    loop {
        match timeout_at(check_at, chunks.next()).await {
            Ok(Some(chunk)) => {
                let unreadable = |why| ApiError::BadRequest(format!("The body broke off: {why}."));
                let chunk = chunk.map_err(unreadable)?;
                let needed = bytes.len() + chunk.len();
                make_room(&mut bytes, needed).await?;
                bytes.extend_from_slice(&chunk);
            }
            Ok(None) => return Ok(bytes),
            Err(_)
                if bytes.len() - checked < MIN_PROGRESS_BYTES && memory.is_wanted_by_others() =>
            {
                return Err(ApiError::Timeout);
            }
            Err(_) => (check_at, checked) = (Instant::now() + MAX_STALL, bytes.len()),
        }
    }
}

/// A JSON object. Stock clients send neither body nor content type, so no body means `{}`.
///
/// `T` must not hold a `serde_json::Value`, which can take a hundred times the memory of its text.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let RawBody(bytes) = RawBody::from_request(request, app).await?;
        let parsed =
            decode_text(&bytes).map_err(Error::custom).and_then(|text| match text.trim_ascii() {
                "" => serde_json::from_str("{}"),
                json if json.starts_with('{') => serde_json::from_str(json),
                _ => Err(Error::custom("expected a JSON object")),
            });
        parsed.map(Self).map_err(ApiError::InvalidJson)
    }
}
