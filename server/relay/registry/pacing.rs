//! Makes a busy relay thread read its sockets in rounds. Being woken for a frame costs about as much
//! as passing it on, so a short pause that gathers several saves CPU, for at most 2 ms of delay.

use std::cell::Cell;
use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_millis(2);
/// A thread is busy after a window with this many reads: four to a round.
const WINDOW: Duration = Duration::from_millis(100);
const BUSY_READS: u32 = 200;

thread_local! {
    static READS: Cell<u32> = const { Cell::new(0) };
}

/// Counts one read of a socket on this thread.
pub fn count_read() {
    READS.set(READS.get().saturating_add(1));
}

pub struct Pacer {
    window_start: Instant,
    round_start: Instant,
    is_busy: bool,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { window_start: now, round_start: now, is_busy: false }
    }

    /// How long the thread, which has nothing left to do, pauses before it looks at its sockets.
    pub fn pause(&mut self, now: Instant) -> Duration {
        let elapsed = now - self.window_start;
        if elapsed >= WINDOW {
            self.is_busy = WINDOW * READS.take() >= elapsed * BUSY_READS;
            self.window_start = now;
        }
        let left = ROUND.saturating_sub(now.saturating_duration_since(self.round_start));
        let pause = if self.is_busy { left } else { Duration::ZERO };
        self.round_start = now + pause;
        pause
    }
}

#[test]
fn only_a_busy_thread_pauses_and_only_for_the_rest_of_its_round() {
    let mut now = Instant::now();
    let mut pacer = Pacer::new(now);
    for (reads, expected) in
        [(BUSY_READS - 1, Duration::ZERO), (BUSY_READS, ROUND / 2), (0, Duration::ZERO)]
    {
        (0..reads).for_each(|_| count_read());
        now += WINDOW;
        assert_eq!(pacer.pause(now), Duration::ZERO);
        assert_eq!(pacer.pause(now + ROUND / 2), expected);
    }
}
