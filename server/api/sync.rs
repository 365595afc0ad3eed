//! Sync routes: items are pulled by cursor, and pushed against the version they were made from.

use super::prelude::*;
use crate::store::items::Quota;

const MAX_CHANGES: usize = 200;
const MAX_ID_LENGTH: usize = 1200;
const MAX_ITEMS: i64 = 100_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PullQuery {
    kind: Option<SyncKind>,
    cursor: Option<i64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PullResponse {
    /// The tenant that was read. A cursor means nothing in another.
    tenant: TenantId,
    browser: BrowserId,
    items: Vec<SyncItem>,
    cursor: i64,
    has_more: bool,
    /// The tenant's newest version. One below the cursor means that a backup was restored.
    head: i64,
}

/// Get what changed after a cursor
#[utoipa::path(get, path = "/api/sync", security(("deviceKey" = []), ("grant" = [])), params(PullQuery), responses((status = OK, body = PullResponse)))]
pub async fn pull(
    State(app): State<App>,
    reader: SyncReader,
    Params(PullQuery { kind, cursor }): Params<PullQuery>,
) -> ApiResult<Json<PullResponse>> {
    let (browser, cursor) = (reader.browser(), cursor.unwrap_or(0));
    let (items, has_more) = app.store.items_after(&browser.tenant, kind, cursor).await?;
    Ok(Json(PullResponse {
        head: app.store.last_version(&browser.tenant).await?,
        tenant: browser.tenant.clone(),
        browser: browser.id.clone(),
        cursor: items.last().map_or(cursor, |item| item.version),
        items,
        has_more,
    }))
}

#[derive(Deserialize, ToSchema)]
pub struct PushRequest {
    changes: Vec<SyncChange>,
}

#[derive(Serialize, ToSchema)]
pub struct PushResponse {
    results: Vec<PushOutcome>,
}

pub fn quota(app: &App) -> Option<Quota> {
    let limits = &app.config.limits;
    limits.are_enforced.then_some(Quota { bytes: limits.sync_bytes, items: MAX_ITEMS })
}

pub fn over_quota(app: &App) -> ApiError {
    let mib = app.config.limits.sync_bytes >> 20;
    let message = format!(
        "Synced data would pass this server's {mib} MiB or {MAX_ITEMS} items. Delete some first."
    );
    ApiError::Conflict("over_quota", message)
}

pub fn check_id(id: &str) -> ApiResult<()> {
    let is_valid = (1..=MAX_ID_LENGTH).contains(&id.len()) && !id.contains(char::is_control);
    require!(is_valid, "An id has 1 to {MAX_ID_LENGTH} bytes, and no control character.");
    Ok(())
}

/// Send changes
#[utoipa::path(post, path = "/api/sync", security(("deviceKey" = [])), request_body = PushRequest, responses((status = OK, body = PushResponse)))]
pub async fn push(
    State(app): State<App>,
    tenant: Tenant,
    Body(PushRequest { changes }): Body<PushRequest>,
) -> ApiResult<Json<PushResponse>> {
    require!(changes.len() <= MAX_CHANGES, "Send at most {MAX_CHANGES} changes at once.");
    changes.iter().try_for_each(|change| check_id(&change.id))?;
    let results =
        app.store.apply_changes(tenant.id(), &tenant.browser().id, &changes, quota(&app)).await?;
    Ok(Json(PushResponse { results: results.ok_or_else(|| over_quota(&app))? }))
}
