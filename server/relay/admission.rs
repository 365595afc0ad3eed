//! Admits a socket: checks its credential and the limits, adds it to its room, and starts its task.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::runtime::Handle;

use super::Relay;
use super::protocol::{Client, CloseReason, Member, Notice, Role};
use super::registry::{JoinError, PeerHandle, RevocationCount};
use super::room::Backlog;
use super::socket::{self, SessionParams};
use super::websocket::{Reader, Writer};
use crate::auth::Credential;
use crate::domain::{BrowserId, Grant, GrantId, Identity, Secret, Timestamp};
use crate::error::{ApiError, ApiResult};
use crate::limits::SocketPermit;
use crate::memory::{Holders, Lease, MAX_WAIT, Purpose};
use crate::observe::metrics::METRICS;
use crate::store::Store;

/// How many times a join is tried while new revocations keep making its credential check stale.
const MAX_JOIN_TRIES: usize = 8;
/// The least time between writes of a grant's "last seen", so that reconnects cause few writes.
const LAST_SEEN_INTERVAL: Duration = Duration::from_secs(30);
/// The traffic that joining costs a source, so that one closed for its traffic must wait to return.
const ADMISSION_KIB: usize = 16;
/// The memory of an idle socket, with its part of a room.
const SOCKET_BYTES: usize = 6 << 10;

/// What a client asks to join as.
pub struct JoinRequest {
    pub client: Client,
    pub role: Role,
    pub credential: String,
    pub encrypts: bool,
    /// The client's address.
    pub address: Holders,
}

/// A request whose credential was found valid.
pub struct Admission {
    pub(super) request: JoinRequest,
    pub(super) identity: Identity,
    /// The revocation count just before the credential was checked. If it has risen by the time
    /// of the join, the credential is checked again.
    pub(super) checked: RevocationCount,
    /// For a source in a cluster, the number of this connection.
    pub(super) epoch: i64,
}

impl Admission {
    pub fn viewed_browser(&self) -> Option<&BrowserId> {
        (self.request.role == Role::Viewer).then_some(&self.identity.browser.id)
    }
}

impl Relay {
    /// Leases the memory of one more socket.
    pub async fn lease_socket(&self) -> ApiResult<Lease> {
        let mut lease = self.registry.memory.lease(Purpose::Socket, Holders::default());
        lease.resize(SOCKET_BYTES, MAX_WAIT).await?;
        Ok(lease)
    }

    /// Checks the credential, the role, the room's capacity and the source's traffic.
    pub async fn admit(&self, request: JoinRequest) -> ApiResult<Admission> {
        let revocations = self.registry.revocation_count();
        let credential = self.auth.check(&request.credential).await?;
        // Only a native frame can name the help link that may see it.
        let identity = match request.client {
            Client::Native => credential.require_or_help()?,
            Client::Fsb | Client::PhantomStream => credential.require()?,
        };
        let (browser, mut epoch) = (&identity.browser.id, 0);
        match request.role {
            Role::Viewer if self.registry.is_full(browser) => return Err(ApiError::RoomFull),
            Role::Viewer => {}
            Role::Source if identity.grant.is_some() => return Err(ApiError::OwnerOnly),
            Role::Source => {
                self.traffic.spend(browser, ADMISSION_KIB).map_err(ApiError::TooMuchTraffic)?;
                if self.cluster.is_some() {
                    let next = self.store.next_epoch(browser, self.machine_id.as_deref()).await?;
                    epoch = next.ok_or(ApiError::Unauthorized)?;
                }
            }
        }
        Ok(Admission { request, identity, checked: revocations, epoch })
    }

    /// Adds a socket to its room, then serves it on the room's thread, which does no database work.
    pub async fn run_socket(
        self: Arc<Self>,
        upgrade: OnUpgrade,
        admission: Admission,
        permits: (SocketPermit, Lease),
    ) {
        // Shutdown waits until this is dropped.
        let shutdown_guard = self.sockets.subscribe();
        let Some(stream) = into_tcp_stream(upgrade).await else { return };
        let Admission { request: JoinRequest { client, role, address, .. }, identity, .. } =
            &admission;
        let params = SessionParams {
            client: *client,
            role: *role,
            scope: identity.scope(),
            expires_at: identity.expires_at(),
            heartbeat: self.heartbeat,
            is_rate_limited: self.is_viewer_rate_limited && *role == Role::Viewer,
        };
        let grant = identity.grant.as_ref().inspect(|grant| self.record_last_seen(grant));
        let grant = grant.map(|grant| grant.id.clone());
        let joined = self.join(&admission).await;
        // Viewers have a share of their own, so that they cannot use up their source's.
        let holders = address.with_tenant((&identity.browser.tenant, *role == Role::Source));
        let lease = self.registry.memory.lease(Purpose::IncomingFrame, holders);
        let main_runtime = Handle::current();
        let thread = joined.as_ref().map_or(&main_runtime, |handle| &handle.room.thread).clone();
        thread.spawn(async move {
            let (_held, opened_at) = ((shutdown_guard, permits), Instant::now());
            let Ok((input, output)) = TcpStream::from_std(stream).map(TcpStream::into_split) else {
                return;
            };
            let mut reader = Reader::new(input, lease);
            let role = if params.role == Role::Source { "source" } else { "viewer" };
            let open = METRICS.sockets.with_label_values(&[role, params.client.label()]);
            open.inc();
            let (reason, writer) = match joined {
                Ok(handle) => {
                    let writer = Writer::new(output, params.client, handle.room.backlog.clone());
                    socket::serve(&mut reader, writer, handle, params, &self.traffic).await
                }
                Err(reason) => {
                    let mut writer = Writer::new(output, params.client, Backlog::default());
                    let (code, text) = reason.code_and_reason();
                    writer.close(Some(code), text);
                    (Some(reason), Some(writer))
                }
            };
            open.dec();
            let label = reason.map_or("peer", |reason| reason.code_and_reason().1);
            METRICS.closes.with_label_values(&[label]).inc();
            tracing::debug!(role, client = params.client.label(), reason = label, "socket ends");
            if let Some(grant) = grant.filter(|_| opened_at.elapsed() > LAST_SEEN_INTERVAL) {
                main_runtime.spawn(mark_seen(self.store.clone(), grant));
            }
            // A task's memory is sized for the largest future that it awaits. Boxing this one
            // keeps every idle socket's task small.
            if let Some(closing) =
                writer.map(|writer| Box::pin(socket::close(reader, writer, reason)))
            {
                closing.await;
            }
        });
    }

    /// Adds a peer to its room. If anything was revoked since its credential was checked, the
    /// credential is checked again first.
    pub(super) async fn join(&self, admission: &Admission) -> Result<PeerHandle, CloseReason> {
        let Admission { request, identity, .. } = admission;
        let (Identity { browser, grant }, scope) = (identity, identity.scope());
        let key = Secret::parse(&request.credential).map(|key| key.digest().as_str().to_owned());
        let member = Member {
            role: request.role,
            dialect: request.client.dialect(),
            scope,
            grant: grant.as_ref().map(|grant| grant.id.clone()),
            name: grant.as_ref().map_or("Device key", |grant| &grant.name).to_owned(),
            credential: grant.as_ref().map(|grant| grant.id.0.clone()).or(key).unwrap_or_default(),
            epoch: admission.epoch,
            encrypts: request.encrypts,
        };
        let media_origins = &self.media_origins;
        let welcome = |peer| Notice::Welcome { peer, scope, browser, media_origins }.frame();
        let on_new_room = |room: &_| self.cluster.iter().for_each(|cluster| cluster.attach(room));
        let holders = request.address.with_tenant(&browser.tenant);
        let mut revocations = admission.checked;
        for _ in 0..MAX_JOIN_TRIES {
            match self.registry.join(
                &browser.id,
                (member.clone(), holders),
                welcome,
                revocations,
                on_new_room,
            ) {
                Ok(handle) => {
                    if let Some(cluster) = &self.cluster {
                        cluster.wait_for_other_nodes(&handle, request.role).await;
                    }
                    return Ok(handle);
                }
                Err(JoinError::Refused(reason)) => return Err(reason),
                Err(JoinError::Stale) => revocations = self.registry.revocation_count(),
            }
            match self.auth.check(&request.credential).await {
                Ok(Credential::Valid(_) | Credential::Agent(..) | Credential::Help(_)) => {}
                Ok(Credential::Expired) => return Err(CloseReason::Expired),
                Ok(Credential::Unknown | Credential::Suspended) => {
                    return Err(CloseReason::Revoked);
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot check a credential again");
                    break;
                }
            }
        }
        Err(CloseReason::TryLater)
    }

    /// Updates a grant's "last seen" in the background, as a write can queue behind others.
    pub(super) fn record_last_seen(&self, grant: &Grant) {
        if grant.last_seen_at.is_none_or(|at| at + LAST_SEEN_INTERVAL < Timestamp::now()) {
            tokio::spawn(mark_seen(self.store.clone(), grant.id.clone()));
        }
    }
}

/// Takes the TCP stream back from hyper, which frees hyper's buffers. `None` if the client left,
/// or sent frames before the handshake was answered, which RFC 6455 forbids.
async fn into_tcp_stream(upgrade: OnUpgrade) -> Option<std::net::TcpStream> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    parts.read_buf.is_empty().then(|| parts.io.into_inner().into_std().ok())?
}

async fn mark_seen(store: Store, grant: GrantId) {
    if let Err(error) = store.mark_seen(&grant, Timestamp::now()).await {
        tracing::warn!(%error, "cannot record when a grant was last seen");
    }
}
