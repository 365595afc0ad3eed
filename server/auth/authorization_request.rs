//! Checks the request with which an OAuth client sends its user to the authorization page.

use crate::domain::oauth::{Callback, OAuthClient, OAuthError, OAuthParams, check_authorization};
use crate::error::ApiError;
use crate::store::Store;

/// A valid request of a registered client.
pub struct AuthorizationRequest {
    pub client: OAuthClient,
    pub callback: Callback,
    /// The PKCE challenge.
    pub challenge: String,
}

pub enum AuthorizationError {
    UnknownClient,
    UnknownRedirectUri,
    /// A fault that may be reported to the client, since its redirect URI is a registered one.
    Invalid(Box<Callback>, OAuthError),
    Other(ApiError),
}

impl From<AuthorizationError> for ApiError {
    fn from(error: AuthorizationError) -> Self {
        let message = match error {
            AuthorizationError::UnknownClient => "client_id is not registered.",
            AuthorizationError::UnknownRedirectUri => "redirect_uri is not registered.",
            AuthorizationError::Invalid(_, error) => return Self::BadRequest(error.to_string()),
            AuthorizationError::Other(error) => return error,
        };
        Self::BadRequest(message.to_owned())
    }
}

impl AuthorizationRequest {
    /// Reads the page's query, with or without its question mark. It stores nothing.
    pub async fn parse(
        store: &Store,
        issuer: &str,
        query: &str,
    ) -> Result<Self, AuthorizationError> {
        let params = OAuthParams::parse(query.trim_start_matches('?').as_bytes())
            .map_err(|error| AuthorizationError::Other(ApiError::BadRequest(error.to_string())))?;
        let client = match params.get("client_id") {
            Some(id) => store.oauth_client(id).await,
            None => Ok(None),
        };
        let client = client.map_err(|error| AuthorizationError::Other(error.into()))?;
        let client = client.ok_or(AuthorizationError::UnknownClient)?;
        let uri = client.redirect_uri(params.get("redirect_uri"));
        let uri = uri.ok_or(AuthorizationError::UnknownRedirectUri)?;
        let callback = Callback { uri, state: params.get("state").map(str::to_owned) };
        match check_authorization(&params, issuer) {
            Ok(challenge) => Ok(Self { client, callback, challenge }),
            Err(error) => Err(AuthorizationError::Invalid(Box::new(callback), error)),
        }
    }
}
