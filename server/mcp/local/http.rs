//! `fsb mcp serve`: Streamable HTTP for programs on this machine. Each session is one agent,
//! and so is each client that has none: see `session::client`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::extract::{Request, State};
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::LocalServer;
use super::bridge::agent::Agent;
use super::settings::Settings;
use crate::http::{listener, loopback};
use crate::mcp::session::Session;
use crate::mcp::session::keep_alive;
use crate::util::lock;

const MAX_BODY_BYTES: usize = 4 << 20;
/// Past this many sessions, the least recently used is ended, as many clients never end theirs.
const MAX_SESSIONS: usize = 128;
const SESSION_IDLE_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
/// An agent that makes no call for this long gives up its tabs.
const AGENT_IDLE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

struct Endpoint {
    local: LocalServer,
    service: StreamableHttpService<Session<Agent>, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    last_used: Mutex<HashMap<Arc<str>, Instant>>,
}

pub async fn serve(settings: Settings, address: SocketAddr) -> anyhow::Result<()> {
    let listener = (TcpListener::bind(address).await)
        .with_context(|| format!("cannot listen on {address}; choose another with --port"))?;
    let local = LocalServer::start(settings, AGENT_IDLE_TIMEOUT)?;
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE_TIMEOUT);
    // A retry hint comes as an event without data, which older clients cannot parse.
    sessions.session_config.sse_retry = None;
    let sessions = Arc::new(sessions);
    let config = StreamableHttpServerConfig::default()
        .with_sse_retry(None)
        .with_max_request_body_bytes(MAX_BODY_BYTES)
        // `refuse_web_pages` checks the host of every route.
        .disable_allowed_hosts();
    let source = local.clone();
    let service =
        StreamableHttpService::new(move || Ok(source.session()), sessions.clone(), config);
    let endpoint =
        Endpoint { local: local.clone(), service, sessions, last_used: Mutex::default() };
    let router = Router::new()
        .route("/mcp", get(handle).post(handle).delete(handle).options(StatusCode::NO_CONTENT))
        .route("/health", get(health))
        .layer(from_fn(refuse_web_pages))
        .with_state(Arc::new(endpoint));
    let greeting = format!("FSB's MCP server is at http://{}/mcp", listener.local_addr()?);
    let serving = async {
        writeln!(io::stdout(), "{greeting}")?;
        listener::serve(listener, router, &watch::Sender::new(())).await;
        Ok(())
    };
    local.run(serving).await
}

/// Refuses requests from web pages, which name their origin: no page may drive the browser.
async fn refuse_web_pages(request: Request, next: Next) -> Response {
    let why = match request.headers() {
        headers if headers.contains_key(ORIGIN) => "requests with an Origin header are refused",
        headers if !loopback::is_own_host(headers) => "the Host header must name this machine",
        _ => return next.run(request).await,
    };
    let error =
        json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32000, "message": why } });
    (StatusCode::FORBIDDEN, Json(error)).into_response()
}

async fn handle(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let named = session_id(request.headers());
    if named.is_none() && keep_alive::may_wait(request.headers()) {
        let handling = async move { endpoint.service.handle(request).await.into_response() };
        return keep_alive::respond(handling).await;
    }
    let is_delete = request.method() == Method::DELETE;
    let mut response = endpoint.service.handle(request).await.into_response();
    if is_delete && response.status() == StatusCode::ACCEPTED {
        // The session has ended. The Python SDK reports rmcp's 202 as a failure.
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    if let Some(session) = session_id(response.headers()).or(named) {
        endpoint.record_use(session).await;
    } else if response.status() == StatusCode::UNPROCESSABLE_ENTITY {
        // The specification's status for a missing session.
        *response.status_mut() = StatusCode::BAD_REQUEST;
    }
    response
}

fn session_id(headers: &HeaderMap) -> Option<Arc<str>> {
    headers.get("mcp-session-id")?.to_str().ok().map(Arc::from)
}

impl Endpoint {
    async fn record_use(&self, session: Arc<str>) {
        let evicted = {
            let open = self.sessions.sessions.read().await;
            let mut last_used = lock(&self.last_used);
            last_used.insert(session, Instant::now());
            last_used.retain(|id, _| open.contains_key(id));
            let oldest = last_used.iter().min_by_key(|(_, at)| **at).map(|(id, _)| id.clone());
            let evicted = oldest.filter(|_| last_used.len() > MAX_SESSIONS);
            evicted.and_then(|id| last_used.remove_entry(&id))
        };
        if let Some((id, _)) = evicted
            && let Err(error) = self.sessions.close_session(&id).await
        {
            tracing::warn!(%error, "cannot end the oldest session");
        }
    }
}

async fn health(State(endpoint): State<Arc<Endpoint>>) -> Json<Value> {
    let sessions = endpoint.sessions.sessions.read().await.len();
    let bridge = &endpoint.local.agents.bridge;
    Json(json!({
        "ok": true,
        "service": "fsb",
        "version": env!("CARGO_PKG_VERSION"),
        "serveReady": true,
        "bridgeMode": bridge.mode(),
        "extensionConnected": bridge.status.borrow().is_attached(),
        "sessions": sessions,
    }))
}
