//! The hub's routing: requests go from relays to the one extension, and replies return by id.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::wire::{BrokerState, Frame, NOT_CONNECTED, Outbox, frame, new_id};
use crate::domain::Timestamp;

const MAX_PEERS: usize = 64;
/// Requests awaiting a reply. Beyond it, a request is refused unsent.
const MOST_ROUTES: usize = 4096;
/// A request with no sign of life for this long gives up its place when places run out.
const ROUTE_LIFE: Duration = Duration::from_secs(15 * 60);

pub type PeerId = u64;

#[derive(Default)]
pub struct Broker {
    state: BrokerState,
    extension: Option<Outbox>,
    peers: HashMap<PeerId, Peer>,
    routes: HashMap<String, (PeerId, Instant)>,
    last_peer: PeerId,
}

struct Peer {
    outbox: Outbox,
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
        self.announce();
    }

    pub fn refuse(&mut self, origin: &str) {
        if self.state.refused_origin.replace(origin.to_owned()).as_deref() != Some(origin) {
            tracing::warn!("refused {origin}, as another is pinned: see `fsb mcp doctor`");
            self.announce();
        }
    }

    pub fn detach(&mut self) {
        self.extension = None;
        self.state.extension_id = None;
        self.state.extension_version = None;
        self.state.last_disconnect_reason = Some("extension_disconnected".to_owned());
        self.announce();
        // Our relays act on the state. A stock relay would wait out its timeout.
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
                self.tell_extension(pong.to_string().into());
                self.state.last_extension_heartbeat_at = Some(now);
                self.announce();
            }
            ("mcp:extension-state", _) => {
                let body = received.payload.map_or(text.as_str(), |payload| payload.get());
                let body: Value = serde_json::from_str(body).unwrap_or_default();
                self.state.extension_version = body["extensionVersion"].as_str().map(String::from);
                self.announce();
            }
            (_, Some(id)) => {
                let Some((peer, _)) = self.routes.remove(id) else { return };
                if received.is_progress() {
                    self.routes.insert(id.clone(), (peer, Instant::now()));
                }
                self.tell(peer, text.clone());
            }
            (_, None) => {}
        }
    }

    /// `None` when the hub is full.
    pub fn join(&mut self, instance_id: &str, outbox: Outbox) -> Option<PeerId> {
        if self.peers.len() >= MAX_PEERS {
            return None;
        }
        self.last_peer += 1;
        let is_own = instance_id == self.state.instance_id;
        self.peers.insert(self.last_peer, Peer { outbox, is_own });
        let mut welcome = self.state_frame("relay:welcome");
        welcome["instanceId"] = instance_id.into();
        self.tell(self.last_peer, welcome.to_string().into());
        self.announce();
        Some(self.last_peer)
    }

    pub fn leave(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
        let orphans: Vec<_> = self.routes.extract_if(|_, (from, _)| *from == peer).collect();
        for (id, _) in orphans {
            self.tell_extension(frame(&new_id(), "mcp:cancel", &json!({ "id": id })));
        }
        self.announce();
    }

    pub fn on_peer_frame(&mut self, peer: PeerId, text: &Utf8Bytes) {
        let Some(Frame { id: Some(id), .. }) = Frame::parse(text) else { return };
        if self.routes.len() >= MOST_ROUTES {
            self.routes.retain(|_, (_, seen)| seen.elapsed() < ROUTE_LIFE);
        }
        if !self.has_extension() {
            self.fail(peer, &id, NOT_CONNECTED);
        } else if self.routes.contains_key(&id) {
            self.fail(peer, &id, "A request with this id is under way. Nothing was sent.");
        } else if self.routes.len() < MOST_ROUTES && self.tell_extension(text.clone()) {
            self.routes.insert(id, (peer, Instant::now()));
        } else {
            self.fail(peer, &id, "Too many requests are under way. Nothing was sent.");
        }
    }

    fn tell_extension(&self, text: Utf8Bytes) -> bool {
        self.extension.as_ref().is_some_and(|outbox| outbox.try_send(text).is_ok())
    }

    /// A relay whose queue is full is dropped, so that it learns of the frames it missed.
    fn tell(&mut self, peer: PeerId, text: Utf8Bytes) {
        if self.peers.get(&peer).is_some_and(|peer| peer.outbox.try_send(text).is_err()) {
            self.peers.remove(&peer);
        }
    }

    fn fail(&mut self, peer: PeerId, id: &str, error: &str) {
        self.tell(peer, frame(id, "mcp:error", &json!({ "success": false, "error": error })));
    }

    fn state_frame(&mut self, kind: &str) -> Value {
        self.state.extension_connected = self.has_extension();
        self.state.peer_count = self.peers.values().filter(|peer| !peer.is_own).count();
        let mut frame = json!(self.state);
        frame["type"] = kind.into();
        frame
    }

    fn announce(&mut self) {
        let text = Utf8Bytes::from(self.state_frame("relay:state").to_string());
        self.peers.retain(|_, peer| peer.outbox.try_send(text.clone()).is_ok());
    }
}
