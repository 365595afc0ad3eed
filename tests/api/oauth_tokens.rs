//! OAuth's tokens: the code exchange, client secrets, rotation, revocation, and what is stored.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sqlx::Executor;

use crate::support::*;

const INVALID_GRANT: (u16, &str) = (400, "invalid_grant");

async fn grant_ids(server: &Server, key: &str) -> Vec<String> {
    let listed = server.call("GET /api/grants", key, json!({})).await.ok();
    listed["grants"].as_array().unwrap().iter().map(|grant| text(&grant["id"])).collect()
}

/// The second at which a token itself expires.
fn expiry_of(token: &Value) -> i64 {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(text(token).split('.').nth(1).unwrap()).unwrap();
    serde_json::from_slice::<Value>(&claims).unwrap()["exp"].as_i64().unwrap()
}

async fn run(server: &Server, sql: &'static str) {
    server.database().await.execute(sql).await.unwrap();
}

#[tokio::test]
async fn a_code_needs_its_client_verifier_and_address_and_works_once() {
    let server = Server::start();
    let key = server.register().await;
    let (client, other) =
        (OAuthClient::register(&server).await, OAuthClient::register(&server).await);
    let (_, code) = client.authorize(&key).await;
    for (change, error) in [
        (("code", "wrong\0"), "invalid_grant"),
        (("client_id", &other.id), "invalid_grant"),
        (("code_verifier", &VERIFIER.to_lowercase()), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("redirect_uri", "http://127.0.0.1/done"), "invalid_grant"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("grant_type", "client_credentials"), "unsupported_grant_type"),
    ] {
        assert_eq!(
            client.exchange(&code, &[change]).await.oauth_error(),
            (400, error),
            "{change:?}"
        );
    }
    let reply =
        client.exchange(&code, &[("resource", &format!("{}/mcp", server.process.url))]).await;
    assert_eq!(reply.header("cache-control"), "no-store");
    let tokens = reply.ok();
    assert_eq!((&tokens["token_type"], &tokens["expires_in"]), (&json!("Bearer"), &json!(3600)));
    let hours_apart =
        (expiry_of(&tokens["refresh_token"]) - expiry_of(&tokens["access_token"]) + 600) / 3600;
    assert_eq!(hours_apart, 23, "the grant lasts a day");
    assert_eq!(server.mcp_status(&tokens["access_token"]).await, 200);
    assert_eq!(server.mcp_status(&tokens["refresh_token"]).await, 401);
    let swapped = json!({ "refresh_token": tokens["access_token"] });
    assert_eq!(client.refresh(&swapped).await.oauth_error(), INVALID_GRANT);
    let elsewhere = server.call("GET /api/sync", &text(&tokens["access_token"]), json!({})).await;
    assert_eq!(elsewhere.error(), (403, "tools_only"));

    assert_eq!(client.exchange(&code, &[]).await.oauth_error(), INVALID_GRANT);
    assert_eq!(server.mcp_status(&tokens["access_token"]).await, 401);

    let (id, code) = client.authorize(&key).await;
    server.call(&format!("DELETE /api/grants/{id}"), &key, json!({})).await.ok();
    assert_eq!(client.exchange(&code, &[]).await.oauth_error(), INVALID_GRANT);
    let (_, code) = client.authorize(&key).await;
    run(&server, "UPDATE oauth_requests SET code_expires_at = code_expires_at - 60000").await;
    assert_eq!(client.exchange(&code, &[]).await.oauth_error(), INVALID_GRANT);
}

#[tokio::test]
async fn a_client_with_a_secret_must_give_it_in_the_form_or_the_header() {
    let server = Server::start();
    let registered = server.register_client(json!({ "redirect_uris": [REDIRECT_URI] })).await.json;
    let (id, secret) = (text(&registered["client_id"]), text(&registered["client_secret"]));
    let client = OAuthClient { server: &server, id: id.clone() };
    let (_, code) = client.authorize(&server.register().await).await;
    for wrong in ["", "wrong"] {
        let refusal = client.exchange(&code, &[("client_secret", wrong)]).await;
        assert_eq!(refusal.oauth_error(), (401, "invalid_client"));
    }
    let tokens = client.exchange(&code, &[("client_secret", &secret)]).await.ok();
    let token = text(&tokens["refresh_token"]);
    let pairs = [("grant_type", "refresh_token"), ("refresh_token", &token), ("client_id", "")];
    let refresh = |secret| send(client.form("/oauth/token", &pairs).basic_auth(&id, Some(secret)));
    assert!(refresh("wrong").await.header("www-authenticate").starts_with("Basic"));
    refresh(&secret).await.ok();

    let sql = "SELECT secret_hash || ticket_hash || code_hash FROM oauth_clients, oauth_requests";
    let stored: String =
        sqlx::query_scalar(sql).fetch_one(&mut server.database().await).await.unwrap();
    let log = std::fs::read_to_string(server.dir.path().join(LOG_FILE)).unwrap();
    assert!([secret, code, token].iter().all(|one| !stored.contains(one) && !log.contains(one)));
}

#[tokio::test]
async fn refresh_tokens_rotate_outlast_a_lost_reply_and_give_away_a_copy() {
    let server = Server::start();
    let (client, key) = (OAuthClient::register(&server).await, server.register().await);
    let wait_a_minute = || run(&server, "UPDATE oauth_grants SET rotated_at = rotated_at - 60000");

    let (_, first) = client.connect(&key).await;
    let (one, two) = tokio::join!(client.refresh(&first), client.refresh(&first));
    let second = one.ok();
    assert_eq!(second["refresh_token"], two.ok()["refresh_token"]);
    assert_ne!(second["refresh_token"], first["refresh_token"]);
    let third = client.refresh(&second).await.ok();
    assert_eq!(server.mcp_status(&third["access_token"]).await, 200);
    assert_eq!(client.refresh(&first).await.oauth_error(), INVALID_GRANT);
    assert_eq!(server.mcp_status(&third["access_token"]).await, 401);

    let (id, first) = client.connect(&key).await;
    let lost = client.refresh(&first).await.ok();
    wait_a_minute().await;
    let second = client.refresh(&first).await.ok();
    // As if an older backup had been restored.
    let third = client.refresh(&second).await.ok();
    run(&server, "UPDATE oauth_grants SET serial = 1, previous_serial = 0").await;
    client.refresh(&third).await.ok();
    assert_eq!(grant_ids(&server, &key).await, [id]);
    assert_eq!(client.refresh(&lost).await.oauth_error(), INVALID_GRANT);
    assert!(grant_ids(&server, &key).await.is_empty());

    let (_, first) = client.connect(&key).await;
    let stolen = client.refresh(&first).await.ok();
    wait_a_minute().await;
    client.refresh(&first).await.ok();
    assert_eq!(client.refresh(&stolen).await.oauth_error(), INVALID_GRANT);
    assert!(grant_ids(&server, &key).await.is_empty());
}

#[tokio::test]
async fn tokens_end_with_their_grant_whoever_ends_it() {
    let server = Server::start();
    let key = server.register().await;
    let (client, other) =
        (OAuthClient::register(&server).await, OAuthClient::register(&server).await);
    let assert_ended = async |tokens: &Value| {
        assert_eq!(server.mcp_status(&tokens["access_token"]).await, 401);
        assert_eq!(client.refresh(tokens).await.oauth_error(), INVALID_GRANT);
    };
    for kind in ["access_token", "refresh_token"] {
        let (id, tokens) = client.connect(&key).await;
        let token = text(&tokens[kind]);
        send(other.form("/oauth/revoke", &[("token", &token)])).await.ok();
        send(client.form("/oauth/revoke", &[("token", "unknown")])).await.ok();
        assert_eq!(other.refresh(&tokens).await.oauth_error(), INVALID_GRANT);
        assert_eq!(grant_ids(&server, &key).await, [id]);
        send(client.form("/oauth/revoke", &[("token", &token)])).await.ok();
        assert_ended(&tokens).await;
    }
    let (id, tokens) = client.connect(&key).await;
    server.call(&format!("DELETE /api/grants/{id}"), &key, json!({})).await.ok();
    assert_ended(&tokens).await;

    let (_, tokens) = client.connect(&key).await;
    run(&server, "UPDATE grants SET expires_at = created_at + 600000").await;
    let left = client.refresh(&tokens).await.ok()["expires_in"].as_u64().unwrap();
    assert!((1..=600).contains(&left), "{left}");
    run(&server, "UPDATE grants SET expires_at = 1").await;
    assert_ended(&tokens).await;
}

#[tokio::test]
async fn the_sweep_deletes_old_requests_and_grants_that_were_never_collected() {
    let mut server = Server::start();
    let (client, key) = (OAuthClient::register(&server).await, server.register().await);
    let (kept, _) = client.connect(&key).await;
    client.authorize(&key).await;
    run(&server, "UPDATE oauth_requests SET expires_at = 1").await;
    server.start_again();
    let sql = "SELECT COUNT(*) FROM oauth_requests";
    let mut database = server.database().await;
    eventually(async || {
        sqlx::query_scalar::<_, i64>(sql).fetch_one(&mut database).await.unwrap() == 0
    })
    .await;
    assert_eq!(grant_ids(&server, &key).await, [kept]);
}

#[tokio::test]
async fn a_connected_client_moves_to_postgres_and_a_revoked_one_stays_revoked() {
    let server = Server::with(&[("DATABASE_URL", "")]);
    let (client, key) = (OAuthClient::register(&server).await, server.register().await);
    let (id, tokens) = client.connect(&key).await;
    let backup = server.dir.path().join("backup.db");
    output(server.command().arg("backup").arg(&backup));

    let mut target = Server::with(&[("DATABASE_URL", &POSTGRES.database())]);
    output(target.command().arg("import").arg(&backup));
    target.start_again();
    let moved = OAuthClient { server: &target, id: client.id };
    let tokens = moved.refresh(&tokens).await.ok();
    target.call(&format!("DELETE /api/grants/{id}"), &key, json!({})).await.ok();
    output(target.command().arg("import").arg(&backup));
    assert_eq!(moved.refresh(&tokens).await.oauth_error(), INVALID_GRANT);
}
