//! Routes that register a browser, rename it, and check or rotate its device key.

use super::prelude::*;
use crate::auth::Credential;
use crate::config::normalize_invite;
use crate::store::disk::SpaceLevel;

const KEEP_KEY_MESSAGE: &str = "Keep this key: it cannot be shown again.";
const DEMO_LIFETIME: Duration = Duration::from_secs(30 * 60);

#[derive(Deserialize, ToSchema)]
pub struct RegisterRequest {
    name: Option<String>,
    /// Needed where registration is closed.
    invite: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceKey {
    hash_key: Secret,
    message: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    expires_at: Option<Timestamp>,
}

/// Register a browser
#[utoipa::path(post, path = "/api/auth/register", request_body = RegisterRequest, responses((status = OK, body = DeviceKey)))]
pub async fn register(
    State(app): State<App>,
    address: Address,
    Body(body): Body<RegisterRequest>,
) -> ApiResult<Json<DeviceKey>> {
    let hash_key = add_browser(&app, address, body, None).await?;
    Ok(Json(DeviceKey { hash_key, message: KEEP_KEY_MESSAGE, expires_at: None }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DemoKey {
    hash_key: Secret,
    message: &'static str,
    expires_at: Timestamp,
}

/// Register a throwaway browser, for the demo
#[utoipa::path(post, path = "/api/try", responses((status = OK, body = DemoKey)))]
pub async fn register_demo(State(app): State<App>, address: Address) -> ApiResult<Json<DemoKey>> {
    let demo = RegisterRequest { name: Some("Demo".to_owned()), invite: None };
    let expires_at = Timestamp::now() + DEMO_LIFETIME;
    let hash_key = add_browser(&app, address, demo, Some(expires_at)).await?;
    Ok(Json(DemoKey { hash_key, message: KEEP_KEY_MESSAGE, expires_at }))
}

async fn add_browser(
    app: &App,
    address: Address,
    RegisterRequest { name, invite }: RegisterRequest,
    expires_at: Option<Timestamp>,
) -> ApiResult<Secret> {
    // This comes first, so that it also limits guessing an invite.
    app.registration_rate.spend(&address, 1).map_err(ApiError::RateLimited)?;
    let codes = &app.config.invite_codes;
    // Digests are compared, so that timing says nothing about a code.
    let given = Digest::of(&normalize_invite(&invite.unwrap_or_default()));
    if !codes.is_empty() && !codes.iter().any(|code| Digest::of(code) == given) {
        return Err(ApiError::InviteRequired);
    }
    if app.store.space_level().await? == SpaceLevel::Full {
        return Err(ApiError::StorageFull);
    }
    let key = Secret::random();
    let browser = Browser {
        id: BrowserId::random(),
        tenant: TenantId::random(),
        name: normalize_name(name.as_deref()).unwrap_or_else(|| "Browser".to_owned()),
        created_at: Timestamp::now(),
        expires_at,
        suspended_at: None,
    };
    app.store.register_browser(&browser, &key.digest()).await?;
    Ok(key)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyValidity {
    valid: bool,
    /// Such as `2026-01-02 03:04:05`.
    #[schema(required)]
    created_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<&'static str>,
    /// `suspended` if the key is known, and will work again when its tenant is resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    code: Option<&'static str>,
}

/// Check a device key or a grant
///
/// Says no with a 200, because the stock dashboard takes any other status for an outage.
#[utoipa::path(get, path = "/api/auth/validate", security(("deviceKey" = [])), responses((status = OK, body = KeyValidity)))]
pub async fn validate_key(
    State(app): State<App>,
    headers: HeaderMap,
) -> ApiResult<Json<KeyValidity>> {
    let Some(key) = header(&headers, KEY_HEADER) else {
        let error = Some("The X-FSB-Hash-Key header is missing.");
        return Ok(Json(KeyValidity { valid: false, created_at: None, error, code: None }));
    };
    let credential = app.auth.check(key).await?;
    let code = matches!(credential, Credential::Suspended).then(|| ApiError::Suspended.code());
    let created_at = credential.require_or_help().ok().map(|identity| {
        identity.grant.map_or(identity.browser.created_at, |grant| grant.created_at).to_sql_time()
    });
    Ok(Json(KeyValidity { valid: created_at.is_some(), created_at, error: None, code }))
}

/// Replace the device key
#[utoipa::path(post, path = "/api/auth/rotate", security(("deviceKey" = [])), responses((status = OK, body = DeviceKey)))]
pub async fn rotate(State(app): State<App>, owner: Owner) -> ApiResult<Json<DeviceKey>> {
    let key = Secret::random();
    let revocation = app.store.replace_key(owner.key(), &key.digest()).await?;
    app.relay.revoke(&[revocation.ok_or(ApiError::Unauthorized)?]);
    let expires_at = owner.browser().expires_at;
    Ok(Json(DeviceKey { hash_key: key, message: KEEP_KEY_MESSAGE, expires_at }))
}

#[derive(Deserialize, ToSchema)]
pub struct RenameRequest {
    name: String,
}

/// Rename the browser
#[utoipa::path(put, path = "/api/auth/name", security(("deviceKey" = [])), request_body = RenameRequest, responses((status = OK, body = Done)))]
pub async fn rename(
    State(app): State<App>,
    owner: Owner,
    Body(body): Body<RenameRequest>,
) -> ApiResult<Json<Done>> {
    let name = normalize_name(Some(&body.name))
        .ok_or_else(|| ApiError::BadRequest("name is blank.".to_owned()))?;
    app.store.rename_browser(&owner.browser().id, &name).await?;
    Ok(Done::json())
}
