//! A capability pack: signed recipes for one origin. The server checks its shape, and each
//! extension checks the signatures.

use anyhow::ensure;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;

use super::text::normalize_line;

const MAX_RECIPES: usize = 2000;
const MAX_NAME_LENGTH: usize = 100;
const MAX_DESCRIPTION_LENGTH: usize = 500;
const MAX_ORIGIN_LENGTH: usize = 300;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pack {
    /// Always 1.
    pub schema_version: u32,
    pub origin: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// An Ed25519 key, in base64.
    pub public_key: String,
    /// Signed envelopes.
    #[schema(value_type = Vec<Value>)]
    pub recipes: Vec<UnreadObject>,
}

/// A JSON object whose fields are skipped.
#[derive(Deserialize)]
pub struct UnreadObject {}

impl Pack {
    /// Parses and checks a pack. The error says what is wrong with it.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut json = serde_json::Deserializer::from_str(text);
        let pack: Self = serde_path_to_error::deserialize(&mut json)?;
        json.end()?;
        ensure!(pack.schema_version == 1, "schemaVersion must be 1");
        let url = Url::parse(&pack.origin).ok().filter(|url| url.scheme().starts_with("http"));
        let is_origin = pack.origin.len() <= MAX_ORIGIN_LENGTH
            && url.is_some_and(|url| url.origin().ascii_serialization() == pack.origin);
        ensure!(is_origin, "origin must be a scheme and a host, such as https://example.com");
        let is_key = BASE64_STANDARD.decode(&pack.public_key).is_ok_and(|key| key.len() == 32);
        ensure!(is_key, "publicKey must be 32 bytes in base64");
        let has_recipes = (1..=MAX_RECIPES).contains(&pack.recipes.len());
        ensure!(has_recipes, "recipes must hold 1 to {MAX_RECIPES} recipes");
        let name = normalize_line(&pack.name, MAX_NAME_LENGTH);
        let description = normalize_line(&pack.description, MAX_DESCRIPTION_LENGTH);
        Ok(Self { name, description, ..pack })
    }
}
