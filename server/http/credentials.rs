//! Extractors that prove who is calling. A handler that takes one cannot forget the check.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::extract::header;
use crate::domain::{Browser, Digest, Identity, Scope, Secret, TenantId};
use crate::error::{ApiError, ApiResult};
use crate::memory::RequestMemory;
use crate::state::App;

pub const KEY_HEADER: &str = "x-fsb-hash-key";
pub const SESSION_HEADER: &str = "x-fsb-session-token";

/// Proof that the request carries a device key. Only the extractor can make one.
pub struct Owner {
    browser: Browser,
    key: Digest,
}

impl Owner {
    pub fn browser(&self) -> &Browser {
        &self.browser
    }

    pub fn key(&self) -> &Digest {
        &self.key
    }
}

impl FromRequestParts<App> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let text = header(&parts.headers, KEY_HEADER).ok_or(ApiError::Unauthorized)?;
        let Identity { browser, .. } = app.auth.check(text).await?.require()?;
        let key = Secret::parse(text).ok_or(ApiError::OwnerOnly)?;
        RequestMemory::from_request_parts(parts, app).await?.set_tenant(&browser.tenant);
        Ok(Self { browser, key: key.digest() })
    }
}

/// Proof that the request carries the device key of a real tenant. A demo may not publish or store.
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
pub struct SyncReader(Identity);

impl SyncReader {
    pub fn browser(&self) -> &Browser {
        &self.0.browser
    }

    pub fn is_owner(&self) -> bool {
        self.0.grant.is_none()
    }

    pub fn may_delete(&self) -> bool {
        self.0.grant.as_ref().is_none_or(|grant| grant.scope == Scope::Control)
    }
}

impl FromRequestParts<App> for SyncReader {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        let text = header(&parts.headers, KEY_HEADER).or(header(&parts.headers, SESSION_HEADER));
        let identity = app.auth.check(text.ok_or(ApiError::Unauthorized)?).await?.require()?;
        RequestMemory::from_request_parts(parts, app).await?.set_tenant(&identity.browser.tenant);
        let message = "The owner has not let this device read synced data.";
        let may_read = identity.grant.as_ref().is_none_or(|grant| grant.reads_data);
        may_read.then_some(Self(identity)).ok_or(ApiError::Forbidden("data_not_shared", message))
    }
}
