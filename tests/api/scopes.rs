//! Who may send what, in every dialect and envelope.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

async fn refusal(peer: &mut Peer, frame: &Frame) -> String {
    peer.send(frame).await;
    text(&peer.expect("relay:error").await["code"])
}

#[tokio::test]
async fn a_view_grant_cannot_act() {
    let server = Server::start();
    for source in [Extension, Source] {
        for client in [Dashboard, PhantomViewer, Viewer] {
            let key = server.register().await;
            let mut source = server.join(source, &key).await;
            let mut viewer = server.join(client, &server.pair(&key, "view").await.token).await;
            source.drain().await;
            for wrap in ENVELOPES {
                for kind in
                    ["dash:remote-click", "dash:navigate", "dash:task-submit", "dash:new", "x"]
                {
                    assert_eq!(
                        refusal(&mut viewer, &wrap(&stock(kind, json!({})))).await,
                        "forbidden"
                    );
                }
                viewer.publish(&[wrap(&stock("dash:dom-stream-stop", json!({})))]).await;
            }
            assert_eq!(source.commands().await, []);

            let allowed = ["dash:request-status", "dash:ps-subtree-request"];
            viewer.publish(&allowed.map(|kind| stock(kind, json!({})).lz())).await;
            assert_eq!(source.commands().await.len(), 2);
        }
    }
}

#[tokio::test]
async fn a_second_type_cannot_hide_a_command() {
    let server = Server::start();
    let key = server.register().await;
    let mut source = server.join(Extension, &key).await;
    let mut viewer = server.join(Dashboard, &server.pair(&key, "view").await.token).await;
    let mut beside = stock("dash:navigate", json!({})).lz().json();
    beside["type"] = json!("dash:request-status");
    for text in [
        r#"{"type":"dash:request-status","payload":{},"type":"dash:navigate"}"#.to_owned(),
        r#"{"type":"dash:request-status","\u0074ype":"dash:navigate"}"#.to_owned(),
        beside.to_string(),
    ] {
        for wrap in ENVELOPES {
            assert_eq!(refusal(&mut viewer, &wrap(&Frame::Text(text.clone()))).await, "malformed");
        }
    }
    let as_binary = Frame::Binary(br#"{"type":"dash:navigate"}"#.to_vec());
    assert_eq!(refusal(&mut viewer, &as_binary).await, "forbidden");
    assert_eq!(source.commands().await, []);
}

#[tokio::test]
async fn native_control_needs_the_control_scope() {
    let server = Server::start();
    let key = server.register().await;
    let mut source = server.join(Source, &key).await;
    let mut viewer = server.join(Viewer, &server.pair(&key, "view").await.token).await;
    source.drain().await;
    assert_eq!(refusal(&mut viewer, &native(CONTROL, 0, 0, "")).await, "forbidden");
    viewer.publish(&[native(REQUEST, 0, 0, "")]).await;
    assert_eq!(source.drain().await, [native(REQUEST, 0, 2, "")]);
}

#[tokio::test]
async fn neither_side_can_speak_for_the_other_or_for_the_relay() {
    let server = Server::start();
    let (key, mut source, mut viewer) = server.room(Source, Viewer).await;
    let mut dashboard = server.join(Dashboard, &key).await;
    dashboard.drain().await;
    source.drain().await;
    for wrap in ENVELOPES {
        for kind in ["ext:dom-snapshot", "ext:status", "relay:watchers"] {
            assert_eq!(refusal(&mut viewer, &wrap(&stock(kind, json!({})))).await, "wrong_sender");
        }
        assert_eq!(source.drain().await, []);
        for kind in ["ext:status", "relay:welcome", "dash:navigate"] {
            assert_eq!(refusal(&mut source, &wrap(&stock(kind, json!({})))).await, "wrong_sender");
        }
        let twice = Frame::Text(r#"{"type":"ext:metrics","type":"ext:status"}"#.into());
        assert_eq!(refusal(&mut source, &wrap(&twice)).await, "malformed");
    }
    for kind in [KEYFRAME, DELTA, STATE, REPLY, ASSET, 99] {
        assert_eq!(refusal(&mut viewer, &native(kind, 0, 0, "")).await, "wrong_sender");
    }
    for kind in [REQUEST, CONTROL, RESYNC, 99] {
        assert_eq!(refusal(&mut source, &native(kind, 0, 0, "")).await, "wrong_sender");
    }
    assert_eq!((viewer.drain().await, dashboard.drain().await), (vec![], vec![]));
}
