//! One socket's task: it reads the peer's frames, finishes the writes that the room could not, and
//! watches the heartbeat, the rate and the expiry.
//!
//! Reading and writing never wait for each other, so a peer that has stopped reading is still
//! closed on time.

use std::future::poll_fn;
use std::num::NonZeroU32;
use std::pin::{Pin, pin};
use std::sync::LazyLock;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota};
use tokio::time::{Sleep, sleep, timeout};

use super::protocol::policy::{self, Action, Input, InputError};
use super::protocol::{Client, CloseReason, Frame, Role};
use super::registry::{PeerHandle, pacing};
use super::websocket::{Ending, Message, Reader, Writer};
use crate::domain::{BrowserId, Scope, Timestamp};
use crate::limits::RateLimiter;
use crate::memory::{MAX_STALL, MAX_WAIT};
use crate::observe::metrics::METRICS;

/// The bytes, once decompressed, that are handled before other sockets get a turn.
const BATCH_BYTES: usize = 256 << 10;
/// What an unreadable frame counts as, since it may have been decompressed at length.
const UNREADABLE_BYTES: usize = 128 << 10;
/// Heartbeats for which a ping may go unanswered, a write be stuck or a frame stay unfinished.
const MAX_MISSED_HEARTBEATS: u32 = 2;
/// How often a socket is checked while it holds memory, and while it waits for some.
const HOLDING_INTERVAL: Duration = Duration::from_secs(1);
const WAITING_INTERVAL: Duration = Duration::from_millis(50);
/// A viewer's rate limit. A frame costs one, plus one for each [`BYTES_PER_COST`].
const VIEWER_QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(500).unwrap()).allow_burst(NonZeroU32::new(5000).unwrap());
const BYTES_PER_COST: usize = 4 << 10;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// The wait for a slow peer, which has a backlog to read before it gets to the close frame.
const SLOW_CLOSE_TIMEOUT: Duration = Duration::from_secs(20);

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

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

struct Session<'a> {
    traffic: &'a RateLimiter<BrowserId>,
    handle: PeerHandle,
    params: SessionParams,
    rate_limiter: Option<DefaultDirectRateLimiter>,
    heard_at: Instant,
    unanswered_pings: u32,
    /// Since when a frame has been unfinished.
    unfinished_since: Option<Instant>,
    /// Whether the timer is set for the short interval of a socket that holds memory.
    is_checking_often: bool,
    /// The code with which the peer closed, which the answer repeats.
    peer_code: Option<u16>,
    /// Bytes read but not yet charged to the browser's traffic, which is counted in whole KiB.
    uncounted_bytes: usize,
}

/// What one read of the socket brought.
#[derive(Default)]
struct Batch {
    actions: Vec<Action>,
    bytes: usize,
    work: usize,
}

/// Serves the socket until it should end, and leaves the room. Returns why it ended, and the
/// writer with its close frame queued.
pub async fn serve(
    reader: &mut Reader,
    writer: Writer,
    handle: PeerHandle,
    params: SessionParams,
    traffic: &RateLimiter<BrowserId>,
) -> (Ending, Option<Writer>) {
    handle.attach(poll_fn(|cx| Poll::Ready(cx.waker().clone())).await, writer);
    let rate_limiter =
        params.is_rate_limited.then(|| DefaultDirectRateLimiter::direct(VIEWER_QUOTA));
    let mut session = Session {
        traffic,
        handle,
        params,
        rate_limiter,
        heard_at: Instant::now(),
        unanswered_pings: 0,
        unfinished_since: None,
        is_checking_often: false,
        peer_code: None,
        uncounted_bytes: 0,
    };
    let mut timer = pin!(sleep(session.until_next_heartbeat()));
    let ending = poll_fn(|cx| match session.poll_once(cx, reader, timer.as_mut()) {
        Ok(()) => Poll::Pending,
        Err(ending) => Poll::Ready(ending),
    })
    .await;
    let mut writer = session.handle.detach();
    if let Some(writer) = &mut writer {
        let (code, text) = ending.map(CloseReason::code_and_reason).unzip();
        writer.close(code.or(session.peer_code), text.unwrap_or_default());
    }
    (ending, writer)
}

impl Session<'_> {
    fn poll_once(
        &mut self,
        cx: &mut Context,
        reader: &mut Reader,
        mut timer: Pin<&mut Sleep>,
    ) -> Result<(), Ending> {
        let mut is_due = timer.as_mut().poll(cx).is_ready();
        self.read(cx, reader)?;
        if is_due {
            self.check_input(reader)?;
        }
        let blocked_since = self.handle.poll_write(cx)?;
        if is_due && blocked_since.is_some_and(|since| self.is_too_slow(since.elapsed())) {
            if self.handle.room.backlog.is_wanted_by_others() {
                self.handle.with_writer(Writer::abandon);
            }
            return Err(Some(CloseReason::TooSlow));
        }
        let is_waiting = reader.waiting_since().is_some();
        let is_holding = blocked_since.is_some() || self.unfinished_since.is_some();
        is_due |= is_waiting || (is_holding && !self.is_checking_often);
        if is_due {
            let interval = if is_waiting { WAITING_INTERVAL } else { HOLDING_INTERVAL };
            let interval = if is_waiting || is_holding { interval } else { Duration::MAX };
            self.is_checking_often = is_holding;
            timer
                .as_mut()
                .reset((Instant::now() + self.until_next_heartbeat().min(interval)).into());
            if timer.poll(cx).is_ready() {
                cx.waker().wake_by_ref();
            }
        }
        Ok(())
    }

    /// The time until the peer has been silent for one more heartbeat, or its grant expires.
    fn until_next_heartbeat(&self) -> Duration {
        let silence = self.params.heartbeat * (self.unanswered_pings + 1);
        // All sockets' heartbeats fall on whole seconds, so that they wake the thread together.
        let due = self.heard_at.saturating_duration_since(*EPOCH) + silence;
        let left = Duration::from_secs(due.as_secs() + 1).saturating_sub(EPOCH.elapsed());
        self.params.expires_at.map_or(left, |at| at.since(Timestamp::now()).min(left))
    }

    fn is_too_slow(&self, blocked_for: Duration) -> bool {
        blocked_for > self.params.heartbeat * MAX_MISSED_HEARTBEATS
            || (blocked_for > MAX_STALL && self.handle.room.backlog.is_wanted_by_others())
    }

    /// Ends a socket that has expired, gone silent or stalled in a frame, and pings a quiet one.
    fn check_input(&mut self, reader: &Reader) -> Result<(), CloseReason> {
        let SessionParams { expires_at, heartbeat, .. } = self.params;
        let is_over = |since: Option<Instant>, limit| since.is_some_and(|at| at.elapsed() > limit);
        let silence = self.heard_at.elapsed();
        if expires_at.is_some_and(|at| at <= Timestamp::now()) {
            return Err(CloseReason::Expired);
        }
        if is_over(reader.waiting_since(), MAX_WAIT) {
            reader.lease.count_refusal();
            return Err(CloseReason::TryLater);
        }
        let is_stalled = silence > MAX_STALL && reader.waiting_since().is_none();
        if is_over(self.unfinished_since, heartbeat * MAX_MISSED_HEARTBEATS)
            || (is_stalled && reader.lease.is_wanted_by_others())
        {
            return Err(CloseReason::TooSlow);
        }
        if silence >= heartbeat * (self.unanswered_pings + 1) {
            if self.unanswered_pings == MAX_MISSED_HEARTBEATS {
                return Err(CloseReason::Silent);
            }
            self.unanswered_pings += 1;
            self.handle.with_writer(Writer::ping);
        }
        Ok(())
    }

    fn read(&mut self, cx: &mut Context, reader: &mut Reader) -> Result<(), Ending> {
        let mut batch = Batch::default();
        let read = reader.poll(cx, |message| self.on_message(message, &mut batch));
        if !batch.actions.is_empty() {
            METRICS.received.add(batch.actions.len(), batch.bytes);
            self.handle.apply(batch.actions.into_iter());
        }
        if read? {
            pacing::count_read();
            (self.heard_at, self.unanswered_pings) = (Instant::now(), 0);
        }
        let since = self.unfinished_since.unwrap_or(self.heard_at);
        self.unfinished_since = (reader.lease.bytes() > 0).then_some(since);
        // A viewer has a rate limit of its own, so that it cannot spend its source's.
        self.uncounted_bytes += batch.work;
        let kib = self.uncounted_bytes >> 10;
        self.uncounted_bytes -= kib << 10;
        if self.params.role == Role::Source
            && self.traffic.spend(&self.handle.room.browser, kib).is_err()
        {
            return Err(Some(CloseReason::RateLimited));
        }
        Ok(())
    }

    /// Adds a message's action to the batch, and returns whether the batch takes more.
    fn on_message(&mut self, message: Message, batch: &mut Batch) -> Result<bool, Ending> {
        let size = match message {
            Message::Binary(bytes) => {
                self.on_frame(bytes, self.params.client == Client::Native, batch)?
            }
            Message::Text(bytes) => self.on_frame(bytes, false, batch)?,
            Message::Ping(payload) => {
                self.handle.with_writer(|writer| writer.pong(&payload));
                payload.len()
            }
            Message::Pong => 0,
            Message::Close(code) => {
                self.peer_code = code;
                return Err(None);
            }
        };
        batch.work += size + Frame::OVERHEAD;
        let cost = NonZeroU32::MIN.saturating_add((size / BYTES_PER_COST) as u32);
        let limiter = self.rate_limiter.as_ref();
        if limiter.is_some_and(|limiter| !matches!(limiter.check_n(cost), Ok(Ok(())))) {
            return Err(Some(CloseReason::RateLimited));
        }
        Ok(batch.work < BATCH_BYTES)
    }

    /// Authorises a frame, and returns its size, decompressed if that is more.
    fn on_frame(
        &mut self,
        bytes: bytes::Bytes,
        is_native: bool,
        batch: &mut Batch,
    ) -> Result<usize, CloseReason> {
        let (SessionParams { role, scope, .. }, mut size) = (self.params, bytes.len());
        batch.bytes += size;
        self.unfinished_since = None;
        let decision = match Input::read(bytes, is_native, role) {
            Ok(input) => {
                if let Input::Stock(message) = &input {
                    size = size.max(message.plain.len());
                }
                policy::decide(self.handle.peer, role, scope, input)
            }
            Err(InputError::Refuse(refusal)) => {
                size = size.max(UNREADABLE_BYTES);
                Err(refusal)
            }
            Err(InputError::Close(reason)) => return Err(reason),
        };
        batch.actions.push(decision.unwrap_or_else(|refusal| Action::Reply(refusal.frame())));
        Ok(size)
    }
}

/// Sends what is queued, and waits a moment for the peer to hang up. Closing with its data unread
/// would reset the connection, and the reason could be lost.
pub async fn close(mut reader: Reader, mut writer: Writer, ending: Ending) {
    let wait =
        if ending == Some(CloseReason::TooSlow) { SLOW_CLOSE_TIMEOUT } else { CLOSE_TIMEOUT };
    // Dropping the writer shuts its side of the connection down.
    let sending = async move { poll_fn(|cx| writer.poll_flush(cx)).await };
    if let Ok(Err(error)) =
        timeout(wait, async { tokio::try_join!(reader.discard(), sending) }).await
    {
        tracing::debug!(%error, "socket did not close cleanly");
    }
}
