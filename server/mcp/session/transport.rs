//! How a session reaches the extension, over the local bridge or the relay, and what it gets back.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// The fields of a reply that are looked at. Each takes far more memory than its text may.
const MAX_FIELDS: usize = 1000;

/// One client's connection to the extension.
pub trait Transport: Send + Sync + 'static {
    /// Whether the browser shares this machine's files.
    const IS_LOCAL: bool;
    /// What a person can do when the browser is [`NoReply::Offline`].
    const OFFLINE_ADVICE: &'static str;

    /// Identifies the client to the extension, which gives each id its own tabs. `client_key` is
    /// set for an HTTP request without a session, and is the same for all that one client sends.
    fn agent_id(&self, client_key: Option<&str>) -> String;

    /// Sends the request at most once. If it ends unanswered, or the future is dropped, the
    /// extension is told to stop the work.
    fn request(&self, request: Request<'_>) -> impl Future<Output = Result<Reply, NoReply>> + Send;
}

pub struct Request<'a> {
    /// The frame's `type`, such as `mcp:call`.
    pub kind: &'static str,
    pub payload: Value,
    /// How long to wait for an absent browser, if longer than the transport's default.
    pub attach_timeout: Duration,
    /// How long to wait for the reply. Each progress frame starts the wait again.
    pub reply_timeout: Duration,
    /// Takes the payload of each progress frame.
    pub on_progress: &'a (dyn Fn(&RawValue) + Sync),
}

pub struct Reply {
    /// The JSON, left unparsed so that its key order, its depth and broken text all pass through.
    pub payload: Box<RawValue>,
    /// Whether it came as `mcp:error`.
    pub is_error: bool,
}

/// Why a request got no reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoReply {
    /// The request never reached the browser.
    Offline,
    /// The connection dropped after the request was sent.
    Lost,
    TimedOut,
    Cancelled,
}

/// The top level of a JSON object, with its values unparsed.
#[derive(Default, serde::Serialize)]
pub struct RawFields<'a>(pub BTreeMap<String, &'a RawValue>);

impl<'a> Visitor<'a> for RawFields<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "an object of at most {MAX_FIELDS} fields")
    }

    fn visit_map<Map: MapAccess<'a>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        // Leaving fields unread makes the parser fail.
        while self.0.len() < MAX_FIELDS
            && let Some((name, value)) = map.next_entry()?
        {
            self.0.insert(name, value);
        }
        Ok(self)
    }
}

impl<'a> RawFields<'a> {
    /// Splits an object into its fields. Anything else has none, as has an object with too many.
    pub fn of(json: &'a RawValue) -> Self {
        let mut reader = serde_json::Deserializer::from_str(json.get());
        reader.deserialize_map(Self::default()).unwrap_or_default()
    }

    /// A string field. Half of a surrogate pair, which JavaScript allows, becomes U+FFFD.
    pub fn text(&self, name: &str) -> Option<String> {
        let json = self.0.get(name).map(|raw| raw.get()).filter(|json| json.starts_with('"'))?;
        let bytes: Bytes = serde_json::from_str(json).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Serialises the object, with the fields of the object `more` added or replaced.
    pub fn with(&self, more: &Value) -> String {
        let more = to_raw_json(more);
        let mut all = RawFields(self.0.clone());
        all.0.extend(RawFields::of(&more).0);
        serde_json::to_string(&all).unwrap_or_default()
    }
}

pub fn to_raw_json(value: &Value) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}
