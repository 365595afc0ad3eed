//! The site-map hub's routes for anyone: searching, reading and comparing maps.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::{MapChanges, SiteMap, is_id, parse_domain, tidy_category, tokenize};
use crate::error::{ApiError, ApiResult};
use crate::store::Store;
use crate::store::maps::{MapFilter, MapRevision, MapSummary};

pub const PAGE_SIZE: usize = 20;
const LAST_PAGE: usize = 5000;
const LONGEST_QUERY: usize = 300;
pub const MOST_QUERY_WORDS: usize = 12;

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

pub fn checked_page(page: Option<usize>, q: &str) -> ApiResult<usize> {
    let page = page.unwrap_or(1);
    if !(1..=LAST_PAGE).contains(&page) {
        return Err(ApiError::BadRequest(format!("page must be from 1 to {LAST_PAGE}.")));
    }
    if q.chars().count() > LONGEST_QUERY {
        return Err(ApiError::BadRequest(format!("q is longer than {LONGEST_QUERY} characters.")));
    }
    Ok(page)
}

impl MapSearch {
    pub async fn run(&self, store: &Store) -> ApiResult<MapSearchResults> {
        let page = checked_page(self.page, &self.q)?;
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        // A pasted URL means its site, without its scheme and path.
        let site = parse_domain(&self.q)
            .filter(|_| self.q.contains('.') && self.q.contains(char::is_alphabetic));
        let mut filter = MapFilter {
            words: tokenize(site.as_ref().unwrap_or(&self.q)),
            domain: given(&self.domain).map(|typed| domain_of(&typed)).transpose()?,
            category: given(&tidy_category(&self.category)),
            first: site,
            ..MapFilter::default()
        };
        filter.words.truncate(MOST_QUERY_WORDS);
        let is_hopeless = filter.words.is_empty() && given(&self.q).is_some();
        let mut maps = match is_hopeless {
            true => Vec::new(),
            false => store.maps(&filter, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1).await?,
        };
        let has_more = maps.len() > PAGE_SIZE;
        maps.truncate(PAGE_SIZE);
        Ok(MapSearchResults { maps, page, has_more })
    }
}

pub fn domain_of(typed: &str) -> ApiResult<String> {
    let expected = || "domain must be a host name such as example.com.".to_owned();
    parse_domain(typed).ok_or_else(|| ApiError::BadRequest(expected()))
}

/// Which of a domain's maps: by default the best, as it is now.
#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MapQuery {
    pub id: Option<String>,
    pub revision: Option<i64>,
}

/// A map, which can be published again as it is.
#[derive(Serialize, ToSchema)]
pub struct PublishedMap {
    #[serde(flatten)]
    pub map: SiteMap,
    /// `hub.revision` is the newest, and this the one at hand.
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
    /// What the chosen revision changed. Absent for the oldest that is kept.
    #[schema(required)]
    pub changes: Option<MapChanges>,
}

impl PublishedMap {
    pub async fn history(&self, store: &Store) -> ApiResult<MapHistory> {
        let former = store.map_revision(&self.hub.id, self.revision - 1).await?;
        Ok(MapHistory {
            revisions: store.map_revisions(&self.hub.id).await?,
            changes: former.map(|former| self.map.changes_since(&former)),
        })
    }
}
