//! The things the server knows about: browsers, grants, scopes and their names.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::clock::Timestamp;

pub fn random_id() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// Checked before a lookup, as Postgres refuses some text, such as a NUL, that no id holds.
pub fn is_id(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

macro_rules! id {
    ($name:ident) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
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
}

impl Scope {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::View => "view",
            Self::Control => "control",
            Self::Agent => "agent",
        }
    }

    /// A scope that this version does not know gets the fewest rights.
    pub fn from_stored(text: &str) -> Self {
        let known = [Self::Control, Self::Agent].into_iter().find(|scope| scope.as_str() == text);
        known.unwrap_or(Self::View)
    }
}

/// A registered browser. Serialises as its viewers see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Browser {
    pub id: BrowserId,
    #[serde(skip)]
    pub tenant: TenantId,
    pub name: String,
    #[serde(skip)]
    pub created_at: Timestamp,
    /// When its throwaway tenant ends.
    #[serde(skip)]
    pub expires_at: Option<Timestamp>,
    #[serde(skip)]
    pub is_suspended: bool,
}

impl Browser {
    /// `wanted`, or the end of this browser's tenant if that comes first.
    pub fn cap(&self, wanted: Timestamp) -> Timestamp {
        self.expires_at.map_or(wanted, |end| end.min(wanted))
    }
}

/// Someone's right to enter a browser's room. Serialises as its owner sees it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: GrantId,
    pub name: String,
    pub scope: Scope,
    pub created_at: Timestamp,
    #[schema(required)]
    pub last_seen_at: Option<Timestamp>,
    pub expires_at: Timestamp,
    /// Whether it may read the tenant's synced data.
    pub reads_data: bool,
}

impl Grant {
    pub fn new(name: String, scope: Scope, now: Timestamp, expires_at: Timestamp) -> Self {
        Self {
            id: GrantId::random(),
            name,
            scope,
            created_at: now,
            last_seen_at: None,
            expires_at,
            reads_data: false,
        }
    }
}

/// The end of the sockets that were opened with a credential.
pub struct Revocation {
    pub browser: BrowserId,
    /// A grant's id or a device key's digest. `None` is all of the browser's.
    pub credential: Option<String>,
}

const LONGEST_NAME: usize = 64;

/// `None` if nothing is left.
pub fn tidy_name(given: Option<&str>) -> Option<String> {
    Some(tidy_line(given?, LONGEST_NAME)).filter(|name| !name.is_empty())
}

/// Text fit for one line of a list: no control or text-direction characters, single spaces.
pub fn tidy_line(given: &str, longest: usize) -> String {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let words = given.split(|c: char| c.is_whitespace() || is_hidden(c)).filter(|w| !w.is_empty());
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(longest).collect();
    line.trim_end().to_owned()
}
