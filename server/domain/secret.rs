//! Random secrets, and the digests that are stored in their place.

use serde::Serialize;
use sha2::{Digest as _, Sha256};

const SECRET_BYTES: usize = 32;

/// A device key or pairing token: 64 lowercase hex digits. It has no `Debug`, to stay out of logs.
#[derive(Serialize, utoipa::ToSchema)]
#[schema(description = "64 hex digits.")]
pub struct Secret(String);

impl Secret {
    pub fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; SECRET_BYTES]>()))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_valid =
            text.len() == SECRET_BYTES * 2 && text.bytes().all(|b| b.is_ascii_hexdigit());
        is_valid.then(|| Self(text.to_ascii_lowercase()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

/// The SHA-256 of a secret. The store takes only this type, so it cannot be given a secret.
#[derive(Clone, PartialEq, sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Digest(String);

impl Digest {
    pub fn of(secret: &str) -> Self {
        Self(hex::encode(Sha256::digest(secret)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
