//! The route with which a dashboard learns the state of its paired browsers without watching them.

use super::prelude::*;
use crate::auth::Credential;

const MAX_TOKENS: usize = 32;

#[derive(Deserialize, ToSchema)]
pub struct OverviewRequest {
    /// Grants' tokens.
    #[schema(max_items = 32)]
    tokens: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Overview {
    /// One for each token, in their order.
    browsers: Vec<BrowserSummary>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum BrowserState {
    Online,
    Offline,
    /// This node cannot reach the rest of its cluster.
    Unknown,
    Expired,
    Revoked,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BrowserSummary {
    state: BrowserState,
    /// Absent once the grant has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    name: Option<String>,
    /// Absent once the grant has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    is_demo: Option<bool>,
    /// How many requests wait for a person. Only for a `control` grant, and if the browser has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    waiting: Option<u16>,
}

/// Read the state of the browsers that some grants are for
///
/// It joins no room, so no browser starts to capture or lists a watcher. Each token counts as one request.
#[utoipa::path(post, path = "/api/pair/overview", request_body = OverviewRequest, responses((status = OK, body = Overview)))]
pub async fn show(
    State(app): State<App>,
    address: Address,
    Body(OverviewRequest { tokens }): Body<OverviewRequest>,
) -> ApiResult<Json<Overview>> {
    require!(tokens.len() <= MAX_TOKENS, "tokens may hold at most {MAX_TOKENS} tokens.");
    let further_requests = tokens.len().saturating_sub(1);
    app.request_rate.spend(&address, further_requests).map_err(ApiError::RateLimited)?;
    let mut identities = Vec::new();
    for token in &tokens {
        identities.push(match app.auth.check(token).await? {
            Credential::Valid(identity) => Ok(identity),
            Credential::Expired => Err(BrowserState::Expired),
            _ => Err(BrowserState::Revoked),
        });
    }
    let ids = identities.iter().flatten().map(|identity| identity.browser.id.clone());
    let (online, is_complete) = app.relay.find_online(ids.collect()).await;
    let summarize = |identity: Result<Identity, BrowserState>| match identity {
        Err(state) => BrowserSummary { state, name: None, is_demo: None, waiting: None },
        Ok(identity) => {
            let may_answer = identity.scope() == Scope::Control;
            let presence = online.get(&identity.browser.id);
            BrowserSummary {
                state: match presence {
                    Some(_) => BrowserState::Online,
                    None if is_complete => BrowserState::Offline,
                    None => BrowserState::Unknown,
                },
                name: Some(identity.browser.name),
                is_demo: Some(identity.browser.expires_at.is_some()),
                waiting: presence.and_then(|presence| presence.waiting).filter(|_| may_answer),
            }
        }
    };
    Ok(Json(Overview { browsers: identities.into_iter().map(summarize).collect() }))
}
