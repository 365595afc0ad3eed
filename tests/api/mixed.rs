//! Rooms in which native and stock peers meet.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn a_native_source_feeds_each_viewer_in_its_own_dialect() {
    let server = Server::start();
    let (key, mut source, mut viewer) = server.room(Source, Viewer).await;
    let mut dashboard = server.join(Dashboard, &key).await;
    assert_eq!(source.expect("relay:keyframe").await["dialect"], "stock");
    dashboard.drain().await;

    let binary = [native(STATE, 0, 0, ""), native(KEYFRAME, 1, 0, ""), native(ASSET, 0, 0, "")];
    source.publish(&binary).await;
    source.publish(&[snapshot("").ps(), mutation("a")]).await;

    assert_eq!(viewer.drain().await, binary);
    assert_eq!(dashboard.drain().await, [snapshot(""), mutation("a")]);
}

#[tokio::test]
async fn stock_commands_reach_a_native_source_unwrapped() {
    let server = Server::start();
    let (_, mut source, mut dashboard) = server.room(Source, Dashboard).await;
    let navigate = stock("dash:navigate", json!({ "url": "example.test" }));
    for wrap in ENVELOPES {
        dashboard.send(&wrap(&navigate)).await;
        let expected = json!({ "peer": 2, "message": navigate.json() });
        assert_eq!(source.expect("relay:command").await, expected);
    }
    dashboard.send(&Frame::Text(r#"{"type":"dash:stop-task"}"#.into())).await;
    assert_eq!(source.expect("relay:command").await["message"]["payload"], json!({}));
}

#[tokio::test]
async fn a_stock_start_asks_a_native_source_for_a_stock_snapshot() {
    let server = Server::start();
    let (_, mut source, mut dashboard) = server.room(Source, Dashboard).await;
    source.publish(&[snapshot(""), mutation("a")]).await;
    dashboard.drain().await;

    dashboard.publish(&[stock("dash:dom-stream-start", json!({ "trigger": "ws-open" }))]).await;

    assert_eq!(source.expect("relay:keyframe").await["dialect"], "stock");
    assert_eq!(dashboard.drain().await, []);
}

#[tokio::test]
async fn a_native_viewer_follows_a_change_of_source_dialect() {
    let server = Server::start();
    let (key, mut older, mut viewer) = server.room(Extension, Viewer).await;
    older.publish(&[snapshot(""), mutation("a"), mutation("b")]).await;
    viewer.publish(&[native(REQUEST, 0, 0, "not for a stock source")]).await;
    assert_eq!(viewer.drain().await.len(), 3);
    assert_eq!(older.commands().await, []);

    let mut newer = server.join(Source, &key).await;
    assert_eq!(older.closed().await, 4004);
    newer.publish(&[native(KEYFRAME, 1, 0, "")]).await;

    assert_eq!(viewer.next().await.json()["payload"]["dialect"], "native");
    assert_eq!(viewer.drain().await, [native(KEYFRAME, 1, 0, "")]);
}
