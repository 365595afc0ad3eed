//! The `/mcp` route of the relay. It keeps no session, so any node takes any request: an agent is
//! its grant, and each call finds the browser through the browser's room.

mod transport;

use std::sync::{Arc, OnceLock};

use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::HeaderValue;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::Value;

use self::transport::RelayTransport;
use super::session::Session;
use super::session::catalog::{Catalog, Profile};
use super::session::keep_alive;
use crate::error::{ApiError, ApiResult};
use crate::http::bearer;
use crate::http::body::RawBody;
use crate::http::extract::Params;
use crate::limits::Address;
use crate::memory::{Holders, RequestMemory};
use crate::relay::remote_call::RemoteAgent;
use crate::state::App;
use crate::util::json_tree_size;

/// The memory of a call that runs, with its queued progress.
const CALL_BYTES: usize = 128 << 10;
/// How many times a message is held as a tree: as parsed, as typed, and as sent on.
const MESSAGE_COPIES: usize = 3;

impl FromRequestParts<App> for RemoteAgent {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let address =
            Address::from_request_parts(parts, app).await.map_err(ApiError::into_response)?;
        let memory =
            RequestMemory::from_request_parts(parts, app).await.map_err(ApiError::into_response)?;
        let token = bearer::authorization(&parts.headers, "Bearer").unwrap_or_default();
        match Self::authenticate(&app.relay, token, Holders::of_address(address), memory).await {
            Err(ApiError::Unauthorized) => Err(bearer::challenge(parts, app).await),
            checked => checked.map_err(ApiError::into_response),
        }
    }
}

#[derive(Deserialize)]
pub struct Options {
    profile: Option<String>,
}

/// The fields of a JSON-RPC message that the route itself reads.
#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonRpcHead {
    id: Value,
    method: String,
    params: Cancellation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cancellation {
    request_id: Value,
}

/// Run the browser's tools
///
/// MCP over Streamable HTTP, with no session.
#[utoipa::path(
    post,
    path = "/mcp",
    security(("agent" = [])),
    params(("profile" = Option<String>, Query, description = "`slim` lists only the tools that most tasks need")),
    request_body(content = Value, description = "A JSON-RPC message"),
    responses(
        (status = OK, description = "Progress, then the answer", content_type = "text/event-stream"),
        (status = ACCEPTED, description = "For a notification"),
    )
)]
pub async fn serve(
    State(app): State<App>,
    address: Address,
    agent: RemoteAgent,
    Params(options): Params<Options>,
    parts: Parts,
    RawBody(body): RawBody,
) -> ApiResult<Response> {
    let profile = (options.profile.as_deref())
        .map_or(Ok(Profile::Full), |name| Profile::from_str(name.trim(), true))
        .map_err(|_| ApiError::BadRequest("profile must be full or slim.".to_owned()))?;
    agent.memory.reserve(CALL_BYTES + json_tree_size(&body) * MESSAGE_COPIES).await?;
    let JsonRpcHead { id, method, params } = serde_json::from_slice(&body).unwrap_or_default();
    let _permit = app.sockets.acquire(address, &app.config.limits)?;
    let transport = Arc::new(RelayTransport { agent, id, _permit });
    if method == "notifications/cancelled" {
        transport.cancel(&params.request_id).await;
    }

    let catalog = catalog(&app)?;
    let new_session = move || Ok(Session::new(catalog.clone(), profile, transport.clone()));
    // The host needs no check: a page that rebinds a name to this server does not have the token.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(app.config.limits.body_bytes);
    let service =
        StreamableHttpService::new(new_session, Arc::new(NeverSessionManager::default()), config);
    let request = axum::http::Request::from_parts(parts, Body::from(body));
    let may_wait = keep_alive::may_wait(request.headers());
    let handling = async move { service.handle(request).await.into_response() };
    let mut response = if may_wait { keep_alive::respond(handling).await } else { handling.await };
    // Without this header, nginx holds progress back.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    Ok(response)
}

fn catalog(app: &App) -> anyhow::Result<Arc<Catalog>> {
    static LOADED: OnceLock<Arc<Catalog>> = OnceLock::new();
    if let Some(catalog) = LOADED.get() {
        return Ok(catalog.clone());
    }
    let catalog = Catalog::load(&app.files)?;
    Ok(LOADED.get_or_init(|| Arc::new(catalog)).clone())
}
