//! Who is at the other end of a socket: its role, its software and its rights.

use serde::{Deserialize, Serialize};

use crate::domain::{GrantId, Scope};

/// A socket's number within its room. Never zero.
pub type PeerId = u32;

/// The source is the browser that shares its page; viewers watch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Source,
    Viewer,
}

/// Which frames a peer speaks: our binary ones, or the JSON of stock FSB and PhantomStream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Native,
    Stock,
}

/// Who is behind a socket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub role: Role,
    pub dialect: Dialect,
    pub scope: Scope,
    /// `None` for the holder of the device key.
    pub grant: Option<GrantId>,
    pub name: String,
    /// What a revocation names: the grant's id, or the device key's digest.
    pub credential: String,
    /// The number of a source's connection in a cluster. Of two sources, the higher is the newer.
    pub epoch: i64,
    /// Whether a viewer offers to exchange keys. The relay only tells the source. Between nodes,
    /// the variant of the join says so.
    #[serde(skip)]
    pub encrypts: bool,
}

impl Member {
    /// Whether this is a remote call. It joins as a viewer, but gets only what is addressed to it.
    pub fn is_agent(&self) -> bool {
        self.scope == Scope::Agent
    }

    /// Whether this viewer came by a help link. It gets only the frames that name it.
    pub fn has_help_link(&self) -> bool {
        self.scope == Scope::Help
    }
}

/// What is known of a connected source without joining its room.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Presence {
    /// How many requests wait for a person. `None` until the source has said.
    pub waiting: Option<u16>,
}

/// Which software is at the other end, as told by how it joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    Native,
    Fsb,
    PhantomStream,
}

impl Client {
    pub fn dialect(self) -> Dialect {
        if self == Self::Native { Dialect::Native } else { Dialect::Stock }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Fsb => "fsb",
            Self::PhantomStream => "phantomstream",
        }
    }
}
