//! The route table: every path that the server answers, with its handler.
//!
//! To add an API route, follow `docs/development.md#add-a-route`.

use axum::middleware::{from_fn, from_fn_with_state, map_response_with_state};
use axum::routing::{MethodRouter, any, get};
use axum::{Json, Router};
use tower_http::compression::CompressionLayer;
use tower_http::cors::{AllowHeaders, CorsLayer};
use utoipa_axum::router::OpenApiRouter;

use super::openapi::{self, route_table};
use super::{
    auth, grants, health, maps, oauth_clients, oauth_consent, oauth_tokens, overview, packs,
    pairing, recordings, socket, stats, sync, telemetry, tenant,
};
use crate::error::ApiError;
use crate::http::middleware::{lease_memory, limit_requests, log_request, security_headers};
use crate::mcp::remote as remote_mcp;
use crate::site::{assets, authorize_page, crawlers, extension, hub_pages, pages, stats_page};
use crate::state::App;

/// The API. Each request counts against its address's rate.
fn api_routes() -> OpenApiRouter<App> {
    route_table! {
        POST   "/api/auth/register"                 => auth::register;
        GET    "/api/auth/validate"                 => auth::validate_key;
        POST   "/api/auth/rotate"                   => auth::rotate;
        PUT    "/api/auth/name"                     => auth::rename;
        POST   "/api/try"                           => auth::register_demo;

        POST   "/api/pair/generate"                 => pairing::generate;
        DELETE "/api/pair/pending"                  => pairing::cancel;
        POST   "/api/pair/exchange"                 => pairing::exchange;
        GET    "/api/pair/validate"                 => pairing::validate_grant;
        POST   "/api/pair/revoke"                   => pairing::sign_out;
        POST   "/api/pair/overview"                 => overview::show;

        GET    "/api/grants"                        => grants::list;
        POST   "/api/grants"                        => grants::create_link;
        DELETE "/api/grants"                        => grants::revoke_all;
        PUT    "/api/grants/{id}"                   => grants::update;
        DELETE "/api/grants/{id}"                   => grants::revoke;

        POST   "/api/oauth/code"                    => oauth_consent::create_code;
        DELETE "/api/oauth/code"                    => oauth_consent::cancel;
        GET    "/api/oauth/pending"                 => oauth_consent::pending;
        POST   "/api/oauth/requests"                => oauth_consent::submit;
        POST   "/api/oauth/requests/{id}/allow"     => oauth_consent::allow;
        POST   "/api/oauth/requests/{id}/deny"      => oauth_consent::deny;
        POST   "/api/oauth/outcome"                 => oauth_consent::outcome;
        POST   "/oauth/register"                    => oauth_clients::register;
        POST   "/oauth/token"                       => oauth_tokens::issue;
        POST   "/oauth/revoke"                      => oauth_tokens::revoke;

        GET    "/.well-known/oauth-authorization-server"   => oauth_clients::server_metadata;
        GET    "/.well-known/oauth-protected-resource"     => oauth_clients::root_metadata;
        GET    "/.well-known/oauth-protected-resource/mcp" => oauth_clients::mcp_metadata;

        GET    "/api/hub/maps"                      => maps::search;
        POST   "/api/hub/maps"                      => maps::publish;
        GET    "/api/hub/maps/{domain}"             => maps::show;
        DELETE "/api/hub/maps/{domain}"             => maps::withdraw;
        GET    "/api/hub/maps/{domain}/revisions"   => maps::revisions;
        DELETE "/api/hub/maps/{domain}/revisions"   => maps::erase_revisions;
        POST   "/api/hub/maps/{domain}/checks"      => maps::check;
        POST   "/api/hub/maps/{domain}/reports"     => maps::report;
        POST   "/api/hub/validate"                  => maps::validate;
        GET    "/api/hub/schema.json"               => maps::schema;
        GET    "/api/hub/author"                    => maps::author;
        PUT    "/api/hub/author"                    => maps::set_handle;
        GET    "/api/hub/packs"                     => packs::search;
        POST   "/api/hub/packs"                     => packs::publish;
        GET    "/api/hub/packs/{id}"                => packs::show;
        DELETE "/api/hub/packs/{id}"                => packs::withdraw;

        GET    "/api/sync"                          => sync::pull;
        POST   "/api/sync"                          => sync::push;
        DELETE "/api/sync/recordings/{id}"          => recordings::delete;
        GET    "/api/sync/recordings/{id}/{part}"   => recordings::get_part;
        PUT    "/api/sync/recordings/{id}/{part}"   => recordings::put_part;

        GET    "/api/tenant"                        => tenant::show;
        DELETE "/api/tenant"                        => tenant::delete;
        POST   "/api/tenant/invite"                 => tenant::invite;
        POST   "/api/tenant/join"                   => tenant::join;
        POST   "/api/tenant/recovery"               => tenant::create_recovery_code;
        POST   "/api/tenant/recover"                => tenant::recover;
        DELETE "/api/tenant/browsers/{id}"          => tenant::remove_browser;
        GET    "/api/tenant/export"                 => tenant::export;

        POST   "/api/telemetry/events"              => telemetry::events;
        POST   "/api/telemetry/forget"              => telemetry::forget;
        POST   "/api/telemetry/optout"              => telemetry::opt_out;
        GET    "/api/public-stats/global"           => stats::global;
        GET    "/api/public-stats/global/series"    => stats::series;
        GET    "/api/public-stats/live"             => stats::live;

        GET    "/ws"                                => socket::connect;
        POST   "/mcp"                               => remote_mcp::serve;
        GET    "/extension.zip"                     => extension::download;
        GET    "/api/extension"                     => extension::version;
    }
}

/// The health checks, which have no rate limit.
fn health_routes() -> OpenApiRouter<App> {
    route_table! {
        GET "/healthz" => health::live;
        GET "/readyz"  => health::ready;
    }
}

/// The site. Only the pages that read the database have a rate limit.
fn site_routes(app: &App) -> Router<App> {
    let limited =
        |route: MethodRouter<App>| route.layer(from_fn_with_state(app.clone(), limit_requests));
    let translated = [
        ("/", get(pages::home)),
        ("/dashboard", get(pages::dashboard)),
        ("/embed", get(pages::embed)),
        ("/try", get(pages::demo)),
        ("/try/sample", get(pages::demo_sample)),
        ("/oauth/authorize", limited(get(authorize_page::show))),
        ("/stats", limited(get(stats_page::show))),
        ("/sitemaps", limited(get(hub_pages::list))),
        ("/sitemaps/{domain}", limited(get(hub_pages::show))),
        ("/sitemaps/@{handle}", limited(get(hub_pages::author))),
        ("/about", get(pages::article)),
        ("/agents", get(pages::article)),
        ("/phantom-stream", get(pages::article)),
        ("/lattice", get(pages::article)),
        ("/prometheus", get(pages::article)),
        ("/support", get(pages::article)),
        ("/privacy", get(pages::article)),
        ("/legal", get(pages::article)),
    ];
    pages::in_every_language(&translated)
        .route("/language/{code}", get(pages::choose_language))
        .route("/robots.txt", get(crawlers::robots))
        .route("/sitemap.xml", limited(get(crawlers::sitemap)))
        .route("/assets/{*path}", get(assets::serve))
        .route("/index.html", get(pages::redirect_stock_url))
        .route("/about.html", get(pages::redirect_stock_url))
        .route("/dashboard.html", get(pages::redirect_stock_url))
        .route("/privacy.html", get(pages::redirect_stock_url))
        .route("/support.html", get(pages::redirect_stock_url))
        .fallback(pages::not_found)
}

/// Everything on the main port, with its middleware.
pub fn router(app: App) -> Router {
    let (api, api_paths) = api_routes().split_for_parts();
    let (health, health_paths) = health_routes().split_for_parts();
    let document = std::sync::Arc::new(openapi::document(api_paths.merge_from(health_paths)));
    api.route("/api/openapi.json", get(async move || Json(document)))
        .method_not_allowed_fallback(async || ApiError::WrongMethod)
        .route("/api/{*unknown}", any(async || ApiError::NotFound("route")))
        .layer(from_fn_with_state(app.clone(), limit_requests))
        .layer(from_fn_with_state(app.clone(), lease_memory))
        // Credentials travel in headers, never in cookies, so another origin gains nothing.
        // A wildcard would not cover `Authorization`.
        .layer(CorsLayer::permissive().allow_headers(AllowHeaders::mirror_request()))
        .merge(
            site_routes(&app)
                .layer(CompressionLayer::new())
                .layer(from_fn_with_state(app.clone(), lease_memory)),
        )
        .merge(health)
        .layer(map_response_with_state(app.clone(), security_headers))
        .layer(from_fn(log_request))
        .with_state(app)
}

/// The port that `FSB_METRICS_ADDR` names.
pub fn metrics_router(app: App) -> Router {
    Router::new().route("/metrics", get(health::metrics)).with_state(app)
}
