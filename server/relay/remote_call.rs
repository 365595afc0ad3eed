//! A remote agent's way to the browser. Each call takes a seat in the room for as long as it runs,
//! so it crosses nodes and is revoked like any viewer. Leaving cancels it, and it is never resent.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::Read;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use flate2::read::DeflateDecoder;
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use super::Relay;
use super::admission::{Admission, JoinRequest};
use super::protocol::header::{self, Header, Kind};
use super::protocol::policy::{self, Input};
use super::protocol::{Client, Close, Dialect, Frame, LARGEST_FRAME, Role};
use super::registry::Seat;
use super::room::MOST_CALLS;
use crate::auth::Credential;
use crate::domain::{GrantId, Identity, Scope, Timestamp};
use crate::error::{ApiError, ApiResult};

const LONGEST_CALL: Duration = Duration::from_secs(60 * 60);
/// Before and after inflating.
const LARGEST_REPLY: usize = 16 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("The browser is offline. Its owner must start Chrome with the FSB extension.")]
    Offline,
    #[error("This browser runs the stock FSB extension, which takes no remote calls.")]
    Stock,
    #[error("The browser is not keeping up, or already runs {MOST_CALLS} remote calls.")]
    Busy,
    #[error("The call is larger than {} MiB.", LARGEST_FRAME >> 20)]
    TooLarge,
    #[error("This access was revoked.")]
    Revoked,
    #[error("This access has expired.")]
    Expired,
    #[error("The connection to the browser was lost.")]
    Lost,
    #[error("The browser did not answer within {} minutes.", LONGEST_CALL.as_secs() / 60)]
    TimedOut,
    #[error("The browser's answer is unreadable, or larger than {} MiB.", LARGEST_REPLY >> 20)]
    Unreadable,
}

impl From<Close> for CallError {
    fn from(reason: Close) -> Self {
        match reason {
            Close::Revoked => Self::Revoked,
            Close::Expired => Self::Expired,
            Close::TryLater => Self::Busy,
            Close::TooSlow => Self::Unreadable,
            _ => Self::Lost,
        }
    }
}

/// Proof that a request carries an `agent` grant.
pub struct Caller {
    relay: Arc<Relay>,
    admission: Admission,
    pub grant_id: GrantId,
}

impl Caller {
    pub async fn authenticate(relay: &Arc<Relay>, token: &str) -> ApiResult<Self> {
        let checked = relay.registry.revocation_count();
        match relay.auth.check(token).await? {
            Credential::Agent(browser, grant) => {
                relay.record_use(&grant);
                let (grant_id, credential) = (grant.id.clone(), token.to_owned());
                let request =
                    JoinRequest { client: Client::Native, role: Role::Viewer, credential };
                let identity = Identity { browser, grant: Some(grant) };
                let admission = Admission { request, identity, checked, epoch: 0 };
                Ok(Self { relay: relay.clone(), admission, grant_id })
            }
            other => other.require().and(Err(ApiError::Forbidden(
                "agent_grant_required",
                "Only agent access runs tools. Create it under Agents in the extension's settings.",
            ))),
        }
    }

    /// Hands `body` to the browser, once, if it is online within `wait`. After an error from here,
    /// it was not delivered.
    pub async fn call(&self, body: &[u8], wait: Duration) -> Result<Call, CallError> {
        if body.len() > LARGEST_FRAME {
            return Err(CallError::TooLarge);
        }
        let seat = self.relay.join(&self.admission).await?;
        let left = self.admission.identity.expires_at().map(|at| at.since(Timestamp::now()));
        let expiry = left.filter(|left| *left < LONGEST_CALL);
        let ends_at = Instant::now() + expiry.unwrap_or(LONGEST_CALL);
        let mut call = Call { seat, ends_at, ends_by_expiry: expiry.is_some() };
        timeout(wait, call.until_online()).await.unwrap_or(Err(CallError::Offline))?;

        let (head, frame) = header::control(body);
        let input = Input::Native(head, frame);
        let action = policy::decide(call.seat.peer, Role::Viewer, Scope::Agent, input);
        call.seat.apply(action.into_iter());
        Ok(call)
    }
}

/// A call that the browser has been handed. Dropping it cancels it.
pub struct Call {
    seat: Seat,
    ends_at: Instant,
    ends_by_expiry: bool,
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
    async fn frame(&mut self) -> Result<Frame, CallError> {
        let next = poll_fn(|cx| {
            let mut taken = VecDeque::new();
            match self.seat.drain(cx.waker(), &mut taken, 1) {
                Ok(()) => taken.pop_front().map_or(Poll::Pending, |frame| Poll::Ready(Ok(frame))),
                Err(reason) => Poll::Ready(Err(reason.into())),
            }
        });
        let late = if self.ends_by_expiry { CallError::Expired } else { CallError::TimedOut };
        timeout_at(self.ends_at, next).await.unwrap_or(Err(late))
    }

    async fn until_online(&mut self) -> Result<(), CallError> {
        loop {
            match serde_json::from_slice(self.frame().await?.bytes()) {
                Ok(CallNotice::Status { dialect: Some(Dialect::Native) }) => return Ok(()),
                Ok(CallNotice::Status { dialect: Some(Dialect::Stock) }) => {
                    return Err(CallError::Stock);
                }
                _ => {}
            }
        }
    }

    /// The next whole body that the browser addresses to this call.
    pub async fn reply(&mut self) -> Result<Vec<u8>, CallError> {
        let mut body = Vec::new();
        loop {
            let frame = match self.frame().await? {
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
            if body.len() + part.body.len() > LARGEST_REPLY {
                return Err(CallError::Unreadable);
            }
            body.extend_from_slice(part.body);
            if part.is_last {
                return if part.is_deflated { inflate(&body) } else { Ok(body) };
            }
        }
    }
}

fn inflate(deflated: &[u8]) -> Result<Vec<u8>, CallError> {
    let mut plain = Vec::new();
    match DeflateDecoder::new(deflated).take(LARGEST_REPLY as u64 + 1).read_to_end(&mut plain) {
        Ok(size) if size <= LARGEST_REPLY => Ok(plain),
        _ => Err(CallError::Unreadable),
    }
}
