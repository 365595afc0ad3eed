//! When to ask the source for a keyframe. Each one costs the source a capture and every viewer a
//! rebuild, so asks are merged and spaced out, but the last one is never lost.

use std::time::{Duration, Instant};

const SPACING: Duration = Duration::from_secs(1);
/// How long an ask counts as being worked on. The stock extension may take this long.
const PATIENCE: Duration = Duration::from_secs(5);

/// Lets something happen at most once per [`SPACING`], putting off requests that come sooner.
#[derive(Default)]
pub struct Throttle {
    last: Option<Instant>,
    due: Option<Instant>,
}

impl Throttle {
    pub fn request(&mut self, at: Instant) {
        let at = self.last.map_or(at, |last| at.max(last + SPACING));
        self.due = Some(self.due.map_or(at, |due| due.min(at)));
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// True once for each time that it falls due.
    pub fn fire(&mut self, now: Instant) -> bool {
        let is_due = self.due.take_if(|due| *due <= now).is_some();
        if is_due {
            self.last = Some(now);
        }
        is_due
    }
}

#[derive(Default)]
pub struct Asks {
    throttle: Throttle,
    /// When the ask that no keyframe has answered yet was sent.
    unanswered: Option<Instant>,
    /// Whether the ask that is due must go out even if a keyframe arrives first.
    firm: bool,
}

impl Asks {
    /// Any keyframe will do, including one that has already been asked for.
    pub fn need(&mut self, at: Instant) {
        if self.unanswered.is_none_or(|sent| at >= sent + PATIENCE) {
            self.throttle.request(at);
        }
    }

    /// The source has to hear this one.
    pub fn demand(&mut self, now: Instant) {
        self.firm = true;
        self.throttle.request(now);
    }

    pub fn answered(&mut self) {
        self.unanswered = None;
        if !self.firm {
            self.throttle.due = None;
        }
    }

    /// Drops what was asked or is due, and keeps the spacing.
    pub fn cancel(&mut self) {
        self.firm = false;
        self.answered();
    }

    pub fn due(&self) -> Option<Instant> {
        self.throttle.due()
    }

    pub fn fire(&mut self, now: Instant) -> bool {
        let is_due = self.throttle.fire(now);
        if is_due {
            (self.unanswered, self.firm) = (Some(now), false);
        }
        is_due
    }
}
