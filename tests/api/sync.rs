//! Synced items and recordings, a tenant's browsers, and its export and deletion.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::Client::*;
use crate::support::*;

async fn push(server: &Server, key: &str, change: Value) -> Reply {
    server.call("POST /api/sync", key, json!({ "changes": [change] })).await
}

async fn pull(server: &Server, key: &str, cursor: &Value) -> Value {
    server.call(&format!("GET /api/sync?cursor={cursor}"), key, json!({})).await.ok()
}

fn item(id: &str, base: i64, value: Value) -> Value {
    json!({ "kind": "maps", "id": id, "base": base, "value": value })
}

async fn invite(server: &Server, key: &str) -> String {
    text(&server.call("POST /api/tenant/invite", key, json!({})).await.ok()["code"])
}

async fn join(server: &Server, key: &str, code: &str) -> Reply {
    server.call("POST /api/tenant/join", key, json!({ "code": code })).await
}

#[tokio::test]
async fn changes_travel_by_cursor_can_be_repeated_and_never_overwrite_unseen() {
    let cluster = Cluster::start().await;
    let [a, b] = &cluster.nodes;
    let key = a.register().await;
    for node in [a, b] {
        assert_eq!(
            push(node, &key, item("x", 0, json!("one"))).await.ok()["results"],
            json!([{ "status": "applied", "version": 1 }])
        );
    }
    let racers = (0..8).map(|n| push(&cluster.nodes[n % 2], &key, item("x", 1, json!(n))));
    let applied = join_all(racers)
        .await
        .into_iter()
        .filter(|reply| reply.json["results"][0]["status"] == "applied");
    assert_eq!(applied.count(), 1);
    let page = pull(b, &key, &json!(0)).await;
    push(a, &key, item("x", page["cursor"].as_i64().unwrap(), Value::Null)).await.ok();
    let next = pull(b, &key, &page["cursor"]).await;
    assert_eq!((&next["items"][0]["id"], &next["items"][0]["value"]), (&json!("x"), &Value::Null));
    assert_eq!(pull(b, &key, &next["cursor"]).await["items"], json!([]));

    for id in ["p", "q", "r"] {
        push(a, &key, item(id, 0, json!("x".repeat(600_000)))).await.ok();
    }
    let large = pull(b, &key, &next["cursor"]).await;
    assert_eq!((large["items"].as_array().unwrap().len(), &large["hasMore"]), (2, &json!(true)));
    for bad in [
        json!({ "kind": "vault", "id": "x", "value": 1 }),
        json!({ "kind": "maps", "id": "p" }),
        item("a\0", 0, json!(1)),
    ] {
        assert_eq!(push(a, &key, bad).await.status, 400);
    }
}

#[tokio::test]
async fn a_browser_joins_by_code_with_what_it_has_and_can_be_removed() {
    let server = Server::start();
    let (first, second) = (server.register().await, server.register().await);
    for (key, id) in [(&first, "x"), (&second, "y")] {
        push(&server, key, item(id, 0, json!(id))).await.ok();
    }
    server.call("POST /api/hub/maps", &second, site_map("a.example", "")).await.ok();
    let (code, pairing) =
        (invite(&server, &first).await, text(&server.generate(&first).await["code"]));
    assert_eq!(server.exchange(&code).await.error(), (409, "wrong_kind_of_code"));
    assert_eq!(join(&server, &second, &pairing).await.error(), (409, "wrong_kind_of_code"));
    assert_eq!(join(&server, &first, &code).await.error(), (409, "already_joined"));
    join(&server, &second, &format!(" {} ", code.to_lowercase())).await.ok();
    assert_eq!(join(&server, &server.register().await, &code).await.status, 410);
    server.exchange(&pairing).await.ok();
    assert_eq!(pull(&server, &first, &json!(1)).await["items"][0]["id"], "y");
    assert_eq!(
        server.call("GET /api/hub/author", &first, json!({})).await.ok()["maps"][0]["domain"],
        "a.example"
    );

    let id = text(&pull(&server, &second, &json!(0)).await["browser"]);
    let remove = format!("DELETE /api/tenant/browsers/{id}");
    assert_eq!(server.call(&remove, &server.register().await, json!({})).await.status, 404);
    server.call(&remove, &first, json!({})).await.ok();
    assert_eq!(pull(&server, &second, &json!(0)).await["items"], json!([]));
}

#[tokio::test]
async fn a_recovery_code_brings_back_a_handle_and_its_maps() {
    let server = Server::start();
    let (lost, new) = (server.register().await, server.register().await);
    server.call("PUT /api/hub/author", &lost, json!({ "handle": "mapper" })).await.ok();
    server.call("POST /api/hub/maps", &lost, site_map("a.example", "")).await.ok();
    let get = async |key: &str, path: &str| {
        server.call(&format!("GET {path}"), key, json!({})).await.ok()
    };
    let create = async || {
        text(&server.call("POST /api/tenant/recovery", &lost, json!({})).await.ok()["code"])
    };
    let recover = async |key: &str, code: &str| {
        server.call("POST /api/tenant/recover", key, json!({ "code": code })).await
    };
    assert_eq!(get(&lost, "/api/tenant").await["hasRecoveryCode"], false);
    let (replaced, code) = (create().await, create().await);
    for wrong in [&replaced[..], &code[1..], ""] {
        assert_eq!(recover(&new, wrong).await.error(), (404, "recovery_code_invalid"));
    }
    recover(&new, &format!(" {}\r\n", code.to_lowercase().replace('-', " "))).await.ok();
    assert_eq!(recover(&new, &code).await.error(), (409, "already_joined"));
    assert_eq!(get(&new, "/api/hub/author").await["handle"], "mapper");
    server.call("DELETE /api/hub/maps/a.example", &new, json!({})).await.ok();
    let tenant = get(&new, "/api/tenant").await;
    assert_eq!(tenant["hasRecoveryCode"], true);

    let stored: String = sqlx::query_scalar("SELECT MAX(recovery_hash) FROM tenants")
        .fetch_one(&mut server.database().await)
        .await
        .unwrap();
    assert_eq!(hex::decode(stored).unwrap().len(), 32);
    output(server.command().args(["admin", "suspend", &text(&tenant["id"])]));
    let third = server.register().await;
    assert_eq!(recover(&third, &code).await.error(), (409, "account_suspended"));
    // One wrong code is counted already.
    for _ in 0..14 {
        assert_eq!(recover(&third, &replaced).await.status, 404);
    }
    assert_eq!(recover(&third, &code).await.error(), (429, "pair_rate_limited"));
    assert_eq!(server.exchange("BCDF-GHJK").await.status, 429);
}

#[tokio::test]
async fn recordings_keep_to_the_quota_their_readers_and_their_time() {
    let mut server = Server::with(&[("FSB_SYNC_QUOTA_MIB", "1")]);
    server.wait_for_sweep().await;
    let key = server.register().await;
    let put = async |part: u8| {
        send(
            server
                .request(&format!("PUT /api/sync/recordings/r/{part}"))
                .header(KEY, &key)
                .body(vec![200; MIB / 2]),
        )
        .await
    };
    put(0).await.ok();
    assert_eq!(put(1).await.error(), (409, "over_quota"));
    assert_eq!(
        push(&server, &key, item("x", 0, json!("x".repeat(MIB / 2)))).await.error(),
        (409, "over_quota")
    );
    push(&server, &key, json!({ "kind": "recordings", "id": "r", "value": {}, "expiresAt": 1 }))
        .await
        .ok();

    let viewer = server.pair(&key, "view").await;
    server
        .call(&format!("PUT /api/grants/{}", viewer.id), &key, json!({ "readsData": true }))
        .await
        .ok();
    assert_eq!(
        server.call("GET /api/sync/recordings/r/0", &viewer.token, json!({})).await.bytes,
        vec![200; MIB / 2]
    );
    assert_eq!(
        server.call("DELETE /api/sync/recordings/r", &viewer.token, json!({})).await.error(),
        (403, "watch_only")
    );
    assert_eq!(push(&server, &viewer.token, item("x", 0, json!(1))).await.status, 403);

    server.start_again();
    server.wait_for_sweep().await;
    assert_eq!(server.call("GET /api/sync/recordings/r/0", &key, json!({})).await.status, 404);
    assert_eq!(pull(&server, &key, &json!(0)).await["items"][0]["value"], Value::Null);
}

#[tokio::test]
async fn the_export_has_everything_and_deletion_leaves_nothing() {
    let server = Server::start();
    let (key, other) = (server.register().await, server.register().await);
    join(&server, &other, &invite(&server, &key).await).await.ok();
    let mut viewer = server.join(Viewer, &server.pair(&other, "view").await.token).await;
    let changes: Vec<_> = (0..32).map(|n| item(&n.to_string(), 0, json!({ "n": n }))).collect();
    for (route, body) in [
        ("POST /api/hub/maps", site_map("a.example", "Home")),
        ("POST /api/hub/packs", pack()),
        ("PUT /api/hub/author", json!({ "handle": "mapper" })),
        ("POST /api/hub/maps/a.example/checks", json!({ "matched": 1, "total": 1 })),
        ("POST /api/hub/maps/a.example/reports", json!({ "reason": "Old" })),
        ("POST /api/sync", json!({ "changes": changes })),
        ("PUT /api/sync/recordings/r/0", json!({})),
    ] {
        server.call(route, &key, body).await.ok();
    }
    OAuthClient::register(&server).await.connect(&key).await;
    let export = server.call("GET /api/tenant/export", &key, json!({})).await.ok();
    let lists = export
        .as_object()
        .unwrap()
        .iter()
        .filter_map(|(name, rows)| Some((name.as_str(), rows.as_array()?.len())));
    assert_eq!(
        lists.filter(|(_, count)| *count != 1).collect::<Vec<_>>(),
        [("browsers", 2), ("grants", 2), ("items", 32)]
    );
    assert_eq!(export["mapRevisions"][0]["body"]["pages"]["/"]["title"], "Home");

    server.call("DELETE /api/tenant", &key, json!({})).await.ok();
    assert_eq!(viewer.closed().await, 4001);
    let mut database = server.database().await;
    let tables = "tenants browsers grants pairings oauth_requests oauth_grants authors maps map_revisions map_words map_checks map_reports packs items recording_parts";
    for table in tables.split(' ') {
        let count = sqlx::query_scalar::<_, i64>(sqlx::AssertSqlSafe(format!(
            "SELECT COUNT(*) FROM {table}"
        )));
        assert_eq!(count.fetch_one(&mut database).await.unwrap(), 0, "{table}");
    }
}
