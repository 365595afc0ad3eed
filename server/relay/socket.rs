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

use super::protocol::envelope::StockMessage;
use super::protocol::policy::{self, Action, Input, LARGEST_PAGE_MESSAGE, Refusal, Rejected};
use super::protocol::{Client, Close, Envelope, Frame, IDLE_CAPACITY, LARGEST_FRAME, Role};
use super::registry::Seat;
use crate::domain::{BrowserId, Scope, Timestamp};
use crate::limits::RateLimiter;
use crate::observe::metrics::METRICS;

/// The bytes read, or written, before other sockets get a turn.
const BATCH: usize = 128 << 10;
/// Heartbeats that may pass with nothing heard, or with a write stuck, before the socket is closed.
const PATIENCE: u8 = 3;
/// Protocol pings that a peer may send while it reads nothing; each queues a pong.
const MOST_UNREAD_PONGS: u16 = 4096;
/// A viewer's allowance. A frame costs one, plus one for each [`BYTES_PER_COST`].
const VIEWER_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(500).unwrap()).allow_burst(NonZeroU32::new(5000).unwrap());
const BYTES_PER_COST: usize = 4 << 10;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// A slow peer has a backlog to read before it gets to the reason.
const SLOW_CLOSE_TIMEOUT: Duration = Duration::from_secs(20);

pub type Socket = WebSocketStream<super::tcp::Stream>;

/// What a socket was admitted as.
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
type End = Option<Close>;

struct Pump<'a> {
    traffic: &'a RateLimiter<BrowserId>,
    socket: &'a mut Socket,
    seat: Seat,
    params: SessionParams,
    allowance: Option<DefaultDirectRateLimiter>,
    /// Frames taken from the room and not yet fed to the socket.
    batch: VecDeque<Frame>,
    is_flushing: bool,
    silent_beats: u8,
    stuck_beats: u8,
    unread_pongs: u16,
    /// Bytes read that are less than the KiB in which a tenant is charged.
    uncharged: usize,
}

pub fn open(stream: TcpStream) -> Socket {
    ServerBuilder::new()
        .config(Config::default().flush_threshold(BATCH))
        .limits(Limits::default().max_payload_len(Some(LARGEST_FRAME)))
        .serve(stream.into())
}

/// Serves the socket until it should end, and leaves the room.
pub async fn serve(
    socket: &mut Socket,
    seat: Seat,
    params: SessionParams,
    traffic: &RateLimiter<BrowserId>,
) -> End {
    let mut pump = Pump {
        traffic,
        socket,
        seat,
        params,
        allowance: params.is_rate_limited.then(|| DefaultDirectRateLimiter::direct(VIEWER_QUOTA)),
        batch: VecDeque::new(),
        is_flushing: false,
        silent_beats: 0,
        stuck_beats: 0,
        unread_pongs: 0,
        uncharged: 0,
    };
    let mut timer = pin!(sleep(pump.until_next_beat()));
    poll_fn(|cx| match pump.turn(cx, timer.as_mut()) {
        Ok(()) => Poll::Pending,
        Err(end) => Poll::Ready(end),
    })
    .await
}

impl Pump<'_> {
    fn turn(&mut self, cx: &mut Context, mut timer: Pin<&mut Sleep>) -> Result<(), End> {
        while timer.as_mut().poll(cx).is_ready() {
            self.beat()?;
            timer.as_mut().reset(Instant::now() + self.until_next_beat());
        }
        let (mut actions, mut bytes) = (Vec::new(), 0);
        let read = self.read(cx, &mut actions, &mut bytes);
        if !actions.is_empty() {
            METRICS.received.add(actions.len(), bytes);
            self.seat.apply(actions.into_iter());
        }
        read?;
        // A viewer has an allowance of its own, so that it cannot spend its source's.
        let kib = self.uncharged >> 10;
        self.uncharged -= kib << 10;
        if self.params.role == Role::Source && self.traffic.spend(self.seat.browser(), kib).is_err()
        {
            return Err(Some(Close::RateLimited));
        }
        self.write(cx)
    }

    fn until_next_beat(&self) -> Duration {
        let heartbeat = self.params.heartbeat;
        self.params.expires_at.map_or(heartbeat, |at| at.since(Timestamp::now()).min(heartbeat))
    }

    fn beat(&mut self) -> Result<(), End> {
        if self.params.expires_at.is_some_and(|at| at <= Timestamp::now()) {
            return Err(Some(Close::Expired));
        }
        self.silent_beats += 1;
        self.stuck_beats += u8::from(self.is_flushing);
        if self.stuck_beats > PATIENCE {
            return Err(Some(Close::TooSlow));
        }
        if self.silent_beats > PATIENCE {
            return Err(Some(Close::Silent));
        }
        self.is_flushing = true;
        self.socket.start_send_unpin(Message::ping("")).map_err(|_| None)
    }

    fn read(
        &mut self,
        cx: &mut Context,
        actions: &mut Vec<Action>,
        bytes: &mut usize,
    ) -> Result<(), End> {
        let mut work = 0;
        while work < BATCH {
            let message = match self.socket.poll_next_unpin(cx) {
                Poll::Pending => return Ok(()),
                Poll::Ready(Some(Ok(message))) if !message.is_close() => message,
                Poll::Ready(Some(Err(tokio_websockets::Error::PayloadTooLong { .. }))) => {
                    return Err(Some(Close::TooLarge));
                }
                Poll::Ready(_) => return Err(None),
            };
            self.silent_beats = 0;
            *bytes += message.as_payload().len();
            let size = self.interpret(message, actions)?;
            work += size + Frame::OVERHEAD;
            self.uncharged += size + Frame::OVERHEAD;
            let cost = NonZeroU32::MIN.saturating_add((size / BYTES_PER_COST) as u32);
            if self.allowance.as_ref().is_some_and(|left| !matches!(left.check_n(cost), Ok(Ok(()))))
            {
                return Err(Some(Close::RateLimited));
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    /// Adds the message's action to `actions`, and returns how many bytes that took reading.
    fn interpret(&mut self, message: Message, actions: &mut Vec<Action>) -> Result<usize, End> {
        let SessionParams { client, role, scope, .. } = self.params;
        let mut size = message.as_payload().len();
        if message.is_ping() {
            self.unread_pongs += 1;
            self.is_flushing = true;
            if self.unread_pongs > MOST_UNREAD_PONGS {
                return Err(Some(Close::RateLimited));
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
                policy::decide(self.seat.peer, role, scope, input)
            }
            Err(Rejected::Refuse(refusal)) => {
                // It may have been decompressed at length before it proved unreadable.
                size = size.max(BATCH);
                Err(refusal)
            }
            Err(Rejected::Close(reason)) => return Err(Some(reason)),
        };
        actions.push(decision.unwrap_or_else(|refusal| Action::Reply(refusal.frame())));
        Ok(size)
    }

    fn write(&mut self, cx: &mut Context) -> Result<(), End> {
        // A stuck socket takes no more frames, but must still learn that it has been put out.
        let limit = if self.flush(cx)? { BATCH } else { 0 };
        self.seat.drain(cx.waker(), &mut self.batch, limit)?;
        if limit == 0 || self.batch.is_empty() {
            return Ok(());
        }
        let (frames, weight) =
            (self.batch.len(), self.batch.iter().map(Frame::weight).sum::<usize>());
        METRICS.sent.add(frames, weight - frames * Frame::OVERHEAD);
        if self.flush(cx)? && weight >= BATCH {
            cx.waker().wake_by_ref();
        }
        Ok(())
    }

    /// Feeds the batch to the socket and flushes it. False if the peer has yet to take some of it.
    fn flush(&mut self, cx: &mut Context) -> Result<bool, End> {
        while !self.batch.is_empty() {
            if self.socket.poll_ready_unpin(cx).map_err(|_| None)?.is_pending() {
                return Ok(false);
            }
            if let Some(frame) = self.batch.pop_front() {
                self.socket
                    .start_send_unpin(encode(self.params.client, frame))
                    .map_err(|_| None)?;
                self.is_flushing = true;
            }
        }
        if self.is_flushing && self.socket.poll_flush_unpin(cx).map_err(|_| None)?.is_ready() {
            (self.is_flushing, self.stuck_beats, self.unread_pongs) = (false, 0, 0);
            self.batch.shrink_to(IDLE_CAPACITY);
        }
        Ok(!self.is_flushing)
    }
}

/// Gives the reason and waits a moment for the peer to hang up. Closing with its data unread
/// would reset the connection, and the reason could be lost.
pub async fn close(mut socket: Socket, reason: End) {
    let wait = if reason == Some(Close::TooSlow) { SLOW_CLOSE_TIMEOUT } else { CLOSE_TIMEOUT };
    let farewell = async move {
        if let Some((code, text)) = reason.map(Close::code_and_reason) {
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
    if let Ok(Err(error)) = timeout(wait, farewell).await {
        tracing::debug!(%error, "socket did not close cleanly");
    }
}

/// The frame in a form that this client reads. Our own viewer cannot bound what `_lz` expands
/// to, so that is checked for it here.
fn encode(client: Client, frame: Frame) -> Message {
    match (frame, client) {
        (Frame::Binary(bytes), _) => Message::binary(bytes),
        (Frame::Text(bytes, Envelope::Ps), Client::Fsb)
        | (Frame::Text(bytes, Envelope::Lz), Client::PhantomStream | Client::Native) => {
            match StockMessage::parse(bytes.clone(), LARGEST_PAGE_MESSAGE) {
                Ok(_) if client == Client::Native => Message::text(bytes),
                Ok(message) => Message::text(message.plain),
                Err(cause) => encode(client, Refusal::Unreadable(cause).frame()),
            }
        }
        (Frame::Text(bytes, _), _) => Message::text(bytes),
    }
}
