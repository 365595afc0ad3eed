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
        let manifest = read("manifest.json");
        assert_eq!(manifest["manifest_version"], 3);
        assert_eq!(server.get("/api/extension").await.ok()["version"], text(&manifest["version"]));
        assert_eq!(
            read("config.json"),
            json!({ "serverUrl": expected.unwrap_or(&server.process.url) })
        );
    }
}

#[tokio::test]
async fn every_listed_page_is_whole_in_both_languages_and_its_assets_last() {
    let server = Server::start();
    server
        .call("POST /api/hub/maps", &server.register().await, site_map("a.example", ""))
        .await
        .ok();
    assert!(server.get("/robots.txt").await.text().ends_with("/sitemap.xml\n"));
    let sitemap = server.get("/sitemap.xml").await.text();
    let paths: Vec<_> = sitemap
        .split(['<', '>'])
        .filter_map(|part| part.strip_prefix(&server.process.url))
        .collect();
    assert_eq!(paths.len(), 26);
    for pair in paths.chunks(2) {
        let [english, spanish] =
            [server.get(pair[0]).await.text(), server.get(pair[1]).await.text()];
        assert!(
            english.contains(r#"<html lang="en">"#) && spanish.contains(r#"<html lang="es">"#),
            "{pair:?}"
        );
        assert_eq!(english.matches("<h2").count(), spanish.matches("<h2").count(), "{pair:?}");
        for html in [&english, &spanish] {
            assert!(
                !html.contains('⟦') && !html.contains("{$") && html.contains("og:image"),
                "{pair:?}"
            );
        }
    }
    let home = server.get("/").await.text();
    let styles = home.split('"').find(|part| part.starts_with("/assets/site.")).unwrap();
    let asset =
        send(server.request(&format!("GET {styles}")).header("accept-encoding", "gzip, br")).await;
    assert_eq!(
        (asset.header("content-encoding"), asset.header("cache-control")),
        ("br", "public, max-age=31536000, immutable")
    );
    assert_eq!(server.get("/assets/site.0000000000.css").await.header("cache-control"), "no-cache");
}

#[tokio::test]
async fn the_language_goes_by_path_then_cookie_then_header() {
    let server = Server::start();
    for (path, cookie, accepted, expected) in [
        ("/", "", "fr, es-MX;q=0.8, en;q=0.5", "es"),
        ("/about", "", "en, es", "en"),
        ("/about", "", "es;q=0, x;q=", "en"),
        ("/about", "a=b; fsb-locale=ES", "en", "es"),
        ("/en/about/", "fsb-locale=es", "es", "en"),
        ("/es/nowhere", "", "", "es"),
        ("/language/es?to=//elsewhere.invalid", "", "", "es"),
    ] {
        let request = server
            .request(&format!("GET {path}"))
            .header("cookie", cookie)
            .header("accept-language", accepted);
        assert_eq!(
            send(request).await.header("content-language"),
            expected,
            "{path} {cookie} {accepted}"
        );
    }
}

#[tokio::test]
async fn the_privacy_page_follows_the_configuration() {
    let plain = Server::start().get("/privacy").await.text();
    assert!(
        plain.contains("fewer than 5")
            && plain.contains("up to 200 MiB")
            && plain.contains("no contact details")
    );
    let settings =
        [("FSB_ANONYMITY_FLOOR", "9"), ("FSB_LOG", "warn"), ("FSB_OPERATOR", "<ops@a.example>")];
    let changed = Server::with(&settings).get("/privacy").await.text();
    assert!(
        changed.contains("fewer than 9")
            && changed.contains("are not logged")
            && changed.contains("&#60;ops@a.example")
    );
}
