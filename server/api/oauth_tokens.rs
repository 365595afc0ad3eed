//! Routes with which an OAuth client gets, refreshes and revokes its tokens.

use axum::extract::{FromRequest, Request};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::grants::revoke_grants;
use super::prelude::*;
use crate::domain::oauth::{OAUTH_SCOPE, OAuthError, OAuthParams, verifies_challenge};
use crate::http::bearer::authorization;
use crate::http::extract::CallerUrl;

const ACCESS_TOKEN_LIFETIME: Duration = Duration::from_secs(60 * 60);
const GRANT_ENDED: &str = "This access was revoked or has expired.";

/// A form, with proof that a registered client sent it. Only the extractor can make one.
pub struct ClientForm {
    client_id: String,
    params: OAuthParams,
}

impl FromRequest<App> for ClientForm {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> ApiResult<Self> {
        // Ids and secrets are hex digits, which form encoding leaves as they are.
        let basic = authorization(request.headers(), "Basic")
            .and_then(|encoded| String::from_utf8(STANDARD.decode(encoded).ok()?).ok());
        let RawBody(body) = RawBody::from_request(request, app).await?;
        let params = OAuthParams::parse(&body)?;
        let (id, secret) = match basic.as_deref().and_then(|pair| pair.split_once(':')) {
            Some(pair) => pair,
            None => (params.require("client_id")?, params.get("client_secret").unwrap_or_default()),
        };
        let invalid = |description| OAuthError::new("invalid_client", description);
        let client = app.store.oauth_client(id).await?;
        let client = client.ok_or_else(|| invalid("This client is not registered."))?;
        if client.secret_hash.is_some_and(|hash| hash != Digest::of(secret)) {
            return Err(invalid("The client's secret is missing or wrong.").into());
        }
        Ok(Self { client_id: client.id, params })
    }
}

#[derive(Serialize, ToSchema)]
pub struct OAuthTokens {
    access_token: String,
    token_type: &'static str,
    /// In seconds.
    expires_in: u64,
    refresh_token: String,
    scope: &'static str,
}

/// Exchange an authorization code or a refresh token for tokens
#[utoipa::path(
    post,
    path = "/oauth/token",
    request_body(
        content = HashMap<String, String>,
        content_type = "application/x-www-form-urlencoded",
        description = "`grant_type` with `code` and `code_verifier`, or with `refresh_token`. \
            The client's id and any secret go here or in a Basic header."
    ),
    responses((status = OK, body = OAuthTokens), (status = BAD_REQUEST, body = OAuthError), (status = UNAUTHORIZED, body = OAuthError))
)]
pub async fn issue(
    State(app): State<App>,
    CallerUrl(issuer): CallerUrl,
    form: ClientForm,
) -> ApiResult<Json<OAuthTokens>> {
    form.params.check_resource(&issuer.to_string())?;
    let (browser, grant, serial) = match form.params.require("grant_type")? {
        "authorization_code" => exchange_code(&app, &form).await?,
        "refresh_token" => refresh(&app, &form).await?,
        _ => {
            let description = "grant_type must be authorization_code or refresh_token.";
            return Err(OAuthError::new("unsupported_grant_type", description).into());
        }
    };
    let now = Timestamp::now();
    let grant = app.store.grant(&browser, &grant).await?.filter(|grant| grant.expires_at > now);
    let grant = grant.ok_or_else(|| OAuthError::invalid_grant(GRANT_ENDED))?;
    let expires_at = grant.expires_at.min(now + ACCESS_TOKEN_LIFETIME);
    Ok(Json(OAuthTokens {
        refresh_token: app.auth.tokens.sign_refresh(&browser, &grant, serial)?,
        access_token: app.auth.tokens.sign(&browser, &Grant { expires_at, ..grant })?,
        token_type: "Bearer",
        expires_in: expires_at.since(now).as_secs(),
        scope: OAUTH_SCOPE,
    }))
}

/// Uses up an authorization code. Returns its grant, and the serial of the first refresh token.
async fn exchange_code(app: &App, form: &ClientForm) -> ApiResult<(BrowserId, GrantId, i64)> {
    let ClientForm { client_id, params } = form;
    let (code, verifier) = (params.require("code")?, params.require("code_verifier")?);
    let request = app.store.oauth_request_by_code(&Digest::of(code)).await?;
    let request = request.filter(|request| request.client_id == *client_id).ok_or_else(|| {
        OAuthError::invalid_grant("The code is unknown, has expired, or is another client's.")
    })?;
    if !verifies_challenge(verifier, &request.challenge) {
        return Err(OAuthError::invalid_grant("code_verifier does not match.").into());
    }
    if params.get("redirect_uri").is_some_and(|uri| uri != request.redirect_uri) {
        return Err(OAuthError::invalid_grant("redirect_uri does not match.").into());
    }
    let Some(serial) = app.store.exchange_authorization_code(&request).await? else {
        // Whoever used it first may have stolen it.
        revoke_grants(app, &request.browser_id, Some(&request.id)).await?;
        return Err(OAuthError::invalid_grant("The code was used, or its access revoked.").into());
    };
    Ok((request.browser_id, request.id, serial))
}

/// Rotates a refresh token. Returns its grant, and the serial of its successor.
async fn refresh(app: &App, form: &ClientForm) -> ApiResult<(BrowserId, GrantId, i64)> {
    let claims = app.auth.tokens.verify_refresh(form.params.require("refresh_token")?);
    let claims = claims.ok_or_else(|| OAuthError::invalid_grant("That is no refresh token."))?;
    if !app.store.is_oauth_grant_of(&claims.grant, &form.client_id).await? {
        return Err(OAuthError::invalid_grant(GRANT_ENDED).into());
    }
    let Some(serial) = app.store.rotate_refresh_token(&claims.grant, claims.serial).await? else {
        // Two parties hold this grant's tokens, and either may be the thief.
        revoke_grants(app, &claims.browser, Some(&claims.grant)).await?;
        let description = "That refresh token was superseded, so its access is revoked.";
        return Err(OAuthError::invalid_grant(description).into());
    };
    Ok((claims.browser, claims.grant, serial))
}

/// Revoke the grant of an access token or a refresh token (RFC 7009)
///
/// Succeeds for an unknown token too.
#[utoipa::path(
    post,
    path = "/oauth/revoke",
    request_body(
        content = HashMap<String, String>,
        content_type = "application/x-www-form-urlencoded",
        description = "`token`. The client's id and any secret go here or in a Basic header."
    ),
    responses((status = OK, body = Done), (status = BAD_REQUEST, body = OAuthError), (status = UNAUTHORIZED, body = OAuthError))
)]
pub async fn revoke(State(app): State<App>, form: ClientForm) -> ApiResult<Json<Done>> {
    let (token, tokens) = (form.params.require("token")?, &app.auth.tokens);
    let named = tokens.verify(token).map(|claims| (claims.browser, claims.grant));
    let named = named.or_else(|| tokens.verify_refresh(token).map(|one| (one.browser, one.grant)));
    if let Some((browser, grant)) = named
        && app.store.is_oauth_grant_of(&grant, &form.client_id).await?
    {
        revoke_grants(&app, &browser, Some(&grant)).await?;
    }
    Ok(Done::json())
}
