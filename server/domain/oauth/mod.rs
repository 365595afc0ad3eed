//! OAuth's parameters and errors, and the rules for a client and its authorization request.

mod redirect_uri;

use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Serialize;
use sha2::{Digest as _, Sha256};
use url::Url;
use utoipa::ToSchema;

pub use self::redirect_uri::RedirectUri;
use super::secret::Digest;

/// The one OAuth scope. The owner chooses the sites, so the scope that a client asks for is ignored.
pub const OAUTH_SCOPE: &str = "agent";
pub const AUTHORIZATION_CODE_LIFETIME: Duration = Duration::from_secs(60);
const MAX_PARAMETER_BYTES: usize = 8 << 10;
const MAX_STATE_BYTES: usize = 2 << 10;

/// An error in the form of RFC 6749.
#[derive(Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{error_description}")]
pub struct OAuthError {
    pub error: &'static str,
    pub error_description: String,
}

impl OAuthError {
    pub fn new(error: &'static str, description: impl Into<String>) -> Self {
        Self { error, error_description: description.into() }
    }

    pub fn invalid_request(description: impl Into<String>) -> Self {
        Self::new("invalid_request", description)
    }

    pub fn invalid_grant(description: &str) -> Self {
        Self::new("invalid_grant", description)
    }

    pub fn access_denied() -> Self {
        Self::new("access_denied", "The browser's owner did not allow access.")
    }
}

/// The parameters in a query or a form. One with an empty value counts as absent.
pub struct OAuthParams(HashMap<String, String>);

impl OAuthParams {
    pub fn parse(encoded: &[u8]) -> Result<Self, OAuthError> {
        if encoded.len() > MAX_PARAMETER_BYTES {
            let limit = MAX_PARAMETER_BYTES >> 10;
            return Err(OAuthError::invalid_request(format!("The parameters exceed {limit} KiB.")));
        }
        let mut params = HashMap::new();
        let pairs = url::form_urlencoded::parse(encoded.trim_ascii());
        for (name, value) in pairs.filter(|(_, value)| !value.is_empty()) {
            let earlier = params.insert(name.into_owned(), value.to_string());
            if earlier.is_some_and(|earlier| earlier != value) {
                return Err(OAuthError::invalid_request("A parameter has two values."));
            }
        }
        Ok(Self(params))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn require(&self, name: &str) -> Result<&str, OAuthError> {
        let missing = || format!("The form-encoded parameter {name} is missing.");
        self.get(name).ok_or_else(|| OAuthError::invalid_request(missing()))
    }

    /// Checks that `resource`, if it is given, is the issuer or its `/mcp`, with any query.
    pub fn check_resource(&self, issuer: &str) -> Result<(), OAuthError> {
        let is_ours = |url: Url| {
            url.origin().ascii_serialization() == issuer
                && matches!(url.path().trim_end_matches('/'), "" | "/mcp")
                && url.fragment().is_none()
        };
        match self.get("resource").is_none_or(|text| Url::parse(text).is_ok_and(is_ours)) {
            true => Ok(()),
            false => {
                Err(OAuthError::new("invalid_target", format!("resource must be {issuer}/mcp.")))
            }
        }
    }
}

#[derive(sqlx::FromRow)]
pub struct OAuthClient {
    pub id: String,
    /// What the client calls itself. It may be empty.
    pub name: String,
    /// One on each line.
    pub redirect_uris: String,
    /// `None` for a public client.
    pub secret_hash: Option<Digest>,
}

impl OAuthClient {
    /// Returns the requested redirect URI if it is registered, or with `None` the only one.
    pub fn redirect_uri(&self, requested: Option<&str>) -> Option<RedirectUri> {
        // The lines of several URIs do not parse as one.
        let requested = RedirectUri::parse(requested.unwrap_or(&self.redirect_uris))?;
        let mut registered = self.redirect_uris.lines().filter_map(RedirectUri::parse);
        registered.any(|one| one.allows(&requested)).then_some(requested)
    }
}

/// Where the answer to an authorization request goes.
pub struct Callback {
    pub uri: RedirectUri,
    pub state: Option<String>,
}

impl Callback {
    pub fn with_code(&self, issuer: &str, code: &str) -> String {
        self.with(issuer, &[("code", code)])
    }

    pub fn with_error(&self, issuer: &str, error: &OAuthError) -> String {
        self.with(
            issuer,
            &[("error", error.error), ("error_description", &error.error_description)],
        )
    }

    fn with(&self, issuer: &str, answer: &[(&str, &str)]) -> String {
        let mut url = self.uri.url().clone();
        let state = self.state.as_deref().map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs(answer).extend_pairs(state).append_pair("iss", issuer);
        url.into()
    }
}

/// Checks an authorization request apart from its client and redirect URI. Returns its PKCE challenge.
pub fn check_authorization(params: &OAuthParams, issuer: &str) -> Result<String, OAuthError> {
    if params.require("response_type")? != "code" {
        return Err(OAuthError::new("unsupported_response_type", "response_type must be code."));
    }
    let challenge = params.require("code_challenge")?;
    let is_digest = URL_SAFE_NO_PAD.decode(challenge).is_ok_and(|bytes| bytes.len() == 32);
    if params.get("code_challenge_method") != Some("S256") || !is_digest {
        return Err(OAuthError::invalid_request(
            "code_challenge_method must be S256, and code_challenge a SHA-256 in unpadded base64url.",
        ));
    }
    let state = params.get("state").unwrap_or_default();
    if state.len() > MAX_STATE_BYTES || state.contains(char::is_control) {
        return Err(OAuthError::invalid_request(format!(
            "state must be at most {MAX_STATE_BYTES} bytes, with no control characters."
        )));
    }
    params.check_resource(issuer)?;
    Ok(challenge.to_owned())
}

/// Whether a PKCE verifier has the length that RFC 7636 asks for, and gives the challenge.
pub fn verifies_challenge(verifier: &str, challenge: &str) -> bool {
    (43..=128).contains(&verifier.len())
        && URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) == challenge
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn any_state_comes_back_whole_and_adds_no_parameter(state in "(\\PC|[&=#%+ ]|&code=){1,40}") {
            let uri = RedirectUri::parse("https://a.example/done?kept=1").unwrap();
            let callback = Callback { uri, state: Some(state.clone()) };
            let url = Url::parse(&callback.with_code("https://fsb.example", "c")).unwrap();
            let params = OAuthParams::parse(url.query().unwrap().as_bytes()).unwrap();
            prop_assert_eq!(params.0.len(), 4);
            prop_assert_eq!(
                ["kept", "code", "state", "iss"].map(|name| params.get(name).unwrap()),
                ["1", "c", &state, "https://fsb.example"]
            );
        }
    }
}
