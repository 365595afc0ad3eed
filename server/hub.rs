//! Queries of the site-map hub that the API and the site share: searching, and loading a map.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::{
    MapChanges, SiteMap, is_id, normalize_category, normalize_handle, parse_domain, tokenize,
};
use crate::error::{ApiError, ApiResult, require};
use crate::memory::RequestMemory;
use crate::store::Store;
use crate::store::maps::{MapFilter, MapRevision, MapSummary};

pub const PAGE_SIZE: usize = 20;
const MAX_PAGE: usize = 5000;
const MAX_QUERY_LENGTH: usize = 300;
const MAX_QUERY_WORDS: usize = 12;
/// The memory that a stored map takes, as a multiple of its JSON: to pass it on, and to parse it
/// and list its facts.
const TEXT_FACTOR: usize = 3;
const PARSED_FACTOR: usize = 8;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct MapSearch {
    /// Words, each of which must begin a word of the map; or a domain, a URL or a handle. A word
    /// that starts with `@` is taken as `author`.
    pub q: String,
    pub domain: String,
    pub category: String,
    /// An author's handle.
    pub author: String,
    /// An app's mark, exactly.
    pub mark: String,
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
        require!(!self.mark.contains(char::is_control), "mark must be one line of text.");
        let (handles, words): (Vec<_>, Vec<_>) =
            self.q.split_whitespace().partition(|word| word.len() > 1 && word.starts_with('@'));
        let handles = handles.into_iter().chain([self.author.as_str()]).map(normalize_handle);
        let mut handles = BTreeSet::from_iter(handles.filter(|handle| !handle.is_empty()));
        let q = words.join(" ");
        // A pasted URL means its site, without its scheme and path.
        let site = parse_domain(&q).filter(|_| q.contains('.') && q.contains(char::is_alphabetic));
        let filter = MapFilter {
            words: query_words(site.as_ref().unwrap_or(&q)),
            words_as_handle: (words.len() == 1).then(|| normalize_handle(&q)),
            author: handles.pop_first(),
            mark: Some(self.mark.clone()).filter(|mark| !mark.is_empty()),
            domain: given(&self.domain).map(|typed| require_domain(&typed)).transpose()?,
            category: given(&normalize_category(&self.category)),
            preferred_domain: site,
            ..MapFilter::default()
        };
        let has_no_words = filter.words.is_empty() && !q.is_empty();
        // No map has two authors.
        let mut maps = match has_no_words || !handles.is_empty() {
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

    /// Loads a [`PublishedMap`] as JSON, without parsing the map.
    pub async fn load_json(
        &self,
        store: &Store,
        memory: &RequestMemory,
        domain: &str,
    ) -> ApiResult<String> {
        let hub = self.summary(store, domain).await?;
        let revision = self.revision.unwrap_or(hub.revision);
        memory.reserve(store.map_size(&hub.id, revision).await? * TEXT_FACTOR).await?;
        let mut json =
            store.map_json(&hub.id, revision).await?.ok_or(ApiError::NotFound("revision"))?;
        json.pop();
        Ok(json + &format!(r#","revision":{revision},"hub":{}}}"#, serde_json::json!(hub)))
    }

    /// Loads a map with its history, whose list of additions takes up to `max_bytes`.
    pub async fn load_with_history(
        &self,
        store: &Store,
        memory: &RequestMemory,
        domain: &str,
        max_bytes: usize,
    ) -> ApiResult<(PublishedMap, MapHistory)> {
        let hub = self.summary(store, domain).await?;
        let revision = self.revision.unwrap_or(hub.revision);
        let wanted = [revision, revision.saturating_sub(1)];
        let [map, previous] = load_revisions(store, memory, &hub.id, wanted).await?;
        let map = map.ok_or(ApiError::NotFound("revision"))?;
        let changes = previous.map(|previous| map.changes_since(&previous, max_bytes));
        let history = MapHistory { changes, revisions: store.map_revisions(&hub.id).await? };
        Ok((PublishedMap { map, revision, hub }, history))
    }
}

/// Loads revisions of a map, after leasing the memory to work with them all.
pub async fn load_revisions<const N: usize>(
    store: &Store,
    memory: &RequestMemory,
    id: &str,
    revisions: [i64; N],
) -> ApiResult<[Option<SiteMap>; N]> {
    let mut bytes = 0;
    for revision in revisions {
        bytes += store.map_size(id, revision).await?;
    }
    // Escaping for a page can make ten bytes of one, but only of the text that a file can hold.
    memory.reserve(bytes * PARSED_FACTOR + bytes.min(1 << 20) * 10).await?;
    let mut maps = [const { None }; N];
    for (map, revision) in maps.iter_mut().zip(revisions) {
        *map = store.map_revision(id, revision).await?;
    }
    Ok(maps)
}

#[derive(Serialize, ToSchema)]
pub struct MapHistory {
    /// Those that are kept, newest first.
    pub revisions: Vec<MapRevision>,
    /// What the chosen revision changed. Null for the oldest that is kept.
    #[schema(required)]
    pub changes: Option<MapChanges>,
}
