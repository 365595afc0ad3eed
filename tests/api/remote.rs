//! Remote MCP on the relay, with a scripted source in the extension's place.

use std::io::Read;

use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::support::Client::*;
use crate::support::*;

fn rpc(server: &Server, path: &str, token: &str, message: Value) -> reqwest::RequestBuilder {
    let request = server.request(&format!("POST {path}")).bearer_auth(token);
    request.header("accept", "application/json, text/event-stream").json(&message)
}

fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params })
}

fn events(reply: &Reply) -> Vec<Value> {
    let text = reply.text();
    text.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).collect()
}

fn click(server: &Server, agent: &Grant) -> JoinHandle<Reply> {
    let params = json!({ "name": "click", "arguments": { "selector": "#a" }, "_meta": { "progressToken": 1 } });
    tokio::spawn(send(rpc(server, "/mcp", &agent.token, message("tools/call", params))))
}

/// The text that a call ended with.
async fn outcome(call: JoinHandle<Reply>) -> String {
    text(&events(&call.await.unwrap()).last().unwrap()["result"]["content"][0]["text"])
}

async fn assert_fails(call: JoinHandle<Reply>, code: &str, may_have_run: bool) {
    let said = outcome(call).await;
    assert!(said.starts_with(&format!("Detected: {code}\n")), "{said}");
    assert!(said.contains(&format!(r#""mayHaveExecuted":{may_have_run}"#)), "{said}");
}

/// Skips to the next call, and gives its peer and its body.
async fn next_call(source: &mut Peer) -> (u32, Value) {
    loop {
        if let Frame::Binary(bytes) = source.next().await {
            assert_eq!(bytes[1], CONTROL);
            let peer = u32::from_be_bytes(bytes[8..12].try_into().unwrap());
            return (peer, serde_json::from_slice(&bytes[12..]).unwrap());
        }
    }
}

fn said(peer: u32, kind: &str, payload: Value) -> Frame {
    native(REPLY, 0, peer, json!({ "type": kind, "payload": payload }).to_string())
}

/// A body deflated and cut in two, as the extension sends a large one.
fn packed(peer: u32, body: &[u8]) -> [Frame; 2] {
    let mut bytes = Vec::new();
    flate2::read::DeflateEncoder::new(body, flate2::Compression::fast())
        .read_to_end(&mut bytes)
        .unwrap();
    let (first, last) = bytes.split_at(bytes.len() / 2);
    [(3, first), (1, last)].map(|(flags, part)| {
        Frame::Binary([&[1, REPLY, 0, flags, 0, 0, 0, 0][..], &peer.to_be_bytes(), part].concat())
    })
}

async fn until_no_calls(source: &mut Peer) {
    while source.expect("relay:watchers").await.get("agents").is_some() {}
}

#[tokio::test]
async fn agent_access_is_made_by_the_owner_and_opens_nothing_but_tools() {
    let server = Server::start();
    let key = server.register().await;
    let agent = server.agent(&key, 60).await;
    for (route, body) in [
        ("POST /api/pair/generate", json!({ "scope": "agent" })),
        ("POST /api/grants", json!({ "scope": "control", "ttlSeconds": 60 })),
        ("POST /api/grants", json!({ "scope": "agent", "ttlSeconds": 366 * 86_400 })),
    ] {
        assert_eq!(server.call(route, &key, body).await.error(), (400, "bad_request"));
    }
    for client in [Source, Viewer, Extension, Dashboard, PhantomSource, PhantomViewer] {
        assert_eq!(server.dial(client, &agent.token).await.err(), Some(403));
    }
    let rights = json!({ "readsData": true });
    server.call(&format!("PUT /api/grants/{}", agent.id), &key, rights).await.ok();
    let synced = server.call("GET /api/sync", &agent.token, json!({})).await;
    assert_eq!(synced.error(), (403, "tools_only"));
    assert_eq!(server.session(&agent.token).await["valid"], false);

    // Listing needs no browser.
    let list =
        async |path, token| send(rpc(&server, path, token, message("tools/list", json!({})))).await;
    let count = |reply| events(&reply)[0]["result"]["tools"].as_array().unwrap().len();
    let slim = count(list("/mcp?profile=Slim", &agent.token).await);
    assert!((1..count(list("/mcp", &agent.token).await)).contains(&slim));
    let listed =
        send(rpc(&server, "/mcp", &agent.token, message("resources/list", json!({})))).await;
    let resources = events(&listed)[0]["result"]["resources"].as_array().unwrap().clone();
    let uris: Vec<_> = resources.iter().map(|resource| &resource["uri"]).collect();
    assert_eq!(uris, ["browser://dom/snapshot", "browser://tabs"]);
    assert_eq!(list("/mcp?profile=tiny", &agent.token).await.error(), (400, "bad_request"));
    assert_eq!(list("/mcp", &key).await.error(), (403, "agent_grant_required"));
    assert!(
        list("/mcp", "wrong")
            .await
            .header("www-authenticate")
            .ends_with(r#"error="invalid_token""#)
    );
    assert_eq!(server.get("/mcp").await.status, 405);
    let huge = message("ping", json!({ "padding": "x".repeat(MIB) }));
    assert_eq!(send(rpc(&server, "/mcp", &agent.token, huge)).await.status, 413);
    eventually(async || {
        let listed = server.call("GET /api/grants", &key, json!({})).await.ok();
        listed["grants"][0]["scope"] == "agent" && listed["grants"][0]["lastSeenAt"].is_string()
    })
    .await;
}

#[tokio::test]
async fn a_call_is_no_watcher_and_hears_only_what_is_addressed_to_it() {
    let server = Server::with(&[("FSB_ROOM_VIEWERS", "1")]);
    let key = server.register().await;
    let agent = server.agent(&key, 60).await;
    let mut source = server.join(Source, &key).await;
    source.drain().await;

    let call = click(&server, &agent);
    let seated = source.expect("relay:watchers").await;
    assert_eq!(
        (&seated["watchers"], &seated["agents"][0]["grantId"]),
        (&json!([]), &json!(agent.id))
    );
    // No keyframe is asked for in between.
    let Frame::Binary(sent) = source.next().await else { panic!("expected the call") };
    let sent: Value = serde_json::from_slice(&sent[12..]).unwrap();
    assert_eq!(
        (&sent["type"], &sent["payload"]["args"]["selector"]),
        (&json!("mcp:call"), &json!("#a"))
    );
    let peer = seated["agents"][0]["peer"].as_u64().unwrap() as u32;

    let mut viewer = server.join(Viewer, &key).await;
    source.expect("relay:keyframe").await;
    let result = json!({ "success": true, "text": "é".repeat(5000) });
    let answer = json!({ "type": "mcp:result", "payload": result }).to_string();
    let to_all = said(0, "mcp:result", json!("for viewers"));
    source
        .publish(&[to_all.clone(), said(peer, "mcp:progress", json!({ "message": "Half" }))])
        .await;
    source.publish(&packed(peer, answer.as_bytes())).await;
    let heard = events(&call.await.unwrap());
    assert_eq!(heard[0]["params"]["message"], "Half");
    assert_eq!(heard.last().unwrap()["result"]["content"][0]["text"], result.to_string());
    let mut seen = viewer.drain().await;
    seen.retain(|frame| matches!(frame, Frame::Binary(_)));
    assert_eq!(seen, [to_all]);

    for body in [vec![b' '; 16 * MIB + 1], b"not JSON".to_vec()] {
        let call = click(&server, &agent);
        let (peer, _) = next_call(&mut source).await;
        source.publish(&packed(peer, &body)).await;
        assert_fails(call, "REPLY_UNREADABLE", true).await;
    }
}

#[tokio::test]
async fn calls_are_bounded_and_end_with_their_client_their_source_or_their_grant() {
    let server = Server::start();
    let absent = server.agent(&server.register().await, 60).await;
    let offline = click(&server, &absent);
    let (stock, _extension, _) = server.room(Extension, Dashboard).await;
    assert_fails(click(&server, &server.agent(&stock, 60).await), "EXTENSION_UNSUPPORTED", false)
        .await;

    let key = server.register().await;
    let agent = server.agent(&key, 60).await;
    let mut source = server.join(Source, &key).await;
    let abandoned = click(&server, &agent);
    next_call(&mut source).await;
    abandoned.abort();
    until_no_calls(&mut source).await;

    let mut calls = Vec::new();
    for _ in 0..32 {
        calls.push(click(&server, &agent));
        next_call(&mut source).await;
    }
    assert_fails(click(&server, &agent), "BROWSER_BUSY", false).await;
    let mut newer = server.join(Source, &key).await;
    for call in calls {
        assert_fails(call, "CONNECTION_LOST", true).await;
    }
    assert!(newer.drain().await.iter().all(|frame| matches!(frame, Frame::Text(_))));

    let expiring = click(&server, &server.agent(&key, 3).await);
    assert_fails(expiring, "ACCESS_EXPIRED", true).await;
    assert_fails(offline, "EXTENSION_NOT_CONNECTED", false).await;
}

#[tokio::test]
async fn calls_cancellation_and_revocation_cross_nodes() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let key = a.register().await;
    let agent = a.agent(&key, 60).await;
    let mut source = a.join(Source, &key).await;
    for (turn, node) in [b, b, a, b, b, b].into_iter().enumerate() {
        let call = click(node, &agent);
        let (peer, _) = next_call(&mut source).await;
        source.send(&said(peer, "mcp:result", json!({ "turn": turn }))).await;
        assert_eq!(outcome(call).await, format!(r#"{{"turn":{turn}}}"#));
        until_no_calls(&mut source).await;
    }

    let call = click(b, &agent);
    let (_, sent) = next_call(&mut source).await;
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 7 } });
    let noted = tokio::spawn(send(rpc(a, "/mcp", &agent.token, note)));
    let (peer, cancel) = next_call(&mut source).await;
    assert_eq!(
        (&cancel["type"], &cancel["id"], &sent["id"]),
        (&json!("mcp:cancel"), &json!(7), &json!(7))
    );
    source.send(&said(peer, "mcp:result", json!({}))).await;
    assert_eq!(noted.await.unwrap().status, 202);

    // The browser moves to the caller's node, and is not asked again.
    let mut former = std::mem::replace(&mut source, b.join(Source, &key).await);
    assert_eq!(former.closed().await, 4004);
    assert_fails(call, "CONNECTION_LOST", true).await;
    assert!(source.drain().await.iter().all(|frame| matches!(frame, Frame::Text(_))));

    let call = click(a, &agent);
    next_call(&mut source).await;
    b.call(&format!("DELETE /api/grants/{}", agent.id), &key, json!({})).await.ok();
    assert_fails(call, "ACCESS_REVOKED", true).await;
    until_no_calls(&mut source).await;
    assert_eq!(click(a, &agent).await.unwrap().status, 401);
}
