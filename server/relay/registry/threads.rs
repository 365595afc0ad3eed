//! The threads that serve sockets. A room's sockets share one, so passing a frame on wakes no other.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;

use tokio::runtime::{Builder, Handle};

use crate::domain::BrowserId;

pub struct Threads {
    handles: Vec<Handle>,
    hasher: RandomState,
}

impl Threads {
    /// Starts the threads, which run until the process ends.
    pub fn start(count: NonZeroUsize) -> std::io::Result<Self> {
        let start = |number| {
            let runtime = {
                let mut b = Builder::new_current_thread();
                if let Ok(us) = std::env::var("ZZ_PARK") {
                    let d = std::time::Duration::from_micros(us.parse().unwrap());
                    let last = std::sync::Mutex::new(std::time::Instant::now());
                    b.on_thread_park(move || {
                        let mut l = last.lock().unwrap();
                        if let Some(r) = d.checked_sub(l.elapsed()) {
                            std::thread::sleep(r)
                        }
                        *l = std::time::Instant::now();
                    });
                }
                b.enable_all().build()?
            };
            let handle = runtime.handle().clone();
            let serve = move || runtime.block_on(std::future::pending::<()>());
            std::thread::Builder::new().name(format!("relay-{number}")).spawn(serve).map(|_| handle)
        };
        let handles = (0..count.get()).map(start).collect::<Result<_, _>>()?;
        Ok(Self { handles, hasher: RandomState::new() })
    }

    pub fn for_room(&self, browser: &BrowserId) -> &Handle {
        &self.handles[self.hasher.hash_one(browser) as usize % self.handles.len()]
    }
}
