//! The JWTs that viewers and agents hold. Each only names a grant's row, which decides what it may do.

use anyhow::Context;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::domain::{BrowserId, Grant, GrantId, Scope, Timestamp};

#[derive(Serialize, Deserialize)]
pub struct Claims {
    #[serde(rename = "jti")]
    pub grant: GrantId,
    #[serde(rename = "sub")]
    pub browser: BrowserId,
    /// Epoch seconds, rounded up.
    exp: i64,
    /// Set on a help link. A server that predates that scope refuses a token with an audience, and
    /// would otherwise read the grant as `view`.
    #[serde(skip_serializing_if = "Option::is_none")]
    aud: Option<Scope>,
}

impl Claims {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.exp.saturating_mul(1000) <= now.0
    }
}

/// An OAuth refresh token. Its fields differ from those of [`Claims`], so neither passes for the other.
#[derive(Serialize, Deserialize)]
pub struct RefreshClaims {
    pub grant: GrantId,
    pub browser: BrowserId,
    /// Its number among the grant's refresh tokens.
    pub serial: i64,
    exp: i64,
}

fn expiry_seconds(grant: &Grant) -> i64 {
    (grant.expires_at.0 + 999) / 1000
}

pub struct GrantTokens {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

impl GrantTokens {
    pub fn new(key: &str) -> anyhow::Result<Self> {
        let mut validation = Validation::new(Algorithm::HS256);
        // Callers tell an expired token from a forged one, so they check the time.
        validation.validate_exp = false;
        validation.validate_aud = false;
        Ok(Self {
            encoding: EncodingKey::from_secret(key.as_bytes())?,
            decoding: DecodingKey::from_secret(key.as_bytes())?,
            validation,
        })
    }

    pub fn sign(&self, browser: &BrowserId, grant: &Grant) -> anyhow::Result<String> {
        let exp = expiry_seconds(grant);
        let aud = (grant.scope == Scope::Help).then_some(Scope::Help);
        let claims = Claims { grant: grant.id.clone(), browser: browser.clone(), exp, aud };
        self.encode(&claims)
    }

    pub fn sign_refresh(
        &self,
        browser: &BrowserId,
        grant: &Grant,
        serial: i64,
    ) -> anyhow::Result<String> {
        let exp = expiry_seconds(grant);
        self.encode(&RefreshClaims {
            grant: grant.id.clone(),
            browser: browser.clone(),
            serial,
            exp,
        })
    }

    /// Returns the token's claims if this server signed it, whether or not it has expired.
    pub fn verify(&self, token: &str) -> Option<Claims> {
        self.decode(token)
    }

    /// Like [`Self::verify`], for a refresh token.
    pub fn verify_refresh(&self, token: &str) -> Option<RefreshClaims> {
        self.decode(token)
    }

    fn encode(&self, claims: &impl Serialize) -> anyhow::Result<String> {
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &self.encoding)
            .context("cannot sign a grant")
    }

    fn decode<T: DeserializeOwned>(&self, token: &str) -> Option<T> {
        let verified = jsonwebtoken::decode(token.trim(), &self.decoding, &self.validation);
        verified.ok().map(|token| token.claims)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_server_that_knows_help_links_takes_their_tokens() {
        let current = GrantTokens::new(&"k".repeat(64)).unwrap();
        let mut older = GrantTokens::new(&"k".repeat(64)).unwrap();
        older.validation.validate_aud = true;
        for scope in [Scope::View, Scope::Help] {
            let now = Timestamp::now();
            let grant = Grant {
                id: GrantId::random(),
                name: String::new(),
                scope,
                created_at: now,
                last_seen_at: None,
                expires_at: now,
                reads_data: false,
            };
            let token = current.sign(&BrowserId::random(), &grant).unwrap();
            assert!(current.verify(&token).is_some());
            assert_eq!(older.verify(&token).is_some(), scope == Scope::View);
        }
    }
}
