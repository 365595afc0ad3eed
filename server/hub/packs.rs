//! The hub's routes for capability packs. It only keeps them: each extension checks the signatures.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;
use utoipa::{IntoParams, ToSchema};

use super::facts::words;
use super::{MOST_QUERY_WORDS, PAGE_SIZE, checked_page};
use crate::app::App;
use crate::auth::Tenant;
use crate::error::{ApiError, ApiResult, Done};
use crate::extract::{Params, RawBody};
use crate::model::{is_id, tidy_line};
use crate::store::PackSummary;

const PACKS_PER_TENANT: i64 = 50;
const MOST_RECIPES: usize = 2000;
const LONGEST_NAME: usize = 100;
const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_ORIGIN: usize = 300;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pack {
    /// Always 1.
    pub schema_version: u32,
    pub origin: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// An Ed25519 key, in base64.
    pub public_key: String,
    /// Signed envelopes.
    #[schema(value_type = Vec<Value>)]
    pub recipes: Vec<Map<String, Value>>,
}

impl Pack {
    fn read(text: &str) -> Result<Self, String> {
        let pack: Self =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
                .map_err(|error| error.to_string())?;
        serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| error.to_string())?;
        let origin = Url::parse(&pack.origin).ok().filter(|url| url.scheme().starts_with("http"));
        let problem = if pack.schema_version != 1 {
            "schemaVersion must be 1".to_owned()
        } else if pack.origin.len() > LONGEST_ORIGIN
            || origin.is_none_or(|url| url.origin().ascii_serialization() != pack.origin)
        {
            "origin must be a scheme and a host, such as https://example.com".to_owned()
        } else if !BASE64_STANDARD.decode(&pack.public_key).is_ok_and(|key| key.len() == 32) {
            "publicKey must be 32 bytes in base64".to_owned()
        } else if !(1..=MOST_RECIPES).contains(&pack.recipes.len()) {
            format!("recipes must hold 1 to {MOST_RECIPES} recipes")
        } else {
            let (name, description) = (
                tidy_line(&pack.name, LONGEST_NAME),
                tidy_line(&pack.description, LONGEST_DESCRIPTION),
            );
            return Ok(Self { name, description, ..pack });
        };
        Err(problem)
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct PackSearch {
    /// Words, each of which must begin a word of the pack's origin, name or description.
    q: String,
    /// From 1.
    page: Option<usize>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackSearchResults {
    packs: Vec<PackSummary>,
    has_more: bool,
}

/// Search the hub's capability packs, newest first
#[utoipa::path(get, path = "/api/hub/packs", operation_id = "search_packs", params(PackSearch), responses((status = OK, body = PackSearchResults)))]
pub async fn search(
    State(app): State<App>,
    Params(PackSearch { q, page }): Params<PackSearch>,
) -> ApiResult<Json<PackSearchResults>> {
    let skip = (checked_page(page, &q)? - 1) * PAGE_SIZE;
    let mut wanted = words(&q);
    wanted.truncate(MOST_QUERY_WORDS);
    let mut packs = app.store.packs(None, &wanted, skip, PAGE_SIZE + 1).await?;
    let has_more = packs.len() > PAGE_SIZE;
    packs.truncate(PAGE_SIZE);
    Ok(Json(PackSearchResults { packs, has_more }))
}

/// Publish a pack, or replace one's own for that origin
#[utoipa::path(post, path = "/api/hub/packs", operation_id = "publish_pack", security(("deviceKey" = [])), request_body = Pack, responses((status = OK, body = PackSummary)))]
pub async fn publish(
    State(app): State<App>,
    tenant: Tenant,
    RawBody(bytes): RawBody,
) -> ApiResult<Json<PackSummary>> {
    let refuse =
        |problem: String| ApiError::BadRequest(format!("The pack cannot be read: {problem}."));
    let text = str::from_utf8(&bytes)
        .map_err(|error| refuse(error.to_string()))?
        .trim_start_matches('\u{feff}');
    let pack = Pack::read(text).map_err(refuse)?;
    app.publications.spend(tenant.id(), 1).map_err(ApiError::RateLimited)?;
    if app.config.limits.are_enforced
        && app.store.other_packs(tenant.id(), &pack.origin).await? >= PACKS_PER_TENANT
    {
        let message = format!("You have {PACKS_PER_TENANT} packs. Withdraw some first.");
        return Err(ApiError::Conflict("too_many_packs", message));
    }
    let hidden =
        ApiError::Forbidden("pack_hidden", "The operator has hidden your pack for this site.");
    let id = app.store.publish_pack(tenant.id(), &pack, text).await?.ok_or(hidden)?;
    app.store.packs(Some(&id), &[], 0, 1).await?.pop().map(Json).ok_or(ApiError::NotFound("pack"))
}

/// Get a pack as its author sent it
#[utoipa::path(get, path = "/api/hub/packs/{id}", operation_id = "show_pack", params(("id" = String, Path)), responses((status = OK, body = Pack)))]
pub async fn show(State(app): State<App>, Path(id): Path<String>) -> ApiResult<impl IntoResponse> {
    let body = if is_id(&id) { app.store.pack_body(&id).await? } else { None };
    Ok(([(CONTENT_TYPE, "application/json")], body.ok_or(ApiError::NotFound("pack"))?))
}

/// Withdraw one's own pack
#[utoipa::path(delete, path = "/api/hub/packs/{id}", operation_id = "withdraw_pack", security(("deviceKey" = [])), params(("id" = String, Path)), responses((status = OK, body = Done)))]
pub async fn withdraw(
    State(app): State<App>,
    tenant: Tenant,
    Path(id): Path<String>,
) -> ApiResult<Json<Done>> {
    Done::unless_absent(
        is_id(&id) && app.store.withdraw_pack(tenant.id(), &id).await?,
        "pack of yours",
    )
}
