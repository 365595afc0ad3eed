//! Serves the site's static pages, in each language.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::http::header::{LOCATION, SET_COOKIE, VARY};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use serde::Deserialize;

use super::context::{ContentPolicy, PageContext};
use super::i18n::{COOKIE_NAME, LANGUAGES, Language};
use crate::error::ApiError;
use crate::http::extract::Params;
use crate::state::App;

const YEAR_SECONDS: u32 = 365 * 24 * 60 * 60;

/// Defines a handler that renders a template with nothing but the page's context.
macro_rules! page {
    ($name:ident, $path:literal, $policy:ident) => {
        pub async fn $name(ctx: PageContext) -> Response {
            #[derive(Template)]
            #[template(path = $path)]
            struct Page<'a> {
                ctx: &'a PageContext,
            }
            ctx.render(ContentPolicy::$policy, &Page { ctx: &ctx })
        }
    };
}

page!(home_page, "home.html", Plain);
page!(dashboard, "dashboard.html", Mirror);
page!(embed, "embed.html", Embedded);
page!(demo, "try.html", Mirror);
page!(demo_sample, "sample.html", Mirror);

#[derive(Template)]
#[template(path = "article.html")]
struct Article<'a> {
    ctx: &'a PageContext,
    name: &'a str,
    /// Titles and bodies, in HTML.
    sections: Vec<(String, String)>,
}

/// Renders `/NAME` from the messages `NAME-title`, `NAME-lead`, `NAME-1-title`, `NAME-1` and so on.
pub async fn article(ctx: PageContext) -> Response {
    let (ctx, name) = (&ctx, ctx.path.trim_start_matches('/'));
    let section = |n| {
        ctx.message(&format!("{name}-{n}-title"), 0).zip(ctx.message(&format!("{name}-{n}"), 0))
    };
    let sections = (1..).map_while(section).collect();
    ctx.render(ContentPolicy::Plain, &Article { ctx, name, sections })
}

fn redirect(to: String) -> Response {
    (StatusCode::FOUND, [(LOCATION, to), (VARY, "Accept-Language, Cookie".to_owned())])
        .into_response()
}

pub async fn home(ctx: PageContext) -> Response {
    match ctx.prefix.is_empty() && ctx.language.code != LANGUAGES[0].code {
        true => redirect(format!("/{}/", ctx.language.code)),
        false => home_page(ctx).await,
    }
}

/// Routes each page as it is and under each language's prefix, such as `/es`. A trailing slash
/// redirects to the path without it.
pub fn in_every_language(pages: &[(&str, MethodRouter<App>)]) -> Router<App> {
    let remove_slash = async |PageContext { prefix, path, query, .. }| {
        Redirect::permanent(&format!("{prefix}{}{query}", path.trim_end_matches('/')))
    };
    let prefixes = LANGUAGES.iter().map(|language| format!("/{}", language.code));
    let mut router = Router::new();
    for prefix in prefixes.chain([String::new()]) {
        for (path, route) in pages {
            router = router.route(&format!("{prefix}{path}"), route.clone());
            if *path != "/" {
                router = router.route(&format!("{prefix}{path}/"), get(remove_slash));
            } else if !prefix.is_empty() {
                router = router.route(&prefix, route.clone());
            }
        }
    }
    router
}

/// Redirects one of stock FSB's former addresses, such as `/about.html`, to its page.
pub async fn redirect_stock_url(uri: Uri) -> Response {
    redirect(uri.path().trim_end_matches(".html").replace("index", ""))
}

pub async fn not_found(ctx: PageContext) -> Response {
    ctx.render_error(ApiError::NotFound("page"))
}

#[derive(Deserialize)]
pub struct ReturnTo {
    #[serde(default)]
    to: String,
}

pub async fn choose_language(
    ctx: PageContext,
    Path(code): Path<String>,
    Params(ReturnTo { to }): Params<ReturnTo>,
) -> Response {
    let Some(Language { code, .. }) = Language::from_tag(&code) else {
        return not_found(ctx).await;
    };
    let cookie = format!("{COOKIE_NAME}={code}; Path=/; Max-Age={YEAR_SECONDS}; SameSite=Lax");
    // Behind the prefix, `to` cannot name another site.
    let is_path = to.starts_with('/') && to.bytes().all(|byte| byte.is_ascii_graphic());
    let to = if is_path { &to } else { "/" };
    ([(SET_COOKIE, cookie)], redirect(format!("{}/{code}{to}", ctx.server))).into_response()
}
