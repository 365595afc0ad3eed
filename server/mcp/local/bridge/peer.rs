//! This process's place on the bridge: it joins the hub, starts one if the port is free, and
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
use tokio_util::sync::CancellationToken;

use super::broker::Broker;
use super::listener::Listener;
use super::pin::Pin;
use super::wire::{self, BrokerState, Frame, GREETING_TIMEOUT, NOT_CONNECTED, Outbox, QUEUE};
use crate::mcp::session::transport::{Fields, Reply, Request, Unanswered};
use crate::util::lock;

/// Milliseconds before joining again. The spread keeps relays from all binding at once.
const REJOIN_MS: std::ops::Range<u64> = 20..300;
/// The pause between tries while another program has the port.
const RETRY: Duration = Duration::from_secs(1);
/// Progress frames waiting for one request's caller; later ones are dropped.
const PROGRESS_QUEUE: usize = 32;
/// How long a hub that is leaving lets other clients' calls finish.
const DRAIN: Duration = Duration::from_secs(1);
const DRAIN_POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Default)]
pub struct Status {
    /// `None` while this process has not joined a hub.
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
    pin: Pin,
    own_broker: OnceLock<Arc<Mutex<Broker>>>,
    line: Mutex<Line>,
}

#[derive(Default)]
struct Line {
    outbox: Option<Outbox>,
    waiting: HashMap<String, Waiter>,
}

struct Waiter {
    reply: oneshot::Sender<Reply>,
    progress: mpsc::Sender<Box<RawValue>>,
}

/// Cancels the request in the extension if it is given up before its reply.
struct Pending<'a>(&'a BridgePeer, String);

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let unanswered = lock(&self.0.line).waiting.remove(&self.1);
        if unanswered.is_some() {
            self.0.notify("mcp:cancel", &json!({ "id": self.1 }));
        }
    }
}

impl BridgePeer {
    /// Stays joined for the rest of the process's life.
    pub fn join(port: u16, pin: Pin) -> Arc<Self> {
        let bridge = Arc::new(Self {
            port,
            started: Instant::now(),
            status: watch::Sender::default(),
            instance_id: hex::encode(rand::random::<[u8; 8]>()),
            pin,
            own_broker: OnceLock::new(),
            line: Mutex::default(),
        });
        tokio::spawn(bridge.clone().stay_joined());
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
    pub async fn attached_within(&self, limit: Duration) -> bool {
        timeout(limit, self.status.subscribe().wait_for(Status::is_attached)).await.is_ok()
    }

    /// Sends a request whose reply does not matter. It is dropped while there is no hub.
    pub fn notify(&self, kind: &str, payload: &Value) {
        if let Some(outbox) = &lock(&self.line).outbox {
            outbox.try_send(wire::frame(&wire::new_id(), kind, payload)).unwrap_or_default();
        }
    }

    /// A request that neither waits for the extension to attach nor reports progress.
    pub async fn query(
        &self,
        kind: &'static str,
        payload: Value,
        answer_within: Duration,
    ) -> Result<Reply, Unanswered> {
        let (attach_within, cancelled) = (Duration::ZERO, &CancellationToken::new());
        let on_progress = &|_: &RawValue| ();
        self.ask(Request { kind, payload, attach_within, answer_within, cancelled, on_progress })
            .await
    }

    pub async fn ask(&self, request: Request<'_>) -> Result<Reply, Unanswered> {
        let asking = request.cancelled.run_until_cancelled(self.exchange(&request));
        asking.await.unwrap_or(Err(Unanswered::Cancelled))
    }

    async fn exchange(&self, request: &Request<'_>) -> Result<Reply, Unanswered> {
        if !self.attached_within(request.attach_within).await {
            return Err(Unanswered::Offline);
        }
        let id = wire::new_id();
        let text = wire::frame(&id, request.kind, &request.payload);
        let (reply, mut replied) = oneshot::channel();
        let (progress, mut progressed) = mpsc::channel(PROGRESS_QUEUE);
        {
            let mut line = lock(&self.line);
            let sent = line.outbox.as_ref().and_then(|outbox| outbox.try_send(text).ok());
            sent.ok_or(Unanswered::Offline)?;
            line.waiting.insert(id.clone(), Waiter { reply, progress });
        }
        let _pending = Pending(self, id);
        let reply = loop {
            tokio::select! {
                biased;
                Some(frame) = progressed.recv() => (request.on_progress)(&frame),
                reply = &mut replied => break reply.or(Err(Unanswered::Lost))?,
                () = sleep(request.answer_within) => return Err(Unanswered::TimedOut),
            }
        };
        let was_not_sent = reply.is_error
            && Fields::of(&reply.payload).text("error").as_deref() == Some(NOT_CONNECTED);
        if was_not_sent { Err(Unanswered::Offline) } else { Ok(reply) }
    }

    /// Call it before the process exits, in case other clients' calls pass through its hub.
    pub async fn drain(&self) {
        let Some(broker) = self.own_broker.get() else { return };
        let deadline = Instant::now() + DRAIN;
        loop {
            // Also after the last reply, which may still be on its way out.
            let was_idle = lock(broker).is_idle();
            sleep(DRAIN_POLL).await;
            if was_idle || Instant::now() >= deadline {
                return;
            }
        }
    }

    async fn stay_joined(self: Arc<Self>) {
        loop {
            let problem = self.take_part().await.err().map(|error| format!("{error:#}"));
            let pause = match &problem {
                Some(_) => RETRY,
                None => Duration::from_millis(rand::random_range(REJOIN_MS)),
            };
            self.status.send_modify(|status| {
                if let Some(problem) = problem.as_ref().filter(|_| status.problem != problem) {
                    tracing::warn!("{problem}");
                }
                (status.broker, status.problem) = (None, problem);
            });
            *lock(&self.line) = Line::default();
            sleep(pause).await;
        }
    }

    /// Returns when the hub that it joined has gone.
    async fn take_part(&self) -> anyhow::Result<()> {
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
            timeout(GREETING_TIMEOUT, greeting).await.ok().flatten().with_context(|| {
                format!("port {} is held by a program that does not answer as a hub", self.port)
            })?;
        let (outbox, outgoing) = mpsc::channel(QUEUE);
        lock(&self.line).outbox = Some(outbox);
        self.on_frame(&welcome);
        wire::carry(socket, outgoing, Duration::MAX, |text| self.on_frame(&text)).await;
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
                lock(&self.line).waiting.clear();
            }
            return;
        }
        let Some(id) = &frame.id else { return };
        let payload = frame.payload.map(RawValue::to_owned).unwrap_or_default();
        let mut line = lock(&self.line);
        if frame.is_progress() {
            drop(line.waiting.get(id).map(|waiter| waiter.progress.try_send(payload)));
        } else if let Some(waiter) = line.waiting.remove(id) {
            drop(waiter.reply.send(Reply { payload, is_error: frame.kind == "mcp:error" }));
        }
    }
}
