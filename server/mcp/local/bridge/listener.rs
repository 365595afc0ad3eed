//! The hub's port: who may open a socket, and whether as the extension or as a relay.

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
use super::pin::Pin;
use super::wire::{self, Frame, GREETING_TIMEOUT, QUEUE};
use crate::http::{loopback, websocket};
use crate::util::lock;

/// Three missed heartbeats. A frozen browser must not keep the one place.
const EXTENSION_SILENCE: Duration = Duration::from_secs(90);
/// The stock extension offers it, and Chrome drops a socket whose offer is not taken.
const STOCK_PROTOCOL: &str = "fsb-ext-v1";

type Socket = WebSocketStream<TokioIo<Upgraded>>;

#[derive(Clone)]
pub struct Listener {
    pub broker: Arc<Mutex<Broker>>,
    pub pin: Pin,
}

impl Listener {
    pub fn router(self) -> Router {
        Router::new().fallback(upgrade).with_state(self)
    }

    fn admits(&self, origin: &str) -> bool {
        let id = origin.strip_prefix("chrome-extension://").unwrap_or_default();
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return false;
        }
        let fits = self.pin.read().is_ok_and(|pin| pin.is_none_or(|pinned| pinned == origin));
        if !fits {
            lock(&self.broker).refuse(origin);
        }
        fits
    }

    async fn serve_extension(&self, socket: Socket, origin: &str) {
        let (outbox, outgoing) = mpsc::channel(QUEUE);
        let seated = {
            let mut broker = lock(&self.broker);
            let seated = match self.pin.read() {
                _ if broker.has_extension() => Err("another browser is attached"),
                Ok(Some(pinned)) if pinned == origin => Ok(()),
                Ok(None) => self.pin.write(origin).map_err(|error| {
                    tracing::warn!(%error, "cannot write {}", self.pin.0.display());
                    "the pin cannot be saved"
                }),
                _ => Err("another extension is pinned"),
            };
            seated.map(|()| broker.attach(origin, outbox))
        };
        if let Err(reason) = seated {
            return dismiss(socket, reason).await;
        }
        let on_frame = |text| lock(&self.broker).on_extension_frame(&text);
        wire::carry(socket, outgoing, EXTENSION_SILENCE, on_frame).await;
        lock(&self.broker).detach();
    }

    async fn serve_peer(&self, mut socket: Socket) {
        let first = timeout(GREETING_TIMEOUT, wire::next_text(&mut socket)).await.ok().flatten();
        let hello = first.as_deref().and_then(Frame::parse).filter(|it| it.kind == "relay:hello");
        let Some(instance_id) = hello.and_then(|hello| hello.instance_id) else {
            return dismiss(socket, "expected relay:hello").await;
        };
        let (outbox, outgoing) = mpsc::channel(QUEUE);
        let Some(peer) = lock(&self.broker).join(&instance_id, outbox) else {
            return dismiss(socket, "too many relays").await;
        };
        let on_frame = |text| lock(&self.broker).on_peer_frame(peer, &text);
        wire::carry(socket, outgoing, Duration::MAX, on_frame).await;
        lock(&self.broker).leave(peer);
    }
}

async fn upgrade(State(listener): State<Listener>, mut request: Parts) -> Response {
    if !loopback::is_own_host(&request.headers) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let protocol =
        websocket::offered_protocols(&request.headers).any(|name| name == STOCK_PROTOCOL);
    let Some((response, upgrading)) =
        websocket::accept(&mut request, protocol.then_some(STOCK_PROTOCOL))
    else {
        return (StatusCode::UPGRADE_REQUIRED, [(UPGRADE, "websocket")]).into_response();
    };
    let origin =
        request.headers.get(ORIGIN).map(|it| it.to_str().unwrap_or_default().to_lowercase());
    if origin.as_ref().is_some_and(|origin| !listener.admits(origin)) {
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

async fn dismiss(mut socket: Socket, reason: &'static str) {
    let frame = CloseFrame { code: CloseCode::Policy, reason: reason.into() };
    let closing = async {
        // Closing with frames unread would reset the connection, and lose the reason.
        if socket.close(Some(frame)).await.is_ok() {
            while wire::next_text(&mut socket).await.is_some() {}
        }
    };
    timeout(GREETING_TIMEOUT, closing).await.unwrap_or_default();
}
