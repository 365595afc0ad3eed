//! What most handlers need: `use super::prelude::*`.

pub use axum::Json;
pub use axum::extract::{Path, State};
pub use axum::http::{HeaderMap, StatusCode};
pub use axum::response::{IntoResponse, Response};
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use utoipa::{IntoParams, ToSchema};

pub(crate) use crate::error::require;
pub use crate::error::{ApiError, ApiResult, Done};
pub use crate::http::credentials::{Owner, SyncReader, Tenant};
pub use crate::http::extract::{Body, Params, RawBody, ServerUrl, header};
pub use crate::limits::Address;
pub use crate::state::App;
