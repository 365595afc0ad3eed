//! The hub's routes for capability packs: searching, reading, publishing and withdrawing them.

use super::prelude::*;
use crate::hub::{PAGE_SIZE, query_words, validate_search};
use crate::store::packs::PackSummary;
use crate::util::decode_text;

const MAX_PACKS_PER_TENANT: i64 = 50;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct PackSearch {
    /// Words, each of which must begin a word of the pack's origin, name or description.
    q: String,
    /// From 1.
    page: Option<usize>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackSearchResults {
    packs: Vec<PackSummary>,
    has_more: bool,
}

/// Search the hub's capability packs, newest first
#[utoipa::path(get, path = "/api/hub/packs", params(PackSearch), responses((status = OK, body = PackSearchResults)))]
pub async fn search(
    State(app): State<App>,
    Params(PackSearch { q, page }): Params<PackSearch>,
) -> ApiResult<Json<PackSearchResults>> {
    let skip = (validate_search(page, &q)? - 1) * PAGE_SIZE;
    let mut packs = app.store.packs(None, &query_words(&q), skip, PAGE_SIZE + 1).await?;
    let has_more = packs.len() > PAGE_SIZE;
    packs.truncate(PAGE_SIZE);
    Ok(Json(PackSearchResults { packs, has_more }))
}

/// Publish a pack, or replace one's own for that origin
#[utoipa::path(post, path = "/api/hub/packs", security(("deviceKey" = [])), request_body = Pack, responses((status = OK, body = PackSummary)))]
pub async fn publish(
    State(app): State<App>,
    tenant: Tenant,
    RawBody(bytes): RawBody,
) -> ApiResult<Json<PackSummary>> {
    let refuse =
        |problem: String| ApiError::BadRequest(format!("The pack cannot be read: {problem}."));
    let text = decode_text(&bytes).map_err(|error| refuse(error.to_string()))?;
    let pack = Pack::parse(&text).map_err(|error| refuse(error.to_string()))?;
    app.publish_rate.spend(tenant.id(), 1).map_err(ApiError::RateLimited)?;
    if app.config.limits.are_enforced
        && app.store.count_other_packs(tenant.id(), &pack.origin).await? >= MAX_PACKS_PER_TENANT
    {
        let message = format!("You have {MAX_PACKS_PER_TENANT} packs. Withdraw some first.");
        return Err(ApiError::Conflict("too_many_packs", message));
    }
    let hidden =
        ApiError::Forbidden("pack_hidden", "The operator has hidden your pack for this site.");
    let id = app.store.publish_pack(tenant.id(), &pack, &text).await?.ok_or(hidden)?;
    app.store.packs(Some(&id), &[], 0, 1).await?.pop().map(Json).ok_or(ApiError::NotFound("pack"))
}

/// Get a pack as its author sent it
#[utoipa::path(get, path = "/api/hub/packs/{id}", params(("id" = String, Path)), responses((status = OK, body = Pack)))]
pub async fn show(
    State(app): State<App>,
    memory: RequestMemory,
    Path(id): Path<String>,
) -> ApiResult<impl IntoResponse> {
    is_id(&id).then_some(()).ok_or(ApiError::NotFound("pack"))?;
    memory.reserve(2 * app.store.pack_size(&id).await?).await?;
    let body = app.store.pack_body(&id).await?;
    Ok(([(CONTENT_TYPE, "application/json")], body.ok_or(ApiError::NotFound("pack"))?))
}

/// Withdraw one's own pack
#[utoipa::path(delete, path = "/api/hub/packs/{id}", security(("deviceKey" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn withdraw(
    State(app): State<App>,
    tenant: Tenant,
    Path(id): Path<String>,
) -> ApiResult<Json<Done>> {
    let is_found = is_id(&id) && app.store.withdraw_pack(tenant.id(), &id).await?;
    Done::or_not_found(is_found, "pack of yours")
}
