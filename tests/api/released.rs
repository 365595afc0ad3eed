//! What the released server stored opens whole. `tests/fixtures/released/README.md` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

use crate::support::*;

fn fixture(name: &str) -> PathBuf {
    Path::new("tests/fixtures/released/v1").join(name)
}

fn fixture_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(name)).unwrap()).unwrap()
}

fn credential(name: &str) -> String {
    text(&fixture_json("credentials.json")[name])
}

/// Today's server on a copy of the released database, and the folder that must outlive it.
async fn upgraded() -> (Server, TempDir) {
    let folder = TempDir::new().unwrap();
    let mut url = String::new();
    if std::env::var("FSB_TEST_DATABASE").is_ok_and(|name| name == "postgres") {
        url = POSTGRES.database();
        sqlx::any::install_default_drivers();
        let mut database = AnyConnection::connect(&url).await.unwrap();
        let dump = AssertSqlSafe(fs::read_to_string(fixture("postgres.sql")).unwrap());
        sqlx::raw_sql(dump).execute(&mut database).await.unwrap();
    } else {
        fs::copy(fixture("fsb.db"), folder.path().join("fsb.db")).unwrap();
    }
    let settings = [
        ("FSB_DATA_DIR", folder.path().to_str().unwrap()),
        ("DATABASE_URL", &url),
        ("FSB_ANONYMITY_FLOOR", "1"),
    ];
    (Server::with(&settings), folder)
}

async fn get_as(server: &Server, credential_name: &str, path: &str) -> Reply {
    send(server.request(&format!("GET {path}")).header(KEY, credential(credential_name))).await
}

/// Asserts that `actual` has all of `expected`. An object may have gained fields.
#[track_caller]
fn assert_has(actual: &Value, expected: &Value) {
    fn trimmed(actual: &Value, like: &Value) -> Value {
        match (actual, like) {
            (Value::Object(fields), Value::Object(like)) => fields
                .iter()
                .filter_map(|(name, value)| Some((name.clone(), trimmed(value, like.get(name)?))))
                .collect(),
            (Value::Array(items), _) => {
                items.iter().enumerate().map(|(at, item)| trimmed(item, &like[at])).collect()
            }
            _ => actual.clone(),
        }
    }
    assert_eq!(&trimmed(actual, expected), expected);
}

#[tokio::test]
async fn the_released_migrations_are_unchanged() {
    sqlx::any::install_default_drivers();
    let url = format!("sqlite:{}?immutable=true", fixture("fsb.db").display());
    let recorded: Vec<(i64, Vec<u8>)> =
        sqlx::query_as("SELECT version, checksum FROM _sqlx_migrations ORDER BY version")
            .fetch_all(&mut AnyConnection::connect(&url).await.unwrap())
            .await
            .unwrap();
    let files = sqlx::migrate::Migrator::new(Path::new("migrations")).await.unwrap();
    let first = files.iter().take(4).map(|file| (file.version, file.checksum.to_vec()));
    assert_eq!(first.collect::<Vec<_>>(), recorded);
}

#[tokio::test]
async fn keys_and_grants_work_or_stay_refused() {
    let (server, _folder) = upgraded().await;
    let browsers =
        json!([{ "name": "Laptop", "isThis": false }, { "name": "Desktop", "isThis": true }]);
    assert_has(&get_as(&server, "desktopKey", "/api/tenant").await.ok()["browsers"], &browsers);
    let grants = json!([
        { "name": "Chrome on Linux", "scope": "control", "readsData": true },
        { "name": "Tablet", "scope": "view", "readsData": false },
        { "name": "Shopper", "scope": "agent", "readsData": false },
    ]);
    assert_has(&get_as(&server, "laptopKey", "/api/grants").await.ok()["grants"], &grants);
    for (name, session) in [
        ("controlGrant", json!({ "scope": "control", "browser": { "name": "Laptop" } })),
        ("viewGrant", json!({ "scope": "view", "browser": { "name": "Laptop" } })),
        ("revokedGrant", json!({ "valid": false, "code": "pair_session_invalid" })),
        ("expiredGrant", json!({ "valid": false, "code": "pair_session_expired" })),
    ] {
        assert_has(&server.session(&credential(name)).await, &session);
    }
    for (name, refusal) in [
        ("agentGrant", (403, "tools_only")),
        ("rotatedKey", (401, "unauthorized")),
        ("suspendedKey", (403, "suspended")),
    ] {
        assert_eq!(get_as(&server, name, "/api/grants").await.error(), refusal, "{name}");
    }
    let paired = server.exchange(&credential("pairingCode")).await.ok();
    assert_has(&paired, &json!({ "scope": "view", "browser": { "name": "Neighbour" } }));
}

#[tokio::test]
async fn the_hub_finds_its_maps_and_packs() {
    let (server, _folder) = upgraded().await;
    let shop = json!({
        "domain": "shop.test", "author": "grocer", "description": "Fresh fruit",
        "revision": 2, "pageCount": 2, "checks": 1, "matchingPercent": 75,
    });
    let notes = json!({ "domain": "notes.test", "author": null, "matchingPercent": 50 });
    for (query, maps) in [
        ("", json!([shop, notes])),
        ("q=fresh+fru", json!([shop])),
        ("q=NOTIZBUCHER", json!([notes])),
        ("category=shopping", json!([shop])),
    ] {
        assert_has(&server.get(&format!("/api/hub/maps?{query}")).await.ok()["maps"], &maps);
    }
    assert_has(&server.get("/api/hub/maps/shop.test").await.ok(), &fixture_json("site-map.json"));
    let first = server.get("/api/hub/maps/shop.test?revision=1").await.ok();
    assert_has(&first, &json!({ "revision": 1, "description": "Fresh fruit", "tips": [] }));
    let moderated = output(server.command().args(["admin", "maps"]));
    assert!(
        moderated.contains("One selector is gone") && moderated.contains("spam.test"),
        "{moderated}"
    );

    let packs = &server.get("/api/hub/packs?q=shop").await.ok()["packs"];
    assert_has(
        packs,
        &json!([{ "origin": "http://shop.test", "author": "grocer", "recipeCount": 2 }]),
    );
    let pack = server.get(&format!("/api/hub/packs/{}", text(&packs[0]["id"]))).await.ok();
    assert_eq!(pack, fixture_json("tenant-export.json")["packs"][0]["body"]);
}

#[tokio::test]
async fn synced_items_and_the_recording_are_served() {
    let (server, _folder) = upgraded().await;
    let export = fixture_json("tenant-export.json");
    // One of the memories is a tombstone.
    for (kind, count) in
        [("settings", 4), ("maps", 2), ("recordings", 1), ("history", 5), ("memory", 15)]
    {
        let mut items: Vec<_> = (export["items"].as_array().unwrap().iter())
            .filter(|item| item["kind"] == kind)
            .map(|item| json!({ "id": item["id"], "version": item["version"], "value": item["body"] }))
            .collect();
        items.sort_by_key(|item| item["version"].as_i64());
        assert_eq!(items.len(), count, "{kind}");
        let page = get_as(&server, "controlGrant", &format!("/api/sync?kind={kind}")).await.ok();
        assert_has(&page["items"], &items.into());
    }
    let part =
        format!("/api/sync/recordings/{}/0", text(&export["recordingParts"][0]["recording_id"]));
    assert_eq!(
        get_as(&server, "desktopKey", &part).await.bytes,
        fs::read(fixture("recording.fsbrec")).unwrap()
    );
}

#[tokio::test]
async fn the_tenants_export_has_all_that_the_released_one_had() {
    let (server, _folder) = upgraded().await;
    let export = get_as(&server, "laptopKey", "/api/tenant/export").await.ok();
    assert_has(&export, &fixture_json("tenant-export.json"));
}

#[tokio::test]
async fn the_stats_count_a_closed_day_and_an_open_one() {
    let (server, _folder) = upgraded().await;
    let figures = json!({
        "tokens_total_lifetime": 77_000 + 4200, "tokens_24h": 4200, "users_365d": 1,
        "active_history_since": "2026-01-05", "aggregate_as_of_day": "2090-06-01",
        "popular_mcp_clients": [{ "label": "Cursor", "uniq": 1 }],
    });
    assert_has(&server.get("/api/public-stats/global").await.ok(), &figures);
}

#[tokio::test]
async fn the_released_backup_is_imported_whole() {
    let mut server = Server::start();
    output(server.command().arg("import").arg(fixture("fsb.db")));
    server.start_again();
    let export = get_as(&server, "laptopKey", "/api/tenant/export").await.ok();
    assert_has(&export, &fixture_json("tenant-export.json"));
    assert_eq!(server.session(&credential("viewGrant")).await["scope"], "view");
}

#[test]
fn the_bridge_stays_pinned_to_its_extension() {
    let folder = TempDir::new().unwrap();
    fs::copy(fixture("bridge-pin"), folder.path().join("bridge-pin")).unwrap();
    let said = output(fsb().args(["mcp", "pair", "--json"]).env("FSB_DATA_DIR", folder.path()));
    let origin = fs::read_to_string(fixture("bridge-pin")).unwrap();
    assert_has(&serde_json::from_str(&said).unwrap(), &json!({ "pinnedOrigin": origin.trim() }));
}
