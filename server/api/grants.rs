//! Routes with which a browser's owner lists, makes and revokes grants.

use serde_json::value::RawValue;

use super::prelude::*;
use crate::store::disk::SpaceLevel;

const MAX_GRANTS_PER_BROWSER: usize = 500;
/// The same while the disk has only its reserve left.
const MAX_GRANTS_ON_LOW_DISK: usize = 20;
pub(super) const AGENT_LIFETIME: Duration = DAY.saturating_mul(365);
const HELP_LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Serialize, ToSchema)]
pub struct GrantList {
    grants: Vec<Grant>,
}

/// List the browser's grants, oldest first
#[utoipa::path(get, path = "/api/grants", security(("deviceKey" = [])), responses((status = OK, body = GrantList)))]
pub async fn list(State(app): State<App>, owner: Owner) -> ApiResult<Json<GrantList>> {
    Ok(Json(GrantList { grants: app.store.grants(&owner.browser().id, Timestamp::now()).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateLinkRequest {
    name: Option<String>,
    /// `view` unless given, `agent` or `help`.
    scope: Option<Scope>,
    #[schema(value_type = u64, minimum = 1, required = true)]
    ttl_seconds: Option<Box<RawValue>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShareLink {
    id: GrantId,
    url: String,
    token: String,
    expires_at: Timestamp,
}

/// Make a view-only link, a help link, or access for an agent
#[utoipa::path(post, path = "/api/grants", security(("deviceKey" = [])), request_body = CreateLinkRequest, responses((status = OK, body = ShareLink)))]
pub async fn create_link(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
    Body(link): Body<CreateLinkRequest>,
) -> ApiResult<Json<ShareLink>> {
    let scope = link.scope.unwrap_or(Scope::View);
    let (max, default_name) = match scope {
        Scope::View => (GRANT_LIFETIME, "View-only link"),
        Scope::Agent => (AGENT_LIFETIME, "Agent"),
        Scope::Help => (HELP_LIFETIME, "Help link"),
        Scope::Control => {
            return Err(ApiError::BadRequest("Control is given only by pairing.".to_owned()));
        }
    };
    let lifetime = parse_lifetime(link.ttl_seconds, max)?;
    let browser = owner.browser();
    check_quota(&app, browser).await?;
    let name = normalize_name(link.name.as_deref()).unwrap_or_else(|| default_name.to_owned());
    let grant = Grant::new(browser, name, scope, lifetime);
    let token = app.auth.tokens.sign(&browser.id, &grant)?;
    app.store.add_grant(&browser.id, &grant).await?;
    let url = match scope {
        Scope::Agent => format!("{server}/mcp"),
        Scope::Help => format!("{server}/dashboard#help={token}"),
        _ => format!("{server}/embed#grant={token}"),
    };
    Ok(Json(ShareLink { id: grant.id, url, token, expires_at: grant.expires_at }))
}

/// Reads a request's `ttlSeconds`.
pub(super) fn parse_lifetime(given: Option<Box<RawValue>>, max: Duration) -> ApiResult<Duration> {
    let (seconds, max) = (given.and_then(|value| value.get().parse().ok()), max.as_secs());
    seconds.filter(|seconds| (1..=max).contains(seconds)).map(Duration::from_secs).ok_or_else(
        || ApiError::BadRequest(format!("ttlSeconds must be a whole number from 1 to {max}.")),
    )
}

#[derive(Serialize, ToSchema)]
pub struct RevokedGrants {
    revoked: bool,
    count: usize,
}

/// Revoke a grant
#[utoipa::path(delete, path = "/api/grants/{id}", security(("deviceKey" = [])), params(("id" = String, Path)), responses((status = OK, body = RevokedGrants)))]
pub async fn revoke(
    State(app): State<App>,
    owner: Owner,
    Path(id): Path<GrantId>,
) -> ApiResult<Json<RevokedGrants>> {
    let count =
        if is_id(&id.0) { revoke_grants(&app, &owner.browser().id, Some(&id)).await? } else { 0 };
    let revoked = Json(RevokedGrants { revoked: true, count });
    (count > 0).then_some(revoked).ok_or(ApiError::NotFound("grant"))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateGrantRequest {
    #[schema(nullable = false)]
    name: Option<String>,
    /// Whether it may read the tenant's synced data.
    #[schema(nullable = false)]
    reads_data: Option<bool>,
}

/// Rename a grant, or change whether it may read synced data
#[utoipa::path(put, path = "/api/grants/{id}", security(("deviceKey" = [])), params(("id" = String, Path)), request_body = UpdateGrantRequest, responses((status = OK, body = Done)))]
pub async fn update(
    State(app): State<App>,
    owner: Owner,
    Path(id): Path<GrantId>,
    Body(request): Body<UpdateGrantRequest>,
) -> ApiResult<Json<Done>> {
    let UpdateGrantRequest { name, reads_data } = request;
    require!(name.is_some() || reads_data.is_some(), "Give name, readsData or both.");
    let name = name.map(|name| normalize_line(&name, usize::MAX));
    require!(
        name.as_ref().is_none_or(|name| (1..=MAX_NAME_LENGTH).contains(&name.chars().count())),
        "A name has 1 to {MAX_NAME_LENGTH} characters."
    );
    let is_found =
        is_id(&id.0) && app.store.update_grant(&owner.browser().id, &id, name, reads_data).await?;
    Done::or_not_found(is_found, "grant")
}

/// Revoke every grant
///
/// Also cancels the open pairing, which would otherwise let a new viewer in afterwards.
#[utoipa::path(delete, path = "/api/grants", security(("deviceKey" = [])), responses((status = OK, body = RevokedGrants)))]
pub async fn revoke_all(State(app): State<App>, owner: Owner) -> ApiResult<Json<RevokedGrants>> {
    app.store.cancel_pairing(&owner.browser().id).await?;
    app.store.cancel_oauth_consent(&owner.browser().id).await?;
    let count = revoke_grants(&app, &owner.browser().id, None).await?;
    Ok(Json(RevokedGrants { revoked: true, count }))
}

/// Deletes one grant or all, closes their sockets, and returns how many there were.
pub(super) async fn revoke_grants(
    app: &App,
    browser: &BrowserId,
    only: Option<&GrantId>,
) -> ApiResult<usize> {
    let revocations = app.store.delete_grants(browser, only).await?;
    app.relay.revoke(&revocations);
    Ok(revocations.len())
}

pub(super) async fn check_quota(app: &App, browser: &Browser) -> ApiResult<()> {
    let count = app.store.grants(&browser.id, Timestamp::now()).await?.len();
    if app.config.limits.are_enforced && count >= MAX_GRANTS_PER_BROWSER {
        return Err(ApiError::TooManyGrants);
    }
    if count >= MAX_GRANTS_ON_LOW_DISK && app.store.space_level().await? != SpaceLevel::Enough {
        return Err(ApiError::StorageFull);
    }
    Ok(())
}
