//! Telemetry's budgets, the public figures, and their retention.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::Client::*;
use crate::support::*;

const BEHIND_PROXY: (&str, &str) = ("FSB_CLIENT_IP_HEADER", "X-Forwarded-For");
/// Only ever named in a header, to be looked up in the address database.
const IN_US: &str = "8.8.8.8";
const IN_GERMANY: &str = "141.1.1.1";

fn uuid(number: u64) -> String {
    format!("00000000-0000-4000-8000-{:012x}", number & 0xffff_ffff_ffff)
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}

/// Waits out the last seconds of a day in UTC, since budgets and breakdowns start afresh after it.
async fn avoid_midnight() {
    const DAY_MS: u64 = 24 * 60 * 60 * 1000;
    eventually(async || now_ms() % DAY_MS < DAY_MS - 20_000).await;
}

pub async fn report(server: &Server, from: &str, install: u64, count: usize, tokens: u64) -> Reply {
    let now = now_ms();
    let event = |_| {
        json!({
            "event_id": uuid(rand::random()), "install_uuid": uuid(install), "ts_minute": now, "mcp_client": "Codex",
            "tokens_in": tokens, "tokens_out": 0, "active_count_version": 2, "active_agent_count": 2, "event_type": "periodic",
        })
    };
    let body = json!({ "events": (0..count).map(event).collect::<Vec<_>>() });
    send(server.request("POST /api/telemetry/events").header("x-forwarded-for", from).json(&body))
        .await
}

async fn figures_once(server: &Server, name: &str, value: i64) -> Value {
    eventually(async || server.get("/api/public-stats/global").await.ok()[name] == value).await;
    server.get("/api/public-stats/global").await.ok()
}

#[tokio::test]
async fn a_group_shows_only_from_the_floor_and_no_address_is_stored() {
    let server = Server::with(&[BEHIND_PROXY, ("FSB_ANONYMITY_FLOOR", "3")]);
    avoid_midnight().await;
    for install in 0..2 {
        report(&server, IN_US, install, 1, 10).await.ok();
    }
    let few = figures_once(&server, "active_users_now", 2).await;
    for breakdown in ["active_regions", "popular_regions", "popular_mcp_clients"] {
        assert_eq!(few[breakdown], json!([]));
    }
    for (install, from) in [(2, IN_US), (3, IN_GERMANY), (4, IN_GERMANY), (5, "10.0.0.1")] {
        report(&server, from, install, 1, 10).await.ok();
    }
    let more = figures_once(&server, "active_users_now", 6).await;
    assert_eq!(
        more["active_regions"],
        json!([{ "label": "US", "uniq": 3 }, { "label": "Other", "uniq": 3 }])
    );
    assert_eq!(
        [&more["tokens_24h"], &more["active_agents_now"], &more["total_users"]],
        [60, 12, 6]
    );
    assert!(server.get("/es/stats").await.text().contains("Estados Unidos</th><td>3<"));
    for file in std::fs::read_dir(server.dir.path()).unwrap() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap())
                .contains(IN_GERMANY)
        );
    }
    send(server.request("POST /api/telemetry/forget").json(&json!({ "install_uuid": uuid(0) })))
        .await;
    assert_eq!(figures_once(&server, "active_users_now", 5).await["tokens_total_lifetime"], 50);
}

#[tokio::test]
async fn a_late_event_lowers_none_of_todays_figures() {
    let server = Server::start();
    let now = now_ms();
    let steps = [(1, 3, 3), (2 * 24 * 60, 0, 3), (5, 1, 3), (0, 2, 2)];
    for (tokens, (minutes_ago, agents, shown)) in (1..).zip(steps) {
        let event = json!({
            "event_id": uuid(rand::random()), "install_uuid": uuid(1), "ts_minute": now - minutes_ago * 60_000, "mcp_client": "Codex",
            "tokens_in": 1, "tokens_out": 0, "active_count_version": 2, "active_agent_count": agents, "event_type": "periodic",
        });
        send(server.request("POST /api/telemetry/events").json(&json!({ "events": [event] })))
            .await
            .ok();
        let figures = figures_once(&server, "tokens_total_lifetime", tokens).await;
        assert_eq!([&figures["active_agents_now"], &figures["active_users_now"]], [shown, 1]);
    }
}

#[tokio::test]
async fn an_address_and_an_install_have_budgets() {
    let server = Server::with(&[BEHIND_PROXY]);
    avoid_midnight().await;
    let reason = |reply: Reply| (reply.status, reply.header("x-fsb-reason").to_owned());
    for install in 0..20 {
        report(&server, "10.0.0.1", install, 1, 0).await.ok();
    }
    assert_eq!(
        reason(report(&server, "10.0.0.1", 20, 1, 0).await),
        (429, "per-ip-uuid-budget".into())
    );
    assert_eq!(
        reason(report(&server, "10.0.0.2", 0, 11, 10_000_000).await),
        (429, "per-ip-token-budget".into())
    );
    let spend = "UPDATE telemetry_budgets SET events = 999";
    sqlx::query(spend).execute(&mut server.database().await).await.unwrap();
    assert_eq!(
        report(&server, "10.0.0.1", 0, 3, 0).await.ok(),
        json!({ "accepted": 1, "inserted": 1, "dropped_budget": 2 })
    );
    assert_eq!(reason(report(&server, "10.0.0.1", 0, 1, 0).await), (429, "per-uuid-budget".into()));
    eventually(async || report(&server, "10.0.0.3", 0, 0, 0).await.json["error"] == "rate_limited")
        .await;
}

#[tokio::test]
async fn every_node_shows_the_whole_clusters_activity_and_ages_it_once() {
    let mut cluster = Cluster::start().await;
    let [a, b] = &mut cluster.nodes;
    let mut events = b.request("GET /api/public-stats/live").send().await.unwrap();
    let traffic = Traffic::start(a, b).await;
    report(a, "", 1, 2, 7).await.ok();
    let mut heard = String::new();
    while !(heard.contains(r#""browsers_online":1"#)
        && heard.contains(r#""viewers_online":1"#)
        && heard.contains(r#""tokens_24h":14"#))
    {
        heard += &String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap());
    }
    drop(traffic);
    let _alone = a.join(Viewer, &a.register().await).await;
    // Each node reports its frames on its own timer.
    eventually(async || {
        figures_once(a, "browsers_online", 0).await["relay_frames_lifetime"].as_i64() > Some(10)
    })
    .await;

    let mut database = a.database().await;
    for statement in [
        "UPDATE daily_installs SET day = '2001-01-01'",
        "UPDATE events SET received_at = 0",
        "UPDATE telemetry_budgets SET day = '2001-01-01'",
    ] {
        sqlx::query(statement).execute(&mut database).await.unwrap();
    }
    assert!(b.process.signal("TERM").success());
    std::thread::scope(|scope| {
        cluster
            .nodes
            .each_mut()
            .map(|node| scope.spawn(|| node.start_again()))
            .map(|run| run.join().unwrap())
    });
    let left = "SELECT (SELECT COUNT(*) FROM events) + (SELECT COUNT(*) FROM daily_installs) + (SELECT COUNT(*) FROM telemetry_budgets)";
    eventually(async || {
        sqlx::query_scalar::<_, i64>(left).fetch_one(&mut database).await.unwrap() == 0
    })
    .await;
    assert_eq!(
        figures_once(&cluster.nodes[0], "total_users", 0).await["tokens_total_lifetime"],
        14
    );
}
