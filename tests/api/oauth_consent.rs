//! OAuth up to the owner's answer: discovery, registration, the authorization page and its code.

use serde_json::json;
use sqlx::Executor;

use crate::support::*;

#[tokio::test]
async fn a_401_leads_to_the_metadata_from_any_origin() {
    let server = Server::with(&[("FSB_PUBLIC_URL", "https://fsb.example")]);
    for path in ["/mcp", "/mcp?profile=slim"] {
        let request = server.request(&format!("POST {path}"));
        let refusal = send(request.header("origin", "https://chat.example")).await;
        let metadata = format!("/.well-known/oauth-protected-resource{path}");
        assert_eq!(
            (refusal.status, refusal.header("www-authenticate")),
            (
                401,
                &*format!(
                    r#"Bearer resource_metadata="https://fsb.example{metadata}", scope="agent""#
                )
            )
        );
        assert_eq!(refusal.header("access-control-expose-headers"), "*");
        let resource = server.get(&metadata).await.ok();
        assert_eq!(resource["resource"], format!("https://fsb.example{path}"));
        assert_eq!(resource["authorization_servers"], json!(["https://fsb.example"]));
    }
    let root = server.get("/.well-known/oauth-protected-resource").await.ok();
    assert_eq!(root["resource"], "https://fsb.example");
    let issuer = server.get("/.well-known/oauth-authorization-server").await.ok();
    assert_eq!(issuer["issuer"], "https://fsb.example");
    assert_eq!(issuer["code_challenge_methods_supported"], json!(["S256"]));
    assert_eq!(issuer["authorization_response_iss_parameter_supported"], true);
    assert_eq!(issuer.get("client_id_metadata_document_supported"), None);

    for path in ["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token"] {
        let preflight = (server.request(&format!("OPTIONS {path}")))
            .header("origin", "https://chat.example")
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "authorization");
        let reply = send(preflight).await;
        assert_eq!(reply.header("access-control-allow-origin"), "*", "{path}");
        assert_eq!(reply.header("access-control-allow-headers"), "authorization", "{path}");
    }
}

#[tokio::test]
async fn registration_checks_its_metadata_and_is_rate_limited() {
    let server = Server::start();
    let long = format!("https://a.example/{}", "x".repeat(900));
    for (metadata, error) in [
        (json!({}), "invalid_client_metadata"),
        (json!({ "redirect_uris": REDIRECT_URI }), "invalid_client_metadata"),
        (json!({ "redirect_uris": vec![REDIRECT_URI; 11] }), "invalid_client_metadata"),
        (
            json!({ "redirect_uris": [REDIRECT_URI], "token_endpoint_auth_method": "private_key_jwt" }),
            "invalid_client_metadata",
        ),
        (json!({ "redirect_uris": [] }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": [REDIRECT_URI, "http://a.example/"] }), "invalid_redirect_uri"),
        (json!({ "redirect_uris": [long, long, long] }), "invalid_redirect_uri"),
    ] {
        assert_eq!(server.register_client(metadata).await.oauth_error(), (400, error));
    }
    let metadata = json!({
        "redirect_uris": ["cursor://editor/done"], "client_name": " Edi\u{202e}tor\0", "logo_uri": 7,
        "token_endpoint_auth_method": "none", "grant_types": ["authorization_code", "implicit"],
    });
    let Reply { status, json: client, .. } = server.register_client(metadata.clone()).await;
    assert_eq!(
        (status, &client["client_name"], client.get("client_secret")),
        (201, &json!("Edi tor"), None)
    );
    assert_eq!(client["grant_types"], json!(["authorization_code", "refresh_token"]));

    for _ in 0..200 {
        if server.register_client(metadata.clone()).await.status == 429 {
            return;
        }
    }
    panic!("registration has no rate limit");
}

#[tokio::test]
async fn clients_that_nobody_uses_expire_and_are_capped() {
    let server = Server::start();
    let key = server.register().await;
    let (connected, idle) =
        (OAuthClient::register(&server).await, OAuthClient::register(&server).await);
    let (_, tokens) = connected.connect(&key).await;
    let mut database = server.database().await;
    database
        .execute("DELETE FROM oauth_requests; UPDATE oauth_clients SET used_at = 1")
        .await
        .unwrap();
    let newer = OAuthClient::register(&server).await;
    assert_eq!(idle.refresh(&tokens).await.oauth_error(), (401, "invalid_client"));
    assert_eq!(newer.refresh(&tokens).await.oauth_error(), (400, "invalid_grant"));

    let crowd = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10005)
        INSERT INTO oauth_clients (id, name, redirect_uris, used_at)
        SELECT 'x' || i, '', '', (SELECT MAX(used_at) FROM oauth_clients) - i FROM n";
    database.execute(crowd).await.unwrap();
    let newest = OAuthClient::register(&server).await;
    let count = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM oauth_clients");
    assert_eq!(count.fetch_one(&mut database).await.unwrap(), 10_001);
    newest.connect(&key).await;
    connected.refresh(&tokens).await.ok();
}

#[tokio::test]
async fn the_page_shows_a_valid_request_and_never_redirects_a_faulty_one() {
    let server = Server::start();
    let client = OAuthClient::register(&server).await;
    let page = async |changes: Pairs<'_>| {
        server.get(&format!("/oauth/authorize?{}", client.query(changes))).await
    };
    let shown = page(&[]).await;
    assert_eq!((shown.status, shown.header("cache-control")), (200, "no-store"));
    assert!(shown.header("content-security-policy").ends_with("frame-ancestors 'none'"));
    assert!(shown.text().contains("<b>chat.example</b>") && !shown.text().contains("<b>Chat"));
    let spanish = server.get(&format!("/es/oauth/authorize?{}", client.query(&[]))).await.text();
    assert!(spanish.contains("Dice llamarse") && !(spanish + &shown.text()).contains('⟦'));

    let resource = format!("{}/mcp/", server.process.url.to_uppercase());
    for valid in [
        ("redirect_uri", "http://127.0.0.1:5000/done"),
        ("resource", &resource),
        ("scope", "other"),
        ("state", ""),
    ] {
        assert_eq!(page(&[valid]).await.status, 200, "{valid:?}");
    }
    let code = server.consent_code(&server.register().await).await;
    for (change, reported) in [
        (("client_id", "abc"), None),
        (("client_id", "https://chat.example/client.json\0"), None),
        (("redirect_uri", "https://chat.example/done"), None),
        (("redirect_uri", ""), None),
        (("padding", &"x".repeat(9000)), None),
        (("response_type", "token"), Some("unsupported_response_type")),
        (("code_challenge", ""), Some("invalid_request")),
        (("code_challenge", "short"), Some("invalid_request")),
        (("code_challenge_method", "plain"), Some("invalid_request")),
        (("code_challenge_method", ""), Some("invalid_request")),
        (("state", "\0"), Some("invalid_request")),
        (("state", &"x".repeat(2049)), Some("invalid_request")),
        (("resource", "https://other.example/mcp"), Some("invalid_target")),
    ] {
        let refused = page(&[change]).await;
        let html = refused.text();
        let link = html.split('"').find(|part| part.starts_with("https://chat.example/"));
        let error = link.map(|link| query_of(&link.replace("&#38;", "&"))["error"].clone());
        assert_eq!((refused.status, error.as_deref()), (400, reported), "{}", change.0);
        assert!(!html.contains('⟦'));
        assert_eq!(client.submit(&code, &[change]).await.error(), (400, "bad_request"));
    }
    client.submit(&format!(" {} ", code.to_lowercase()), &[]).await.ok();
}

#[tokio::test]
async fn a_code_works_once_for_its_own_purpose_and_guesses_are_limited() {
    let server = Server::start();
    let (client, key) = (OAuthClient::register(&server).await, server.register().await);
    let replaced = server.consent_code(&key).await;
    let pairing = text(&server.generate(&key).await["code"]);
    let code = server.consent_code(&key).await;
    assert_eq!(client.submit(&replaced, &[]).await.error(), (410, "pair_token_expired"));
    assert_eq!(client.submit(&pairing, &[]).await.error(), (409, "wrong_kind_of_code"));
    assert_eq!(server.exchange(&code).await.error(), (409, "wrong_kind_of_code"));
    let joined = server
        .call("POST /api/tenant/join", &server.register().await, json!({ "code": code }))
        .await;
    assert_eq!(joined.error(), (409, "wrong_kind_of_code"));
    server.exchange(&pairing).await.ok();
    server.generate(&key).await;
    client.submit(&code, &[]).await.ok();
    assert_eq!(client.submit(&code, &[]).await.error(), (410, "pair_token_already_used"));

    for _ in 0..15 {
        assert_eq!(client.submit("BBBB-BBBB", &[]).await.status, 404);
    }
    let right = server.consent_code(&key).await;
    assert_eq!(client.submit(&right, &[]).await.error(), (429, "pair_rate_limited"));
}

#[tokio::test]
async fn only_the_owner_answers_a_request_and_only_once() {
    let server = Server::start();
    let client = OAuthClient::register(&server).await;
    let (key, other) = (server.register().await, server.register().await);
    let answer = async |id: &str, verb: &str, key: &str| {
        let route = format!("POST /api/oauth/requests/{id}/{verb}");
        server.call(&route, key, json!({ "name": "Helper", "ttlSeconds": 60 })).await.status
    };
    let grants =
        async || server.call("GET /api/grants", &key, json!({})).await.ok()["grants"].take();

    let Consent { id, ticket } = client.ask(&key).await;
    let shown = server.pending_consent(&key).await;
    assert_eq!(
        [&shown["clientName"], &shown["redirectHost"], &shown["isLocal"]],
        [&json!("<b>Chat</b>"), &json!("chat.example"), &json!(false)]
    );
    assert!(server.pending_consent(&other).await.is_null());
    assert_eq!([answer(&id, "allow", &other).await, answer(&id, "deny", &other).await], [404; 2]);
    assert_eq!(server.consent_outcome(&ticket).await.ok(), json!({ "status": "pending" }));
    assert_eq!(server.consent_outcome(&id).await.status, 404);
    assert_eq!([answer(&id, "deny", &key).await, answer(&id, "allow", &key).await], [200, 404]);
    let denied = query_of(&text(&server.consent_outcome(&ticket).await.ok()["redirect"]));
    assert_eq!(
        ["error", "state", "iss", "kept"].map(|name| &*denied[name]),
        ["access_denied", "a b&é", &server.process.url, "1"]
    );

    for route in ["DELETE /api/oauth/code", "POST /api/oauth/code", "DELETE /api/grants"] {
        let Consent { id, ticket } = client.ask(&key).await;
        server.call(route, &key, json!({})).await.ok();
        assert_eq!(server.consent_outcome(&ticket).await.ok()["status"], "denied", "{route}");
        assert_eq!(answer(&id, "allow", &key).await, 404);
    }
    let Consent { id, ticket } = client.ask(&key).await;
    server.database().await.execute("UPDATE oauth_requests SET expires_at = 1").await.unwrap();
    assert_eq!(
        [server.consent_outcome(&ticket).await.status, answer(&id, "allow", &key).await],
        [404; 2]
    );
    assert_eq!(grants().await, json!([]));

    let Consent { id, .. } = client.ask(&key).await;
    let (first, second) = tokio::join!(answer(&id, "allow", &key), answer(&id, "allow", &key));
    assert_eq!(
        [first.min(second), first.max(second), answer(&id, "deny", &key).await],
        [200, 404, 404]
    );
    let grant = grants().await[0].take();
    assert_eq!([&grant["id"], &grant["name"], &grant["scope"]], [&*id, "Helper", "agent"]);
}
