//! Moves one socket's bytes, and watches its heartbeat, rate and expiry.
//!
//! Reading and writing never wait for each other, so a peer that has stopped reading is still
//! closed on time. Everything that is ready is fed to the socket before one flush.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::num::NonZeroU32;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use governor::{DefaultDirectRateLimiter, Quota};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_websockets::{CloseCode, Config, Limits, Message, ServerBuilder, WebSocketStream};

use super::protocol::policy::{self, Action, Input, InputError, MAX_PAGE_MESSAGE_BYTES, Refusal};
use super::protocol::{
    Client, CloseReason, Envelope, Frame, IDLE_CAPACITY, MAX_FRAME_BYTES, Role, StockMessage,
};
use super::registry::PeerHandle;
use crate::domain::{BrowserId, Scope, Timestamp};
use crate::limits::RateLimiter;
use crate::observe::metrics::METRICS;

/// The bytes read, or written, before other sockets get a turn.
const BATCH_BYTES: usize = 128 << 10;
/// Heartbeats that may pass with nothing heard, or with a write stuck, before the socket is closed.
const MAX_MISSED_HEARTBEATS: u8 = 3;
/// Protocol pings that a peer may send while it reads nothing; each queues a pong.
const MAX_UNREAD_PONGS: u16 = 4096;
/// A viewer's rate limit. A frame costs one, plus one for each [`BYTES_PER_COST`].
const VIEWER_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(500).unwrap()).allow_burst(NonZeroU32::new(5000).unwrap());
const BYTES_PER_COST: usize = 4 << 10;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// The wait for a slow peer, which has a backlog to read before it gets to the close frame.
const SLOW_CLOSE_TIMEOUT: Duration = Duration::from_secs(20);

pub type Socket = WebSocketStream<super::tcp::BatchedStream>;

/// What a socket was admitted as, and the limits that apply to it.
#[derive(Clone, Copy)]
pub struct SessionParams {
    pub client: Client,
    pub role: Role,
    pub scope: Scope,
    pub expires_at: Option<Timestamp>,
    pub heartbeat: Duration,
    /// Whether [`VIEWER_QUOTA`] applies.
    pub is_rate_limited: bool,
}

/// How serving ends: with a reason to give, or with `None` if the peer or the socket ended it.
type Ending = Option<CloseReason>;

struct Session<'a> {
    traffic: &'a RateLimiter<BrowserId>,
    socket: &'a mut Socket,
    handle: PeerHandle,
    params: SessionParams,
    rate_limiter: Option<DefaultDirectRateLimiter>,
    /// Frames taken from the room and not yet fed to the socket.
    batch: VecDeque<Frame>,
    is_flushing: bool,
    silent_heartbeats: u8,
    stuck_heartbeats: u8,
    unread_pongs: u16,
    /// Bytes read but not yet charged to the browser's traffic, which is counted in whole KiB.
    uncounted_bytes: usize,
}

pub fn open(stream: TcpStream) -> Socket {
    ServerBuilder::new()
        .config(Config::default().flush_threshold(BATCH_BYTES))
        .limits(Limits::default().max_payload_len(Some(MAX_FRAME_BYTES)))
        .serve(stream.into())
}

/// Serves the socket until it should end, and leaves the room.
pub async fn serve(
    socket: &mut Socket,
    handle: PeerHandle,
    params: SessionParams,
    traffic: &RateLimiter<BrowserId>,
) -> Ending {
    let rate_limiter =
        params.is_rate_limited.then(|| DefaultDirectRateLimiter::direct(VIEWER_QUOTA));
    let mut session = Session {
        traffic,
        socket,
        handle,
        params,
        rate_limiter,
        batch: VecDeque::new(),
        is_flushing: false,
        silent_heartbeats: 0,
        stuck_heartbeats: 0,
        unread_pongs: 0,
        uncounted_bytes: 0,
    };
    let mut timer = pin!(sleep(session.until_next_heartbeat()));
    poll_fn(|cx| match session.poll_once(cx, timer.as_mut()) {
        Ok(()) => Poll::Pending,
        Err(end) => Poll::Ready(end),
    })
    .await
}

impl Session<'_> {
    fn poll_once(&mut self, cx: &mut Context, mut timer: Pin<&mut Sleep>) -> Result<(), Ending> {
        while timer.as_mut().poll(cx).is_ready() {
            self.heartbeat()?;
            timer.as_mut().reset(Instant::now() + self.until_next_heartbeat());
        }
        let (mut actions, mut bytes) = (Vec::new(), 0);
        let read = self.read(cx, &mut actions, &mut bytes);
        if !actions.is_empty() {
            METRICS.received.add(actions.len(), bytes);
            self.handle.apply(actions.into_iter());
        }
        read?;
        // A viewer has a rate limit of its own, so that it cannot spend its source's.
        let kib = self.uncounted_bytes >> 10;
        self.uncounted_bytes -= kib << 10;
        if self.params.role == Role::Source
            && self.traffic.spend(&self.handle.room.browser, kib).is_err()
        {
            return Err(Some(CloseReason::RateLimited));
        }
        self.write(cx)
    }

    fn until_next_heartbeat(&self) -> Duration {
        let heartbeat = self.params.heartbeat;
        self.params.expires_at.map_or(heartbeat, |at| at.since(Timestamp::now()).min(heartbeat))
    }

    fn heartbeat(&mut self) -> Result<(), Ending> {
        if self.params.expires_at.is_some_and(|at| at <= Timestamp::now()) {
            return Err(Some(CloseReason::Expired));
        }
        self.silent_heartbeats += 1;
        self.stuck_heartbeats += u8::from(self.is_flushing);
        if self.stuck_heartbeats > MAX_MISSED_HEARTBEATS {
            return Err(Some(CloseReason::TooSlow));
        }
        if self.silent_heartbeats > MAX_MISSED_HEARTBEATS {
            return Err(Some(CloseReason::Silent));
        }
        self.is_flushing = true;
        self.socket.start_send_unpin(Message::ping("")).map_err(|_| None)
    }

    fn read(
        &mut self,
        cx: &mut Context,
        actions: &mut Vec<Action>,
        bytes: &mut usize,
    ) -> Result<(), Ending> {
        let mut work = 0;
        while work < BATCH_BYTES {
            let message = match self.socket.poll_next_unpin(cx) {
                Poll::Pending => return Ok(()),
                Poll::Ready(Some(Ok(message))) if !message.is_close() => message,
                Poll::Ready(Some(Err(tokio_websockets::Error::PayloadTooLong { .. }))) => {
                    return Err(Some(CloseReason::TooLarge));
                }
                Poll::Ready(_) => return Err(None),
            };
            self.silent_heartbeats = 0;
            *bytes += message.as_payload().len();
            let size = self.handle_message(message, actions)?;
            work += size + Frame::OVERHEAD;
            self.uncounted_bytes += size + Frame::OVERHEAD;
            let cost = NonZeroU32::MIN.saturating_add((size / BYTES_PER_COST) as u32);
            let limiter = self.rate_limiter.as_ref();
            if limiter.is_some_and(|limiter| !matches!(limiter.check_n(cost), Ok(Ok(())))) {
                return Err(Some(CloseReason::RateLimited));
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    /// Adds the message's action to `actions`, and returns its size, decompressed if that is more.
    fn handle_message(
        &mut self,
        message: Message,
        actions: &mut Vec<Action>,
    ) -> Result<usize, Ending> {
        let SessionParams { client, role, scope, .. } = self.params;
        let mut size = message.as_payload().len();
        if message.is_ping() {
            self.unread_pongs += 1;
            self.is_flushing = true;
            if self.unread_pongs > MAX_UNREAD_PONGS {
                return Err(Some(CloseReason::RateLimited));
            }
        }
        if message.is_ping() || message.is_pong() {
            return Ok(size);
        }
        let is_native = message.is_binary() && client == Client::Native;
        let decision = match Input::read(message.into_payload().into(), is_native, role) {
            Ok(input) => {
                if let Input::Stock(message) = &input {
                    size = size.max(message.plain.len());
                }
                policy::decide(self.handle.peer, role, scope, input)
            }
            Err(InputError::Refuse(refusal)) => {
                // It may have been decompressed at length before it proved unreadable.
                size = size.max(BATCH_BYTES);
                Err(refusal)
            }
            Err(InputError::Close(reason)) => return Err(Some(reason)),
        };
        actions.push(decision.unwrap_or_else(|refusal| Action::Reply(refusal.frame())));
        Ok(size)
    }

    fn write(&mut self, cx: &mut Context) -> Result<(), Ending> {
        // A stuck socket takes no more frames, but must still learn that it has been evicted.
        let limit = if self.flush(cx)? { BATCH_BYTES } else { 0 };
        self.handle.drain(cx.waker(), &mut self.batch, limit)?;
        if limit == 0 || self.batch.is_empty() {
            return Ok(());
        }
        let frames = self.batch.len();
        let memory_size: usize = self.batch.iter().map(Frame::memory_size).sum();
        METRICS.sent.add(frames, memory_size - frames * Frame::OVERHEAD);
        if self.flush(cx)? && memory_size >= BATCH_BYTES {
            cx.waker().wake_by_ref();
        }
        Ok(())
    }

    /// Feeds the batch to the socket and flushes it. False if the peer has yet to take some of it.
    fn flush(&mut self, cx: &mut Context) -> Result<bool, Ending> {
        while !self.batch.is_empty() {
            if self.socket.poll_ready_unpin(cx).map_err(|_| None)?.is_pending() {
                return Ok(false);
            }
            if let Some(frame) = self.batch.pop_front() {
                let message = encode(self.params.client, frame);
                self.socket.start_send_unpin(message).map_err(|_| None)?;
                self.is_flushing = true;
            }
        }
        if self.is_flushing && self.socket.poll_flush_unpin(cx).map_err(|_| None)?.is_ready() {
            (self.is_flushing, self.stuck_heartbeats, self.unread_pongs) = (false, 0, 0);
            self.batch.shrink_to(IDLE_CAPACITY);
        }
        Ok(!self.is_flushing)
    }
}

/// Sends the close frame, and waits a moment for the peer to hang up. Closing with its data unread
/// would reset the connection, and the reason could be lost.
pub async fn close(mut socket: Socket, reason: Ending) {
    let wait =
        if reason == Some(CloseReason::TooSlow) { SLOW_CLOSE_TIMEOUT } else { CLOSE_TIMEOUT };
    let closing = async move {
        if let Some((code, text)) = reason.map(CloseReason::code_and_reason) {
            match socket.start_send_unpin(Message::close(CloseCode::try_from(code).ok(), text)) {
                // The library has queued a close frame of its own.
                Ok(()) | Err(tokio_websockets::Error::AlreadyClosed) => {}
                Err(error) => return Err(error),
            }
        }
        socket.flush().await?;
        let mut stream = socket.into_inner();
        stream.shutdown().await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
        Ok(())
    };
    if let Ok(Err(error)) = timeout(wait, closing).await {
        tracing::debug!(%error, "socket did not close cleanly");
    }
}

/// Converts a frame to a form that the client reads. Our own viewer cannot bound what `_lz` expands
/// to, so that is checked for it here.
fn encode(client: Client, frame: Frame) -> Message {
    match (frame, client) {
        (Frame::Binary(bytes), _) => Message::binary(bytes),
        (Frame::Text(bytes, Envelope::Ps), Client::Fsb)
        | (Frame::Text(bytes, Envelope::Lz), Client::PhantomStream | Client::Native) => {
            match StockMessage::parse(bytes.clone(), MAX_PAGE_MESSAGE_BYTES) {
                Ok(_) if client == Client::Native => Message::text(bytes),
                Ok(message) => Message::text(message.plain),
                Err(cause) => encode(client, Refusal::Malformed(cause).frame()),
            }
        }
        (Frame::Text(bytes, _), _) => Message::text(bytes),
    }
}
