//! The memory budget, under loads of several times its size. `benches/server` measures the peaks.

use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::support::Client::*;
use crate::support::loads::{ADDRESS_HEADER, Target};
use crate::support::*;

const BUDGET_MIB: usize = 64;
const PURPOSES: [&str; 4] = ["public_request", "tenant_request", "incoming_frame", "backlog"];

fn start(has_many_addresses: bool) -> (Server, Target) {
    let budget = BUDGET_MIB.to_string();
    let server = Server::with(&[
        ("FSB_MEMORY_BUDGET_MIB", &budget),
        ("FSB_CLIENT_IP_HEADER", ADDRESS_HEADER),
        ("FSB_SYNC_QUOTA_MIB", "8"),
    ]);
    let target = Target::new(&server.process.url, has_many_addresses);
    (server, target)
}

async fn by_purpose(server: &Server, metric: &str, purpose: &str) -> f64 {
    server.metric(&format!(r#"fsb_memory_{metric}{{purpose="{purpose}"}}"#)).await
}

/// The process's peak memory, on Linux.
fn peak_mib(server: &Server) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

/// Checks that another tenant can still stream a page, sync and pair.
async fn assert_others_carry_on(server: &Server) {
    let (key, mut source, mut viewer) = server.room(Source, Viewer).await;
    let page = native(KEYFRAME, 1, 0, vec![1; 300_000]);
    source.send(&page).await;
    assert!(viewer.next().await == page);
    let change = json!({ "kind": "memory", "id": "a", "value": "a".repeat(100_000) });
    server.call("POST /api/sync", &key, json!({ "changes": [change] })).await.ok();
    server.pair(&key, "view").await;
}

#[tokio::test]
async fn stalled_clients_are_refused_while_others_carry_on_and_all_memory_comes_back() {
    let (server, target) = start(true);
    let (full, before) = (target.full_tenant().await, peak_mib(&server));
    let loads = tokio::join!(
        target.unfinished_bodies(100),
        target.unfinished_headers(100),
        target.unfinished_frames(100),
        target.stalled_viewers(20),
        target.stalled_exports(&full, 10),
    );
    assert_others_carry_on(&server).await;
    for purpose in PURPOSES {
        eventually(async || by_purpose(&server, "refusals_total", purpose).await > 0.0).await;
    }
    assert!(peak_mib(&server) - before < 2 * BUDGET_MIB);

    drop(loads);
    for purpose in PURPOSES {
        eventually(async || by_purpose(&server, "leased_bytes", purpose).await == 0.0).await;
    }
}

#[tokio::test]
async fn past_its_share_an_address_is_told_when_to_come_back() {
    let (server, target) = start(false);
    let mut bodies = target.unfinished_bodies(8).await;
    let answers = bodies.open.iter_mut().map(|stream| {
        Box::pin(async {
            let mut answer = [0; 1000];
            let length = stream.read(&mut answer).await.unwrap();
            String::from_utf8_lossy(&answer[..length]).into_owned()
        })
    });
    let (first, ..) = futures_util::future::select_all(answers).await;
    assert!(first.starts_with("HTTP/1.1 429") && first.contains("retry-after: 5"), "{first}");
    assert_others_carry_on(&server).await;

    let long = server.request("GET /").header("x-long", "a".repeat(40_000));
    assert_eq!(send(long).await.status, 431);
}

#[tokio::test]
async fn maps_and_replies_that_expand_are_served_in_turns() {
    let (server, target) = start(false);
    let before = peak_mib(&server);
    assert_eq!(target.map_of_empty_entries().await.statuses, [(200, 8)].into());
    assert!(server.get("/api/hub/maps/empty.example").await.bytes.len() < 2000);
    assert_eq!(target.large_replies(3).await.statuses, [(200, 3)].into());
    assert_eq!(target.map_of_long_paths().await.statuses[&200], 5);
    let changes = server.get("/api/hub/maps/paths.example/revisions").await.ok()["changes"].take();
    let listed = changes["added"].as_array().unwrap().len();
    assert_eq!(changes["omitted"], 40_001 - listed);
    assert!(server.get("/sitemaps/paths.example").await.text().contains("too many to list"));
    assert!(peak_mib(&server) - before < 2 * BUDGET_MIB);
}

#[tokio::test]
async fn a_frame_that_waits_for_many_viewers_counts_once() {
    let (server, _) = start(false);
    let (key, mut source, first) = server.room(Source, Viewer).await;
    let mut viewers = vec![first];
    for _ in 0..15 {
        viewers.push(server.join(Viewer, &key).await);
    }
    let assets: Vec<_> = (0..4).map(|n| native(ASSET, 0, 0, vec![n; MIB - 12])).collect();
    source.publish(&assets).await;
    for viewer in &mut viewers {
        assert!(viewer.drain().await.ends_with(&assets));
    }
}

#[tokio::test]
async fn large_states_are_refused_and_take_nothing_from_other_rooms() {
    let (server, _) = start(false);
    let mut sources = Vec::new();
    // Two pass the address's share.
    for _ in 0..2 {
        let mut source = server.join(Source, &server.register().await).await;
        source.publish(&[native(STATE, 0, 0, vec![0; MIB - 12])]).await;
        sources.push(source);
    }
    let mut late = server.join(Source, &server.register().await).await;
    late.send(&native(STATE, 0, 0, vec![0; MIB - 12])).await;
    assert_eq!(late.closed().await, 1013);
    assert_eq!(by_purpose(&server, "leased_bytes", "backlog").await, 0.0);
    assert_others_carry_on(&server).await;
}

/// Opens connections that each send `first`, and then `again` twice a second.
fn keep_sending(server: &Server, count: usize, first: &str, again: &'static str) -> JoinSet<()> {
    let address = server.process.url.trim_start_matches("http://").to_owned();
    let client = |number: usize| {
        let (address, from) = (address.clone(), format!("10.1.{}.{}", number / 250, number % 250));
        let first = first.replace("FROM", &format!("{ADDRESS_HEADER}: {from}"));
        async move {
            let mut stream = TcpStream::connect(address).await.unwrap();
            let mut text = first.as_str();
            while stream.write_all(text.as_bytes()).await.is_ok() {
                tokio::time::sleep(Duration::from_millis(500)).await;
                text = again;
            }
        }
    };
    (0..count).map(client).collect()
}

#[tokio::test]
async fn clients_that_poll_or_trickle_give_way_to_others() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let (server, _) = start(true);
    let poll = "GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n";
    let trickle =
        "POST /api/hub/validate HTTP/1.1\r\nhost: a\r\nFROM\r\ncontent-length: 2000\r\n\r\n";
    for (count, first, again) in [(800, poll, poll), (600, trickle, " ")] {
        let mut clients = keep_sending(&server, count, first, again);
        // Some 30 find no room. That more end shows that others gave up what they held.
        eventually(async || {
            server.get("/api/extension").await;
            while clients.try_join_next().is_some() {}
            clients.len() < count - 100
        })
        .await;
    }
    assert_others_carry_on(&server).await;
}
