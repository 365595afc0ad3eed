//! Keeps a long call's HTTP response open under MCP 2026-07-28.
//!
//! For that version rmcp holds the response's head back until the call's first message, to choose
//! its status. A call without progress would stay silent until it ends, and time out on the way.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::time::timeout;

use crate::http::extract::header;

/// A request that is refused is answered well within this time, and so keeps its status.
const HEAD_WAIT: Duration = Duration::from_secs(1);
const COMMENT_INTERVAL: Duration = Duration::from_secs(15);
const EVENT_STREAM: &str = "text/event-stream";

/// Whether the request waits for the browser, by a header that only 2026-07-28 and later send.
pub fn may_wait(headers: &HeaderMap) -> bool {
    headers.get("mcp-method").is_some_and(|name| name == "tools/call" || name == "resources/read")
}

/// Gives the response of `handling`. If it is late, an event stream starts without it, and carries
/// comments until it comes. Dropping that stream drops `handling`, which cancels the call.
pub async fn respond(handling: impl Future<Output = Response> + Send + 'static) -> Response {
    let mut handling = Box::pin(handling);
    if let Ok(response) = timeout(HEAD_WAIT, &mut handling).await {
        return response;
    }
    let text = |text: &'static str| stream::iter([Ok(Bytes::from(text))]);
    let events = stream::unfold(Some(handling), move |handling| async move {
        let mut handling = handling?;
        let Ok(response) = timeout(COMMENT_INTERVAL, &mut handling).await else {
            return Some((text(":\n\n").boxed(), Some(handling)));
        };
        let is_stream = header(response.headers(), CONTENT_TYPE) == Some(EVENT_STREAM);
        let (start, end) = if is_stream { (":\n\n", ":\n\n") } else { ("data: ", "\n\n") };
        let body = response.into_body().into_data_stream();
        Some((text(start).chain(body).chain(text(end)).boxed(), None))
    });
    let headers = [(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")];
    (headers, Body::from_stream(text(":\n\n").chain(events.flatten()))).into_response()
}
