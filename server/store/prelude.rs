//! What most of the store's files need: `use super::prelude::*`.

pub use sqlx::{AnyConnection, AnyExecutor, AssertSqlSafe, FromRow};

pub use super::Store;
pub use crate::domain::*;
pub use crate::error::{ApiError, ApiResult};

pub type Result<T, E = sqlx::Error> = std::result::Result<T, E>;

/// Converts a length that a query found. One that it did not find is 0.
pub fn to_size(length: Option<i64>) -> usize {
    length.and_then(|length| length.try_into().ok()).unwrap_or(0)
}
