//! The `/mcp` route of the relay. It keeps no session, so any node takes any request: an agent is
//! its grant, and each call finds the browser through the browser's room.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::HeaderValue;
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use clap::ValueEnum;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::session::Session;
use super::session::catalog::{Catalog, Profile};
use super::session::transport::{NoReply, Reply, Request, Transport, raw};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::{Params, RawBody, header};
use crate::limits::{Address, SocketPermit};
use crate::relay::remote_call::{CallError, RemoteAgent};
use crate::state::App;

/// How long a call waits for an offline browser: enough for an extension that is just redialling.
const ONLINE_WAIT: Duration = Duration::from_secs(3);

impl FromRequestParts<App> for RemoteAgent {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let token = header(&parts.headers, AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or("", |(_, token)| token.trim());
        Self::authenticate(&app.relay, token).await.map_err(|error| match error {
            ApiError::Unauthorized => ([(WWW_AUTHENTICATE, "Bearer")], error).into_response(),
            other => other.into_response(),
        })
    }
}

#[derive(Deserialize)]
pub struct Options {
    profile: Option<String>,
}

/// What the route itself reads of a JSON-RPC message.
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
    let JsonRpcHead { id, method, params } = serde_json::from_slice(&body).unwrap_or_default();
    let agent_id = agent.grant_id.0.clone();
    let _permit = app.sockets.acquire(address, &app.config.limits)?;
    let transport = Arc::new(RelayTransport { agent, id, _permit });
    if method == "notifications/cancelled" {
        transport.cancel(&params.request_id).await;
    }

    let catalog = catalog(&app)?;
    let new_session =
        move || Ok(Session::new(catalog.clone(), profile, agent_id.clone(), transport.clone()));
    // The token is the defence: a page that rebinds a name to this server does not have it.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(app.config.limits.body_bytes);
    let service =
        StreamableHttpService::new(new_session, Arc::new(NeverSessionManager::default()), config);
    let request = axum::http::Request::from_parts(parts, Body::from(body));
    let mut response = service.handle(request).await.into_response();
    // Or nginx holds progress back.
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

/// Carries one HTTP request's call to the browser.
struct RelayTransport {
    agent: RemoteAgent,
    /// The JSON-RPC id.
    id: Value,
    /// A call holds its connection open, so it counts as a socket.
    _permit: SocketPermit,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    payload: Box<RawValue>,
}

impl RelayTransport {
    /// Asks the browser to stop a call, which may be running through another node.
    async fn cancel(&self, id: &Value) {
        let body = json!({ "type": "mcp:cancel", "id": id, "payload": {} }).to_string();
        // With no browser to hear it, the call has already ended.
        if let Ok(mut call) = self.agent.call(body.as_bytes(), ONLINE_WAIT).await {
            timeout(ONLINE_WAIT, call.reply()).await.ok();
        }
    }
}

/// Converts a failed call to a `NoReply`, or to an error reply in the extension's own form.
fn error_reply(error: CallError, was_sent: bool) -> Result<Reply, NoReply> {
    let (code, next) = match error {
        CallError::Lost if was_sent => return Err(NoReply::Lost),
        CallError::Lost | CallError::Offline => return Err(NoReply::Offline),
        CallError::TimedOut => return Err(NoReply::TimedOut),
        CallError::Stock => ("EXTENSION_UNSUPPORTED", "Ask its owner for this server's extension."),
        CallError::Busy => ("BROWSER_BUSY", "Try again when a call has ended."),
        CallError::TooLarge => ("CALL_TOO_LARGE", "Send it in smaller parts."),
        CallError::Revoked => ("ACCESS_REVOKED", "Stop, and ask the browser's owner."),
        CallError::Expired => ("ACCESS_EXPIRED", "Ask the browser's owner for new access."),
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
    Ok(Reply { payload: raw(&payload), is_error: true })
}

impl Transport for Arc<RelayTransport> {
    const IS_LOCAL: bool = false;
    const OFFLINE_ADVICE: &'static str =
        "Ask the browser's owner to start Chrome with the FSB extension, then try again.";

    async fn request(&self, request: Request<'_>) -> Result<Reply, NoReply> {
        let body = json!({ "type": request.kind, "id": self.id, "payload": request.payload });
        let on_progress = request.on_progress;
        let wait = request.attach_timeout.max(ONLINE_WAIT);
        let mut call = match self.agent.call(body.to_string().as_bytes(), wait).await {
            Ok(call) => call,
            Err(error) => return error_reply(error, false),
        };
        loop {
            let body = timeout(request.reply_timeout, call.reply()).await;
            let message = body.map_err(|_| NoReply::TimedOut)?.and_then(|body| {
                serde_json::from_slice::<Envelope>(&body).map_err(|_| CallError::BadReply)
            });
            match message {
                Ok(Envelope { kind, payload }) if kind == "mcp:progress" => on_progress(&payload),
                Ok(Envelope { payload, .. }) => return Ok(Reply { payload, is_error: false }),
                Err(error) => return error_reply(error, true),
            }
        }
    }
}
