//! What nodes say to each other about a room, and the numbered link that carries its viewers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::bus::{Bus, Channel, NodeId};
use crate::domain::BrowserId;
use crate::observe::metrics::METRICS;
use crate::relay::protocol::{Close, Frame, Member, PeerId};

/// A link that has been silent for this long is broken. Each end beats once a second.
const PATIENCE: Duration = Duration::from_millis(3500);

#[derive(Serialize, Deserialize)]
pub enum Packet {
    /// The database has a new revocation.
    Revoked,
    Room {
        browser: BrowserId,
        from: NodeId,
        note: Note,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Note {
    /// The sender has viewers and no source.
    Seek,
    /// The sender has a source, connected under this epoch.
    Claim(i64),
    Link {
        id: u64,
        sequence: u64,
        item: Item,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Item {
    Open,
    Beat,
    End,

    Join(PeerId, Member),
    Leave(PeerId),
    Input {
        from: PeerId,
        is_native: bool,
        bytes: Bytes,
    },
    /// The viewer's socket has taken this many more bytes.
    Taken(PeerId, usize),

    /// Each frame once, and for each viewer the indexes of those that it gets.
    Frames(Vec<Frame>, Vec<(PeerId, Vec<usize>)>),
    Close(PeerId, Close),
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
    heard_at: Instant,
}

impl Link {
    pub fn new(bus: Arc<Bus>, browser: BrowserId, node: NodeId, id: u64) -> Self {
        METRICS.cluster_links.inc();
        Self { id, node, bus, browser, sent: 0, received: 0, heard_at: Instant::now() }
    }

    pub fn send(&mut self, item: Item) {
        let note = Note::Link { id: self.id, sequence: self.sent, item };
        self.sent += 1;
        let packet = Packet::Room { browser: self.browser.clone(), from: self.bus.node, note };
        packet.publish(&self.bus, Channel::Node(self.node));
    }

    /// Whether the link still stands after this item.
    pub fn receive(&mut self, sequence: u64, item: &Item) -> bool {
        self.heard_at = Instant::now();
        self.received += 1;
        self.received == sequence + 1 && !matches!(item, Item::End)
    }

    /// Whether the link still stands.
    pub fn beat(&mut self) -> bool {
        self.send(Item::Beat);
        self.heard_at.elapsed() < PATIENCE
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.send(Item::End);
        METRICS.cluster_links.dec();
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::util::testing::seeded())]

        #[test]
        fn joined_packets_read_back_whatever_follows_them(
            epochs in vec(any::<i64>(), 0..5),
            noise in vec(any::<u8>(), 0..40),
        ) {
            let claim = |epoch| Packet::Room { browser: BrowserId::random(), from: 1, note: Note::Claim(epoch) };
            let mut bytes: Vec<_> = epochs.iter().flat_map(|e| postcard::to_stdvec(&claim(*e)).unwrap()).collect();
            bytes.extend(noise);
            let read: Vec<_> = Packet::read_all(&bytes).collect();
            prop_assert!(read.len() >= epochs.len());
            for (packet, epoch) in read.iter().zip(epochs) {
                let is_same = matches!(packet, Packet::Room { note: Note::Claim(e), .. } if *e == epoch);
                prop_assert!(is_same);
            }
        }
    }
}
