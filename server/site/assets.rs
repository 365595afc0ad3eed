//! Serves the bundled scripts, styles and images, with their caching headers.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG,
    IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::bundle::Files;
use crate::error::{ApiError, ApiResult};
use crate::http::extract::header;
use crate::http::middleware::StaticBody;
use crate::state::App;

const HASH_BYTES: usize = 5;
/// A worker obeys the policy that came with its script. This one loads its notifications' icons.
const SERVICE_WORKER_POLICY: &str = "default-src 'none'; img-src 'self'";

/// Puts a file's hash in its URL, `/assets/site.0123456789.css`, so it can be cached for good.
pub fn asset_url(files: &Files, name: &str) -> String {
    match files.get(&format!("site/{name}")).zip(name.rsplit_once('.')) {
        Some((file, (stem, extension))) => {
            format!("/assets/{stem}.{}.{extension}", hex::encode(&file.digest[..HASH_BYTES]))
        }
        None => format!("/assets/{name}"),
    }
}

pub async fn serve(
    State(app): State<App>,
    Path(path): Path<String>,
    headers: HeaderMap,
) -> ApiResult<Response> {
    let (name, hash) = match path.split('.').collect::<Vec<_>>()[..] {
        [stem, hash, extension] => (format!("site/{stem}.{extension}"), hash),
        _ => (format!("site/{path}"), ""),
    };
    let file = app.files.get(&name).ok_or(ApiError::NotFound("file"))?;
    let mime = match mime_guess::from_path(&name).first_or_octet_stream() {
        text if text.type_() == "text" => format!("{text}; charset=utf-8"),
        other => other.to_string(),
    };
    let takes_brotli = header(&headers, ACCEPT_ENCODING)
        .is_some_and(|list| list.split(',').any(|one| one.trim() == "br"));
    let brotli = takes_brotli.then(|| app.files.bytes(&format!("{name}.br"))).flatten();
    let encoding = brotli.as_ref().map(|_| (CONTENT_ENCODING, "br"));
    // During a deploy, a page from one release may ask a node of another, whose file must not be kept.
    let is_immutable =
        hash == hex::encode(&file.digest[..HASH_BYTES]) || path.starts_with("chunk-");
    let caching = is_immutable.then_some((CACHE_CONTROL, "public, max-age=31536000, immutable"));
    let mut response = with_etag(&headers, &file.digest, &mime, brotli.unwrap_or(file.data));
    let vary = Some((VARY, "Accept-Encoding"));
    let policy =
        (path == "service-worker.js").then_some((CONTENT_SECURITY_POLICY, SERVICE_WORKER_POLICY));
    for (name, value) in [encoding, caching, vary, policy].into_iter().flatten() {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response.extensions_mut().insert(StaticBody);
    Ok(response)
}

/// Makes a response that browsers cache but check on every use, so a new release shows at once.
pub fn with_etag(
    request: &HeaderMap,
    digest: &[u8],
    mime: &str,
    body: impl Into<Body>,
) -> Response {
    let tag = format!("\"{}\"", hex::encode(digest));
    let unchanged = header(request, IF_NONE_MATCH).is_some_and(|tags| tags.contains(&tag));
    // Weak, as the same tag stands for the plain and the brotli bytes.
    let caching = [(ETAG, format!("W/{tag}")), (CACHE_CONTROL, "no-cache".to_owned())];
    if unchanged {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(CONTENT_TYPE, mime)], body.into()).into_response()
}
