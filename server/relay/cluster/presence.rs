//! Asks the other nodes which of some browsers are connected to them, without joining any room.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use super::bus::{Bus, Channel};
use super::wire::Packet;
use crate::domain::BrowserId;
use crate::relay::protocol::Presence;
use crate::util::lock;

/// A browser that no node has claimed within this time is offline.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(500);

type Found = HashMap<BrowserId, Presence>;

/// The queries that wait for answers, by id. Each lasts for at most [`ANSWER_TIMEOUT`].
#[derive(Default)]
pub struct PresenceQueries(Mutex<HashMap<u64, watch::Sender<Found>>>);

impl PresenceQueries {
    /// Returns those of `browsers` that are on another node, or `None` while Redis is away.
    pub async fn ask(&self, bus: &Bus, browsers: Vec<BrowserId>) -> Option<Found> {
        let (id, (sender, mut found)) = (rand::random(), watch::channel(Found::new()));
        {
            let mut queries = lock(&self.0);
            queries.retain(|_, query| !query.is_closed());
            queries.insert(id, sender);
        }
        let query = Packet::FindPresence { id, from: bus.node, browsers: browsers.clone() };
        query.publish(bus, Channel::Everyone);
        let is_complete = |found: &Found| browsers.iter().all(|one| found.contains_key(one));
        timeout(ANSWER_TIMEOUT, found.wait_for(is_complete)).await.ok();
        bus.is_up().then(|| found.borrow().clone())
    }

    pub fn on_answer(&self, id: u64, found: Found) {
        if let Some(query) = lock(&self.0).get(&id) {
            query.send_modify(|all| all.extend(found));
        }
    }
}
