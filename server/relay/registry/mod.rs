//! The table of this process's rooms, and the memory that their logs share. Locks are taken
//! in one order: `shrinking`, the table, a room.

mod outputs;
pub mod pacing;
mod shared_room;
mod threads;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

pub use self::shared_room::{PeerHandle, SharedRoom};
use self::threads::Threads;
use super::protocol::{CloseReason, Frame, MAX_FRAME_BYTES, Member, PeerId, Presence};
use super::room::{ClusterEvent, Room, RoomSettings};
use crate::config::Config;
use crate::domain::{BrowserId, Revocation};
use crate::memory::{Budget, Holders};
use crate::util::lock;

/// The bytes that a log keeps in each round of shrinking. The first spares viewers that keep up.
const SHRINK_ROUNDS: [usize; 2] = [2 * MAX_FRAME_BYTES, 0];

pub struct Registry {
    rooms: Mutex<HashMap<BrowserId, Arc<SharedRoom>>>,
    threads: Threads,
    settings: RoomSettings,
    /// The bytes that all catch-up logs together may hold, if `memory` has them free.
    log_budget: usize,
    pub memory: Arc<Budget>,
    shrinking: Mutex<()>,
    /// Rises with every revocation; see [`Registry::join`].
    revocations: AtomicU64,
    stopping: AtomicBool,
}

/// The number of revocations when a credential was checked.
#[derive(Clone, Copy, PartialEq)]
pub struct RevocationCount(u64);

pub enum JoinError {
    /// Something was revoked since the credential was checked, so it must be checked again.
    Stale,
    Refused(CloseReason),
}

impl Registry {
    pub fn start(config: &Config, memory: Arc<Budget>) -> std::io::Result<Arc<Self>> {
        let (max_viewers, is_clustered) = (config.limits.room_viewers, config.redis.is_some());
        let registry = Arc::new(Self {
            rooms: Mutex::default(),
            threads: Threads::start(config.relay_threads)?,
            settings: RoomSettings { max_viewers, is_clustered, ..RoomSettings::default() },
            log_budget: config.limits.log_budget,
            memory,
            shrinking: Mutex::default(),
            revocations: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
        });
        tokio::spawn(registry.clone().give_way_to_leases());
        Ok(registry)
    }

    async fn give_way_to_leases(self: Arc<Self>) {
        loop {
            self.memory.overfull.notified().await;
            self.enforce_log_budget();
        }
    }

    /// The number of rooms, and the bytes in their logs.
    pub fn usage(&self) -> (usize, usize) {
        (lock(&self.rooms).len(), self.memory.cached.load(Relaxed))
    }

    pub fn revocation_count(&self) -> RevocationCount {
        RevocationCount(self.revocations.load(SeqCst))
    }

    pub fn is_full(&self, browser: &BrowserId) -> bool {
        lock(&self.rooms).get(browser).is_some_and(|shared| shared.read(Room::is_full))
    }

    /// Those of `browsers` whose source is connected to this node.
    pub fn find_online(&self, browsers: &[BrowserId]) -> HashMap<BrowserId, Presence> {
        let rooms = lock(&self.rooms);
        let find = |id: &BrowserId| Some((id.clone(), rooms.get(id)?.read(Room::presence)?));
        browsers.iter().filter_map(find).collect()
    }

    /// Adds a member whose credential was found valid after `checked` was read.
    ///
    /// A revocation changes the database, then the count, then the room. So either it finds this
    /// member in the room, or the count has moved and the caller reads the database again.
    pub fn join(
        self: &Arc<Self>,
        browser: &BrowserId,
        (member, holders): (Member, Holders),
        welcome: impl FnOnce(PeerId) -> Frame,
        checked: RevocationCount,
        on_new_room: impl FnOnce(&Arc<SharedRoom>),
    ) -> Result<PeerHandle, JoinError> {
        let mut rooms = lock(&self.rooms);
        if self.stopping.load(SeqCst) {
            return Err(JoinError::Refused(CloseReason::Restarting));
        }
        if checked != self.revocation_count() {
            return Err(JoinError::Stale);
        }
        let shared = rooms.entry(browser.clone()).or_insert_with(|| {
            let shared = SharedRoom::new(self.clone(), browser.clone(), holders);
            on_new_room(&shared);
            shared
        });
        shared.add_peer(|room, now| room.join(member, welcome, now)).map_err(JoinError::Refused)
    }

    /// Evicts the peers that a revocation names.
    pub fn apply_revocation(&self, Revocation { browser, credential, .. }: &Revocation) {
        self.revocations.fetch_add(1, SeqCst);
        let Some(shared) = lock(&self.rooms).get(browser).cloned() else { return };
        let matches =
            |member: &Member| credential.as_ref().is_none_or(|one| *one == member.credential);
        shared.change(|room, now| room.close_where(matches, CloseReason::Revoked, now));
    }

    /// Tells every peer to come back later, and refuses new ones.
    pub fn close_all(&self) {
        self.stopping.store(true, SeqCst);
        for shared in self.all_rooms() {
            shared.change(|room, now| room.close_where(|_| true, CloseReason::Restarting, now));
        }
    }

    fn all_rooms(&self) -> Vec<Arc<SharedRoom>> {
        lock(&self.rooms).values().cloned().collect()
    }

    pub fn remove_if_empty(&self, browser: &BrowserId) {
        let mut rooms = lock(&self.rooms);
        if rooms.get(browser).is_some_and(|shared| shared.read(Room::is_empty))
            && let Some(shared) = rooms.remove(browser)
        {
            shared.emit(ClusterEvent::RoomRemoved);
        }
    }

    /// Shrinks the largest logs first, to an eighth under the budget so that it is needed rarely.
    fn enforce_log_budget(&self) {
        let budget = self.log_budget.min(self.memory.cache_limit());
        let exceeds = |limit| self.memory.cached.load(Relaxed) > limit;
        if !exceeds(budget) {
            return;
        }
        let _guard = lock(&self.shrinking);
        if !exceeds(budget) {
            return;
        }
        let mut rooms = self.all_rooms();
        for keep in SHRINK_ROUNDS {
            rooms.sort_by_cached_key(|shared| Reverse(shared.read(Room::log_bytes)));
            for shared in rooms.iter().take_while(|_| exceeds(budget - budget / 8)) {
                shared.change(|room, _| room.shrink_logs(keep));
            }
            if !exceeds(budget) {
                return;
            }
        }
    }
}
