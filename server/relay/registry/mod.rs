//! All rooms of this process: their locks, timers and wakers, and the memory budget that their
//! logs share. Locks are taken in one order: eviction, the table of rooms, a room.

mod threads;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use self::threads::Threads;
use super::protocol::policy::Action;
use super::protocol::{Close, Frame, LARGEST_FRAME, Member, PeerId};
use super::room::{Room, Rules, Upward};
use crate::config::Config;
use crate::domain::{BrowserId, Revocation};
use crate::util::lock;

/// What a room may keep in each round of eviction. The first spares viewers that are keeping up.
const EVICTION_ROUNDS: [usize; 2] = [2 * LARGEST_FRAME, 0];

pub struct Registry {
    rooms: Mutex<HashMap<BrowserId, Arc<Slot>>>,
    pub threads: Threads,
    rules: Rules,
    /// The bytes that all catch-up logs together may hold.
    budget: usize,
    log_bytes: AtomicUsize,
    evicting: Mutex<()>,
    /// Rises with every revocation; see [`Registry::join`].
    revocations: AtomicU64,
    stopping: AtomicBool,
}

/// Takes a room's events for the cluster. It is called under the room's or the table's lock.
pub type RoomListener = Box<dyn Fn(Upward) + Send + Sync>;

pub struct Slot {
    pub browser: BrowserId,
    /// Unset outside a cluster.
    listener: OnceLock<RoomListener>,
    inner: Mutex<Inner>,
}

impl Slot {
    pub fn set_listener(&self, listener: RoomListener) {
        self.listener.get_or_init(|| listener);
    }

    fn emit(&self, event: Upward) {
        if let Some(listener) = self.listener.get() {
            listener(event);
        }
    }
}

struct Inner {
    room: Room,
    wakers: BTreeMap<PeerId, Waker>,
    /// When the earliest timer task for this room fires.
    timer: Option<Instant>,
}

/// The number of revocations when a credential was checked.
#[derive(Clone, Copy, PartialEq)]
pub struct Epoch(u64);

pub enum NotJoined {
    /// Something was revoked since the credential was checked, so it must be checked again.
    Stale,
    Refused(Close),
}

impl Registry {
    pub fn start(config: &Config) -> std::io::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            rooms: Mutex::default(),
            threads: Threads::start(config.relay_threads)?,
            rules: Rules::new(config.limits.room_viewers, config.redis.is_some()),
            budget: config.limits.log_budget,
            log_bytes: AtomicUsize::new(0),
            evicting: Mutex::default(),
            revocations: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
        }))
    }

    /// The number of rooms, and the bytes in their logs.
    pub fn usage(&self) -> (usize, usize) {
        (lock(&self.rooms).len(), self.log_bytes.load(Relaxed))
    }

    pub fn revocation_count(&self) -> Epoch {
        Epoch(self.revocations.load(SeqCst))
    }

    pub fn is_full(&self, browser: &BrowserId) -> bool {
        lock(&self.rooms).get(browser).is_some_and(|slot| lock(&slot.inner).room.is_full())
    }

    /// Seats a member whose credential was found valid after `checked` was read.
    ///
    /// A revocation changes the database, then the epoch, then the room. So either it finds this
    /// member seated, or the epoch has moved and the caller looks at the database again.
    pub fn join(
        self: &Arc<Self>,
        browser: &BrowserId,
        member: Member,
        welcome: impl FnOnce(PeerId) -> Frame,
        checked: Epoch,
        on_new_room: impl FnOnce(&Arc<Slot>),
    ) -> Result<Seat, NotJoined> {
        let mut rooms = lock(&self.rooms);
        if self.stopping.load(SeqCst) {
            return Err(NotJoined::Refused(Close::Restarting));
        }
        if checked != self.revocation_count() {
            return Err(NotJoined::Stale);
        }
        let slot = rooms
            .entry(browser.clone())
            .or_insert_with(|| {
                let slot = self.new_room(browser);
                on_new_room(&slot);
                slot
            })
            .clone();
        let joined = self.update(&slot, |inner, now| inner.room.join(member, welcome, now));
        let peer = joined.map_err(NotJoined::Refused)?;
        Ok(Seat { registry: self.clone(), slot, peer })
    }

    fn new_room(&self, browser: &BrowserId) -> Arc<Slot> {
        // A peer keeps its number on other nodes, so each node counts from a place of its own.
        let last_peer = if self.rules.is_clustered { rand::random::<u32>() / 2 } else { 0 };
        let inner = Inner {
            room: Room::new(self.rules.clone(), last_peer),
            wakers: BTreeMap::new(),
            timer: None,
        };
        let (browser, listener) = (browser.clone(), OnceLock::new());
        Arc::new(Slot { browser, listener, inner: Mutex::new(inner) })
    }

    /// Seats another node's viewer.
    pub fn admit(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        peer: PeerId,
        member: Member,
    ) -> Result<Seat, Close> {
        self.change(slot, |room, now| room.admit(peer, member, now))?;
        Ok(Seat { registry: self.clone(), slot: slot.clone(), peer })
    }

    pub fn enforce(self: &Arc<Self>, Revocation { browser, credential, .. }: &Revocation) {
        self.revocations.fetch_add(1, SeqCst);
        let Some(slot) = lock(&self.rooms).get(browser).cloned() else { return };
        let matches =
            |member: &Member| credential.as_ref().is_none_or(|one| *one == member.credential);
        self.change(&slot, |room, now| room.close_where(matches, Close::Revoked, now));
    }

    /// Tells every peer to come back later, and refuses new ones.
    pub fn close_all(self: &Arc<Self>) {
        self.stopping.store(true, SeqCst);
        for slot in self.slots() {
            self.change(&slot, |room, now| room.close_where(|_| true, Close::Restarting, now));
        }
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        lock(&self.rooms).values().cloned().collect()
    }

    pub fn change<T>(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        change: impl FnOnce(&mut Room, Instant) -> T,
    ) -> T {
        self.update(slot, |inner, now| change(&mut inner.room, now))
    }

    /// Changes a room, then carries out what follows from that.
    fn update<T>(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        change: impl FnOnce(&mut Inner, Instant) -> T,
    ) -> T {
        let inner = &mut *lock(&slot.inner);
        let now = Instant::now();
        let before = inner.room.log_bytes();
        let result = change(inner, now);
        for peer in inner.room.settle(now) {
            inner.wakers.get(&peer).into_iter().for_each(Waker::wake_by_ref);
        }
        inner.room.take_upward().for_each(|upward| slot.emit(upward));
        let growth = inner.room.log_bytes().wrapping_sub(before);
        if growth != 0 {
            // Atomic addition wraps, so this also subtracts.
            self.log_bytes.fetch_add(growth, Relaxed);
        }
        if let Some(at) = inner.room.deadline().filter(|at| inner.timer.is_none_or(|set| *at < set))
        {
            inner.timer = Some(at);
            tokio::spawn(self.clone().wake_at(slot.clone(), at));
        }
        result
    }

    async fn wake_at(self: Arc<Self>, slot: Arc<Slot>, at: Instant) {
        tokio::time::sleep_until(at.into()).await;
        self.update(&slot, |inner, _| inner.timer.take_if(|set| *set == at));
        self.forget_if_vacant(&slot.browser);
    }

    pub fn forget_if_vacant(&self, browser: &BrowserId) {
        let mut rooms = lock(&self.rooms);
        if rooms.get(browser).is_some_and(|slot| lock(&slot.inner).room.is_vacant())
            && let Some(slot) = rooms.remove(browser)
        {
            slot.emit(Upward::RoomRemoved);
        }
    }

    /// Evicts the largest logs first, to an eighth under the budget so that it is needed rarely.
    fn keep_to_budget(self: &Arc<Self>) {
        let exceeds = |limit| self.log_bytes.load(Relaxed) > limit;
        if !exceeds(self.budget) {
            return;
        }
        let _alone = lock(&self.evicting);
        if !exceeds(self.budget) {
            return;
        }
        let mut slots = self.slots();
        for keep in EVICTION_ROUNDS {
            slots.sort_by_cached_key(|slot| Reverse(lock(&slot.inner).room.log_bytes()));
            for slot in slots.iter().take_while(|_| exceeds(self.budget - self.budget / 8)) {
                self.update(slot, |inner, _| inner.room.shed(keep));
            }
            if !exceeds(self.budget) {
                return;
            }
        }
    }
}

/// A socket's place in a room. Dropping it leaves the room.
pub struct Seat {
    registry: Arc<Registry>,
    slot: Arc<Slot>,
    pub peer: PeerId,
}

impl Seat {
    pub fn browser(&self) -> &BrowserId {
        &self.slot.browser
    }

    pub fn with_room<T>(&self, change: impl FnOnce(&mut Room) -> T) -> T {
        self.registry.change(&self.slot, |room, _| change(room))
    }

    /// Applies a batch of actions under one lock.
    pub fn apply(&self, actions: impl Iterator<Item = Action>) {
        self.registry.update(&self.slot, |inner, now| {
            actions.for_each(|action| inner.room.apply(self.peer, action, now));
        });
        self.registry.keep_to_budget();
    }

    /// See [`Room::drain`]. `waker` is woken when there is more, or the peer is put out.
    pub fn drain(
        &self,
        waker: &Waker,
        out: &mut VecDeque<Frame>,
        limit: usize,
    ) -> Result<(), Close> {
        self.registry.update(&self.slot, |inner, now| {
            inner.wakers.entry(self.peer).or_insert_with(|| waker.clone()).clone_from(waker);
            inner.room.drain(self.peer, out, limit, now)
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.registry.update(&self.slot, |inner, now| {
            inner.wakers.remove(&self.peer);
            inner.room.leave(self.peer, now);
        });
        self.registry.forget_if_vacant(&self.slot.browser);
    }
}
