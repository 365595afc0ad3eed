//! A room behind its lock, with the timer and the outputs that act on what the room decides.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Waker};
use std::time::Instant;

use tokio::runtime::Handle;

use super::Registry;
use super::outputs::{Output, Outputs, Round};
use crate::domain::BrowserId;
use crate::memory::{Holders, Purpose};
use crate::relay::protocol::{Action, CloseReason, Frame, PeerId};
use crate::relay::room::{Backlog, ClusterEvent, Room, RoomSettings};
use crate::relay::websocket::{Ending, Writer};
use crate::util::lock;

pub struct SharedRoom {
    pub browser: BrowserId,
    /// Takes the room's events, in a cluster. It is called under the room's or the table's lock.
    pub listener: OnceLock<Box<dyn Fn(ClusterEvent) + Send + Sync>>,
    pub registry: Arc<Registry>,
    pub backlog: Backlog,
    /// The thread on which its sockets are served.
    pub thread: Arc<Handle>,
    state: Mutex<RoomState>,
}

struct RoomState {
    room: Room,
    outputs: Outputs,
    /// When the earliest timer task for this room fires.
    timer: Option<Instant>,
}

impl SharedRoom {
    /// Makes a room whose backlog counts against `holders`.
    pub(super) fn new(registry: Arc<Registry>, browser: BrowserId, holders: Holders) -> Arc<Self> {
        // A peer keeps its number on other nodes, so each node counts from a place of its own.
        let last_peer = if registry.settings.is_clustered { rand::random::<u32>() / 2 } else { 0 };
        let [backlog, state_memory] = [Purpose::Backlog, Purpose::SourceState]
            .map(|purpose| Backlog::new(registry.memory.lease(purpose, holders)));
        let settings = RoomSettings { backlog: backlog.clone(), state_memory, ..registry.settings };
        let room = Room::new(settings, last_peer);
        let state = Mutex::new(RoomState { room, outputs: Outputs::default(), timer: None });
        let thread = registry.threads.assign();
        Arc::new(Self { thread, browser, listener: OnceLock::new(), registry, backlog, state })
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

    /// Changes the room, then writes to its peers, tells the cluster, and updates its memory and timer.
    fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut RoomState, Instant) -> T) -> T {
        let state = &mut *lock(&self.state);
        let now = Instant::now();
        let before = state.room.log_bytes();
        let result = change(state, now);
        state.outputs.flush(&mut state.room, now);
        state.room.take_cluster_events().for_each(|event| self.emit(event));
        let growth = state.room.log_bytes().wrapping_sub(before);
        if growth != 0 {
            // Atomic addition wraps, so this also subtracts.
            self.registry.memory.cached.fetch_add(growth, Relaxed);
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
            state.outputs.by_peer.insert(self.peer, Output { waker: waker.clone(), writer: None });
            state.room.drain(self.peer, out, limit, now).map(drop)
        })
    }

    /// Has the room write this peer's frames to its socket. `waker` is woken when the room leaves
    /// some to [`Self::poll_write`], or evicts the peer.
    pub fn attach(&self, waker: Waker, writer: Writer) {
        let output = Output { waker, writer: Some(writer) };
        lock(&self.room.state).outputs.by_peer.insert(self.peer, output);
    }

    /// Takes the socket back from the room.
    pub fn detach(&self) -> Option<Writer> {
        lock(&self.room.state).outputs.by_peer.remove(&self.peer)?.writer
    }

    pub fn with_writer(&self, change: impl FnOnce(&mut Writer)) {
        lock(&self.room.state).outputs.writer(self.peer).map(change);
    }

    /// Writes a batch of this peer's frames. While its socket takes no more, returns since when.
    pub fn poll_write(&self, cx: &mut Context) -> Result<Option<Instant>, Ending> {
        self.room.update(|RoomState { room, outputs, .. }, now| {
            let writer = outputs.writer(self.peer).ok_or(None)?;
            let is_done = Round::default().write(writer, room, self.peer, now)?;
            if !is_done && (writer.blocked_since().is_none() || writer.poll_ready(cx).is_ready()) {
                cx.waker().wake_by_ref();
            }
            Ok(writer.blocked_since())
        })
    }
}

impl Drop for PeerHandle {
    fn drop(&mut self) {
        self.room.update(|state, now| {
            state.outputs.by_peer.remove(&self.peer);
            state.room.leave(self.peer, now);
        });
        self.room.registry.remove_if_empty(&self.room.browser);
    }
}
