//! Passes commands from viewers to the source. The room itself handles starting and pausing,
//! because a source has one stream for all its viewers.

use std::time::Instant;

use super::Room;
use crate::relay::protocol::{Dialect, Envelope, Frame, PeerId, Refusal, StockMessage, notice};

/// Commands are refused while this many bytes wait for the source. It is a frame under the point at
/// which the source would be closed as too slow, so that no viewer can bring that about.
const MAX_COMMAND_BACKLOG: usize = 2_000_000;

/// Makes a frame of plain JSON, the one form that every stock source reads.
fn plain_frame(message: &StockMessage) -> Frame {
    Frame::Text(message.plain.clone(), Envelope::Plain)
}

impl Room {
    pub(super) fn forward(&mut self, from: PeerId, frame: Frame) {
        if self.online == Some(Dialect::Native) {
            self.send_command(from, frame);
        }
    }

    pub(super) fn on_command(&mut self, from: PeerId, message: &StockMessage) {
        match self.online {
            Some(Dialect::Native) => self.send_command(from, notice::command(from, message)),
            Some(Dialect::Stock) => self.send_command(from, plain_frame(message)),
            None => {}
        }
    }

    fn send_command(&mut self, from: PeerId, frame: Frame) {
        let mut is_busy = !self.sources.is_empty();
        for source in self.sources.values_mut().filter(|s| s.outbox.bytes() < MAX_COMMAND_BACKLOG) {
            source.outbox.push(0, frame.clone(), &mut self.wakeups);
            is_busy = false;
        }
        if is_busy {
            self.send(from, Refusal::SourceBusy.frame());
        }
    }

    pub(super) fn resync(&mut self, from: PeerId, now: Instant) {
        if let Some(viewer) = self.viewers.get(&from).filter(|_| !self.sources.is_empty()) {
            self.feeds[viewer.feed as usize].keyframe_requests.force(now);
        }
    }

    /// Starts or resumes a viewer's stream, with a new keyframe. A stock viewer expects one after
    /// each start, as it loses mutations while a snapshot loads. A stock source gets the start too,
    /// since it does not restart after a navigation.
    pub(super) fn start_stream(&mut self, from: PeerId, message: &StockMessage, now: Instant) {
        let Some(viewer) = self.viewers.get_mut(&from) else { return };
        if std::mem::take(&mut viewer.paused) {
            self.catch_up(from, now);
        }
        // A start does all that a resume does, so a resume never takes its place.
        if self.online == Some(Dialect::Stock)
            && !self.sources.is_empty()
            && (self.pending_start.is_none() || message.kind.ends_with("start"))
        {
            self.pending_start = Some(self.backlog().hold(plain_frame(message)));
        }
        self.resync(from, now);
    }

    /// Stops the stream for one viewer. A stock source hears of it only if nobody else watches.
    pub(super) fn pause_stream(&mut self, from: PeerId, message: Option<&StockMessage>) {
        let Some(viewer) = self.viewers.get_mut(&from) else { return };
        (viewer.paused, viewer.cursor) = (true, None);
        viewer.outbox.wake(&mut self.wakeups);
        if let Some(message) = message
            && self.online == Some(Dialect::Stock)
            && self.viewers.values().all(|viewer| viewer.paused)
        {
            self.interrupt_stock_stream();
            self.send_command(from, plain_frame(message));
        }
    }
}
