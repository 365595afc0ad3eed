//! Ids and identities. A tenant is an account and owns browsers; a grant lets a device into one.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::FromRow;
use utoipa::ToSchema;

use super::time::{DAY, Timestamp};
use crate::util::IntBool;

/// How long a paired device's grant lasts, and the most that a link may.
pub const GRANT_LIFETIME: Duration = DAY.saturating_mul(30);

pub fn random_id() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// Whether text could be an id. Check before a lookup: Postgres refuses some text, such as a NUL.
pub fn is_id(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

macro_rules! id {
    ($name:ident) => {
        #[derive(
            Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, sqlx::Type,
        )]
        #[sqlx(transparent, no_pg_array)]
        pub struct $name(pub String);

        impl $name {
            pub fn random() -> Self {
                Self(random_id())
            }
        }
    };
}

id!(TenantId);
id!(BrowserId);
id!(GrantId);

/// What the holder of a grant may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    View,
    Control,
    /// Runs tools through `/mcp`, and nothing else.
    Agent,
    /// Helps with one request of an agent. It gets only the frames that the browser addresses to it.
    Help,
}

impl Scope {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::View => "view",
            Self::Control => "control",
            Self::Agent => "agent",
            Self::Help => "help",
        }
    }
}

impl From<String> for Scope {
    /// Reads a stored scope. One that this version does not know may only watch.
    fn from(text: String) -> Self {
        let known = [Self::Control, Self::Agent, Self::Help]
            .into_iter()
            .find(|scope| scope.as_str() == text);
        known.unwrap_or(Self::View)
    }
}

/// A registered browser. Serialises as its viewers see it.
#[derive(Clone, Debug, Serialize, ToSchema, FromRow)]
pub struct Browser {
    pub id: BrowserId,
    #[serde(skip)]
    pub tenant: TenantId,
    pub name: String,
    #[serde(skip)]
    pub created_at: Timestamp,
    /// When its tenant expires, if it is a demo.
    #[serde(skip)]
    pub expires_at: Option<Timestamp>,
    #[serde(skip)]
    pub suspended_at: Option<Timestamp>,
}

impl Browser {
    /// Returns `wanted`, or the expiry of this browser's tenant if that comes first.
    pub fn clamp_expiry(&self, wanted: Timestamp) -> Timestamp {
        self.expires_at.map_or(wanted, |end| end.min(wanted))
    }
}

/// A device's right to join a browser's room. Serialises as its owner sees it.
#[derive(Clone, Debug, Serialize, ToSchema, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: GrantId,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub scope: Scope,
    pub created_at: Timestamp,
    #[schema(required)]
    pub last_seen_at: Option<Timestamp>,
    pub expires_at: Timestamp,
    /// Whether it may read the tenant's synced data.
    #[sqlx(try_from = "IntBool")]
    pub reads_data: bool,
}

impl Grant {
    /// Makes a grant that lasts for `lifetime`, or until its browser's tenant expires.
    pub fn new(browser: &Browser, name: String, scope: Scope, lifetime: Duration) -> Self {
        let (id, created_at) = (GrantId::random(), Timestamp::now());
        let expires_at = browser.clamp_expiry(created_at + lifetime);
        Self { id, name, scope, created_at, last_seen_at: None, expires_at, reads_data: false }
    }
}

/// An order to close the sockets that were opened with a credential.
#[derive(FromRow)]
pub struct Revocation {
    pub id: String,
    pub browser: BrowserId,
    /// A grant's id or a device key's digest. `None` is all of the browser's.
    pub credential: Option<String>,
}

/// The holder of a browser's device key, or of one of its grants.
#[derive(Clone)]
pub struct Identity {
    pub browser: Browser,
    /// `None` for the device key.
    pub grant: Option<Grant>,
}

impl Identity {
    /// What the holder may do. The device key may control.
    pub fn scope(&self) -> Scope {
        self.grant.as_ref().map_or(Scope::Control, |grant| grant.scope)
    }

    pub fn expires_at(&self) -> Option<Timestamp> {
        match &self.grant {
            Some(grant) => Some(self.browser.clamp_expiry(grant.expires_at)),
            None => self.browser.expires_at,
        }
    }
}
