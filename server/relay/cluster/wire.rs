//! The messages between nodes, and the numbered link that carries a room's viewers. They are
//! encoded by position, so the order of variants and fields must stay as released.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::bus::{Bus, Channel, NodeId};
use crate::domain::BrowserId;
use crate::observe::metrics::METRICS;
use crate::relay::protocol::{LinkMessage, Presence};

/// A link that has been silent for this long is broken. Each end sends a heartbeat every second.
const LINK_TIMEOUT: Duration = Duration::from_millis(3500);

/// What goes over the bus: that the database has a new revocation, a message about a room, or
/// which browsers are online. Only a node that has some of the browsers answers `FindPresence`.
#[derive(Serialize, Deserialize)]
pub enum Packet {
    Revoked,
    Room { browser: BrowserId, from: NodeId, message: RoomMessage },
    FindPresence { id: u64, from: NodeId, browsers: Vec<BrowserId> },
    Presence { id: u64, found: HashMap<BrowserId, Presence> },
}

/// A node with viewers and no source sends `FindSource`. One with a source sends `HasSource`, with
/// that source's epoch.
#[derive(Serialize, Deserialize)]
pub enum RoomMessage {
    FindSource,
    HasSource(i64),
    Link { id: u64, sequence: u64, message: LinkMessage },
}

impl Packet {
    pub fn publish(&self, bus: &Bus, channel: Channel) {
        match postcard::to_stdvec(self) {
            Ok(bytes) => bus.publish(channel, bytes),
            Err(error) => tracing::error!(%error, "cannot encode a cluster message"),
        }
    }

    /// The packets in a message, up to the first that cannot be read.
    pub fn read_all(mut bytes: &[u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (packet, rest) = postcard::take_from_bytes(bytes).ok()?;
            bytes = rest;
            Some(packet)
        })
    }
}

/// One end of a link. Nothing is ever resent: after a gap both ends drop it, and start another.
pub struct Link {
    pub id: u64,
    pub node: NodeId,
    bus: Arc<Bus>,
    browser: BrowserId,
    sent: u64,
    received: u64,
    received_at: Instant,
}

impl Link {
    pub fn new(bus: Arc<Bus>, browser: BrowserId, node: NodeId, id: u64) -> Self {
        METRICS.cluster_links.inc();
        Self { id, node, bus, browser, sent: 0, received: 0, received_at: Instant::now() }
    }

    pub fn send(&mut self, message: LinkMessage) {
        let message = RoomMessage::Link { id: self.id, sequence: self.sent, message };
        self.sent += 1;
        let packet = Packet::Room { browser: self.browser.clone(), from: self.bus.node, message };
        packet.publish(&self.bus, Channel::Node(self.node));
    }

    /// Counts a received message. False if the link has a gap or has ended.
    pub fn receive(&mut self, sequence: u64, message: &LinkMessage) -> bool {
        self.received_at = Instant::now();
        self.received += 1;
        self.received == sequence + 1 && !matches!(message, LinkMessage::End)
    }

    /// Sends a heartbeat. False if the other end has been silent for too long.
    pub fn heartbeat(&mut self) -> bool {
        self.send(LinkMessage::Heartbeat);
        self.received_at.elapsed() < LINK_TIMEOUT
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.send(LinkMessage::End);
        METRICS.cluster_links.dec();
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn joined_packets_read_back_whatever_follows_them(
            epochs in vec(any::<i64>(), 0..5),
            noise in vec(any::<u8>(), 0..40),
        ) {
            let claim = |epoch| Packet::Room { browser: BrowserId::random(), from: 1, message: RoomMessage::HasSource(epoch) };
            let mut bytes: Vec<_> = epochs.iter().flat_map(|e| postcard::to_stdvec(&claim(*e)).unwrap()).collect();
            bytes.extend(noise);
            let read: Vec<_> = Packet::read_all(&bytes).collect();
            prop_assert!(read.len() >= epochs.len());
            for (packet, epoch) in read.iter().zip(epochs) {
                let is_same = matches!(packet, Packet::Room { message: RoomMessage::HasSource(e), .. } if *e == epoch);
                prop_assert!(is_same);
            }
        }
    }
}
