//! Routes with which an owner consents to an OAuth client. The extension makes a code, the
//! authorization page sends it with the client's request, and the extension allows or denies that.

use serde_json::value::RawValue;

use super::grants::{self, AGENT_LIFETIME};
use super::prelude::*;
use crate::auth::authorization_request::AuthorizationRequest;
use crate::auth::pairing::NewPairing;
use crate::domain::oauth::OAuthError;
use crate::http::extract::CallerUrl;
use crate::store::oauth::RequestStatus;

/// How long a request waits for its owner, and then again for its page.
const REQUEST_LIFETIME: Duration = Duration::from_secs(10 * 60);
const REQUEST: &str = "request: it has expired, or was already answered";

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsentCode {
    code: String,
    /// What the owner pastes into the client.
    url: String,
    expires_at: Timestamp,
}

/// Create the code that the authorization page asks for
///
/// Ends the code before it, and denies the request that waits.
#[utoipa::path(post, path = "/api/oauth/code", security(("deviceKey" = [])), responses((status = OK, body = ConsentCode)))]
pub async fn create_code(
    State(app): State<App>,
    owner: Owner,
    ServerUrl(server): ServerUrl,
) -> ApiResult<Json<ConsentCode>> {
    grants::check_quota(&app, owner.browser()).await?;
    app.store.cancel_oauth_consent(&owner.browser().id).await?;
    let NewPairing { code, expires_at, .. } =
        app.pairings.create(owner.browser(), PairingPurpose::OAuth).await?;
    Ok(Json(ConsentCode { code, url: format!("{server}/mcp"), expires_at }))
}

/// End the open code, and deny the request that waits
#[utoipa::path(delete, path = "/api/oauth/code", security(("deviceKey" = [])), responses((status = OK, body = Done)))]
pub async fn cancel(State(app): State<App>, owner: Owner) -> ApiResult<Json<Done>> {
    app.store.cancel_oauth_consent(&owner.browser().id).await?;
    Ok(Done::json())
}

#[derive(Deserialize, ToSchema)]
pub struct SubmitConsentCode {
    /// The authorization page's query.
    query: String,
    /// The extension's code, as typed.
    code: String,
}

#[derive(Serialize, ToSchema)]
pub struct ConsentTicket {
    ticket: Secret,
}

/// Send a client's request to the browser that made a code
#[utoipa::path(post, path = "/api/oauth/requests", request_body = SubmitConsentCode, responses((status = OK, body = ConsentTicket)))]
pub async fn submit(
    State(app): State<App>,
    address: Address,
    CallerUrl(issuer): CallerUrl,
    Body(body): Body<SubmitConsentCode>,
) -> ApiResult<Json<ConsentTicket>> {
    app.oauth_rate.spend(&address, 1).map_err(ApiError::RateLimited)?;
    let AuthorizationRequest { client, callback, challenge } =
        AuthorizationRequest::parse(&app.store, &issuer.to_string(), &body.query).await?;
    let (ticket, expires_at) = (Secret::random(), Timestamp::now() + REQUEST_LIFETIME);
    let claim = async |code: Digest| {
        let request = (&*client.id, &callback, &*challenge);
        app.store.add_oauth_request([&code, &ticket.digest()], request, expires_at).await
    };
    app.pairings.redeem(address, &body.code, claim).await?;
    Ok(Json(ConsentTicket { ticket }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsentRequest {
    /// The id that its grant will have.
    id: GrantId,
    /// What the client calls itself, which nobody has checked. It may be empty.
    client_name: String,
    /// Where the authorization code goes: a host, or an app's scheme.
    redirect_host: String,
    /// Whether that is a program on the device that shows the authorization page.
    is_local: bool,
    expires_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct PendingConsent {
    #[schema(required)]
    request: Option<ConsentRequest>,
}

/// Read the request that waits for this browser's answer
#[utoipa::path(get, path = "/api/oauth/pending", security(("deviceKey" = [])), responses((status = OK, body = PendingConsent)))]
pub async fn pending(State(app): State<App>, owner: Owner) -> ApiResult<Json<PendingConsent>> {
    let Some(found) = app.store.pending_oauth_request(&owner.browser().id).await? else {
        return Ok(Json(PendingConsent { request: None }));
    };
    let uri = found.callback()?.uri;
    let request = Some(ConsentRequest {
        id: found.id,
        client_name: found.client_name,
        redirect_host: uri.host(),
        is_local: uri.is_local(),
        expires_at: found.expires_at,
    });
    Ok(Json(PendingConsent { request }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AllowConsent {
    name: Option<String>,
    #[schema(value_type = u64, minimum = 1, required = true)]
    ttl_seconds: Option<Box<RawValue>>,
}

/// Allow a request, which makes an agent grant with its id
#[utoipa::path(post, path = "/api/oauth/requests/{id}/allow", security(("deviceKey" = [])), params(("id" = String, Path)), request_body = AllowConsent, responses((status = OK, body = Grant)))]
pub async fn allow(
    State(app): State<App>,
    owner: Owner,
    Path(id): Path<GrantId>,
    Body(body): Body<AllowConsent>,
) -> ApiResult<Json<Grant>> {
    let (browser, lifetime) =
        (owner.browser(), grants::parse_lifetime(body.ttl_seconds, AGENT_LIFETIME)?);
    grants::check_quota(&app, browser).await?;
    let name = normalize_name(body.name.as_deref()).unwrap_or_else(|| "Agent".to_owned());
    let grant = Grant { id, ..Grant::new(browser, name, Scope::Agent, lifetime) };
    let expires_at = Timestamp::now() + REQUEST_LIFETIME;
    let is_found = is_id(&grant.id.0)
        && app.store.allow_oauth_request(&browser.id, &grant, expires_at).await?;
    is_found.then_some(Json(grant)).ok_or(ApiError::NotFound(REQUEST))
}

/// Deny a request
#[utoipa::path(post, path = "/api/oauth/requests/{id}/deny", security(("deviceKey" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn deny(
    State(app): State<App>,
    owner: Owner,
    Path(id): Path<GrantId>,
) -> ApiResult<Json<Done>> {
    let is_found = is_id(&id.0) && app.store.deny_oauth_request(&owner.browser().id, &id).await?;
    Done::or_not_found(is_found, REQUEST)
}

#[derive(Deserialize, ToSchema)]
pub struct ConsentOutcomeRequest {
    ticket: String,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum ConsentOutcome {
    Pending,
    Allowed { redirect: String },
    Denied { redirect: String },
}

/// Read the owner's answer, with the URL that takes it to the client
///
/// Each reply for an allowed request has a new authorization code, which ends the one before.
#[utoipa::path(post, path = "/api/oauth/outcome", request_body = ConsentOutcomeRequest, responses((status = OK, body = ConsentOutcome)))]
pub async fn outcome(
    State(app): State<App>,
    CallerUrl(issuer): CallerUrl,
    Body(body): Body<ConsentOutcomeRequest>,
) -> ApiResult<Json<ConsentOutcome>> {
    let request = app.store.oauth_request_by_ticket(&Digest::of(&body.ticket)).await?;
    let request = request.ok_or(ApiError::NotFound(REQUEST))?;
    let (callback, issuer) = (request.callback()?, issuer.to_string());
    Ok(Json(match request.status {
        RequestStatus::Pending => ConsentOutcome::Pending,
        RequestStatus::Denied => ConsentOutcome::Denied {
            redirect: callback.with_error(&issuer, &OAuthError::access_denied()),
        },
        RequestStatus::Allowed | RequestStatus::Exchanged => {
            let code = Secret::random();
            if !app.store.set_authorization_code(&request.id, &code.digest()).await? {
                return Err(ApiError::NotFound(REQUEST));
            }
            ConsentOutcome::Allowed { redirect: callback.with_code(&issuer, code.expose()) }
        }
    }))
}
