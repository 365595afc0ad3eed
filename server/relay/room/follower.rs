//! A room that follows its owner, the node with the source. It only holds its viewers' outboxes:
//! their input goes to the owner's room, and their frames come from there.

use std::time::Instant;

use super::{ClusterEvent, Room, Viewer, status_frame};
use crate::relay::protocol::{
    Action, CloseReason, Dialect, Frame, LinkMessage, Member, PeerId, Role,
};

/// The owner gets an ack each time that a viewer's socket has taken this much.
const ACK_BYTES: usize = 64 << 10;

impl Room {
    /// The epoch of the newest source on this node.
    pub fn epoch(&self) -> Option<i64> {
        self.sources.values().map(|source| source.member.epoch).max()
    }

    pub fn is_following(&self) -> bool {
        self.is_following
    }

    pub fn has_source(&self) -> bool {
        self.online.is_some() || self.is_following
    }

    /// Follows another node's source, unless one here is newer. True if there are viewers for it.
    pub fn follow(&mut self, epoch: i64) -> bool {
        if self.epoch().is_some_and(|own| own > epoch) {
            return false;
        }
        while let Some((id, _)) = self.sources.pop_first() {
            self.evict(id, CloseReason::Replaced);
        }
        // Nobody is told that the source has gone, as the owner is about to say that one is there.
        (self.online, self.offline_at) = (None, None);
        self.is_following = !self.viewers.is_empty();
        for (id, viewer) in &mut self.viewers {
            (viewer.cursor, viewer.unacknowledged) = (None, 0);
            viewer.outbox.unblock();
            let join = LinkMessage::join(*id, viewer.member.clone());
            self.cluster_events.push(ClusterEvent::ToOwner(join));
        }
        self.reset_source(None);
        self.is_following
    }

    pub fn unfollow(&mut self) {
        if std::mem::take(&mut self.is_following) {
            self.deliver(status_frame(None), |_, _| true);
        }
    }

    /// Tells a viewer that has just joined that no node has a source, if that is still so.
    pub fn confirm_offline(&mut self, id: PeerId) {
        let is_native = |viewer: &Viewer| viewer.member.dialect == Dialect::Native;
        if !self.has_source() && self.viewers.get(&id).is_some_and(is_native) {
            self.send(id, status_frame(None));
        }
    }

    /// Adds another node's viewer, under the id that it has there.
    pub fn add_remote_viewer(
        &mut self,
        id: PeerId,
        member: Member,
        now: Instant,
    ) -> Result<PeerId, CloseReason> {
        if member.role != Role::Viewer
            || !self.has_capacity_for(&member)
            || self.is_following
            || self.has_peer(id)
        {
            return Err(CloseReason::TryLater);
        }
        self.add_viewer(id, member, None, now);
        Ok(id)
    }

    /// Queues frames that the owner has sent for one of this node's viewers.
    pub fn deliver_from_owner<'a>(&mut self, to: PeerId, frames: impl Iterator<Item = &'a Frame>) {
        if let Some(viewer) = self.viewers.get_mut(&to).filter(|_| self.is_following) {
            frames.for_each(|frame| viewer.outbox.push(0, frame.clone(), &mut self.wakeups));
        }
    }

    pub fn take_cluster_events(&mut self) -> impl Iterator<Item = ClusterEvent> + use<> {
        std::mem::take(&mut self.cluster_events).into_iter()
    }

    pub(super) fn send_to_owner(&mut self, from: PeerId, action: Action) {
        if let Some((is_native, bytes)) = action.into_input() {
            let input = LinkMessage::Input(from, is_native, bytes);
            self.cluster_events.push(ClusterEvent::ToOwner(input));
        }
    }

    pub(super) fn acknowledge(&mut self, id: PeerId, taken: usize) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        viewer.unacknowledged += taken;
        if viewer.unacknowledged >= ACK_BYTES {
            let ack = LinkMessage::Ack(id, std::mem::take(&mut viewer.unacknowledged));
            self.cluster_events.push(ClusterEvent::ToOwner(ack));
        }
    }
}
