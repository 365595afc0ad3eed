//! Pairing routes: the browser offers a grant, and a viewing device takes it, checks it or gives
//! it back.

mod code;
mod device_name;
pub mod grants;
mod guesses;

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::USER_AGENT;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::code::{Code, Entry};
use self::guesses::Guess;
pub use self::guesses::WINDOW as GUESS_WINDOW;
use crate::app::App;
use crate::auth::{Credential, Digest, Identity, Owner, SESSION_HEADER, Secret};
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Address, Body, ServerUrl, header};
use crate::model::{Browser, Grant, GrantId, Scope, tidy_name};
use crate::store::{Miss, Purpose, Redeemed};

const PAIRING_LIFETIME: Duration = Duration::from_secs(5 * 60);
const GRANT_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Draws of a code before giving up; a draw fails only if that code is already stored.
const CODE_DRAWS: usize = 5;

#[derive(Deserialize, ToSchema)]
pub struct CreatePairingRequest {
    /// `control` unless given.
    scope: Option<Scope>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    token: Secret,
    code: String,
    url: String,
    scope: Scope,
    expires_at: Timestamp,
}

/// Offer a grant, as a code and a link
#[utoipa::path(post, path = "/api/pair/generate", security(("deviceKey" = [])), request_body = CreatePairingRequest, responses((status = OK, body = Pairing)))]
pub async fn generate(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
    Body(wish): Body<CreatePairingRequest>,
) -> ApiResult<Json<Pairing>> {
    let browser = owner.browser();
    grants::check_quota(&app, browser).await?;
    let scope = wish.scope.unwrap_or(Scope::Control);
    if scope == Scope::Agent {
        return Err(ApiError::BadRequest("A pairing's scope is view or control.".to_owned()));
    }
    let (token, code, expires_at) = offer(&app, browser, Purpose::Grant(scope)).await?;
    let url = format!("{server}/dashboard#pair={}", token.reveal());
    Ok(Json(Pairing { token, code, url, scope, expires_at }))
}

/// Opens a pairing, and gives its token, its code and its end.
pub async fn offer(
    app: &App,
    browser: &Browser,
    purpose: Purpose,
) -> ApiResult<(Secret, String, Timestamp)> {
    let expires_at = browser.cap(Timestamp::now() + PAIRING_LIFETIME);
    for _ in 0..CODE_DRAWS {
        let (token, code) = (Secret::random(), Code::random());
        let digests = [&token.digest(), &code.digest()];
        if app.store.offer_pairing(&browser.id, digests, purpose, expires_at).await? {
            return Ok((token, code.to_string(), expires_at));
        }
    }
    Err(anyhow::anyhow!("no free pairing code in {CODE_DRAWS} draws").into())
}

#[derive(Serialize, ToSchema)]
pub struct PairingCancelled {
    cancelled: bool,
}

/// End the open pairing
#[utoipa::path(delete, path = "/api/pair/pending", security(("deviceKey" = [])), responses((status = OK, body = PairingCancelled)))]
pub async fn cancel(State(app): State<App>, owner: Owner) -> ApiResult<Json<PairingCancelled>> {
    app.store.cancel_pairing(&owner.browser().id).await?;
    Ok(Json(PairingCancelled { cancelled: true }))
}

#[derive(Deserialize, ToSchema)]
pub struct ExchangeRequest {
    /// The pairing's token, code or link.
    token: Option<String>,
    name: Option<String>,
}

/// Take a pairing's grant
#[utoipa::path(post, path = "/api/pair/exchange", request_body = ExchangeRequest, responses((status = OK, body = Session)))]
pub async fn exchange(
    State(app): State<App>,
    address: Address,
    headers: HeaderMap,
    Body(body): Body<ExchangeRequest>,
) -> ApiResult<Json<Session>> {
    let attempt = Attempt::begin(&app, address, body.token.as_deref().unwrap_or_default()).await?;
    let name = tidy_name(body.name.as_deref())
        .unwrap_or_else(|| device_name::of(header(&headers, USER_AGENT).unwrap_or_default()));
    let now = Timestamp::now();
    let make =
        |browser: &Browser, scope| Grant::new(name, scope, now, browser.cap(now + GRANT_LIFETIME));
    let redeemed = app.store.redeem_pairing(&attempt.digest, make).await?;
    let (browser, grant) = attempt.end(&app, redeemed).await?;
    Ok(Json(Session::new(app.tokens.sign(&browser.id, &grant)?, browser, grant)))
}

/// One try at a typed code or a token, within the limits on guessing.
pub struct Attempt {
    pub digest: Digest,
    guess: Option<Guess>,
}

impl Attempt {
    pub async fn begin(app: &App, address: Address, typed: &str) -> ApiResult<Self> {
        let (digest, guess) = match Entry::parse(typed) {
            Entry::Blank => return Err(ApiError::PairingRequired),
            Entry::Malformed => return Err(ApiError::PairingMalformed),
            // A token cannot be guessed, so links and QR codes work while typed codes are refused.
            Entry::Token(token) => (token.digest(), None),
            Entry::Code(code) => (code.digest(), Some(Guess::begin(app, address).await?)),
        };
        Ok(Self { digest, guess })
    }

    pub async fn end<T>(self, app: &App, redeemed: Redeemed<T>) -> ApiResult<T> {
        if let Some(guess) = self.guess.filter(|_| !matches!(redeemed, Err(Miss::Unknown))) {
            guess.forgive(app).await;
        }
        redeemed.map_err(|miss| match miss {
            Miss::Used => ApiError::PairingUsed,
            Miss::Expired => ApiError::PairingExpired,
            Miss::Unknown => ApiError::PairingUnknown,
            Miss::OtherPurpose => ApiError::Conflict(
                "wrong_kind_of_code",
                "That code is of the other kind. A dashboard needs one from the popup, and a second browser one from Sync.".to_owned(),
            ),
        })
    }
}

/// Stock dashboards keep a key and a session token; the grant serves as both.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    valid: bool,
    hash_key: String,
    session_token: String,
    expires_at: Timestamp,
    scope: Scope,
    grant_id: GrantId,
    browser: Browser,
}

impl Session {
    fn new(token: String, browser: Browser, Grant { id, scope, expires_at, .. }: Grant) -> Self {
        Self {
            valid: true,
            hash_key: token.clone(),
            session_token: token,
            expires_at,
            scope,
            grant_id: id,
            browser,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum GrantValidity {
    Valid(Session),
    Invalid {
        valid: bool,
        code: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        reason: Option<&'static str>,
    },
}

/// Check a grant
///
/// Says no with a 200, because the stock dashboard takes any other status for an outage.
#[utoipa::path(get, path = "/api/pair/validate", security(("grant" = [])), responses((status = OK, body = GrantValidity)))]
pub async fn validate_grant(
    State(app): State<App>,
    headers: HeaderMap,
) -> ApiResult<Json<GrantValidity>> {
    let invalid = |code, reason| GrantValidity::Invalid { valid: false, code, reason };
    let Some(token) = header(&headers, SESSION_HEADER) else {
        return Ok(Json(invalid(ApiError::SessionRequired.code(), None)));
    };
    Ok(Json(match Credential::check(&app, token).await? {
        Credential::Valid(Identity { browser, grant: Some(grant) }) => {
            app.store.mark_seen(&grant.id, Timestamp::now()).await?;
            GrantValidity::Valid(Session::new(token.to_owned(), browser, grant))
        }
        Credential::Expired => invalid("pair_session_expired", Some("expired")),
        _ => invalid("pair_session_invalid", None),
    }))
}

#[derive(Serialize, ToSchema)]
pub struct SignedOut {
    revoked: bool,
}

/// Give up one's own grant
#[utoipa::path(post, path = "/api/pair/revoke", security(("grant" = [])), responses((status = OK, body = SignedOut)))]
pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> ApiResult<Json<SignedOut>> {
    let token = header(&headers, SESSION_HEADER).ok_or(ApiError::SessionRequired)?;
    if let Some(claims) = app.tokens.verify(token) {
        grants::end(&app, &claims.browser, Some(&claims.grant)).await?;
    }
    Ok(Json(SignedOut { revoked: true }))
}
