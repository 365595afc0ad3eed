//! Streams the page from source to viewers: logs its frames, reads them, and recovers a viewer that
//! has fallen behind the log. No viewer is ever given a delta after a gap.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{DIALECTS, Room};
use crate::relay::protocol::{CloseReason, Dialect, Frame, Notice, PeerId, StreamFrame};

/// The bytes that one log may hold.
pub(super) const MAX_LOG_BYTES: usize = 8 << 20;
/// A viewer that falls off the log more often than this, without once catching up, is closed.
const MAX_RESTARTS: u8 = 2;
/// The delay before asking a stock source for a keyframe, as its viewers usually ask by themselves.
const STOCK_REQUEST_DELAY: Duration = Duration::from_millis(300);

impl Room {
    pub(super) fn on_keyframe(&mut self, from: PeerId, keyframe: StreamFrame) {
        let StreamFrame { dialect, sequence, frame } = keyframe;
        // A native source does not keep an unwatched dialect up to date.
        if self.online == Some(Dialect::Native) && !self.is_watched(dialect) {
            return;
        }
        if let Some(source) = self.sources.get_mut(&from) {
            source.has_sent_keyframe = true;
        }
        let feed = &mut self.feeds[dialect as usize];
        feed.log.push_keyframe(sequence, frame);
        feed.keyframe_requests.answered();
        for viewer in self.viewers.values_mut().filter(|v| v.feed == dialect && !v.paused) {
            viewer.cursor = viewer.cursor.or(feed.log.keyframe());
            viewer.has_had_keyframe = true;
            viewer.outbox.wake(&mut self.wakeups);
        }
        self.trim_log(dialect, MAX_LOG_BYTES);
    }

    pub(super) fn on_delta(&mut self, from: PeerId, delta: StreamFrame, now: Instant) {
        let StreamFrame { dialect, sequence, frame } = delta;
        // Before a stock source's first snapshot there is no stream to have a gap in, and a
        // viewer that holds no page has nothing to corrupt. Stock relays pass such frames on.
        let is_before_stream = self.online == Some(Dialect::Stock)
            && !self.feeds[dialect as usize].log.is_usable()
            && self.sources.get(&from).is_some_and(|source| !source.has_sent_keyframe);
        if is_before_stream {
            self.deliver(frame.clone(), |_, v| {
                v.feed == dialect && !v.has_had_keyframe && !v.paused
            });
        }

        let mut is_missed = !self.feeds[dialect as usize].log.push_delta(sequence, frame);
        for viewer in self.viewers.values_mut().filter(|v| v.feed == dialect && !v.paused) {
            match viewer.cursor {
                Some(_) => viewer.outbox.wake(&mut self.wakeups),
                None => is_missed = true,
            }
        }
        if is_missed {
            self.request_keyframe(dialect, now);
        }
        self.trim_log(dialect, MAX_LOG_BYTES);
    }

    /// Moves a peer's waiting frames into `out`, stopping once they reach `limit` bytes, and returns
    /// their size. With a limit of zero, this only reports whether the peer has been evicted.
    pub fn drain(
        &mut self,
        id: PeerId,
        out: &mut VecDeque<Frame>,
        limit: usize,
        now: Instant,
    ) -> Result<usize, CloseReason> {
        if limit > 0 {
            self.restart_if_behind(id, now);
        }
        let (outbox, mut reader, mut filter) = if let Some(viewer) = self.viewers.get_mut(&id) {
            let log = &self.feeds[viewer.feed as usize].log;
            let restarts = &mut viewer.restarts;
            let reader = viewer.cursor.as_mut().map(|cursor| (log, cursor, restarts));
            (&mut viewer.outbox, reader, viewer.filter.as_mut())
        } else if let Some(source) = self.sources.get_mut(&id) {
            (&mut source.outbox, None, None)
        } else {
            return Err(self.evicted.get(&id).copied().unwrap_or(CloseReason::TryLater));
        };
        let mut taken = 0;
        while taken < limit {
            let position = reader.as_ref().map(|(_, cursor, _)| **cursor);
            let next = outbox.pop(position).or_else(|| {
                let (log, cursor, restarts) = reader.as_mut()?;
                let frame = log.get(**cursor).cloned();
                match frame {
                    Some(_) => **cursor += 1,
                    None => **restarts = 0,
                }
                frame
            });
            let Some(frame) = next else { break };
            if filter.as_mut().is_some_and(|filter| !filter.passes(&frame)) {
                continue;
            }
            taken += frame.memory_size();
            out.push_back(frame);
        }
        outbox.idle = taken < limit;
        if self.is_following {
            self.acknowledge(id, taken);
        }
        Ok(taken)
    }

    /// Restarts a viewer whose next frame is gone. This waits until it reads again, so that a
    /// stalled viewer costs the source nothing.
    fn restart_if_behind(&mut self, id: PeerId, now: Instant) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        if viewer.cursor.is_none_or(|at| at >= self.feeds[viewer.feed as usize].log.first()) {
            return;
        }
        viewer.restarts += 1;
        if viewer.restarts > MAX_RESTARTS {
            self.close(id, CloseReason::TooSlow, now);
        } else {
            self.catch_up(id, now);
        }
    }

    /// Moves a viewer to the last keyframe, and requests one if the log has none or has a gap.
    pub(super) fn catch_up(&mut self, id: PeerId, now: Instant) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        let dialect = viewer.feed;
        let log = &self.feeds[dialect as usize].log;
        viewer.cursor = log.keyframe();
        viewer.has_had_keyframe |= viewer.cursor.is_some();
        viewer.outbox.unblock();
        viewer.outbox.wake(&mut self.wakeups);
        if !log.is_usable() {
            self.request_keyframe(dialect, now);
        }
    }

    pub(super) fn request_keyframe(&mut self, dialect: Dialect, now: Instant) {
        let is_wanted = self.viewers.values().any(|v| v.feed == dialect && !v.paused);
        if is_wanted && !self.sources.is_empty() {
            let is_stock = self.online == Some(Dialect::Stock);
            let at = if is_stock { now + STOCK_REQUEST_DELAY } else { now };
            self.feeds[dialect as usize].keyframe_requests.request(at);
        }
    }

    pub(super) fn send_due_keyframe_requests(&mut self, now: Instant) {
        for dialect in DIALECTS {
            if !self.feeds[dialect as usize].keyframe_requests.fire(now) {
                continue;
            }
            let request = if self.online == Some(Dialect::Native) {
                Notice::Keyframe { dialect }.frame()
            } else {
                let own = || Notice::StreamStart { trigger: "relay" }.frame();
                self.pending_start.take().map_or_else(own, |held| held.frame.clone())
            };
            for source in self.sources.values_mut() {
                source.outbox.push(0, request.clone(), &mut self.wakeups);
            }
        }
    }

    /// Ends a dialect's stream. Viewers still get the frames that they have not read.
    pub(super) fn end_stream(&mut self, dialect: Dialect) {
        let feed = &mut self.feeds[dialect as usize];
        feed.log.mark_gap();
        feed.log.forget_keyframe();
        feed.keyframe_requests.cancel();
        self.trim_log(dialect, MAX_LOG_BYTES);
    }

    /// Drops the frames that no viewer needs from a log, and any beyond `limit` bytes.
    pub(super) fn trim_log(&mut self, dialect: Dialect, limit: usize) {
        let log = &mut self.feeds[dialect as usize].log;
        let first = log.first();
        // The usual case, which needs no look at the viewers.
        if log.keyframe() == Some(first) && log.bytes() <= limit {
            return;
        }
        let readers = self.viewers.values().filter(|viewer| viewer.feed == dialect);
        log.trim(readers.filter_map(|v| v.cursor).filter(|at| *at >= first).min(), limit);
    }

    /// The bytes in this room's logs.
    pub fn log_bytes(&self) -> usize {
        self.feeds.iter().map(|feed| feed.log.bytes()).sum()
    }

    /// Gives memory back: a log over `keep` bytes is cut down to that, and a smaller one keeps
    /// only what its readers have yet to read.
    pub fn shrink_logs(&mut self, keep: usize) {
        for dialect in DIALECTS {
            let log = &mut self.feeds[dialect as usize].log;
            if log.bytes() <= keep {
                log.forget_keyframe();
            }
            self.trim_log(dialect, keep);
        }
    }
}
