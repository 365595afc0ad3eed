//! This process as a peer on the bridge: it joins the broker, starts one if the port is free, and
//! matches replies to requests.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::connect_async_with_config;

use super::broker::Broker;
use super::listener::Listener;
use super::pin::ExtensionPin;
use super::wire::{
    self, BrokerState, Frame, HELLO_TIMEOUT, MAX_QUEUED_FRAMES, NOT_CONNECTED, Outbox,
};
use crate::mcp::session::transport::{NoReply, RawFields, Reply, Request};
use crate::util::lock;

/// Milliseconds before joining again. The spread keeps peers from all binding at once.
const REJOIN_MS: std::ops::Range<u64> = 20..300;
/// The pause between tries while another program has the port.
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// Progress frames waiting for one request's caller; later ones are dropped.
const MAX_QUEUED_PROGRESS: usize = 32;
/// How long a broker that is exiting lets other clients' calls finish.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
const DRAIN_POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Default)]
pub struct Status {
    /// `None` while this process has not joined a broker.
    pub broker: Option<BrokerState>,
    /// Why the last try to join failed.
    pub problem: Option<String>,
    pub was_ever_attached: bool,
}

impl Status {
    pub fn is_attached(&self) -> bool {
        self.broker.as_ref().is_some_and(|broker| broker.extension_connected)
    }
}

pub struct BridgePeer {
    pub port: u16,
    pub started: Instant,
    pub status: watch::Sender<Status>,
    instance_id: String,
    pin: ExtensionPin,
    own_broker: OnceLock<Arc<Mutex<Broker>>>,
    connection: Mutex<Connection>,
}

#[derive(Default)]
struct Connection {
    outbox: Option<Outbox>,
    waiting: HashMap<String, Waiter>,
}

struct Waiter {
    reply: oneshot::Sender<Reply>,
    progress: mpsc::Sender<Box<RawValue>>,
}

/// Cancels the request in the extension if it is given up before its reply.
struct CancelOnDrop<'a>(&'a BridgePeer, String);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let waiter = lock(&self.0.connection).waiting.remove(&self.1);
        if waiter.is_some() {
            self.0.notify("mcp:cancel", &json!({ "id": self.1 }));
        }
    }
}

impl BridgePeer {
    /// Joins the bridge in the background, and stays joined until the process ends.
    pub fn join(port: u16, pin: ExtensionPin) -> Arc<Self> {
        let bridge = Arc::new(Self {
            port,
            started: Instant::now(),
            status: watch::Sender::default(),
            instance_id: hex::encode(rand::random::<[u8; 8]>()),
            pin,
            own_broker: OnceLock::new(),
            connection: Mutex::default(),
        });
        tokio::spawn(bridge.clone().run());
        bridge
    }

    pub fn mode(&self) -> &'static str {
        match &self.status.borrow().broker {
            Some(broker) if broker.instance_id == self.instance_id => "hub",
            Some(_) => "relay",
            None => "disconnected",
        }
    }

    /// Whether the extension is attached, or attaches within `limit`.
    pub async fn wait_for_extension(&self, limit: Duration) -> bool {
        timeout(limit, self.status.subscribe().wait_for(Status::is_attached)).await.is_ok()
    }

    /// Sends a request whose reply does not matter. It is dropped while there is no broker.
    pub fn notify(&self, kind: &str, payload: &Value) {
        if let Some(outbox) = &lock(&self.connection).outbox {
            outbox.try_send(wire::frame(&wire::new_id(), kind, payload)).unwrap_or_default();
        }
    }

    /// Sends a request that neither waits for the extension to attach nor reports progress.
    pub async fn query(
        &self,
        kind: &'static str,
        payload: Value,
        reply_timeout: Duration,
    ) -> Result<Reply, NoReply> {
        let (attach_timeout, on_progress) = (Duration::ZERO, &|_: &RawValue| ());
        self.request(Request { kind, payload, attach_timeout, reply_timeout, on_progress }).await
    }

    pub async fn request(&self, request: Request<'_>) -> Result<Reply, NoReply> {
        if !self.wait_for_extension(request.attach_timeout).await {
            return Err(NoReply::Offline);
        }
        let id = wire::new_id();
        let text = wire::frame(&id, request.kind, &request.payload);
        let (reply, mut replied) = oneshot::channel();
        let (progress, mut progressed) = mpsc::channel(MAX_QUEUED_PROGRESS);
        {
            let mut connection = lock(&self.connection);
            let sent = connection.outbox.as_ref().and_then(|outbox| outbox.try_send(text).ok());
            sent.ok_or(NoReply::Offline)?;
            connection.waiting.insert(id.clone(), Waiter { reply, progress });
        }
        let _pending = CancelOnDrop(self, id);
        let reply = loop {
            tokio::select! {
                biased;
                Some(frame) = progressed.recv() => (request.on_progress)(&frame),
                reply = &mut replied => break reply.or(Err(NoReply::Lost))?,
                () = sleep(request.reply_timeout) => return Err(NoReply::TimedOut),
            }
        };
        let was_not_sent = reply.is_error
            && RawFields::of(&reply.payload).text("error").as_deref() == Some(NOT_CONNECTED);
        if was_not_sent { Err(NoReply::Offline) } else { Ok(reply) }
    }

    /// Waits briefly for calls that pass through this process's broker. Call it before exiting.
    pub async fn drain(&self) {
        let Some(broker) = self.own_broker.get() else { return };
        let deadline = Instant::now() + DRAIN_TIMEOUT;
        loop {
            // Also after the last reply, which may still be on its way out.
            let was_idle = lock(broker).is_idle();
            sleep(DRAIN_POLL).await;
            if was_idle || Instant::now() >= deadline {
                return;
            }
        }
    }

    async fn run(self: Arc<Self>) {
        loop {
            let problem = self.join_once().await.err().map(|error| format!("{error:#}"));
            let pause = match &problem {
                Some(_) => RETRY_DELAY,
                None => Duration::from_millis(rand::random_range(REJOIN_MS)),
            };
            self.status.send_modify(|status| {
                if let Some(problem) = problem.as_ref().filter(|_| status.problem != problem) {
                    tracing::warn!("{problem}");
                }
                (status.broker, status.problem) = (None, problem);
            });
            *lock(&self.connection) = Connection::default();
            sleep(pause).await;
        }
    }

    /// Starts a broker if the port is free, joins the port's broker, and runs until that ends.
    async fn join_once(&self) -> anyhow::Result<()> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, self.port));
        match TcpListener::bind(address).await {
            Ok(socket) => {
                let broker = || Arc::new(Mutex::new(Broker::new(self.instance_id.clone())));
                let listener = Listener {
                    broker: self.own_broker.get_or_init(broker).clone(),
                    pin: self.pin.clone(),
                };
                let never_stops = watch::Sender::new(());
                tokio::spawn(async move {
                    crate::http::listener::serve(socket, listener.router(), &never_stops).await
                });
            }
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            Err(error) => bail!("cannot listen on {address}: {error}"),
        }
        let greeting = async {
            let url = format!("ws://{address}");
            let (mut socket, _) =
                connect_async_with_config(url, wire::socket_config(), true).await.ok()?;
            let hello = json!({ "type": "relay:hello", "instanceId": self.instance_id });
            futures_util::SinkExt::send(&mut socket, hello.to_string().into()).await.ok()?;
            let welcome = wire::next_text(&mut socket).await?;
            (Frame::parse(&welcome)?.kind == "relay:welcome").then_some((socket, welcome))
        };
        let (socket, welcome) =
            timeout(HELLO_TIMEOUT, greeting).await.ok().flatten().with_context(|| {
                format!("port {} is held by a program that does not answer as a hub", self.port)
            })?;
        let (outbox, outgoing) = mpsc::channel(MAX_QUEUED_FRAMES);
        lock(&self.connection).outbox = Some(outbox);
        self.on_frame(&welcome);
        wire::run_socket(socket, outgoing, Duration::MAX, |text| self.on_frame(&text)).await;
        Ok(())
    }

    fn on_frame(&self, text: &str) {
        let Some(frame) = Frame::parse(text) else { return };
        if matches!(frame.kind.as_str(), "relay:welcome" | "relay:state") {
            let Ok(broker) = serde_json::from_str::<BrokerState>(text) else { return };
            let is_attached = broker.extension_connected;
            self.status.send_modify(|status| {
                status.was_ever_attached |= is_attached;
                (status.broker, status.problem) = (Some(broker), None);
            });
            if !is_attached {
                lock(&self.connection).waiting.clear();
            }
            return;
        }
        let Some(id) = &frame.id else { return };
        let payload = frame.payload.map(RawValue::to_owned).unwrap_or_default();
        let mut connection = lock(&self.connection);
        if frame.is_progress() {
            drop(connection.waiting.get(id).map(|waiter| waiter.progress.try_send(payload)));
        } else if let Some(waiter) = connection.waiting.remove(id) {
            drop(waiter.reply.send(Reply { payload, is_error: frame.kind == "mcp:error" }));
        }
    }
}
