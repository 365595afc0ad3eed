//! The overview of paired browsers, and the names of devices.

use serde_json::{Value, json};

use crate::support::Client::*;
use crate::support::*;

async fn overview(server: &Server, tokens: &[&str]) -> Value {
    let reply = server.call("POST /api/pair/overview", "", json!({ "tokens": tokens })).await;
    reply.ok()["browsers"].take()
}

fn waiting(count: Value) -> [Frame; 1] {
    [stock("ext:waiting", json!({ "count": count }))]
}

#[tokio::test]
async fn the_overview_follows_a_browser_that_never_notices_it() {
    let server = Server::start();
    let key = server.register().await;
    let (control, view) = (server.pair(&key, "control").await, server.pair(&key, "view").await);
    let read = async || overview(&server, &[&control.token, &view.token]).await;
    assert_eq!(read().await[0], json!({ "state": "offline", "name": "Browser", "isDemo": false }));

    let mut source = server.join(Source, &key).await;
    source.drain().await;
    server.call("PUT /api/auth/name", &key, json!({ "name": "Work" })).await.ok();
    let online = json!({ "state": "online", "name": "Work", "isDemo": false });
    assert_eq!(read().await, json!([online, online]));
    source.publish(&waiting(json!(2))).await;
    let both = read().await;
    assert_eq!((&both[0]["waiting"], &both[1]), (&json!(2), &online));
    assert!(source.drain().await.is_empty());
    let grants = server.call("GET /api/grants", &key, json!({})).await.ok();
    assert_eq!(grants["grants"][0]["lastSeenAt"], Value::Null);

    source.publish(&waiting(json!(-1))).await;
    assert_eq!(source.expect("relay:error").await["code"], "malformed");
    let mut viewer = server.join(Viewer, &control.token).await;
    viewer.publish(&waiting(json!(9))).await;
    assert_eq!(read().await[0]["waiting"], 2);

    // The count belongs to one connection.
    let next = server.join(Source, &key).await;
    assert_eq!(read().await[0], online);
    next.leave().await;
    eventually(async || read().await[0]["state"] == "offline").await;
    let _stock = server.join(Extension, &key).await;
    assert_eq!(read().await[0], online);
}

#[tokio::test]
async fn an_ended_grant_learns_only_why_and_a_long_list_is_refused() {
    let server = Server::start();
    let key = server.register().await;
    let (revoked, agent) = (server.pair(&key, "control").await, server.agent(&key, 60).await);
    server.call(&format!("DELETE /api/grants/{}", revoked.id), &key, json!({})).await.ok();
    let ended = json!({ "state": "revoked" });
    let states = overview(&server, &[&revoked.token, &agent.token, "\0"]).await;
    assert_eq!(states, json!([ended, ended, ended]));

    let link = server.call("POST /api/grants", &key, json!({ "ttlSeconds": 1 })).await.ok();
    let (token, expired) = (text(&link["token"]), json!([{ "state": "expired" }]));
    eventually(async || overview(&server, &[&token]).await == expired).await;

    let demo = text(&send(server.request("POST /api/try")).await.ok()["hashKey"]);
    let token = server.pair(&demo, "view").await.token;
    assert_eq!(overview(&server, &[token.as_str(); 32]).await[31]["isDemo"], true);
    let reply = server.call("POST /api/pair/overview", "", json!({ "tokens": vec![""; 33] })).await;
    assert_eq!(reply.status, 400);
}

#[tokio::test]
async fn a_device_is_renamed_and_keeps_its_other_settings() {
    let server = Server::start();
    let key = server.register().await;
    let route = format!("PUT /api/grants/{}", server.pair(&key, "view").await.id);
    server.call(&route, &key, json!({ "readsData": true })).await.ok();
    server.call(&route, &key, json!({ "name": " Kitchen\r\n tablet " })).await.ok();
    for body in [json!({}), json!({ "name": " " }), json!({ "name": "é".repeat(65) })] {
        assert_eq!(server.call(&route, &key, body).await.status, 400);
    }
    let grant = server.call("GET /api/grants", &key, json!({})).await.ok()["grants"][0].take();
    assert_eq!((&grant["name"], &grant["readsData"]), (&json!("Kitchen tablet"), &json!(true)));
}
