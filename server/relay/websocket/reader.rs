//! Reads a socket's messages. All sockets of a thread share one buffer, and a socket keeps only
//! the message that it is part-way through, on a lease.

use std::cell::RefCell;
use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Context;
use std::time::Instant;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::tcp::OwnedReadHalf;

use super::Ending;
use super::parser::{Message, Parsed, Parser};
use crate::memory::Lease;
use crate::relay::protocol::CloseReason;

const READ_BYTES: usize = 128 << 10;
/// What a socket may keep with no lease. While any socket waits for memory, all read only this
/// much past a message, since what has been read must be kept.
const FREE_BYTES: usize = 1 << 10;

static WAITING_READERS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BUFFER: RefCell<Box<[u8]>> = RefCell::new(vec![0; READ_BYTES].into());
}

pub struct Reader {
    tcp: OwnedReadHalf,
    parser: Parser,
    /// Bytes that were read and are not yet parsed.
    unparsed: Vec<u8>,
    pub lease: Lease,
    /// Since when the next message has waited for memory.
    waiting_since: Option<Instant>,
}

impl Reader {
    pub fn new(tcp: OwnedReadHalf, lease: Lease) -> Self {
        Self { tcp, parser: Parser::default(), unparsed: Vec::new(), lease, waiting_since: None }
    }

    /// Since when it has waited for memory. Nothing wakes the task then, so it must try again.
    pub fn waiting_since(&self) -> Option<Instant> {
        self.waiting_since
    }

    fn set_waiting(&mut self, is_waiting: bool) {
        match (self.waiting_since, is_waiting) {
            (None, true) => WAITING_READERS.fetch_add(1, Relaxed),
            (Some(_), false) => WAITING_READERS.fetch_sub(1, Relaxed),
            _ => return,
        };
        self.waiting_since = is_waiting.then(Instant::now);
    }

    /// Reads once, and passes each message to `take` until that returns false. The task is woken
    /// when there is more. Returns whether any bytes were read.
    pub fn poll(
        &mut self,
        cx: &mut Context,
        mut take: impl FnMut(Message) -> Result<bool, Ending>,
    ) -> Result<bool, Ending> {
        BUFFER.with_borrow_mut(|buffer| {
            let kept = self.unparsed.len();
            buffer[..kept].copy_from_slice(&self.unparsed);
            let wanted = match WAITING_READERS.load(Relaxed) {
                0 => READ_BYTES,
                _ => (self.parser.remaining() + FREE_BYTES).clamp(kept, READ_BYTES),
            };
            let (mut free, mut has_more) = (ReadBuf::new(&mut buffer[kept..wanted]), true);
            if self.waiting_since.is_none() && kept < FREE_BYTES {
                has_more = self.fill(cx, &mut free)?;
            }
            let count = free.filled().len();
            let mut input = &buffer[..kept + count];
            let last = loop {
                let lease = &mut self.lease;
                let reserve = |size| size <= FREE_BYTES || lease.try_resize(size).is_ok();
                match self.parser.next(&mut input, reserve)? {
                    Parsed::Message(message) => {
                        if !take(message)? {
                            break None;
                        }
                    }
                    other => break Some(other),
                }
            };
            self.set_waiting(last == Some(Parsed::NoMemory));
            self.unparsed = input.to_vec();
            if self.waiting_since.is_none() {
                let size = self.parser.capacity() + self.unparsed.len();
                let resized = self.lease.try_resize(if size > FREE_BYTES { size } else { 0 });
                resized.map_err(|_| CloseReason::TryLater)?;
                if has_more || last.is_none() {
                    cx.waker().wake_by_ref();
                }
            }
            Ok(count > 0)
        })
    }

    /// Reads into `free`, and returns whether more may be there. If not, the task is woken for it.
    fn fill(&mut self, cx: &mut Context, free: &mut ReadBuf) -> Result<bool, Ending> {
        if Pin::new(&mut self.tcp).poll_read(cx, free).map_err(|_| None)?.is_pending() {
            return Ok(false);
        }
        if free.filled().is_empty() {
            return Err(None);
        }
        // After a short read this makes no system call.
        Ok(self.tcp.as_ref().poll_read_ready(cx).is_ready())
    }

    /// Frees its memory, and reads until the peer hangs up.
    pub async fn discard(&mut self) -> std::io::Result<u64> {
        (self.parser, self.unparsed) = Default::default();
        self.lease.shrink_to(0);
        self.set_waiting(false);
        tokio::io::copy(&mut self.tcp, &mut tokio::io::sink()).await
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.set_waiting(false);
    }
}
