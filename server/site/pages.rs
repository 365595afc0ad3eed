//! The HTML pages, each with its Content-Security-Policy.

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use sha2::{Digest, Sha256};

use super::revalidated;
use crate::app::App;
use crate::config::Origin;
use crate::error::ApiResult;
use crate::extract::ServerUrl;

#[derive(Clone, Copy, PartialEq)]
enum Policy {
    /// Loads from this origin only.
    Plain,
    /// Holds a mirror, whose blank iframe inherits the policy and shows other sites' content.
    Mirror,
    /// A mirror that any site may frame.
    Embedded,
}

type Render = fn(&Origin) -> askama::Result<String>;

macro_rules! template {
    ($path:literal) => {{
        #[derive(Template)]
        #[template(path = $path)]
        struct Page<'a> {
            #[allow(dead_code, reason = "not every page shows the URL")]
            server_url: &'a Origin,
        }
        |server_url| Page { server_url }.render()
    }};
}

const PAGES: [(&str, Policy, Render); 5] = [
    ("/", Policy::Plain, template!("home.html")),
    ("/dashboard", Policy::Mirror, template!("dashboard.html")),
    ("/embed", Policy::Embedded, template!("embed.html")),
    ("/try", Policy::Mirror, template!("try.html")),
    ("/try/sample", Policy::Mirror, template!("sample.html")),
];
const NOT_FOUND: Render = template!("not_found.html");

pub fn routes() -> Router<App> {
    PAGES.into_iter().fold(Router::new(), |router, (path, policy, render)| {
        let show = async move |State(app): State<App>, ServerUrl(server), headers: HeaderMap| {
            let html = render(&server).map_err(anyhow::Error::from)?;
            let page =
                revalidated(&headers, &Sha256::digest(&html), "text/html; charset=utf-8", html);
            ApiResult::Ok(secured(&app, &server, policy, page))
        };
        let router = router.route(path, get(show));
        match path {
            "/" => router,
            _ => router.route(&format!("{path}/"), get(async move || Redirect::permanent(path))),
        }
    })
}

pub async fn not_found(
    State(app): State<App>,
    ServerUrl(server): ServerUrl,
) -> ApiResult<Response> {
    let html = NOT_FOUND(&server).map_err(anyhow::Error::from)?;
    Ok(secured(&app, &server, Policy::Plain, (StatusCode::NOT_FOUND, Html(html))))
}

fn secured(app: &App, server: &Origin, policy: Policy, page: impl IntoResponse) -> Response {
    let content = if policy == Policy::Plain {
        "style-src 'self'; img-src 'self' data:; font-src 'self'; base-uri 'none'".to_owned()
    } else {
        let private: String = app.config.media_origins.iter().map(|o| format!(" {o}")).collect();
        let media = format!("'self' blob: data: https:{private}");
        format!(
            "style-src 'self' 'unsafe-inline' blob: https:{private}; \
             img-src {media}; font-src {media}; media-src {media}"
        )
    };
    let ancestors = if policy == Policy::Embedded { "" } else { "; frame-ancestors 'self'" };
    // Older Safari does not count WebSockets as 'self'.
    let csp = format!(
        "default-src 'none'; script-src 'self'; connect-src 'self' blob: data: {}; \
         frame-src 'self'; manifest-src 'self'; form-action 'self'; {content}{ancestors}",
        server.websocket()
    );
    ([(CONTENT_SECURITY_POLICY, csp)], page).into_response()
}
