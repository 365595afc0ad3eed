//! The broker's routing: requests go from peers to the one extension, and replies return by id.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::wire::{BrokerState, Frame, NOT_CONNECTED, Outbox, frame, new_id};
use crate::domain::Timestamp;

const MAX_PEERS: usize = 64;
/// Requests awaiting a reply. Beyond it, a request is refused unsent.
const MAX_ROUTES: usize = 4096;
/// A request with no progress for this long is forgotten when the table is full.
const ROUTE_LIFETIME: Duration = Duration::from_secs(15 * 60);

pub type PeerId = u64;

#[derive(Default)]
pub struct Broker {
    state: BrokerState,
    extension: Option<Outbox>,
    peers: HashMap<PeerId, Peer>,
    /// For each open request, the peer that sent it and when it last made progress.
    routes: HashMap<String, (PeerId, Instant)>,
    last_peer: PeerId,
}

struct Peer {
    outbox: Outbox,
    /// Whether it is the process that runs this broker.
    is_own: bool,
}

impl Broker {
    pub fn new(instance_id: String) -> Self {
        let state = BrokerState { instance_id, ..BrokerState::default() };
        Self { state, ..Self::default() }
    }

    pub fn has_extension(&self) -> bool {
        self.extension.is_some()
    }

    pub fn is_idle(&self) -> bool {
        self.routes.is_empty()
    }

    pub fn attach(&mut self, origin: &str, outbox: Outbox) {
        self.extension = Some(outbox);
        self.state.extension_id = origin.rsplit('/').next().map(String::from);
        self.state.last_extension_heartbeat_at = Some(Timestamp::now().0);
        self.state.refused_origin.take_if(|refused| refused == origin);
        self.broadcast_state();
    }

    pub fn refuse(&mut self, origin: &str) {
        if self.state.refused_origin.replace(origin.to_owned()).as_deref() != Some(origin) {
            tracing::warn!("refused {origin}, as another is pinned: see `fsb mcp doctor`");
            self.broadcast_state();
        }
    }

    pub fn detach(&mut self) {
        self.extension = None;
        self.state.extension_id = None;
        self.state.extension_version = None;
        self.state.last_disconnect_reason = Some("extension_disconnected".to_owned());
        self.broadcast_state();
        // Our peers act on the state. A stock peer would wait out its timeout.
        let error = "CONNECTION_LOST: the extension disconnected. The action may have run: \
                     read the page before you repeat it.";
        for (id, (peer, _)) in std::mem::take(&mut self.routes) {
            self.fail(peer, &id, error);
        }
    }

    pub fn on_extension_frame(&mut self, text: &Utf8Bytes) {
        let Some(received) = Frame::parse(text) else { return };
        match (received.kind.as_str(), &received.id) {
            ("mcp:ping", _) => {
                let now = Timestamp::now().0;
                let mut pong = json!({ "type": "mcp:pong", "ts": now });
                if let Some(nonce) = received.nonce {
                    pong["nonce"] = nonce.into();
                }
                self.send_to_extension(pong.to_string().into());
                self.state.last_extension_heartbeat_at = Some(now);
                self.broadcast_state();
            }
            ("mcp:extension-state", _) => {
                let body = received.payload.map_or(text.as_str(), |payload| payload.get());
                let body: Value = serde_json::from_str(body).unwrap_or_default();
                self.state.extension_version = body["extensionVersion"].as_str().map(String::from);
                self.broadcast_state();
            }
            (_, Some(id)) => {
                let Some((peer, _)) = self.routes.remove(id) else { return };
                if received.is_progress() {
                    self.routes.insert(id.clone(), (peer, Instant::now()));
                }
                self.send_to_peer(peer, text.clone());
            }
            (_, None) => {}
        }
    }

    /// Adds a peer and welcomes it. `None` when the broker is full.
    pub fn join(&mut self, instance_id: &str, outbox: Outbox) -> Option<PeerId> {
        if self.peers.len() >= MAX_PEERS {
            return None;
        }
        self.last_peer += 1;
        let is_own = instance_id == self.state.instance_id;
        self.peers.insert(self.last_peer, Peer { outbox, is_own });
        let mut welcome = self.state_frame("relay:welcome");
        welcome["instanceId"] = instance_id.into();
        self.send_to_peer(self.last_peer, welcome.to_string().into());
        self.broadcast_state();
        Some(self.last_peer)
    }

    pub fn leave(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
        let orphans: Vec<_> = self.routes.extract_if(|_, (from, _)| *from == peer).collect();
        for (id, _) in orphans {
            self.send_to_extension(frame(&new_id(), "mcp:cancel", &json!({ "id": id })));
        }
        self.broadcast_state();
    }

    pub fn on_peer_frame(&mut self, peer: PeerId, text: &Utf8Bytes) {
        let Some(Frame { id: Some(id), .. }) = Frame::parse(text) else { return };
        if self.routes.len() >= MAX_ROUTES {
            self.routes.retain(|_, (_, seen)| seen.elapsed() < ROUTE_LIFETIME);
        }
        if !self.has_extension() {
            self.fail(peer, &id, NOT_CONNECTED);
        } else if self.routes.contains_key(&id) {
            self.fail(peer, &id, "A request with this id is under way. Nothing was sent.");
        } else if self.routes.len() < MAX_ROUTES && self.send_to_extension(text.clone()) {
            self.routes.insert(id, (peer, Instant::now()));
        } else {
            self.fail(peer, &id, "Too many requests are under way. Nothing was sent.");
        }
    }

    fn send_to_extension(&self, text: Utf8Bytes) -> bool {
        self.extension.as_ref().is_some_and(|outbox| outbox.try_send(text).is_ok())
    }

    /// Queues a frame for a peer. A peer whose queue is full is disconnected, so it sees the gap.
    fn send_to_peer(&mut self, peer: PeerId, text: Utf8Bytes) {
        if self.peers.get(&peer).is_some_and(|peer| peer.outbox.try_send(text).is_err()) {
            self.peers.remove(&peer);
        }
    }

    fn fail(&mut self, peer: PeerId, id: &str, error: &str) {
        let payload = json!({ "success": false, "error": error });
        self.send_to_peer(peer, frame(id, "mcp:error", &payload));
    }

    fn state_frame(&mut self, kind: &str) -> Value {
        self.state.extension_connected = self.has_extension();
        self.state.peer_count = self.peers.values().filter(|peer| !peer.is_own).count();
        let mut frame = json!(self.state);
        frame["type"] = kind.into();
        frame
    }

    fn broadcast_state(&mut self) {
        let text = Utf8Bytes::from(self.state_frame("relay:state").to_string());
        self.peers.retain(|_, peer| peer.outbox.try_send(text.clone()).is_ok());
    }
}
