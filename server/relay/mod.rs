//! The relay on `/ws`, which passes frames between a browser (the source) and its viewers.
//!
//! `admission` lets a socket in, and `socket` moves its bytes. `protocol` turns each frame into an
//! action that the sender may take, a `room` applies it, and the `registry` writes out what
//! results. `cluster` joins a room to other nodes, and `remote_call` carries an agent's tool call.

pub mod admission;
mod cluster;
pub mod protocol;
mod registry;
pub mod remote_call;
pub mod revocations;
mod room;
mod socket;
mod websocket;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use governor::Quota;
use tokio::sync::watch;

use self::cluster::Cluster;
use self::protocol::Presence;
use self::registry::Registry;
use crate::auth::Auth;
use crate::config::{Config, Origin};
use crate::domain::{BrowserId, Revocation};
use crate::limits::RateLimiter;
use crate::memory::Budget;
use crate::observe::metrics::METRICS;
use crate::store::Store;

/// The seconds' worth of traffic that a browser may send at once, as a page's images come together.
const TRAFFIC_BURST_SECONDS: NonZeroU32 = NonZeroU32::new(16).unwrap();

pub struct Relay {
    registry: Arc<Registry>,
    cluster: Option<Arc<Cluster>>,
    store: Store,
    auth: Arc<Auth>,
    /// What each browser's source may send, in KiB.
    pub traffic: RateLimiter<BrowserId>,
    is_viewer_rate_limited: bool,
    heartbeat: Duration,
    media_origins: Vec<Origin>,
    /// This node's id on fly.io.
    machine_id: Option<String>,
    /// Each socket task holds a receiver, so that shutting down can wait for them all.
    sockets: watch::Sender<()>,
}

impl Relay {
    pub fn start(
        config: &Config,
        store: Store,
        auth: Arc<Auth>,
        memory: Arc<Budget>,
    ) -> std::io::Result<Arc<Self>> {
        let limits = &config.limits;
        let burst = limits.tenant_kib_per_second.saturating_mul(TRAFFIC_BURST_SECONDS);
        let traffic = Quota::per_second(limits.tenant_kib_per_second).allow_burst(burst);
        METRICS.redis_up.set(if config.redis.is_some() { 0 } else { -1 });
        let registry = Registry::start(config, memory)?;
        Ok(Arc::new(Self {
            cluster: config.redis.clone().map(|redis| Cluster::start(redis, registry.clone())),
            registry,
            store,
            auth,
            traffic: RateLimiter::new(traffic, limits),
            is_viewer_rate_limited: limits.are_enforced,
            heartbeat: limits.heartbeat,
            media_origins: config.media_origins.clone(),
            machine_id: config.fly_machine_id.clone(),
            sockets: watch::Sender::new(()),
        }))
    }

    /// Whether Redis is reachable, or `None` outside a cluster.
    pub fn is_redis_up(&self) -> Option<bool> {
        self.cluster.as_ref().map(|cluster| cluster.bus.is_up())
    }

    /// The number of rooms, and the bytes in their logs.
    pub fn usage(&self) -> (usize, usize) {
        self.registry.usage()
    }

    /// Those of `browsers` that are connected, and whether every node could be asked.
    pub async fn find_online(
        &self,
        mut browsers: Vec<BrowserId>,
    ) -> (HashMap<BrowserId, Presence>, bool) {
        let mut online = self.registry.find_online(&browsers);
        browsers.retain(|browser| !online.contains_key(browser));
        if let Some(cluster) = self.cluster.as_ref().filter(|_| !browsers.is_empty()) {
            match cluster.presence.ask(&cluster.bus, browsers).await {
                Some(elsewhere) => online.extend(elsewhere),
                None => return (online, false),
            }
        }
        (online, true)
    }

    /// The other fly.io machine to which a browser's source last connected, if a viewer should be
    /// sent there.
    pub async fn machine_of_source(&self, browser: &BrowserId) -> sqlx::Result<Option<String>> {
        let is_here = || !self.registry.find_online(std::slice::from_ref(browser)).is_empty();
        if self.cluster.is_none() || self.machine_id.is_none() || is_here() {
            return Ok(None);
        }
        let machine = self.store.source_machine(browser).await?;
        Ok(machine.filter(|machine| Some(machine) != self.machine_id.as_ref()))
    }

    /// Closes the sockets of revocations that this node has just stored, and tells other nodes.
    pub fn revoke(&self, revocations: &[Revocation]) {
        revocations.iter().for_each(|revocation| self.registry.apply_revocation(revocation));
        if let Some(cluster) = self.cluster.as_ref().filter(|_| !revocations.is_empty()) {
            cluster.announce_revocation();
        }
    }

    /// Tells every socket to come back later, and waits until all have closed.
    pub async fn shut_down(&self) {
        self.registry.close_all();
        self.sockets.closed().await;
        if let Some(cluster) = &self.cluster {
            cluster.bus.flush().await;
        }
    }
}
