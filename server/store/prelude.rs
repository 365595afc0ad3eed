//! What most of the store's files need: `use super::prelude::*`.

pub use sqlx::{AnyConnection, AnyExecutor, AssertSqlSafe, FromRow};

pub use super::Store;
pub use crate::domain::*;

pub type Result<T, E = sqlx::Error> = std::result::Result<T, E>;
