//! Notices a request that is answered before its body has been read, such as with a 401.
//!
//! Hyper then closes the connection without saying so, unless the rest has already arrived. A client
//! would send its next request on that connection, and get no answer.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};

use axum::body::Bytes;
use hyper::Request;
use hyper::body::{Body, Frame, Incoming, SizeHint};

/// A request's body that records when its end is reached.
pub struct WatchedBody {
    body: Incoming,
    is_read: Arc<AtomicBool>,
}

/// Returns the request, and a function that says whether some of its body is still unread.
pub fn watch(request: Request<Incoming>) -> (Request<WatchedBody>, impl Fn() -> bool) {
    let is_read = Arc::new(AtomicBool::new(request.body().is_end_stream()));
    let request = request.map(|body| WatchedBody { body, is_read: is_read.clone() });
    (request, move || !is_read.load(Ordering::Relaxed))
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, hyper::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        if frame.is_none() || self.body.is_end_stream() {
            self.is_read.store(true, Ordering::Relaxed);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
