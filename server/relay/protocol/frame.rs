//! A frame as the relay holds it, and the reasons for which the relay closes a socket.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// The largest message on the wire, in any dialect.
pub const MAX_FRAME_BYTES: usize = 1 << 20;
/// The slots that an emptied queue of frames keeps.
pub const IDLE_CAPACITY: usize = 8;

/// How a stock text frame is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Envelope {
    Plain,
    /// lz-string, from stock FSB.
    Lz,
    /// Raw DEFLATE, from PhantomStream.
    Ps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("A text frame must be one JSON object with a single \"type\" or a single envelope.")]
    NotAMessage,
    #[error("The compressed data cannot be read.")]
    Corrupt,
    #[error("The message is too large once decompressed.")]
    TooLarge,
}

/// A message on its way out. Clones share the bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Frame {
    Binary(Bytes),
    Text(Bytes, Envelope),
}

impl Frame {
    /// Bookkeeping per stored frame, counted so that tiny frames cannot outgrow a bound.
    pub const OVERHEAD: usize = 96;

    pub fn bytes(&self) -> &Bytes {
        let (Self::Binary(bytes) | Self::Text(bytes, _)) = self;
        bytes
    }

    /// The memory that holding this frame takes.
    pub fn memory_size(&self) -> usize {
        self.bytes().len() + Self::OVERHEAD
    }
}

/// Why the relay ends a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CloseReason {
    Revoked,
    Expired,
    TooSlow,
    Replaced,
    Malformed,
    RateLimited,
    TooLarge,
    Restarting,
    TryLater,
    Silent,
    BadFraming,
    BadText,
}

impl CloseReason {
    pub fn code_and_reason(self) -> (u16, &'static str) {
        match self {
            Self::Revoked => (4001, "revoked"),
            Self::Expired => (4002, "expired"),
            Self::TooSlow => (4003, "too slow"),
            Self::Replaced => (4004, "replaced by a newer source"),
            Self::Malformed => (4005, "malformed frame"),
            Self::RateLimited => (4008, "rate limit"),
            Self::TooLarge => (1009, "frame too large"),
            Self::Restarting => (1012, "restarting"),
            Self::TryLater => (1013, "try again later"),
            Self::Silent => (1001, "no heartbeat"),
            Self::BadFraming => (1002, "not a WebSocket frame"),
            Self::BadText => (1007, "text is not UTF-8"),
        }
    }
}
