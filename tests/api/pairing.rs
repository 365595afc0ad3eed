//! Offering and taking a pairing, and the limits on guessing one.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::*;

const WRONG: &str = "BBBB-BBBB";

#[tokio::test]
async fn a_pairing_gives_one_grant_and_never_the_device_key() {
    let server = Server::start();
    let body = json!({ "name": " Work\n\u{202e}laptop " });
    let key = text(&server.call("POST /api/auth/register", "", body).await.ok()["hashKey"]);
    let offer = server.generate(&key).await;
    let token = text(&offer["token"]);
    assert_eq!(offer["url"], format!("{}/dashboard#pair={token}", server.process.url));

    let session = server.exchange(&token).await.ok();

    assert_eq!(session["scope"], "control");
    assert_eq!(session["browser"]["name"], "Work laptop");
    assert_eq!(session["hashKey"], session["sessionToken"]);
    assert!(!session.to_string().contains(&key));
    assert_eq!(server.session(&text(&session["sessionToken"])).await, session);
    for again in [token, text(&offer["code"])] {
        assert_eq!(server.exchange(&again).await.error(), (410, "pair_token_already_used"));
    }
}

#[tokio::test]
async fn a_code_works_however_it_is_typed() {
    let server = Server::start();
    let key = server.register().await;
    let styles: [fn(&str) -> String; 6] = [
        |code| code.to_lowercase(),
        |code| code.replace('-', ""),
        |code| format!("\u{feff} {}\r\n", code.replace('-', " \u{2013} ")),
        |code| code.chars().flat_map(|c| [c, '\u{3000}']).collect(),
        |code| code.chars().filter_map(|c| char::from_u32(u32::from(c) + 0xfee0)).collect(),
        |code| code.replace('-', "ー"),
    ];
    for style in styles {
        let typed = style(&text(&server.generate(&key).await["code"]));
        assert_eq!(server.exchange(&typed).await.status, 200, "{typed}");
    }
    for added in ["", "&key=q83vEjRWeJq8_-8SNFZ4mg"] {
        let link = text(&server.generate(&key).await["url"]) + added;
        assert_eq!(server.exchange(&link).await.status, 200, "{link}");
    }
}

#[tokio::test]
async fn each_failure_has_its_own_message() {
    let server = Server::start();
    let key = server.register().await;
    let expired = text(&server.generate(&key).await["code"]);
    let expire = sqlx::query("UPDATE pairings SET expires_at = expires_at - 5 * 60 * 1000");
    expire.execute(&mut server.database().await).await.unwrap();
    assert_eq!(server.exchange(&expired).await.status, 410);
    let used = text(&server.generate(&key).await["code"]);
    server.exchange(&used).await.ok();

    let mut messages = std::collections::HashSet::new();
    for (entry, error) in [
        (" ", (400, "pair_token_required")),
        ("BCD", (404, "pair_token_invalid_or_expired")),
        (WRONG, (404, "pair_token_invalid_or_expired")),
        (&expired, (410, "pair_token_expired")),
        (&used, (410, "pair_token_already_used")),
    ] {
        let reply = server.exchange(entry).await;
        assert_eq!(reply.error(), error);
        assert!(messages.insert(text(&reply.json["error"])));
    }
}

#[tokio::test]
async fn a_new_pairing_or_a_cancel_ends_the_open_one() {
    let server = Server::start();
    let key = server.register().await;
    let (first, second) = (server.generate(&key).await, server.generate(&key).await);
    assert_eq!(server.exchange(&text(&first["code"])).await.error(), (410, "pair_token_expired"));
    server.call("DELETE /api/pair/pending", &key, json!({})).await.ok();
    assert_eq!(server.exchange(&text(&second["code"])).await.error(), (410, "pair_token_expired"));
}

#[tokio::test]
async fn of_many_racing_exchanges_one_wins() {
    let server = Server::start();
    let token = text(&server.generate(&server.register().await).await["token"]);
    let replies = join_all((0..20).map(|_| server.exchange(&token))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!((count(200), count(410)), (1, 19));
}

async fn exchange_from(server: &Server, forwarded: &str, token: &str) -> Reply {
    let request = server.request("POST /api/pair/exchange").header("X-Forwarded-For", forwarded);
    send(request.json(&json!({ "token": token }))).await
}

#[tokio::test]
async fn a_guesser_is_stopped_and_locks_nobody_else_out() {
    let server = Server::with(&[("FSB_CLIENT_IP_HEADER", "X-Forwarded-For")]);
    let key = server.register().await;
    let claims: Vec<_> = (0..60).map(|n| format!("198.51.100.{n}, 192.0.2.1")).collect();
    let replies = join_all(claims.iter().map(|from| exchange_from(&server, from, WRONG))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 404).count(), 15);

    let code = text(&server.generate(&key).await["code"]);
    let refused = exchange_from(&server, "192.0.2.1", &code).await;
    assert_eq!(refused.error(), (429, "pair_rate_limited"));
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 0);
    assert_eq!(exchange_from(&server, "192.0.2.2", &code).await.status, 200);

    let token = text(&server.generate(&key).await["token"]);
    assert_eq!(exchange_from(&server, "192.0.2.1", &token).await.status, 200);
}

#[tokio::test]
async fn a_forwarded_address_counts_only_when_configured_and_limits_can_be_lifted() {
    for (limits, last) in [("on", 429), ("OFF", 404)] {
        let server = Server::with(&[("FSB_RATE_LIMITS", limits)]);
        for n in 0..20 {
            exchange_from(&server, &format!("192.0.2.{n}"), WRONG).await;
        }
        assert_eq!(exchange_from(&server, "192.0.2.99", WRONG).await.status, last);
    }
}

#[tokio::test]
async fn right_codes_are_not_counted_as_guesses() {
    let server = Server::start();
    let key = server.register().await;
    for _ in 0..20 {
        let code = text(&server.generate(&key).await["code"]);
        assert_eq!(server.exchange(&code).await.status, 200);
    }
}
