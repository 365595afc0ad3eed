//! Rooms whose parties land on different nodes.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

/// Skips to the next binary frame.
async fn binary(peer: &mut Peer) -> Frame {
    loop {
        if let frame @ Frame::Binary(_) = peer.next().await {
            return frame;
        }
    }
}

async fn watchers(source: &mut Peer, count: usize) -> serde_json::Value {
    loop {
        let list = source.expect("relay:watchers").await["watchers"].take();
        if list.as_array().unwrap().len() == count {
            return list;
        }
    }
}

#[tokio::test]
async fn pairing_watching_late_joining_control_and_presence_cross_nodes() {
    let cluster = Cluster::start().await;
    let [a, b, c] = &cluster.nodes;
    let key = a.register().await;
    let code = text(&b.generate(&key).await["code"]);
    let grant = text(&c.exchange(&code).await.ok()["sessionToken"]);
    assert_eq!(a.exchange(&code).await.status, 410);

    let mut viewer = b.join(Viewer, &grant).await;
    let peer = viewer.expect("relay:welcome").await["peer"].as_u64().unwrap() as u32;
    assert_eq!(viewer.expect("ext:status").await["online"], false);
    let mut source = a.join(Source, &key).await;
    assert_eq!(viewer.expect("ext:status").await["online"], true);
    assert_eq!(watchers(&mut source, 1).await[0]["peer"], peer);
    source.expect("relay:keyframe").await;

    let page =
        [native(STATE, 0, 0, "state"), native(KEYFRAME, 1, 0, "page"), native(DELTA, 2, 0, "a")];
    source.publish(&page).await;
    let mut late = c.join(EncryptingViewer, &c.pair(&key, "view").await.token).await;
    late.wait_until_online().await;
    for frame in &page {
        assert_eq!(&(viewer.next().await, late.next().await), &(frame.clone(), frame.clone()));
    }

    late.send(&native(CONTROL, 0, 0, "not allowed")).await;
    assert_eq!(late.expect("relay:error").await["code"], "forbidden");
    viewer.send(&native(CONTROL, 0, 0, "click")).await;
    for watcher in watchers(&mut source, 2).await.as_array().unwrap() {
        assert_eq!(watcher.get("encrypts"), (watcher["peer"] != peer).then_some(&json!(true)));
    }
    // No keyframe was asked for in between.
    assert_eq!(source.next().await, native(CONTROL, 0, peer, "click"));
    source.publish(&[native(REPLY, 0, peer, "yours"), native(DELTA, 3, 0, "b")]).await;
    assert_eq!(viewer.next().await, native(REPLY, 0, peer, "yours"));
    assert_eq!(late.next().await, native(DELTA, 3, 0, "b"));

    late.leave().await;
    watchers(&mut source, 1).await;
    source.leave().await;
    assert_eq!(viewer.expect("ext:status").await["online"], false);
}

#[tokio::test]
async fn stock_peers_meet_across_nodes() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let key = a.register().await;
    let mut extension = a.join(Extension, &key).await;
    extension.publish(&[snapshot("page").lz(), mutation("a")]).await;

    let mut viewer = b.dial(PhantomViewer, &key).await.unwrap();
    viewer.send(&stock("dash:navigate", json!({ "url": "at once" })).ps()).await;
    assert_eq!(extension.expect("dash:navigate").await["url"], "at once");
    assert_eq!(viewer.expect("ext:status").await["online"], true);
    assert_eq!([viewer.next().await, viewer.next().await], [snapshot("page"), mutation("a")]);
}

#[tokio::test]
async fn the_newest_source_owns_the_room_wherever_it_is() {
    let cluster = Cluster::<3>::start().await;
    let key = cluster.nodes[0].register().await;
    let mut viewers = Vec::new();
    for (node, client) in cluster.nodes.iter().zip([EncryptingViewer, Viewer, EncryptingViewer]) {
        viewers.push(node.join(client, &key).await);
    }
    let mut former: Option<Peer> = None;
    for (turn, node) in [0, 1, 2, 0].into_iter().enumerate() {
        let mut source = cluster.nodes[node].join(Source, &key).await;
        let list = watchers(&mut source, 3).await;
        let offering = list.as_array().unwrap().iter().filter(|one| one["encrypts"] == true);
        assert_eq!(offering.count(), 2);
        let page = native(KEYFRAME, turn as u32, 0, "");
        source.send(&page).await;
        for viewer in &mut viewers {
            assert_eq!(binary(viewer).await, page);
        }
        if let Some(mut former) = former.replace(source) {
            assert_eq!(former.closed().await, 4004);
        }
    }
}

#[tokio::test]
async fn a_frame_crosses_once_for_a_node_and_never_for_a_room_on_one_node() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let (key, mut source, mut local) = a.room(Source, Viewer).await;
    let page = |sequence| native(KEYFRAME, sequence, 0, vec![7; 300_000]);
    source.send(&page(1)).await;
    binary(&mut local).await;
    assert!(a.metric("fsb_cluster_bytes_total").await < 10_000.0);

    let mut remote = Vec::new();
    for _ in 0..10 {
        remote.push(b.join(Viewer, &key).await);
        binary(remote.last_mut().unwrap()).await;
    }
    let before = a.metric("fsb_cluster_bytes_total").await;
    source.send(&page(2)).await;
    for viewer in &mut remote {
        assert!(binary(viewer).await == page(2));
    }
    let crossed = a.metric("fsb_cluster_bytes_total").await - before;
    assert!((300_000.0..400_000.0).contains(&crossed), "{crossed}");

    drop((remote, local, source));
    for node in [a, b] {
        eventually(async || {
            node.metric("fsb_rooms").await + node.metric("fsb_cluster_links").await == 0.0
        })
        .await;
    }
}

#[tokio::test]
async fn a_stalled_viewer_on_another_node_delays_nobody_and_gets_no_gap() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let key = a.register().await;
    let mut source = a.join(Source, &key).await;
    let (mut stalled, mut reader) = (b.join(Viewer, &key).await, b.join(Viewer, &key).await);
    watchers(&mut source, 2).await;
    let frame = |n| native(if n == 0 { KEYFRAME } else { DELTA }, n, 0, vec![0; MIB / 2]);
    for sequence in 0..64 {
        source.send(&frame(sequence)).await;
        assert!(binary(&mut reader).await == frame(sequence));
    }
    source.drain().await;

    let fresh = native(KEYFRAME, 900, 0, "");
    let answer = async {
        source.expect("relay:keyframe").await;
        source.send(&fresh).await;
    };
    let catch_up = async {
        for sequence in 0.. {
            match binary(&mut stalled).await {
                next if next == fresh => return assert!(sequence < 64),
                next => assert!(next == frame(sequence)),
            }
        }
    };
    tokio::join!(answer, catch_up);
}

#[tokio::test]
async fn revocations_reach_every_node_with_or_without_redis() {
    let mut cluster = Cluster::start().await;
    for has_redis in [true, false] {
        if !has_redis {
            cluster.redis.stop();
        }
        let [a, b] = &cluster.nodes;
        let key = a.register().await;
        let grant = a.pair(&key, "control").await;
        let (mut source, mut viewer) =
            (b.join(Source, &key).await, b.join(Viewer, &grant.token).await);
        a.call(&format!("DELETE /api/grants/{}", grant.id), &key, json!({})).await.ok();
        assert_eq!(viewer.closed().await, 4001);
        assert_eq!(b.dial(Viewer, &grant.token).await.err(), Some(401));
        source.sync().await;
        a.call("POST /api/auth/rotate", &key, json!({})).await.ok();
        assert_eq!(source.closed().await, 4001);
    }
}

#[tokio::test]
async fn wrong_codes_are_counted_across_nodes() {
    let cluster = Cluster::<3>::start().await;
    let mut statuses = Vec::new();
    for node in cluster.nodes.iter().cycle().take(18) {
        statuses.push(node.exchange("BCDF-GHJK").await.status);
    }
    assert_eq!(statuses, [&[404; 15][..], &[429; 3]].concat());
}

#[tokio::test]
async fn the_overview_finds_a_browser_on_another_node_or_says_that_it_cannot() {
    let mut cluster = Cluster::<2>::start().await;
    let [first, second] = &cluster.nodes;
    let key = first.register().await;
    let body = json!({ "tokens": [first.pair(&key, "control").await.token] });
    let read = async |node: &Server| {
        node.call("POST /api/pair/overview", "", body.clone()).await.ok()["browsers"][0].take()
    };
    assert_eq!(read(second).await["state"], "offline");
    let mut source = first.join(Source, &key).await;
    source.publish(&[stock("ext:waiting", json!({ "count": 3 }))]).await;
    source.drain().await;
    eventually(async || read(second).await["waiting"] == 3).await;
    assert!(source.drain().await.is_empty());

    cluster.redis.stop();
    cluster.wait_for_redis(false).await;
    assert_eq!(read(&cluster.nodes[0]).await["state"], "online");
    assert_eq!(read(&cluster.nodes[1]).await["state"], "unknown");
}
