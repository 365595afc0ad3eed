//! The hub's pages: searching it, an author's maps, and reading a map.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Serialize;

use super::context::{ContentPolicy, PageContext};
use crate::domain::{normalize_handle, parse_domain, unicode_domain};
use crate::error::{ApiError, ApiResult};
use crate::http::extract::Params;
use crate::hub::{MapHistory, MapQuery, MapSearch, MapSearchResults, PAGE_SIZE, PublishedMap};
use crate::memory::RequestMemory;
use crate::store::maps::{MapFilter, MapSummary};

/// What a map's page lists of added facts.
const MAX_CHANGES_BYTES: usize = 32 << 10;
/// How the made-up domain of an app's map ends.
const APP_DOMAIN_SUFFIX: &str = ".app.invalid";

#[derive(Template)]
#[template(path = "maps.html")]
struct MapListPage<'a> {
    ctx: &'a PageContext,
    search: &'a MapSearch,
    found: MapSearchResults,
    categories: Vec<String>,
    has_bad_domain: bool,
}

impl MapListPage<'_> {
    fn link(&self, page: usize) -> String {
        let MapSearch { q, domain, category, author, mark, .. } = self.search;
        let fields = [
            ("q", q),
            ("domain", domain),
            ("category", category),
            ("author", author),
            ("mark", mark),
            ("page", &page.to_string()),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        format!("?{}", query.extend_pairs(given).finish())
    }
}

pub async fn list(ctx: PageContext, search: ApiResult<Params<MapSearch>>) -> Response {
    let page = async {
        let Params(search) = search?;
        let has_bad_domain =
            !search.domain.trim().is_empty() && parse_domain(&search.domain).is_none();
        let found = match has_bad_domain {
            true => MapSearchResults { maps: Vec::new(), page: 1, has_more: false },
            false => search.run(&ctx.app.store).await?,
        };
        let mut categories = ctx.app.store.map_categories().await?;
        if !search.category.is_empty() && !categories.contains(&search.category) {
            categories.push(search.category.clone());
        }
        let page = MapListPage { ctx: &ctx, search: &search, found, categories, has_bad_domain };
        let mut response = ctx.render(ContentPolicy::Plain, &page);
        if has_bad_domain && response.status().is_success() {
            *response.status_mut() = StatusCode::BAD_REQUEST;
        }
        Ok(response)
    };
    page.await.unwrap_or_else(|error| ctx.render_error(error))
}

#[derive(Template)]
#[template(path = "author.html")]
struct AuthorPage<'a> {
    ctx: &'a PageContext,
    handle: &'a str,
    found: MapSearchResults,
}

impl AuthorPage<'_> {
    fn link(&self, page: usize) -> String {
        format!("?page={page}")
    }
}

pub async fn author(
    ctx: PageContext,
    Path(handle): Path<String>,
    search: ApiResult<Params<MapSearch>>,
) -> Response {
    let page = async {
        let author = normalize_handle(&handle);
        let search = MapSearch { author, page: search?.0.page, ..MapSearch::default() };
        let found = search.run(&ctx.app.store).await?;
        if search.author.is_empty() || found.maps.is_empty() {
            return Err(ApiError::NotFound("author"));
        }
        let page = AuthorPage { ctx: &ctx, handle: &search.author, found };
        Ok(ctx.render(ContentPolicy::Plain, &page))
    };
    page.await.unwrap_or_else(|error| ctx.render_error(error))
}

#[derive(Template)]
#[template(path = "map.html")]
struct MapPage<'a> {
    ctx: &'a PageContext,
    shown: PublishedMap,
    history: MapHistory,
    others: Vec<MapSummary>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outline<Pages, Navigation, Links> {
    pages: Pages,
    navigation: Navigation,
    page_links: Links,
}

impl MapPage<'_> {
    fn advice(&self) -> [(&str, &[String]); 2] {
        [("map-workflows", &self.shown.map.workflows), ("map-tips", &self.shown.map.tips)]
    }

    /// The parts of the map that the graph draws, as JSON.
    fn outline(&self) -> String {
        let map = &self.shown.map;
        let outline =
            Outline { pages: &map.pages, navigation: &map.navigation, page_links: &map.page_links };
        serde_json::to_string(&outline).unwrap_or_default()
    }
}

pub async fn show(
    ctx: PageContext,
    memory: RequestMemory,
    Path(domain): Path<String>,
    query: ApiResult<Params<MapQuery>>,
) -> Response {
    let page = async {
        let (shown, history) =
            query?.0.load_with_history(&ctx.app.store, &memory, &domain, MAX_CHANGES_BYTES).await?;
        let filter = MapFilter { domain: Some(shown.hub.domain.clone()), ..MapFilter::default() };
        let mut others = ctx.app.store.maps(&filter, 0, PAGE_SIZE).await?;
        others.retain(|other| other.id != shown.hub.id);
        Ok(ctx.render(ContentPolicy::Plain, &MapPage { ctx: &ctx, history, shown, others }))
    };
    page.await.unwrap_or_else(|error| ctx.render_error(error))
}

impl MapSummary {
    /// The domain, or the app's name if the domain is made up.
    fn title(&self) -> &str {
        let app = self.app.as_ref().filter(|_| self.domain.ends_with(APP_DOMAIN_SUFFIX));
        app.map_or(&self.domain, |app| &app.name)
    }

    /// The domain in Unicode, if that differs. It is shown only beside the domain, as it could pass
    /// for another.
    fn unicode_name(&self) -> Option<String> {
        Some(unicode_domain(&self.domain)).filter(|name| *name != self.domain)
    }
}
