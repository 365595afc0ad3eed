//! The site-map hub's routes for anyone: searching, reading and comparing maps.

pub mod authoring;
pub mod facts;
pub mod map;
pub mod packs;

use axum::Json;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use self::facts::{MapChanges, words};
use self::map::{SiteMap, parse_domain, tidy_category};
use crate::app::App;
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Params, RawBody};
use crate::model::is_id;
use crate::store::{MapFilter, MapSummary};

pub const PAGE_SIZE: usize = 20;
const LAST_PAGE: usize = 5000;
const LONGEST_QUERY: usize = 300;
const MOST_QUERY_WORDS: usize = 12;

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

fn checked_page(page: Option<usize>, q: &str) -> ApiResult<usize> {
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
    pub async fn run(&self, app: &App) -> ApiResult<MapSearchResults> {
        let page = checked_page(self.page, &self.q)?;
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        // A pasted URL means its site, without its scheme and path.
        let site = parse_domain(&self.q)
            .filter(|_| self.q.contains('.') && self.q.contains(char::is_alphabetic));
        let mut filter = MapFilter {
            words: words(site.as_ref().unwrap_or(&self.q)),
            domain: given(&self.domain).map(|typed| domain_of(&typed)).transpose()?,
            category: given(&tidy_category(&self.category)),
            first: site,
            ..MapFilter::default()
        };
        filter.words.truncate(MOST_QUERY_WORDS);
        let is_hopeless = filter.words.is_empty() && given(&self.q).is_some();
        let mut maps = match is_hopeless {
            true => Vec::new(),
            false => app.store.maps(&filter, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1).await?,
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

/// Search the hub, best maps first
#[utoipa::path(get, path = "/api/hub/maps", params(MapSearch), responses((status = OK, body = MapSearchResults)))]
pub async fn search(
    State(app): State<App>,
    Params(search): Params<MapSearch>,
) -> ApiResult<Json<MapSearchResults>> {
    search.run(&app).await.map(Json)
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
    pub async fn summary(&self, app: &App, domain: &str) -> ApiResult<MapSummary> {
        let domain = parse_domain(domain).filter(|_| self.id.as_deref().is_none_or(is_id));
        let domain = Some(domain.ok_or(ApiError::NotFound("map"))?);
        let filter = MapFilter { domain, id: self.id.clone(), ..MapFilter::default() };
        app.store.maps(&filter, 0, 1).await?.pop().ok_or(ApiError::NotFound("map"))
    }

    pub async fn load(&self, app: &App, domain: &str) -> ApiResult<PublishedMap> {
        let hub = self.summary(app, domain).await?;
        let revision = self.revision.unwrap_or(hub.revision);
        let map = app.store.map_revision(&hub.id, revision).await?;
        Ok(PublishedMap { map: map.ok_or(ApiError::NotFound("revision"))?, revision, hub })
    }
}

/// Get a domain's best map
#[utoipa::path(get, path = "/api/hub/maps/{domain}", params(("domain" = String, Path), MapQuery), responses((status = OK, body = PublishedMap)))]
pub async fn show(
    State(app): State<App>,
    Path(domain): Path<String>,
    Params(choice): Params<MapQuery>,
) -> ApiResult<Json<PublishedMap>> {
    choice.load(&app, &domain).await.map(Json)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MapRevision {
    pub revision: i64,
    pub created_at: Timestamp,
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
    pub async fn history(&self, app: &App) -> ApiResult<MapHistory> {
        let former = app.store.map_revision(&self.hub.id, self.revision - 1).await?;
        let times = app.store.map_revisions(&self.hub.id).await?.into_iter();
        Ok(MapHistory {
            revisions: times
                .map(|(revision, at)| MapRevision { revision, created_at: Timestamp(at) })
                .collect(),
            changes: former.map(|former| self.map.changes_since(&former)),
        })
    }
}

/// List a map's revisions, with what one changed
#[utoipa::path(get, path = "/api/hub/maps/{domain}/revisions", params(("domain" = String, Path), MapQuery), responses((status = OK, body = MapHistory)))]
pub async fn revisions(
    State(app): State<App>,
    Path(domain): Path<String>,
    Params(choice): Params<MapQuery>,
) -> ApiResult<Json<MapHistory>> {
    choice.load(&app, &domain).await?.history(&app).await.map(Json)
}

/// Read a file as the hub would, storing nothing
#[utoipa::path(post, path = "/api/hub/validate", request_body = SiteMap, responses((status = OK, body = SiteMap)))]
pub async fn validate(RawBody(bytes): RawBody) -> ApiResult<Json<SiteMap>> {
    Ok(Json(SiteMap::read(&bytes)?))
}

/// Get the JSON Schema of a site map
#[utoipa::path(get, path = "/api/hub/schema.json", responses((status = OK, body = Value)))]
pub async fn schema() -> ApiResult<Json<Value>> {
    let mut parts = Vec::new();
    SiteMap::schemas(&mut parts);
    let mut schema = json!(SiteMap::schema());
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("FSB site map");
    schema["$defs"] = parts.into_iter().map(|(name, part)| (name, json!(part))).collect();
    let text = schema.to_string().replace("#/components/schemas/", "#/$defs/");
    Ok(Json(serde_json::from_str(&text).map_err(anyhow::Error::from)?))
}
