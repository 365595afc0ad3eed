//! Revocations, written with the change that causes them, so that no node can miss one.

use sqlx::AnyConnection;

use super::Store;
use crate::clock::Timestamp;
use crate::model::{BrowserId, Revocation, random_id};

impl Store {
    /// Each with its id.
    pub async fn revocations_since(
        &self,
        at: Timestamp,
    ) -> sqlx::Result<Vec<(String, Revocation)>> {
        let rows: Vec<(String, String, Option<String>)> = sqlx::query_as(
            "SELECT id, browser_id, credential FROM revocations WHERE created_at >= $1",
        )
        .bind(at.0)
        .fetch_all(&self.pool)
        .await?;
        let read = |(id, browser, credential)| {
            (id, Revocation { browser: BrowserId(browser), credential })
        };
        Ok(rows.into_iter().map(read).collect())
    }
}

pub(super) async fn record(
    transaction: &mut AnyConnection,
    browser: BrowserId,
    credential: Option<String>,
) -> sqlx::Result<Revocation> {
    sqlx::query(
        "INSERT INTO revocations (id, browser_id, credential, created_at) VALUES ($1, $2, $3, $4)",
    )
    .bind(random_id())
    .bind(&browser.0)
    .bind(credential.as_deref())
    .bind(Timestamp::now().0)
    .execute(transaction)
    .await?;
    Ok(Revocation { browser, credential })
}
