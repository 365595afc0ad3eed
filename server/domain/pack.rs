//! A capability pack: signed recipes for one origin. The server checks its shape, and each
//! extension checks the signatures.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;
use utoipa::ToSchema;

use super::text::tidy_line;

const MOST_RECIPES: usize = 2000;
const LONGEST_NAME: usize = 100;
const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_ORIGIN: usize = 300;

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
    pub recipes: Vec<Map<String, Value>>,
}

impl Pack {
    pub fn read(text: &str) -> Result<Self, String> {
        let pack: Self =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
                .map_err(|error| error.to_string())?;
        serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| error.to_string())?;
        let origin = Url::parse(&pack.origin).ok().filter(|url| url.scheme().starts_with("http"));
        let problem = if pack.schema_version != 1 {
            "schemaVersion must be 1".to_owned()
        } else if pack.origin.len() > LONGEST_ORIGIN
            || origin.is_none_or(|url| url.origin().ascii_serialization() != pack.origin)
        {
            "origin must be a scheme and a host, such as https://example.com".to_owned()
        } else if !BASE64_STANDARD.decode(&pack.public_key).is_ok_and(|key| key.len() == 32) {
            "publicKey must be 32 bytes in base64".to_owned()
        } else if !(1..=MOST_RECIPES).contains(&pack.recipes.len()) {
            format!("recipes must hold 1 to {MOST_RECIPES} recipes")
        } else {
            let (name, description) = (
                tidy_line(&pack.name, LONGEST_NAME),
                tidy_line(&pack.description, LONGEST_DESCRIPTION),
            );
            return Ok(Self { name, description, ..pack });
        };
        Err(problem)
    }
}
