//! Routes with which an OAuth client discovers this server and registers itself.

use axum::http::Uri;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};

use super::prelude::*;
use crate::domain::oauth::{OAUTH_SCOPE, OAuthClient, OAuthError, RedirectUri};
use crate::http::bearer::profile_query;
use crate::http::extract::CallerUrl;
use crate::store::disk::SpaceLevel;

const AUTH_METHODS: [&str; 3] = ["client_secret_basic", "client_secret_post", "none"];
const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
const MAX_REDIRECT_URIS: usize = 10;
/// Of all a client's redirect URIs together.
const MAX_REDIRECT_BYTES: usize = 2 << 10;

#[derive(Serialize, ToSchema)]
pub struct ResourceMetadata {
    resource: String,
    resource_name: &'static str,
    resource_documentation: String,
    authorization_servers: Vec<String>,
    scopes_supported: Vec<&'static str>,
    bearer_methods_supported: Vec<&'static str>,
}

fn describe_resource(CallerUrl(server): CallerUrl, path: &str) -> Json<ResourceMetadata> {
    Json(ResourceMetadata {
        resource: format!("{server}{path}"),
        resource_name: "FSB",
        resource_documentation: format!("{server}/agents"),
        authorization_servers: vec![server.to_string()],
        scopes_supported: vec![OAUTH_SCOPE],
        bearer_methods_supported: vec!["header"],
    })
}

/// Describe this server as a protected resource (RFC 9728)
#[utoipa::path(get, path = "/.well-known/oauth-protected-resource", responses((status = OK, body = ResourceMetadata)))]
pub async fn root_metadata(server: CallerUrl) -> Json<ResourceMetadata> {
    describe_resource(server, "")
}

/// Describe `/mcp` as a protected resource (RFC 9728)
#[utoipa::path(get, path = "/.well-known/oauth-protected-resource/mcp", responses((status = OK, body = ResourceMetadata)))]
pub async fn mcp_metadata(server: CallerUrl, uri: Uri) -> Json<ResourceMetadata> {
    describe_resource(server, &format!("/mcp{}", profile_query(&uri)))
}

#[derive(Serialize, ToSchema)]
pub struct AuthorizationServerMetadata {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    registration_endpoint: String,
    revocation_endpoint: String,
    scopes_supported: Vec<&'static str>,
    response_types_supported: Vec<&'static str>,
    response_modes_supported: Vec<&'static str>,
    grant_types_supported: Vec<&'static str>,
    code_challenge_methods_supported: Vec<&'static str>,
    token_endpoint_auth_methods_supported: Vec<&'static str>,
    revocation_endpoint_auth_methods_supported: Vec<&'static str>,
    authorization_response_iss_parameter_supported: bool,
}

/// Describe the authorization server (RFC 8414)
#[utoipa::path(get, path = "/.well-known/oauth-authorization-server", responses((status = OK, body = AuthorizationServerMetadata)))]
pub async fn server_metadata(CallerUrl(server): CallerUrl) -> Json<AuthorizationServerMetadata> {
    Json(AuthorizationServerMetadata {
        issuer: server.to_string(),
        authorization_endpoint: format!("{server}/oauth/authorize"),
        token_endpoint: format!("{server}/oauth/token"),
        registration_endpoint: format!("{server}/oauth/register"),
        revocation_endpoint: format!("{server}/oauth/revoke"),
        scopes_supported: vec![OAUTH_SCOPE],
        response_types_supported: vec!["code"],
        response_modes_supported: vec!["query"],
        grant_types_supported: GRANT_TYPES.into(),
        code_challenge_methods_supported: vec!["S256"],
        token_endpoint_auth_methods_supported: AUTH_METHODS.into(),
        revocation_endpoint_auth_methods_supported: AUTH_METHODS.into(),
        authorization_response_iss_parameter_supported: true,
    })
}

/// Other fields of RFC 7591 are ignored.
#[derive(Deserialize, ToSchema)]
pub struct ClientRegistrationRequest {
    #[serde(deserialize_with = "bounded_list")]
    redirect_uris: Vec<String>,
    client_name: Option<String>,
    /// `client_secret_basic` unless given, `client_secret_post` or `none`.
    token_endpoint_auth_method: Option<String>,
}

/// Stops at the limit, since a long list of short strings takes many times the memory of its text.
fn bounded_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    struct BoundedList;
    impl<'de> Visitor<'de> for BoundedList {
        type Value = Vec<String>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(formatter, "a list of at most {MAX_REDIRECT_URIS} redirect_uris")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<String>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                list.push(item);
                if list.len() > MAX_REDIRECT_URIS {
                    return Err(A::Error::invalid_length(list.len(), &self));
                }
            }
            Ok(list)
        }
    }
    deserializer.deserialize_seq(BoundedList)
}

#[derive(Serialize, ToSchema)]
pub struct ClientRegistration {
    client_id: String,
    /// In seconds since the Unix epoch.
    client_id_issued_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    client_secret: Option<Secret>,
    /// 0, for never.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    client_secret_expires_at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    client_name: Option<String>,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: String,
    grant_types: Vec<&'static str>,
    response_types: Vec<&'static str>,
    scope: &'static str,
}

/// Register an OAuth client (RFC 7591)
#[utoipa::path(post, path = "/oauth/register", request_body = ClientRegistrationRequest, responses((status = CREATED, body = ClientRegistration), (status = BAD_REQUEST, body = OAuthError)))]
pub async fn register(
    State(app): State<App>,
    address: Address,
    body: ApiResult<Body<ClientRegistrationRequest>>,
) -> ApiResult<(StatusCode, Json<ClientRegistration>)> {
    app.oauth_rate.spend(&address, 1).map_err(ApiError::RateLimited)?;
    let invalid = |description: String| OAuthError::new("invalid_client_metadata", description);
    let Body(request) = body.map_err(|error| match error {
        ApiError::InvalidJson(_) => invalid(error.to_string()).into(),
        other => other,
    })?;
    let method = request.token_endpoint_auth_method.unwrap_or_else(|| AUTH_METHODS[0].to_owned());
    if !AUTH_METHODS.contains(&&*method) {
        let methods = AUTH_METHODS.join(", ");
        return Err(invalid(format!("token_endpoint_auth_method must be one of {methods}.")).into());
    }
    check_redirect_uris(&request.redirect_uris)?;
    if app.store.space_level().await? != SpaceLevel::Enough {
        return Err(ApiError::StorageFull);
    }
    let client_secret = (method != "none").then(Secret::random);
    let client_name = normalize_name(request.client_name.as_deref());
    let client = OAuthClient {
        id: random_id(),
        name: client_name.clone().unwrap_or_default(),
        redirect_uris: request.redirect_uris.join("\n"),
        secret_hash: client_secret.as_ref().map(Secret::digest),
    };
    app.store.add_oauth_client(&client).await?;
    let registration = ClientRegistration {
        client_id: client.id,
        client_id_issued_at: Timestamp::now().0 / 1000,
        client_secret_expires_at: client_secret.is_some().then_some(0),
        client_secret,
        client_name,
        redirect_uris: request.redirect_uris,
        token_endpoint_auth_method: method,
        grant_types: GRANT_TYPES.into(),
        response_types: vec!["code"],
        scope: OAUTH_SCOPE,
    };
    Ok((StatusCode::CREATED, Json(registration)))
}

fn check_redirect_uris(uris: &[String]) -> Result<(), OAuthError> {
    let description = match uris.iter().position(|uri| RedirectUri::parse(uri).is_none()) {
        Some(index) => format!("redirect_uris[{index}] must be {}.", RedirectUri::EXPECTED),
        None if (1..=MAX_REDIRECT_BYTES).contains(&uris.iter().map(String::len).sum()) => {
            return Ok(());
        }
        None => format!("Give a redirect URI, and at most {MAX_REDIRECT_BYTES} bytes of them."),
    };
    Err(OAuthError::new("invalid_redirect_uri", description))
}
