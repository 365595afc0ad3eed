//! Things that break while traffic flows. `Traffic::wait_until_flowing` also checks that no delta
//! has followed a gap, and that no command has run twice.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn the_sources_node_and_then_the_viewers_are_killed() {
    let mut cluster = Cluster::start().await;
    let [a, b, c] = &mut cluster.nodes;
    let traffic = Traffic::start(a, b).await;
    let acknowledged = a.register().await;

    a.process.signal("KILL");
    traffic.wait_until_offline().await;
    traffic.route(c, c);
    traffic.wait_until_flowing().await;
    assert_eq!(traffic.dials(), 3, "the viewer's socket should have lasted");
    assert!(b.is_valid(&acknowledged).await);

    b.process.signal("KILL");
    traffic.wait_until_flowing().await;
    // The dead node's viewer is no longer counted as watching.
    eventually(async || c.metric("fsb_cluster_links").await == 0.0).await;
}

#[tokio::test]
async fn redis_restarts_and_then_freezes() {
    let mut cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let (across, within) = (Traffic::start(a, b).await, Traffic::start(a, a).await);

    cluster.redis.stop();
    across.wait_until_offline().await;
    within.wait_until_flowing().await;
    Traffic::start(b, b).await;
    cluster.redis.resume();
    across.wait_until_flowing().await;

    cluster.redis.set_frozen(true);
    across.wait_until_offline().await;
    cluster.wait_for_redis(false).await;
    within.wait_until_flowing().await;
    cluster.redis.set_frozen(false);
    across.wait_until_flowing().await;

    // So brief that only the frames' numbers can show it.
    cluster.redis.stop();
    cluster.redis.resume();
    across.wait_until_flowing().await;
    assert_eq!(across.dials() + within.dials(), 4);
}

#[tokio::test]
async fn two_sources_that_met_no_redis_settle_on_the_newer() {
    let mut cluster = Cluster::start().await;
    cluster.redis.stop();
    cluster.wait_for_redis(false).await;
    let [a, b] = &cluster.nodes;
    let key = a.register().await;
    let (mut older, mut newer) = (a.join(Source, &key).await, b.join(Source, &key).await);
    cluster.redis.resume();
    assert_eq!(older.closed().await, 4004);
    newer.sync().await;
}

#[tokio::test]
async fn postgres_is_away_for_a_while() {
    let postgres = Postgres::start();
    let cluster = Cluster::with(&postgres.database(), &[]).await;
    let [a, b] = &cluster.nodes;
    let traffic = Traffic::start(a, b).await;
    let key = a.register().await;
    let grant = a.pair(&key, "view").await;
    let mut viewer = b.join(Viewer, &grant.token).await;

    postgres.stop();
    // A client that heard "invalid" would throw its credential away.
    let (check, revoke, dial, ready) = tokio::join!(
        send(a.request("GET /api/auth/validate").header(KEY, &key)),
        a.call("DELETE /api/grants", &key, json!({})),
        b.dial(Viewer, &grant.token),
        send(b.request("GET /readyz")),
    );
    assert_eq!([check.error(), revoke.error()], [(503, "unavailable"); 2]);
    assert_eq!((check.header("retry-after"), dial.err(), ready.status), ("5", Some(503), 503));
    send(a.request("GET /healthz")).await.ok();
    traffic.wait_until_flowing().await;

    postgres.resume();
    eventually(async || send(a.request("GET /readyz")).await.status == 200).await;
    a.call("DELETE /api/grants", &key, json!({})).await.ok();
    assert_eq!(viewer.closed().await, 4001);
    traffic.wait_until_flowing().await;
    assert_eq!(traffic.dials(), 2);
}

#[tokio::test]
async fn every_node_is_restarted_in_turn() {
    let mut cluster = Cluster::<2>::start().await;
    let traffic = Traffic::start(&cluster.nodes[0], &cluster.nodes[1]).await;
    for (turn, signal) in ["TERM", "INT", "TERM"].into_iter().enumerate() {
        let other = &cluster.nodes[(turn + 1) % 2];
        traffic.route(other, other);
        let node = &mut cluster.nodes[turn % 2];
        let (key, mut idle) = {
            let key = node.register().await;
            (key.clone(), node.join(Source, &key).await)
        };
        assert!(node.process.signal(signal).success());
        assert_eq!(idle.closed().await, 1012);
        node.start_again();
        traffic.wait_until_flowing().await;
        assert!(node.is_valid(&key).await);
    }
}

#[tokio::test]
async fn a_half_open_source_is_replaced_or_noticed() {
    let cluster = Cluster::with(&POSTGRES.database(), &[("FSB_HEARTBEAT_SECONDS", "1")]).await;
    let [a, b] = &cluster.nodes;
    let traffic = Traffic::start(a, b).await;
    let key = a.register().await;
    let mut viewer = b.join(Viewer, &key).await;
    // A peer answers pings only while it is read, so this one is as good as gone.
    let _silent = a.join(Source, &key).await;
    for is_online in [false, true, false] {
        assert_eq!(viewer.expect("ext:status").await["online"], is_online);
    }
    assert_eq!(a.metric(r#"fsb_socket_closes_total{reason="no heartbeat"}"#).await, 1.0);
    traffic.wait_until_flowing().await;
}

#[tokio::test]
async fn a_storm_of_reconnects_leaves_a_bystander_flowing_and_nothing_behind() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let traffic = Traffic::start(a, b).await;
    let storm = async |number: usize| {
        let key = a.register().await;
        let mut held = Vec::new();
        for turn in 0..12 {
            let client = [Source, Viewer, Extension, Dashboard][(number + turn / 2) % 4];
            held.push(cluster.nodes[turn % 2].dial(client, &key).await.unwrap());
            held.retain(|_| turn % 3 != 0);
        }
        let mut viewer = b.join(Viewer, &key).await;
        drop(held);
        let mut source = a.join(Source, &key).await;
        source.expect("relay:keyframe").await;
        let answer = async {
            loop {
                source.send(&native(KEYFRAME, 1, 0, "")).await;
                source.expect("relay:keyframe").await;
            }
        };
        tokio::select! {
            () = answer => {}
            () = async { while viewer.next().await != native(KEYFRAME, 1, 0, "") {} } => {}
        }
    };
    join_all((0..40).map(storm)).await;
    traffic.wait_until_flowing().await;
    for node in [a, b] {
        eventually(async || node.metric("fsb_rooms").await == 1.0).await;
    }
}
