//! What the MCP handler needs from a way to reach the extension.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

/// One client's route to the extension.
pub trait Browser: Send + Sync + 'static {
    /// Whether the browser shares this machine's files.
    const IS_LOCAL: bool;
    /// What a person can do when the browser is [`Unanswered::Offline`].
    const OFFLINE_ADVICE: &'static str;

    /// Sends the request at most once. If it ends unanswered, or the future is dropped, the
    /// extension is told to stop the work.
    fn ask(&self, request: Request<'_>) -> impl Future<Output = Result<Reply, Unanswered>> + Send;
}

pub struct Request<'a> {
    /// The frame's `type`, such as `mcp:call`.
    pub kind: &'static str,
    pub payload: Value,
    /// How long to wait for an absent browser, if longer than the route's own habit.
    pub attach_within: Duration,
    /// How long to wait for the reply. Each progress frame starts the wait again.
    pub answer_within: Duration,
    pub cancelled: &'a CancellationToken,
    /// Takes the payload of each progress frame.
    pub on_progress: &'a (dyn Fn(&RawValue) + Sync),
}

pub struct Reply {
    /// Unparsed, so that its order, its depth and a page's broken text all pass through.
    pub payload: Box<RawValue>,
    /// It came as `mcp:error`.
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unanswered {
    /// The request never reached the browser.
    Offline,
    /// The connection dropped after the request was sent.
    Lost,
    TimedOut,
    Cancelled,
}

/// The top level of a JSON object, with its values unparsed.
#[derive(Default, serde::Serialize)]
pub struct Fields<'a>(pub BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// Anything but an object has no fields.
    pub fn of(json: &'a RawValue) -> Self {
        Self(serde_json::from_str(json.get()).unwrap_or_default())
    }

    /// A string field. Half of a surrogate pair, which JavaScript allows, becomes U+FFFD.
    pub fn text(&self, name: &str) -> Option<String> {
        let json = self.0.get(name).map(|raw| raw.get()).filter(|json| json.starts_with('"'))?;
        let bytes: Bytes = serde_json::from_str(json).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// As JSON text, with the fields of the object `more` added or replaced.
    pub fn with(&self, more: &Value) -> String {
        let more = raw(more);
        let mut all = Fields(self.0.clone());
        all.0.extend(Fields::of(&more).0);
        serde_json::to_string(&all).unwrap_or_default()
    }
}

pub fn raw(value: &Value) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}
