//! Queries of the site-map hub that the API and the site share: searching, and loading a map.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::{MapChanges, SiteMap, is_id, normalize_category, parse_domain, tokenize};
use crate::error::{ApiError, ApiResult, require};
use crate::store::Store;
use crate::store::maps::{MapFilter, MapRevision, MapSummary};

pub const PAGE_SIZE: usize = 20;
const MAX_PAGE: usize = 5000;
const MAX_QUERY_LENGTH: usize = 300;
const MAX_QUERY_WORDS: usize = 12;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct MapSearch {
    /// Words, each of which must begin a word of the map; or a domain or a URL.
    pub q: String,
    pub domain: String,
    pub category: String,
    /// From 1.
    pub page: Option<usize>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MapSearchResults {
    pub maps: Vec<MapSummary>,
    pub page: usize,
    pub has_more: bool,
}

/// Splits a query into the words that are searched for.
pub fn query_words(query: &str) -> Vec<String> {
    tokenize(query).into_iter().take(MAX_QUERY_WORDS).collect()
}

/// Checks a search's bounds, and returns its page number.
pub fn validate_search(page: Option<usize>, q: &str) -> ApiResult<usize> {
    let page = page.unwrap_or(1);
    require!((1..=MAX_PAGE).contains(&page), "page must be from 1 to {MAX_PAGE}.");
    let is_short = q.chars().count() <= MAX_QUERY_LENGTH;
    require!(is_short, "q is longer than {MAX_QUERY_LENGTH} characters.");
    Ok(page)
}

impl MapSearch {
    pub async fn run(&self, store: &Store) -> ApiResult<MapSearchResults> {
        let page = validate_search(self.page, &self.q)?;
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        // A pasted URL means its site, without its scheme and path.
        let site = parse_domain(&self.q)
            .filter(|_| self.q.contains('.') && self.q.contains(char::is_alphabetic));
        let filter = MapFilter {
            words: query_words(site.as_ref().unwrap_or(&self.q)),
            domain: given(&self.domain).map(|typed| require_domain(&typed)).transpose()?,
            category: given(&normalize_category(&self.category)),
            preferred_domain: site,
            ..MapFilter::default()
        };
        let has_no_words = filter.words.is_empty() && given(&self.q).is_some();
        let mut maps = match has_no_words {
            true => Vec::new(),
            false => store.maps(&filter, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1).await?,
        };
        let has_more = maps.len() > PAGE_SIZE;
        maps.truncate(PAGE_SIZE);
        Ok(MapSearchResults { maps, page, has_more })
    }
}

pub fn require_domain(typed: &str) -> ApiResult<String> {
    let expected = || "domain must be a host name such as example.com.".to_owned();
    parse_domain(typed).ok_or_else(|| ApiError::BadRequest(expected()))
}

/// Chooses one of a domain's maps. The default is the best one, at its newest revision.
#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MapQuery {
    pub id: Option<String>,
    pub revision: Option<i64>,
}

/// A map with its hub listing. It can be published again as it is.
#[derive(Serialize, ToSchema)]
pub struct PublishedMap {
    #[serde(flatten)]
    pub map: SiteMap,
    /// The revision that this is. `hub.revision` is the newest.
    pub revision: i64,
    pub hub: MapSummary,
}

impl MapQuery {
    pub async fn summary(&self, store: &Store, domain: &str) -> ApiResult<MapSummary> {
        let domain = parse_domain(domain).filter(|_| self.id.as_deref().is_none_or(is_id));
        let domain = Some(domain.ok_or(ApiError::NotFound("map"))?);
        let filter = MapFilter { domain, id: self.id.clone(), ..MapFilter::default() };
        store.maps(&filter, 0, 1).await?.pop().ok_or(ApiError::NotFound("map"))
    }

    pub async fn load(&self, store: &Store, domain: &str) -> ApiResult<PublishedMap> {
        let hub = self.summary(store, domain).await?;
        let revision = self.revision.unwrap_or(hub.revision);
        let map = store.map_revision(&hub.id, revision).await?;
        Ok(PublishedMap { map: map.ok_or(ApiError::NotFound("revision"))?, revision, hub })
    }
}

#[derive(Serialize, ToSchema)]
pub struct MapHistory {
    /// Those that are kept, newest first.
    pub revisions: Vec<MapRevision>,
    /// What the chosen revision changed. Null for the oldest that is kept.
    #[schema(required)]
    pub changes: Option<MapChanges>,
}

impl PublishedMap {
    pub async fn history(&self, store: &Store) -> ApiResult<MapHistory> {
        let previous = store.map_revision(&self.hub.id, self.revision - 1).await?;
        Ok(MapHistory {
            revisions: store.map_revisions(&self.hub.id).await?,
            changes: previous.map(|previous| self.map.changes_since(&previous)),
        })
    }
}
