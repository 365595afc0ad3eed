//! The server's side of the WebSocket handshake, for the relay and for the local MCP bridge.

use axum::http::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_PROTOCOL,
    SEC_WEBSOCKET_VERSION, UPGRADE,
};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use hyper::upgrade::OnUpgrade;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::extract::header;

/// The subprotocols that the client offers.
pub fn offered_protocols(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lists = headers.get_all(SEC_WEBSOCKET_PROTOCOL).into_iter();
    lists.flat_map(|list| list.to_str().unwrap_or_default().split(',')).map(str::trim)
}

/// Accepts a handshake, choosing `protocol`. Returns the response to send and the connection that
/// follows it, or `None` if the request is not a handshake.
pub fn accept(request: &mut Parts, protocol: Option<&str>) -> Option<(Response, OnUpgrade)> {
    let headers = &request.headers;
    let is_websocket = header(headers, UPGRADE)?.eq_ignore_ascii_case("websocket")
        && header(headers, SEC_WEBSOCKET_VERSION)? == "13";
    let key = derive_accept_key(header(headers, SEC_WEBSOCKET_KEY)?.as_bytes());
    let upgrade = request.extensions.remove().filter(|_| is_websocket)?;
    let headers = [(CONNECTION, "upgrade"), (UPGRADE, "websocket"), (SEC_WEBSOCKET_ACCEPT, &key)];
    let protocol = AppendHeaders(protocol.map(|name| (SEC_WEBSOCKET_PROTOCOL, name)));
    Some(((StatusCode::SWITCHING_PROTOCOLS, headers, protocol, ()).into_response(), upgrade))
}
