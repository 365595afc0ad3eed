//! Routes for a recording's content, in parts. The synced item of the same id describes it.

use super::prelude::*;
use super::sync::check_id;

const MAX_PARTS: i64 = 1024;

/// Raw bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct Binary(#[expect(dead_code, reason = "only its schema is used")] Vec<u8>);

fn parse_part(id: &str, part: &str) -> ApiResult<i64> {
    check_id(id)?;
    let part = part.parse().unwrap_or(-1);
    require!((0..MAX_PARTS).contains(&part), "Parts are numbered from 0 to {}.", MAX_PARTS - 1);
    Ok(part)
}

/// Store a part of a recording
#[utoipa::path(put, path = "/api/sync/recordings/{id}/{part}", security(("deviceKey" = [])), params(("id" = String, Path), ("part" = i64, Path)), request_body(content = Binary, content_type = "application/octet-stream"), responses((status = OK, body = Done)))]
pub async fn put_part(
    State(app): State<App>,
    tenant: Tenant,
    Path((id, part)): Path<(String, String)>,
    RawBody(bytes): RawBody,
) -> ApiResult<Json<Done>> {
    app.store.put_part(tenant.id(), &id, parse_part(&id, &part)?, &bytes).await?;
    Ok(Done::json())
}

/// Get a part of a recording
#[utoipa::path(get, path = "/api/sync/recordings/{id}/{part}", security(("deviceKey" = []), ("grant" = [])), params(("id" = String, Path), ("part" = i64, Path)), responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn get_part(
    State(app): State<App>,
    reader: SyncReader,
    memory: RequestMemory,
    Path((id, part)): Path<(String, String)>,
) -> ApiResult<Vec<u8>> {
    let (tenant, part) = (&reader.browser().tenant, parse_part(&id, &part)?);
    memory.reserve(2 * app.store.part_size(tenant, &id, part).await?).await?;
    app.store.part(tenant, &id, part).await?.ok_or(ApiError::NotFound("recording"))
}

/// Delete a recording, in every browser that syncs it
#[utoipa::path(delete, path = "/api/sync/recordings/{id}", security(("deviceKey" = []), ("grant" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn delete(
    State(app): State<App>,
    reader: SyncReader,
    Path(id): Path<String>,
) -> ApiResult<Json<Done>> {
    if !reader.may_delete() {
        let message = "A watch-only device cannot delete recordings.";
        return Err(ApiError::Forbidden("watch_only", message));
    }
    check_id(&id)?;
    let is_found = app.store.delete_item(&reader.browser().tenant, "recordings", &id, None).await?;
    Done::or_not_found(is_found, "recording")
}
