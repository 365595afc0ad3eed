//! Checks that keep a local server to this machine.

use std::net::IpAddr;

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::http::uri::Authority;

/// Parses `localhost` or a loopback address, with or without brackets.
pub fn address(host: &str) -> Option<IpAddr> {
    if host.trim().eq_ignore_ascii_case("localhost") {
        return Some(IpAddr::from([127, 0, 0, 1]));
    }
    host.trim().trim_matches(['[', ']']).parse().ok().filter(IpAddr::is_loopback)
}

/// Whether the `Host` header names this machine. This stops DNS rebinding.
pub fn is_own_host(headers: &HeaderMap) -> bool {
    let mut hosts = headers.get_all(HOST).iter();
    let host = hosts.next().and_then(|host| Authority::try_from(host.as_bytes()).ok());
    hosts.next().is_none() && host.is_some_and(|host| address(host.host()).is_some())
}
