//! Joins one room across nodes. Each node with a peer in the room runs a coordinator. A room whose
//! peers are all on one node has no link, and sends no frames over Redis.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, timeout_at};

use super::bus::{Bus, Channel, NodeId};
use super::remote_viewers::RemoteViewers;
use super::wire::{Link, Packet, RoomMessage};
use crate::relay::protocol::LinkMessage;
use crate::relay::registry::SharedRoom;
use crate::relay::room::{ClusterEvent, Room};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// The most heartbeats between searches for a source, which only make up for lost announcements.
const MAX_SEARCH_GAP: u32 = 32;

pub enum Event {
    Room(ClusterEvent),
    Received(NodeId, RoomMessage),
    Reconnected,
}

struct Coordinator {
    room: Arc<SharedRoom>,
    bus: Arc<Bus>,
    /// The link to the node that owns the room, with the epoch of that node's source.
    owner: Option<(Link, i64)>,
    /// The other nodes' viewers, by link id, while this node owns the room.
    followers: HashMap<u64, RemoteViewers>,
    /// Heartbeats since this node began to search for a source, while it does.
    search_heartbeats: Option<u32>,
}

pub async fn run(room: Arc<SharedRoom>, bus: Arc<Bus>, mut events: UnboundedReceiver<Box<Event>>) {
    let (owner, followers, search_heartbeats) = Default::default();
    let mut coordinator = Coordinator { room, bus, owner, followers, search_heartbeats };
    let mut next_heartbeat = None;
    loop {
        let is_idle = coordinator.owner.is_none()
            && coordinator.followers.is_empty()
            && coordinator.search_heartbeats.is_none();
        next_heartbeat = next_heartbeat
            .or_else(|| Some(Instant::now() + HEARTBEAT_INTERVAL))
            .filter(|_| !is_idle);
        let event = poll_fn(|cx| {
            let event = events.poll_recv(cx);
            if event.is_pending() || events.is_empty() {
                coordinator.followers.retain(|_, viewers| viewers.flush(cx.waker()));
            }
            event
        });
        let event = match next_heartbeat {
            Some(at) if at <= Instant::now() => None,
            Some(at) => timeout_at(at, event).await.ok(),
            None => Some(event.await),
        };
        let Some(event) = event else {
            next_heartbeat = None;
            coordinator.heartbeat();
            continue;
        };
        if !event.is_some_and(|event| coordinator.on_event(*event)) {
            return;
        }
    }
}

impl Coordinator {
    fn broadcast(&self, message: RoomMessage) {
        let browser = self.room.browser.clone();
        let channel = Channel::Room(browser.0.clone());
        Packet::Room { browser, from: self.bus.node, message }.publish(&self.bus, channel);
    }

    fn link(&self, node: NodeId, id: u64) -> Link {
        Link::new(self.bus.clone(), self.room.browser.clone(), node, id)
    }

    /// Tells the other nodes that this one has a source, or that it needs one.
    fn announce(&mut self) {
        let epoch = self.room.read(Room::epoch);
        self.search_heartbeats = (epoch.is_none() && self.owner.is_none()).then_some(0);
        self.broadcast(epoch.map_or(RoomMessage::FindSource, RoomMessage::HasSource));
    }

    fn heartbeat(&mut self) {
        self.followers.retain(|_, viewers| viewers.link.heartbeat());
        if self.owner.as_mut().is_some_and(|(link, _)| !link.heartbeat()) {
            self.lose_owner();
        }
        self.search_heartbeats = self.search_heartbeats.map(|beats| beats.wrapping_add(1));
        let is_due = |beats: u32| beats.is_power_of_two() || beats.is_multiple_of(MAX_SEARCH_GAP);
        if self.search_heartbeats.is_some_and(is_due) {
            self.broadcast(RoomMessage::FindSource);
        }
    }

    fn lose_owner(&mut self) {
        self.owner = None;
        self.room.change(|room, _| room.unfollow());
        self.announce();
    }

    /// Handles an event. Returns false once the room has been removed.
    fn on_event(&mut self, event: Event) -> bool {
        match event {
            Event::Room(ClusterEvent::RoomRemoved) => return false,
            Event::Room(ClusterEvent::SourceChanged) if self.room.read(Room::is_following) => {}
            Event::Room(ClusterEvent::SourceChanged) => {
                self.owner = None;
                self.announce();
            }
            Event::Room(ClusterEvent::ToOwner(message)) => {
                if let Some((link, _)) = &mut self.owner {
                    link.send(message);
                }
            }
            Event::Received(from, message) => self.on_message(from, message),
            Event::Reconnected => self.announce(),
        }
        true
    }

    fn on_message(&mut self, from: NodeId, message: RoomMessage) {
        match message {
            RoomMessage::FindSource => {
                if let Some(epoch) = self.room.read(Room::epoch) {
                    self.broadcast(RoomMessage::HasSource(epoch));
                }
            }
            RoomMessage::HasSource(epoch) => self.on_has_source(from, epoch),
            RoomMessage::Link { id, sequence, message } => {
                if let Some((link, _)) = self.owner.as_mut().filter(|(link, _)| link.id == id) {
                    if link.receive(sequence, &message) {
                        self.on_owner_message(message);
                    } else {
                        self.lose_owner();
                    }
                    return;
                }
                if matches!(message, LinkMessage::Open) {
                    // A node keeps one link to a room, so its viewers must leave any earlier one.
                    self.followers.retain(|_, viewers| viewers.link.node != from);
                    // Dropping the link refuses it.
                    let viewers = RemoteViewers::new(self.link(from, id));
                    if self.room.read(Room::epoch).is_some() {
                        self.followers.insert(id, viewers);
                    }
                }
                if let Some(mut viewers) = self.followers.remove(&id)
                    && viewers.link.receive(sequence, &message)
                {
                    viewers.on_message(message, &self.room);
                    self.followers.insert(id, viewers);
                }
            }
        }
    }

    fn on_has_source(&mut self, from: NodeId, epoch: i64) {
        if let Some((link, known)) = &mut self.owner
            && (link.node == from || epoch <= *known)
        {
            *known = epoch.max(*known);
            return;
        }
        if let Some(own) = self.room.read(Room::epoch).filter(|own| *own > epoch) {
            self.broadcast(RoomMessage::HasSource(own));
            return;
        }
        self.followers.clear();
        if self.room.change(|room, _| room.follow(epoch)) {
            let mut link = self.link(from, rand::random());
            link.send(LinkMessage::Open);
            (self.owner, self.search_heartbeats) = (Some((link, epoch)), None);
        }
        self.room.registry.remove_if_empty(&self.room.browser);
    }

    fn on_owner_message(&self, message: LinkMessage) {
        self.room.change(|room, now| match message {
            LinkMessage::Frames(frames, deliveries) => {
                for (to, indexes) in deliveries {
                    let frames = indexes.iter().filter_map(|index| frames.get(*index));
                    room.deliver_from_owner(to, frames);
                }
            }
            LinkMessage::Close(id, reason) => room.close(id, reason, now),
            _ => {}
        });
    }
}
