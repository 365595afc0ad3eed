//! Files that are uploaded to the hub: stock FSB's two kinds, and the wording of refusals.

use serde_json::{Value, json};

use crate::support::*;

fn stock_file(name: &str) -> String {
    std::fs::read_to_string(format!("tests/fixtures/stock-files/{name}.json")).unwrap()
}

async fn validate(server: &Server, query: &str, file: impl Into<Vec<u8>>) -> Reply {
    send(server.request(&format!("POST /api/hub/validate{query}")).body(file.into())).await
}

/// A file as it is, on one line, and as Windows editors save it.
fn saved_forms(file: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}\n{}", file.replace("  ", "\t")).replace('\n', "\r\n");
    [
        file.into(),
        serde_json::from_str::<Value>(file).unwrap().to_string().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[tokio::test]
async fn a_stock_crawl_becomes_a_map_however_it_was_saved() {
    let server = Server::start();
    let page = |title, depth: Value, [elements, forms, links]: [u32; 3]| json!({ "title": title, "depth": depth, "discovered": depth.is_null(), "elementCount": elements, "formCount": forms, "linkCount": links });
    let expected = json!({
        "domain": "library.test", "source": "recon", "crawledAt": 1_767_225_600_000i64,
        "pages": {
            "/": page("Biblioteca del Río", json!(0), [1, 1, 3]),
            "/catalogue": page("Catalogue", json!(1), [0, 1, 1]),
            "/hours": page("Opening hours", Value::Null, [0; 3]),
        },
        "navigation": [{ "label": "Catalogue", "path": "/catalogue" }],
        "pageLinks": [
            { "from": "/", "to": "/catalogue", "label": "Catalogue" },
            { "from": "/", "to": "/hours", "label": "Opening hours" },
            { "from": "/catalogue", "to": "/", "label": "Start" },
        ],
        "forms": [
            { "page": "/", "fields": ["title", "available"], "action": "/catalogue" },
            { "page": "/catalogue", "fields": ["action"], "action": "" },
        ],
        "keySelectors": { "/": [{ "selector": "#title", "elementType": "input", "purpose": "unique-id", "reliability": "high" }] },
        "pageElements": { "/": [{ "type": "input", "text": "", "selector": "#title", "id": "title", "inputType": "search" }] },
    });
    for file in saved_forms(&stock_file("crawl")) {
        let map = validate(&server, "", file).await.ok();
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&map[name], value, "{name}");
        }
        assert_eq!(validate(&server, "", map.to_string()).await.ok(), map);
    }
}

#[tokio::test]
async fn a_stock_memory_export_gives_the_chosen_map() {
    let server = Server::start();
    let file = stock_file("memories");
    for saved in saved_forms(&file) {
        let map = validate(&server, "?map=1", saved).await.ok();
        assert_eq!(map["pages"]["/"]["title"], "Biblioteca del Río");
    }
    for query in ["", "?map=0", "?map=3"] {
        let reason = text(&validate(&server, query, &*file).await.json["error"]);
        assert!(reason.contains("?map=1 for library.test, ?map=2 for ferry.test"), "{reason}");
    }
    let (key, records) =
        (server.register().await, serde_json::from_str::<Vec<Value>>(&file).unwrap());
    let published = server.call("POST /api/hub/maps?map=2", &key, json!(records)).await.ok();
    assert_eq!(published["domain"], "ferry.test");
    for single in [json!(records[..3]), records[1].clone()] {
        assert_eq!(validate(&server, "", single.to_string()).await.ok()["domain"], "library.test");
    }
}

#[tokio::test]
async fn unvisited_pages_past_the_limit_stay_as_links() {
    let server = Server::start();
    let paths = || (0..1200).map(|n| format!("/{n}"));
    let links: Vec<_> =
        paths().map(|path| json!({ "url": format!("https://a.example{path}") })).collect();
    let crawl = json!({ "domain": "a.example", "pages": [{ "url": "https://a.example/z", "internalLinks": links }] });
    let mut map = validate(&server, "", crawl.to_string()).await.ok();
    assert_eq!(map["pageLinks"].as_array().unwrap().len(), 1200);
    assert_eq!(map["pages"].as_object().unwrap().len(), 1000);

    paths().for_each(|path| map["pages"][path] = json!({ "discovered": true }));
    let memories = json!([{ "typeData": { "sitePattern": map } }]);
    let pages = validate(&server, "", memories.to_string()).await.ok()["pages"].take();
    assert_eq!(
        (pages.as_object().unwrap().len(), &pages["/z"]["discovered"]),
        (1000, &json!(false))
    );
}

#[tokio::test]
async fn a_refusal_is_in_plain_words_and_gives_the_limit() {
    let server = Server::start();
    let with = |name: &str, value: Value| {
        let mut map = site_map("a.example", "");
        map[name] = value;
        map.to_string()
    };
    let pages: Value = (0..1001).map(|n| (format!("/{n}"), json!({}))).collect();
    let long_url = format!("https://a.example/{}", "a".repeat(3900));
    let expanding =
        json!([{ "url": long_url, "internalLinks": vec![json!({ "url": "/b" }); 9000] }]);
    for (file, reason) in [
        (
            with("keySelectors", json!({ "/": ["#a"] })),
            r#"keySelectors./[0]: it must be an object such as {"selector""#,
        ),
        (with("tips", json!("One")), "tips: it must be a list"),
        (with("tips", json!([1])), "tips[0]: it must be text"),
        (with("refined", json!("expected u32")), "refined: it must be true or false"),
        (with("pages", json!({ "/": "Home" })), "pages./: it must be an object"),
        (with("pages", json!({ "/": { "depth": -1 } })), "depth: it must be a whole number from 0"),
        (with("pages", pages), "pages: it has 1001 pages, and the limit is 1000"),
        (with("tips", json!(vec![""; 10_001])), "10001 entries, and the limit is 10000"),
        (with("description", json!("é".repeat(301))), "301 characters, and the limit is 300"),
        (with("app", json!({ "name": "A" })), "app.mark: it must be one line"),
        (with("app", json!({ "name": "a".repeat(101), "mark": "a" })), "app.name: it has 101"),
        (with("pages", json!([{ "url": "/" }])), "pages[0].url: it must be an address"),
        (
            stock_file("crawl").replace(r#""depth": 0"#, r#""depth": "0""#),
            "depth: it must be a number",
        ),
        (with("pages", expanding), "over 8 times as large"),
        (r#"[{"type": "task"}]"#.to_owned(), "none of its entries is a memory with a site map"),
        ("\n{\n\"domain\": ".to_owned(), "it breaks off at line 3"),
        ("{\n'domain'}".to_owned(), "line 2 has a mistake at column 1"),
        (" ".repeat(MIB + 1), "larger than the 1024 KiB"),
    ] {
        let said = text(&validate(&server, "", file).await.json["error"]);
        assert!(said.contains(reason), "{said}");
    }
}
