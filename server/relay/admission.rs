//! Lets a socket in. Refusals come before the upgrade, because stock clients redial without a
//! pause after any socket that opened.

use axum::extract::{Query, Request, State};
use axum::http::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_PROTOCOL,
    SEC_WEBSOCKET_VERSION, UPGRADE,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use tokio::net::TcpStream;

use super::notice::Notice;
use super::rooms::{Epoch, NotJoined, Seat};
use super::socket::{self, Client, Terms};
use super::{Close, Member, Role};
use crate::app::App;
use crate::auth::{Credential, Identity};
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::header;
use crate::model::{GrantId, Scope};

const PROTOCOL: &str = "fsb.v1";
const TOKEN_PREFIX: &str = "fsb.token.";
/// Fixed by RFC 6455.
const HANDSHAKE_GUID: &str = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
/// How often a credential is checked again while revocations keep overtaking it.
const MOST_RECHECKS: usize = 8;

#[derive(Deserialize)]
struct Params {
    key: Option<String>,
    room: Option<String>,
    role: Option<String>,
}

/// What a client asks for.
struct Application {
    client: Client,
    role: Role,
    credential: String,
}

impl Application {
    fn read(uri: &Uri, headers: &HeaderMap) -> ApiResult<Self> {
        let bad = |message: &str| ApiError::BadRequest(message.to_owned());
        let Query(params) = Query::<Params>::try_from_uri(uri)
            .map_err(|_| bad("The query repeats key, room or role."))?;
        let offered = headers.get_all(SEC_WEBSOCKET_PROTOCOL).into_iter();
        let offered: Vec<_> = offered
            .flat_map(|v| v.to_str().unwrap_or_default().split(','))
            .map(str::trim)
            .collect();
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
        Ok(Self { client, role, credential })
    }
}

pub async fn admit(State(app): State<App>, request: Request) -> ApiResult<Response> {
    let (mut parts, _) = request.into_parts();
    let application = Application::read(&parts.uri, &parts.headers)?;
    let epoch = app.relay.epoch();
    let identity = Credential::check(&app, &application.credential).await?.require()?;
    match application.role {
        Role::Source if identity.grant.is_some() => return Err(ApiError::OwnerOnly),
        Role::Viewer if app.relay.is_full(&identity.browser.id) => return Err(ApiError::RoomFull),
        _ => {}
    }
    let (accept, upgrade) =
        accept_key(&parts.headers).zip(parts.extensions.remove()).ok_or_else(|| {
            ApiError::BadRequest("This route takes WebSocket connections only.".to_owned())
        })?;
    let protocol =
        (application.client == Client::Native).then_some((SEC_WEBSOCKET_PROTOCOL, PROTOCOL));
    tokio::spawn(attend(app, upgrade, application, identity, epoch));
    let headers =
        [(CONNECTION, "upgrade"), (UPGRADE, "websocket"), (SEC_WEBSOCKET_ACCEPT, &accept)];
    Ok((StatusCode::SWITCHING_PROTOCOLS, headers, AppendHeaders(protocol), ()).into_response())
}

fn accept_key(headers: &HeaderMap) -> Option<String> {
    let is_websocket = header(headers, UPGRADE)?.eq_ignore_ascii_case("websocket")
        && header(headers, SEC_WEBSOCKET_VERSION)? == "13";
    let text = format!("{}{HANDSHAKE_GUID}", header(headers, SEC_WEBSOCKET_KEY)?);
    is_websocket.then(|| STANDARD.encode(sha1_smol::Sha1::from(text).digest().bytes()))
}

/// The life of one socket. Steps that are over quickly are boxed, as the task keeps the size of
/// its largest step for as long as it idles.
async fn attend(
    app: App,
    upgrade: OnUpgrade,
    application: Application,
    identity: Identity,
    epoch: Epoch,
) {
    let _tracked = app.relay.track_socket();
    let Some(stream) = bare_stream(upgrade).await else { return };
    let mut socket = socket::open(stream);
    let terms = Terms {
        client: application.client,
        role: application.role,
        scope: identity.grant.as_ref().map_or(Scope::Control, |grant| grant.scope),
        expires_at: identity.expires_at(),
        rate_limited: app.config.rate_limits,
    };
    let grant = identity.grant.as_ref().map(|grant| grant.id.clone());
    // Not awaited: a write can queue behind others, and the page should not wait for it.
    tokio::spawn(mark_seen(app.clone(), grant.clone()));
    let reason = match Box::pin(seat(&app, application.credential, identity, terms, epoch)).await {
        Ok(seat) => socket::serve(&mut socket, seat, terms).await,
        Err(reason) => Some(reason),
    };
    tracing::debug!(role = ?terms.role, client = ?terms.client, ?reason, "socket ends");
    Box::pin(socket::close(socket, reason)).await;
    Box::pin(mark_seen(app.clone(), grant)).await;
}

/// Takes the TCP stream back from hyper, which frees hyper's buffers. `None` if the client left,
/// or sent frames before the handshake was answered, which RFC 6455 forbids.
async fn bare_stream(upgrade: OnUpgrade) -> Option<TcpStream> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    parts.read_buf.is_empty().then(|| parts.io.into_inner())
}

async fn seat(
    app: &App,
    credential: String,
    Identity { browser, grant }: Identity,
    terms: Terms,
    mut epoch: Epoch,
) -> Result<Seat, Close> {
    let Terms { role, scope, .. } = terms;
    let (grant, name) = grant.map_or((None, "Device key".to_owned()), |g| (Some(g.id), g.name));
    let member = Member { role, dialect: terms.client.dialect(), scope, grant, name };
    let media_origins = &app.config.media_origins;
    let welcome = |peer| Notice::Welcome { peer, scope, browser: &browser, media_origins }.frame();
    for _ in 0..MOST_RECHECKS {
        match app.relay.join(&browser.id, member.clone(), welcome, epoch) {
            Ok(seat) => return Ok(seat),
            Err(NotJoined::Refused(reason)) => return Err(reason),
            Err(NotJoined::Stale) => epoch = app.relay.epoch(),
        }
        match Credential::check(app, &credential).await {
            Ok(Credential::Valid(_)) => {}
            Ok(Credential::Expired) => return Err(Close::Expired),
            Ok(Credential::Unknown) => return Err(Close::Revoked),
            Err(error) => {
                tracing::warn!(%error, "cannot check a credential again");
                break;
            }
        }
    }
    Err(Close::TryLater)
}

async fn mark_seen(app: App, grant: Option<GrantId>) {
    if let Some(grant) = grant
        && let Err(error) = app.store.mark_seen(&grant, Timestamp::now()).await
    {
        tracing::warn!(%error, "cannot record when a grant was last seen");
    }
}
