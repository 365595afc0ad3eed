//! Tests of the room, under random histories and exact clocks.

use std::collections::VecDeque;

use bytes::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::domain::Scope;
use crate::relay::protocol::{Envelope, Input, Refusal, StockMessage, StreamFrame, policy};

const SECOND: Duration = Duration::from_secs(1);

/// A room with a source whose frames name themselves: `[is_keyframe, serial]`.
struct Simulation {
    room: Room,
    now: Instant,
    dialect: Dialect,
    source: PeerId,
    serial: u32,
    /// Each viewer with the serial of the last frame that it read.
    viewers: Vec<(PeerId, Option<u32>)>,
}

impl Simulation {
    fn new(dialect: Dialect) -> Self {
        let room = Room::new(RoomSettings { max_viewers: 1000, ..RoomSettings::default() }, 0);
        let now = Instant::now();
        let mut sim = Self { room, now, dialect, source: 0, serial: 0, viewers: Vec::new() };
        sim.source = sim.join(Role::Source);
        sim
    }

    fn join(&mut self, role: Role) -> PeerId {
        self.join_as(role, self.dialect, Scope::Control)
    }

    fn join_as(&mut self, role: Role, dialect: Dialect, scope: Scope) -> PeerId {
        let name = String::new();
        let member = Member {
            role,
            dialect,
            scope,
            grant: None,
            name,
            credential: String::new(),
            epoch: 0,
            encrypts: false,
        };
        let id = self.room.join(member, |_| status_frame(None), self.now).unwrap();
        if role == Role::Viewer {
            self.viewers.push((id, None));
        }
        self.wait(Duration::ZERO);
        id
    }

    fn wait(&mut self, time: Duration) {
        self.now += time;
        while self.room.run_due(self.now).is_some() {}
    }

    fn apply(&mut self, from: PeerId, action: Action) {
        self.room.apply(from, action, self.now);
        self.wait(Duration::ZERO);
    }

    fn publish(&mut self, is_keyframe: bool, size: usize) {
        self.serial += 1;
        let mut body = vec![0; 5 + size];
        body[0] = is_keyframe.into();
        body[1..5].copy_from_slice(&self.serial.to_be_bytes());
        let sequence = (self.dialect == Dialect::Native).then_some(self.serial);
        let action = if is_keyframe { Action::Keyframe } else { Action::Delta };
        let frame = Frame::Binary(body.into());
        self.apply(self.source, action(StreamFrame { dialect: self.dialect, sequence, frame }));
    }

    fn drain(&mut self, id: PeerId, limit: usize) -> Result<VecDeque<Frame>, CloseReason> {
        let mut out = VecDeque::new();
        let result = self.room.drain(id, &mut out, limit, self.now);
        self.wait(Duration::ZERO);
        result.map(|_| out)
    }

    /// Reads as a viewer does, and fails on a delta that does not follow the frame before it.
    fn read(&mut self, index: usize, limit: usize) {
        let Ok(frames) = self.drain(self.viewers[index].0, limit) else { return };
        let last = &mut self.viewers[index].1;
        for frame in frames {
            let Frame::Binary(body) = frame else { continue };
            let serial = u32::from_be_bytes(body[1..5].try_into().unwrap());
            match *last {
                _ if body[0] == 1 => *last = Some(serial),
                Some(previous) => {
                    *last = Some(serial).inspect(|_| assert_eq!(serial, previous + 1))
                }
                None => {
                    assert_eq!(self.dialect, Dialect::Stock, "a delta came before any keyframe")
                }
            }
        }
    }

    /// How many keyframes the source has been asked for since the last call.
    fn keyframe_requests(&mut self) -> usize {
        let is_request = |frame: &&Frame| {
            let Frame::Text(text, Envelope::Plain) = frame else { return false };
            let kind = StockMessage::parse(text.clone(), 0).unwrap().kind;
            kind == "relay:keyframe" || kind == "dash:dom-stream-start"
        };
        self.drain(self.source, usize::MAX).unwrap().iter().filter(is_request).count()
    }
}

fn message(kind: &str) -> StockMessage {
    StockMessage::parse(Bytes::from(format!(r#"{{"type":"{kind}"}}"#)), 0).unwrap()
}

fn start() -> Action {
    Action::Start(message("dash:dom-stream-start"))
}

#[derive(Clone, Debug)]
enum Step {
    Keyframe,
    Delta,
    LargeDelta,
    LoseFrame,
    Redial,
    Join,
    Leave(usize),
    Read(usize, usize),
    Pause(usize),
    Start(usize),
    ShrinkLogs(usize),
    Wait(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => Just(Step::Keyframe),
        8 => Just(Step::Delta),
        2 => Just(Step::LargeDelta),
        1 => Just(Step::LoseFrame),
        1 => Just(Step::Redial),
        3 => Just(Step::Join),
        1 => (0..9usize).prop_map(Step::Leave),
        8 => (0..9usize, 0..400usize).prop_map(|(viewer, limit)| Step::Read(viewer, limit)),
        1 => (0..9usize).prop_map(Step::Pause),
        2 => (0..9usize).prop_map(Step::Start),
        1 => (0..600usize).prop_map(Step::ShrinkLogs),
        2 => (0..2000u64).prop_map(Step::Wait),
    ]
}

fn play(sim: &mut Simulation, step: &Step) {
    let pick = |n: usize| n.checked_rem(sim.viewers.len()).map(|at| (at, sim.viewers[at].0));
    match *step {
        Step::Keyframe => sim.publish(true, 0),
        Step::Delta => sim.publish(false, 0),
        Step::LargeDelta => sim.publish(false, MAX_LOG_BYTES / 3),
        // Only a sequence can show a loss on a socket that stays open.
        Step::LoseFrame => sim.serial += u32::from(sim.dialect == Dialect::Native),
        Step::Redial => {
            sim.room.leave(sim.source, sim.now);
            sim.serial += 1;
            sim.source = sim.join(Role::Source);
        }
        Step::Join => drop(sim.join(Role::Viewer)),
        Step::Leave(n) => pick(n).into_iter().for_each(|(at, id)| {
            sim.viewers.remove(at);
            sim.room.leave(id, sim.now);
        }),
        Step::Read(n, limit) => pick(n).into_iter().for_each(|(at, _)| sim.read(at, limit)),
        Step::Pause(n) => pick(n).into_iter().for_each(|(_, id)| {
            sim.apply(id, Action::Pause(message("dash:dom-stream-pause"), true));
        }),
        Step::Start(n) => pick(n).into_iter().for_each(|(_, id)| sim.apply(id, start())),
        Step::ShrinkLogs(keep) => sim.room.shrink_logs(keep),
        Step::Wait(ms) => sim.wait(Duration::from_millis(ms)),
    }
}

proptest! {
    #![proptest_config(crate::util::seeded())]

    #[test]
    fn no_history_gives_a_delta_after_a_gap_or_strands_a_viewer(
        dialect in prop::sample::select(&DIALECTS[..]),
        steps in vec(step(), 0..150),
    ) {
        let mut sim = Simulation::new(dialect);
        for step in &steps {
            play(&mut sim, step);
            prop_assert!(sim.room.log_bytes() <= MAX_LOG_BYTES);
        }

        // From here the source answers requests, and sends no keyframe unasked.
        for _ in 0..4 {
            sim.wait(10 * SECOND);
            if sim.keyframe_requests() > 0 {
                sim.publish(true, 0);
            }
            sim.publish(false, 0);
            (0..sim.viewers.len()).for_each(|at| sim.read(at, usize::MAX));
        }
        for (id, last) in &sim.viewers {
            if sim.room.viewers.get(id).is_some_and(|viewer| !viewer.paused) {
                prop_assert_eq!(*last, Some(sim.serial));
            }
        }

        let peers = sim.viewers.iter().map(|(id, _)| *id).chain([sim.source]);
        peers.for_each(|id| sim.room.leave(id, sim.now));
        sim.wait(OFFLINE_GRACE);
        prop_assert!(sim.room.is_empty());
        prop_assert_eq!(sim.room.log_bytes(), 0);
    }
}

#[test]
fn a_burst_of_requests_gives_one_at_once_and_one_a_second_later() {
    for (dialect, request) in [
        (Dialect::Native, (|| Action::Resync(status_frame(None))) as fn() -> _),
        (Dialect::Stock, start),
    ] {
        let mut sim = Simulation::new(dialect);
        let viewer = sim.join(Role::Viewer);
        (0..50).for_each(|_| sim.apply(viewer, request()));
        assert_eq!(sim.keyframe_requests(), 1);
        sim.publish(true, 0);
        assert_eq!(sim.room.deadline(), Some(sim.now + SECOND));
        sim.wait(SECOND);
        assert_eq!(sim.keyframe_requests(), 1);
        assert_eq!(sim.room.deadline(), None);
    }
}

#[test]
fn viewers_that_join_while_a_keyframe_is_on_its_way_share_it() {
    let mut sim = Simulation::new(Dialect::Native);
    (0..5).for_each(|_| _ = sim.join(Role::Viewer));
    sim.wait(2 * SECOND);
    assert_eq!(sim.keyframe_requests(), 1);
}

#[test]
fn a_keyframe_meant_for_a_viewer_that_left_does_not_cancel_the_next_request() {
    let mut sim = Simulation::new(Dialect::Native);
    let first = sim.join(Role::Viewer);
    assert_eq!(sim.keyframe_requests(), 1);
    sim.room.leave(first, sim.now);
    sim.join(Role::Viewer);
    sim.publish(true, 0);
    sim.wait(SECOND);
    assert_eq!(sim.keyframe_requests(), 1);
}

#[test]
fn a_stalled_viewer_costs_no_keyframe_and_one_that_never_catches_up_is_closed() {
    let mut sim = Simulation::new(Dialect::Native);
    let viewer = sim.join(Role::Viewer);
    for round in 0..3 {
        assert_eq!(sim.keyframe_requests(), 1);
        sim.publish(true, 0);
        (0..4).for_each(|_| sim.publish(false, MAX_LOG_BYTES / 3));
        sim.wait(10 * SECOND);
        assert_eq!(sim.keyframe_requests(), 0);
        assert_eq!(sim.drain(viewer, 1).err(), (round == 2).then_some(CloseReason::TooSlow));
    }
}

#[test]
fn a_flood_of_commands_is_refused_and_never_closes_the_source() {
    let mut sim = Simulation::new(Dialect::Native);
    let viewer = sim.join(Role::Viewer);
    let command = Frame::Binary(vec![0; 1 << 20].into());
    (0..40).for_each(|_| sim.apply(viewer, Action::Forward(command.clone())));
    assert!(sim.drain(sim.source, 0).is_ok());
    let busy = Refusal::SourceBusy.frame();
    assert!(sim.drain(viewer, usize::MAX).unwrap().contains(&busy));
}

#[test]
fn a_viewer_that_reads_no_assets_is_closed() {
    let mut sim = Simulation::new(Dialect::Native);
    let viewer = sim.join(Role::Viewer);
    let asset = Frame::Binary(vec![0; 1 << 20].into());
    for _ in 0..17 {
        sim.apply(sim.source, Action::Deliver(Dialect::Native, Some(viewer), asset.clone()));
    }
    assert_eq!(sim.drain(viewer, 0), Err(CloseReason::TooSlow));
}

/// Has the source send bytes, which are read and authorised as a socket's would be.
fn send_from_source(sim: &mut Simulation, bytes: Bytes) {
    let input = Input::read(bytes, sim.dialect == Dialect::Native, Role::Source).ok().unwrap();
    sim.apply(sim.source, policy::decide(sim.source, Role::Source, Scope::Control, input).unwrap());
}

proptest! {
    #![proptest_config(crate::util::seeded())]

    /// Each step is a kind of frame, whom it names, and how much the holder then reads.
    #[test]
    fn a_help_link_gets_exactly_the_frames_that_name_it(
        before in vec(1..=5u8, 0..8),
        steps in vec((1..=5u8, 0..3usize, 0..300usize), 0..60),
    ) {
        let mut sim = Simulation::new(Dialect::Native);
        let other = sim.join_as(Role::Viewer, Dialect::Native, Scope::Help);
        let publish = |sim: &mut Simulation, kind: u8, peer: PeerId| {
            sim.serial += u32::from(kind <= 2);
            let header = [&[1, kind, 0, 0][..], &sim.serial.to_be_bytes(), &peer.to_be_bytes()];
            let bytes = Bytes::from(header.concat());
            send_from_source(sim, bytes.clone());
            Frame::Binary(bytes)
        };
        for kind in before {
            publish(&mut sim, kind, 0);
        }
        let holder = sim.join_as(Role::Viewer, Dialect::Native, Scope::Help);

        let (mut expected, mut got, mut is_own_stream) = (Vec::new(), Vec::new(), false);
        for (kind, named, limit) in steps {
            let peer = [0, other, holder][named];
            let frame = publish(&mut sim, kind, peer);
            if kind == 1 {
                is_own_stream = peer == holder;
            }
            if (kind == 2 && is_own_stream) || (kind != 2 && peer == holder) {
                expected.push(frame);
            }
            got.extend(sim.drain(holder, limit).unwrap());
        }
        got.extend(sim.drain(holder, usize::MAX).unwrap());
        got.retain(|frame| matches!(frame, Frame::Binary(_)));
        prop_assert_eq!(got, expected);
    }
}

#[test]
fn a_help_link_gets_nothing_from_a_stock_source() {
    let mut sim = Simulation::new(Dialect::Stock);
    let holder = sim.join_as(Role::Viewer, Dialect::Native, Scope::Help);
    let viewer = sim.join_as(Role::Viewer, Dialect::Native, Scope::View);
    for id in [holder, viewer] {
        sim.drain(id, usize::MAX).unwrap();
    }
    let kinds = ["dom-mutations", "dom-snapshot", "dom-mutations", "task-progress"];
    for kind in kinds {
        send_from_source(&mut sim, format!(r#"{{"type":"ext:{kind}","payload":{{}}}}"#).into());
    }
    assert_eq!(sim.drain(viewer, usize::MAX).unwrap().len(), kinds.len());
    assert!(sim.drain(holder, usize::MAX).unwrap().is_empty());
}
