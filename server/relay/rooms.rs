//! All rooms of this process: their locks, timers and wakers, and the memory budget that their
//! logs share. Locks are taken in one order: eviction, the table of rooms, a room.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::{Duration, Instant};

use tokio::sync::{Notify, watch};
use tokio::time::sleep;

use super::bridge::{self, Event, Packet};
use super::policy::Action;
use super::room::{Backlog, Room, Rules};
use super::threads::Threads;
use super::{Close, Frame, LARGEST_FRAME, Member, PeerId, Role};
use crate::cluster::{Bus, Channel, Heard};
use crate::config::Config;
use crate::lock::lock;
use crate::model::{BrowserId, Revocation};
use crate::observe::metrics::METRICS;

/// The pauses in which a new viewer waits to hear of a source on another node: half a second in all.
const SEEK_PAUSES_MS: [u64; 8] = [2, 4, 8, 16, 32, 64, 128, 256];
/// A new source waits this long before it is read, for other nodes' viewers to come and hear it.
const CLAIM_PAUSE: Duration = Duration::from_millis(100);
const FAREWELL_TIMEOUT: Duration = Duration::from_millis(500);
/// What a room may keep in each round of eviction. The first spares viewers that are keeping up.
const EVICTION_ROUNDS: [usize; 2] = [2 * LARGEST_FRAME, 0];

pub struct Relay {
    rooms: Mutex<HashMap<BrowserId, Arc<Slot>>>,
    pub(super) threads: Threads,
    rules: Rules,
    bus: Option<Arc<Bus>>,
    revoked_elsewhere: Notify,
    budget: usize,
    log_bytes: AtomicUsize,
    evicting: Mutex<()>,
    /// Rises with every revocation; see [`Relay::join`].
    revocations: AtomicU64,
    stopping: AtomicBool,
    /// Each socket task holds a receiver, so that shutting down can wait for them all.
    sockets: watch::Sender<()>,
}

pub(super) struct Slot {
    pub browser: BrowserId,
    bridge: Option<bridge::Inbox>,
    inner: Mutex<Inner>,
}

impl Slot {
    fn tell(&self, event: Event) {
        // It fails only once the room has been forgotten.
        self.bridge.as_ref().map(|bridge| bridge.send(Box::new(event)));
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
pub(super) struct Epoch(u64);

pub(super) enum NotJoined {
    /// Something was revoked since the credential was checked, so it must be checked again.
    Stale,
    Refused(Close),
}

impl Relay {
    pub fn start(config: &Config) -> std::io::Result<Arc<Self>> {
        let bus = config.redis.clone().map(Bus::new);
        let (most_viewers, is_clustered) = (config.limits.room_viewers, bus.is_some());
        let relay = Arc::new(Self {
            rooms: Mutex::default(),
            threads: Threads::start(config.relay_threads)?,
            rules: Rules { most_viewers, is_clustered, backlog: Backlog::default() },
            bus: bus.clone(),
            revoked_elsewhere: Notify::new(),
            budget: config.limits.log_budget,
            log_bytes: AtomicUsize::new(0),
            evicting: Mutex::default(),
            revocations: AtomicU64::new(0),
            stopping: AtomicBool::new(false),
            sockets: watch::Sender::new(()),
        });
        METRICS.redis_up.set(if is_clustered { 0 } else { -1 });
        if let Some(bus) = bus {
            let (relay, node) = (relay.clone(), bus.node);
            tokio::spawn(bus.run(move |heard| relay.hear(heard, node)));
        }
        Ok(relay)
    }

    fn hear(&self, heard: Heard, own: u64) {
        let Heard::Messages(bytes) = heard else {
            return self.slots().iter().for_each(|slot| slot.tell(Event::Reconnected));
        };
        for packet in Packet::read_all(bytes) {
            match packet {
                Packet::Revoked => self.revoked_elsewhere.notify_one(),
                Packet::Room { browser, from, note } => {
                    if let Some(slot) = lock(&self.rooms).get(&browser).filter(|_| from != own) {
                        slot.tell(Event::Heard(from, note));
                    }
                }
            }
        }
    }

    /// `None` outside a cluster.
    pub fn reaches_cluster(&self) -> Option<bool> {
        self.bus.as_ref().map(|bus| bus.is_up())
    }

    /// The number of rooms, and the bytes in their logs.
    pub fn usage(&self) -> (usize, usize) {
        (lock(&self.rooms).len(), self.log_bytes.load(Relaxed))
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
        let slot = rooms.entry(browser.clone()).or_insert_with(|| self.open(browser)).clone();
        let joined = self.update(&slot, |inner, now| inner.room.join(member, welcome, now));
        let peer = joined.map_err(NotJoined::Refused)?;
        Ok(Seat { relay: self.clone(), slot, peer })
    }

    fn open(self: &Arc<Self>, browser: &BrowserId) -> Arc<Slot> {
        // A peer keeps its number on other nodes, so each node counts from a place of its own.
        let last_peer = if self.bus.is_some() { rand::random::<u32>() / 2 } else { 0 };
        let inner = Inner {
            room: Room::new(self.rules.clone(), last_peer),
            wakers: BTreeMap::new(),
            timer: None,
        };
        let (bridge, events) = self.bus.as_ref().map(|_| bridge::inbox()).unzip();
        let slot = Arc::new(Slot { browser: browser.clone(), bridge, inner: Mutex::new(inner) });
        if let Some((bus, events)) = self.bus.clone().zip(events) {
            bus.set_subscribed(Channel::Room(browser.0.clone()), true);
            self.threads.of(browser).spawn(bridge::run(self.clone(), slot.clone(), bus, events));
        }
        slot
    }

    /// Seats another node's viewer.
    pub(super) fn admit(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        peer: PeerId,
        member: Member,
    ) -> Result<Seat, Close> {
        self.change(slot, |room, now| room.admit(peer, member, now))?;
        Ok(Seat { relay: self.clone(), slot: slot.clone(), peer })
    }

    /// Acts on revocations that this node has just written to the database, and tells the others.
    pub fn revoke(self: &Arc<Self>, revocations: &[Revocation]) {
        revocations.iter().for_each(|revocation| self.enforce(revocation));
        if let Some(bus) = self.bus.as_ref().filter(|_| !revocations.is_empty()) {
            Packet::Revoked.publish(bus, Channel::Everyone);
        }
    }

    pub fn enforce(self: &Arc<Self>, Revocation { browser, credential }: &Revocation) {
        self.revocations.fetch_add(1, SeqCst);
        let Some(slot) = lock(&self.rooms).get(browser).cloned() else { return };
        let matches =
            |member: &Member| credential.as_ref().is_none_or(|one| *one == member.credential);
        self.change(&slot, |room, now| room.close_where(matches, Close::Revoked, now));
    }

    pub async fn revoked_elsewhere(&self) {
        self.revoked_elsewhere.notified().await;
    }

    /// Tells every socket to come back later, and waits until all have closed.
    pub async fn shut_down(self: &Arc<Self>) {
        self.stopping.store(true, SeqCst);
        for slot in self.slots() {
            self.change(&slot, |room, now| room.close_where(|_| true, Close::Restarting, now));
        }
        self.sockets.closed().await;
        if let Some(bus) = &self.bus {
            bus.flush(FAREWELL_TIMEOUT).await;
        }
    }

    fn slots(&self) -> Vec<Arc<Slot>> {
        lock(&self.rooms).values().cloned().collect()
    }

    pub(super) fn change<T>(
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
        inner.room.take_upward().for_each(|upward| slot.tell(Event::Room(upward)));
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

    pub(super) fn forget_if_vacant(&self, browser: &BrowserId) {
        let mut rooms = lock(&self.rooms);
        if rooms.get(browser).is_some_and(|slot| lock(&slot.inner).room.is_vacant())
            && let Some((slot, bus)) = rooms.remove(browser).zip(self.bus.as_ref())
        {
            bus.set_subscribed(Channel::Room(browser.0.clone()), false);
            slot.tell(Event::Forgotten);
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
    pub fn browser(&self) -> &BrowserId {
        &self.slot.browser
    }

    /// In a cluster, gives the room's other nodes a moment to answer before the socket is read.
    pub async fn meet_cluster(&self, role: Role) {
        let Self { relay, slot, peer } = self;
        let Some(is_reachable) = relay.reaches_cluster() else { return };
        if role == Role::Source {
            return sleep(CLAIM_PAUSE).await;
        }
        for pause in SEEK_PAUSES_MS {
            if !is_reachable || relay.change(slot, |room, _| room.has_source()) {
                break;
            }
            sleep(Duration::from_millis(pause)).await;
        }
        relay.change(slot, |room, _| room.confirm_absence(*peer));
    }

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
