//! A TCP stream that makes fewer and cheaper system calls, and keeps no buffer while it is idle.

use std::cell::RefCell;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// Up to this much, copying pieces together for one `send` costs less than `writev`.
const MAX_COALESCED_BYTES: usize = 32 << 10;
const READ_AHEAD_BYTES: usize = 64 << 10;

thread_local! {
    static WRITE_BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub struct BatchedStream {
    tcp: TcpStream,
    /// Bytes that were read beyond what the caller had room for.
    ahead: bytes::Bytes,
    /// Whether the last read filled the caller's buffer, so that more is likely to be waiting.
    is_busy: bool,
}

impl From<TcpStream> for BatchedStream {
    fn from(tcp: TcpStream) -> Self {
        Self { tcp, ahead: bytes::Bytes::new(), is_busy: false }
    }
}

impl AsyncRead for BatchedStream {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        out: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { tcp, ahead, is_busy } = self.get_mut();
        if ahead.is_empty() && std::mem::take(is_busy) && out.remaining() < READ_AHEAD_BYTES / 2 {
            let mut buffer = Vec::with_capacity(READ_AHEAD_BYTES);
            ready!(tokio_util::io::poll_read_buf(Pin::new(&mut *tcp), cx, &mut buffer))?;
            *ahead = buffer.into();
        }
        if ahead.is_empty() {
            ready!(Pin::new(tcp).poll_read(cx, out))?;
        } else {
            let count = ahead.len().min(out.remaining());
            out.put_slice(&ahead[..count]);
            ahead.advance(count);
            if ahead.is_empty() {
                *ahead = bytes::Bytes::new();
            }
        }
        *is_busy = out.remaining() == 0;
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for BatchedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.tcp).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if pieces.iter().map(|piece| piece.len()).sum::<usize>() > MAX_COALESCED_BYTES {
            return Pin::new(&mut self.tcp).poll_write_vectored(cx, pieces);
        }
        WRITE_BUFFER.with_borrow_mut(|joined| {
            joined.clear();
            pieces.iter().for_each(|piece| joined.extend_from_slice(piece));
            self.poll_write(cx, joined)
        })
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_shutdown(cx)
    }
}
