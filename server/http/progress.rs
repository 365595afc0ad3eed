//! Notices a client that keeps its connection waiting: for a request's headers, or for it to read
//! a response.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;
use bytes::Buf;
use hyper::body::{Frame, SizeHint};

use crate::memory::{Lease, MAX_STALL, RequestMemory};
use crate::util::lock;

/// How long a client may sit idle, take to send its headers, or read none of a response.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// A response is passed on in pieces of this size. Each that is asked for shows that the client reads.
const CHUNK_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Progress(Arc<Mutex<State>>);

struct State {
    /// Since when the connection has waited for its client. `None` while the server works.
    waiting_since: Option<Instant>,
    /// The memory of the response that is being sent.
    memory: Option<RequestMemory>,
}

impl Progress {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State { waiting_since: Some(Instant::now()), memory: None })))
    }

    pub fn server_works(&self) {
        lock(&self.0).waiting_since = None;
    }

    fn client_is_next(&self) {
        lock(&self.0).waiting_since = Some(Instant::now());
    }

    /// Follows the sending of a response, and keeps its memory leased until that ends.
    pub fn track(self, mut response: Response) -> Response<TrackedBody> {
        self.client_is_next();
        lock(&self.0).memory = response.extensions_mut().remove();
        response.map(|body| TrackedBody { body, rest: Bytes::new(), progress: self })
    }

    /// Ends when the client has stalled for too long, which is sooner while memory is short.
    pub async fn stalled(&self, connection: &Lease) {
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            let State { waiting_since, memory } = &*lock(&self.0);
            let is_wanted = || {
                connection.is_wanted_by_others()
                    || memory.as_ref().is_some_and(RequestMemory::is_wanted_by_others)
            };
            let waited = waiting_since.map_or(Duration::ZERO, |since| since.elapsed());
            if waited > CLIENT_TIMEOUT || (waited > MAX_STALL && is_wanted()) {
                return;
            }
        }
    }
}

pub struct TrackedBody {
    body: Body,
    /// What has yet to be passed on of the last data that `body` gave.
    rest: Bytes,
    progress: Progress,
}

impl HttpBody for TrackedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        if self.rest.is_empty() {
            self.rest = Bytes::new();
            self.progress.server_works();
            match ready!(Pin::new(&mut self.body).poll_frame(cx)) {
                Some(Ok(frame)) => self.rest = frame.into_data().unwrap_or_default(),
                end => return Poll::Ready(end),
            }
        }
        self.progress.client_is_next();
        // A copy, as a slice would keep all of the data alive after its lease has ended.
        let chunk = Bytes::copy_from_slice(&self.rest[..self.rest.len().min(CHUNK_BYTES)]);
        self.rest.advance(chunk.len());
        Poll::Ready(Some(Ok(Frame::data(chunk))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let length = self.body.size_hint().exact();
        length
            .map_or_else(SizeHint::new, |left| SizeHint::with_exact(left + self.rest.len() as u64))
    }
}

impl Drop for TrackedBody {
    fn drop(&mut self) {
        self.progress.client_is_next();
        lock(&self.progress.0).memory = None;
    }
}
