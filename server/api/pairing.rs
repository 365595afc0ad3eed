//! Pairing routes: a browser creates a code, and a viewing device exchanges it for a grant.

use axum::http::header::USER_AGENT;

use super::grants;
use super::prelude::*;
use crate::auth::Credential;
use crate::auth::pairing::NewPairing;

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

/// Create a pairing, as a code and a link
#[utoipa::path(post, path = "/api/pair/generate", security(("deviceKey" = [])), request_body = CreatePairingRequest, responses((status = OK, body = Pairing)))]
pub async fn generate(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
    Body(request): Body<CreatePairingRequest>,
) -> ApiResult<Json<Pairing>> {
    let browser = owner.browser();
    grants::check_quota(&app, browser).await?;
    let scope = request.scope.unwrap_or(Scope::Control);
    require!(
        matches!(scope, Scope::View | Scope::Control),
        "A pairing's scope is view or control."
    );
    let NewPairing { token, code, expires_at } =
        app.pairings.create(browser, PairingPurpose::Grant(scope)).await?;
    let url = format!("{server}/dashboard#pair={}", token.expose());
    Ok(Json(Pairing { token, code, url, scope, expires_at }))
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
    #[schema(required, nullable = false)]
    token: Option<String>,
    name: Option<String>,
}

/// Exchange a pairing for a grant
#[utoipa::path(post, path = "/api/pair/exchange", request_body = ExchangeRequest, responses((status = OK, body = Session)))]
pub async fn exchange(
    State(app): State<App>,
    address: Address,
    headers: HeaderMap,
    Body(body): Body<ExchangeRequest>,
) -> ApiResult<Json<Session>> {
    let name = normalize_name(body.name.as_deref())
        .unwrap_or_else(|| device_name(header(&headers, USER_AGENT).unwrap_or_default()));
    let claim = async |digest| app.store.redeem_pairing(&digest, name).await;
    let (browser, grant) =
        app.pairings.redeem(address, &body.token.unwrap_or_default(), claim).await?;
    Ok(Json(Session::new(app.auth.tokens.sign(&browser.id, &grant)?, browser, grant)))
}

/// A paired device's grant. Stock dashboards keep a key and a token, so it is given as both.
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
    Ok(Json(match app.auth.check(token).await? {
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
    if let Some(claims) = app.auth.tokens.verify(token) {
        grants::revoke_grants(&app, &claims.browser, Some(&claims.grant)).await?;
    }
    Ok(Json(SignedOut { revoked: true }))
}
