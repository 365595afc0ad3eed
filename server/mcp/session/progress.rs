//! A call's progress frames, passed on as MCP progress and log notifications.

#![expect(deprecated, reason = "logging is part of every protocol version that is served")]

use rmcp::model::{
    LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam, ProgressToken,
};
use rmcp::{Peer, RoleServer};
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use super::transport::RawFields;

const TOTAL: f64 = 100.0;
/// MCP requires progress to rise with each notification. If a frame reports no rise, progress
/// moves by this fraction of the distance to `TOTAL`.
const MIN_STEP: f64 = 0.001;

/// Whether a client that asks for logs of `level` and above gets progress among them.
pub fn is_logged_at(level: LoggingLevel) -> bool {
    matches!(level, LoggingLevel::Debug | LoggingLevel::Info)
}

pub async fn forward(
    mut frames: mpsc::Receiver<Box<RawValue>>,
    peer: &Peer<RoleServer>,
    token: Option<ProgressToken>,
    wants_logs: bool,
) {
    let mut last = 0.0;
    while let Some(frame) = frames.recv().await {
        let fields = RawFields::of(&frame);
        let given = fields.0.get("progress").and_then(|number| number.get().parse().ok());
        if let (Some(token), Some(next)) = (&token, next_progress(last, given)) {
            last = next;
            let mut note = ProgressNotificationParam::new(token.clone(), next).with_total(TOTAL);
            note.message = fields.text("message");
            note.meta = serde_json::from_str(frame.get()).ok();
            if peer.notify_progress(note).await.is_err() {
                return;
            }
        }
        if wants_logs && let Ok(data) = serde_json::from_str(frame.get()) {
            let note = LoggingMessageNotificationParam::new(LoggingLevel::Info, data);
            if peer.notify_logging_message(note.with_logger("fsb")).await.is_err() {
                return;
            }
        }
    }
}

/// Chooses the next figure. MCP wants each above the last, and only the reply may reach the total.
fn next_progress(last: f64, given: Option<f64>) -> Option<f64> {
    let given = given.map(|figure| figure.min(TOTAL - 1.0)).filter(|figure| *figure > last);
    Some(given.unwrap_or(last + (TOTAL - last) * MIN_STEP)).filter(|next| *next > last)
}
