//! The unlogged frames that wait for one peer, and the signals that tell its socket to act.

use std::collections::VecDeque;

use crate::relay::{Dialect, Frame, PeerId};

/// Native peers get the most, as a page's images arrive in one burst.
const NATIVE_LIMIT: usize = 16 << 20;
const STOCK_LIMIT: usize = 4 << 20;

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
    /// Whether the socket has taken everything and sleeps. A busy one comes back by itself.
    pub idle: bool,
}

impl Outbox {
    pub fn new(peer: PeerId, dialect: Dialect) -> Self {
        let limit = if dialect == Dialect::Native { NATIVE_LIMIT } else { STOCK_LIMIT };
        Self { peer, frames: VecDeque::new(), bytes: 0, limit, idle: false }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, after: u64, frame: Frame, signals: &mut Signals) {
        self.bytes += frame.weight();
        self.frames.push_back((after, frame));
        if self.bytes > self.limit {
            signals.overflowed.push(self.peer);
        }
        self.wake(signals);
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
        self.bytes -= frame.weight();
        if self.frames.is_empty() {
            self.frames.shrink_to(super::IDLE_CAPACITY);
        }
        Some(frame)
    }

    /// Lets every waiting frame go before any log frame.
    pub fn release(&mut self) {
        self.frames.iter_mut().for_each(|(after, _)| *after = 0);
    }
}
