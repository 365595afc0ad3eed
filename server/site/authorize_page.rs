//! Serves the page to which an OAuth client sends its user, and which asks for the extension's code.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;

use super::context::{ContentPolicy, PageContext};
use crate::auth::authorization_request::{AuthorizationError, AuthorizationRequest};
use crate::domain::oauth::OAuthError;

#[derive(Template)]
#[template(path = "authorize.html")]
struct AuthorizePage<'a> {
    ctx: &'a PageContext,
    request: AuthorizationRequest,
    cancel_url: String,
}

#[derive(Template)]
#[template(path = "authorize_error.html")]
struct ErrorPage<'a> {
    ctx: &'a PageContext,
    /// The end of the message's key.
    cause: &'a str,
    /// The fault in English, the client's host, and the URL that reports the fault to it.
    report: Option<(String, String, String)>,
}

/// A faulty request is never redirected by itself: anyone can register any address.
pub async fn show(ctx: PageContext) -> Response {
    let (ctx, issuer) = (&ctx, ctx.server.to_string());
    let parsed = AuthorizationRequest::parse(&ctx.app.store, &issuer, &ctx.query).await;
    let (cause, report) = match parsed {
        Ok(request) => {
            let cancel_url = request.callback.with_error(&issuer, &OAuthError::access_denied());
            let page = AuthorizePage { ctx, request, cancel_url };
            return ctx.render_unstored(StatusCode::OK, ContentPolicy::Unframed, &page);
        }
        Err(AuthorizationError::Other(error)) => return ctx.render_error(error),
        Err(AuthorizationError::UnknownClient) => ("unknown-client", None),
        Err(AuthorizationError::UnknownRedirectUri) => ("unknown-redirect", None),
        Err(AuthorizationError::Invalid(callback, error)) => {
            let url = callback.with_error(&issuer, &error);
            ("invalid", Some((error.to_string(), callback.uri.host(), url)))
        }
    };
    let page = ErrorPage { ctx, cause, report };
    ctx.render_unstored(StatusCode::BAD_REQUEST, ContentPolicy::Unframed, &page)
}
