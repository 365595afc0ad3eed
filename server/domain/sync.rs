//! Synced items, and changes to them. The server never looks inside a value.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::FromRow;
use utoipa::ToSchema;

/// What a synced item is. Provider keys and the vault have no kind, so they cannot be stored.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SyncKind {
    Settings,
    Maps,
    Recordings,
    History,
    Memory,
}

impl SyncKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Maps => "maps",
            Self::Recordings => "recordings",
            Self::History => "history",
            Self::Memory => "memory",
        }
    }
}

/// JSON as it was sent, or null once the item is deleted.
#[derive(Serialize)]
pub struct StoredJson(Option<Box<RawValue>>);

impl TryFrom<Option<String>> for StoredJson {
    type Error = serde_json::Error;

    fn try_from(text: Option<String>) -> serde_json::Result<Self> {
        text.map(RawValue::from_string).transpose().map(Self)
    }
}

#[derive(Serialize, ToSchema, FromRow)]
pub struct SyncItem {
    #[schema(value_type = SyncKind)]
    pub kind: String,
    pub id: String,
    pub version: i64,
    /// The browser that wrote it. Empty if it expired, or a dashboard deleted it.
    pub writer: String,
    /// Null once it is deleted.
    #[schema(value_type = Value, required)]
    #[sqlx(rename = "body", try_from = "Option<String>")]
    pub value: StoredJson,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SyncChange {
    pub kind: SyncKind,
    pub id: String,
    /// The version that it was made from; 0 for a new item.
    #[serde(default)]
    pub base: i64,
    /// Null deletes the item.
    #[schema(value_type = Value, required)]
    #[serde(deserialize_with = "Option::deserialize")]
    pub value: Option<Box<RawValue>>,
    /// When the server is to delete it, in milliseconds since 1970.
    pub expires_at: Option<i64>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum PushOutcome {
    /// The change is stored. That includes one that changes nothing, so a push can be repeated.
    Applied { version: i64 },
    /// The item has moved on from `base`, and was left alone. Pull, then decide.
    Conflict { version: i64 },
}

/// The last receipt that the database has given a browser.
#[derive(Serialize, ToSchema, FromRow)]
pub struct SyncReceipt {
    pub receipt: i64,
    /// The tenant's newest version at that time.
    pub head: i64,
}
