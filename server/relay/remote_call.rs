//! Carries a remote agent's tool call to the browser. A call joins the room as a peer while it
//! runs, so it crosses nodes and is revoked like a viewer. Leaving cancels it. It is never resent.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use flate2::bufread::DeflateDecoder;
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use super::Relay;
use super::admission::{Admission, JoinRequest};
use super::protocol::header::{self, Header, Kind};
use super::protocol::{Client, CloseReason, Dialect, Frame, Input, MAX_FRAME_BYTES, Role, policy};
use super::registry::PeerHandle;
use super::room::MAX_REMOTE_CALLS;
use crate::auth::Credential;
use crate::domain::{GrantId, Identity, Scope, Timestamp};
use crate::error::{ApiError, ApiResult};
use crate::memory::{Holders, RequestMemory};

const MAX_CALL_TIME: Duration = Duration::from_secs(60 * 60);
/// The bound on a reply, both before and after inflating.
const MAX_REPLY_BYTES: usize = 16 << 20;
/// How long a reply waits for memory. It is long, as the call has run and cannot be refused.
const REPLY_MEMORY_WAIT: Duration = Duration::from_secs(30);
/// The request's own lease covers this much, so progress and short replies never wait for memory.
const COVERED_REPLY_BYTES: usize = 32 << 10;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("The browser is offline. Its owner must start Chrome with the FSB extension.")]
    Offline,
    #[error("This browser runs the stock FSB extension, which takes no remote calls.")]
    StockExtension,
    #[error("The browser is not keeping up, or already runs {MAX_REMOTE_CALLS} remote calls.")]
    Busy,
    #[error("The call is larger than {} MiB.", MAX_FRAME_BYTES >> 20)]
    TooLarge,
    #[error("This access was revoked.")]
    Revoked,
    #[error("This access has expired.")]
    Expired,
    #[error("The connection to the browser was lost.")]
    Lost,
    #[error("The browser did not answer in time.")]
    TimedOut,
    #[error("The browser's answer is unreadable, or larger than {} MiB.", MAX_REPLY_BYTES >> 20)]
    BadReply,
    #[error("The call did run, but the server was too busy to pass the browser's answer on.")]
    NoMemory,
}

impl From<CloseReason> for CallError {
    fn from(reason: CloseReason) -> Self {
        match reason {
            CloseReason::Revoked => Self::Revoked,
            CloseReason::Expired => Self::Expired,
            CloseReason::TryLater => Self::Busy,
            CloseReason::TooSlow => Self::BadReply,
            _ => Self::Lost,
        }
    }
}

/// Proof that a request carries an `agent` grant.
pub struct RemoteAgent {
    relay: Arc<Relay>,
    admission: Admission,
    pub grant_id: GrantId,
    pub memory: RequestMemory,
}

impl RemoteAgent {
    pub async fn authenticate(
        relay: &Arc<Relay>,
        token: &str,
        address: Holders,
        memory: RequestMemory,
    ) -> ApiResult<Self> {
        let checked = relay.registry.revocation_count();
        match relay.auth.check(token).await? {
            Credential::Agent(browser, grant) => {
                relay.record_last_seen(&grant);
                memory.set_tenant(&browser.tenant);
                let (grant_id, credential) = (grant.id.clone(), token.to_owned());
                let request = JoinRequest {
                    client: Client::Native,
                    role: Role::Viewer,
                    credential,
                    encrypts: false,
                    address,
                };
                let identity = Identity { browser, grant: Some(grant) };
                let admission = Admission { request, identity, checked, epoch: 0 };
                Ok(Self { relay: relay.clone(), admission, grant_id, memory })
            }
            other => other.require().and(Err(ApiError::Forbidden(
                "agent_grant_required",
                "Only agent access runs tools. Create it under Agents in the extension's settings.",
            ))),
        }
    }

    /// Sends `body` once, if the browser is online within `wait`. An error means it was not sent.
    pub async fn call(&self, body: &[u8], wait: Duration) -> Result<Call, CallError> {
        if body.len() > MAX_FRAME_BYTES {
            return Err(CallError::TooLarge);
        }
        let handle = self.relay.join(&self.admission).await?;
        let left = self.admission.identity.expires_at().map(|at| at.since(Timestamp::now()));
        let expiry = left.filter(|left| *left < MAX_CALL_TIME);
        let ends_at = Instant::now() + expiry.unwrap_or(MAX_CALL_TIME);
        let (memory, reserved) = (self.memory.clone(), self.memory.reserved().await);
        let mut call = Call { handle, ends_at, ends_by_expiry: expiry.is_some(), memory, reserved };
        timeout(wait, call.until_online()).await.unwrap_or(Err(CallError::Offline))?;

        let (head, frame) = header::control(body);
        let input = Input::Native(head, frame);
        let action = policy::decide(call.handle.peer, Role::Viewer, Scope::Agent, input);
        call.handle.apply(action.into_iter());
        Ok(call)
    }
}

/// A call that the browser has been handed. Dropping it cancels it.
pub struct Call {
    handle: PeerHandle,
    ends_at: Instant,
    ends_by_expiry: bool,
    memory: RequestMemory,
    /// What the request held before any reply.
    reserved: usize,
}

/// The notices that matter to a call.
#[derive(Deserialize)]
#[serde(tag = "type", content = "payload")]
enum CallNotice {
    #[serde(rename = "ext:status")]
    Status { dialect: Option<Dialect> },
    #[serde(rename = "relay:error")]
    Refused {},
}

impl Call {
    async fn next_frame(&mut self) -> Result<Frame, CallError> {
        let next = poll_fn(|cx| {
            let mut taken = VecDeque::new();
            match self.handle.drain(cx.waker(), &mut taken, 1) {
                Ok(()) => taken.pop_front().map_or(Poll::Pending, |frame| Poll::Ready(Ok(frame))),
                Err(reason) => Poll::Ready(Err(reason.into())),
            }
        });
        let late = if self.ends_by_expiry { CallError::Expired } else { CallError::TimedOut };
        timeout_at(self.ends_at, next).await.unwrap_or(Err(late))
    }

    async fn until_online(&mut self) -> Result<(), CallError> {
        loop {
            let notice = serde_json::from_slice(self.next_frame().await?.bytes());
            if let Ok(CallNotice::Status { dialect: Some(dialect) }) = notice {
                return if dialect == Dialect::Native {
                    Ok(())
                } else {
                    Err(CallError::StockExtension)
                };
            }
        }
    }

    /// Leases `bytes` for a reply, in place of what an earlier one had.
    async fn reserve(&self, bytes: usize) -> Result<(), CallError> {
        let bytes = bytes.saturating_sub(COVERED_REPLY_BYTES);
        let resized = self.memory.resize(self.reserved + bytes, REPLY_MEMORY_WAIT).await;
        resized.or(Err(CallError::NoMemory))
    }

    /// Leases the memory to pass a whole reply on, and only then inflates it.
    async fn unpack(&self, body: Vec<u8>, is_deflated: bool) -> Result<Vec<u8>, CallError> {
        let inflater = || DeflateDecoder::new(&body[..]);
        let measured =
            if is_deflated { measure(BufReader::new(inflater())) } else { measure(&body[..]) };
        let (length, escapes) = measured.or(Err(CallError::BadReply))?;
        // The text, the JSON message that quotes it, and the event that carries that.
        self.reserve(length + 2 * (length + escapes)).await?;
        if !is_deflated {
            return Ok(body);
        }
        let mut plain = Vec::with_capacity(length);
        inflater().read_to_end(&mut plain).or(Err(CallError::BadReply))?;
        Ok(plain)
    }

    /// The next whole body that the browser addresses to this call. The memory to pass it on is
    /// leased until the next. The browser has `wait` for each part, not counting waits for memory.
    pub async fn reply(&mut self, wait: Duration) -> Result<Vec<u8>, CallError> {
        let mut body = Vec::new();
        self.reserve(0).await?;
        let mut due_at = Instant::now() + wait;
        loop {
            let next = timeout_at(due_at, self.next_frame()).await;
            let frame = match next.unwrap_or(Err(CallError::TimedOut))? {
                Frame::Binary(frame) => frame,
                Frame::Text(text, _) => match serde_json::from_slice(&text) {
                    // Whatever source is there now is not the one that was called.
                    Ok(CallNotice::Status { .. }) => return Err(CallError::Lost),
                    Ok(CallNotice::Refused {}) => return Err(CallError::Busy),
                    Err(_) => continue,
                },
            };
            let is_reply = Header::parse(&frame).is_some_and(|head| head.kind == Kind::Reply);
            let Some(part) = header::fragment(&frame).filter(|_| is_reply) else { continue };
            if body.len() + part.body.len() > MAX_REPLY_BYTES {
                return Err(CallError::BadReply);
            }
            self.reserve(body.len() + part.body.len()).await?;
            body.extend_from_slice(part.body);
            if part.is_last {
                return self.unpack(body, part.is_deflated).await;
            }
            due_at = Instant::now() + wait;
        }
    }
}

/// Counts a reply's bytes, and those of them that take two inside a JSON string.
fn measure(mut reply: impl BufRead) -> io::Result<(usize, usize)> {
    let (mut length, mut escapes) = (0, 0);
    while length <= MAX_REPLY_BYTES {
        let piece = reply.fill_buf()?;
        let count = piece.len();
        if count == 0 {
            return Ok((length, escapes));
        }
        escapes += memchr::memchr3_iter(b'"', b'\\', b'\n', piece).count();
        length += count;
        reply.consume(count);
    }
    Err(io::ErrorKind::FileTooLarge.into())
}
