//! What is stored stays within each tenant's quota and the disk, and nothing is lost on the way.

use futures_util::future::join_all;
use serde_json::{Value, json};
use sqlx::Executor;

use crate::support::*;

async fn push(server: &Server, key: &str, changes: Value) -> Reply {
    server.call("POST /api/sync", key, json!({ "changes": changes })).await
}

fn memory(id: impl ToString, base: i64, value: Value) -> Value {
    json!({ "kind": "memory", "id": id.to_string(), "base": base, "value": value })
}

async fn get(server: &Server, key: &str, path: &str) -> Value {
    server.call(&format!("GET {path}"), key, json!({})).await.ok()
}

async fn put_part(server: &Server, key: &str, id: &str, part: usize, bytes: usize) -> Reply {
    let request = server.request(&format!("PUT /api/sync/recordings/{id}/{part}"));
    send(request.header(KEY, key).body(vec![part as u8; bytes])).await
}

fn large_map(domain: &str) -> Value {
    json!({ "domain": domain, "pages": { "/": {} }, "tips": vec!["a".repeat(4000); 100] })
}

/// Restarts the server, which sweeps as it starts.
fn sweep(server: &mut Server) {
    server.process.signal("TERM");
    server.start_again();
}

async fn count(server: &Server, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(&mut server.database().await).await.unwrap()
}

#[tokio::test]
async fn the_quota_counts_maps_packs_and_what_a_joining_browser_brings() {
    let server = Server::with(&[("FSB_SYNC_QUOTA_MIB", "1")]);
    let (key, other) = (server.register().await, server.register().await);
    let publish =
        async |key, domain| server.call("POST /api/hub/maps", key, large_map(domain)).await;
    publish(&key, "a.example").await.ok();
    publish(&key, "b.example").await.ok();
    assert!(get(&server, &key, "/api/tenant").await["usedBytes"].as_i64().unwrap() > 800_000);
    assert_eq!(publish(&key, "c.example").await.error(), (409, "over_quota"));
    let mut large_pack = pack();
    large_pack["recipes"][0]["notes"] = json!("a".repeat(300_000));
    assert_eq!(
        server.call("POST /api/hub/packs", &key, large_pack).await.error(),
        (409, "over_quota")
    );

    put_part(&server, &other, "r", 0, 300_000).await.ok();
    assert!(get(&server, &other, "/api/tenant").await["usedBytes"].as_i64().unwrap() > 400_000);
    let code = server.call("POST /api/tenant/invite", &key, json!({})).await.ok();
    let join = async || server.call("POST /api/tenant/join", &other, code.clone()).await;
    assert_eq!(join().await.error(), (409, "over_quota"));
    server.call("DELETE /api/hub/maps/a.example", &key, json!({})).await.ok();
    join().await.ok();
}

#[tokio::test]
async fn near_a_full_disk_large_writes_stop_and_all_else_works() {
    let settings = [("DATABASE_URL", ""), ("FSB_STORAGE_MIB", "6"), ("FSB_RATE_LIMITS", "off")];
    let server = Server::with(&settings);
    let (key, other) = (server.register().await, server.register().await);
    server.call("POST /api/hub/maps", &other, site_map("a.example", "")).await.ok();
    let mut part = 0;
    let refusal = loop {
        match put_part(&server, &key, "r", part, 200_000).await {
            stored if stored.status == 200 => part += 1,
            refused => break refused,
        }
    };
    assert_eq!((refusal.error(), part > 10), ((507, "storage_full"), true));
    let (free, reserve) = (
        server.metric("fsb_storage_free_bytes").await,
        server.metric("fsb_storage_reserve_bytes").await,
    );
    assert!(free > reserve && free < reserve + 300_000.0);

    // Something else takes the reserve.
    let fill = "CREATE TABLE other AS SELECT zeroblob(800000)";
    server.database().await.execute(fill).await.unwrap();
    let ready = server.get("/readyz").await;
    assert_eq!((ready.status, &ready.json["storage"]), (503, &json!("full")));
    assert_eq!(send(server.request("POST /api/auth/register")).await.status, 507);
    assert_eq!(push(&server, &other, json!([memory("a", 0, json!(1))])).await.status, 507);
    let grant = server.pair(&other, "view").await;
    server.call(&format!("DELETE /api/grants/{}", grant.id), &other, json!({})).await.ok();
    server.call("DELETE /api/hub/maps/a.example", &other, json!({})).await.ok();

    let tenant = text(&get(&server, &key, "/api/tenant").await["id"]);
    output(server.command().args(["admin", "delete", &tenant, "--yes"]));
    assert!(server.dir.path().join("fsb.db").metadata().unwrap().len() < 2 * MIB as u64);
    assert_eq!(server.get("/readyz").await.ok(), json!({ "status": "ok", "database": true }));
    push(&server, &other, json!([memory("a", 0, json!(1))])).await.ok();
}

#[tokio::test]
async fn the_largest_tenant_stops_first() {
    let server = Server::with(&[("DATABASE_URL", ""), ("FSB_STORAGE_MIB", "6")]);
    for _ in 0..3 {
        let (key, mut part) = (server.register().await, 0);
        while put_part(&server, &key, "r", part, 200_000).await.status == 200 {
            part += 1;
        }
        assert!(part > 0);
    }
}

#[tokio::test]
async fn tombstones_make_way_and_expire_and_the_pull_says_so() {
    let mut server = Server::with(&[("FSB_SYNC_QUOTA_MIB", "1")]);
    let key = server.register().await;
    let mut first_version = None;
    // Their tombstones alone would take more than the quota.
    for round in 0..5 {
        let ids: Vec<_> = (0..100).map(|n| format!("{round} {n:01000}")).collect();
        let made =
            push(&server, &key, ids.iter().map(|id| memory(id, 0, json!(1))).collect()).await.ok();
        let base = |n: usize| made["results"][n]["version"].as_i64().unwrap();
        first_version.get_or_insert((ids[0].clone(), base(0)));
        let deletions = ids.iter().enumerate().map(|(n, id)| memory(id, base(n), Value::Null));
        push(&server, &key, deletions.collect()).await.ok();
    }
    let (id, base) = first_version.unwrap();
    assert!(get(&server, &key, "/api/sync").await["purged"].as_i64().unwrap() > base);
    // A released extension would take a conflict here for a restore, and send all that it has.
    let revived = push(&server, &key, json!([memory(id, base, json!(2))])).await.ok();
    assert_eq!(revived["results"][0]["status"], "applied");

    let kept = "SELECT COUNT(*) FROM items WHERE body IS NULL";
    let undated = "SELECT COUNT(*) FROM items WHERE body IS NULL AND deleted_at IS NULL";
    sweep(&mut server);
    eventually(async || count(&server, undated).await == 0).await;
    assert!(count(&server, kept).await > 0);
    server
        .database()
        .await
        .execute("UPDATE items SET deleted_at = 1 WHERE body IS NULL")
        .await
        .unwrap();
    sweep(&mut server);
    eventually(async || count(&server, kept).await == 0).await;
    let page = get(&server, &key, "/api/sync").await;
    assert_eq!((&page["purged"], page["items"].as_array().unwrap().len()), (&json!(1000), 1));
}

#[tokio::test]
async fn unused_registrations_and_telemetry_are_bounded() {
    let mut server = Server::with(&[("FSB_TELEMETRY_ROWS", "1")]);
    let (used, unused) = (server.register().await, server.register().await);
    assert!(server.is_valid(&used).await);
    let age = "UPDATE tenants SET unused_since = 1 WHERE unused_since IS NOT NULL";
    server.database().await.execute(age).await.unwrap();
    let event = "INSERT INTO events VALUES ('a', 'b', 9000000000000, 9000000000000, 0)";
    server.database().await.execute(event).await.unwrap();
    sweep(&mut server);
    eventually(async || count(&server, "SELECT COUNT(*) FROM tenants").await == 1).await;
    assert!(server.is_valid(&used).await && !server.is_valid(&unused).await);

    assert_eq!(crate::stats::report(&server, "192.0.2.1", 1, 1, 1).await.status, 507);
    assert_eq!(server.metric("fsb_telemetry_refusals_total").await, 1.0);
}

#[tokio::test]
async fn an_export_keeps_every_part_while_another_recording_is_deleted() {
    let server = Server::start();
    let key = server.register().await;
    for (id, parts) in [("a", 40), ("b", 6)] {
        for part in 0..parts {
            put_part(&server, &key, id, part, 200_000).await.ok();
        }
        push(&server, &key, json!([{ "kind": "recordings", "id": id, "value": {} }])).await.ok();
    }
    let mut export =
        server.request("GET /api/tenant/export").header(KEY, &key).send().await.unwrap();
    let mut bytes = Vec::new();
    while bytes.len() < MIB {
        bytes.extend(export.chunk().await.unwrap().unwrap());
    }
    server.call("DELETE /api/sync/recordings/a", &key, json!({})).await.ok();
    bytes.extend(export.bytes().await.unwrap());
    let export: Value = serde_json::from_slice(&bytes).unwrap();
    let parts = export["recordingParts"].as_array().unwrap().iter();
    let of_b: Vec<_> =
        parts.filter(|part| part["recording_id"] == "b").map(|part| &part["part"]).collect();
    assert_eq!(json!(of_b), json!([0, 1, 2, 3, 4, 5]));
    assert_eq!(export["recordingsDeletedMeanwhile"], json!([{ "id": "a" }]));
}

#[tokio::test]
async fn an_unfinished_recording_can_be_deleted() {
    let server = Server::with(&[]);
    let key = server.register().await;
    put_part(&server, &key, "r", 0, 1000).await.ok();
    server.call("DELETE /api/sync/recordings/r", &key, json!({})).await.ok();
    assert_eq!(server.call("GET /api/sync/recordings/r/0", &key, json!({})).await.status, 404);
}

#[tokio::test]
async fn a_restore_waits_for_the_next_start_and_a_browser_learns_of_it() {
    let mut server = Server::with(&[("DATABASE_URL", "")]);
    let (key, folder) = (server.register().await, tempfile::TempDir::new().unwrap());
    let write = async |server: &Server, id, receipt: &Value| {
        let body = json!({ "changes": [memory(id, 0, json!(1))], "receipt": receipt });
        server.call("POST /api/sync", &key, body).await
    };
    let kept = write(&server, "kept", &json!(0)).await.ok()["receipt"].take();
    let (backup, cut) = (folder.path().join("backup"), folder.path().join("cut"));
    output(server.command().arg("backup").arg(&backup));
    let lost = write(&server, "lost", &kept).await.ok()["receipt"].take();

    assert!(failure_output(server.command().arg("restore").arg(&backup)).contains("--yes"));
    let whole = std::fs::read(&backup).unwrap();
    for length in [100_000, whole.len() - 100] {
        std::fs::write(&cut, &whole[..length]).unwrap();
        let refusal = failure_output(server.command().args(["restore", "--yes"]).arg(&cut));
        assert!(refusal.contains("cut short"), "{refusal}");
    }
    output(server.command().args(["restore", "--yes"]).arg(&backup));
    assert!(failure_output(&mut server.command()).contains("stop it first"));
    assert_eq!(get(&server, &key, "/api/sync").await["head"], 2);
    server.process.signal("KILL");
    server.start_again();

    // The newest version passes the old cursor, as other browsers write.
    push(&server, &key, json!([memory("x", 0, json!(1)), memory("y", 0, json!(1))])).await.ok();
    let page = get(&server, &key, &format!("/api/sync?cursor=2&receipt={lost}")).await;
    assert_eq!(
        (&page["restored"], &page["items"]),
        (&json!({ "receipt": kept, "head": 1 }), &json!([]))
    );
    assert_eq!(write(&server, "z", &lost).await.error(), (409, "restored"));
    let page = get(&server, &key, &format!("/api/sync?receipt={kept}")).await;
    assert!(page["restored"].is_null() && page["receipt"].as_i64() > lost.as_i64());
}

#[tokio::test]
async fn on_postgres_a_frozen_node_or_a_busy_tenant_stalls_no_other() {
    let cluster = Cluster::start().await;
    let [frozen, healthy] = &cluster.nodes;
    let (key, other) = (healthy.register().await, healthy.register().await);
    let mut database = frozen.database().await;
    let freeze = async {
        // The node waits for this lock inside its transaction, and is frozen there.
        let waiting =
            "SELECT COUNT(*) FROM pg_locks WHERE NOT granted AND relation = 'items'::regclass";
        eventually(async || count(frozen, waiting).await > 0).await;
        frozen.process.freeze();
    };
    database.execute("BEGIN; LOCK TABLE items").await.unwrap();
    tokio::select! {
        () = freeze => {}
        _ = async { loop { push(frozen, &key, json!([memory("f", 0, json!(1))])).await; } } => {}
    }
    database.execute("COMMIT").await.unwrap();

    let busy = join_all((0..150).map(|n| push(healthy, &key, json!([memory(n, 0, json!(1))]))));
    let others = async {
        for n in 0..20 {
            push(healthy, &other, json!([memory(n, 0, json!(1))])).await.ok();
            healthy.pair(&other, "view").await;
        }
    };
    let (replies, ()) = tokio::join!(busy, others);
    assert!(replies.iter().all(|reply| matches!(reply.status, 200 | 429 | 503)));
    eventually(async || push(healthy, &key, json!([memory("z", 0, json!(1))])).await.status == 200)
        .await;
}
