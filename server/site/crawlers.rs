//! Serves the files that crawlers read: `/robots.txt` and `/sitemap.xml`.

use std::collections::BTreeSet;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;

use super::context::PageContext;
use super::i18n::LANGUAGES;
use crate::error::ApiResult;
use crate::store::maps::MapFilter;

/// The pages that `/sitemap.xml` lists, apart from the hub's maps.
const INDEXED_PAGES: &[&str] = &[
    "",
    "try",
    "stats",
    "sitemaps",
    "about",
    "agents",
    "phantom-stream",
    "lattice",
    "prometheus",
    "support",
    "privacy",
    "legal",
];
const MAX_INDEXED_MAPS: usize = 2000;

fn cached_for_an_hour(kind: &'static str, body: String) -> impl IntoResponse {
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=3600")], body)
}

pub async fn robots(ctx: PageContext) -> impl IntoResponse {
    let rules = "User-agent: *\nDisallow: /api/\nDisallow: /language/\n";
    let rules = format!("{rules}\nSitemap: {}/sitemap.xml\n", ctx.server);
    cached_for_an_hour("text/plain; charset=utf-8", rules)
}

pub async fn sitemap(ctx: PageContext) -> ApiResult<impl IntoResponse> {
    let maps = ctx.app.store.maps(&MapFilter::default(), 0, MAX_INDEXED_MAPS).await?;
    let maps: BTreeSet<_> = maps.iter().map(|map| format!("sitemaps/{}", map.domain)).collect();
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n".to_owned();
    for path in INDEXED_PAGES.iter().copied().chain(maps.iter().map(String::as_str)) {
        for language in LANGUAGES.iter() {
            xml += &format!("<url><loc>{}/{path}</loc></url>\n", ctx.root_in(language));
        }
    }
    Ok(cached_for_an_hour("application/xml", xml + "</urlset>\n"))
}
