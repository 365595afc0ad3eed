//! Converts the extension's replies, and their absence, to MCP results.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::local_files;
use super::transport::{NoReply, RawFields, Reply, Transport, to_raw_json};
use crate::util::outside_json_strings;

const MAX_WARNINGS_BYTES: usize = 16 << 10;
/// JSON longer than this is broken into lines.
const MAX_ONE_LINE_BYTES: usize = 16 << 10;
/// Such a line ends at the first comma past this length.
const LINE_BYTES: usize = 1000;
const READ_PAGE_ADVICE: &str =
    "Do not repeat the call yet. Read the page to see whether it took effect.";

/// Makes an error reply in the extension's own form, for a request that got none.
pub fn no_reply<T: Transport>(why: NoReply, is_read_only: bool) -> Reply {
    let (code, cause) = match why {
        NoReply::Offline => ("EXTENSION_NOT_CONNECTED", "The FSB extension is not connected"),
        NoReply::Lost => ("CONNECTION_LOST", "The connection to the browser dropped mid-call"),
        NoReply::TimedOut => ("ACTION_RESPONSE_TIMEOUT", "The browser did not answer in time"),
        NoReply::Cancelled => ("CANCELLED", "The client cancelled the call"),
    };
    let (effect, next, may_have_run) = match why {
        NoReply::Offline => ("Nothing was sent", T::OFFLINE_ADVICE, false),
        _ if is_read_only => ("The call changes nothing", "Try again.", false),
        _ => ("The action may have run", READ_PAGE_ADVICE, true),
    };
    let payload = json!({
        "success": false,
        "errorCode": code,
        "error": format!("{code}: {cause}. {effect}."),
        "next": next,
        "outcome": if may_have_run { "unknown" } else { "failed" },
        "mayHaveExecuted": may_have_run,
        "retryable": !may_have_run,
    });
    Reply { payload: to_raw_json(&payload), is_error: true }
}

/// The reply with the fields of the object `more` added.
pub fn with_fields(reply: Reply, more: &Value) -> Reply {
    let json = RawFields::of(&reply.payload).with(more);
    Reply { payload: RawValue::from_string(json).unwrap_or(reply.payload), ..reply }
}

/// The text of the reply if it is a failure.
pub fn failure(reply: &Reply) -> Option<String> {
    describe_failure(&RawFields::of(&reply.payload), reply.is_error)
}

fn describe_failure(fields: &RawFields, is_error: bool) -> Option<String> {
    let code = fields.text("errorCode").or_else(|| {
        is_error.then(|| fields.text("code").unwrap_or_else(|| "EXTENSION_ERROR".to_owned()))
    })?;
    if code.contains("SCREENSHOT") {
        let retryable = fields.0.get("retryable").is_some_and(|flag| flag.get() == "true");
        return Some(fields.with(&json!({ "code": code, "retryable": retryable })));
    }
    let one_line = |name| Some(fields.text(name)?.lines().collect::<Vec<_>>().join(" "));
    let error = one_line("error").unwrap_or_else(|| "The extension gave no reason.".to_owned());
    let why = error.strip_prefix(&format!("{code}: ")).unwrap_or(&error);
    let next =
        one_line("next").unwrap_or_else(|| "Read the page, then decide how to go on.".into());
    let mut details = RawFields(fields.0.clone());
    details.0.retain(|name, _| !matches!(name.as_str(), "error" | "next"));
    let details = details.with(&json!({ "errorCode": code }));
    Some(format!("Detected: {code}\nWhy: {why}\nNext action: {next}\n{details}"))
}

/// Breaks long JSON between its values. Clients cut a long result, or page through it, by lines,
/// so of one long line their model may get nothing.
pub fn in_lines(json: &str) -> String {
    if json.len() <= MAX_ONE_LINE_BYTES {
        return json.to_owned();
    }
    let mut lines = String::with_capacity(json.len() + json.len() / LINE_BYTES);
    let mut start = 0;
    for (at, byte) in outside_json_strings(json.as_bytes()) {
        if byte == b',' && at - start >= LINE_BYTES {
            lines.extend([&json[start..=at], "\n"]);
            start = at + 1;
        }
    }
    lines + &json[start..]
}

pub async fn tool_result<T: Transport>(reply: Reply) -> CallToolResult {
    let mut fields = RawFields::of(&reply.payload);
    if let Some(text) = describe_failure(&fields, reply.is_error) {
        return CallToolResult::error(vec![ContentBlock::text(text)]);
    }
    let (Some(image), Some(mime_type), Some(metadata)) =
        (fields.text("image_data"), fields.text("mime_type"), fields.0.get("metadata").copied())
    else {
        return CallToolResult::success(vec![ContentBlock::text(in_lines(reply.payload.get()))]);
    };
    fields.0.retain(|name, _| !matches!(name.as_str(), "image_data" | "metadata"));
    fields.0.extend(RawFields::of(metadata).0);
    let mut warnings: Vec<Value> = (fields.0.get("warnings"))
        .filter(|list| list.get().len() <= MAX_WARNINGS_BYTES)
        .and_then(|list| serde_json::from_str(list.get()).ok())
        .unwrap_or_default();
    let mut path = None;
    if T::IS_LOCAL {
        match local_files::save_screenshot(&image).await {
            Ok(saved) => path = Some(saved.to_string_lossy().into_owned()),
            Err(error) => {
                tracing::warn!("cannot save the screenshot: {error:#}");
                warnings.push("SCREENSHOT_FILE_WRITE_FAILED".into());
            }
        }
    }
    let status =
        if path.is_some() { "mcp_image_and_file_delivered" } else { "mcp_image_delivered" };
    let summary =
        fields.with(&json!({ "file_path": path, "delivery_status": status, "warnings": warnings }));
    let blocks = vec![ContentBlock::text(summary), ContentBlock::image(image, mime_type)];
    CallToolResult::success(blocks)
}
