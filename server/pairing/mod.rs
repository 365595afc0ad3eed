//! Pairing routes: the browser offers a grant, and a viewing device takes it, checks it or gives
//! it back.

mod code;
mod device_name;
pub mod grants;
mod guesses;

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::USER_AGENT;
use serde::Deserialize;
use serde_json::{Value, json};

use self::code::{Code, Entry};
pub use self::guesses::Guesses;
use crate::app::App;
use crate::auth::{Credential, Identity, Owner, Secret};
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Address, Body, ServerUrl, header};
use crate::model::{Browser, Grant, Scope, tidy_name};
use crate::store::Redeemed;

const PAIRING_LIFETIME: Duration = Duration::from_secs(5 * 60);
const GRANT_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Draws of a code before giving up; a draw fails only if that code is already stored.
const CODE_DRAWS: usize = 5;
const SESSION_HEADER: &str = "x-fsb-session-token";

#[derive(Deserialize)]
pub struct Offer {
    scope: Option<Scope>,
}

pub async fn generate(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
    Body(offer): Body<Offer>,
) -> ApiResult<Json<Value>> {
    let browser = owner.browser();
    grants::check_quota(&app, browser).await?;
    let scope = offer.scope.unwrap_or(Scope::Control);
    let expires_at = browser.cap(Timestamp::now() + PAIRING_LIFETIME);
    for _ in 0..CODE_DRAWS {
        let (token, code) = (Secret::random(), Code::random());
        let digests = [&token.digest(), &code.digest()];
        if app.store.offer_pairing(&browser.id, digests, scope, expires_at).await? {
            return Ok(Json(json!({
                "token": token,
                "code": code.to_string(),
                "url": format!("{server}/dashboard#pair={}", token.reveal()),
                "scope": scope,
                "expiresAt": expires_at,
            })));
        }
    }
    Err(anyhow::anyhow!("no free pairing code in {CODE_DRAWS} draws").into())
}

pub async fn cancel(State(app): State<App>, owner: Owner) -> ApiResult<Json<Value>> {
    app.store.cancel_pairing(&owner.browser().id).await?;
    Ok(Json(json!({ "cancelled": true })))
}

#[derive(Deserialize)]
pub struct Exchange {
    token: Option<String>,
    name: Option<String>,
}

pub async fn exchange(
    State(app): State<App>,
    address: Address,
    headers: HeaderMap,
    Body(body): Body<Exchange>,
) -> ApiResult<Json<Value>> {
    let (digest, guess) = match Entry::parse(body.token.as_deref().unwrap_or_default()) {
        Entry::Blank => return Err(ApiError::PairingRequired),
        Entry::Malformed => return Err(ApiError::PairingMalformed),
        // A token cannot be guessed, so links and QR codes work while typed codes are refused.
        Entry::Token(token) => (token.digest(), None),
        Entry::Code(code) => {
            let guess = app.guesses.begin(address, Instant::now());
            (code.digest(), Some(guess.map_err(ApiError::TooManyGuesses)?))
        }
    };
    let name = tidy_name(body.name.as_deref())
        .unwrap_or_else(|| device_name::of(header(&headers, USER_AGENT).unwrap_or_default()));
    let now = Timestamp::now();
    let make =
        |browser: &Browser, scope| Grant::new(name, scope, now, browser.cap(now + GRANT_LIFETIME));
    let redeemed = app.store.redeem_pairing(&digest, now, make).await?;
    if let Some(guess) = guess.filter(|_| !matches!(redeemed, Redeemed::Unknown)) {
        app.guesses.forgive(guess);
    }
    match redeemed {
        Redeemed::Granted(browser, grant) => {
            Ok(session(&app.tokens.sign(&browser.id, &grant)?, &browser, &grant))
        }
        Redeemed::Used => Err(ApiError::PairingUsed),
        Redeemed::Expired => Err(ApiError::PairingExpired),
        Redeemed::Unknown => Err(ApiError::PairingUnknown),
    }
}

/// Stock dashboards keep a key and a session token; the grant serves as both.
fn session(token: &str, browser: &Browser, grant: &Grant) -> Json<Value> {
    Json(json!({
        "valid": true,
        "hashKey": token,
        "sessionToken": token,
        "expiresAt": grant.expires_at,
        "scope": grant.scope,
        "grantId": grant.id,
        "browser": browser,
    }))
}

/// Says no with a 200, because the stock dashboard takes any other status for an outage.
pub async fn validate(State(app): State<App>, headers: HeaderMap) -> ApiResult<Json<Value>> {
    let Some(token) = header(&headers, SESSION_HEADER) else {
        return Ok(Json(json!({ "valid": false, "code": ApiError::SessionRequired.code() })));
    };
    Ok(match Credential::check(&app, token).await? {
        Credential::Valid(Identity { browser, grant: Some(grant) }) => {
            app.store.mark_seen(&grant.id, Timestamp::now()).await?;
            session(token, &browser, &grant)
        }
        Credential::Expired => {
            Json(json!({ "valid": false, "code": "pair_session_expired", "reason": "expired" }))
        }
        _ => Json(json!({ "valid": false, "code": "pair_session_invalid" })),
    })
}

/// A viewing device gives up its own grant.
pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> ApiResult<Json<Value>> {
    let token = header(&headers, SESSION_HEADER).ok_or(ApiError::SessionRequired)?;
    if let Some(claims) = app.tokens.verify(token) {
        grants::end(app, claims.browser, Some(claims.grant)).await?;
    }
    Ok(Json(json!({ "revoked": true })))
}
