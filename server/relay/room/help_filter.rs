//! Decides which of a source's frames reach the holder of a help link: only those that name it.
//! The log may hold any tab, so a source that names nobody shows such a viewer nothing.

use crate::relay::protocol::header::{Header, Kind};
use crate::relay::protocol::{Frame, PeerId};

pub struct HelpFilter {
    peer: PeerId,
    /// Whether the last keyframe named this peer. Its deltas go with it.
    is_in_named_stream: bool,
}

impl HelpFilter {
    pub fn new(peer: PeerId) -> Self {
        Self { peer, is_in_named_stream: false }
    }

    /// Whether the viewer gets a frame. Call it for each frame, in the order of sending.
    pub fn passes(&mut self, frame: &Frame) -> bool {
        // A source's text goes to the stock feed, so any text here is the relay's own.
        let Frame::Binary(bytes) = frame else { return true };
        let Some(Header { kind, peer, .. }) = Header::parse(bytes) else { return false };
        if kind == Kind::Keyframe {
            self.is_in_named_stream = peer == self.peer;
        }
        if kind == Kind::Delta { self.is_in_named_stream } else { peer == self.peer }
    }
}
