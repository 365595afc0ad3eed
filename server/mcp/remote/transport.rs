//! Carries a remote MCP request to the browser, through the relay.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::limits::SocketPermit;
use crate::mcp::session::transport::{NoReply, RawFields, Reply, Request, Transport, to_raw_json};
use crate::relay::remote_call::{CallError, RemoteAgent};
use crate::util::json_tree_size;

/// How long a call waits for an offline browser: enough for an extension that is just redialling.
const ONLINE_WAIT: Duration = Duration::from_secs(3);
/// Progress that takes more memory than this is not passed on.
const MAX_PROGRESS_BYTES: usize = 16 << 10;
/// The bound on a failure, whose text is copied several times to be worded.
const MAX_FAILURE_BYTES: usize = 1 << 20;

pub struct RelayTransport {
    pub agent: RemoteAgent,
    /// The JSON-RPC id.
    pub id: Value,
    /// A call holds its connection open, so it counts as a socket.
    pub _permit: SocketPermit,
}

#[derive(Deserialize)]
struct ReplyFrame {
    #[serde(rename = "type")]
    kind: String,
    payload: Box<RawValue>,
}

impl RelayTransport {
    /// Asks the browser to stop a call, which may be running through another node.
    pub async fn cancel(&self, id: &Value) {
        let body = json!({ "type": "mcp:cancel", "id": id, "payload": {} }).to_string();
        // With no browser to hear it, the call has already ended.
        if let Ok(mut call) = self.agent.call(body.as_bytes(), ONLINE_WAIT).await {
            call.reply(ONLINE_WAIT).await.ok();
        }
    }
}

/// Converts a failed call to a `NoReply`, or to an error reply in the extension's own form.
fn error_reply(error: CallError, was_sent: bool) -> Result<Reply, NoReply> {
    let (code, next) = match error {
        CallError::Lost if was_sent => return Err(NoReply::Lost),
        CallError::Lost | CallError::Offline => return Err(NoReply::Offline),
        CallError::TimedOut => return Err(NoReply::TimedOut),
        CallError::StockExtension => {
            ("EXTENSION_UNSUPPORTED", "Ask its owner for this server's extension.")
        }
        CallError::Busy => ("BROWSER_BUSY", "Try again when a call has ended."),
        CallError::TooLarge => ("CALL_TOO_LARGE", "Send it in smaller parts."),
        CallError::Revoked => ("ACCESS_REVOKED", "Stop, and ask the browser's owner."),
        CallError::Expired => ("ACCESS_EXPIRED", "Ask the browser's owner for new access."),
        CallError::NoMemory => {
            ("SERVER_BUSY", "Do not repeat an action. Read the page shortly, and ask for less.")
        }
        CallError::BadReply => ("REPLY_UNREADABLE", "Read the page, and ask for less at once."),
    };
    let payload = json!({
        "success": false,
        "errorCode": code,
        "error": error.to_string(),
        "next": next,
        "mayHaveExecuted": was_sent && error != CallError::Busy,
        "retryable": error == CallError::Busy,
    });
    Ok(Reply { payload: to_raw_json(&payload), is_error: true })
}

fn is_overlong_failure(payload: &RawValue) -> bool {
    payload.get().len() > MAX_FAILURE_BYTES && RawFields::of(payload).0.contains_key("errorCode")
}

impl Transport for Arc<RelayTransport> {
    const IS_LOCAL: bool = false;
    const OFFLINE_ADVICE: &'static str =
        "Ask the browser's owner to start Chrome with the FSB extension, then try again.";

    fn agent_id(&self, _: Option<&str>) -> String {
        self.agent.grant_id.0.clone()
    }

    async fn request(&self, request: Request<'_>) -> Result<Reply, NoReply> {
        let body = json!({ "type": request.kind, "id": self.id, "payload": request.payload });
        let on_progress = request.on_progress;
        let wait = request.attach_timeout.max(ONLINE_WAIT);
        let mut call = match self.agent.call(body.to_string().as_bytes(), wait).await {
            Ok(call) => call,
            Err(error) => return error_reply(error, false),
        };
        loop {
            let message = call.reply(request.reply_timeout).await.and_then(|body| {
                serde_json::from_slice::<ReplyFrame>(&body).map_err(|_| CallError::BadReply)
            });
            match message {
                Ok(ReplyFrame { kind, payload }) if kind == "mcp:progress" => {
                    if json_tree_size(payload.get().as_bytes()) <= MAX_PROGRESS_BYTES {
                        on_progress(&payload);
                    }
                }
                Ok(ReplyFrame { payload, .. }) if is_overlong_failure(&payload) => {
                    return error_reply(CallError::BadReply, true);
                }
                Ok(ReplyFrame { payload, .. }) => return Ok(Reply { payload, is_error: false }),
                Err(error) => return error_reply(error, true),
            }
        }
    }
}
