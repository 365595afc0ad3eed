//! Where a room's frames go. A socket that keeps up is written to at once, by whoever changed the
//! room, so passing a frame on wakes no task. Other peers' tasks are woken to fetch theirs.

use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Instant;

use crate::observe::metrics::METRICS;
use crate::relay::protocol::{CloseReason, Conversions, Frame, PeerId};
use crate::relay::room::Room;
use crate::relay::websocket::{Ending, Writer};

/// What is taken from the room for one socket at a time.
const BATCH_BYTES: usize = 128 << 10;
/// What one change of a room writes. The rest is left to the sockets' tasks, between other rooms' work.
const MAX_DIRECT_BYTES: usize = 4 << 20;

pub struct Output {
    pub waker: Waker,
    /// `None` for a remote call, and for another node's viewer.
    pub writer: Option<Writer>,
}

#[derive(Default)]
pub struct Outputs {
    pub by_peer: BTreeMap<PeerId, Output>,
}

/// One round of writing, which adds itself to the metrics when it ends.
#[derive(Default)]
pub struct Round {
    conversions: Conversions,
    frames: usize,
    bytes: usize,
}

impl Round {
    /// Writes one batch of a peer's frames. Returns whether that was all that it has.
    pub fn write(
        &mut self,
        writer: &mut Writer,
        room: &mut Room,
        peer: PeerId,
        now: Instant,
    ) -> Result<bool, Ending> {
        // A blocked socket takes no more frames, but must still learn that it has been evicted.
        let limit = if writer.queue.is_empty() { BATCH_BYTES } else { 0 };
        let taken = room.drain(peer, &mut writer.queue, limit, now)?;
        if taken > 0 {
            self.frames += writer.queue.len();
            self.bytes += taken - writer.queue.len() * Frame::OVERHEAD;
        }
        Ok(writer.flush(&mut self.conversions).map_err(|_| None)? && taken < limit)
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        if self.frames > 0 {
            METRICS.sent.add(self.frames, self.bytes);
        }
    }
}

impl Outputs {
    pub fn writer(&mut self, peer: PeerId) -> Option<&mut Writer> {
        self.by_peer.get_mut(&peer)?.writer.as_mut()
    }

    /// Gives every peer what the room has for it, and evicts those whose backlog has no memory.
    pub fn flush(&mut self, room: &mut Room, now: Instant) {
        let mut round = Round::default();
        loop {
            while let Some(peer) = room.run_due(now) {
                let Some(Output { waker, writer }) = self.by_peer.get_mut(&peer) else { continue };
                let may_write = round.bytes + round.conversions.work < MAX_DIRECT_BYTES;
                let is_done = (writer.as_mut().filter(|_| may_write))
                    .is_some_and(|writer| round.write(writer, room, peer, now) == Ok(true));
                if !is_done {
                    waker.wake_by_ref();
                }
            }
            if room.backlog().settle() || !self.evict_slowest(room, now) {
                return;
            }
        }
    }

    /// Evicts the peer for which most is kept. False if nothing is kept for any.
    fn evict_slowest(&mut self, room: &mut Room, now: Instant) -> bool {
        let writer_of = |peer| self.by_peer.get(&peer)?.writer.as_ref();
        let kept = (room.kept_bytes())
            .map(|(peer, bytes)| (bytes + writer_of(peer).map_or(0, Writer::held_bytes), peer));
        let Some((1.., peer)) = kept.max() else { return false };
        if let Some(writer) = self.writer(peer) {
            writer.abandon();
        }
        room.close(peer, CloseReason::TooSlow, now);
        true
    }
}
