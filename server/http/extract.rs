//! What handlers take from a request, apart from its credentials and body: query, address, memory and
//! server URL.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts, Query};
use axum::http::HeaderMap;
use axum::http::header::{AsHeaderName, HOST};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::config::Origin;
use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::memory::RequestMemory;
use crate::state::App;

/// A header's trimmed text, unless it is absent or blank.
pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    Some(headers.get(name)?.to_str().ok()?.trim()).filter(|value| !value.is_empty())
}

impl FromRequestParts<App> for RequestMemory {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> ApiResult<Self> {
        let memory = parts.extensions.get().cloned();
        Ok(memory.ok_or_else(|| anyhow::anyhow!("request outside the memory middleware"))?)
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
