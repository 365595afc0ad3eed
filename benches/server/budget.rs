//! The server's peak memory under each load and under all at once, with the settings of `fly.toml`,
//! while a bystander watches a room, syncs and pairs.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::sleep;

use crate::loads::{Outcome, Target};
use crate::room::{self, Dialect};
use crate::server::Server;

const LOADS: [&str; 11] = [
    "a map of long paths",
    "a map of empty entries",
    "60 readers of a large map",
    "32 large replies",
    "300 unfinished bodies",
    "300 unfinished frames",
    "1,000 idle sources",
    "100 stalled viewers",
    "600 unfinished headers",
    "10 stalled exports",
    "200 uploads",
];
const EXPORTS: usize = 9;
const MAX_MB_ALONE: f64 = 200.0;
const MAX_MB_TOGETHER: f64 = 256.0;

async fn apply(load: usize, target: &Target, full_tenant: &str) -> Outcome {
    match load {
        0 => target.map_of_long_paths().await,
        1 => target.map_of_empty_entries().await,
        2 => target.readers_of_a_large_map(60).await,
        3 => target.large_replies(32).await,
        4 => target.unfinished_bodies(300).await,
        5 => target.unfinished_frames(300).await,
        6 => target.idle_sources(1000).await,
        7 => target.stalled_viewers(100).await,
        8 => target.unfinished_headers(600).await,
        EXPORTS => target.stalled_exports(full_tenant, 10).await,
        _ => target.uploads(200).await,
    }
}

/// Works as an ordinary user until it is dropped. It panics if anything is refused.
async fn bystander(server: &Server, slowest: &mut Duration) {
    let target = Target::new(&server.url, true);
    let key = target.register("/api/auth/register").await;
    let mut rooms = room::open(server, 1, 1, Dialect::Native).await;
    for round in 0.. {
        let started = Instant::now();
        rooms[0].round(1, 200_000, true).await;
        let change =
            json!({ "kind": "memory", "id": format!("{round}"), "value": "a".repeat(20_000) });
        target.prepare("/api/sync", &key, json!({ "changes": [change] })).await;
        target.prepare("/api/pair/generate", &key, json!({})).await;
        *slowest = started.elapsed().max(*slowest);
        sleep(Duration::from_millis(100)).await;
    }
}

/// Runs loads together beside `live_rooms` rooms, and returns the peak in MB.
async fn measure(name: &str, loads: &[usize], has_many_addresses: bool, live_rooms: usize) -> f64 {
    let server = Server::with_fly_settings();
    let target = Target::new(&server.url, has_many_addresses);
    let full_tenant =
        if loads.contains(&EXPORTS) { target.full_tenant().await } else { String::new() };
    let mut rooms = room::open(&server, live_rooms, 1, Dialect::Native).await;
    let live = join_all(rooms.iter_mut().zip(0..).map(async |(room, index)| {
        sleep(Duration::from_millis(index % 1000)).await;
        loop {
            room.round(1, 600, false).await;
            sleep(Duration::from_secs(1)).await;
        }
    }));
    let loaded = async {
        sleep(Duration::from_secs(1)).await;
        let outcomes = join_all(loads.iter().map(|load| apply(*load, &target, &full_tenant))).await;
        // The connections stay open meanwhile.
        sleep(Duration::from_secs(2)).await;
        outcomes
    };
    let mut slowest = Duration::ZERO;
    let outcomes = tokio::select! {
        outcomes = loaded => outcomes,
        _ = async { tokio::join!(live, bystander(&server, &mut slowest)) } => unreachable!(),
    };
    let peak = server.kib("VmHWM") * 1024.0 / 1e6;
    let statuses: Vec<_> =
        outcomes.iter().map(|it| &it.statuses).filter(|it| !it.is_empty()).collect();
    let open: usize = outcomes.iter().map(|outcome| outcome.open.len()).sum();
    let from = if has_many_addresses { "many addresses" } else { "one address" };
    println!(
        "budget, {name}, {from}: peak {peak:.0} MB; statuses {statuses:?}, {open} connections; \
         the bystander's slowest round {slowest:.1?}"
    );
    peak
}

pub async fn run(is_wanted: impl Fn(&str) -> bool) {
    let alone = LOADS.into_iter().zip(0..).map(|(name, load)| (name, vec![load], 0, MAX_MB_ALONE));
    let together =
        ("all beside 5,000 live sockets", (0..LOADS.len()).collect(), 2500, MAX_MB_TOGETHER);
    let mut missed = Vec::new();
    for (name, loads, live_rooms, max) in alone.chain([together]) {
        for has_many_addresses in [false, true] {
            if is_wanted(&format!("budget, {name}"))
                && measure(name, &loads, has_many_addresses, live_rooms).await >= max
            {
                missed.push(name);
            }
        }
    }
    assert!(missed.is_empty(), "over the aim: {missed:?}");
}
