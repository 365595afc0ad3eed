//! The site's routes, its pages of prose, and the files that crawlers read.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, LOCATION, SET_COOKIE, VARY};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use serde::Deserialize;

use super::frame::{Frame, Policy};
use super::words::{COOKIE_NAME, LANGUAGES, Language};
use super::{hub_pages, stats_page};
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::Params;
use crate::limits;
use crate::store::MapFilter;

/// Each is made of the messages `NAME-title`, `NAME-lead`, then `NAME-1-title`, `NAME-1` and so on.
const ARTICLES: [&str; 8] =
    ["about", "agents", "phantom-stream", "lattice", "prometheus", "support", "privacy", "legal"];
const LISTED_MAPS: usize = 2000;
const YEAR_SECONDS: u32 = 365 * 24 * 60 * 60;

macro_rules! page {
    ($path:literal, $policy:ident) => {{
        #[derive(Template)]
        #[template(path = $path)]
        struct Page<'a> {
            f: &'a Frame,
        }
        |f: Frame| f.show(Policy::$policy, &Page { f: &f })
    }};
}

#[derive(Template)]
#[template(path = "article.html")]
struct Article<'a> {
    f: &'a Frame,
    name: &'a str,
    /// Titles and bodies, in HTML.
    sections: Vec<(String, String)>,
}

fn article(f: &Frame, name: &str) -> Response {
    let section =
        |n| f.message(&format!("{name}-{n}-title"), 0).zip(f.message(&format!("{name}-{n}"), 0));
    f.show(Policy::Plain, &Article { f, name, sections: (1..).map_while(section).collect() })
}

fn moved(to: String) -> Response {
    (StatusCode::FOUND, [(LOCATION, to), (VARY, "Accept-Language, Cookie".to_owned())])
        .into_response()
}

async fn home(f: Frame) -> Response {
    match f.prefix.is_empty() && f.language.code != LANGUAGES[0].code {
        true => moved(format!("/{}/", f.language.code)),
        false => page!("home.html", Plain)(f),
    }
}

pub fn routes(app: &App) -> Router<App> {
    let limited = |route: MethodRouter<App>| {
        route.layer(from_fn_with_state(app.clone(), limits::limit_requests))
    };
    let mut pages = vec![
        ("/dashboard".to_owned(), get(async |f| page!("dashboard.html", Mirror)(f))),
        ("/embed".to_owned(), get(async |f| page!("embed.html", Embedded)(f))),
        ("/try".to_owned(), get(async |f| page!("try.html", Mirror)(f))),
        ("/try/sample".to_owned(), get(async |f| page!("sample.html", Mirror)(f))),
        ("/stats".to_owned(), limited(get(stats_page::show))),
        ("/sitemaps".to_owned(), limited(get(hub_pages::list))),
        ("/sitemaps/{domain}".to_owned(), limited(get(hub_pages::show))),
    ];
    pages.extend(
        ARTICLES.map(|name| (format!("/{name}"), get(async move |f: Frame| article(&f, name)))),
    );
    let unslash = async |f: Frame| {
        Redirect::permanent(&format!("{}{}{}", f.prefix, f.path.trim_end_matches('/'), f.query))
    };

    let mut router = Router::new()
        .route("/", get(home))
        .route("/robots.txt", get(robots))
        .route("/sitemap.xml", limited(get(sitemap)))
        .route("/language/{code}", get(choose_language));
    for language in LANGUAGES.iter() {
        router = router
            .route(&format!("/{}", language.code), get(home))
            .route(&format!("/{}/", language.code), get(home));
    }
    for prefix in
        LANGUAGES.iter().map(|language| format!("/{}", language.code)).chain([String::new()])
    {
        for (path, route) in &pages {
            router = router
                .route(&format!("{prefix}{path}"), route.clone())
                .route(&format!("{prefix}{path}/"), get(unslash));
        }
    }
    // Stock FSB's former addresses.
    for name in ["index", "about", "dashboard", "privacy", "support"] {
        router = router.route(
            &format!("/{name}.html"),
            get(async move || moved(format!("/{}", name.replace("index", "")))),
        );
    }
    router
}

pub async fn not_found(f: Frame) -> Response {
    f.refuse(ApiError::NotFound("page"))
}

#[derive(Deserialize)]
struct Return {
    #[serde(default)]
    to: String,
}

async fn choose_language(
    f: Frame,
    Path(code): Path<String>,
    Params(Return { to }): Params<Return>,
) -> Response {
    let Some(Language { code, .. }) = Language::named(&code) else { return not_found(f).await };
    let cookie = format!("{COOKIE_NAME}={code}; Path=/; Max-Age={YEAR_SECONDS}; SameSite=Lax");
    // Behind the prefix, `to` cannot name another site.
    let to = if to.starts_with('/') && to.bytes().all(|byte| byte.is_ascii_graphic()) {
        &to
    } else {
        "/"
    };
    ([(SET_COOKIE, cookie)], moved(format!("{}/{code}{to}", f.server))).into_response()
}

fn for_crawlers(kind: &'static str, body: String) -> impl IntoResponse {
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=3600")], body)
}

async fn robots(f: Frame) -> impl IntoResponse {
    let rules = format!(
        "User-agent: *\nDisallow: /api/\nDisallow: /language/\n\nSitemap: {}/sitemap.xml\n",
        f.server
    );
    for_crawlers("text/plain; charset=utf-8", rules)
}

async fn sitemap(f: Frame) -> ApiResult<impl IntoResponse> {
    let maps = f.app.store.maps(&MapFilter::default(), 0, LISTED_MAPS).await?;
    let maps = std::collections::BTreeSet::from_iter(
        maps.iter().map(|map| format!("sitemaps/{}", map.domain)),
    );
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n".to_owned();
    for path in ["", "try", "stats", "sitemaps"]
        .into_iter()
        .chain(ARTICLES)
        .chain(maps.iter().map(String::as_str))
    {
        for language in LANGUAGES.iter() {
            xml += &format!("<url><loc>{}/{path}</loc></url>\n", f.root_in(language));
        }
    }
    Ok(for_crawlers("application/xml", xml + "</urlset>\n"))
}
