//! Joins one room across nodes. Each node with a peer in the room runs one of these.
//!
//! The node with the newest source owns the room. Another node links to it and has its viewers
//! seated there as `guests`. A room whose peers are all on one node has no link and sends no frames.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::bus::{Bus, Channel, NodeId};
use super::remote_viewers::Guests;
use super::wire::{Item, Link, Note, Packet};
use crate::relay::registry::{Registry, Slot};
use crate::relay::room::{Room, Upward};

const BEAT: Duration = Duration::from_secs(1);
/// A source announces itself, so asking again is only for announcements that were lost.
const LONGEST_SEEK_GAP: u32 = 32;

pub(super) enum Event {
    Room(Upward),
    Received(NodeId, Note),
    Reconnected,
}

struct Bridge {
    registry: Arc<Registry>,
    slot: Arc<Slot>,
    bus: Arc<Bus>,
    /// The link to the owner, with its source's epoch.
    owner: Option<(Link, i64)>,
    served: HashMap<u64, Guests>,
    /// Beats since this node began to seek a source, while it does.
    seeking: Option<u32>,
}

pub(super) async fn run(
    registry: Arc<Registry>,
    slot: Arc<Slot>,
    bus: Arc<Bus>,
    mut events: UnboundedReceiver<Box<Event>>,
) {
    let mut bridge =
        Bridge { registry, slot, bus, owner: None, served: HashMap::new(), seeking: None };
    let mut next_beat = None;
    loop {
        let is_idle =
            bridge.owner.is_none() && bridge.served.is_empty() && bridge.seeking.is_none();
        next_beat = next_beat.or_else(|| Some(Instant::now() + BEAT)).filter(|_| !is_idle);
        let event = poll_fn(|cx| {
            let event = events.poll_recv(cx);
            if event.is_pending() || events.is_empty() {
                bridge.served.retain(|_, guests| guests.pump(cx.waker()));
            }
            event
        });
        let beat = async {
            match next_beat {
                Some(at) => sleep_until(at).await,
                None => poll_fn(|_| Poll::Pending).await,
            }
        };
        tokio::select! {
                    () = beat => {
                        next_beat = None;
                        bridge.beat();
                    }
                    event = event => match event.map(|event| *event) {
                        Some(Event::Room(Upward::RoomRemoved)) => return,
        Some(Event::Room(upward)) => bridge.on_room(upward),
                        Some(Event::Received(from, note)) => bridge.on_note(from, note),
                        Some(Event::Reconnected) => bridge.announce(),
                        None => return,
                    },
                }
    }
}

impl Bridge {
    fn room<T>(&self, change: impl FnOnce(&mut Room, std::time::Instant) -> T) -> T {
        self.registry.change(&self.slot, change)
    }

    fn say(&self, note: Note) {
        let browser = self.slot.browser.clone();
        let channel = Channel::Room(browser.0.clone());
        Packet::Room { browser, from: self.bus.node, note }.publish(&self.bus, channel);
    }

    fn link(&self, node: NodeId, id: u64) -> Link {
        Link::new(self.bus.clone(), self.slot.browser.clone(), node, id)
    }

    fn announce(&mut self) {
        let epoch = self.room(|room, _| room.epoch());
        self.seeking = (epoch.is_none() && self.owner.is_none()).then_some(0);
        self.say(epoch.map_or(Note::Seek, Note::Claim));
    }

    fn beat(&mut self) {
        self.served.retain(|_, guests| guests.link.beat());
        if self.owner.as_mut().is_some_and(|(link, _)| !link.beat()) {
            self.lose_owner();
        }
        self.seeking = self.seeking.map(|beats| beats.wrapping_add(1));
        if self.seeking.is_some_and(|n| n.is_power_of_two() || n % LONGEST_SEEK_GAP == 0) {
            self.say(Note::Seek);
        }
    }

    fn lose_owner(&mut self) {
        self.owner = None;
        self.room(|room, _| room.unfollow());
        self.announce();
    }

    fn on_room(&mut self, upward: Upward) {
        let item = match upward {
            Upward::Changed => {
                if !self.room(|room, _| room.is_following()) {
                    self.owner = None;
                    self.announce();
                }
                return;
            }
            Upward::RoomRemoved => return,
            Upward::Join(id, member) => Item::Join(id, member),
            Upward::Leave(id) => Item::Leave(id),
            Upward::Taken(id, bytes) => Item::Taken(id, bytes),
            Upward::Input { from, is_native, bytes } => Item::Input { from, is_native, bytes },
        };
        if let Some((link, _)) = &mut self.owner {
            link.send(item);
        }
    }

    fn on_note(&mut self, from: NodeId, note: Note) {
        match note {
            Note::Seek => {
                if let Some(epoch) = self.room(|room, _| room.epoch()) {
                    self.say(Note::Claim(epoch));
                }
            }
            Note::Claim(epoch) => self.on_claim(from, epoch),
            Note::Link { id, sequence, item } => {
                if let Some((link, _)) = self.owner.as_mut().filter(|(link, _)| link.id == id) {
                    if link.receive(sequence, &item) {
                        self.on_owner(item);
                    } else {
                        self.lose_owner();
                    }
                    return;
                }
                if matches!(item, Item::Open) {
                    // A node keeps one link to a room, so its viewers must leave any earlier one.
                    self.served.retain(|_, guests| guests.link.node != from);
                    // Dropping the link refuses it.
                    let guests = Guests::new(self.link(from, id));
                    if self.room(|room, _| room.epoch()).is_some() {
                        self.served.insert(id, guests);
                    }
                }
                if let Some(mut guests) = self.served.remove(&id)
                    && guests.link.receive(sequence, &item)
                {
                    guests.take(item, &self.registry, &self.slot);
                    self.served.insert(id, guests);
                }
            }
        }
    }

    fn on_claim(&mut self, from: NodeId, epoch: i64) {
        if let Some((link, known)) = &mut self.owner
            && (link.node == from || epoch <= *known)
        {
            *known = epoch.max(*known);
            return;
        }
        if let Some(own) = self.room(|room, _| room.epoch()).filter(|own| *own > epoch) {
            self.say(Note::Claim(own));
            return;
        }
        self.served.clear();
        if self.room(|room, _| room.follow(epoch)) {
            let mut link = self.link(from, rand::random());
            link.send(Item::Open);
            (self.owner, self.seeking) = (Some((link, epoch)), None);
        }
        self.registry.forget_if_vacant(&self.slot.browser);
    }

    fn on_owner(&self, item: Item) {
        self.room(|room, now| match item {
            Item::Frames(frames, deliveries) => {
                for (to, indexes) in deliveries {
                    room.relay(to, indexes.iter().filter_map(|index| frames.get(*index)));
                }
            }
            Item::Close(id, reason) => room.close(id, reason, now),
            _ => {}
        });
    }
}
