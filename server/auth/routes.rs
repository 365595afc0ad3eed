//! Routes that issue, check and rotate device keys.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Credential, KEY_HEADER, Owner, Secret};
use crate::app::App;
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Address, Body, header};
use crate::model::{Browser, BrowserId, tidy_name};

const TRY_LIFETIME: Duration = Duration::from_secs(30 * 60);

#[derive(Deserialize)]
pub struct Registration {
    name: Option<String>,
}

pub async fn register(
    State(app): State<App>,
    address: Address,
    Body(body): Body<Registration>,
) -> ApiResult<Json<Value>> {
    let name = tidy_name(body.name.as_deref()).unwrap_or_else(|| "Browser".to_owned());
    let key = add_browser(&app, address, name, None).await?;
    Ok(Json(json!({ "hashKey": key, "message": "Keep this key: it cannot be shown again." })))
}

pub async fn try_out(State(app): State<App>, address: Address) -> ApiResult<Json<Value>> {
    let expires_at = Timestamp::now() + TRY_LIFETIME;
    let key = add_browser(&app, address, "Demo".to_owned(), Some(expires_at)).await?;
    Ok(Json(json!({ "hashKey": key, "expiresAt": expires_at })))
}

async fn add_browser(
    app: &App,
    address: Address,
    name: String,
    expires_at: Option<Timestamp>,
) -> ApiResult<Secret> {
    app.registrations.check(address)?;
    let key = Secret::random();
    let browser =
        Browser { id: BrowserId::random(), name, created_at: Timestamp::now(), expires_at };
    app.store.register(&browser, &key.digest()).await?;
    Ok(key)
}

/// Says no with a 200, because the stock dashboard takes any other status for an outage.
pub async fn validate(State(app): State<App>, headers: HeaderMap) -> ApiResult<Json<Value>> {
    let Some(key) = header(&headers, KEY_HEADER) else {
        let error = "The X-FSB-Hash-Key header is missing.";
        return Ok(Json(json!({ "valid": false, "error": error })));
    };
    let created_at = Credential::check(&app, key).await?.require().ok().map(|identity| {
        identity.grant.map_or(identity.browser.created_at, |grant| grant.created_at).to_sql_time()
    });
    Ok(Json(json!({ "valid": created_at.is_some(), "createdAt": created_at })))
}

pub async fn rotate(State(app): State<App>, owner: Owner) -> ApiResult<Json<Value>> {
    // Spawned so that a caller who hangs up cannot stop it between the database and the sockets.
    let rotation = tokio::spawn(async move {
        let key = Secret::random();
        if !app.store.replace_key(&owner.key, &key.digest()).await? {
            return Err(ApiError::Unauthorized);
        }
        app.relay.revoke(&owner.browser.id, |grant| grant.is_none());
        // Whoever had the old key could have made the open pairing.
        app.store.cancel_pairing(&owner.browser.id).await?;
        Ok(Json(json!({ "hashKey": key })))
    });
    rotation.await.map_err(anyhow::Error::from)?
}
