//! Counts the frames that a room keeps outside its logs, and leases their memory. A frame that
//! waits for many peers counts once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use crate::memory::Lease;
use crate::relay::protocol::{Frame, IDLE_CAPACITY};
use crate::util::lock;

/// What needs no lease, as the sockets' own leases cover it.
const FREE_BYTES: usize = 2 << 10;
/// The lease changes in steps of this size, which spares the budget's lock.
const STEP_BYTES: usize = 16 << 10;

/// The default has no lease, and so no limit.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    /// How many times each frame is held, by its address.
    holds: HashMap<usize, usize>,
    bytes: usize,
    lease: Option<Lease>,
}

impl Counts {
    fn needed(&self) -> usize {
        self.bytes.saturating_sub(FREE_BYTES).next_multiple_of(STEP_BYTES)
    }
}

/// A frame that counts in a backlog until this is dropped.
pub struct Held {
    pub frame: Frame,
    backlog: Backlog,
}

impl Backlog {
    pub fn new(lease: Lease) -> Self {
        Self(Arc::new(Mutex::new(Counts { lease: Some(lease), ..Counts::default() })))
    }

    pub fn hold(&self, frame: Frame) -> Held {
        let counts = &mut *lock(&self.0);
        let holds = counts.holds.entry(frame.bytes().as_ptr().addr()).or_default();
        counts.bytes += if *holds == 0 { frame.memory_size() } else { Frame::OVERHEAD };
        *holds += 1;
        Held { frame, backlog: self.clone() }
    }

    /// Leases what is held. False if the budget refuses, and then the room must let go of something.
    pub fn settle(&self) -> bool {
        let counts = &mut *lock(&self.0);
        let needed = counts.needed();
        let Some(lease) = &mut counts.lease else { return true };
        lease.try_resize(needed).inspect_err(|_| lease.count_refusal()).is_ok()
    }

    pub fn is_wanted_by_others(&self) -> bool {
        lock(&self.0).lease.as_ref().is_some_and(Lease::is_wanted_by_others)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let counts = &mut *lock(&self.backlog.0);
        counts.bytes -= Frame::OVERHEAD;
        if let Entry::Occupied(mut holds) = counts.holds.entry(self.frame.bytes().as_ptr().addr()) {
            *holds.get_mut() -= 1;
            if *holds.get() == 0 {
                holds.remove();
                counts.bytes -= self.frame.bytes().len();
            }
        }
        if counts.holds.len() <= 1 {
            counts.holds.shrink_to(IDLE_CAPACITY);
        }
        let needed = counts.needed();
        counts.lease.iter_mut().for_each(|lease| lease.shrink_to(needed));
    }
}
