//! The relay on `/ws`; `docs/relay.md` describes its behaviour.
//!
//! `admission` lets a socket in and `socket` moves its bytes. `policy` turns each frame into an
//! action that the sender may take, a `room` applies it, and `rooms` wakes whoever has output.
//! In a cluster, a `bridge` joins each room to its other nodes. A `caller` is a remote agent.

pub mod admission;
mod bridge;
pub mod caller;
mod envelope;
mod header;
mod lz;
mod notice;
mod policy;
mod room;
mod rooms;
mod socket;
mod tcp;
mod threads;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use self::envelope::Envelope;
pub use self::rooms::Relay;
use crate::model::{GrantId, Scope};

/// The largest message on the wire, in any dialect.
const LARGEST_FRAME: usize = 1 << 20;

/// A socket's number within its room. Never zero.
type PeerId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Role {
    Source,
    Viewer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Dialect {
    Native,
    Stock,
}

/// Who is behind a socket.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    role: Role,
    dialect: Dialect,
    scope: Scope,
    /// `None` for the holder of the device key.
    grant: Option<GrantId>,
    name: String,
    /// What a revocation names: the grant's id, or the device key's digest.
    credential: String,
    /// For a source in a cluster, the higher of two is the newer.
    epoch: i64,
}

impl Member {
    /// An agent is seated as a viewer, but watches nothing: it gets only what is addressed to it.
    fn is_agent(&self) -> bool {
        self.scope == Scope::Agent
    }
}

/// A message on its way out. Clones share the bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Frame {
    Binary(Bytes),
    Text(Bytes, Envelope),
}

impl Frame {
    /// Bookkeeping per stored frame, counted so that tiny frames cannot outgrow a bound.
    const OVERHEAD: usize = 96;
    const COPIED_BELOW: usize = 64 << 10;

    fn bytes(&self) -> &Bytes {
        let (Self::Binary(bytes) | Self::Text(bytes, _)) = self;
        bytes
    }

    /// The memory that holding this frame takes.
    fn weight(&self) -> usize {
        self.bytes().len() + Self::OVERHEAD
    }

    /// A copy that does not keep the read buffer of which a small frame is a slice.
    fn detached(mut self) -> Self {
        let (Self::Binary(bytes) | Self::Text(bytes, _)) = &mut self;
        if bytes.len() < Self::COPIED_BELOW {
            *bytes = Bytes::copy_from_slice(bytes);
        }
        self
    }
}

/// Why the relay ends a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Close {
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
}

impl Close {
    fn code_and_reason(self) -> (u16, &'static str) {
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
        }
    }
}
