//! The text messages that the relay itself sends.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::envelope::StockMessage;
use super::frame::{Envelope, Frame};
use super::member::{Dialect, PeerId};
use crate::config::Origin;
use crate::domain::{Browser, GrantId, Scope, Timestamp};

#[derive(Serialize)]
#[serde(tag = "type", content = "payload", rename_all_fields = "camelCase")]
pub enum Notice<'a> {
    #[serde(rename = "relay:welcome")]
    Welcome { peer: PeerId, scope: Scope, browser: &'a Browser, media_origins: &'a [Origin] },
    #[serde(rename = "ext:status")]
    Status {
        online: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        dialect: Option<Dialect>,
    },
    #[serde(rename = "relay:watchers")]
    Watchers {
        watchers: Vec<Watcher<'a>>,
        /// One for each remote call that is running.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        agents: Vec<Watcher<'a>>,
    },
    #[serde(rename = "relay:keyframe")]
    Keyframe { dialect: Dialect },
    #[serde(rename = "relay:command")]
    Command { peer: PeerId, message: Command<'a> },
    #[serde(rename = "relay:error")]
    Error { code: &'static str, message: &'a str },
    /// How a stock source is asked for a keyframe.
    #[serde(rename = "dash:dom-stream-start")]
    StreamStart { trigger: &'static str },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Watcher<'a> {
    pub peer: PeerId,
    pub grant_id: Option<&'a GrantId>,
    pub name: &'a str,
    pub scope: Scope,
    pub dialect: Dialect,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub encrypts: bool,
}

#[derive(Serialize)]
pub struct Command<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub payload: &'a RawValue,
}

impl Notice<'_> {
    pub fn frame(&self) -> Frame {
        // Serialising fails only for maps with non-text keys, and no notice has one.
        Frame::Text(serde_json::to_vec(self).unwrap_or_default().into(), Envelope::Plain)
    }
}

/// Wraps a stock command for a native source. A missing payload becomes `{}`.
pub fn command(peer: PeerId, message: &StockMessage) -> Frame {
    #[derive(Deserialize)]
    struct Body<'a> {
        #[serde(borrow)]
        payload: Option<&'a RawValue>,
    }

    let given = serde_json::from_slice::<Body>(&message.plain).ok().and_then(|body| body.payload);
    let payload = given.or_else(|| serde_json::from_str("{}").ok()).unwrap_or(RawValue::NULL);
    Notice::Command { peer, message: Command { kind: &message.kind, payload } }.frame()
}

pub fn pong(now: Timestamp) -> Frame {
    Frame::Text(format!(r#"{{"type":"pong","ts":{}}}"#, now.0).into(), Envelope::Plain)
}
