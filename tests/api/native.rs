//! The relay between a native source and native viewers.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn each_side_learns_who_is_there() {
    let server = Server::with(&[("FSB_MEDIA_ORIGINS", " http://Nas.lan:8096/ ,")]);
    let key = server.register().await;
    let grant = server.pair(&key, "view").await;
    let mut viewer = server.join(Viewer, &grant.token).await;
    let welcome = viewer.next().await.json();
    let browser = &server.session(&grant.token).await["browser"];
    let origins = ["http://nas.lan:8096"];
    let expected =
        json!({ "peer": 1, "scope": "view", "browser": browser, "mediaOrigins": origins });
    assert_eq!(welcome, json!({ "type": "relay:welcome", "payload": expected }));
    assert_eq!(viewer.expect("ext:status").await, json!({ "online": false }));

    let mut source = server.join(Source, &key).await;
    let watcher = json!({ "peer": 1, "grantId": grant.id, "name": "Phone", "scope": "view", "dialect": "native" });
    assert_eq!(source.expect("relay:watchers").await["watchers"], json!([watcher]));
    assert_eq!(source.expect("relay:keyframe").await, json!({ "dialect": "native" }));
    assert_eq!(viewer.expect("ext:status").await, json!({ "online": true, "dialect": "native" }));

    server.join(Dashboard, &key).await.leave().await;
    assert!(source.expect("relay:watchers").await["watchers"][1]["grantId"].is_null());
    assert_eq!(source.expect("relay:watchers").await["watchers"], json!([watcher]));
    let _offering = server.join(EncryptingViewer, &grant.token).await;
    let watchers = source.expect("relay:watchers").await["watchers"].take();
    assert_eq!((&watchers[0], &watchers[1]["encrypts"]), (&watcher, &json!(true)));
    source.leave().await;
    assert_eq!(viewer.expect("ext:status").await, json!({ "online": false }));
}

#[tokio::test]
async fn a_late_viewer_is_served_from_the_log_without_a_new_keyframe() {
    let server = Server::start();
    let (key, mut source, mut early) = server.room(Source, Viewer).await;
    let frames = [
        native(KEYFRAME, 7, 0, "old"),
        native(STATE, 0, 0, "old state"),
        native(KEYFRAME, u32::MAX, 0, "page"),
        native(DELTA, 0, 0, "a"),
        native(ASSET, 0, 0, "image"),
        native(STATE, 0, 0, "state"),
        native(DELTA, 1, 0, "b"),
    ];
    source.publish(&frames).await;
    assert_eq!(early.drain().await, frames);

    let mut late = server.join(Viewer, &key).await;

    assert_eq!(late.drain().await[2..], [5, 2, 3, 6].map(|at| frames[at].clone()));
    assert!(source.drain().await.iter().all(|frame| frame.is("relay:watchers")));
}

#[tokio::test]
async fn deltas_after_a_gap_are_dropped_until_a_keyframe() {
    let server = Server::start();
    let (_, mut source, mut viewer) = server.room(Source, Viewer).await;
    let page = [native(KEYFRAME, 1, 0, ""), native(DELTA, 2, 0, "")];
    source.publish(&page).await;
    source.publish(&[4, 3, 5].map(|sequence| native(DELTA, sequence, 0, ""))).await;
    source.expect("relay:keyframe").await;
    assert_eq!(viewer.drain().await, page);

    source.publish(&page).await;
    assert_eq!(viewer.drain().await, page);
}

#[tokio::test]
async fn requests_are_stamped_and_replies_reach_only_the_asker() {
    let server = Server::start();
    let (key, mut source, mut other) = server.room(Source, Viewer).await;
    let mut asker = server.join(Viewer, &key).await;
    let id = asker.expect("relay:welcome").await["peer"].as_u64().unwrap() as u32;
    asker.drain().await;
    source.drain().await;

    asker.publish(&[native(REQUEST, 9, 999, "hash"), native(CONTROL, 0, 0, "click")]).await;
    assert_eq!(
        source.drain().await,
        [native(REQUEST, 9, id, "hash"), native(CONTROL, 0, id, "click")]
    );

    let answers = [native(ASSET, 9, id, "png"), native(REPLY, 0, id, "done")];
    source.publish(&answers).await;
    assert_eq!(asker.drain().await, answers);
    assert_eq!(other.drain().await, []);
}

#[tokio::test]
async fn a_resync_becomes_a_request_for_a_keyframe() {
    let server = Server::start();
    let (_, mut source, mut viewer) = server.room(Source, Viewer).await;
    source.publish(&[native(KEYFRAME, 1, 0, "")]).await;
    viewer.send(&native(RESYNC, 0, 0, "")).await;
    assert_eq!(source.next().await, stock("relay:keyframe", json!({ "dialect": "native" })));
}

#[tokio::test]
async fn the_log_ends_with_its_last_watcher() {
    let server = Server::start();
    let (key, mut source, viewer) = server.room(Source, Viewer).await;
    source.publish(&[native(KEYFRAME, 1, 0, "watched")]).await;
    viewer.leave().await;
    source.publish(&[native(KEYFRAME, 2, 0, "in flight")]).await;

    let mut next = server.join(Viewer, &key).await;

    source.expect("relay:keyframe").await;
    assert!(next.drain().await.iter().all(|frame| matches!(frame, Frame::Text(_))));
}

#[tokio::test]
async fn a_newer_source_replaces_the_older_and_starts_afresh() {
    let server = Server::start();
    let (key, mut older, mut viewer) = server.room(Source, Viewer).await;
    older.publish(&[native(KEYFRAME, 1, 0, "")]).await;
    viewer.drain().await;

    let mut newer = server.join(Source, &key).await;

    assert_eq!(older.closed().await, 4004);
    newer.expect("relay:keyframe").await;
    newer.publish(&[native(DELTA, 2, 0, "")]).await;
    assert_eq!(viewer.drain().await, []);
}

#[tokio::test]
async fn a_bad_frame_harms_only_its_sender() {
    let server = Server::start();
    let (key, mut source, mut viewer) = server.room(Source, Viewer).await;
    let bomb = stock("dash:request-status", json!("x".repeat(MIB)));
    for (frame, code) in [
        (Frame::Binary(vec![1, REQUEST]), 4005),
        (Frame::Binary(vec![2; 12]), 4005),
        (native(REQUEST, 0, 0, vec![0; MIB - 11]), 1009),
        (bomb.ps(), 1009),
    ] {
        let mut sender = server.join(Viewer, &key).await;
        sender.send(&frame).await;
        assert_eq!(sender.closed().await, code);
    }
    let largest = [native(KEYFRAME, 1, 0, vec![0; MIB - 12])];
    source.publish(&largest).await;
    assert!(viewer.drain().await == largest);
}

#[tokio::test]
async fn a_viewer_that_floods_is_closed() {
    let server = Server::start();
    let mut viewer = server.join(Viewer, &server.register().await).await;
    // An unreadable frame costs as much as a large one, so this is several times the allowance.
    for _ in 0..600 {
        viewer.send(&Frame::Text("?".into())).await;
    }
    assert_eq!(viewer.closed().await, 4008);
}

#[tokio::test]
async fn rooms_are_separate() {
    let server = Server::start();
    let (_, mut source, mut viewer) = server.room(Source, Viewer).await;
    let (_, mut other_source, mut other_viewer) = server.room(Source, Viewer).await;
    source.publish(&[native(KEYFRAME, 1, 0, ""), native(REPLY, 0, 2, "")]).await;
    viewer.publish(&[native(CONTROL, 0, 0, "")]).await;
    assert_eq!((other_source.drain().await, other_viewer.drain().await), (vec![], vec![]));
}
