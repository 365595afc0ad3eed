//! The unlogged frames that wait for one peer, and the list of peers that have something new.

use std::collections::VecDeque;

use super::backlog::{Backlog, Held};
use crate::relay::protocol::{Dialect, Frame, IDLE_CAPACITY, PeerId};

/// The bound on a native peer's outbox. It is the larger, as a page's images arrive in one burst.
const MAX_NATIVE_BYTES: usize = 16 << 20;
const MAX_STOCK_BYTES: usize = 4 << 20;

/// The peers that need attention after a change.
#[derive(Default)]
pub struct Wakeups {
    /// Peers whose sockets have something new to do.
    pub woken: VecDeque<PeerId>,
    /// Peers whose outbox is over its limit; the room closes them.
    pub overflowed: Vec<PeerId>,
}

pub struct Outbox {
    peer: PeerId,
    /// Each frame with the log position it follows, which keeps the source's order.
    frames: VecDeque<(u64, Held)>,
    bytes: usize,
    limit: usize,
    backlog: Backlog,
    /// Whether the last frame is one that a newer one of its kind makes pointless.
    is_last_replaceable: bool,
    /// Whether the socket has taken everything and sleeps. A busy one comes back by itself.
    pub idle: bool,
}

impl Outbox {
    pub fn new(peer: PeerId, dialect: Dialect, backlog: Backlog) -> Self {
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
        self.bytes += frame.memory_size();
        self.frames.push_back((after, self.backlog.hold(frame)));
        self.is_last_replaceable = false;
        if self.bytes > self.limit {
            wakeups.overflowed.push(self.peer);
        }
        self.wake(wakeups);
    }

    /// Queues a frame in place of the last one, if that is replaceable too and still unsent.
    pub fn push_replaceable(&mut self, frame: Frame, wakeups: &mut Wakeups) {
        if self.is_last_replaceable
            && let Some((_, previous)) = self.frames.pop_back()
        {
            self.bytes -= previous.frame.memory_size();
        }
        self.push(0, frame, wakeups);
        self.is_last_replaceable = true;
    }

    pub fn wake(&mut self, wakeups: &mut Wakeups) {
        if std::mem::take(&mut self.idle) {
            wakeups.woken.push_back(self.peer);
        }
    }

    /// Takes the next frame, unless log frames before it are unread at `cursor`.
    pub fn pop(&mut self, cursor: Option<u64>) -> Option<Frame> {
        let is_due = |(after, _): &mut (u64, Held)| cursor.is_none_or(|at| *after <= at);
        let frame = self.frames.pop_front_if(is_due)?.1.frame.clone();
        self.bytes -= frame.memory_size();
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
