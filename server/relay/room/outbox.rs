//! The unlogged frames that wait for one peer, and the wakeups that tell its socket to act.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::relay::protocol::{Dialect, Frame, IDLE_CAPACITY, PeerId};

/// The bound on a native peer's outbox. It is the larger, as a page's images arrive in one burst.
const MAX_NATIVE_BYTES: usize = 16 << 20;
const MAX_STOCK_BYTES: usize = 4 << 20;
/// What an outbox may always hold. Beyond it, all outboxes of the process share [`MAX_SHARED_BYTES`].
const GUARANTEED_BYTES: usize = 3 << 20;
const MAX_SHARED_BYTES: usize = 32 << 20;

/// The bytes that all outboxes together hold beyond [`GUARANTEED_BYTES`].
#[derive(Clone, Default)]
pub struct SharedBacklog(Arc<AtomicUsize>);

/// The peers that need attention after a change.
#[derive(Default)]
pub struct Wakeups {
    /// Peers whose sockets have something new to do.
    pub woken: Vec<PeerId>,
    /// Peers whose outbox is over its limit; the room closes them.
    pub overflowed: Vec<PeerId>,
}

pub struct Outbox {
    peer: PeerId,
    /// Each frame with the log position it follows, which keeps the source's order.
    frames: VecDeque<(u64, Frame)>,
    bytes: usize,
    limit: usize,
    backlog: SharedBacklog,
    /// Whether the last frame is one that a newer one of its kind makes pointless.
    is_last_replaceable: bool,
    /// Whether the socket has taken everything and sleeps. A busy one comes back by itself.
    pub idle: bool,
}

impl Outbox {
    pub fn new(peer: PeerId, dialect: Dialect, backlog: SharedBacklog) -> Self {
        let limit = if dialect == Dialect::Native { MAX_NATIVE_BYTES } else { MAX_STOCK_BYTES };
        Self {
            peer,
            frames: VecDeque::new(),
            bytes: 0,
            limit,
            backlog,
            is_last_replaceable: false,
            idle: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Queues a frame, to be sent once the peer has read its log up to the position `after`.
    pub fn push(&mut self, after: u64, frame: Frame, wakeups: &mut Wakeups) {
        self.set_bytes(self.bytes + frame.memory_size());
        self.frames.push_back((after, frame));
        self.is_last_replaceable = false;
        let is_over_shared_limit =
            self.bytes > GUARANTEED_BYTES && self.backlog.0.load(Relaxed) > MAX_SHARED_BYTES;
        if self.bytes > self.limit || is_over_shared_limit {
            wakeups.overflowed.push(self.peer);
        }
        self.wake(wakeups);
    }

    /// Queues a frame in place of the last one, if that is replaceable too and still unsent.
    pub fn push_replaceable(&mut self, frame: Frame, wakeups: &mut Wakeups) {
        if self.is_last_replaceable
            && let Some((_, previous)) = self.frames.pop_back()
        {
            self.set_bytes(self.bytes - previous.memory_size());
        }
        self.push(0, frame, wakeups);
        self.is_last_replaceable = true;
    }

    /// Sets the bytes held, and updates the shared backlog.
    fn set_bytes(&mut self, bytes: usize) {
        let [before, now] = [self.bytes, bytes].map(|size| size.saturating_sub(GUARANTEED_BYTES));
        self.bytes = bytes;
        if now != before {
            // Atomic addition wraps, so this also subtracts.
            self.backlog.0.fetch_add(now.wrapping_sub(before), Relaxed);
        }
    }

    pub fn wake(&mut self, wakeups: &mut Wakeups) {
        if std::mem::take(&mut self.idle) {
            wakeups.woken.push(self.peer);
        }
    }

    /// Takes the next frame, unless log frames before it are unread at `cursor`.
    pub fn pop(&mut self, cursor: Option<u64>) -> Option<Frame> {
        let is_due = |(after, _): &mut (u64, Frame)| cursor.is_none_or(|at| *after <= at);
        let (_, frame) = self.frames.pop_front_if(is_due)?;
        self.set_bytes(self.bytes - frame.memory_size());
        if self.frames.is_empty() {
            self.frames.shrink_to(IDLE_CAPACITY);
        }
        Some(frame)
    }

    /// Lets every waiting frame go before any log frame.
    pub fn unblock(&mut self) {
        self.frames.iter_mut().for_each(|(after, _)| *after = 0);
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.set_bytes(0);
    }
}
