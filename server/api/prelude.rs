//! What most handlers need: `use super::prelude::*`.

pub use std::time::Duration;

pub use axum::Json;
pub use axum::extract::{Path, State};
pub use axum::http::header::CONTENT_TYPE;
pub use axum::http::{HeaderMap, StatusCode};
pub use axum::response::{IntoResponse, Response};
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use utoipa::{IntoParams, ToSchema};

pub use crate::domain::*;
pub(crate) use crate::error::require;
pub use crate::error::{ApiError, ApiResult};
pub use crate::http::body::{Body, RawBody};
pub use crate::http::credentials::{KEY_HEADER, Owner, SESSION_HEADER, SyncReader, Tenant};
pub use crate::http::extract::{Params, ServerUrl, header};
pub use crate::limits::Address;
pub use crate::memory::RequestMemory;
pub use crate::state::App;

/// The reply of a route that has nothing more to say.
#[derive(Serialize, ToSchema)]
pub struct Done {
    done: bool,
}

impl Done {
    pub fn json() -> Json<Self> {
        Json(Self { done: true })
    }

    pub fn or_not_found(is_found: bool, what: &'static str) -> ApiResult<Json<Self>> {
        is_found.then(Self::json).ok_or(ApiError::NotFound(what))
    }
}
