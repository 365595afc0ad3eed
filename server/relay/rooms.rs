//! All rooms of this process: their locks, timers and wakers, and the memory budget that their
//! logs share. Locks are taken in one order: eviction, the table of rooms, a room.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Instant;

use tokio::sync::watch;

use super::policy::Action;
use super::room::Room;
use super::{Close, Frame, LARGEST_FRAME, Member, PeerId};
use crate::model::{BrowserId, GrantId};

/// What a room may keep in each round of eviction. The first spares viewers that are keeping up.
const EVICTION_ROUNDS: [usize; 2] = [2 * LARGEST_FRAME, 0];

pub struct Relay {
    rooms: Mutex<HashMap<BrowserId, Arc<Slot>>>,
    budget: usize,
    log_bytes: AtomicUsize,
    evicting: Mutex<()>,
    /// Rises with every revocation; see [`Relay::join`].
    revocations: AtomicU64,
    stopping: AtomicBool,
    /// Each socket task holds a receiver, so that shutting down can wait for them all.
    sockets: watch::Sender<()>,
}

struct Slot {
    browser: BrowserId,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    room: Room,
    wakers: HashMap<PeerId, Waker>,
    /// When the earliest timer task for this room fires.
    timer: Option<Instant>,
}

/// The number of revocations when a credential was checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Epoch(u64);

pub(super) enum NotJoined {
    /// Something was revoked since the credential was checked, so it must be checked again.
    Stale,
    Refused(Close),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Relay {
    pub fn new(budget: usize) -> Arc<Self> {
        Arc::new(Self {
            rooms: Mutex::default(),
            budget,
            log_bytes: AtomicUsize::new(0),
            evicting: Mutex::default(),
            revocations: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
            sockets: watch::Sender::new(()),
        })
    }

    pub(super) fn epoch(&self) -> Epoch {
        Epoch(self.revocations.load(SeqCst))
    }

    /// Shutting down waits until the returned value is dropped.
    pub(super) fn track_socket(&self) -> watch::Receiver<()> {
        self.sockets.subscribe()
    }

    pub(super) fn is_full(&self, browser: &BrowserId) -> bool {
        lock(&self.rooms).get(browser).is_some_and(|slot| lock(&slot.inner).room.is_full())
    }

    /// Seats a member whose credential was found valid after `checked` was read.
    ///
    /// A revocation changes the database, then the epoch, then the room. So either it finds this
    /// member seated, or the epoch has moved and the caller looks at the database again.
    pub(super) fn join(
        self: &Arc<Self>,
        browser: &BrowserId,
        member: Member,
        welcome: impl FnOnce(PeerId) -> Frame,
        checked: Epoch,
    ) -> Result<Seat, NotJoined> {
        let mut rooms = lock(&self.rooms);
        if self.stopping.load(SeqCst) {
            return Err(NotJoined::Refused(Close::Restarting));
        }
        if checked != self.epoch() {
            return Err(NotJoined::Stale);
        }
        let new_slot = || Arc::new(Slot { browser: browser.clone(), inner: Mutex::default() });
        let slot = rooms.entry(browser.clone()).or_insert_with(new_slot).clone();
        let joined = self.update(&slot, |inner, now| inner.room.join(member, welcome, now));
        let peer = joined.map_err(NotJoined::Refused)?;
        Ok(Seat { relay: self.clone(), slot, peer })
    }

    /// Closes the sockets whose grant `matches` (`None` is the device key). Call it once the
    /// database has been changed.
    pub fn revoke(
        self: &Arc<Self>,
        browser: &BrowserId,
        matches: impl Fn(Option<&GrantId>) -> bool,
    ) {
        self.revocations.fetch_add(1, SeqCst);
        let Some(slot) = lock(&self.rooms).get(browser).cloned() else { return };
        self.update(&slot, |inner, now| {
            inner.room.close_where(|member| matches(member.grant.as_ref()), Close::Revoked, now);
        });
    }

    /// Tells every socket to come back later, and waits until all have closed.
    pub async fn shut_down(self: &Arc<Self>) {
        self.stopping.store(true, SeqCst);
        for slot in self.slots() {
            self.update(&slot, |inner, now| {
                inner.room.close_where(|_| true, Close::Restarting, now)
            });
        }
        self.sockets.closed().await;
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        lock(&self.rooms).values().cloned().collect()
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

    fn forget_if_vacant(&self, browser: &BrowserId) {
        let mut rooms = lock(&self.rooms);
        if rooms.get(browser).is_some_and(|slot| lock(&slot.inner).room.is_vacant()) {
            rooms.remove(browser);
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
pub(super) struct Seat {
    relay: Arc<Relay>,
    slot: Arc<Slot>,
    pub peer: PeerId,
}

impl Seat {
    /// Applies a batch of actions under one lock.
    pub fn apply(&self, actions: impl Iterator<Item = Action>) {
        self.relay.update(&self.slot, |inner, now| {
            actions.for_each(|action| inner.room.apply(self.peer, action, now));
        });
        self.relay.keep_to_budget();
    }

    /// See [`Room::drain`]. `waker` is woken when there is more, or the peer is put out.
    pub fn drain(
        &self,
        waker: &Waker,
        out: &mut VecDeque<Frame>,
        limit: usize,
    ) -> Result<(), Close> {
        self.relay.update(&self.slot, |inner, now| {
            inner.wakers.entry(self.peer).or_insert_with(|| waker.clone()).clone_from(waker);
            inner.room.drain(self.peer, out, limit, now)
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.relay.update(&self.slot, |inner, now| {
            inner.wakers.remove(&self.peer);
            inner.room.leave(self.peer, now);
        });
        self.relay.forget_if_vacant(&self.slot.browser);
    }
}
