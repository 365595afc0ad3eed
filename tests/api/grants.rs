//! Listing, revoking and outliving grants.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn the_owner_sees_each_device_and_when_it_was_last_seen() {
    let server = Server::start();
    let key = server.register().await;
    let body = json!({ "token": server.generate(&key).await["code"] });
    let agent = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1";
    let request = server.request("POST /api/pair/exchange").header("User-Agent", agent);
    let session = send(request.json(&body)).await.ok();
    let list = async || server.call("GET /api/grants", &key, json!({})).await.ok()["grants"].take();

    let before = list().await;
    assert_eq!(before.as_array().unwrap().len(), 1);
    assert_eq!(before[0]["id"], session["grantId"]);
    assert_eq!(before[0]["name"], "Safari on iPhone");
    assert_eq!(before[0]["scope"], "control");
    assert!(before[0]["lastSeenAt"].is_null());

    server.session(&text(&session["sessionToken"])).await;
    assert!(text(&list().await[0]["lastSeenAt"]) >= text(&before[0]["createdAt"]));
}

#[tokio::test]
async fn revoking_closes_that_grants_sockets_and_no_others() {
    let server = Server::start();
    let (key, mut source, _viewer) = server.room(Source, Viewer).await;
    let (gone, kept) = (server.pair(&key, "control").await, server.pair(&key, "view").await);
    let mut doomed =
        join_all([Viewer, Dashboard, PhantomViewer].map(|c| server.join(c, &gone.token))).await;
    let mut spared = server.join(Viewer, &kept.token).await;
    let route = format!("DELETE /api/grants/{}", gone.id);

    assert_eq!(server.call(&route, &server.register().await, json!({})).await.status, 404);
    assert!(server.is_valid(&gone.token).await);
    server.call(&route, &key, json!({})).await.ok();

    for peer in &mut doomed {
        assert_eq!(peer.closed().await, 4001);
    }
    assert_eq!(server.dial(Viewer, &gone.token).await.unwrap_err(), 401);
    assert_eq!(server.session(&gone.token).await["code"], "pair_session_invalid");
    spared.sync().await;

    let offer = server.generate(&key).await;
    server.call("DELETE /api/grants", &key, json!({})).await.ok();
    assert_eq!(spared.closed().await, 4001);
    assert_eq!(server.exchange(&text(&offer["token"])).await.status, 410);
    source.sync().await;
}

#[tokio::test]
async fn a_device_can_give_up_its_own_grant() {
    let server = Server::start();
    let grant = server.pair(&server.register().await, "view").await;
    let mut viewer = server.join(Dashboard, &grant.token).await;
    let revoke = |token| send(server.request("POST /api/pair/revoke").header(SESSION, token));
    assert_eq!(revoke("").await.error(), (400, "pair_session_token_required"));
    assert_eq!(revoke("unknown").await.ok()["revoked"], true);
    revoke(&grant.token).await.ok();
    assert_eq!(viewer.closed().await, 4001);
}

#[tokio::test]
async fn no_socket_that_races_a_revocation_stays_open() {
    let server = Server::start();
    let key = server.register().await;
    for _ in 0..20 {
        let grant = server.pair(&key, "view").await;
        let route = format!("DELETE /api/grants/{}", grant.id);
        let dial = || join_all((0..6).map(|_| server.dial(Viewer, &grant.token)));
        let (early, _, late) = tokio::join!(dial(), server.call(&route, &key, json!({})), dial());
        for mut peer in early.into_iter().chain(late).flatten() {
            assert_eq!(peer.closed().await, 4001);
        }
    }
}

#[tokio::test]
async fn a_link_is_view_only_and_its_expiry_ends_open_sockets() {
    let server = Server::start();
    let key = server.register().await;
    for ttl in [json!(0), json!(-1), json!("60"), json!(null), json!(u64::MAX)] {
        let reply = server.call("POST /api/grants", &key, json!({ "ttlSeconds": ttl })).await;
        assert!(reply.status == 400 && text(&reply.json["error"]).contains("ttlSeconds"));
    }
    let link = server.call("POST /api/grants", &key, json!({ "ttlSeconds": 3 })).await.ok();
    let token = text(&link["token"]);
    assert_eq!(link["url"], format!("{}/embed#grant={token}", server.process.url));

    let mut viewer = server.dial(Viewer, &token).await.unwrap();
    assert_eq!(viewer.expect("relay:welcome").await["scope"], "view");
    assert_eq!(viewer.closed().await, 4002);

    assert_eq!(server.dial(Viewer, &token).await.unwrap_err(), 401);
    assert_eq!(server.session(&token).await["code"], "pair_session_expired");
    assert_eq!(server.call("GET /api/grants", &key, json!({})).await.ok()["grants"], json!([]));
}

#[tokio::test]
async fn a_token_signed_with_another_key_opens_nothing() {
    let mut server = Server::with(&[("FSB_SIGNING_KEY", &"k".repeat(32))]);
    let grant = server.pair(&server.register().await, "control").await;
    let (unsigned, _) = grant.token.rsplit_once('.').unwrap();
    assert!(server.is_valid(&grant.token).await);
    assert!(!server.is_valid(&format!("{unsigned}.")).await);
    server.settings.remove("FSB_SIGNING_KEY");
    server.start_again();
    assert!(!server.is_valid(&grant.token).await);
}
