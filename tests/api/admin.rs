//! `fsb backup`, `fsb import` and `fsb admin`.

use std::fs;

use serde_json::json;
use sqlx::{AnyConnection, Connection, Executor};

use crate::support::Client::*;
use crate::support::*;

const STOCK_KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

/// An older file, without the columns that stock added later.
const STOCK: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE hash_keys (id INTEGER PRIMARY KEY, hash_key TEXT, created_at DATETIME, last_seen_at DATETIME, metadata TEXT);
    CREATE TABLE telemetry_global_aggregates (day_utc TEXT, unique_installs INTEGER, tokens_in_sum INTEGER,
        tokens_out_sum INTEGER, agents_active_sum INTEGER, popular_mcp_json TEXT, popular_agent_json TEXT);
    CREATE TABLE telemetry_rollups_daily (install_uuid TEXT, day_utc TEXT, tokens_in INTEGER, tokens_out INTEGER,
        max_active_agents INTEGER, event_count INTEGER);
    INSERT INTO hash_keys (hash_key, created_at) VALUES
        ('0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef', '2026-01-02 03:04:05'), ('short', NULL);
    INSERT INTO telemetry_global_aggregates VALUES ('2026-01-02', 7, 5000000000, 20, 99, '[]', '[]');
    INSERT INTO telemetry_rollups_daily VALUES ('an-install', '2026-01-02', 1, 2, 3, 4);";

#[tokio::test]
async fn a_backup_taken_under_writes_holds_all_that_was_acknowledged_and_moves_to_postgres() {
    let mut server = Server::with(&[("DATABASE_URL", ""), ("FSB_RATE_LIMITS", "off")]);
    let key = server.register().await;
    let (kept, revoked) = (server.pair(&key, "control").await, server.pair(&key, "view").await);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fsb.db");
    let path = file.to_str().unwrap();

    let mut backup = server.command().args(["backup", path]).spawn().unwrap();
    while backup.try_wait().unwrap().is_none() {
        server.register().await;
    }
    assert!(backup.wait().unwrap().success());
    assert!(failure_output(server.command().args(["backup", path])).contains("exists already"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    let mut target = Server::with(&[("DATABASE_URL", &POSTGRES.database())]);
    assert!(failure_output(target.command().args(["backup", "unwritten"])).contains("pg_dump"));
    assert!(output(target.command().args(["import", path])).contains("grants: 2 added"));
    target.start_again();
    target.call(&format!("DELETE /api/grants/{}", revoked.id), &key, json!({})).await.ok();
    assert!(output(target.command().args(["import", path])).contains("grants: 0 added"));
    assert!(target.is_valid(&kept.token).await && !target.is_valid(&revoked.token).await);

    server.process = Process::spawn(fsb().env("FSB_DATA_DIR", folder.path()));
    assert!(server.is_valid(&key).await && server.is_valid(&kept.token).await);
}

#[tokio::test]
async fn a_stock_database_is_imported_unchanged_and_again() {
    let server = Server::start();
    server.wait_for_sweep().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stock é.db");
    sqlx::any::install_default_drivers();
    // Kept open, so that its rows are still in the write-ahead log.
    let mut stock =
        AnyConnection::connect(&format!("sqlite:{}?mode=rwc", file.display())).await.unwrap();
    stock.execute(STOCK).await.unwrap();
    let files = || {
        fs::read_dir(&folder)
            .unwrap()
            .map(|entry| fs::read(entry.unwrap().path()).unwrap())
            .collect::<Vec<_>>()
    };
    let before = files();
    let import = || output(server.command().arg("import").arg(&file));

    assert_eq!(
        import(),
        "device keys: 1 added, 1 skipped\ndaily totals: 1 added, 0 skipped\ndaily installs: 1 added, 0 skipped\n"
    );
    assert!(files() == before);
    let check = send(server.request("GET /api/auth/validate").header(KEY, STOCK_KEY)).await.ok();
    assert_eq!(check["createdAt"], "2026-01-02 03:04:05");
    server.join(Extension, STOCK_KEY).await;
    let totals = sqlx::query_as("SELECT installs, tokens_in, active_agents FROM daily_totals");
    assert_eq!(
        totals.fetch_all(&mut server.database().await).await.ok(),
        Some(vec![(7_i64, 5_000_000_000_i64, None::<i64>)])
    );

    server.call("POST /api/auth/rotate", STOCK_KEY, json!({})).await.ok();
    assert!(!import().contains("1 added"));
    assert!(!server.is_valid(STOCK_KEY).await);
}

#[tokio::test]
async fn a_file_that_cannot_be_imported_is_refused_with_its_cause() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let other = folder.path().join("other");
    for (content, cause) in [
        (None, "No such file"),
        (Some("plain text, long enough"), "not a SQLite database"),
        (Some(""), "neither"),
    ] {
        content.inspect(|content| fs::write(&other, content).unwrap());
        let said = failure_output(server.command().arg("import").arg(&other));
        assert!(said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn tenants_are_listed_suspended_resumed_and_deleted_while_the_server_runs() {
    let server = Server::start();
    let key = text(
        &server.call("POST /api/auth/register", "", json!({ "name": "=1+1" })).await.ok()["hashKey"],
    );
    let grant = server.pair(&key, "view").await;
    let (_, mut bystander, _viewer) = server.room(Source, Viewer).await;
    let row = || {
        let list = output(server.command().args(["admin", "list"]));
        let line = list.lines().find(|line| line.ends_with("\t'=1+1"));
        line.map(|line| line.split('\t').map(str::to_owned).collect::<Vec<_>>())
    };
    let [tenant, browser, _, status, grants, _] = &row().unwrap()[..] else {
        panic!("not six columns")
    };
    assert_eq!([status, grants], ["active", "1"]);

    let (mut source, mut viewer) =
        (server.join(Source, &key).await, server.join(Viewer, &grant.token).await);
    output(server.command().args(["admin", "suspend", &format!(" {} ", browser.to_uppercase())]));
    assert_eq!([source.closed().await, viewer.closed().await], [4001; 2]);
    assert_eq!(server.call("GET /api/grants", &key, json!({})).await.error(), (403, "suspended"));
    assert_eq!(server.dial(Viewer, &grant.token).await.err(), Some(403));
    assert_eq!(row().unwrap()[3], "suspended");

    output(server.command().args(["admin", "resume", tenant]));
    let mut viewer = server.join(Viewer, &grant.token).await;
    assert!(failure_output(server.command().args(["admin", "delete", tenant])).contains("--yes"));
    output(server.command().args(["admin", "delete", tenant, "--yes"]));
    assert_eq!(viewer.closed().await, 4001);
    assert!(row().is_none() && !server.is_valid(&key).await);
    assert!(
        failure_output(server.command().args(["admin", "suspend", tenant])).contains("no tenant")
    );
    bystander.sync().await;

    let empty = tempfile::tempdir().unwrap();
    assert!(
        failure_output(fsb().env("FSB_DATA_DIR", empty.path()).args(["admin", "list"]))
            .contains("no database")
    );
}
