//! What handlers take from a request, apart from credentials: body, address and server URL.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::body::Bytes;
use axum::extract::{ConnectInfo, FromRequest, FromRequestParts, Query, Request};
use axum::http::header::{AsHeaderName, HOST};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use serde::de::{DeserializeOwned, Error};

use crate::config::Origin;
use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::state::App;
use crate::util::decode_text;

/// A header's trimmed text, unless it is absent or blank.
pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    Some(headers.get(name)?.to_str().ok()?.trim()).filter(|value| !value.is_empty())
}

/// A body that has arrived within the limits on size and time.
pub struct RawBody(pub Bytes);

impl FromRequest<App> for RawBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        let read =
            tokio::time::timeout(app.config.limits.request_time, Bytes::from_request(request, app));
        read.await.map_err(|_| ApiError::Timeout)?.map(Self).map_err(|rejection| {
            match rejection.status() {
                StatusCode::PAYLOAD_TOO_LARGE => ApiError::TooLarge,
                _ => ApiError::BadRequest(rejection.body_text()),
            }
        })
    }
}

/// A parsed query string. Unlike axum's `Query`, it fails with the API's error body.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> ApiResult<Self> {
        let query =
            Query::try_from_uri(&parts.uri).map_err(|why| ApiError::BadRequest(why.body_text()));
        query.map(|Query(params)| Self(params))
    }
}

/// A JSON object. Stock clients send neither body nor content type, so no body means `{}`.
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

impl FromRequestParts<App> for Address {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        ClientIp::from_request_parts(parts, app).await.map(|ClientIp(ip)| ip.into())
    }
}

/// The client's IP address: from `FSB_CLIENT_IP_HEADER` if that is set, else the socket's.
pub struct ClientIp(pub IpAddr);

impl FromRequestParts<App> for ClientIp {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        // A proxy appends what it saw; anything before that is the client's own claim.
        let forwarded = app.config.client_ip_header.as_ref().and_then(|name| {
            let value = parts.headers.get_all(name).iter().next_back()?.to_str().ok()?;
            value.rsplit(',').next()?.trim().parse::<IpAddr>().ok()
        });
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|info| info.0.ip());
        let ip = forwarded.or(peer).ok_or_else(|| anyhow::anyhow!("request without an address"))?;
        Ok(Self(ip))
    }
}

/// The URL to put in links for other devices. With `--lan` that is the address on the local
/// network, also for a request over loopback.
pub struct ServerUrl(pub Origin);

impl FromRequestParts<App> for ServerUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let CallerUrl(origin) = CallerUrl::from_request_parts(parts, app).await?;
        Ok(Self(app.config.lan_url().unwrap_or(origin)))
    }
}

/// The URL for the caller's own use: the configured one, else the one this request was sent to.
pub struct CallerUrl(pub Origin);

impl FromRequestParts<App> for CallerUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let requested = || {
            let secure = header(&parts.headers, "x-forwarded-proto") == Some("https");
            let scheme = if secure { "https" } else { "http" };
            format!("{scheme}://{}", header(&parts.headers, HOST)?).parse().ok()
        };
        let origin = app.config.public_url.clone().or_else(requested);
        Ok(Self(origin.unwrap_or_else(|| Origin::of_listener(app.config.address))))
    }
}
