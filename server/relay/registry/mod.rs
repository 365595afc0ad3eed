//! All rooms of this process: their locks, timers and wakers, and the memory budget that their logs
//! share. Locks are taken in one order: `shrinking`, the table of rooms, a room.

mod threads;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use self::threads::Threads;
use super::protocol::{Action, CloseReason, Frame, MAX_FRAME_BYTES, Member, PeerId};
use super::room::{ClusterEvent, Room, RoomSettings};
use crate::config::Config;
use crate::domain::{BrowserId, Revocation};
use crate::util::lock;

/// What a room may keep in each round of shrinking. The first spares viewers that are keeping up.
const SHRINK_ROUNDS: [usize; 2] = [2 * MAX_FRAME_BYTES, 0];

pub struct Registry {
    rooms: Mutex<HashMap<BrowserId, Arc<SharedRoom>>>,
    pub threads: Threads,
    settings: RoomSettings,
    /// The bytes that all catch-up logs together may hold.
    budget: usize,
    log_bytes: AtomicUsize,
    shrinking: Mutex<()>,
    /// Rises with every revocation; see [`Registry::join`].
    revocations: AtomicU64,
    stopping: AtomicBool,
}

/// Takes a room's events for the cluster. It is called under the room's or the table's lock.
pub type RoomListener = Box<dyn Fn(ClusterEvent) + Send + Sync>;

/// A room behind its lock.
pub struct SharedRoom {
    pub browser: BrowserId,
    /// Unset outside a cluster.
    pub listener: OnceLock<RoomListener>,
    state: Mutex<RoomState>,
}

impl SharedRoom {
    fn emit(&self, event: ClusterEvent) {
        if let Some(listener) = self.listener.get() {
            listener(event);
        }
    }
}

struct RoomState {
    room: Room,
    wakers: BTreeMap<PeerId, Waker>,
    /// When the earliest timer task for this room fires.
    timer: Option<Instant>,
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
    pub fn start(config: &Config) -> std::io::Result<Arc<Self>> {
        let (max_viewers, is_clustered) = (config.limits.room_viewers, config.redis.is_some());
        Ok(Arc::new(Self {
            rooms: Mutex::default(),
            threads: Threads::start(config.relay_threads)?,
            settings: RoomSettings { max_viewers, is_clustered, ..RoomSettings::default() },
            budget: config.limits.log_budget,
            log_bytes: AtomicUsize::new(0),
            shrinking: Mutex::default(),
            revocations: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
        }))
    }

    /// The number of rooms, and the bytes in their logs.
    pub fn usage(&self) -> (usize, usize) {
        (lock(&self.rooms).len(), self.log_bytes.load(Relaxed))
    }

    pub fn revocation_count(&self) -> RevocationCount {
        RevocationCount(self.revocations.load(SeqCst))
    }

    pub fn is_full(&self, browser: &BrowserId) -> bool {
        lock(&self.rooms).get(browser).is_some_and(|shared| lock(&shared.state).room.is_full())
    }

    /// Adds a member whose credential was found valid after `checked` was read.
    ///
    /// A revocation changes the database, then the count, then the room. So either it finds this
    /// member in the room, or the count has moved and the caller reads the database again.
    pub fn join(
        self: &Arc<Self>,
        browser: &BrowserId,
        member: Member,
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
        let new_room = || self.new_room(browser, on_new_room);
        let shared = rooms.entry(browser.clone()).or_insert_with(new_room).clone();
        let joined = self.update(&shared, |state, now| state.room.join(member, welcome, now));
        let peer = joined.map_err(JoinError::Refused)?;
        Ok(PeerHandle { registry: self.clone(), shared, peer })
    }

    fn new_room(
        &self,
        browser: &BrowserId,
        setup: impl FnOnce(&Arc<SharedRoom>),
    ) -> Arc<SharedRoom> {
        // A peer keeps its number on other nodes, so each node counts from a place of its own.
        let last_peer = if self.settings.is_clustered { rand::random::<u32>() / 2 } else { 0 };
        let room = Room::new(self.settings.clone(), last_peer);
        let state = Mutex::new(RoomState { room, wakers: BTreeMap::new(), timer: None });
        let shared =
            Arc::new(SharedRoom { browser: browser.clone(), listener: OnceLock::new(), state });
        setup(&shared);
        shared
    }

    /// Adds another node's viewer to a room.
    pub fn admit(
        self: &Arc<Self>,
        shared: &Arc<SharedRoom>,
        peer: PeerId,
        member: Member,
    ) -> Result<PeerHandle, CloseReason> {
        self.change(shared, |room, now| room.admit(peer, member, now))?;
        Ok(PeerHandle { registry: self.clone(), shared: shared.clone(), peer })
    }

    /// Evicts the peers that a revocation names.
    pub fn apply_revocation(self: &Arc<Self>, Revocation { browser, credential, .. }: &Revocation) {
        self.revocations.fetch_add(1, SeqCst);
        let Some(shared) = lock(&self.rooms).get(browser).cloned() else { return };
        let matches =
            |member: &Member| credential.as_ref().is_none_or(|one| *one == member.credential);
        self.change(&shared, |room, now| room.close_where(matches, CloseReason::Revoked, now));
    }

    /// Tells every peer to come back later, and refuses new ones.
    pub fn close_all(self: &Arc<Self>) {
        self.stopping.store(true, SeqCst);
        for shared in self.all_rooms() {
            self.change(&shared, |room, now| {
                room.close_where(|_| true, CloseReason::Restarting, now)
            });
        }
    }

    fn all_rooms(&self) -> Vec<Arc<SharedRoom>> {
        lock(&self.rooms).values().cloned().collect()
    }

    pub fn change<T>(
        self: &Arc<Self>,
        shared: &Arc<SharedRoom>,
        change: impl FnOnce(&mut Room, Instant) -> T,
    ) -> T {
        self.update(shared, |state, now| change(&mut state.room, now))
    }

    /// Changes a room, then wakes its peers, tells the cluster, and updates its memory and timer.
    fn update<T>(
        self: &Arc<Self>,
        shared: &Arc<SharedRoom>,
        change: impl FnOnce(&mut RoomState, Instant) -> T,
    ) -> T {
        let state = &mut *lock(&shared.state);
        let now = Instant::now();
        let before = state.room.log_bytes();
        let result = change(state, now);
        for peer in state.room.run_due(now) {
            state.wakers.get(&peer).into_iter().for_each(Waker::wake_by_ref);
        }
        state.room.take_cluster_events().for_each(|event| shared.emit(event));
        let growth = state.room.log_bytes().wrapping_sub(before);
        if growth != 0 {
            // Atomic addition wraps, so this also subtracts.
            self.log_bytes.fetch_add(growth, Relaxed);
        }
        if let Some(at) = state.room.deadline().filter(|at| state.timer.is_none_or(|set| *at < set))
        {
            state.timer = Some(at);
            tokio::spawn(self.clone().wake_at(shared.clone(), at));
        }
        result
    }

    async fn wake_at(self: Arc<Self>, shared: Arc<SharedRoom>, at: Instant) {
        tokio::time::sleep_until(at.into()).await;
        self.update(&shared, |state, _| state.timer.take_if(|set| *set == at));
        self.remove_if_empty(&shared.browser);
    }

    pub fn remove_if_empty(&self, browser: &BrowserId) {
        let mut rooms = lock(&self.rooms);
        if rooms.get(browser).is_some_and(|shared| lock(&shared.state).room.is_empty())
            && let Some(shared) = rooms.remove(browser)
        {
            shared.emit(ClusterEvent::RoomRemoved);
        }
    }

    /// Shrinks the largest logs first, to an eighth under the budget so that it is needed rarely.
    fn enforce_log_budget(self: &Arc<Self>) {
        let exceeds = |limit| self.log_bytes.load(Relaxed) > limit;
        if !exceeds(self.budget) {
            return;
        }
        let _guard = lock(&self.shrinking);
        if !exceeds(self.budget) {
            return;
        }
        let mut rooms = self.all_rooms();
        for keep in SHRINK_ROUNDS {
            rooms.sort_by_cached_key(|shared| Reverse(lock(&shared.state).room.log_bytes()));
            for shared in rooms.iter().take_while(|_| exceeds(self.budget - self.budget / 8)) {
                self.update(shared, |state, _| state.room.shrink_logs(keep));
            }
            if !exceeds(self.budget) {
                return;
            }
        }
    }
}

/// A peer's membership of a room. Dropping it leaves the room.
pub struct PeerHandle {
    registry: Arc<Registry>,
    shared: Arc<SharedRoom>,
    pub peer: PeerId,
}

impl PeerHandle {
    pub fn browser(&self) -> &BrowserId {
        &self.shared.browser
    }

    pub fn with_room<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        self.registry.change(&self.shared, |room, _| change(room))
    }

    /// Applies a batch of actions under one lock.
    pub fn apply(&self, actions: impl Iterator<Item = Action>) {
        self.registry.update(&self.shared, |state, now| {
            actions.for_each(|action| state.room.apply(self.peer, action, now));
        });
        self.registry.enforce_log_budget();
    }

    /// See [`Room::drain`]. `waker` is woken when there is more, or the peer is evicted.
    pub fn drain(
        &self,
        waker: &Waker,
        out: &mut VecDeque<Frame>,
        limit: usize,
    ) -> Result<(), CloseReason> {
        self.registry.update(&self.shared, |state, now| {
            state.wakers.entry(self.peer).or_insert_with(|| waker.clone()).clone_from(waker);
            state.room.drain(self.peer, out, limit, now)
        })
    }
}

impl Drop for PeerHandle {
    fn drop(&mut self) {
        self.registry.update(&self.shared, |state, now| {
            state.wakers.remove(&self.peer);
            state.room.leave(self.peer, now);
        });
        self.registry.remove_if_empty(&self.shared.browser);
    }
}
