//! The site-map hub: files, authorship, search, ranking and moderation.

use serde_json::{Value, json};

use crate::support::*;

const MAPS: &str = "POST /api/hub/maps";

async fn found(server: &Server, query: &str) -> Vec<String> {
    let reply = server.get(&format!("/api/hub/maps?{query}")).await.ok();
    reply["maps"].as_array().unwrap().iter().map(|map| text(&map["domain"])).collect()
}

#[tokio::test]
async fn a_stock_file_imports_in_any_encoding_and_a_bad_one_names_its_field() {
    let server = Server::start();
    let key = server.register().await;
    let upload =
        async |bytes: Vec<u8>| send(server.request(MAPS).header(KEY, &key).body(bytes)).await;
    let stock = r#"{ "_comment": "x", "domain": "HTTPS://WWW.Bücher.example/a", "source": "recon", "refinedAt": null,
        "pages": { "/": { "title": "Café\u0000", "depth": 0.0 }, "/b": { "title": "", "depth": null, "discovered": true } },
        "navigation": [{ "label": "B", "path": "/b" }, { "label": "", "path": "/" }], "forms": [{ "page": "/", "fields": ["q"], "action": null }] }"#;
    let windows = format!("\u{feff}{}", stock.replace('\n', "\r\n"));
    for bytes in [
        stock.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert_eq!(upload(bytes).await.ok()["revision"], 1);
    }
    let map = server.get("/api/hub/maps/www.B%C3%9Ccher.example").await;
    assert_eq!(upload(map.bytes.clone()).await.ok()["revision"], 1, "a download can be sent again");
    assert_eq!(
        (&map.json["domain"], &map.json["pages"]["/b"]["discovered"]),
        (&json!("xn--bcher-kva.example"), &json!(true))
    );
    let page = server.get("/sitemaps/xn--bcher-kva.example").await.text();
    assert_eq!(page.matches(" → <code>").count(), 1, "only a label or an action has an arrow");

    for (file, field) in [
        ("", "file"),
        ("[]", "file"),
        (r#"{"domain": "a.example""#, "file"),
        (r#"{"pages": {"/": {}}}"#, "domain"),
        (r#"{"domain": "a.example"}"#, "pages"),
        (r#"{"schemaVersion": 2}"#, "schemaVersion"),
        (r#"{"domain": "a.example", "pages": {"/": {"title": 3}}}"#, "pages./.title"),
        (r#"{"domain": "a.example", "forms": [{}, {"fields": "q"}]}"#, "forms[1].fields"),
        (&json!({ "tips": ["", "a".repeat(4001)] }).to_string(), "tips[1]"),
    ] {
        let reply = upload(file.into()).await;
        assert_eq!((reply.error(), &reply.json["field"]), ((400, "invalid_map"), &json!(field)));
    }
    let schema = server.get("/api/hub/schema.json").await.ok();
    assert_eq!(
        (&schema["required"], &schema["$defs"]["Page"]["type"]),
        (&json!(["domain"]), &json!("object"))
    );
}

#[tokio::test]
async fn search_goes_by_words_domain_and_category_a_page_at_a_time() {
    let server = Server::start();
    let key = server.register().await;
    for number in 0..21 {
        server.call(MAPS, &key, site_map(&format!("shop{number}.example"), "Basket")).await.ok();
    }
    let mut map = site_map("libros.example", "Librería 書店案内 100%");
    map["category"] = json!("  Reference ");
    server.call(MAPS, &key, map).await.ok();
    for query in [
        "q=LIBRER",
        "q=librer%C3%ADa+libros",
        "q=書店",
        "q=https://www.libros.example/a",
        "domain=+LIBROS.example",
        "category=REFERENCE&q=",
        "q=100%25",
    ] {
        assert_eq!(found(&server, query).await, ["libros.example"], "{query}");
    }
    for query in
        ["q=basket+libros", "q=%25", "q=%27%00", "q=basket&category=reference", "q=basket&page=3"]
    {
        assert!(found(&server, query).await.is_empty(), "{query}");
    }
    let mut all =
        [found(&server, "q=basket").await, found(&server, "q=basket&page=2").await].concat();
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 21);
    assert_eq!(server.get("/api/hub/maps?page=0").await.error(), (400, "bad_request"));
    assert!(server.get("/sitemaps?q=basket").await.text().contains("?q=basket&#38;page=2"));
}

#[tokio::test]
async fn checks_rank_maps_once_for_each_tenant_and_authors_touch_only_their_own() {
    let server = Server::start();
    let [first, second, checker] =
        [server.register().await, server.register().await, server.register().await];
    let publish = async |key: &str, map: Value| text(&server.call(MAPS, key, map).await.ok()["id"]);
    let (older, newer) = (
        publish(&first, site_map("a.example", "One")).await,
        publish(&second, site_map("a.example", "Two")).await,
    );
    server.call("PUT /api/hub/author", &first, json!({ "handle": " @Ｍapper " })).await.ok();
    let best = async || server.get("/api/hub/maps/a.example").await.ok()["hub"].take();
    let check = async |id: &str, matched: u32| {
        server
            .call(
                &format!("POST /api/hub/maps/a.example/checks?id={id}"),
                &checker,
                json!({ "matched": matched, "total": 1 }),
            )
            .await
    };
    check(&newer, 1).await.ok();
    let failed = check(&newer, 0).await.ok();
    assert_eq!((&failed["checks"], &failed["matchingPercent"]), (&json!(1), &json!(0)));
    assert_eq!(check(&newer, 2).await.status, 400);
    assert_eq!((&best().await["id"], &best().await["author"]), (&json!(older), &json!("mapper")));

    let revised = server.call(MAPS, &second, site_map("a.example", "Three")).await.ok();
    assert_eq!(
        (&revised["revision"], &revised["checks"]),
        (&json!(2), &json!(1)),
        "its selectors are the same"
    );
    server.call("DELETE /api/tenant", &checker, json!({})).await.ok();
    assert_eq!((&best().await["id"], &best().await["checks"]), (&json!(newer), &json!(0)));
    server.call("DELETE /api/hub/maps/a.example", &second, json!({})).await.ok();
    assert_eq!(best().await["id"], older);
}

#[tokio::test]
async fn a_handle_belongs_to_one_tenant_however_it_is_written() {
    let server = Server::start();
    let [first, second] = [server.register().await, server.register().await];
    server.call("PUT /api/hub/author", &first, json!({ "handle": " @Ｍapper " })).await.ok();
    assert_eq!(
        server.call("PUT /api/hub/author", &second, json!({ "handle": "MAPPER" })).await.error(),
        (409, "handle_taken")
    );
}

#[tokio::test]
async fn a_revision_only_counts_what_it_removed_and_the_earlier_one_opens_until_erased() {
    let server = Server::start();
    let key = server.register().await;
    let id = text(&server.call(MAPS, &key, site_map("a.example", "Two")).await.ok()["id"]);
    server.call(MAPS, &key, site_map("a.example", "Three")).await.ok();
    let history = server.get(&format!("/api/hub/maps/a.example/revisions?id={id}")).await.ok();
    assert_eq!(
        history["changes"],
        json!({ "added": [{ "kind": "page", "text": "/ Three" }], "removed": [], "removedCount": 1 })
    );
    let page = server.get("/sitemaps/a.example").await.text();
    assert!(page.contains("1 entry was removed") && !page.contains("Two"));
    assert_eq!(
        server.get(&format!("/api/hub/maps/a.example?id={id}&revision=1")).await.ok()["pages"]["/"]
            ["title"],
        "Two"
    );

    let erase = "DELETE /api/hub/maps/a.example/revisions";
    server.call(erase, &key, json!({})).await.ok();
    for path in ["/api/hub/maps/a.example?revision=1", "/sitemaps/a.example?revision=1"] {
        assert_eq!(server.get(path).await.status, 404);
    }
    let history = server.get("/api/hub/maps/a.example/revisions").await.ok();
    assert_eq!(
        (history["revisions"].as_array().unwrap().len(), &history["changes"]),
        (1, &Value::Null)
    );
    let (check, result) =
        ("POST /api/hub/maps/a.example/checks?revision=1", json!({ "matched": 1, "total": 1 }));
    assert_eq!(server.call(check, &key, result).await.error(), (409, "map_revised"));
    assert_eq!(server.call(MAPS, &key, site_map("a.example", "Four")).await.ok()["revision"], 3);
}

#[tokio::test]
async fn no_single_check_makes_a_map_stale() {
    let server = Server::start();
    let [first, second, third] =
        [server.register().await, server.register().await, server.register().await];
    let mut map = site_map("a.example", "");
    map["keySelectors"]["/"] = (0..4).map(|n| json!({ "selector": format!("#a{n}") })).collect();
    server.call(MAPS, &first, map).await.ok();
    for (key, matched, is_stale) in [
        (&first, 0, false),
        (&first, 0, false),
        (&second, 3, false),
        (&third, 1, true),
        (&first, 4, false),
    ] {
        let result = json!({ "matched": matched, "total": 4 });
        let summary = server.call("POST /api/hub/maps/a.example/checks", key, result).await.ok();
        assert_eq!(summary["stale"], is_stale, "{summary}");
        let page = server.get("/sitemaps").await.text();
        assert_eq!((page.contains("Stale"), page.contains("badge ok")), (is_stale, matched == 4));
    }
}

#[tokio::test]
async fn an_apps_map_is_found_by_its_mark_and_shown_by_its_name() {
    let server = Server::start();
    let key = server.register().await;
    let (mut map, app) = (
        site_map("forge.app.invalid", ""),
        json!({ "name": "Code Forge", "mark": "generator:forge" }),
    );
    assert_eq!(server.call(MAPS, &key, site_map("a.example", "")).await.ok().get("app"), None);
    map["app"] = app.clone();
    assert_eq!(server.call(MAPS, &key, map.clone()).await.ok()["app"], app);
    for query in ["mark=generator:forge", "q=code"] {
        assert_eq!(found(&server, query).await, ["forge.app.invalid"], "{query}");
    }
    for query in ["mark=generator:Forge", "mark=generator"] {
        assert!(found(&server, query).await.is_empty(), "{query}");
    }
    assert_eq!(server.get("/api/hub/maps?mark=%00").await.status, 400);
    assert_eq!(server.get("/api/hub/maps/forge.app.invalid").await.ok()["app"], app);
    assert!(
        server.get("/sitemaps/forge.app.invalid").await.text().contains("<h1><bdi>Code Forge<")
    );
    map["app"] = Value::Null;
    server.call(MAPS, &key, map).await.ok();
    assert!(found(&server, "mark=generator:forge").await.is_empty());
}

#[tokio::test]
async fn an_author_is_found_by_handle_and_has_a_page() {
    let server = Server::start();
    let [author, other] = [server.register().await, server.register().await];
    server.call("PUT /api/hub/author", &author, json!({ "handle": "map.maker" })).await.ok();
    server.call(MAPS, &author, site_map("a.example", "Basket")).await.ok();
    server.call(MAPS, &other, site_map("b.example", "Basket")).await.ok();
    for query in ["author=+@Map.Maker", "q=@map.maker", "q=MAP.maker", "q=basket+@map.maker"] {
        assert_eq!(found(&server, query).await, ["a.example"], "{query}");
    }
    for query in ["author=nobody%00", "q=@map", "q=@map.maker+lamp", "q=@map.maker&author=other"] {
        assert!(found(&server, query).await.is_empty(), "{query}");
    }
    assert!(server.get("/es/sitemaps").await.text().contains(r#"href="/es/sitemaps/@map.maker""#));
    let page = server.get("/es/sitemaps/@Map.Maker").await.text();
    assert!(page.contains("<h1>@map.maker<") && page.contains("a.example"));
    assert!(!page.contains("b.example") && !page.contains('⟦'));
    for path in ["/sitemaps/@nobody", "/sitemaps/@%20"] {
        assert_eq!(server.get(path).await.status, 404, "{path}");
    }
}

#[tokio::test]
async fn a_bad_domain_keeps_the_search_form() {
    let page = Server::start().get("/es/sitemaps?q=basket&domain=my+shop").await;
    assert_eq!(page.status, 400);
    for part in [r#"value="basket""#, r#"value="my shop" aria-invalid"#, "no es un dominio"] {
        assert!(page.text().contains(part), "{part}");
    }
}

#[tokio::test]
async fn a_demo_cannot_publish() {
    let server = Server::start();
    let demo = text(&send(server.request("POST /api/try")).await.ok()["hashKey"]);
    assert_eq!(server.call(MAPS, &demo, site_map("a.example", "")).await.error(), (403, "demo"));
}

#[tokio::test]
async fn a_hidden_map_is_gone_and_cannot_be_brought_back_by_its_author() {
    let server = Server::start();
    let (author, reporter) = (server.register().await, server.register().await);
    let id = text(&server.call(MAPS, &author, site_map("a.example", "Spam")).await.ok()["id"]);
    server
        .call(
            "POST /api/hub/maps/a.example/reports",
            &reporter,
            json!({ "reason": "=Spam\n\u{1b}[2J" }),
        )
        .await
        .ok();
    assert!(output(server.command().args(["admin", "maps"])).ends_with("\tshown\t'=Spam [2J\n"));
    output(server.command().args(["admin", "hide", &id]));
    assert!(found(&server, "q=spam").await.is_empty());
    for path in [format!("/api/hub/maps/a.example?id={id}"), "/sitemaps/a.example".into()] {
        assert_eq!(server.get(&path).await.status, 404);
    }
    server.call("DELETE /api/hub/maps/a.example", &author, json!({})).await.ok();
    assert_eq!(
        server.call(MAPS, &author, site_map("a.example", "Again")).await.error(),
        (403, "map_hidden")
    );
    output(server.command().args(["admin", "unhide", &id]));
    server.call(MAPS, &author, site_map("a.example", "Again")).await.ok();
}

#[tokio::test]
async fn a_pack_is_found_replaced_and_hidden_and_a_bad_one_names_its_field() {
    let server = Server::start();
    let key = server.register().await;
    let pack = |field: &str, value: Value| {
        let mut pack = pack();
        pack[field] = value;
        pack
    };
    let publish =
        async |field, value| server.call("POST /api/hub/packs", &key, pack(field, value)).await;
    let id = text(&publish("description", json!("Old")).await.ok()["id"]);
    let revised = publish("description", json!("100% new")).await.ok();
    assert_eq!((text(&revised["id"]), &revised["revision"]), (id.clone(), &json!(2)));
    let path = format!("/api/hub/packs/{id}");
    assert_eq!(server.get(&path).await.ok(), pack("description", json!("100% new")));
    for (query, count) in [("NOTIZ+new", 1), ("notes.example", 1), ("old", 0), ("n%25w", 0)] {
        let found = server.get(&format!("/api/hub/packs?q={query}")).await.ok();
        assert_eq!(found["packs"].as_array().unwrap().len(), count, "{query}");
    }
    for (field, value) in [
        ("origin", json!("https://a.example/path")),
        ("publicKey", json!("AA==")),
        ("recipes", json!([1])),
        ("schemaVersion", json!(2)),
    ] {
        let reply = publish(field, value).await;
        assert!(reply.status == 400 && reply.text().contains(field), "{}", reply.text());
    }
    output(server.command().args(["admin", "hide", &id]));
    assert_eq!(server.get(&path).await.status, 404);
    assert_eq!(server.call(&format!("DELETE {path}"), &key, json!({})).await.status, 404);
    assert_eq!(publish("name", json!("Again")).await.error(), (403, "pack_hidden"));
}
