//! The source's end of a link. Another node's viewers sit in this room like any others, so every
//! promise of the room holds for them too. What they are owed crosses once, however many they are.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;

use super::wire::{Item, Link};
use crate::domain::Scope;
use crate::relay::protocol::policy::{self, Input};
use crate::relay::protocol::{Close, Frame, PeerId, Role};
use crate::relay::registry::{Registry, Seat, Slot};

/// The bytes that may be on their way to one viewer. With none left it is a slow viewer, here.
const WINDOW: isize = 512 << 10;
const LARGEST_BATCH: usize = 2 << 20;

struct Guest {
    seat: Seat,
    scope: Scope,
    credit: isize,
}

pub struct Guests {
    pub link: Link,
    guests: HashMap<PeerId, Guest>,
}

#[derive(Default)]
struct Batch {
    frames: Vec<Frame>,
    /// By address and length, which clones of a frame share.
    indexes: HashMap<(usize, usize), usize>,
    deliveries: Vec<(PeerId, Vec<usize>)>,
    bytes: usize,
}

impl Batch {
    fn index(&mut self, frame: Frame) -> usize {
        let key = (frame.bytes().as_ptr().addr(), frame.bytes().len());
        *self.indexes.entry(key).or_insert_with(|| {
            self.bytes += frame.weight();
            self.frames.push(frame);
            self.frames.len() - 1
        })
    }

    fn send(&mut self, link: &mut Link) {
        let Self { frames, deliveries, .. } = std::mem::take(self);
        if !deliveries.is_empty() {
            link.send(Item::Frames(frames, deliveries));
        }
    }
}

impl Guests {
    pub fn new(link: Link) -> Self {
        Self { link, guests: HashMap::new() }
    }

    pub fn take(&mut self, item: Item, registry: &Arc<Registry>, slot: &Arc<Slot>) {
        match item {
            Item::Join(id, member) if !self.guests.contains_key(&id) => {
                let scope = member.scope;
                match registry.admit(slot, id, member) {
                    Ok(seat) => drop(self.guests.insert(id, Guest { seat, scope, credit: WINDOW })),
                    Err(reason) => self.link.send(Item::Close(id, reason)),
                }
            }
            Item::Leave(id) => drop(self.guests.remove(&id)),
            Item::Taken(id, bytes) => {
                if let Some(Guest { credit, .. }) = self.guests.get_mut(&id) {
                    *credit = credit.saturating_add_unsigned(bytes).min(WINDOW);
                }
            }
            Item::Input { from, is_native, bytes } => {
                if let Some(Guest { seat, scope, .. }) = self.guests.get(&from)
                    && let Ok(input) = Input::read(bytes, is_native, Role::Viewer)
                {
                    seat.apply(policy::decide(from, Role::Viewer, *scope, input).into_iter());
                }
            }
            _ => {}
        }
    }

    /// Sends what the guests are owed. False if this node is stopping, which ends the link but
    /// must not end their sockets.
    pub fn pump(&mut self, waker: &Waker) -> bool {
        let (mut batch, mut owed, mut closed) = (Batch::default(), VecDeque::new(), Vec::new());
        for (id, guest) in &mut self.guests {
            match guest.seat.drain(waker, &mut owed, guest.credit.max(0).unsigned_abs()) {
                Err(Close::Restarting) => return false,
                Err(reason) => closed.push((*id, reason)),
                Ok(()) if owed.is_empty() => {}
                Ok(()) => {
                    let weight = owed.iter().map(Frame::weight).sum();
                    guest.credit = guest.credit.saturating_sub_unsigned(weight);
                    let indexes = owed.drain(..).map(|frame| batch.index(frame)).collect();
                    batch.deliveries.push((*id, indexes));
                }
            }
            if batch.bytes > LARGEST_BATCH {
                batch.send(&mut self.link);
            }
        }
        batch.send(&mut self.link);
        for (id, reason) in closed {
            self.guests.remove(&id);
            self.link.send(Item::Close(id, reason));
        }
        true
    }
}
