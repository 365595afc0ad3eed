//! Registration, device keys, throwaway tenants, and bad requests.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

#[tokio::test]
async fn only_a_registered_key_is_valid() {
    let server = Server::start();
    let key = server.register().await;
    let reply = server.call("GET /api/auth/validate", &key.to_uppercase(), json!({})).await.ok();
    assert_eq!(reply["valid"], true);
    assert_eq!(text(&reply["createdAt"]).len(), "2026-01-02 03:04:05".len());
    for other in ["", "nonsense", &"0".repeat(64)] {
        assert!(!server.is_valid(other).await);
    }
}

#[tokio::test]
async fn owner_routes_refuse_strangers_and_paired_devices() {
    let server = Server::start();
    let grant = server.pair(&server.register().await, "control").await;
    for route in [
        "POST /api/auth/rotate",
        "POST /api/pair/generate",
        "DELETE /api/pair/pending",
        "GET /api/grants",
        "POST /api/grants",
        "DELETE /api/grants",
        &format!("DELETE /api/grants/{}", grant.id),
    ] {
        assert_eq!(send(server.request(route)).await.error(), (401, "unauthorized"), "{route}");
        assert_eq!(server.call(route, &"0".repeat(64), json!({})).await.status, 401, "{route}");
        assert_eq!(server.call(route, &grant.token, json!({})).await.status, 403, "{route}");
    }
}

#[tokio::test]
async fn sockets_are_refused_before_the_upgrade() {
    let server = Server::start();
    let key = server.register().await;
    let grant = server.pair(&key, "control").await;
    for client in [Source, Viewer, Extension, Dashboard, PhantomSource, PhantomViewer] {
        assert_eq!(server.dial(client, &"0".repeat(64)).await.unwrap_err(), 401);
    }
    for client in [Source, Extension, PhantomSource] {
        assert_eq!(server.dial(client, &grant.token).await.unwrap_err(), 403);
    }
    for (query, status) in [
        ("role=viewer".to_owned(), 401),
        (format!("key={key}&role=source"), 400),
        (format!("room={key}"), 400),
        (format!("key={key}&key={key}"), 400),
    ] {
        assert_eq!(Peer::dial(&server.process.url, &query, None).await.unwrap_err(), status);
    }
    assert_eq!(send(server.request(&format!("GET /ws?key={key}"))).await.status, 400);
}

#[tokio::test]
async fn rotation_ends_the_old_key_and_its_open_pairing_but_keeps_grants() {
    let server = Server::start();
    let (old, mut source, mut own_viewer) = server.room(Source, Viewer).await;
    let grant = server.pair(&old, "view").await;
    let mut guest = server.join(Viewer, &grant.token).await;
    let offer = server.generate(&old).await;

    let new = text(&server.call("POST /api/auth/rotate", &old, json!({})).await.ok()["hashKey"]);

    assert_eq!((source.closed().await, own_viewer.closed().await), (4001, 4001));
    assert!(!server.is_valid(&old).await);
    assert_eq!(server.exchange(&text(&offer["code"])).await.status, 410);
    let keyframe = native(KEYFRAME, 1, 0, "page");
    server.join(Source, &new).await.publish(std::slice::from_ref(&keyframe)).await;
    assert!(guest.drain().await.contains(&keyframe));
}

#[tokio::test]
async fn a_throwaway_tenant_expires_with_all_that_it_made() {
    let mut server = Server::start();
    let lasting = server.register().await;
    let demo = send(server.request("POST /api/try")).await.ok();
    let key = text(&demo["hashKey"]);
    let grant = server.pair(&key, "view").await;
    let session = server.session(&grant.token).await;
    assert_eq!(session["browser"]["name"], "Demo");
    assert_eq!(session["expiresAt"], demo["expiresAt"]);

    let mut database = server.database().await;
    let expire = "UPDATE tenants SET expires_at = 1 WHERE expires_at IS NOT NULL";
    sqlx::query(expire).execute(&mut database).await.unwrap();
    assert!(!server.is_valid(&key).await);
    assert_eq!(server.session(&grant.token).await["reason"], "expired");

    server.start_again();
    let count = "SELECT (SELECT COUNT(*) FROM browsers) + (SELECT COUNT(*) FROM grants)";
    let swept = async {
        while sqlx::query_scalar::<_, i64>(count).fetch_one(&mut database).await.unwrap() != 1 {}
    };
    tokio::time::timeout(DEADLINE, swept).await.expect("the rows were not swept");
    assert!(server.is_valid(&lasting).await);
}

#[tokio::test]
async fn secrets_are_not_stored() {
    let server = Server::with(&[("DATABASE_URL", "")]);
    let key = server.register().await;
    let offer = server.generate(&key).await;
    let files = std::fs::read_dir(server.dir.path()).unwrap();
    let stored: Vec<u8> =
        files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("Browser"));
    for secret in [key, text(&offer["token"]), text(&offer["code"]).replace('-', "")] {
        assert!(!stored.contains(&secret));
    }
}

#[tokio::test]
async fn bad_requests_get_an_error_that_names_the_cause() {
    let server = Server::start();
    let register = |body: String| send(server.request("POST /api/auth/register").body(body));
    for body in [r#"{"name":"#, r#"{"name":7}"#, r#"["x"]"#, "null"] {
        assert_eq!(register(body.into()).await.error(), (400, "invalid_json"), "{body}");
    }
    assert_eq!(register(" ".repeat(MIB + 1)).await.json["error"], "payload_too_large");
    assert_eq!(register("\u{feff}{\r\n}\r\n".into()).await.status, 200);
    assert_eq!(send(server.request("GET /api/nothing")).await.error(), (404, "not_found"));
    assert_eq!(send(server.request("GET /api/try")).await.error(), (405, "method_not_allowed"));

    let key = server.register().await;
    for (scope, advice) in [("root", "`view`, `control`"), ("agent", "view or control")] {
        let reply = server.call("POST /api/pair/generate", &key, json!({ "scope": scope })).await;
        assert!(reply.status == 400 && text(&reply.json["error"]).contains(advice), "{scope}");
    }
}

#[tokio::test]
async fn registrations_are_limited_far_above_real_use() {
    let server = Server::start();
    for count in 0..5000 {
        let reply = send(server.request("POST /api/auth/register")).await;
        if reply.status != 200 {
            assert!(count >= 300);
            assert_eq!(reply.error(), (429, "rate_limited"));
            return assert!(reply.header("retry-after").parse::<u32>().unwrap() > 0);
        }
    }
    panic!("no registration was refused");
}
