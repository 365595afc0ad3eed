//! Writes frames to a socket without waiting. What the socket does not take at once is kept, and
//! counted in the room's backlog.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, IoSlice};
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::net::tcp::OwnedWriteHalf;

use super::{FINAL, LENGTH_16, LENGTH_64, opcode};
use crate::relay::protocol::{Client, Conversions, Frame, IDLE_CAPACITY};
use crate::relay::room::{Backlog, Held};

/// A frame up to this size is copied behind others, so that one system call sends them all.
const MAX_COPIED_BYTES: usize = 32 << 10;
/// Past this many bytes of unsent pongs, a ping gets none.
const MAX_PONG_BYTES: usize = 2 << 10;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub struct Writer {
    tcp: OwnedWriteHalf,
    client: Client,
    /// The frames to send.
    pub queue: VecDeque<Frame>,
    /// How much of the first frame has been sent, with its header.
    offset: usize,
    /// Encoded control frames, which go between two of the others.
    control: Vec<u8>,
    backlog: Backlog,
    /// The queue as the backlog counts it, while the socket takes no more.
    held: Vec<Held>,
    /// When the socket last took something, while it takes no more.
    blocked_since: Option<Instant>,
    /// Whether a frame was given up part-way, so that nothing can follow.
    is_broken: bool,
}

fn append_header(out: &mut Vec<u8>, opcode: u8, length: usize) {
    match u16::try_from(length) {
        Ok(short) if short < LENGTH_16.into() => out.extend([FINAL | opcode, short as u8]),
        Ok(medium) => out.extend([FINAL | opcode, LENGTH_16, (medium >> 8) as u8, medium as u8]),
        Err(_) => {
            out.extend([FINAL | opcode, LENGTH_64]);
            out.extend((length as u64).to_be_bytes());
        }
    }
}

fn encoded_length(frame: &Frame) -> usize {
    match frame.bytes().len() {
        length if length < LENGTH_16.into() => length + 2,
        length if length <= u16::MAX.into() => length + 4,
        length => length + 10,
    }
}

impl Writer {
    pub fn new(tcp: OwnedWriteHalf, client: Client, backlog: Backlog) -> Self {
        let (queue, offset, control, held, blocked_since, is_broken) = Default::default();
        Self { tcp, client, queue, offset, control, backlog, held, blocked_since, is_broken }
    }

    pub fn blocked_since(&self) -> Option<Instant> {
        self.blocked_since
    }

    /// The bytes that it keeps because the socket takes no more.
    pub fn held_bytes(&self) -> usize {
        self.held.iter().map(|held| held.frame.memory_size()).sum()
    }

    /// Queues a ping, unless a control frame is waiting to be sent.
    pub fn ping(&mut self) {
        if self.control.is_empty() {
            self.push_control(opcode::PING, &[]);
        }
    }

    pub fn pong(&mut self, payload: &[u8]) {
        if self.control.len() < MAX_PONG_BYTES {
            self.push_control(opcode::PONG, payload);
        }
    }

    /// Queues the close frame, in place of all frames that have not begun.
    pub fn close(&mut self, code: Option<u16>, reason: &str) {
        let begun = usize::from(self.offset > 0);
        self.queue.truncate(begun);
        self.held.truncate(begun);
        let payload = code.map(|code| [&code.to_be_bytes(), reason.as_bytes()].concat());
        self.push_control(opcode::CLOSE, &payload.unwrap_or_default());
    }

    /// Drops all frames to free their memory, even one that has begun.
    pub fn abandon(&mut self) {
        self.is_broken |= self.offset > 0;
        (self.queue, self.held, self.offset) = Default::default();
    }

    fn push_control(&mut self, opcode: u8, payload: &[u8]) {
        append_header(&mut self.control, opcode, payload.len());
        self.control.extend_from_slice(payload);
    }

    /// Sends what the socket takes. Returns false if something is left.
    pub fn flush(&mut self, conversions: &mut Conversions) -> io::Result<bool> {
        if self.is_broken {
            return Err(ErrorKind::BrokenPipe.into());
        }
        while !self.queue.is_empty() || !self.control.is_empty() {
            match BUFFER.with_borrow_mut(|buffer| self.write_once(buffer, conversions)) {
                Ok(()) => self.blocked_since = None,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.blocked_since.get_or_insert_with(Instant::now);
                    let hold = |frame: &Frame| self.backlog.hold(frame.clone());
                    self.held = self.queue.iter().map(hold).collect();
                    return Ok(false);
                }
                Err(error) => return Err(error),
            }
        }
        (self.held, self.blocked_since) = (Vec::new(), None);
        self.queue.shrink_to(IDLE_CAPACITY);
        Ok(true)
    }

    /// Makes one system call with as much of the queue as can go together.
    fn write_once(
        &mut self,
        buffer: &mut Vec<u8>,
        conversions: &mut Conversions,
    ) -> io::Result<()> {
        if self.offset == 0 && !self.control.is_empty() {
            let count = self.tcp.try_write(&self.control)?;
            self.control = self.control.split_off(count);
            return Ok(());
        }
        buffer.clear();
        let mut large: &[u8] = &[];
        for frame in &mut self.queue {
            conversions.convert(frame, self.client);
            let opcode = if let Frame::Binary(_) = frame { opcode::BINARY } else { opcode::TEXT };
            append_header(buffer, opcode, frame.bytes().len());
            if frame.bytes().len() > MAX_COPIED_BYTES {
                large = frame.bytes();
                break;
            }
            buffer.extend_from_slice(frame.bytes());
            if !self.control.is_empty() || buffer.len() > 2 * MAX_COPIED_BYTES {
                break;
            }
        }
        let head = &buffer[self.offset.min(buffer.len())..];
        let tail = &large[self.offset.saturating_sub(buffer.len())..];
        self.offset += match tail {
            [] => self.tcp.try_write(head)?,
            _ => self.tcp.try_write_vectored(&[head, tail].map(IoSlice::new))?,
        };
        while let Some(sent) = self.queue.pop_front_if(|frame| encoded_length(frame) <= self.offset)
        {
            self.offset -= encoded_length(&sent);
        }
        Ok(())
    }

    /// Whether a flush may get further. If not, the task is woken when it may.
    pub fn poll_ready(&self, cx: &mut Context) -> Poll<io::Result<()>> {
        self.tcp.as_ref().poll_write_ready(cx)
    }

    /// Sends all that is queued.
    pub fn poll_flush(&mut self, cx: &mut Context) -> Poll<io::Result<()>> {
        while !self.flush(&mut Conversions::default())? {
            ready!(self.poll_ready(cx))?;
        }
        Poll::Ready(Ok(()))
    }
}
