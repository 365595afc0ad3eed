//! The relay beside Bun's pub/sub server and Node's `ws`, by each server's own CPU time and memory;
//! the memory budget under load; and the hub's search.
//! `cargo bench -- WORD` runs the scenarios whose names hold WORD; see docs/performance.md.

mod budget;
mod hub;
#[path = "../../tests/api/support/loads.rs"]
mod loads;
mod room;
mod server;

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use self::room::{Dialect, Room};
use self::server::{Relay, Server};

struct Scenario {
    name: &'static str,
    rooms: usize,
    viewers: usize,
    size: usize,
    burst: u32,
    /// Zero sends each burst as soon as the last has arrived.
    period: Duration,
    is_keyframe: bool,
    unit: &'static str,
    figure: fn(frames_per_cpu_second: f64) -> f64,
}

const STEADY: Scenario = Scenario {
    name: "500 rooms",
    rooms: 500,
    viewers: 1,
    size: 600,
    burst: 1,
    period: Duration::from_millis(50),
    is_keyframe: false,
    unit: "µs a frame",
    figure: |rate| 1e6 / rate,
};
const FLOOD: Scenario = Scenario {
    name: "flood",
    rooms: 50,
    viewers: 4,
    burst: 64,
    period: Duration::ZERO,
    unit: "thousand frames per CPU second",
    figure: |rate| rate / 1e3,
    ..STEADY
};
const SNAPSHOTS: Scenario = Scenario {
    name: "snapshots",
    rooms: 10,
    viewers: 2,
    size: 500_000,
    burst: 1,
    is_keyframe: true,
    unit: "MB per CPU second",
    figure: |rate| rate / 2.0,
    ..FLOOD
};
const SCENARIOS: [Scenario; 4] =
    [STEADY, Scenario { name: "500 viewers", rooms: 1, viewers: 500, ..STEADY }, FLOOD, SNAPSHOTS];

/// Returns the number of frames delivered.
async fn drive(rooms: Vec<Room>, scenario: &'static Scenario, time: Duration) -> (f64, Vec<Room>) {
    let (start, count) = (Instant::now(), rooms.len() as u32);
    let run = |(mut room, index): (Room, u32)| {
        tokio::spawn(async move {
            let (before, mut due) = (room.sent, start + scenario.period * index / count);
            while start.elapsed() < time {
                if !scenario.period.is_zero() {
                    sleep_until(due).await;
                }
                due += scenario.period;
                room.round(scenario.burst, scenario.size, scenario.is_keyframe).await;
            }
            (f64::from(room.sent - before) * room.viewers.len() as f64, room)
        })
    };
    let ended = join_all(rooms.into_iter().zip(0..).map(run)).await;
    let (frames, rooms): (Vec<f64>, _) = ended.into_iter().map(Result::unwrap).unzip();
    (frames.iter().sum(), rooms)
}

async fn measure(relay: Relay, scenario: &'static Scenario, dialect: Dialect) -> f64 {
    let server = Server::start(relay);
    let rooms = room::open(&server, scenario.rooms, scenario.viewers, dialect).await;
    // The first part warms up JIT compilers and buffers.
    let (_, rooms) = drive(rooms, scenario, Duration::from_millis(700)).await;
    let before = server.cpu_seconds();
    let (frames, _rooms) = drive(rooms, scenario, Duration::from_secs(2)).await;
    (scenario.figure)(frames / (server.cpu_seconds() - before))
}

async fn compare(scenario: &'static Scenario, dialect: Dialect, rounds: usize) {
    let mut results = [Relay::Fsb, Relay::Bun, Relay::Node].map(|relay| (relay, Vec::new()));
    for _ in 0..rounds {
        for (relay, figures) in &mut results {
            figures.push(measure(*relay, scenario, dialect).await);
        }
    }
    let [fsb, bun, node] = results.map(|(_, mut figures)| {
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    });
    let Scenario { name, unit, .. } = scenario;
    println!(
        "{name}, {dialect:?}, {unit}: FSB {fsb:.1}, Bun {bun:.1}, Node {node:.1}; {:.2} × Bun",
        fsb / bun
    );
}

async fn memory() {
    static LIVE: Scenario = Scenario { rooms: 5000, period: Duration::from_millis(500), ..STEADY };
    let server = Server::start(Relay::Fsb);
    let empty = server.kib("VmRSS");
    let rooms = room::open(&server, LIVE.rooms, 1, Dialect::Native).await;
    println!("memory, idle: {:.1} KiB a socket", (server.kib("VmRSS") - empty) / 10_000.0);
    // Long enough to fill the logs' budget.
    let _rooms = drive(rooms, &LIVE, Duration::from_secs(20)).await;
    println!(
        "memory, 10,000 sockets, 10,000 frames a second: peak {:.0} MiB",
        server.kib("VmHWM") / 1024.0
    );

    let server = Server::start(Relay::Fsb);
    let mut rooms = room::open(&server, 1000, 1, Dialect::Native).await;
    for room in &mut rooms {
        room.round(1, SNAPSHOTS.size, true).await;
    }
    sleep(Duration::from_secs(1)).await;
    let beyond = (server.kib("VmRSS") - empty - 65_536.0).max(0.0);
    println!(
        "memory, after a 500 KB frame each: {:.1} KiB a socket beyond the logs' 64 MiB",
        beyond / 2000.0
    );
}

/// The CPU that unwatched browsers take, each of which pings as the extension does.
async fn idle() {
    const PING_INTERVAL: Duration = Duration::from_secs(25);
    let server = Server::start(Relay::Fsb);
    let mut rooms = room::open(&server, 10_000, 0, Dialect::Native).await;
    let mut ping_all = async || {
        let start = Instant::now();
        for (room, index) in rooms.iter_mut().zip(0..) {
            sleep_until(start + PING_INTERVAL * index / 10_000).await;
            room.ping().await;
        }
    };
    ping_all().await;
    let (before, started) = (server.cpu_seconds(), Instant::now());
    ping_all().await;
    let percent = 100.0 * (server.cpu_seconds() - before) / started.elapsed().as_secs_f64();
    println!("idle, 10,000 sockets that ping every 25 s: {percent:.2}% of a core");
}

async fn stalled() {
    let server = Server::start(Relay::Fsb);
    let mut rooms = room::open(&server, 20, 2, Dialect::Native).await;
    let before = server.kib("VmRSS");
    let mut stalled: Vec<_> = rooms.iter_mut().filter_map(|room| room.viewers.pop()).collect();
    let mut slowest = Duration::ZERO;
    for _ in 0..128 {
        for room in &mut rooms {
            let started = Instant::now();
            room.round(1, 256 << 10, false).await;
            slowest = slowest.max(started.elapsed());
        }
    }
    let added = (server.kib("VmHWM") - before) / 1024.0;
    for viewer in &mut stalled {
        let mut expected = 1;
        while let Ok(Some(Ok(message))) = timeout(Duration::from_millis(100), viewer.next()).await {
            if let Some(number) = room::number_of(&message) {
                assert_eq!(number, expected, "a delta came after a gap");
                expected += 1;
            }
        }
    }
    println!(
        "stalled, 20 viewers offered 32 MiB each: peak +{added:.0} MiB, others' slowest frame {slowest:.1?}"
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let rounds = std::env::var("ROUNDS").map_or(5, |text| text.parse().unwrap());
    for scenario in const { &SCENARIOS } {
        for dialect in [Dialect::Native, Dialect::Stock] {
            if is_wanted(&format!("{}, {dialect:?}", scenario.name)) {
                compare(scenario, dialect, rounds).await;
            }
        }
    }
    if is_wanted("memory") {
        memory().await;
    }
    if is_wanted("idle") {
        idle().await;
    }
    budget::run(is_wanted).await;
    if is_wanted("hub") {
        hub::search().await;
    }
    if is_wanted("stalled") {
        stalled().await;
    }
}
