//! A recording's content, in parts. The item of the same id describes it, and ends it.

use axum::Json;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};

use super::sync::{check_id, over_quota, quota};
use crate::error::{ApiError, ApiResult, Done};
use crate::http::credentials::{Reader, Tenant};
use crate::http::extract::RawBody;
use crate::state::App;

const MOST_PARTS: i64 = 1024;

/// Raw bytes.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(Vec<u8>);

impl IntoResponse for Binary {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

fn number(id: &str, part: &str) -> ApiResult<i64> {
    check_id(id)?;
    let part = part.parse().ok().filter(|part| (0..MOST_PARTS).contains(part));
    part.ok_or_else(|| {
        ApiError::BadRequest(format!("Parts are numbered from 0 to {}.", MOST_PARTS - 1))
    })
}

/// Store a part of a recording
#[utoipa::path(put, path = "/api/sync/recordings/{id}/{part}", security(("deviceKey" = [])), params(("id" = String, Path), ("part" = i64, Path)), request_body(content = Binary, content_type = "application/octet-stream"), responses((status = OK, body = Done)))]
pub async fn put_part(
    State(app): State<App>,
    tenant: Tenant,
    Path((id, part)): Path<(String, String)>,
    RawBody(bytes): RawBody,
) -> ApiResult<Json<Done>> {
    let fits =
        app.store.put_part(tenant.id(), &id, number(&id, &part)?, &bytes, quota(&app)).await?;
    fits.then(Done::json).ok_or_else(|| over_quota(&app))
}

/// Get a part of a recording
#[utoipa::path(get, path = "/api/sync/recordings/{id}/{part}", security(("deviceKey" = []), ("grant" = [])), params(("id" = String, Path), ("part" = i64, Path)), responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn get_part(
    State(app): State<App>,
    reader: Reader,
    Path((id, part)): Path<(String, String)>,
) -> ApiResult<Binary> {
    let bytes = app.store.part(&reader.browser().tenant, &id, number(&id, &part)?).await?;
    bytes.map(Binary).ok_or(ApiError::NotFound("recording"))
}

/// Delete a recording, in every browser that syncs it
#[utoipa::path(delete, path = "/api/sync/recordings/{id}", security(("deviceKey" = []), ("grant" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn delete(
    State(app): State<App>,
    reader: Reader,
    Path(id): Path<String>,
) -> ApiResult<Json<Done>> {
    if !reader.may_delete() {
        return Err(ApiError::Forbidden(
            "watch_only",
            "A watch-only device cannot delete recordings.",
        ));
    }
    check_id(&id)?;
    Done::unless_absent(
        app.store.end_item(&reader.browser().tenant, "recordings", &id, None).await?,
        "recording",
    )
}
