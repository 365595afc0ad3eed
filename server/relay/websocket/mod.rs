//! WebSocket framing (RFC 6455) for the relay's sockets.
//!
//! The relay frames by itself for two reasons: an idle socket holds no buffer, and a room writes to
//! all of its sockets in one loop, without waking their tasks.

mod parser;
mod reader;
mod writer;

pub use self::parser::Message;
pub use self::reader::Reader;
pub use self::writer::Writer;
use super::protocol::CloseReason;

/// How a socket ends: with a reason to give, or with `None` if the peer or the network ended it.
pub type Ending = Option<CloseReason>;

mod opcode {
    pub const CONTINUATION: u8 = 0;
    pub const TEXT: u8 = 1;
    pub const BINARY: u8 = 2;
    pub const CLOSE: u8 = 8;
    pub const PING: u8 = 9;
    pub const PONG: u8 = 10;
}

/// In a frame's first byte: it is the last of its message.
const FINAL: u8 = 0x80;
/// The values of a frame's length field which say that 2 or 8 bytes of length follow.
const LENGTH_16: u8 = 126;
const LENGTH_64: u8 = 127;
