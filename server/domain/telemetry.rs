//! Parses a telemetry batch by stock FSB's rules.

use std::time::Duration;

use serde_json::{Map, Value, json};
use uuid::{Uuid, Variant, fmt::Hyphenated};

use super::time::Timestamp;

/// An install counts as active for this long after it reports.
pub const ACTIVE_WINDOW: Duration = Duration::from_secs(10 * 60);
const MAX_EVENTS: usize = 50;
const MAX_TOKENS: i64 = 10_000_000;
const MAX_AGENTS: i64 = 64;
const MAX_MODEL_LENGTH: usize = 128;
pub const UNKNOWN: &str = "unknown";
const CLIENTS: [&str; 14] = [
    "Claude",
    "Codex",
    "ChatGPT",
    "Perplexity",
    "Windsurf",
    "Cursor",
    "Antigravity",
    "OpenCode",
    "OpenClaw",
    "OpenClaw 🦀",
    "Grok",
    "Gemini",
    "Hermes",
    UNKNOWN,
];
const FIELDS: [&str; 10] = [
    "event_id",
    "install_uuid",
    "ts_minute",
    "mcp_client",
    "model",
    "tokens_in",
    "tokens_out",
    "active_count_version",
    "active_agent_count",
    "event_type",
];

/// What is kept of an event. Its model is checked, and then dropped.
pub struct TelemetryEvent {
    pub id: String,
    pub install: String,
    pub at: Timestamp,
    pub client: &'static str,
    pub tokens_in: i64,
    pub tokens_out: i64,
    /// Absent from senders whose count is known to be wrong.
    pub agents: Option<i64>,
}

/// The body of a 400, in stock FSB's form: `error` is a code.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidTelemetry(pub Value);

impl InvalidTelemetry {
    pub fn with_code(code: &str) -> Self {
        Self(json!({ "error": code }))
    }
}

/// Reads a version 4 UUID, in lower case.
pub fn parse_uuid(value: &Value) -> Option<String> {
    let id =
        Uuid::try_parse(value.as_str().filter(|text| text.len() == Hyphenated::LENGTH)?).ok()?;
    (id.get_version_num() == 4 && id.get_variant() == Variant::RFC4122).then(|| id.to_string())
}

/// Reads one field of an event, or fails with `invalid_NAME`.
fn field<T>(
    event: &Map<String, Value>,
    name: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<T, InvalidTelemetry> {
    read(event.get(name).unwrap_or(&Value::Null))
        .ok_or_else(|| InvalidTelemetry::with_code(&format!("invalid_{name}")))
}

/// Makes a reader of whole numbers from 0 to `max`.
fn up_to(max: i64) -> impl Fn(&Value) -> Option<i64> {
    move |value| {
        let number = value.as_f64()?;
        (number.fract() == 0.0 && (0.0..=max as f64).contains(&number)).then_some(number as i64)
    }
}

impl TelemetryEvent {
    fn parse(value: &Value) -> Result<Self, InvalidTelemetry> {
        let event =
            value.as_object().ok_or_else(|| InvalidTelemetry::with_code("invalid_event_shape"))?;
        if let Some(name) = event.keys().find(|name| !FIELDS.contains(&name.as_str())) {
            return Err(InvalidTelemetry(json!({ "error": "unknown_field", "field": name })));
        }
        let (id, install) =
            (field(event, "event_id", parse_uuid)?, field(event, "install_uuid", parse_uuid)?);
        let at = Timestamp(field(event, "ts_minute", up_to(i64::MAX))?);
        let client =
            field(event, "mcp_client", |given| CLIENTS.into_iter().find(|name| given == name))?;
        field(event, "model", |model| {
            (model.is_null() || model.as_str()?.chars().count() <= MAX_MODEL_LENGTH).then_some(())
        })?;
        let tokens_in = field(event, "tokens_in", up_to(MAX_TOKENS))?;
        let tokens_out = field(event, "tokens_out", up_to(MAX_TOKENS))?;
        let version = field(event, "active_count_version", |version| {
            if version.is_null() {
                Some(0)
            } else {
                up_to(2)(version).filter(|version| *version != 1)
            }
        })?;
        let agents = field(event, "active_agent_count", |count| match version {
            2 => up_to(MAX_AGENTS)(count).map(Some),
            _ => (count.as_f64()? >= 0.0).then_some(None),
        })?;
        field(event, "event_type", |kind| {
            (kind == "periodic" || kind == "install_announce").then_some(())
        })?;
        Ok(Self { id, install, at, client, tokens_in, tokens_out, agents })
    }

    /// Parses a request's events, which must all come from one install.
    pub fn parse_batch(body: &Value) -> Result<Vec<Self>, InvalidTelemetry> {
        let given =
            body["events"].as_array().ok_or(InvalidTelemetry::with_code("invalid_payload"))?;
        if given.len() > MAX_EVENTS {
            return Err(InvalidTelemetry(
                json!({ "error": "batch_too_large", "max": MAX_EVENTS, "got": given.len() }),
            ));
        }
        let events = given.iter().map(Self::parse).collect::<Result<Vec<_>, _>>()?;
        if events.windows(2).any(|pair| pair[0].install != pair[1].install) {
            return Err(InvalidTelemetry::with_code("mixed_install_uuid_batch"));
        }
        Ok(events)
    }

    pub fn tokens(&self) -> i64 {
        self.tokens_in + self.tokens_out
    }
}
