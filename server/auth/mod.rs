//! Who is calling: turns a device key or a grant token into an identity.

mod grant_token;
pub mod routes;
mod secret;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

pub use self::grant_token::GrantTokens;
pub use self::secret::{Digest, Secret};
use crate::app::{App, Services};
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::header;
use crate::model::{Browser, Grant, Scope, TenantId};

pub const KEY_HEADER: &str = "x-fsb-hash-key";
pub const SESSION_HEADER: &str = "x-fsb-session-token";

/// The holder of a browser's device key, or of one of its grants.
#[derive(Clone)]
pub struct Identity {
    pub browser: Browser,
    /// `None` for the device key.
    pub grant: Option<Grant>,
}

impl Identity {
    pub fn expires_at(&self) -> Option<Timestamp> {
        match &self.grant {
            Some(grant) => Some(self.browser.cap(grant.expires_at)),
            None => self.browser.expires_at,
        }
    }
}

pub enum Credential {
    Valid(Identity),
    /// Kept apart from `Valid`, so that only a route that asks for an agent takes one.
    Agent(Browser, Grant),
    Expired,
    Suspended,
    /// Never issued, revoked, or rotated away.
    Unknown,
}

impl Credential {
    pub async fn check(app: &Services, text: &str) -> sqlx::Result<Self> {
        let now = Timestamp::now();
        let identity = if let Some(key) = Secret::parse(text) {
            let browser = app.store.browser_by_key(&key.digest()).await?;
            browser.map(|browser| Identity { browser, grant: None })
        } else if let Some(claims) = app.tokens.verify(text) {
            // The row may have been swept by now, and the holder should still learn why.
            if claims.expired(now) {
                return Ok(Self::Expired);
            }
            let grant = app.store.grant(&claims.browser, &claims.grant).await?;
            let browser = app.store.browser(&claims.browser).await?;
            browser.zip(grant).map(|(browser, grant)| Identity { browser, grant: Some(grant) })
        } else {
            None
        };
        Ok(match identity {
            Some(identity) if identity.expires_at().is_some_and(|at| at <= now) => Self::Expired,
            Some(identity) if identity.browser.is_suspended => Self::Suspended,
            Some(Identity { browser, grant: Some(grant) }) if grant.scope == Scope::Agent => {
                Self::Agent(browser, grant)
            }
            Some(identity) => Self::Valid(identity),
            None => Self::Unknown,
        })
    }

    pub fn require(self) -> ApiResult<Identity> {
        match self {
            Self::Valid(identity) => Ok(identity),
            Self::Agent(..) => {
                Err(ApiError::Forbidden("tools_only", "Agent access works on /mcp only."))
            }
            Self::Suspended => Err(ApiError::Suspended),
            Self::Expired | Self::Unknown => Err(ApiError::Unauthorized),
        }
    }
}

/// Proof that the request carries a device key. Only the extractor can make one.
pub struct Owner {
    browser: Browser,
    key: Digest,
}

impl Owner {
    pub fn browser(&self) -> &Browser {
        &self.browser
    }
}

impl FromRequestParts<App> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let text = header(&parts.headers, KEY_HEADER).ok_or(ApiError::Unauthorized)?;
        let Identity { browser, .. } = Credential::check(app, text).await?.require()?;
        let key = Secret::parse(text).ok_or(ApiError::OwnerOnly)?;
        Ok(Self { browser, key: key.digest() })
    }
}

/// An owner whose tenant is here to stay. A demo may neither publish nor store.
pub struct Tenant(Owner);

impl Tenant {
    pub fn id(&self) -> &TenantId {
        &self.browser().tenant
    }

    pub fn browser(&self) -> &Browser {
        self.0.browser()
    }
}

impl FromRequestParts<App> for Tenant {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let owner = Owner::from_request_parts(parts, app).await?;
        let refusal = ApiError::Forbidden("demo", "A demo browser cannot do this.");
        owner.browser.expires_at.is_none().then_some(Self(owner)).ok_or(refusal)
    }
}

/// Proof that the request may read a tenant's synced data: its device key, or a grant so allowed.
pub struct Reader(Identity);

impl Reader {
    pub fn browser(&self) -> &Browser {
        &self.0.browser
    }

    pub fn may_delete(&self) -> bool {
        self.0.grant.as_ref().is_none_or(|grant| grant.scope == Scope::Control)
    }
}

impl FromRequestParts<App> for Reader {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let text = header(&parts.headers, KEY_HEADER).or(header(&parts.headers, SESSION_HEADER));
        let identity =
            Credential::check(app, text.ok_or(ApiError::Unauthorized)?).await?.require()?;
        let refusal = ApiError::Forbidden(
            "data_not_shared",
            "The owner has not let this device read synced data.",
        );
        identity
            .grant
            .as_ref()
            .is_none_or(|grant| grant.reads_data)
            .then_some(Self(identity))
            .ok_or(refusal)
    }
}
