//! The owner's end of a link. Another node's viewers join this room like any others, so every rule
//! of the room holds for them too. Each frame crosses once, however many of them get it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::Waker;

use super::wire::Link;
use crate::domain::Scope;
use crate::relay::protocol::{
    CloseReason, Frame, Input, LinkMessage, Member, PeerId, Role, policy,
};
use crate::relay::registry::{PeerHandle, SharedRoom};

/// The unacknowledged bytes that one viewer may have. Past it, frames wait as for any slow viewer.
const WINDOW_BYTES: isize = 512 << 10;
const MAX_BATCH_BYTES: usize = 2 << 20;

struct RemoteViewer {
    handle: PeerHandle,
    scope: Scope,
    /// What is left of its window.
    credit: isize,
}

pub struct RemoteViewers {
    pub link: Link,
    viewers: HashMap<PeerId, RemoteViewer>,
}

#[derive(Default)]
struct Batch {
    frames: Vec<Frame>,
    /// Each frame's place in `frames`, keyed by the address and length that its clones share.
    indexes: HashMap<(usize, usize), usize>,
    deliveries: Vec<(PeerId, Vec<usize>)>,
    bytes: usize,
}

impl Batch {
    fn index(&mut self, frame: Frame) -> usize {
        let key = (frame.bytes().as_ptr().addr(), frame.bytes().len());
        *self.indexes.entry(key).or_insert_with(|| {
            self.bytes += frame.memory_size();
            self.frames.push(frame);
            self.frames.len() - 1
        })
    }

    fn send(&mut self, link: &mut Link) {
        let Self { frames, deliveries, .. } = std::mem::take(self);
        if !deliveries.is_empty() {
            link.send(LinkMessage::Frames(frames, deliveries));
        }
    }
}

impl RemoteViewers {
    pub fn new(link: Link) -> Self {
        Self { link, viewers: HashMap::new() }
    }

    pub fn on_message(&mut self, message: LinkMessage, room: &Arc<SharedRoom>) {
        let encrypts = matches!(message, LinkMessage::JoinEncrypting(..));
        match message {
            LinkMessage::Join(id, member) | LinkMessage::JoinEncrypting(id, member)
                if !self.viewers.contains_key(&id) =>
            {
                let (scope, member) = (member.scope, Member { encrypts, ..member });
                match room.add_peer(|room, now| room.add_remote_viewer(id, member, now)) {
                    Ok(handle) => {
                        self.viewers
                            .insert(id, RemoteViewer { handle, scope, credit: WINDOW_BYTES });
                    }
                    Err(reason) => self.link.send(LinkMessage::Close(id, reason)),
                }
            }
            LinkMessage::Leave(id) => drop(self.viewers.remove(&id)),
            LinkMessage::Ack(id, bytes) => {
                if let Some(RemoteViewer { credit, .. }) = self.viewers.get_mut(&id) {
                    *credit = credit.saturating_add_unsigned(bytes).min(WINDOW_BYTES);
                }
            }
            LinkMessage::Input(from, is_native, bytes) => {
                if let Some(RemoteViewer { handle, scope, .. }) = self.viewers.get(&from)
                    && let Ok(input) = Input::read(bytes, is_native, Role::Viewer)
                {
                    handle.apply(policy::decide(from, Role::Viewer, *scope, input).into_iter());
                }
            }
            _ => {}
        }
    }

    /// Sends the viewers' waiting frames. False if this node is stopping, which ends the link but
    /// must not end their sockets.
    pub fn flush(&mut self, waker: &Waker) -> bool {
        let (mut batch, mut frames, mut closed) = (Batch::default(), VecDeque::new(), Vec::new());
        for (id, viewer) in &mut self.viewers {
            match viewer.handle.drain(waker, &mut frames, viewer.credit.max(0).unsigned_abs()) {
                Err(CloseReason::Restarting) => return false,
                Err(reason) => closed.push((*id, reason)),
                Ok(()) if frames.is_empty() => {}
                Ok(()) => {
                    let memory_size = frames.iter().map(Frame::memory_size).sum();
                    viewer.credit = viewer.credit.saturating_sub_unsigned(memory_size);
                    let indexes = frames.drain(..).map(|frame| batch.index(frame)).collect();
                    batch.deliveries.push((*id, indexes));
                }
            }
            if batch.bytes > MAX_BATCH_BYTES {
                batch.send(&mut self.link);
            }
        }
        batch.send(&mut self.link);
        for (id, reason) in closed {
            self.viewers.remove(&id);
            self.link.send(LinkMessage::Close(id, reason));
        }
        true
    }
}
