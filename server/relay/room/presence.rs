//! Who has a seat, and telling the source. Watchers and agents are counted apart, so that neither
//! crowds out the other.

use super::{MOST_CALLS, Room, Viewer};
use crate::domain::Scope;
use crate::relay::protocol::notice::{Notice, Watcher};
use crate::relay::protocol::{Dialect, Member};

impl Room {
    fn calls(&self) -> usize {
        self.viewers.values().filter(|viewer| viewer.member.is_agent()).count()
    }

    /// Whether there is no seat for another watcher.
    pub fn is_full(&self) -> bool {
        self.viewers.len() - self.calls() >= self.rules.most_viewers
    }

    pub(super) fn has_seat_for(&self, member: &Member) -> bool {
        if member.is_agent() { self.calls() < MOST_CALLS } else { !self.is_full() }
    }

    pub(super) fn is_watched(&self, feed: Dialect) -> bool {
        self.viewers.values().any(|viewer| viewer.watches(feed))
    }

    pub(super) fn announce_watchers(&mut self) {
        if self.online != Some(Dialect::Native) {
            return;
        }
        let seated = self.viewers.iter().map(|(id, Viewer { member, .. })| Watcher {
            peer: *id,
            grant_id: member.grant.as_ref(),
            name: &member.name,
            scope: member.scope,
            dialect: member.dialect,
        });
        let (agents, watchers) = seated.partition(|one| one.scope == Scope::Agent);
        let frame = Notice::Watchers { watchers, agents }.frame();
        for source in self.sources.values_mut() {
            source.outbox.push_replaceable(frame.clone(), &mut self.signals);
        }
    }
}
