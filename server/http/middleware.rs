//! Middleware: the limits on each request, and the headers on each response.

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::state::App;

pub async fn limit_requests(
    State(app): State<App>,
    address: Address,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    app.request_rate.spend(&address, 1).map_err(ApiError::RateLimited)?;
    // The body has a timeout of its own, so what is left is time spent waiting for the database.
    let answer = tokio::time::timeout(2 * app.config.limits.request_time, next.run(request));
    answer.await.map_err(|_| ApiError::Unavailable)
}

pub async fn security_headers(State(app): State<App>, mut response: Response) -> Response {
    let is_secure = app.config.public_url.as_ref().is_some_and(|url| url.is_secure());
    let always = [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'self'"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (
            HeaderName::from_static("permissions-policy"),
            "camera=(), microphone=(), geolocation=(), payment=()",
        ),
    ];
    let over_tls = is_secure.then_some((header::STRICT_TRANSPORT_SECURITY, "max-age=31536000"));
    for (name, value) in always.into_iter().chain(over_tls) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
