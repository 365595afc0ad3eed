//! A scripted OAuth client, with the authorization page's and the extension's part in its consent.

use std::collections::HashMap;

use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::{Reply, Server, send, text};

pub const REDIRECT_URI: &str = "https://chat.example/done?kept=1";
/// The example in RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

/// Encodes `defaults`, with `changes` in place of those of the same name.
fn encode(defaults: Pairs, changes: Pairs) -> String {
    let pairs: HashMap<_, _> = defaults.iter().chain(changes).copied().collect();
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

pub fn query_of(url: &str) -> HashMap<String, String> {
    Url::parse(url).unwrap().query_pairs().into_owned().collect()
}

impl Reply {
    pub fn oauth_error(&self) -> (u16, &str) {
        (self.status, self.json["error"].as_str().unwrap_or_default())
    }
}

impl Server {
    pub async fn register_client(&self, metadata: Value) -> Reply {
        send(self.request("POST /oauth/register").json(&metadata)).await
    }

    pub async fn consent_code(&self, key: &str) -> String {
        text(&self.call("POST /api/oauth/code", key, json!({})).await.ok()["code"])
    }

    pub async fn pending_consent(&self, key: &str) -> Value {
        self.call("GET /api/oauth/pending", key, json!({})).await.ok()["request"].take()
    }

    pub async fn consent_outcome(&self, ticket: &str) -> Reply {
        self.call("POST /api/oauth/outcome", "", json!({ "ticket": ticket })).await
    }

    /// The status with which `/mcp` answers a token.
    pub async fn mcp_status(&self, token: &Value) -> u16 {
        let request = self.request("POST /mcp").bearer_auth(text(token));
        let request = request.header("accept", "application/json, text/event-stream");
        send(request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }))).await.status
    }
}

/// A request that waits for its owner.
pub struct Consent {
    pub id: String,
    pub ticket: String,
}

#[derive(Clone)]
pub struct OAuthClient<'a> {
    pub server: &'a Server,
    pub id: String,
}

impl<'a> OAuthClient<'a> {
    /// Registers a public client.
    pub async fn register(server: &'a Server) -> Self {
        let metadata = json!({
            "client_name": "<b>Chat</b>", "redirect_uris": [REDIRECT_URI, "http://127.0.0.1/done"],
            "token_endpoint_auth_method": "none",
        });
        Self { server, id: text(&server.register_client(metadata).await.json["client_id"]) }
    }

    /// The query of an authorization request.
    pub fn query(&self, changes: Pairs) -> String {
        let defaults = [
            ("client_id", &*self.id),
            ("response_type", "code"),
            ("redirect_uri", REDIRECT_URI),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "a b&é"),
        ];
        encode(&defaults, changes)
    }

    pub async fn submit(&self, code: &str, changes: Pairs<'_>) -> Reply {
        let body = json!({ "code": code, "query": self.query(changes) });
        self.server.call("POST /api/oauth/requests", "", body).await
    }

    /// Puts a request before the browser with this key.
    pub async fn ask(&self, key: &str) -> Consent {
        let submitted = self.submit(&self.server.consent_code(key).await, &[]).await.ok();
        let id = text(&self.server.pending_consent(key).await["id"]);
        Consent { id, ticket: text(&submitted["ticket"]) }
    }

    /// Has a request allowed for a day, and returns its grant's id and its authorization code.
    pub async fn authorize(&self, key: &str) -> (String, String) {
        let Consent { id, ticket } = self.ask(key).await;
        let route = format!("POST /api/oauth/requests/{id}/allow");
        self.server.call(&route, key, json!({ "ttlSeconds": 86_400 })).await.ok();
        let redirect = text(&self.server.consent_outcome(&ticket).await.ok()["redirect"]);
        (id, query_of(&redirect).remove("code").unwrap())
    }

    /// Goes through the whole flow, and returns the grant's id and the tokens.
    pub async fn connect(&self, key: &str) -> (String, Value) {
        let (id, code) = self.authorize(key).await;
        (id, self.exchange(&code, &[]).await.ok())
    }

    pub fn form(&self, path: &str, pairs: Pairs) -> reqwest::RequestBuilder {
        let request = self.server.request(&format!("POST {path}"));
        let body = encode(&[("client_id", &self.id)], pairs);
        request.header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    pub async fn exchange(&self, code: &str, changes: Pairs<'_>) -> Reply {
        let pairs = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", REDIRECT_URI),
        ];
        send(self.form("/oauth/token", &[&pairs, changes].concat())).await
    }

    pub async fn refresh(&self, tokens: &Value) -> Reply {
        let token = text(&tokens["refresh_token"]);
        send(
            self.form(
                "/oauth/token",
                &[("grant_type", "refresh_token"), ("refresh_token", &token)],
            ),
        )
        .await
    }
}
