//! Reads the `Authorization` header, and makes the 401 that tells an MCP client how to get a token.

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};

use super::extract::{CallerUrl, header};
use crate::domain::oauth::OAUTH_SCOPE;
use crate::error::ApiError;
use crate::state::App;

/// The credentials in the `Authorization` header, if it has this scheme.
pub fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

/// A query that only names a profile, with its question mark, or else nothing. It is kept in the
/// resource's URL, which a client compares with the one that it was given.
pub fn profile_query(uri: &Uri) -> String {
    let profile = uri.query().and_then(|query| query.strip_prefix("profile="));
    let profile = profile.filter(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
    profile.map_or(String::new(), |name| format!("?profile={name}"))
}

/// The 401 for a request to `/mcp`, which names the resource's metadata (RFC 9728).
pub async fn challenge(parts: &mut Parts, app: &App) -> Response {
    let Ok(CallerUrl(server)) = CallerUrl::from_request_parts(parts, app).await;
    let query = profile_query(&parts.uri);
    let metadata = format!("{server}/.well-known/oauth-protected-resource/mcp{query}");
    let error =
        authorization(&parts.headers, "Bearer").map_or("", |_| r#", error="invalid_token""#);
    let value = format!(r#"Bearer resource_metadata="{metadata}", scope="{OAUTH_SCOPE}"{error}"#);
    ([(WWW_AUTHENTICATE, value)], ApiError::Unauthorized).into_response()
}
