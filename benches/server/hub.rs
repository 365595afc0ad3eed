//! The hub's search, over HTTP, on generated maps whose words are as unevenly common as real ones.

use std::time::Instant;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use crate::server::{Relay, Server};

/// These are published through the API. The rest are copies under other domains, made in SQL.
const PUBLISHED: usize = 1000;
const VOCABULARY: f64 = 5000.0;

/// The word of that rank. Its share of all words falls with its rank.
fn word(rank: usize) -> String {
    (0..5).map(|place| char::from(b'a' + (rank * 7919 / 26usize.pow(place) % 26) as u8)).collect()
}

pub async fn search() {
    let (server, mut random) = (Server::start(Relay::Fsb), StdRng::seed_from_u64(1));
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let json = async |request: reqwest::RequestBuilder| {
        request.send().await.unwrap().error_for_status().unwrap().json::<Value>().await.unwrap()
    };
    let key = json(http.post(format!("{}/api/auth/register", server.url))).await;
    for number in 0..PUBLISHED {
        let title: Vec<_> =
            (0..60).map(|_| word(VOCABULARY.powf(random.random()) as usize)).collect();
        let map = json!({ "domain": format!("site{number}.example"), "category": word(number % 17), "pages": { "/": { "title": title.join(" ") } } });
        let request = http.post(format!("{}/api/hub/maps", server.url));
        json(request.header("x-fsb-hash-key", key["hashKey"].as_str().unwrap()).json(&map)).await;
    }
    sqlx::any::install_default_drivers();
    let mut database =
        AnyConnection::connect(&format!("sqlite:{}", server.data.path().join("fsb.db").display()))
            .await
            .unwrap();
    for copies in [1..10, 10..100] {
        let (from, to) = (copies.start, copies.end);
        let copies = format!(
            "WITH RECURSIVE copies(n) AS (SELECT {from} UNION SELECT n + 1 FROM copies WHERE n + 1 < {to})"
        );
        let copy = format!(
            "PRAGMA cache_size = -1000000;
             {copies} INSERT INTO maps (id, tenant_id, domain, category, description, revision, pages, selectors, updated_at)
             SELECT id || n, tenant_id, 'c' || n || '.' || domain, category, '', 1, 1, '', updated_at - n * 100000 FROM maps, copies WHERE length(id) = 16;
             {copies} INSERT INTO map_words SELECT word, map_id || n FROM map_words, copies WHERE length(map_id) = 16 ORDER BY 1, 2;
             PRAGMA wal_checkpoint(TRUNCATE)"
        );
        sqlx::raw_sql(AssertSqlSafe(copy)).execute(&mut database).await.unwrap();
        for (name, query) in [
            ("no words", String::new()),
            ("a common word", format!("q={}", word(1))),
            ("a rare word", format!("q={}", word(3000))),
            ("one letter", "q=b".to_owned()),
            ("two middling words", format!("q={}+{}", word(60), word(70))),
            ("three that seldom meet", format!("q={}+{}+{}", word(38), word(39), word(40))),
            ("a domain", "q=site77.example".to_owned()),
            ("a word in a category", format!("q={}&category={}", word(30), word(3))),
            ("page 50", format!("q={}&page=50", word(2))),
        ] {
            let mut times = Vec::new();
            for _ in 0..11 {
                let started = Instant::now();
                let found = json(http.get(format!("{}/api/hub/maps?{query}", server.url))).await;
                times.push((started.elapsed(), found["maps"].as_array().unwrap().len()));
            }
            times.sort();
            println!(
                "hub, {} maps, {name}: median {:.1?}, {} results",
                to * PUBLISHED,
                times[5].0,
                times[5].1
            );
        }
    }
}
