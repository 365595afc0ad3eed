//! The way from viewers to the source. Starting and pausing are the room's business, because a
//! source has one stream for all its viewers.

use std::time::Instant;

use super::Room;
use crate::relay::protocol::envelope::StockMessage;
use crate::relay::protocol::policy::Refusal;
use crate::relay::protocol::{Dialect, Envelope, Frame, PeerId, notice};

/// Commands are refused while this many bytes wait for the source. It is a frame under the point at
/// which the source would be closed as too slow, so that no viewer can bring that about.
const COMMAND_BACKLOG: usize = 2_000_000;

/// Plain JSON is the one form that every stock source reads.
fn unwrapped(message: &StockMessage) -> Frame {
    Frame::Text(message.plain.clone(), Envelope::Plain).detached()
}

impl Room {
    pub(super) fn forward(&mut self, from: PeerId, frame: Frame) {
        if self.online == Some(Dialect::Native) {
            self.pass_on(from, frame.detached());
        }
    }

    pub(super) fn command(&mut self, from: PeerId, message: &StockMessage) {
        match self.online {
            Some(Dialect::Native) => self.pass_on(from, notice::command(from, message)),
            Some(Dialect::Stock) => self.pass_on(from, unwrapped(message)),
            None => {}
        }
    }

    fn pass_on(&mut self, from: PeerId, frame: Frame) {
        let mut is_busy = !self.sources.is_empty();
        for source in self.sources.values_mut().filter(|s| s.outbox.bytes() < COMMAND_BACKLOG) {
            source.outbox.push(0, frame.clone(), &mut self.signals);
            is_busy = false;
        }
        if is_busy {
            self.send(from, Refusal::SourceBusy.frame());
        }
    }

    pub(super) fn resync(&mut self, from: PeerId, now: Instant) {
        if let Some(viewer) = self.viewers.get(&from).filter(|_| !self.sources.is_empty()) {
            self.feeds[viewer.feed as usize].asks.demand(now);
        }
    }

    /// A stock viewer expects a snapshot after each start, and a replay would not do: it loses
    /// the mutations that arrive while its snapshot loads. A stock source must hear the start too,
    /// since it does not restart after a navigation.
    pub(super) fn start(&mut self, from: PeerId, message: &StockMessage, now: Instant) {
        let Some(viewer) = self.viewers.get_mut(&from) else { return };
        if std::mem::take(&mut viewer.paused) {
            self.catch_up(from, now);
        }
        // A start does all that a resume does, so a resume never takes its place.
        if self.online == Some(Dialect::Stock)
            && !self.sources.is_empty()
            && (self.held_start.is_none() || message.kind.ends_with("start"))
        {
            self.held_start = Some(unwrapped(message));
        }
        self.resync(from, now);
    }

    /// Stops the stream for one viewer. A stock source hears of it only if nobody else watches.
    pub(super) fn halt(&mut self, from: PeerId, message: Option<&StockMessage>) {
        let Some(viewer) = self.viewers.get_mut(&from) else { return };
        (viewer.paused, viewer.cursor) = (true, None);
        viewer.outbox.wake(&mut self.signals);
        if let Some(message) = message
            && self.online == Some(Dialect::Stock)
            && self.viewers.values().all(|viewer| viewer.paused)
        {
            let feed = &mut self.feeds[Dialect::Stock as usize];
            // Changes made while capture is halted are never sent.
            feed.log.seal();
            feed.asks.cancel();
            self.held_start = None;
            self.pass_on(from, unwrapped(message));
        }
    }
}
