//! The state that handlers share, and the one table of routes.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state, map_response_with_state};
use axum::response::Response;
use axum::routing::{any, get};
use axum::{Json, Router};
use governor::Quota;
use tokio_util::sync::CancellationToken;
use tower_http::compression::CompressionLayer;
use tower_http::cors::CorsLayer;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::{self, Digest, GrantTokens};
use crate::clock::Timestamp;
use crate::config::Config;
use crate::error::ApiError;
use crate::extract::Address;
use crate::hub::{self, authoring};
use crate::limits::{self, Rate, Sockets};
use crate::model::{BrowserId, TenantId};
use crate::pairing::{self, grants};
use crate::relay::{self, Relay};
use crate::site::{self, Files, pages};
use crate::stats::{self, Stats, telemetry};
use crate::store::Store;
use crate::sync::{self, recordings, tenant};
use crate::{health, mcp, observe, openapi};

/// A browser may spend this many seconds of its traffic at once, as a page's images come together.
const TRAFFIC_BURST_SECONDS: NonZeroU32 = NonZeroU32::new(16).unwrap();

const PUBLICATIONS: Quota = Quota::per_minute(NonZeroU32::new(60).unwrap());

pub type App = Arc<Services>;

pub struct Services {
    pub config: Config,
    pub store: Store,
    pub tokens: GrantTokens,
    /// Mixed into an address before it is stored, and the same on every node.
    pub address_salt: Digest,
    pub relay: Arc<Relay>,
    pub files: Files,
    pub stats: Stats,
    /// Ends replies that would otherwise stream for ever.
    pub stopping: CancellationToken,
    pub requests: Rate<Address>,
    pub registrations: Rate<Address>,
    pub publications: Rate<TenantId>,
    /// In KiB.
    pub traffic: Rate<BrowserId>,
    pub sockets: Sockets,
    pub guessing: tokio::sync::Mutex<()>,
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
        let limits = &config.limits;
        let burst = limits.tenant_kib_per_second.saturating_mul(TRAFFIC_BURST_SECONDS);
        let files = Files::new(config.web_dir.clone());
        Ok(Arc::new(Self {
            store,
            tokens: GrantTokens::new(&signing_key)?,
            address_salt: Digest::of(&format!("addresses {signing_key}")),
            relay: Relay::start(&config).context("cannot start the relay's threads")?,
            stats: Stats::new(&config, &files)?,
            files,
            stopping: CancellationToken::new(),
            publications: Rate::new(PUBLICATIONS, limits),
            requests: Rate::new(Quota::per_minute(limits.requests_per_minute), limits),
            registrations: Rate::new(Quota::per_minute(limits.registrations_per_minute), limits),
            traffic: Rate::new(
                Quota::per_second(limits.tenant_kib_per_second).allow_burst(burst),
                limits,
            ),
            sockets: Sockets::default(),
            guessing: tokio::sync::Mutex::default(),
            config,
        }))
    }

    /// Frees what has expired. Nothing depends on it for correctness: every read checks expiry.
    pub async fn sweep(&self) {
        self.requests.sweep();
        self.registrations.sweep();
        self.traffic.sweep();
        self.publications.sweep();
        self.stats.requests.sweep();
        if let Err(error) = self.store.sweep(Timestamp::now()).await {
            tracing::warn!(%error, "cannot delete expired rows");
        }
    }
}

pub fn router(app: App) -> Router {
    let (limited, mut api) = OpenApiRouter::with_openapi(openapi::Base::openapi())
        .routes(routes!(auth::routes::register))
        .routes(routes!(auth::routes::validate_key))
        .routes(routes!(auth::routes::rotate))
        .routes(routes!(auth::routes::try_out))
        .routes(routes!(pairing::generate))
        .routes(routes!(pairing::cancel))
        .routes(routes!(pairing::exchange))
        .routes(routes!(pairing::validate_grant))
        .routes(routes!(pairing::sign_out))
        .routes(routes!(grants::list, grants::make_link, grants::revoke_all))
        .routes(routes!(grants::revoke, grants::set_rights))
        .routes(routes!(auth::routes::rename))
        .routes(routes!(hub::search, authoring::publish))
        .routes(routes!(hub::show, authoring::withdraw))
        .routes(routes!(hub::packs::search, hub::packs::publish))
        .routes(routes!(hub::packs::show, hub::packs::withdraw))
        .routes(routes!(hub::revisions))
        .routes(routes!(hub::validate))
        .routes(routes!(hub::schema))
        .routes(routes!(authoring::author, authoring::set_handle))
        .routes(routes!(authoring::check))
        .routes(routes!(authoring::report))
        .routes(routes!(telemetry::events))
        .routes(routes!(telemetry::forget))
        .routes(routes!(telemetry::opt_out))
        .routes(routes!(stats::global))
        .routes(routes!(stats::series))
        .routes(routes!(stats::live))
        .routes(routes!(sync::pull, sync::push))
        .routes(routes!(recordings::put_part, recordings::get_part))
        .routes(routes!(recordings::delete))
        .routes(routes!(tenant::show, tenant::delete))
        .routes(routes!(tenant::invite))
        .routes(routes!(tenant::join))
        .routes(routes!(tenant::remove))
        .routes(routes!(tenant::export))
        .routes(routes!(relay::admission::admit))
        .routes(routes!(mcp::remote::serve))
        .routes(routes!(site::extension::download))
        .split_for_parts();
    let (checks, described) = OpenApiRouter::new()
        .routes(routes!(health::live))
        .routes(routes!(health::ready))
        .split_for_parts();
    api.merge(described);
    let api = Arc::new(openapi::finish(api));

    let limited = limited
        .route("/api/openapi.json", get(async move || Json(api)))
        .method_not_allowed_fallback(async || ApiError::WrongMethod)
        .route("/api/{*unknown}", any(async || ApiError::NotFound("route")))
        .layer(DefaultBodyLimit::max(app.config.limits.body_bytes))
        .layer(from_fn_with_state(app.clone(), limits::limit_requests))
        // Credentials travel in headers, never in cookies, so another origin gains nothing.
        .layer(CorsLayer::permissive());

    let site = pages::routes(&app)
        .route("/assets/{*path}", get(site::asset))
        .fallback(pages::not_found)
        .layer(CompressionLayer::new());

    limited
        .merge(site)
        .merge(checks)
        .layer(map_response_with_state(app.clone(), common_headers))
        .layer(from_fn(observe::requests::record))
        .with_state(app)
}

async fn common_headers(State(app): State<App>, mut response: Response) -> Response {
    let is_secure = app.config.public_url.as_ref().is_some_and(|url| url.is_secure());
    let always = [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'self'"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (
            HeaderName::from_static("permissions-policy"),
            "camera=(), microphone=(), geolocation=(), payment=()",
        ),
    ];
    let over_tls = is_secure.then_some((header::STRICT_TRANSPORT_SECURITY, "max-age=31536000"));
    for (name, value) in always.into_iter().chain(over_tls) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
