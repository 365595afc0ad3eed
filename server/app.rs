//! The state that handlers share, and the one table of routes.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde_json::json;
use tower_http::compression::CompressionLayer;
use tower_http::cors::CorsLayer;

use crate::auth::{self, GrantTokens};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::error::ApiError;
use crate::extract;
use crate::limits::{self, Rate};
use crate::pairing::{self, Guesses, grants};
use crate::relay::{self, Relay};
use crate::site::{self, Files, pages};
use crate::store::Store;

pub type App = Arc<Services>;

pub struct Services {
    pub config: Config,
    pub store: Store,
    pub tokens: GrantTokens,
    pub relay: Arc<Relay>,
    pub files: Files,
    pub requests: Rate,
    pub registrations: Rate,
    pub guesses: Guesses,
}

impl Services {
    pub async fn open(config: Config) -> anyhow::Result<App> {
        let store = Store::open(&config).await?;
        let signing_key = match &config.signing_key {
            Some(key) => key.clone(),
            None => store
                .setting_or("signing_key", auth::Secret::random().reveal())
                .await
                .context("cannot store the signing key")?,
        };
        Ok(Arc::new(Self {
            store,
            tokens: GrantTokens::new(&signing_key)?,
            relay: Relay::new(config.log_budget),
            files: Files::new(config.web_dir.clone()),
            requests: Rate::per_minute(limits::REQUESTS_PER_MINUTE, config.rate_limits),
            registrations: Rate::per_minute(limits::REGISTRATIONS_PER_MINUTE, config.rate_limits),
            guesses: Guesses::new(config.rate_limits),
            config,
        }))
    }

    /// Frees what has expired. Nothing depends on it for correctness: every read checks expiry.
    pub async fn sweep(&self) {
        self.requests.sweep();
        self.registrations.sweep();
        if let Err(error) = self.store.sweep(Timestamp::now()).await {
            tracing::warn!(%error, "cannot delete expired rows");
        }
    }
}

pub fn router(app: App) -> Router {
    let api = Router::new()
        .route("/auth/register", post(auth::routes::register))
        .route("/auth/validate", get(auth::routes::validate))
        .route("/auth/rotate", post(auth::routes::rotate))
        .route("/try", post(auth::routes::try_out))
        .route("/pair/generate", post(pairing::generate))
        .route("/pair/pending", delete(pairing::cancel))
        .route("/pair/exchange", post(pairing::exchange))
        .route("/pair/validate", get(pairing::validate))
        .route("/pair/revoke", post(pairing::sign_out))
        .route("/grants", get(grants::list).post(grants::make_link).delete(grants::revoke_all))
        .route("/grants/{id}", delete(grants::revoke))
        .method_not_allowed_fallback(async || ApiError::WrongMethod)
        .fallback(async || ApiError::NotFound("route"))
        .layer(DefaultBodyLimit::max(extract::LARGEST_BODY));

    let limited = Router::new()
        .nest("/api", api)
        .route("/ws", get(relay::admit))
        .route("/extension.zip", get(site::extension::download))
        .layer(from_fn_with_state(app.clone(), limits::limit_requests))
        // Credentials travel in headers, never in cookies, so another origin gains nothing.
        .layer(CorsLayer::permissive());

    let site = pages::routes()
        .route("/assets/{*path}", get(site::asset))
        .fallback(pages::not_found)
        .layer(CompressionLayer::new());

    limited
        .merge(site)
        .route("/healthz", get(async || Json(json!({ "status": "ok" }))))
        .layer(map_response(common_headers))
        .with_state(app)
}

async fn common_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'self'"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
