//! The OpenAPI document, from which the TypeScript client's types are generated.

use std::collections::HashSet;
use std::{env, fs};

use serde_json::Value;

use crate::support::*;

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/api/openapi.json");

async fn served() -> Value {
    Server::start().get("/api/openapi.json").await.ok()
}

#[tokio::test]
async fn the_committed_document_is_the_one_that_is_served() {
    let served = served().await;
    if env::var("UPDATE_GOLDEN").is_ok_and(|value| value == "1") {
        fs::write(COMMITTED, format!("{served:#}\n")).unwrap();
    }
    let committed: Value = serde_json::from_slice(&fs::read(COMMITTED).unwrap()).unwrap();
    assert!(
        committed == served,
        "web/api/openapi.json is out of date. Run \
         `UPDATE_GOLDEN=1 node web/scripts/cargo.mjs test --test api openapi`, \
         then `npm run generate`."
    );
}

#[tokio::test]
async fn every_operation_has_its_own_id_and_declares_its_path_parameters() {
    let document = served().await;
    let mut ids = HashSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for operation in item.as_object().unwrap().values() {
            assert!(ids.insert(text(&operation["operationId"])), "{path} repeats an id");
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let declared: Vec<_> = parameters
                .filter(|one| one["in"] == "path")
                .map(|one| text(&one["name"]))
                .collect();
            let in_path: Vec<_> = path.split(['{', '}']).skip(1).step_by(2).collect();
            assert_eq!(declared, in_path, "{path}");
        }
    }
}
