//! The bus between nodes: Redis pub/sub, kept connected. It delivers in order and at most once.
//! Whatever is published while Redis is away is dropped, and never sent later.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use redis::aio::{MultiplexedConnection, PubSubSink, PubSubStream};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::memory::Lease;
use crate::observe::metrics::METRICS;
use crate::util::lock;

/// Starts each channel's name, as channels ignore the database number. It names the format too.
const PREFIX: &str = "fsb1:";
/// The bound on the queue. Past it, or with no memory for them, messages are dropped, which their
/// receivers see as a gap.
const MAX_QUEUED_BYTES: usize = 32 << 20;
/// Messages for one channel are joined up to this size, well under what hosted Redis allows.
const MAX_PUBLISH_BYTES: usize = 2 << 20;
/// With nothing to send, a node writes to itself this often, to learn that Redis still delivers.
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
const REDIS_TIMEOUT: Duration = Duration::from_secs(3);
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);
const RECONNECT_DELAY: Duration = Duration::from_millis(500);

pub type NodeId = u64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    Everyone,
    Node(NodeId),
    Room(String),
}

impl Channel {
    fn name(&self) -> String {
        match self {
            Self::Everyone => format!("{PREFIX}all"),
            Self::Node(id) => format!("{PREFIX}node:{id:x}"),
            Self::Room(id) => format!("{PREFIX}room:{id}"),
        }
    }
}

pub enum BusEvent<'a> {
    /// The bus is back, and anything before now may have been lost.
    Connected,
    /// Some whole messages, joined.
    Messages(&'a [u8]),
}

struct Pending {
    subscribed: HashSet<Channel>,
    /// Channels that were added or dropped since Redis was last told.
    changed: HashSet<Channel>,
    messages: HashMap<Channel, Vec<Vec<u8>>>,
    /// As large as the messages are.
    lease: Lease,
}

pub struct Bus {
    pub node: NodeId,
    client: redis::Client,
    pending: Mutex<Pending>,
    has_work: Notify,
    flushed: Notify,
    is_up: AtomicBool,
}

impl Bus {
    pub fn new(client: redis::Client, lease: Lease) -> Arc<Self> {
        let node = rand::random();
        let subscribed = [Channel::Everyone, Channel::Node(node)].into();
        Arc::new(Self {
            node,
            client,
            pending: Mutex::new(Pending {
                subscribed,
                changed: HashSet::new(),
                messages: HashMap::new(),
                lease,
            }),
            has_work: Notify::new(),
            flushed: Notify::new(),
            is_up: AtomicBool::new(false),
        })
    }

    pub fn is_up(&self) -> bool {
        self.is_up.load(Relaxed)
    }

    /// Subscribes or unsubscribes, ahead of anything that is published after this call.
    pub fn set_subscribed(&self, channel: Channel, is_subscribed: bool) {
        let mut pending = lock(&self.pending);
        if is_subscribed {
            pending.subscribed.insert(channel.clone());
        } else {
            pending.subscribed.remove(&channel);
        }
        if self.is_up() {
            pending.changed.insert(channel);
            self.has_work.notify_one();
        }
    }

    /// Queues a message. It must delimit itself, as it may be joined to others.
    pub fn publish(&self, channel: Channel, message: Vec<u8>) {
        let mut pending = lock(&self.pending);
        let bytes = pending.lease.bytes() + message.len();
        if !self.is_up() || bytes > MAX_QUEUED_BYTES || pending.lease.try_resize(bytes).is_err() {
            return;
        }
        let queue = pending.messages.entry(channel).or_default();
        match queue.last_mut().filter(|last| last.len() + message.len() <= MAX_PUBLISH_BYTES) {
            Some(last) => last.extend(message),
            None => queue.push(message),
        }
        self.has_work.notify_one();
    }

    /// Waits briefly for what is queued to go out, before the process exits.
    pub async fn flush(&self) {
        let sent = async {
            // The first round may have begun before the last message was queued.
            for _ in 0..2 {
                let round = self.flushed.notified();
                self.has_work.notify_one();
                round.await;
            }
        };
        if self.is_up() && timeout(FLUSH_TIMEOUT, sent).await.is_err() {
            tracing::warn!("Redis did not take the last messages");
        }
    }

    /// Connects, and reconnects for ever. `on_event` must not block, or Redis drops this node.
    pub async fn run(self: Arc<Self>, on_event: impl Fn(BusEvent)) {
        for attempt in 0u64.. {
            let Err(error) = self.serve(&on_event).await;
            if self.set_connected(false) || attempt == 0 {
                tracing::warn!("Redis is away, so rooms reach this node's sockets only: {error:#}");
            }
            sleep(RECONNECT_DELAY).await;
        }
    }

    /// Records whether Redis is reachable, drops what is queued, and returns the previous state.
    fn set_connected(&self, is_up: bool) -> bool {
        let mut pending = lock(&self.pending);
        pending.messages.clear();
        pending.lease.shrink_to(0);
        pending.changed = if is_up { pending.subscribed.clone() } else { HashSet::new() };
        METRICS.redis_up.set(is_up.into());
        self.is_up.swap(is_up, Relaxed)
    }

    async fn serve(&self, on_event: &impl Fn(BusEvent)) -> anyhow::Result<Infallible> {
        let config = redis::AsyncConnectionConfig::new()
            .set_response_timeout(None)
            .set_connection_timeout(None);
        let connect = async {
            tokio::try_join!(
                self.client.get_async_pubsub(),
                self.client.get_multiplexed_async_connection_with_config(&config)
            )
        };
        let (pubsub, mut publisher) =
            timeout(REDIS_TIMEOUT, connect).await.context("no answer")??;
        let (mut subscriptions, stream) = pubsub.split();
        self.set_connected(true);
        tracing::info!("connected to Redis");
        on_event(BusEvent::Connected);
        let write = async {
            loop {
                let round = self.send_pending(&mut subscriptions, &mut publisher);
                timeout(REDIS_TIMEOUT, round).await.context("publishing timed out")??;
                self.flushed.notify_waiters();
                self.has_work.notified().await;
            }
        };
        let probe = async {
            loop {
                self.publish(Channel::Node(self.node), Vec::new());
                sleep(PROBE_INTERVAL).await;
            }
        };
        tokio::select! {
            failed = write => failed,
            failed = read(stream, on_event) => failed,
            never = probe => never,
        }
    }

    async fn send_pending(
        &self,
        subscriptions: &mut PubSubSink,
        publisher: &mut MultiplexedConnection,
    ) -> redis::RedisResult<()> {
        let (mut added, mut dropped) = (Vec::new(), Vec::new());
        let messages = {
            let pending = &mut *lock(&self.pending);
            for channel in std::mem::take(&mut pending.changed) {
                let list =
                    if pending.subscribed.contains(&channel) { &mut added } else { &mut dropped };
                list.push(channel.name());
            }
            METRICS.cluster_bytes.inc_by(pending.lease.bytes() as u64);
            pending.lease.shrink_to(0);
            std::mem::take(&mut pending.messages)
        };
        if !added.is_empty() {
            subscriptions.subscribe(added).await?;
        }
        let mut pipeline = redis::pipe();
        for (channel, queue) in messages {
            for message in queue {
                pipeline.publish(channel.name(), message).ignore();
            }
        }
        if !pipeline.is_empty() {
            pipeline.exec_async(publisher).await?;
        }
        if !dropped.is_empty() {
            subscriptions.unsubscribe(dropped).await?;
        }
        Ok(())
    }
}

async fn read(
    mut stream: PubSubStream,
    on_event: &impl Fn(BusEvent),
) -> anyhow::Result<Infallible> {
    loop {
        let next = timeout(REDIS_TIMEOUT, stream.next()).await.context("nothing arrives")?;
        on_event(BusEvent::Messages(next.context("the connection closed")?.get_payload_bytes()));
    }
}
