//! Lets a socket in. Refusals come before the upgrade, because stock clients redial without a
//! pause after any socket that opened.

use std::time::{Duration, Instant};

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
use tokio::runtime::Handle;

use super::notice::Notice;
use super::rooms::{Epoch, NotJoined, Seat};
use super::socket::{self, Client, Terms};
use super::{Close, Member, Role};
use crate::app::App;
use crate::auth::{Credential, Identity, Secret};
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Address, header};
use crate::limits::Permit;
use crate::model::{Grant, GrantId, Scope};
use crate::observe::metrics::METRICS;

const PROTOCOL: &str = "fsb.v1";
const TOKEN_PREFIX: &str = "fsb.token.";
/// Fixed by RFC 6455.
const HANDSHAKE_GUID: &str = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
/// How often a credential is checked again while revocations keep overtaking it.
const MOST_RECHECKS: usize = 8;
/// "Last seen" is written no more often, so that a storm of reconnects is not a storm of writes.
const SEEN_GAP: Duration = Duration::from_secs(30);
/// A source that was closed for its traffic comes back only once it could send this much.
const ADMISSION_KIB: usize = 16;

#[derive(Deserialize)]
struct Params {
    key: Option<String>,
    room: Option<String>,
    role: Option<String>,
}

/// What a client asks for.
pub(super) struct Application {
    pub client: Client,
    pub role: Role,
    pub credential: String,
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

/// Open a relay socket
#[utoipa::path(
    get,
    path = "/ws",
    params(
        ("role" = Option<String>, Query, description = "`source` or `viewer`; with `key`, `extension` or `dashboard`"),
        ("key" = Option<String>, Query, description = "A stock FSB client's credential"),
        ("room" = Option<String>, Query, description = "A PhantomStream client's credential"),
    ),
    responses((status = SWITCHING_PROTOCOLS, description = "A WebSocket, as docs/relay.md describes"))
)]
pub async fn admit(
    State(app): State<App>,
    address: Address,
    request: Request,
) -> ApiResult<Response> {
    let (mut parts, _) = request.into_parts();
    let application = Application::read(&parts.uri, &parts.headers)?;
    let permit = app.sockets.permit(address, &app.config.limits)?;
    let checked = app.relay.epoch();
    let identity = Credential::check(&app, &application.credential).await?.require()?;
    match application.role {
        Role::Source if identity.grant.is_some() => return Err(ApiError::OwnerOnly),
        Role::Viewer if app.relay.is_full(&identity.browser.id) => return Err(ApiError::RoomFull),
        Role::Source => app
            .traffic
            .spend(&identity.browser.id, ADMISSION_KIB)
            .map_err(ApiError::TooMuchTraffic)?,
        Role::Viewer => {}
    }
    let (accept, upgrade) =
        accept_key(&parts.headers).zip(parts.extensions.remove()).ok_or_else(|| {
            ApiError::BadRequest("This route takes WebSocket connections only.".to_owned())
        })?;
    let protocol =
        (application.client == Client::Native).then_some((SEC_WEBSOCKET_PROTOCOL, PROTOCOL));
    let mut epoch = 0;
    if application.role == Role::Source && app.relay.reaches_cluster().is_some() {
        epoch = app.store.next_epoch(&identity.browser.id).await?.ok_or(ApiError::Unauthorized)?;
    }
    tokio::spawn(attend(app, upgrade, Admitted { application, identity, checked, epoch }, permit));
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

pub(super) struct Admitted {
    pub application: Application,
    pub identity: Identity,
    pub checked: Epoch,
    pub epoch: i64,
}

/// Seats a socket, then hands it to its room's thread, which does no database work.
async fn attend(app: App, upgrade: OnUpgrade, admitted: Admitted, permit: Permit) {
    let tracked = app.relay.track_socket();
    let Some(stream) = bare_stream(upgrade).await else { return };
    let Admitted { application: Application { client, role, .. }, identity, .. } = &admitted;
    let grant = identity.grant.as_ref();
    let scope = grant.map_or(Scope::Control, |grant| grant.scope);
    let terms = Terms { client: *client, role: *role, scope, expires_at: identity.expires_at() };
    if let Some(grant) = grant {
        note_use(&app, grant);
    }
    let grant = grant.map(|grant| grant.id.clone());
    let thread = app.relay.threads.of(&identity.browser.id).clone();
    let seated = seat(&app, admitted, scope).await;
    if let Ok(seat) = &seated {
        seat.meet_cluster(terms.role).await;
    }
    let main = Handle::current();
    thread.spawn(async move {
        let (_held, opened_at) = ((tracked, permit), Instant::now());
        let Ok(mut socket) = TcpStream::from_std(stream).map(socket::open) else { return };
        let role = if terms.role == Role::Source { "source" } else { "viewer" };
        let open = METRICS.sockets.with_label_values(&[role, terms.client.label()]);
        open.inc();
        let reason = match seated {
            Ok(seat) => socket::serve(&app, &mut socket, seat, terms).await,
            Err(reason) => Some(reason),
        };
        open.dec();
        let label = reason.map_or("peer", |reason| reason.code_and_reason().1);
        METRICS.closes.with_label_values(&[label]).inc();
        tracing::debug!(role, client = terms.client.label(), reason = label, "socket ends");
        if let Some(grant) = grant.filter(|_| opened_at.elapsed() > SEEN_GAP) {
            main.spawn(mark_seen(app.clone(), grant));
        }
        // Boxed, as a task keeps the size of its largest step for as long as it idles.
        Box::pin(socket::close(socket, reason)).await;
    });
}

/// Takes the TCP stream back from hyper, which frees hyper's buffers. `None` if the client left,
/// or sent frames before the handshake was answered, which RFC 6455 forbids.
async fn bare_stream(upgrade: OnUpgrade) -> Option<std::net::TcpStream> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    parts.read_buf.is_empty().then(|| parts.io.into_inner().into_std().ok())?
}

pub(super) async fn seat(app: &App, admitted: Admitted, scope: Scope) -> Result<Seat, Close> {
    let Admitted { application, identity: Identity { browser, grant }, mut checked, epoch } =
        admitted;
    let (role, dialect) = (application.role, application.client.dialect());
    let (grant, name) = grant.map_or((None, "Device key".to_owned()), |g| (Some(g.id), g.name));
    let key = Secret::parse(&application.credential).map(|key| key.digest().as_str().to_owned());
    let credential = grant.clone().map(|id| id.0).or(key).unwrap_or_default();
    let member = Member { role, dialect, scope, grant, name, credential, epoch };
    let media_origins = &app.config.media_origins;
    let welcome = |peer| Notice::Welcome { peer, scope, browser: &browser, media_origins }.frame();
    for _ in 0..MOST_RECHECKS {
        match app.relay.join(&browser.id, member.clone(), welcome, checked) {
            Ok(seat) => return Ok(seat),
            Err(NotJoined::Refused(reason)) => return Err(reason),
            Err(NotJoined::Stale) => checked = app.relay.epoch(),
        }
        match Credential::check(app, &application.credential).await {
            Ok(Credential::Valid(_) | Credential::Agent(..)) => {}
            Ok(Credential::Expired) => return Err(Close::Expired),
            Ok(Credential::Unknown | Credential::Suspended) => return Err(Close::Revoked),
            Err(error) => {
                tracing::warn!(%error, "cannot check a credential again");
                break;
            }
        }
    }
    Err(Close::TryLater)
}

pub(super) fn note_use(app: &App, grant: &Grant) {
    if grant.last_seen_at.is_none_or(|at| at + SEEN_GAP < Timestamp::now()) {
        // Not awaited: a write can queue behind others, and the client should not wait for it.
        tokio::spawn(mark_seen(app.clone(), grant.id.clone()));
    }
}

async fn mark_seen(app: App, grant: GrantId) {
    if let Err(error) = app.store.mark_seen(&grant, Timestamp::now()).await {
        tracing::warn!(%error, "cannot record when a grant was last seen");
    }
}
