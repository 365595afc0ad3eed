//! Authentication: turns a device key or a grant token into an identity.

pub mod authorization_request;
mod grant_token;
mod guesses;
pub mod pairing;

use self::grant_token::GrantTokens;
use crate::domain::{Browser, Grant, Identity, Scope, Secret, Timestamp};
use crate::error::{ApiError, ApiResult};
use crate::store::Store;

/// The result of checking a device key or a grant token.
pub enum Credential {
    Valid(Identity),
    /// An agent's grant. It is apart from `Valid`, so that only a route that asks for one takes it.
    Agent(Browser, Grant),
    /// A help link's grant. It is apart from `Valid` for the same reason.
    Help(Identity),
    Expired,
    Suspended,
    /// Never issued, revoked, or rotated away.
    Unknown,
}

pub struct Auth {
    store: Store,
    pub tokens: GrantTokens,
}

impl Auth {
    pub fn new(store: Store, signing_key: &str) -> anyhow::Result<Self> {
        Ok(Self { store, tokens: GrantTokens::new(signing_key)? })
    }

    /// Looks up a device key or a grant token.
    pub async fn check(&self, text: &str) -> sqlx::Result<Credential> {
        let now = Timestamp::now();
        let identity = if let Some(key) = Secret::parse(text) {
            let browser = self.store.browser_by_key(&key.digest()).await?;
            browser.map(|browser| Identity { browser, grant: None })
        } else if let Some(claims) = self.tokens.verify(text) {
            // The row may have been swept by now, and the holder should still learn why.
            if claims.is_expired(now) {
                return Ok(Credential::Expired);
            }
            let grant = self.store.grant(&claims.browser, &claims.grant).await?;
            let browser = self.store.browser(&claims.browser).await?;
            browser.zip(grant).map(|(browser, grant)| Identity { browser, grant: Some(grant) })
        } else {
            None
        };
        Ok(match identity {
            Some(identity) if identity.expires_at().is_some_and(|at| at <= now) => {
                Credential::Expired
            }
            Some(identity) if identity.browser.suspended_at.is_some() => Credential::Suspended,
            Some(Identity { browser, grant: Some(grant) }) if grant.scope == Scope::Agent => {
                Credential::Agent(browser, grant)
            }
            Some(identity) if identity.scope() == Scope::Help => Credential::Help(identity),
            Some(identity) => Credential::Valid(identity),
            None => Credential::Unknown,
        })
    }
}

impl Credential {
    /// Like [`Self::require`], but also takes a help link.
    pub fn require_or_help(self) -> ApiResult<Identity> {
        match self {
            Self::Help(identity) => Ok(identity),
            other => other.require(),
        }
    }

    /// Returns the identity of a browser or a viewer, or the error that says why not.
    pub fn require(self) -> ApiResult<Identity> {
        match self {
            Self::Valid(identity) => Ok(identity),
            Self::Agent(..) => {
                Err(ApiError::Forbidden("tools_only", "Agent access works on /mcp only."))
            }
            Self::Help(_) => {
                Err(ApiError::Forbidden("help_only", "A help link works on its own page only."))
            }
            Self::Suspended => Err(ApiError::Suspended),
            Self::Expired | Self::Unknown => Err(ApiError::Unauthorized),
        }
    }
}
