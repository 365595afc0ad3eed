//! The JWT that a viewer holds. It only names a grant's row, which decides what it may do.

use anyhow::Context;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use crate::domain::{BrowserId, Grant, GrantId, Timestamp};

#[derive(Serialize, Deserialize)]
pub struct Claims {
    #[serde(rename = "jti")]
    pub grant: GrantId,
    #[serde(rename = "sub")]
    pub browser: BrowserId,
    /// Epoch seconds, rounded up.
    exp: i64,
}

impl Claims {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.exp.saturating_mul(1000) <= now.0
    }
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
        Ok(Self {
            encoding: EncodingKey::from_secret(key.as_bytes())?,
            decoding: DecodingKey::from_secret(key.as_bytes())?,
            validation,
        })
    }

    pub fn sign(&self, browser: &BrowserId, grant: &Grant) -> anyhow::Result<String> {
        let exp = (grant.expires_at.0 + 999) / 1000;
        let claims = Claims { grant: grant.id.clone(), browser: browser.clone(), exp };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.encoding)
            .context("cannot sign a grant")
    }

    /// Returns the token's claims if this server signed it, whether or not it has expired.
    pub fn verify(&self, token: &str) -> Option<Claims> {
        let verified = jsonwebtoken::decode(token.trim(), &self.decoding, &self.validation);
        verified.ok().map(|token| token.claims)
    }
}
