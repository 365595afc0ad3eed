//! What every page is rendered with: its language, its links and assets, and its security policy.

use std::convert::Infallible;

use askama::Template;
use askama::filters::{Html, Safe, escape};
use axum::extract::FromRequestParts;
use axum::http::header::{CONTENT_LANGUAGE, CONTENT_SECURITY_POLICY, CONTENT_TYPE, VARY};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use fluent_bundle::FluentArgs;
use sha2::{Digest, Sha256};

use super::assets::{asset_url, with_etag};
use super::i18n::{LANGUAGES, Language};
use crate::config::Origin;
use crate::error::ApiError;
use crate::http::extract::CallerUrl;
use crate::state::App;

/// Which Content Security Policy a page gets.
#[derive(Clone, Copy, PartialEq)]
pub enum ContentPolicy {
    /// Loads from this origin only.
    Plain,
    /// The same, and not even this origin may frame it.
    Unframed,
    /// Holds a mirror, whose blank iframe inherits the policy and shows other sites' content.
    Mirror,
    /// A mirror that any site may frame.
    Embedded,
}

/// The request as a page sees it. Templates call it `ctx`.
pub struct PageContext {
    pub app: App,
    pub server: Origin,
    pub language: &'static Language,
    /// The language prefix of the URL: `/es`, or nothing.
    pub prefix: String,
    /// The URL's path, without the prefix.
    pub path: String,
    /// The URL's query, with its question mark.
    pub query: String,
    headers: HeaderMap,
}

impl FromRequestParts<App> for PageContext {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let CallerUrl(server) = CallerUrl::from_request_parts(parts, app).await?;
        let whole = parts.uri.path();
        let prefixed =
            LANGUAGES.iter().find(|language| whole.split('/').nth(1) == Some(language.code));
        let prefix = prefixed.map_or(String::new(), |language| format!("/{}", language.code));
        Ok(Self {
            app: app.clone(),
            server,
            language: prefixed.unwrap_or_else(|| Language::negotiate(&parts.headers)),
            path: format!("/{}", whole[prefix.len()..].trim_start_matches(['/', '\\'])),
            query: parts.uri.query().map_or(String::new(), |query| format!("?{query}")),
            prefix,
            headers: parts.headers.clone(),
        })
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ErrorPage<'a> {
    ctx: &'a PageContext,
    key: &'a str,
    detail: String,
}

impl PageContext {
    /// Translates a message, giving it this server's configuration as variables.
    pub fn message(&self, key: &str, count: i64) -> Option<String> {
        let config = &self.app.config;
        let yes = |value| if value { "yes" } else { "no" };
        let mut arguments = FluentArgs::new();
        arguments.set("count", count);
        arguments.set("server", self.server.to_string());
        arguments.set("site", self.prefix.as_str());
        arguments.set("floor", config.anonymity_floor);
        arguments.set("quota", config.limits.sync_bytes >> 20);
        arguments.set("database", if config.uses_postgres() { "Postgres" } else { "SQLite" });
        for (name, value) in [
            ("cluster", config.redis.is_some()),
            ("invited", !config.invite_codes.is_empty()),
            ("limited", config.limits.are_enforced),
            ("finer", config.geo_database.is_some()),
            ("logged", config.log_level >= tracing::Level::INFO),
            ("traced", crate::observe::logs::exports_traces()),
            ("named", config.operator.is_some()),
        ] {
            arguments.set(name, yes(value));
        }
        let Ok(operator) = escape(config.operator.as_deref().unwrap_or_default(), Html);
        arguments.set("operator", operator.to_string());
        self.language.message(key, &arguments)
    }

    /// Translates a message, as HTML.
    pub fn t(&self, key: &str) -> Safe<String> {
        self.t_count(key, &0)
    }

    /// Translates the message `NAME-part`.
    pub fn t_part(&self, name: &str, part: &str) -> Safe<String> {
        self.t(&format!("{name}-{part}"))
    }

    pub fn t_count(&self, key: &str, count: &i64) -> Safe<String> {
        Safe(self.message(key, *count).unwrap_or_else(|| format!("⟦{key}⟧")))
    }

    pub fn is_under(&self, page: &str) -> bool {
        self.path.split('/').nth(1) == Some(page)
    }

    pub fn asset(&self, name: &str) -> String {
        asset_url(&self.app.files, name)
    }

    pub fn languages(&self) -> &'static [Language] {
        &*LANGUAGES
    }

    /// The site's address in a language, without a trailing slash.
    pub fn root_in(&self, language: &Language) -> String {
        match language.code == LANGUAGES[0].code {
            true => self.server.to_string(),
            false => format!("{}/{}", self.server, language.code),
        }
    }

    pub fn render(&self, policy: ContentPolicy, page: &impl Template) -> Response {
        let html = match page.render() {
            Ok(html) => html,
            Err(error) => return ApiError::Internal(error.into()).into_response(),
        };
        let page =
            with_etag(&self.headers, &Sha256::digest(&html), "text/html; charset=utf-8", html);
        self.with_security_headers(policy, page)
    }

    /// Renders a page that no cache may keep.
    pub fn render_unstored(
        &self,
        status: StatusCode,
        policy: ContentPolicy,
        page: &impl Template,
    ) -> Response {
        match page.render() {
            Ok(html) => self.with_security_headers(policy, (status, axum::response::Html(html))),
            Err(error) => ApiError::Internal(error.into()).into_response(),
        }
    }

    /// Renders an error as a page, with the status that the API would give.
    pub fn render_error(&self, error: ApiError) -> Response {
        let is_not_found = error.status() == StatusCode::NOT_FOUND;
        let (key, detail) =
            if is_not_found { ("lost", String::new()) } else { ("failed", error.to_string()) };
        let html = ErrorPage { ctx: self, key, detail }.render().unwrap_or_default();
        let (mut head, _) = error.into_response().into_parts();
        head.headers.remove(CONTENT_TYPE);
        let page = (head, axum::response::Html(html));
        self.with_security_headers(ContentPolicy::Plain, page)
    }

    fn with_security_headers(&self, policy: ContentPolicy, page: impl IntoResponse) -> Response {
        let content = if matches!(policy, ContentPolicy::Plain | ContentPolicy::Unframed) {
            "style-src 'self'; img-src 'self' data:; font-src 'self'; base-uri 'none'".to_owned()
        } else {
            let private: String =
                self.app.config.media_origins.iter().map(|o| format!(" {o}")).collect();
            let media = format!("'self' blob: data: https:{private}");
            format!(
                "style-src 'self' 'unsafe-inline' blob: https:{private}; \
                 img-src {media}; font-src {media}; media-src {media}"
            )
        };
        let ancestors = match policy {
            ContentPolicy::Embedded => "",
            ContentPolicy::Unframed => "; frame-ancestors 'none'",
            ContentPolicy::Plain | ContentPolicy::Mirror => "; frame-ancestors 'self'",
        };
        // Older Safari does not count WebSockets as 'self'.
        let csp = format!(
            "default-src 'none'; script-src 'self'; connect-src 'self' blob: data: {}; \
             frame-src 'self'; manifest-src 'self'; form-action 'self'; {content}{ancestors}",
            self.server.websocket()
        );
        let headers = [
            (CONTENT_SECURITY_POLICY, &*csp),
            (CONTENT_LANGUAGE, self.language.code),
            (VARY, "Accept-Language, Cookie"),
        ];
        (headers, page).into_response()
    }
}
