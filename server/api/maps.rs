//! The hub's routes for site maps: searching, reading, publishing, checking and reporting them.

use utoipa::PartialSchema;

use super::prelude::*;
use crate::hub::{
    MapHistory, MapQuery, MapSearch, MapSearchResults, PublishedMap, load_revisions, require_domain,
};
use crate::store::maps::{MapFilter, MapSummary};

/// The maps that one tenant may publish.
const MAX_MAPS: usize = 500;
const HANDLE_LENGTH: std::ops::RangeInclusive<usize> = 2..=32;
const MAX_REASON_LENGTH: usize = 500;
/// What a history lists of added facts.
const MAX_CHANGES_BYTES: usize = 2 << 20;

/// Search the hub, best maps first
#[utoipa::path(get, path = "/api/hub/maps", params(MapSearch), responses((status = OK, body = MapSearchResults)))]
pub async fn search(
    State(app): State<App>,
    Params(search): Params<MapSearch>,
) -> ApiResult<Json<MapSearchResults>> {
    search.run(&app.store).await.map(Json)
}

/// Get a domain's best map
#[utoipa::path(get, path = "/api/hub/maps/{domain}", params(("domain" = String, Path), MapQuery), responses((status = OK, body = PublishedMap)))]
pub async fn show(
    State(app): State<App>,
    Path(domain): Path<String>,
    Params(query): Params<MapQuery>,
    memory: RequestMemory,
) -> ApiResult<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "application/json")], query.load_json(&app.store, &memory, &domain).await?))
}

/// List a map's revisions, with what one changed
#[utoipa::path(get, path = "/api/hub/maps/{domain}/revisions", params(("domain" = String, Path), MapQuery), responses((status = OK, body = MapHistory)))]
pub async fn revisions(
    State(app): State<App>,
    Path(domain): Path<String>,
    Params(query): Params<MapQuery>,
    memory: RequestMemory,
) -> ApiResult<Json<MapHistory>> {
    Ok(Json(query.load_with_history(&app.store, &memory, &domain, MAX_CHANGES_BYTES).await?.1))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MapChoice {
    /// Which map to take from a file that holds several, from 1.
    map: Option<usize>,
}

async fn parse_map(
    app: &App,
    body: ApiResult<RawBody>,
    choice: MapChoice,
    memory: &RequestMemory,
) -> ApiResult<SiteMap> {
    let RawBody(bytes) = body.map_err(|error| match error {
        ApiError::TooLarge => ApiError::FileTooLarge(app.config.limits.body_bytes >> 10),
        other => other,
    })?;
    memory.reserve(bytes.len() * SiteMap::PARSE_FACTOR).await?;
    Ok(SiteMap::parse(&bytes, choice.map)?)
}

/// Read a file as the hub would, storing nothing
///
/// The file may also be a crawl or a memory export that stock FSB saved.
#[utoipa::path(post, path = "/api/hub/validate", params(MapChoice), request_body = SiteMap, responses((status = OK, body = SiteMap)))]
pub async fn validate(
    State(app): State<App>,
    Params(choice): Params<MapChoice>,
    memory: RequestMemory,
    body: ApiResult<RawBody>,
) -> ApiResult<Json<SiteMap>> {
    parse_map(&app, body, choice, &memory).await.map(Json)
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

fn own_maps(tenant: &Tenant) -> MapFilter {
    MapFilter { tenant: Some(tenant.id().clone()), ..MapFilter::default() }
}

/// Publish a map, or revise one's own for that domain
#[utoipa::path(post, path = "/api/hub/maps", security(("deviceKey" = [])), params(MapChoice), request_body = SiteMap, responses((status = OK, body = MapSummary)))]
pub async fn publish(
    State(app): State<App>,
    tenant: Tenant,
    Params(choice): Params<MapChoice>,
    memory: RequestMemory,
    body: ApiResult<RawBody>,
) -> ApiResult<Json<MapSummary>> {
    let (map, mut same_selectors_as) = (parse_map(&app, body, choice, &memory).await?, None);
    app.publish_rate.spend(tenant.id(), 1).map_err(ApiError::RateLimited)?;
    let filter = MapFilter { domain: Some(map.domain.clone()), ..own_maps(&tenant) };
    if let Some(existing) = app.store.maps(&filter, 0, 1).await?.pop() {
        if existing.hidden {
            let message = "The operator has hidden your map of this site.";
            return Err(ApiError::Forbidden("map_hidden", message));
        }
        let [newest] =
            load_revisions(&app.store, &memory, &existing.id, [existing.revision]).await?;
        // Sending the same map again is safe.
        if newest.as_ref() == Some(&map) {
            return Ok(Json(existing));
        }
        same_selectors_as =
            newest.filter(|it| it.has_selectors_of(&map)).map(|_| existing.revision);
    } else if app.config.limits.are_enforced
        && !app.store.maps(&own_maps(&tenant), MAX_MAPS - 1, 1).await?.is_empty()
    {
        let message = format!("You have {MAX_MAPS} maps. Withdraw some first.");
        return Err(ApiError::Conflict("too_many_maps", message));
    }
    app.store.publish_map(tenant.id(), &map, same_selectors_as).await?;
    app.store.maps(&filter, 0, 1).await?.pop().map(Json).ok_or(ApiError::NotFound("map"))
}

/// Withdraw one's own map of a domain, with its revisions
#[utoipa::path(delete, path = "/api/hub/maps/{domain}", security(("deviceKey" = [])), params(("domain" = String, Path)), responses((status = OK, body = Done)))]
pub async fn withdraw(
    State(app): State<App>,
    tenant: Tenant,
    Path(domain): Path<String>,
) -> ApiResult<Json<Done>> {
    let is_found = app.store.withdraw_map(tenant.id(), &require_domain(&domain)?).await?;
    Done::or_not_found(is_found, "map of yours")
}

/// Erase all revisions of one's own map but the newest
#[utoipa::path(delete, path = "/api/hub/maps/{domain}/revisions", security(("deviceKey" = [])), params(("domain" = String, Path)), responses((status = OK, body = Done)))]
pub async fn erase_revisions(
    State(app): State<App>,
    tenant: Tenant,
    Path(domain): Path<String>,
) -> ApiResult<Json<Done>> {
    let filter = MapFilter { domain: Some(require_domain(&domain)?), ..own_maps(&tenant) };
    let map =
        app.store.maps(&filter, 0, 1).await?.pop().ok_or(ApiError::NotFound("map of yours"))?;
    app.store.erase_map_revisions(&map.id, map.revision).await?;
    Ok(Done::json())
}

#[derive(Serialize, ToSchema)]
pub struct Author {
    #[schema(required)]
    handle: Option<String>,
    maps: Vec<MapSummary>,
}

/// Get one's handle and maps
#[utoipa::path(get, path = "/api/hub/author", security(("deviceKey" = [])), responses((status = OK, body = Author)))]
pub async fn author(State(app): State<App>, tenant: Tenant) -> ApiResult<Json<Author>> {
    let maps = app.store.maps(&own_maps(&tenant), 0, 2 * MAX_MAPS).await?;
    Ok(Json(Author { handle: app.store.author_handle(tenant.id()).await?, maps }))
}

#[derive(Deserialize, ToSchema)]
pub struct SetHandleRequest {
    handle: String,
}

/// Choose the handle that one's maps show
#[utoipa::path(put, path = "/api/hub/author", security(("deviceKey" = [])), request_body = SetHandleRequest, responses((status = OK, body = Done)))]
pub async fn set_handle(
    State(app): State<App>,
    tenant: Tenant,
    Body(SetHandleRequest { handle }): Body<SetHandleRequest>,
) -> ApiResult<Json<Done>> {
    let handle = normalize_handle(&handle);
    // ASCII alone, so that no handle can pass for another.
    let is_plain = handle.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b));
    let rule = "A handle has 2 to 32 letters from a to z, digits, dots, dashes or underscores.";
    require!(is_plain && HANDLE_LENGTH.contains(&handle.len()), "{rule}");
    match app.store.set_author_handle(tenant.id(), &handle).await? {
        true => Ok(Done::json()),
        false => Err(ApiError::Conflict("handle_taken", format!("The handle {handle} is taken."))),
    }
}

#[derive(Deserialize, ToSchema)]
pub struct MapCheckRequest {
    /// How many of the selectors that were tried still match.
    matched: u32,
    total: u32,
}

/// Report how well a map matches the live site
///
/// It replaces this tenant's earlier report.
#[utoipa::path(post, path = "/api/hub/maps/{domain}/checks", security(("deviceKey" = [])), params(("domain" = String, Path), MapQuery), request_body = MapCheckRequest, responses((status = OK, body = MapSummary)))]
pub async fn check(
    State(app): State<App>,
    tenant: Tenant,
    Path(domain): Path<String>,
    Params(query): Params<MapQuery>,
    memory: RequestMemory,
    Body(MapCheckRequest { matched, total }): Body<MapCheckRequest>,
) -> ApiResult<Json<MapSummary>> {
    let hub = query.summary(&app.store, &domain).await?;
    let revisions = [query.revision.unwrap_or(hub.revision), hub.revision];
    let [Some(checked), Some(newest)] =
        load_revisions(&app.store, &memory, &hub.id, revisions).await?
    else {
        let erased = "That revision is no longer on the hub. Install the map again.";
        return Err(match (1..hub.revision).contains(&revisions[0]) {
            true => ApiError::Conflict("map_revised", erased.to_owned()),
            false => ApiError::NotFound("revision"),
        });
    };
    let max = checked.selector_count();
    let is_valid = matched <= total && (1..=max).contains(&(total as usize));
    require!(
        is_valid,
        "total must be from 1 to the map's {max} selectors, and matched at most total."
    );
    let matching = i64::from(matched) * 1000 / i64::from(total);
    if !checked.has_selectors_of(&newest)
        || !app.store.check_map(&hub.id, hub.revision, tenant.id(), matching).await?
    {
        let message = "The map's selectors have changed since that revision. Install it again.";
        return Err(ApiError::Conflict("map_revised", message.to_owned()));
    }
    let latest = MapQuery { id: Some(hub.id), revision: None };
    latest.summary(&app.store, &domain).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct MapReportRequest {
    reason: String,
}

/// Report a map to the operator
#[utoipa::path(post, path = "/api/hub/maps/{domain}/reports", security(("deviceKey" = [])), params(("domain" = String, Path), MapQuery), request_body = MapReportRequest, responses((status = OK, body = Done)))]
pub async fn report(
    State(app): State<App>,
    tenant: Tenant,
    Path(domain): Path<String>,
    Params(query): Params<MapQuery>,
    Body(report): Body<MapReportRequest>,
) -> ApiResult<Json<Done>> {
    let reason = normalize_line(&report.reason, MAX_REASON_LENGTH + 1);
    let is_valid = (1..=MAX_REASON_LENGTH).contains(&reason.chars().count());
    require!(is_valid, "reason must have 1 to {MAX_REASON_LENGTH} characters.");
    let map = query.summary(&app.store, &domain).await?;
    app.store.report_map(&map.id, tenant.id(), &reason).await?;
    Ok(Done::json())
}
