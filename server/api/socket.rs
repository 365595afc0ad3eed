//! The `/ws` route: reads what a client asks to join as, and hands its connection to the relay.

use axum::extract::Query;
use axum::http::Uri;
use axum::http::request::Parts;

use super::prelude::*;
use crate::http::websocket;
use crate::memory::Holders;
use crate::relay::admission::{Admission, JoinRequest};
use crate::relay::protocol::{Client, Role};

const PROTOCOL: &str = "fsb.v1";
const TOKEN_PREFIX: &str = "fsb.token.";
/// Offered beside [`PROTOCOL`] by a viewer that has yet to exchange keys with its source.
const ENCRYPTS: &str = "fsb.encrypts";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SocketQuery {
    /// `source` or `viewer`; with `key`, `extension` or `dashboard`.
    role: Option<String>,
    /// A stock FSB client's credential.
    key: Option<String>,
    /// A PhantomStream client's credential.
    room: Option<String>,
}

/// Open a relay socket
#[utoipa::path(get, path = "/ws", params(SocketQuery), responses((status = SWITCHING_PROTOCOLS, description = "A WebSocket, as docs/relay.md describes")))]
pub async fn connect(
    State(app): State<App>,
    address: Address,
    mut parts: Parts,
) -> ApiResult<Response> {
    let request = parse_request(&parts.uri, &parts.headers, address)?;
    let protocol = (request.client == Client::Native).then_some(PROTOCOL);
    let permit = app.sockets.acquire(address, &app.config.limits)?;
    // Refusals come before the upgrade, as stock clients redial at once after any socket that opened.
    let admission = app.relay.admit(request).await?;
    if let Some(replay) = replay_to_source(&app, &admission, &parts.headers).await? {
        return Ok(replay);
    }
    let lease = app.relay.lease_socket().await?;
    let not_a_socket =
        || ApiError::BadRequest("This route takes WebSocket connections only.".to_owned());
    let (response, upgrade) = websocket::accept(&mut parts, protocol).ok_or_else(not_a_socket)?;
    tokio::spawn(app.relay.clone().run_socket(upgrade, admission, (permit, lease)));
    Ok(response)
}

/// Has fly.io's proxy send a viewer to its source's machine, so that its frames need no Redis. If
/// that machine does not answer, the proxy brings the request back, and it is served here.
async fn replay_to_source(
    app: &App,
    admission: &Admission,
    headers: &HeaderMap,
) -> ApiResult<Option<Response>> {
    let has = |name| headers.contains_key(name);
    let may_replay = has("fly-client-ip") && !has("fly-replay-src") && !has("fly-replay-failed");
    let Some(browser) = admission.viewed_browser().filter(|_| may_replay) else { return Ok(None) };
    Ok(app.relay.machine_of_source(browser).await?.map(|machine| {
        let replay = format!("instance={machine};timeout=2s;fallback=prefer_self");
        (StatusCode::TEMPORARY_REDIRECT, [("fly-replay", replay)]).into_response()
    }))
}

fn parse_request(uri: &Uri, headers: &HeaderMap, address: Address) -> ApiResult<JoinRequest> {
    let bad = |message: &str| ApiError::BadRequest(message.to_owned());
    let Query(params) = Query::<SocketQuery>::try_from_uri(uri)
        .map_err(|_| bad("The query repeats key, room or role."))?;
    let offered: Vec<_> = websocket::offered_protocols(headers).collect();
    let token = offered.iter().find_map(|name| name.strip_prefix(TOKEN_PREFIX));
    let (client, credential) = match (token, params.key, params.room) {
        (Some(token), ..) if offered.contains(&PROTOCOL) => (Client::Native, token.to_owned()),
        (Some(_), ..) => return Err(bad("This server speaks the subprotocol fsb.v1.")),
        (None, Some(key), _) => (Client::Fsb, key),
        (None, None, Some(room)) => (Client::PhantomStream, room),
        (None, None, None) => return Err(ApiError::Unauthorized),
    };
    let role = match (client, params.role.as_deref()) {
        (Client::Fsb, Some("extension")) => Role::Source,
        (Client::Fsb, Some("dashboard") | None) => Role::Viewer,
        (Client::Fsb, _) => return Err(bad("With key=, role must be extension or dashboard.")),
        (_, Some("source")) => Role::Source,
        (_, Some("viewer")) => Role::Viewer,
        _ => return Err(bad("role must be source or viewer.")),
    };
    let (encrypts, address) = (offered.contains(&ENCRYPTS), Holders::of_address(address));
    Ok(JoinRequest { client, role, credential, encrypts, address })
}
