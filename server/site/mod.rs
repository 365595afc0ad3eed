//! What the server hands to browsers: pages, their assets, and the extension.

pub mod extension;
mod files;
pub(crate) mod pages;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

pub use self::files::Files;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::header;

pub(crate) async fn asset(
    State(app): State<App>,
    Path(path): Path<String>,
    headers: HeaderMap,
) -> ApiResult<Response> {
    let file = app.files.get(&format!("site/{path}")).ok_or(ApiError::NotFound("file"))?;
    let kind = match mime_guess::from_path(&path).first_or_octet_stream() {
        text if text.type_() == "text" => format!("{text}; charset=utf-8"),
        other => other.to_string(),
    };
    Ok(revalidated(&headers, &file.digest, &kind, file.data))
}

/// A response that browsers keep but check on every use, so a new release shows at once.
fn revalidated(request: &HeaderMap, digest: &[u8], kind: &str, body: impl Into<Body>) -> Response {
    let tag = format!("\"{}\"", hex::encode(digest));
    let unchanged = header(request, IF_NONE_MATCH).is_some_and(|held| held.contains(&tag));
    // Weak, as the same tag stands for the plain and the compressed bytes.
    let caching = [(ETAG, format!("W/{tag}")), (CACHE_CONTROL, "no-cache".to_owned())];
    if unchanged {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(CONTENT_TYPE, kind)], body.into()).into_response()
}
