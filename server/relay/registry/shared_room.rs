//! A room behind its lock, with the timer and the wakers that act on what the room decides.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;

use super::Registry;
use crate::domain::BrowserId;
use crate::relay::protocol::{Action, CloseReason, Frame, PeerId};
use crate::relay::room::{ClusterEvent, Room};
use crate::util::lock;

pub struct SharedRoom {
    pub browser: BrowserId,
    /// Takes the room's events, in a cluster. It is called under the room's or the table's lock.
    pub listener: OnceLock<Box<dyn Fn(ClusterEvent) + Send + Sync>>,
    pub registry: Arc<Registry>,
    state: Mutex<RoomState>,
}

struct RoomState {
    room: Room,
    wakers: BTreeMap<PeerId, Waker>,
    /// When the earliest timer task for this room fires.
    timer: Option<Instant>,
}

impl SharedRoom {
    pub(super) fn new(registry: Arc<Registry>, browser: BrowserId) -> Arc<Self> {
        // A peer keeps its number on other nodes, so each node counts from a place of its own.
        let last_peer = if registry.settings.is_clustered { rand::random::<u32>() / 2 } else { 0 };
        let room = Room::new(registry.settings.clone(), last_peer);
        let state = Mutex::new(RoomState { room, wakers: BTreeMap::new(), timer: None });
        Arc::new(Self { browser, listener: OnceLock::new(), registry, state })
    }

    /// Adds a peer with `add`, and returns the handle that keeps it in the room.
    pub fn add_peer(
        self: &Arc<Self>,
        add: impl FnOnce(&mut Room, Instant) -> Result<PeerId, CloseReason>,
    ) -> Result<PeerHandle, CloseReason> {
        self.change(add).map(|peer| PeerHandle { room: self.clone(), peer })
    }

    pub fn read<T>(&self, read: impl FnOnce(&Room) -> T) -> T {
        read(&lock(&self.state).room)
    }

    pub fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut Room, Instant) -> T) -> T {
        self.update(|state, now| change(&mut state.room, now))
    }

    /// Changes the room, then wakes its peers, tells the cluster, and updates its memory and timer.
    fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut RoomState, Instant) -> T) -> T {
        let state = &mut *lock(&self.state);
        let now = Instant::now();
        let before = state.room.log_bytes();
        let result = change(state, now);
        for peer in state.room.run_due(now) {
            state.wakers.get(&peer).into_iter().for_each(Waker::wake_by_ref);
        }
        state.room.take_cluster_events().for_each(|event| self.emit(event));
        let growth = state.room.log_bytes().wrapping_sub(before);
        if growth != 0 {
            // Atomic addition wraps, so this also subtracts.
            self.registry.log_bytes.fetch_add(growth, Relaxed);
        }
        if let Some(at) = state.room.deadline().filter(|at| state.timer.is_none_or(|set| *at < set))
        {
            state.timer = Some(at);
            tokio::spawn(self.clone().wake_at(at));
        }
        result
    }

    async fn wake_at(self: Arc<Self>, at: Instant) {
        tokio::time::sleep_until(at.into()).await;
        self.update(|state, _| state.timer.take_if(|set| *set == at));
        self.registry.remove_if_empty(&self.browser);
    }

    pub(super) fn emit(&self, event: ClusterEvent) {
        if let Some(listener) = self.listener.get() {
            listener(event);
        }
    }
}

/// A peer's membership of a room. Dropping it leaves the room.
pub struct PeerHandle {
    pub room: Arc<SharedRoom>,
    pub peer: PeerId,
}

impl PeerHandle {
    /// Applies a batch of actions under one lock.
    pub fn apply(&self, actions: impl Iterator<Item = Action>) {
        self.room.change(|room, now| actions.for_each(|action| room.apply(self.peer, action, now)));
        self.room.registry.enforce_log_budget();
    }

    /// See [`Room::drain`]. `waker` is woken when there is more, or the peer is evicted.
    pub fn drain(
        &self,
        waker: &Waker,
        out: &mut VecDeque<Frame>,
        limit: usize,
    ) -> Result<(), CloseReason> {
        self.room.update(|state, now| {
            state.wakers.entry(self.peer).or_insert_with(|| waker.clone()).clone_from(waker);
            state.room.drain(self.peer, out, limit, now)
        })
    }
}

impl Drop for PeerHandle {
    fn drop(&mut self) {
        self.room.update(|state, now| {
            state.wakers.remove(&self.peer);
            state.room.leave(self.peer, now);
        });
        self.room.registry.remove_if_empty(&self.room.browser);
    }
}
