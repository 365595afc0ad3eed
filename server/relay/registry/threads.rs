//! The threads that serve sockets. A room's sockets share one, so passing a frame on wakes no other.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::runtime::{Builder, Handle};

use super::pacing::Pacer;
use crate::util::lock;

/// A thread is filled to this many rooms before the next is used, since each thread sleeps and
/// wakes at a cost of its own. At 20 frames a second, they take under half of a core.
const ROOMS_BEFORE_NEXT_THREAD: usize = 1000;

pub struct Threads(Vec<Arc<Handle>>);

impl Threads {
    /// Starts the threads, which run until the process ends.
    pub fn start(count: NonZeroUsize) -> std::io::Result<Self> {
        let start = |number| {
            let pacer = Mutex::new(Pacer::new(Instant::now()));
            let pause = move || std::thread::sleep(lock(&pacer).pause(Instant::now()));
            let runtime =
                Builder::new_current_thread().on_thread_park(pause).enable_all().build()?;
            let handle = Arc::new(runtime.handle().clone());
            let serve = move || runtime.block_on(std::future::pending::<()>());
            std::thread::Builder::new().name(format!("relay-{number}")).spawn(serve).map(|_| handle)
        };
        (0..count.get()).map(start).collect::<Result<_, _>>().map(Self)
    }

    /// Chooses a new room's thread: the first that is not filled, or else the emptiest. The room
    /// counts for as long as it keeps the result.
    pub fn assign(&self) -> Arc<Handle> {
        let rooms = |thread: &&Arc<Handle>| Arc::strong_count(thread).max(ROOMS_BEFORE_NEXT_THREAD);
        self.0.iter().min_by_key(rooms).unwrap_or(&self.0[0]).clone()
    }
}

#[test]
fn rooms_fill_one_thread_at_a_time_and_then_all_evenly() {
    let threads = Threads::start(NonZeroUsize::new(2).unwrap()).unwrap();
    let mut rooms = Vec::new();
    for expected in [[1000, 0], [1000, 1000], [1500, 1500]] {
        rooms.extend((0..1000).map(|_| threads.assign()));
        assert_eq!([0, 1].map(|at| Arc::strong_count(&threads.0[at]) - 1), expected);
    }
}
