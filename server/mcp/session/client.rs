//! What a request says about the client that sent it.

use axum::http::request::Parts;
use rmcp::model::ProtocolVersion;
use serde_json::json;
use url::form_urlencoded;

use super::Context;

const MAX_NAME_LENGTH: usize = 80;

/// Whether the request carries its own version and capabilities, and so belongs to no session.
pub fn is_stateless(context: &Context) -> bool {
    context.meta.missing_required_keys(&ProtocolVersion::V_2026_07_28).is_empty()
}

/// The name that the user is shown.
pub fn name(context: &Context) -> String {
    let given = context.client_info().map(|client| client.name).unwrap_or_default();
    let name: String = given.trim().chars().take(MAX_NAME_LENGTH).collect();
    if name.is_empty() { "MCP client".to_owned() } else { name }
}

/// Tells apart the clients of stateless HTTP requests, by their name and the URL's `agent`.
pub fn key(context: &Context) -> Option<String> {
    let parts = context.extensions.get::<Parts>().filter(|_| is_stateless(context))?;
    let mut query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let label = query.find(|(key, _)| key == "agent").map(|(_, label)| label);
    Some(json!([name(context), label]).to_string())
}
