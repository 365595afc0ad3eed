//! One dialect's frames in order: the last keyframe, the deltas since, and any older frames that
//! a viewer has yet to read. Positions count from the room's first frame and are never reused.

use std::collections::VecDeque;

use crate::relay::protocol::{Frame, IDLE_CAPACITY};

#[derive(Default)]
pub struct Log {
    frames: VecDeque<Frame>,
    /// The position of `frames[0]`.
    first: u64,
    /// The position of the last keyframe, while a joiner may start from it.
    keyframe: Option<u64>,
    /// True from a keyframe until a gap.
    accepts_deltas: bool,
    sequence: Option<u32>,
    bytes: usize,
}

impl Log {
    pub fn first(&self) -> u64 {
        self.first
    }

    pub fn end(&self) -> u64 {
        self.first + self.frames.len() as u64
    }

    pub fn keyframe(&self) -> Option<u64> {
        self.keyframe
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether a new viewer can start here: there is a keyframe, and no gap since.
    pub fn is_usable(&self) -> bool {
        self.accepts_deltas && self.keyframe.is_some()
    }

    pub fn get(&self, position: u64) -> Option<&Frame> {
        self.frames.get(position.checked_sub(self.first)?.try_into().ok()?)
    }

    pub fn push_keyframe(&mut self, sequence: Option<u32>, frame: Frame) {
        self.keyframe = Some(self.end());
        self.accepts_deltas = true;
        self.push(sequence, frame);
    }

    /// Appends a delta. False if it follows a gap: applied, it would silently corrupt a mirror.
    pub fn push_delta(&mut self, sequence: Option<u32>, frame: Frame) -> bool {
        self.accepts_deltas &= sequence == self.sequence.map(|last| last.wrapping_add(1));
        if self.accepts_deltas {
            self.push(sequence, frame);
        }
        self.accepts_deltas
    }

    fn push(&mut self, sequence: Option<u32>, frame: Frame) {
        self.sequence = sequence;
        self.bytes += frame.memory_size();
        self.frames.push_back(frame);
    }

    /// Refuses deltas until the next keyframe, because frames may have been lost.
    pub fn mark_gap(&mut self) {
        self.accepts_deltas = false;
    }

    /// Stops serving joiners. Viewers that are already reading carry on.
    pub fn forget_keyframe(&mut self) {
        self.keyframe = None;
    }

    /// Drops frames that neither a joiner nor the `slowest` reader needs, then the oldest others
    /// until at most `limit` bytes are left.
    pub fn trim(&mut self, slowest: Option<u64>, limit: usize) {
        loop {
            let is_needed = [slowest, self.keyframe].iter().flatten().any(|at| *at <= self.first);
            if is_needed && self.bytes <= limit {
                return;
            }
            let Some(frame) = self.frames.pop_front() else {
                self.frames.shrink_to(IDLE_CAPACITY);
                return;
            };
            self.bytes -= frame.memory_size();
            self.first += 1;
            self.keyframe = self.keyframe.filter(|at| *at >= self.first);
        }
    }
}
