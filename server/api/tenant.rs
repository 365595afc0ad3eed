//! Routes with which an owner manages a tenant: its browsers, recovery code, export and deletion.

use axum::http::header::CONTENT_DISPOSITION;
use futures_util::stream;

use super::prelude::*;
use crate::auth::pairing::NewPairing;
use crate::store::export::Export;
use crate::store::members::{JoinOutcome, MAX_BROWSERS};
use crate::store::tenants::TenantAction;

/// An export's memory as a multiple of its page: the rows, a row's value and the text.
const EXPORT_COPIES: usize = 3;
/// What an export holds throughout, which covers a page with a recording's part.
const EXPORT_BYTES: usize = 4 << 20;
/// How long an export waits for the memory of a larger page, before it breaks off.
const EXPORT_WAIT: Duration = Duration::from_secs(30);

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantBrowser {
    id: BrowserId,
    name: String,
    is_this: bool,
    /// When it registered with this server.
    created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantInfo {
    id: TenantId,
    browsers: Vec<TenantBrowser>,
    used_bytes: i64,
    quota_bytes: i64,
    has_recovery_code: bool,
}

/// Get one's tenant, with its browsers
#[utoipa::path(get, path = "/api/tenant", security(("deviceKey" = [])), responses((status = OK, body = TenantInfo)))]
pub async fn show(State(app): State<App>, tenant: Tenant) -> ApiResult<Json<TenantInfo>> {
    let member = |Browser { id, name, created_at, .. }| TenantBrowser {
        is_this: id == tenant.browser().id,
        id,
        name,
        created_at,
    };
    Ok(Json(TenantInfo {
        browsers: app.store.browsers_of(tenant.id()).await?.into_iter().map(member).collect(),
        used_bytes: app.store.used_bytes(tenant.id()).await?,
        quota_bytes: app.config.limits.sync_bytes,
        has_recovery_code: app.store.has_recovery_code(tenant.id()).await?,
        id: tenant.id().clone(),
    }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JoinCode {
    code: String,
    expires_at: Timestamp,
}

/// Make a code with which another browser can join
#[utoipa::path(post, path = "/api/tenant/invite", security(("deviceKey" = [])), responses((status = OK, body = JoinCode)))]
pub async fn invite(State(app): State<App>, tenant: Tenant) -> ApiResult<Json<JoinCode>> {
    let NewPairing { code, expires_at, .. } =
        app.pairings.create(tenant.browser(), PairingPurpose::Join).await?;
    Ok(Json(JoinCode { code, expires_at }))
}

#[derive(Deserialize, ToSchema)]
pub struct JoinTenantRequest {
    code: String,
}

/// Move this browser into the tenant that made a code
///
/// The last browser to leave a tenant brings its maps and synced data along.
#[utoipa::path(post, path = "/api/tenant/join", security(("deviceKey" = [])), request_body = JoinTenantRequest, responses((status = OK, body = Done)))]
pub async fn join(
    State(app): State<App>,
    tenant: Tenant,
    address: Address,
    Body(JoinTenantRequest { code }): Body<JoinTenantRequest>,
) -> ApiResult<Json<Done>> {
    let claim = async |digest| app.store.join_tenant(tenant.browser(), &digest).await;
    let already = "This browser made that code, or has joined already. Type it in the other one.";
    join_reply(&app, app.pairings.redeem(address, &code, claim).await?, already)
}

#[derive(Serialize, ToSchema)]
pub struct NewRecoveryCode {
    code: String,
}

/// Make a recovery code, which replaces any earlier one
///
/// Only its hash is stored, so it cannot be shown again.
#[utoipa::path(post, path = "/api/tenant/recovery", security(("deviceKey" = [])), responses((status = OK, body = NewRecoveryCode)))]
pub async fn create_recovery_code(
    State(app): State<App>,
    tenant: Tenant,
) -> ApiResult<Json<NewRecoveryCode>> {
    let code = RecoveryCode::random();
    app.store.set_recovery_code(tenant.id(), &code.digest()).await?;
    Ok(Json(NewRecoveryCode { code: code.expose() }))
}

/// Move this browser into the tenant that has a recovery code
///
/// It brings along what a join would. The code stays valid.
#[utoipa::path(post, path = "/api/tenant/recover", security(("deviceKey" = [])), request_body = JoinTenantRequest, responses((status = OK, body = Done)))]
pub async fn recover(
    State(app): State<App>,
    tenant: Tenant,
    address: Address,
    Body(JoinTenantRequest { code }): Body<JoinTenantRequest>,
) -> ApiResult<Json<Done>> {
    let outcome = app.pairings.recover(address, tenant.browser(), &code).await?;
    join_reply(&app, outcome, "This browser is in that account already.")
}

/// Answers a join. `already` is the message for a browser that was in the tenant before.
fn join_reply(app: &App, outcome: JoinOutcome, already: &str) -> ApiResult<Json<Done>> {
    let (code, message) = match outcome {
        JoinOutcome::Joined => return Ok(Done::json()),
        JoinOutcome::OverQuota => return Err(app.store.over_quota()),
        JoinOutcome::Suspended => {
            let message = "The server's operator has suspended that account.";
            return Err(ApiError::Conflict("account_suspended", message.to_owned()));
        }
        JoinOutcome::AlreadyJoined => ("already_joined", already.to_owned()),
        JoinOutcome::Full => (
            "too_many_browsers",
            format!("That account has {MAX_BROWSERS} browsers. Remove one first."),
        ),
        JoinOutcome::SameMap(domain) => (
            "same_map",
            format!("Both have published a map or a pack for {domain}. Withdraw one first."),
        ),
    };
    Err(ApiError::Conflict(code, message))
}

/// Move a browser out, into an empty tenant of its own
#[utoipa::path(delete, path = "/api/tenant/browsers/{id}", security(("deviceKey" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn remove_browser(
    State(app): State<App>,
    tenant: Tenant,
    Path(id): Path<BrowserId>,
) -> ApiResult<Json<Done>> {
    let is_moved = is_id(&id.0) && app.store.leave_tenant(tenant.id(), &id).await?;
    Done::or_not_found(is_moved, "browser beside another in this account")
}

/// Download everything that is stored about one's tenant
#[utoipa::path(get, path = "/api/tenant/export", security(("deviceKey" = [])), responses((status = OK, body = Value)))]
pub async fn export(
    State(app): State<App>,
    tenant: Tenant,
    memory: RequestMemory,
) -> ApiResult<impl IntoResponse> {
    let headers = [
        (CONTENT_TYPE, "application/json"),
        (CONTENT_DISPOSITION, "attachment; filename=\"fsb-export.json\""),
    ];
    // Refusing now is better than breaking off later.
    memory.reserve(EXPORT_BYTES).await?;
    let export = app.store.export(tenant.id().clone()).await?;
    let pages = stream::try_unfold(
        (export, memory),
        async |(mut export, memory): (Export, RequestMemory)| {
            let Some(page) = export.measure().await? else { return ApiResult::Ok(None) };
            memory.resize(EXPORT_BYTES.max(page.bytes * EXPORT_COPIES), EXPORT_WAIT).await?;
            Ok(Some((export.read(page).await?, (export, memory))))
        },
    );
    Ok((headers, axum::body::Body::from_stream(pages)))
}

/// Delete one's tenant, with all of its browsers, grants, maps and synced data
#[utoipa::path(delete, path = "/api/tenant", security(("deviceKey" = [])), responses((status = OK, body = Done)))]
pub async fn delete(State(app): State<App>, owner: Owner) -> ApiResult<Json<Done>> {
    let revocations =
        app.store.apply_tenant_action(&owner.browser().tenant.0, TenantAction::Delete).await?;
    app.relay.revoke(&revocations.unwrap_or_default());
    Ok(Done::json())
}
