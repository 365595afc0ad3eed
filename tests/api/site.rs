//! Pages, assets and the extension download.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn pages_carry_a_policy_and_every_asset_that_they_name_exists() {
    let server = Server::with(&[("FSB_MEDIA_ORIGINS", "http://nas.lan")]);
    for (path, status, has_mirror) in [
        ("/", 200, false),
        ("/dashboard", 200, true),
        ("/dashboard/", 200, true),
        ("/embed", 200, true),
        ("/try", 200, true),
        ("/try/sample", 200, true),
        ("/nowhere", 404, false),
    ] {
        let page = send(server.request(&format!("GET {path}"))).await;
        let policy = page.header("content-security-policy");
        assert_eq!(
            (page.status, page.header("content-type")),
            (status, "text/html; charset=utf-8")
        );
        assert_eq!(page.header("x-content-type-options"), "nosniff");
        assert!(policy.contains("script-src 'self';"));
        assert_eq!(policy.contains("frame-ancestors 'self'"), path != "/embed");
        assert_eq!(policy.contains("http://nas.lan"), has_mirror);

        let html = String::from_utf8(page.bytes).unwrap();
        for asset in html.split('"').filter(|part| part.starts_with("/assets/")) {
            assert_eq!(send(server.request(&format!("GET {asset}"))).await.status, 200, "{asset}");
        }
    }
    assert_eq!(send(server.request("GET /healthz")).await.ok()["status"], "ok");
}

#[tokio::test]
async fn assets_are_compressed_revalidated_and_kept_inside_their_folder() {
    let web = tempfile::tempdir().unwrap();
    let script = web.path().join("site/app.js");
    std::fs::create_dir(web.path().join("site")).unwrap();
    std::fs::write(web.path().join("private.txt"), "private").unwrap();
    std::fs::write(&script, "let a;".repeat(99)).unwrap();
    let server = Server::with(&[("FSB_WEB_DIR", web.path().to_str().unwrap())]);
    let get = |name, value| send(server.request("GET /assets/app.js").header(name, value));

    let first = get("accept-encoding", "gzip").await;
    assert_eq!(first.header("content-encoding"), "gzip");
    assert_eq!(first.header("content-type"), "text/javascript; charset=utf-8");
    assert_eq!(get("if-none-match", first.header("etag")).await.status, 304);
    std::fs::write(&script, "let b;").unwrap();
    assert_eq!(get("if-none-match", first.header("etag")).await.bytes, b"let b;");

    assert_eq!(send(server.request("GET /assets/..%2Fprivate.txt")).await.status, 404);
}

#[tokio::test]
async fn the_zip_points_at_the_server_that_it_came_from() {
    let public = [("FSB_PUBLIC_URL", "https://FSB.example.test/")];
    for (settings, host, expected) in [
        (&[][..], "192.0.2.7:3847", Some("http://192.0.2.7:3847")),
        (&[], "x;script-src", None),
        (&public, "192.0.2.7:3847", Some("https://fsb.example.test")),
    ] {
        let server = Server::with(settings);
        let reply = send(server.request("GET /extension.zip").header("host", host)).await;
        let mut zip = zip::ZipArchive::new(Cursor::new(reply.bytes)).unwrap();
        let mut read =
            |name| serde_json::from_reader::<_, Value>(zip.by_name(name).unwrap()).unwrap();
        assert_eq!(read("manifest.json")["manifest_version"], 3);
        assert_eq!(
            read("config.json"),
            json!({ "serverUrl": expected.unwrap_or(&server.process.url) })
        );
    }
}
