//! Counts a room's viewers, and lists them for the source. Watchers and agents are counted apart,
//! so that neither crowds out the other.

use super::{MAX_REMOTE_CALLS, Room, Viewer};
use crate::domain::Scope;
use crate::relay::protocol::notice::{Notice, Watcher};
use crate::relay::protocol::{Dialect, Member, PeerId, Presence};

impl Room {
    /// `None` unless the source is connected to this node.
    pub fn presence(&self) -> Option<Presence> {
        let waiting = self.sources.values().find_map(|source| source.waiting);
        self.online.map(|_| Presence { waiting })
    }

    pub(super) fn set_waiting(&mut self, from: PeerId, count: u16) {
        if let Some(source) = self.sources.get_mut(&from) {
            source.waiting = Some(count);
        }
    }

    fn call_count(&self) -> usize {
        self.viewers.values().filter(|viewer| viewer.member.is_agent()).count()
    }

    /// Whether the room has as many watchers as it may.
    pub fn is_full(&self) -> bool {
        self.viewers.len() - self.call_count() >= self.settings.max_viewers
    }

    pub(super) fn has_capacity_for(&self, member: &Member) -> bool {
        if member.is_agent() { self.call_count() < MAX_REMOTE_CALLS } else { !self.is_full() }
    }

    pub(super) fn is_watched(&self, feed: Dialect) -> bool {
        self.viewers.values().any(|viewer| viewer.watches(feed))
    }

    pub(super) fn announce_watchers(&mut self) {
        if self.online != Some(Dialect::Native) {
            return;
        }
        let peers = self.viewers.iter().map(|(id, Viewer { member, .. })| Watcher {
            peer: *id,
            grant_id: member.grant.as_ref(),
            name: &member.name,
            scope: member.scope,
            dialect: member.dialect,
            encrypts: member.encrypts,
        });
        let (agents, watchers) = peers.partition(|one| one.scope == Scope::Agent);
        let frame = Notice::Watchers { watchers, agents }.frame();
        for source in self.sources.values_mut() {
            source.outbox.push_replaceable(frame.clone(), &mut self.wakeups);
        }
    }
}
