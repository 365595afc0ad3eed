//! Revocations, written with the change that causes them, so that no node can miss one.

use sqlx::AnyConnection;

use super::Store;
use crate::domain::{BrowserId, Revocation, Timestamp, random_id};

impl Store {
    pub async fn revocations_since(&self, at: Timestamp) -> sqlx::Result<Vec<Revocation>> {
        let query =
            "SELECT id, browser_id AS browser, credential FROM revocations WHERE created_at >= $1";
        query_rows!(query, at).fetch_all(&self.pool).await
    }
}

pub(super) async fn record(
    transaction: &mut AnyConnection,
    browser: BrowserId,
    credential: Option<String>,
) -> sqlx::Result<Revocation> {
    let (id, statement) = (random_id(), "INSERT INTO revocations VALUES ($1, $2, $3, $4)");
    execute!(transaction, statement, &id, &browser, credential.as_deref(), Timestamp::now())?;
    Ok(Revocation { id, browser, credential })
}
