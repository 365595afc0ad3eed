//! What two nodes of a cluster say about a room's viewers. Messages are encoded by position, so
//! the order of variants and fields must stay as released, here and in the types that they hold.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::frame::{CloseReason, Frame};
use super::member::{Member, PeerId};

#[derive(Serialize, Deserialize)]
pub enum LinkMessage {
    Open,
    Heartbeat,
    End,

    Join(PeerId, Member),
    Leave(PeerId),
    /// A viewer's frame: its sender, whether it is native, and its bytes.
    Input(PeerId, bool, Bytes),
    /// The viewer's socket has taken this many more bytes.
    Ack(PeerId, usize),

    /// Each frame once, and for each viewer the indexes of those that it gets.
    Frames(Vec<Frame>, Vec<(PeerId, Vec<usize>)>),
    Close(PeerId, CloseReason),

    /// The join of a member that offers to exchange keys.
    JoinEncrypting(PeerId, Member),
}

impl LinkMessage {
    pub fn join(id: PeerId, member: Member) -> Self {
        if member.encrypts { Self::JoinEncrypting(id, member) } else { Self::Join(id, member) }
    }
}
