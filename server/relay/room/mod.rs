//! One browser's room: who is in it, and which frames wait for each of them.
//!
//! A plain state machine with no socket, lock or clock. Callers pass the time in, pull each peer's
//! output with [`Room::drain`], and call [`Room::run_due`] after every change until it names no peer.

mod backlog;
mod commands;
mod follower;
mod help_filter;
mod keyframe_requests;
mod log;
mod outbox;
mod presence;
mod stream;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

pub use self::backlog::{Backlog, Held};
use self::help_filter::HelpFilter;
use self::keyframe_requests::KeyframeRequests;
use self::log::Log;
use self::outbox::{Outbox, Wakeups};
use self::stream::MAX_LOG_BYTES;
use super::protocol::{
    Action, CloseReason, Dialect, Frame, LinkMessage, Member, Notice, PeerId, Role,
};

/// How many stock sources may overlap while they redial. Past this, the oldest is closed.
const MAX_SOURCES: usize = 4;
/// The delay before a stock source is announced as gone, as it can redial several times a second.
const OFFLINE_GRACE: Duration = Duration::from_millis(1500);
/// The remote calls that one browser runs at once.
pub const MAX_REMOTE_CALLS: usize = 32;
const DIALECTS: [Dialect; 2] = [Dialect::Native, Dialect::Stock];

/// What a room reports to the rest of the cluster.
pub enum ClusterEvent {
    /// A source has joined, or a viewer has joined and found none.
    SourceChanged,
    /// A message for the room's owner, which is another node.
    ToOwner(LinkMessage),
    /// The room is empty, and has been removed from this node.
    RoomRemoved,
}

struct Source {
    member: Member,
    outbox: Outbox,
    has_sent_keyframe: bool,
    /// How many requests wait for a person, as it last said.
    waiting: Option<u16>,
}

struct Viewer {
    member: Member,
    outbox: Outbox,
    /// The dialect of the stream that it reads.
    feed: Dialect,
    /// The next position to read. `None` while it is paused or waits for a keyframe.
    cursor: Option<u64>,
    has_had_keyframe: bool,
    paused: bool,
    /// How often it has fallen off the log since it last reached the end.
    restarts: u8,
    /// Bytes taken that the room's owner, on another node, has not been told of.
    unacknowledged: usize,
    /// Set for the holder of a help link. All that it is sent passes through this.
    filter: Option<HelpFilter>,
}

/// One dialect's stream of the page.
#[derive(Default)]
struct Feed {
    log: Log,
    keyframe_requests: KeyframeRequests,
}

#[derive(Clone, Default)]
pub struct RoomSettings {
    pub max_viewers: usize,
    pub is_clustered: bool,
    pub backlog: Backlog,
    /// Holds the source's State. That lasts as long as the source, so it must not fill `backlog`.
    pub state_memory: Backlog,
}

#[derive(Default)]
pub struct Room {
    settings: RoomSettings,
    last_peer: PeerId,
    sources: BTreeMap<PeerId, Source>,
    viewers: BTreeMap<PeerId, Viewer>,
    /// Peers that the room has evicted, with the reason, until their sockets leave.
    evicted: HashMap<PeerId, CloseReason>,
    /// Indexed by dialect.
    feeds: [Feed; 2],
    /// The native source's latest State frame.
    state: Option<Held>,
    /// The source's dialect as viewers were last told it.
    online: Option<Dialect>,
    offline_at: Option<Instant>,
    /// A viewer's own start, kept for a stock source until a keyframe request is due.
    pending_start: Option<Held>,
    wakeups: Wakeups,
    /// Whether another node has the source; see `follower`.
    is_following: bool,
    cluster_events: Vec<ClusterEvent>,
}

impl Room {
    /// Makes an empty room, whose peers are numbered from after `last_peer`.
    pub fn new(settings: RoomSettings, last_peer: PeerId) -> Self {
        Self { settings, last_peer, ..Self::default() }
    }

    /// Adds a member. A native viewer first gets the frame that `welcome` makes for its id.
    pub fn join(
        &mut self,
        member: Member,
        welcome: impl FnOnce(PeerId) -> Frame,
        now: Instant,
    ) -> Result<PeerId, CloseReason> {
        if member.role == Role::Viewer && !self.has_capacity_for(&member) {
            return Err(CloseReason::TryLater);
        }
        let id = self.last_peer.checked_add(1).ok_or(CloseReason::TryLater)?;
        self.last_peer = id;
        if self.has_peer(id) {
            return Err(CloseReason::TryLater);
        }
        if self.settings.is_clustered && (member.role == Role::Source || !self.has_source()) {
            self.cluster_events.push(ClusterEvent::SourceChanged);
        }
        match member.role {
            Role::Source => self.add_source(id, member, now),
            Role::Viewer => self.add_viewer(id, member, Some(welcome(id)), now),
        }
        Ok(id)
    }

    fn add_source(&mut self, id: PeerId, member: Member, now: Instant) {
        let dialect = member.dialect;
        let is_stock_redial = dialect == Dialect::Stock && self.online == Some(Dialect::Stock);
        let kept = if is_stock_redial { MAX_SOURCES - 1 } else { 0 };
        while self.sources.len() > kept
            && let Some((oldest, _)) = self.sources.pop_first()
        {
            self.evict(oldest, CloseReason::Replaced);
        }
        let outbox = Outbox::new(id, dialect, self.settings.backlog.clone());
        self.sources.insert(id, Source { member, outbox, has_sent_keyframe: false, waiting: None });
        (self.offline_at, self.is_following) = (None, false);
        if !is_stock_redial {
            self.reset_source(Some(dialect));
        }
        self.announce_watchers();
        for dialect in DIALECTS {
            if !self.feeds[dialect as usize].log.is_usable() {
                self.request_keyframe(dialect, now);
            }
        }
    }

    /// Adds a viewer and queues its first frames. `welcome` is `None` for another node's viewer.
    fn add_viewer(&mut self, id: PeerId, member: Member, welcome: Option<Frame>, now: Instant) {
        let feed = feed_for(&member, self.online);
        let (is_native, is_agent) = (member.dialect == Dialect::Native, member.is_agent());
        let mut outbox = Outbox::new(id, member.dialect, self.settings.backlog.clone());
        // In a cluster, that no source is here does not yet mean that there is none.
        let is_status_known = !self.settings.is_clustered || welcome.is_none();
        if self.is_following {
            self.cluster_events.push(ClusterEvent::ToOwner(LinkMessage::join(id, member.clone())));
        }
        let greeting = [
            welcome.filter(|_| is_native),
            ((is_native && is_status_known) || self.online.is_some())
                .then(|| status_frame(self.online)),
            self.state.as_ref().map(|held| held.frame.clone()).filter(|_| is_native && !is_agent),
        ];
        for frame in greeting.into_iter().flatten() {
            outbox.push(0, frame, &mut self.wakeups);
        }
        // A native source stopped this dialect when its last watcher left, so a keyframe that is
        // still on its way from before then does not mean that the stream is running. It
        // makes a stock snapshot from its own copy of the page, and paces what follows one.
        let is_first = !is_agent && !self.is_watched(feed);
        if self.online == Some(Dialect::Native) && (!is_native || is_first) {
            self.feeds[feed as usize].keyframe_requests.force(now);
        }
        let viewer = Viewer {
            filter: member.has_help_link().then(|| HelpFilter::new(id)),
            member,
            outbox,
            feed,
            cursor: None,
            has_had_keyframe: false,
            paused: is_agent,
            restarts: 0,
            unacknowledged: 0,
        };
        self.viewers.insert(id, viewer);
        self.announce_watchers();
        if !is_agent {
            self.catch_up(id, now);
        }
    }

    /// Forgets a peer whose socket has ended.
    pub fn leave(&mut self, id: PeerId, now: Instant) {
        self.evicted.remove(&id);
        self.remove(id, now);
    }

    /// Evicts every peer that `matches`. Nothing more is taken from them or given to them.
    pub fn close_where(
        &mut self,
        matches: impl Fn(&Member) -> bool,
        reason: CloseReason,
        now: Instant,
    ) {
        let sources = self.sources.iter().map(|(id, source)| (*id, &source.member));
        let viewers = self.viewers.iter().map(|(id, viewer)| (*id, &viewer.member));
        let found = viewers.chain(sources).filter(|(_, member)| matches(member));
        let found: Vec<_> = found.map(|(id, _)| id).collect();
        for id in found {
            self.close(id, reason, now);
        }
    }

    pub fn close(&mut self, id: PeerId, reason: CloseReason, now: Instant) {
        if self.remove(id, now) {
            self.evict(id, reason);
        }
    }

    fn evict(&mut self, id: PeerId, reason: CloseReason) {
        self.evicted.insert(id, reason);
        self.wakeups.woken.push_back(id);
    }

    fn remove(&mut self, id: PeerId, now: Instant) -> bool {
        if let Some(Viewer { feed, .. }) = self.viewers.remove(&id) {
            if self.is_following {
                self.cluster_events.push(ClusterEvent::ToOwner(LinkMessage::Leave(id)));
            }
            if self.online == Some(Dialect::Native) && !self.is_watched(feed) {
                self.end_stream(feed);
            }
            self.trim_log(feed, MAX_LOG_BYTES);
            self.announce_watchers();
            return true;
        }
        let Some(source) = self.sources.remove(&id) else { return false };
        if source.member.dialect == Dialect::Native {
            self.reset_source(None);
        } else if self.sources.is_empty() {
            self.interrupt_stock_stream();
            self.offline_at = Some(now + OFFLINE_GRACE);
        }
        true
    }

    /// Marks a gap in the stock stream: changes made while its source is away or paused are lost.
    fn interrupt_stock_stream(&mut self) {
        let feed = &mut self.feeds[Dialect::Stock as usize];
        feed.log.mark_gap();
        feed.keyframe_requests.cancel();
        self.pending_start = None;
    }

    /// Clears the previous source's streams and state, and tells viewers if the status has changed.
    fn reset_source(&mut self, online: Option<Dialect>) {
        (self.state, self.pending_start) = (None, None);
        for dialect in DIALECTS {
            self.end_stream(dialect);
            self.feeds[dialect as usize].keyframe_requests = KeyframeRequests::default();
        }
        if std::mem::replace(&mut self.online, online) == online {
            // A call that the former source took will never be answered.
            if online.is_some() {
                self.deliver(status_frame(online), |_, viewer| viewer.member.is_agent());
            }
            return;
        }
        let frame = status_frame(online);
        for viewer in self.viewers.values_mut() {
            let feed = online.map_or(viewer.feed, |_| feed_for(&viewer.member, online));
            if std::mem::replace(&mut viewer.feed, feed) != feed {
                viewer.cursor = None;
                viewer.outbox.unblock();
            }
            viewer.send(frame.clone(), &self.feeds, &mut self.wakeups);
        }
    }

    /// Applies what a peer has sent. A peer that has been evicted is ignored.
    pub fn apply(&mut self, from: PeerId, action: Action, now: Instant) {
        if !self.sources.contains_key(&from) && !self.viewers.contains_key(&from) {
            return;
        }
        match action {
            Action::Reply(frame) => self.send(from, frame),
            action if self.is_following => self.send_to_owner(from, action),
            Action::Keyframe(frame) => self.on_keyframe(from, frame),
            Action::Delta(frame) => self.on_delta(from, frame, now),
            Action::State(frame) => {
                self.state = Some(self.settings.state_memory.hold(frame.clone()));
                if !self.settings.state_memory.settle() {
                    return self.close(from, CloseReason::TryLater, now);
                }
                self.deliver(frame, |_, viewer| viewer.watches(Dialect::Native));
            }
            Action::Waiting(count) => self.set_waiting(from, count),
            Action::Deliver(dialect, to, frame) => self.deliver(frame, |id, viewer| {
                to.map_or(viewer.watches(dialect), |to| to == id && viewer.feed == dialect)
            }),
            Action::Forward(frame) => self.forward(from, frame),
            Action::Command(message) => self.on_command(from, &message),
            Action::Resync(_) => self.resync(from, now),
            Action::Start(message) => self.start_stream(from, &message, now),
            Action::Pause(message, reaches_source) => {
                self.pause_stream(from, reaches_source.then_some(&message))
            }
        }
    }

    /// Does what has fallen due, and returns the next peer that has something new.
    pub fn run_due(&mut self, now: Instant) -> Option<PeerId> {
        if self.offline_at.take_if(|at| *at <= now).is_some() {
            self.reset_source(None);
        }
        self.send_due_keyframe_requests(now);
        while let Some(id) = self.wakeups.overflowed.pop() {
            self.close(id, CloseReason::TooSlow, now);
        }
        self.wakeups.woken.pop_front()
    }

    pub fn backlog(&self) -> &Backlog {
        &self.settings.backlog
    }

    /// The bytes outside the logs that are kept for each peer, or for a source because of it.
    pub fn kept_bytes(&self) -> impl Iterator<Item = (PeerId, usize)> {
        let kept = self.pending_start.as_ref().map_or(0, |held| held.frame.memory_size());
        let sources =
            self.sources.iter().map(move |(id, source)| (*id, source.outbox.bytes() + kept));
        sources.chain(self.viewers.iter().map(|(id, viewer)| (*id, viewer.outbox.bytes())))
    }

    /// When [`Room::run_due`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        let [native, stock] = self.feeds.each_ref().map(|feed| feed.keyframe_requests.due);
        [native, stock, self.offline_at].into_iter().flatten().min()
    }

    /// Whether the room has no peer and no pending change of status, and so can be removed.
    pub fn is_empty(&self) -> bool {
        self.online.is_none() && self.viewers.is_empty() && self.evicted.is_empty()
    }

    fn has_peer(&self, id: PeerId) -> bool {
        self.sources.contains_key(&id)
            || self.viewers.contains_key(&id)
            || self.evicted.contains_key(&id)
    }

    fn send(&mut self, to: PeerId, frame: Frame) {
        if let Some(viewer) = self.viewers.get_mut(&to) {
            viewer.send(frame, &self.feeds, &mut self.wakeups);
        } else if let Some(source) = self.sources.get_mut(&to) {
            source.outbox.push(0, frame, &mut self.wakeups);
        }
    }

    /// Queues a frame for each viewer that `to` accepts.
    fn deliver(&mut self, frame: Frame, to: impl Fn(PeerId, &Viewer) -> bool) {
        for (_, viewer) in self.viewers.iter_mut().filter(|(id, viewer)| to(**id, viewer)) {
            viewer.send(frame.clone(), &self.feeds, &mut self.wakeups);
        }
    }
}

impl Viewer {
    fn watches(&self, feed: Dialect) -> bool {
        self.feed == feed && !self.member.is_agent()
    }

    /// Queues a frame behind everything that is now in this viewer's log.
    fn send(&mut self, frame: Frame, feeds: &[Feed; 2], wakeups: &mut Wakeups) {
        let after = self.cursor.map_or(0, |_| feeds[self.feed as usize].log.end());
        self.outbox.push(after, frame, wakeups);
    }
}

/// Chooses the stream that a viewer reads: the stock one unless both it and the source are native.
/// A help link never reads the stock one, whose frames name nobody.
fn feed_for(viewer: &Member, source: Option<Dialect>) -> Dialect {
    let reads_stock = source == Some(Dialect::Stock) && !viewer.has_help_link();
    if reads_stock { Dialect::Stock } else { viewer.dialect }
}

fn status_frame(dialect: Option<Dialect>) -> Frame {
    Notice::Status { online: dialect.is_some(), dialect }.frame()
}
