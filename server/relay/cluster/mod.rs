//! Joins rooms across the nodes of a cluster, over Redis.
//!
//! The node with a room's newest source owns that room, and other nodes link to it for their
//! viewers. `bus` carries the `wire` messages, and a `coordinator` acts on them for one room.

mod bus;
mod coordinator;
mod presence;
mod remote_viewers;
mod wire;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::sleep;

use self::bus::{Bus, BusEvent, Channel};
use self::coordinator::Event;
use self::presence::PresenceQueries;
use self::wire::Packet;
use super::protocol::Role;
use super::registry::{PeerHandle, Registry, SharedRoom};
use super::room::{ClusterEvent, Room};
use crate::domain::BrowserId;
use crate::memory::{Holders, Purpose};
use crate::util::lock;

/// The pauses while a new viewer waits for a source on another node: half a second in all.
const FIND_SOURCE_PAUSES_MS: [u64; 8] = [2, 4, 8, 16, 32, 64, 128, 256];
/// A new source waits this long before it is read, for other nodes' viewers to join its room.
const NEW_SOURCE_PAUSE: Duration = Duration::from_millis(100);

pub struct Cluster {
    pub bus: Arc<Bus>,
    /// The queue of each room's coordinator, bounded by its links' windows and its viewers' rates.
    coordinators: Mutex<HashMap<BrowserId, UnboundedSender<Box<Event>>>>,
    /// Notified when another node has written a revocation to the database.
    pub revoked_elsewhere: Notify,
    pub presence: PresenceQueries,
    registry: Arc<Registry>,
}

impl Cluster {
    /// Connects to Redis in the background, and stays connected.
    pub fn start(client: redis::Client, registry: Arc<Registry>) -> Arc<Self> {
        let lease = registry.memory.lease(Purpose::ClusterQueue, Holders::default());
        let (bus, coordinators) = (Bus::new(client, lease), Mutex::default());
        let (revoked_elsewhere, presence) = Default::default();
        let cluster = Arc::new(Self { bus, coordinators, revoked_elsewhere, presence, registry });
        let receiver = cluster.clone();
        tokio::spawn(cluster.bus.clone().run(move |event| receiver.on_bus_event(event)));
        cluster
    }

    /// Starts the coordinator of a room that is new on this node. It ends when the room is removed.
    pub fn attach(self: &Arc<Self>, room: &Arc<SharedRoom>) {
        let (cluster, browser) = (self.clone(), room.browser.clone());
        let (queue, events) = unbounded_channel();
        lock(&self.coordinators).insert(browser.clone(), queue.clone());
        self.bus.set_subscribed(Channel::Room(browser.0.clone()), true);
        room.listener.get_or_init(|| {
            Box::new(move |event| {
                if matches!(event, ClusterEvent::RoomRemoved) {
                    lock(&cluster.coordinators).remove(&browser);
                    cluster.bus.set_subscribed(Channel::Room(browser.0.clone()), false);
                }
                send(&queue, Event::Room(event));
            })
        });
        let task = coordinator::run(room.clone(), self.bus.clone(), events);
        room.thread.spawn(task);
    }

    fn on_bus_event(&self, event: BusEvent) {
        let BusEvent::Messages(bytes) = event else {
            let queues = lock(&self.coordinators);
            return queues.values().for_each(|queue| send(queue, Event::Reconnected));
        };
        for packet in Packet::read_all(bytes) {
            match packet {
                Packet::Revoked => self.revoked_elsewhere.notify_one(),
                Packet::FindPresence { id, from, browsers } => {
                    let found = self.registry.find_online(&browsers);
                    if !found.is_empty() {
                        Packet::Presence { id, found }.publish(&self.bus, Channel::Node(from));
                    }
                }
                Packet::Presence { id, found } => self.presence.on_answer(id, found),
                Packet::Room { from, .. } if from == self.bus.node => {}
                Packet::Room { browser, from, message } => {
                    if let Some(queue) = lock(&self.coordinators).get(&browser) {
                        send(queue, Event::Received(from, message));
                    }
                }
            }
        }
    }

    /// Gives the room's other nodes a moment to answer before a new peer's socket is read.
    pub async fn wait_for_other_nodes(&self, handle: &PeerHandle, role: Role) {
        if role == Role::Source {
            return sleep(NEW_SOURCE_PAUSE).await;
        }
        for pause in FIND_SOURCE_PAUSES_MS {
            if !self.bus.is_up() || handle.room.read(Room::has_source) {
                break;
            }
            sleep(Duration::from_millis(pause)).await;
        }
        handle.room.change(|room, _| room.confirm_offline(handle.peer));
    }

    /// Tells the other nodes that the database has a new revocation.
    pub fn announce_revocation(&self) {
        Packet::Revoked.publish(&self.bus, Channel::Everyone);
    }
}

fn send(queue: &UnboundedSender<Box<Event>>, event: Event) {
    // It fails only once the room has been removed.
    queue.send(Box::new(event)).ok();
}
