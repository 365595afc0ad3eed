//! Help links: grants that let one person help an agent with one request.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn a_help_link_is_short_lived_native_only_and_no_pairing() {
    let server = Server::start();
    let key = server.register().await;
    assert_eq!(server.help_link(&key, 901).await.status, 400);
    let pairing = server.call("POST /api/pair/generate", &key, json!({ "scope": "help" })).await;
    assert_eq!(pairing.status, 400);

    let link = server.help_link(&key, 900).await.ok();
    let (token, route) = (text(&link["token"]), format!("/api/grants/{}", text(&link["id"])));
    assert!(text(&link["url"]).ends_with(&format!("/dashboard#help={token}")));
    assert!(server.is_valid(&token).await);
    assert_eq!(server.session(&token).await["valid"], false);
    assert_eq!(server.dial(Dashboard, &token).await.err(), Some(403));
    assert_eq!(server.dial(Source, &token).await.err(), Some(403));
    server.call(&format!("PUT {route}"), &key, json!({ "readsData": true })).await.ok();
    assert_eq!(server.call("GET /api/sync", &token, json!({})).await.error(), (403, "help_only"));

    let mut holder = server.join(Viewer, &token).await;
    server.call(&format!("DELETE {route}"), &key, json!({})).await.ok();
    assert_eq!(holder.closed().await, 4001);
}

/// Checks that a holder on one node gets only the frames that a source on another names it in.
async fn check_only_named_frames_arrive(source_node: &Server, holder_node: &Server) {
    let (key, mut source, _viewer) = source_node.room(Source, Viewer).await;
    source.publish(&[native(STATE, 0, 0, "mail"), native(KEYFRAME, 1, 0, "mail")]).await;
    let token = text(&source_node.help_link(&key, 60).await.ok()["token"]);
    let mut holder = holder_node.join(Viewer, &token).await;
    let peer = holder.expect("relay:welcome").await["peer"].as_u64().unwrap() as u32;
    holder.wait_until_online().await;

    let frames = [
        native(DELTA, 2, 0, "mail"),
        native(STATE, 0, peer, "login"),
        native(KEYFRAME, 3, peer, "login"),
        native(DELTA, 4, 0, "login"),
        native(REPLY, 0, 0, "steps"),
        native(STATE, 0, 0, "mail"),
        native(KEYFRAME, 5, 0, "mail"),
        native(DELTA, 6, 0, "mail"),
        native(REPLY, 0, peer, "last"),
    ];
    source.publish(&frames).await;
    for at in [1, 2, 3, 8] {
        assert_eq!(holder.next().await, frames[at]);
    }
}

#[tokio::test]
async fn a_help_link_gets_only_the_frames_that_name_it() {
    let server = Server::start();
    check_only_named_frames_arrive(&server, &server).await;
}

#[tokio::test]
async fn a_help_link_on_another_node_gets_only_the_frames_that_name_it() {
    let cluster = Cluster::<2>::start().await;
    check_only_named_frames_arrive(&cluster.nodes[0], &cluster.nodes[1]).await;
}
