//! The unlogged frames that wait for one peer, and the signals that tell its socket to act.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::relay::protocol::{Dialect, Frame, IDLE_CAPACITY, PeerId};

/// Native peers get the most, as a page's images arrive in one burst.
const NATIVE_LIMIT: usize = 16 << 20;
const STOCK_LIMIT: usize = 4 << 20;
/// What an outbox may always hold. Beyond it, all outboxes of the process share [`SHARED_LIMIT`].
const ALLOWANCE: usize = 3 << 20;
const SHARED_LIMIT: usize = 32 << 20;

/// The bytes that outboxes hold beyond their allowance.
#[derive(Clone, Default)]
pub struct Backlog(Arc<AtomicUsize>);

#[derive(Default)]
pub struct Signals {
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
    backlog: Backlog,
    /// Whether the last frame is one that a newer one of its kind makes pointless.
    ends_replaceable: bool,
    /// Whether the socket has taken everything and sleeps. A busy one comes back by itself.
    pub idle: bool,
}

impl Outbox {
    pub fn new(peer: PeerId, dialect: Dialect, backlog: Backlog) -> Self {
        let limit = if dialect == Dialect::Native { NATIVE_LIMIT } else { STOCK_LIMIT };
        Self {
            peer,
            frames: VecDeque::new(),
            bytes: 0,
            limit,
            backlog,
            ends_replaceable: false,
            idle: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, after: u64, frame: Frame, signals: &mut Signals) {
        self.resize(self.bytes + frame.weight());
        self.frames.push_back((after, frame));
        self.ends_replaceable = false;
        let is_crowding = self.bytes > ALLOWANCE && self.backlog.0.load(Relaxed) > SHARED_LIMIT;
        if self.bytes > self.limit || is_crowding {
            signals.overflowed.push(self.peer);
        }
        self.wake(signals);
    }

    /// Takes the place of the last frame, if that was pushed in this way too and is still unsent.
    pub fn push_replaceable(&mut self, frame: Frame, signals: &mut Signals) {
        if self.ends_replaceable
            && let Some((_, former)) = self.frames.pop_back()
        {
            self.resize(self.bytes - former.weight());
        }
        self.push(0, frame, signals);
        self.ends_replaceable = true;
    }

    fn resize(&mut self, bytes: usize) {
        let [before, now] = [self.bytes, bytes].map(|size| size.saturating_sub(ALLOWANCE));
        self.bytes = bytes;
        if now != before {
            // Atomic addition wraps, so this also subtracts.
            self.backlog.0.fetch_add(now.wrapping_sub(before), Relaxed);
        }
    }

    pub fn wake(&mut self, signals: &mut Signals) {
        if std::mem::take(&mut self.idle) {
            signals.woken.push(self.peer);
        }
    }

    /// The next frame, unless log frames before it are unread at `cursor`.
    pub fn pop(&mut self, cursor: Option<u64>) -> Option<Frame> {
        let is_due = |(after, _): &mut (u64, Frame)| cursor.is_none_or(|at| *after <= at);
        let (_, frame) = self.frames.pop_front_if(is_due)?;
        self.resize(self.bytes - frame.weight());
        if self.frames.is_empty() {
            self.frames.shrink_to(IDLE_CAPACITY);
        }
        Some(frame)
    }

    /// Lets every waiting frame go before any log frame.
    pub fn release(&mut self) {
        self.frames.iter_mut().for_each(|(after, _)| *after = 0);
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.resize(0);
    }
}
