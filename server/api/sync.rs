//! Sync routes: items are pulled by cursor, and pushed against the version they were made from.

use super::prelude::*;
use crate::store::items::Versions;

const MAX_CHANGES: usize = 200;
const MAX_ID_LENGTH: usize = 1200;
/// A page's memory as a multiple of its size: the rows, the items and the reply.
const PAGE_COPIES: usize = 3;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PullQuery {
    kind: Option<SyncKind>,
    cursor: Option<i64>,
    /// The newest receipt that this browser has, or 0. Without one, the reply has none.
    receipt: Option<i64>,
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
    /// The highest version among purged tombstones. A cursor below it may have missed deletions.
    purged: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    receipt: Option<i64>,
    /// Set, and no items are given, if the database has gone back to before the receipt that was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    restored: Option<SyncReceipt>,
}

/// Get what changed after a cursor
#[utoipa::path(get, path = "/api/sync", security(("deviceKey" = []), ("grant" = [])), params(PullQuery), responses((status = OK, body = PullResponse)))]
pub async fn pull(
    State(app): State<App>,
    reader: SyncReader,
    memory: RequestMemory,
    Params(PullQuery { kind, cursor, receipt }): Params<PullQuery>,
) -> ApiResult<Json<PullResponse>> {
    let (Browser { id, tenant, .. }, cursor) = (reader.browser(), cursor.unwrap_or(0));
    let (mut items, mut has_more, mut receipt, mut restored) =
        (Vec::new(), false, receipt.filter(|_| reader.is_owner()), None);
    if let Some(given) = receipt {
        restored = Some(app.store.last_receipt(id).await?).filter(|last| last.receipt < given);
    }
    if restored.is_none() {
        let page = app.store.measure_page(tenant, kind, cursor).await?;
        memory.reserve(page.bytes * PAGE_COPIES).await?;
        (items, has_more) =
            (app.store.page_items(tenant, kind, cursor, &page).await?, page.has_more);
    }
    if receipt.is_some() && !items.is_empty() {
        receipt = Some(app.store.issue_receipt(id).await?);
    }
    // Read last, so that `purged` covers any tombstone that the items lack.
    let Versions { head, purged } = app.store.versions(tenant).await?;
    let cursor = items.last().map_or(cursor, |item| item.version);
    let (tenant, browser) = (tenant.clone(), id.clone());
    Ok(Json(PullResponse {
        tenant,
        browser,
        items,
        cursor,
        has_more,
        head,
        purged,
        receipt,
        restored,
    }))
}

#[derive(Deserialize, ToSchema)]
pub struct PushRequest {
    changes: Vec<SyncChange>,
    /// As for a pull. If the database has gone back to before it, the answer is 409 `restored`.
    #[schema(nullable = false)]
    receipt: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct PushResponse {
    results: Vec<PushOutcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    receipt: Option<i64>,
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
    Body(PushRequest { changes, receipt }): Body<PushRequest>,
) -> ApiResult<Json<PushResponse>> {
    require!(changes.len() <= MAX_CHANGES, "Send at most {MAX_CHANGES} changes at once.");
    changes.iter().try_for_each(|change| check_id(&change.id))?;
    let (results, receipt) =
        app.store.apply_changes(tenant.id(), &tenant.browser().id, &changes, receipt).await?;
    Ok(Json(PushResponse { results, receipt }))
}
