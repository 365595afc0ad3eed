//! The broker's port: who may open a socket, and whether as the extension or as a peer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{ORIGIN, UPGRADE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role};

use super::broker::Broker;
use super::pin::ExtensionPin;
use super::wire::{self, Frame, HELLO_TIMEOUT, MAX_QUEUED_FRAMES};
use crate::http::{loopback, websocket};
use crate::util::lock;

/// An extension that misses three heartbeats is detached, so a frozen browser cannot block others.
const EXTENSION_IDLE_TIMEOUT: Duration = Duration::from_secs(90);
/// The subprotocol that the stock extension offers. Chrome drops a socket if it is not accepted.
const STOCK_PROTOCOL: &str = "fsb-ext-v1";

type Socket = WebSocketStream<TokioIo<Upgraded>>;

#[derive(Clone)]
pub struct Listener {
    pub broker: Arc<Mutex<Broker>>,
    pub pin: ExtensionPin,
}

impl Listener {
    pub fn router(self) -> Router {
        Router::new().fallback(upgrade).with_state(self)
    }

    fn allows_origin(&self, origin: &str) -> bool {
        let id = origin.strip_prefix("chrome-extension://").unwrap_or_default();
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return false;
        }
        let is_allowed = self.pin.read().is_ok_and(|pin| pin.is_none_or(|pinned| pinned == origin));
        if !is_allowed {
            lock(&self.broker).refuse(origin);
        }
        is_allowed
    }

    async fn serve_extension(&self, socket: Socket, origin: &str) {
        let (outbox, outgoing) = mpsc::channel(MAX_QUEUED_FRAMES);
        let attached = {
            let mut broker = lock(&self.broker);
            let attached = match self.pin.read() {
                _ if broker.has_extension() => Err("another browser is attached"),
                Ok(Some(pinned)) if pinned == origin => Ok(()),
                Ok(None) => self.pin.write(origin).map_err(|error| {
                    tracing::warn!(%error, "cannot write {}", self.pin.0.display());
                    "the pin cannot be saved"
                }),
                _ => Err("another extension is pinned"),
            };
            attached.map(|()| broker.attach(origin, outbox))
        };
        if let Err(reason) = attached {
            return reject(socket, reason).await;
        }
        let on_frame = |text| lock(&self.broker).on_extension_frame(&text);
        wire::run_socket(socket, outgoing, EXTENSION_IDLE_TIMEOUT, on_frame).await;
        lock(&self.broker).detach();
    }

    async fn serve_peer(&self, mut socket: Socket) {
        let first = timeout(HELLO_TIMEOUT, wire::next_text(&mut socket)).await.ok().flatten();
        let hello = first.as_deref().and_then(Frame::parse).filter(|it| it.kind == "relay:hello");
        let Some(instance_id) = hello.and_then(|hello| hello.instance_id) else {
            return reject(socket, "expected relay:hello").await;
        };
        let (outbox, outgoing) = mpsc::channel(MAX_QUEUED_FRAMES);
        let Some(peer) = lock(&self.broker).join(&instance_id, outbox) else {
            return reject(socket, "too many relays").await;
        };
        let on_frame = |text| lock(&self.broker).on_peer_frame(peer, &text);
        wire::run_socket(socket, outgoing, Duration::MAX, on_frame).await;
        lock(&self.broker).leave(peer);
    }
}

async fn upgrade(State(listener): State<Listener>, mut request: Parts) -> Response {
    if !loopback::is_own_host(&request.headers) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let is_stock = websocket::offered_protocols(&request.headers).any(|it| it == STOCK_PROTOCOL);
    let protocol = is_stock.then_some(STOCK_PROTOCOL);
    let Some((response, upgrading)) = websocket::accept(&mut request, protocol) else {
        return (StatusCode::UPGRADE_REQUIRED, [(UPGRADE, "websocket")]).into_response();
    };
    let origin =
        request.headers.get(ORIGIN).map(|it| it.to_str().unwrap_or_default().to_lowercase());
    if origin.as_ref().is_some_and(|origin| !listener.allows_origin(origin)) {
        return StatusCode::FORBIDDEN.into_response();
    }
    tokio::spawn(async move {
        let Ok(stream) = upgrading.await.map(TokioIo::new) else { return };
        let socket = Socket::from_raw_socket(stream, Role::Server, wire::socket_config()).await;
        match origin {
            Some(origin) => listener.serve_extension(socket, &origin).await,
            None => listener.serve_peer(socket).await,
        }
    });
    response
}

async fn reject(mut socket: Socket, reason: &'static str) {
    let frame = CloseFrame { code: CloseCode::Policy, reason: reason.into() };
    let closing = async {
        // Closing with frames unread would reset the connection, and lose the reason.
        if socket.close(Some(frame)).await.is_ok() {
            while wire::next_text(&mut socket).await.is_some() {}
        }
    };
    timeout(HELLO_TIMEOUT, closing).await.unwrap_or_default();
}
