//! Decides when to ask the source for a keyframe. Each costs the source a capture and every viewer
//! a rebuild, so requests are merged and spaced out, but the last one is never lost.

use std::time::{Duration, Instant};

const MIN_REQUEST_INTERVAL: Duration = Duration::from_secs(1);
/// How long a request counts as being worked on. The stock extension may take this long.
const KEYFRAME_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct KeyframeRequests {
    last_sent: Option<Instant>,
    /// Whether no keyframe has answered the last request yet.
    is_pending: bool,
    /// When the next request goes out, if one is scheduled.
    pub due: Option<Instant>,
    /// Whether the scheduled request must go out even if a keyframe arrives first.
    is_forced: bool,
}

impl KeyframeRequests {
    /// Schedules a request, unless a recent one is still pending: any keyframe will do.
    pub fn request(&mut self, at: Instant) {
        if !self.is_pending || self.last_sent.is_none_or(|sent| at >= sent + KEYFRAME_TIMEOUT) {
            self.schedule(at);
        }
    }

    /// Schedules a request that goes out even if a keyframe arrives first.
    pub fn force(&mut self, now: Instant) {
        self.is_forced = true;
        self.schedule(now);
    }

    fn schedule(&mut self, at: Instant) {
        let at = self.last_sent.map_or(at, |sent| at.max(sent + MIN_REQUEST_INTERVAL));
        self.due = Some(self.due.map_or(at, |due| due.min(at)));
    }

    /// Records that a keyframe has arrived.
    pub fn answered(&mut self) {
        self.is_pending = false;
        self.due = self.due.filter(|_| self.is_forced);
    }

    /// Drops the pending and the scheduled request, and keeps the spacing.
    pub fn cancel(&mut self) {
        self.is_forced = false;
        self.answered();
    }

    /// Returns true, once, when the scheduled request is to be sent.
    pub fn fire(&mut self, now: Instant) -> bool {
        let is_due = self.due.take_if(|due| *due <= now).is_some();
        if is_due {
            (self.last_sent, self.is_pending, self.is_forced) = (Some(now), true, false);
        }
        is_due
    }
}
