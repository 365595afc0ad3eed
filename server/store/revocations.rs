//! Revocations, written with the change that causes them, so that no node can miss one.

use super::prelude::*;

impl Store {
    pub async fn revocations_since(&self, at: Timestamp) -> Result<Vec<Revocation>> {
        let sql =
            "SELECT id, browser_id AS browser, credential FROM revocations WHERE created_at >= $1";
        query_rows!(sql; at).fetch_all(&self.pool).await
    }
}

pub(super) async fn record(
    tx: &mut AnyConnection,
    browser: BrowserId,
    credential: Option<String>,
) -> Result<Revocation> {
    let id = random_id();
    let sql =
        "INSERT INTO revocations (id, browser_id, credential, created_at) VALUES ($1, $2, $3, $4)";
    execute!(tx, sql; &id, &browser, credential.as_deref(), Timestamp::now())?;
    Ok(Revocation { id, browser, credential })
}
