//! Routes with which a browser's owner lists, makes and revokes grants.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::GRANT_LIFETIME;
use crate::app::App;
use crate::auth::Owner;
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, ServerUrl};
use crate::model::{Browser, BrowserId, Grant, GrantId, Scope, tidy_name};

const GRANTS_PER_BROWSER: usize = 500;

pub async fn list(State(app): State<App>, owner: Owner) -> ApiResult<Json<Value>> {
    let grants = app.store.grants(&owner.browser().id, Timestamp::now()).await?;
    Ok(Json(json!({ "grants": grants })))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    name: Option<String>,
    ttl_seconds: Option<Value>,
}

pub async fn make_link(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
    Body(link): Body<Link>,
) -> ApiResult<Json<Value>> {
    let longest = GRANT_LIFETIME.as_secs();
    let seconds = link.ttl_seconds.and_then(|value| value.as_u64());
    let seconds = seconds.filter(|seconds| (1..=longest).contains(seconds)).ok_or_else(|| {
        ApiError::BadRequest(format!("ttlSeconds must be a whole number from 1 to {longest}."))
    })?;
    let browser = owner.browser();
    check_quota(&app, browser).await?;
    let now = Timestamp::now();
    let name = tidy_name(link.name.as_deref()).unwrap_or_else(|| "View-only link".to_owned());
    let grant = Grant::new(name, Scope::View, now, browser.cap(now + Duration::from_secs(seconds)));
    let token = app.tokens.sign(&browser.id, &grant)?;
    app.store.add_grant(&browser.id, &grant).await?;
    Ok(Json(json!({
        "id": grant.id,
        "url": format!("{server}/embed#grant={token}"),
        "token": token,
        "expiresAt": grant.expires_at,
    })))
}

pub async fn revoke(
    State(app): State<App>,
    owner: Owner,
    Path(id): Path<GrantId>,
) -> ApiResult<Json<Value>> {
    match end(app, owner.browser().id.clone(), Some(id)).await? {
        0 => Err(ApiError::NotFound("grant")),
        count => Ok(Json(json!({ "revoked": true, "count": count }))),
    }
}

/// Also cancels the open pairing, which would otherwise let a new viewer in afterwards.
pub async fn revoke_all(State(app): State<App>, owner: Owner) -> ApiResult<Json<Value>> {
    app.store.cancel_pairing(&owner.browser().id).await?;
    let count = end(app, owner.browser().id.clone(), None).await?;
    Ok(Json(json!({ "revoked": true, "count": count })))
}

/// Deletes one grant or all, closes their sockets, and says how many there were.
pub(super) async fn end(app: App, browser: BrowserId, only: Option<GrantId>) -> ApiResult<usize> {
    // Spawned so that a caller who hangs up cannot stop it between the database and the sockets.
    let ending = tokio::spawn(async move {
        let ended = app.store.delete_grants(&browser, only.as_ref()).await?;
        if !ended.is_empty() {
            app.relay.revoke(&browser, |grant| grant.is_some_and(|id| ended.contains(id)));
        }
        Ok(ended.len())
    });
    ending.await.map_err(anyhow::Error::from)?
}

pub(super) async fn check_quota(app: &App, browser: &Browser) -> ApiResult<()> {
    if app.config.rate_limits
        && app.store.grants(&browser.id, Timestamp::now()).await?.len() >= GRANTS_PER_BROWSER
    {
        return Err(ApiError::TooManyGrants);
    }
    Ok(())
}
