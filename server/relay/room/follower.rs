//! A room whose source is on another node. It then only holds its viewers' outboxes: what they
//! send goes up to the owner's room, and what they are owed comes down from it.

use std::time::Instant;

use super::{Room, Upward, Viewer, status};
use crate::relay::protocol::policy::Action;
use crate::relay::protocol::{Close, Dialect, Frame, Member, PeerId, Role};

/// The owner hears each time that a viewer's socket has taken this much.
const ACKNOWLEDGE_BYTES: usize = 64 << 10;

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

    /// Gives way to a source elsewhere, unless one here is newer. True if there are viewers for it.
    pub fn follow(&mut self, epoch: i64) -> bool {
        if self.epoch().is_some_and(|own| own > epoch) {
            return false;
        }
        while let Some((id, _)) = self.sources.pop_first() {
            self.put_out(id, Close::Replaced);
        }
        // Nobody is told that the source has gone, as the owner is about to say that one is there.
        (self.online, self.offline_at) = (None, None);
        self.is_following = !self.viewers.is_empty();
        for (id, viewer) in &mut self.viewers {
            (viewer.cursor, viewer.unacknowledged) = (None, 0);
            viewer.outbox.release();
            self.upward.push(Upward::Join(*id, viewer.member.clone()));
        }
        self.reset_source(None);
        self.is_following
    }

    pub fn unfollow(&mut self) {
        if std::mem::take(&mut self.is_following) {
            self.deliver(status(None), |_, _| true);
        }
    }

    /// Tells a viewer that has just joined that no node has a source, if that is still so.
    pub fn confirm_absence(&mut self, id: PeerId) {
        let is_native = |viewer: &Viewer| viewer.member.dialect == Dialect::Native;
        if !self.has_source() && self.viewers.get(&id).is_some_and(is_native) {
            self.send(id, status(None));
        }
    }

    /// Seats another node's viewer, under the id that it has there.
    pub fn admit(&mut self, id: PeerId, member: Member, now: Instant) -> Result<(), Close> {
        if member.role != Role::Viewer
            || !self.has_seat_for(&member)
            || self.is_following
            || self.knows(id)
        {
            return Err(Close::TryLater);
        }
        self.add_viewer(id, member, None, now);
        Ok(())
    }

    pub fn relay<'a>(&mut self, to: PeerId, frames: impl Iterator<Item = &'a Frame>) {
        if let Some(viewer) = self.viewers.get_mut(&to).filter(|_| self.is_following) {
            frames.for_each(|frame| viewer.outbox.push(0, frame.clone(), &mut self.signals));
        }
    }

    pub fn take_upward(&mut self) -> impl Iterator<Item = Upward> + use<> {
        std::mem::take(&mut self.upward).into_iter()
    }

    pub(super) fn pass_up(&mut self, from: PeerId, action: Action) {
        if let Some((is_native, bytes)) = action.into_input() {
            self.upward.push(Upward::Input { from, is_native, bytes });
        }
    }

    pub(super) fn acknowledge(&mut self, id: PeerId, taken: usize) {
        let Some(viewer) = self.viewers.get_mut(&id) else { return };
        viewer.unacknowledged += taken;
        if viewer.unacknowledged >= ACKNOWLEDGE_BYTES {
            self.upward.push(Upward::Taken(id, std::mem::take(&mut viewer.unacknowledged)));
        }
    }
}
