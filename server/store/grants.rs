//! Grants. Revoking one deletes its row, and a token without a row opens nothing.

use super::prelude::*;
use super::revocations;

impl Store {
    pub async fn add_grant(&self, browser: &BrowserId, grant: &Grant) -> Result<()> {
        insert(&self.pool, browser, grant).await
    }

    pub async fn grant(&self, browser: &BrowserId, id: &GrantId) -> Result<Option<Grant>> {
        let sql = "SELECT id, name, scope, created_at, last_seen_at, expires_at, reads_data
            FROM grants WHERE browser_id = $1 AND id = $2";
        query_rows!(sql; browser, id).fetch_optional(&self.pool).await
    }

    /// The browser's unexpired grants, oldest first.
    pub async fn grants(&self, browser: &BrowserId, now: Timestamp) -> Result<Vec<Grant>> {
        let sql = "SELECT id, name, scope, created_at, last_seen_at, expires_at, reads_data
            FROM grants WHERE browser_id = $1 AND expires_at > $2 ORDER BY created_at, id";
        query_rows!(sql; browser, now).fetch_all(&self.pool).await
    }

    pub async fn mark_seen(&self, id: &GrantId, now: Timestamp) -> Result<()> {
        execute!(self.writer(), "UPDATE grants SET last_seen_at = $1 WHERE id = $2"; now, id)
            .map(drop)
    }

    /// Changes the fields that are given. False if the browser has no such grant.
    pub async fn update_grant(
        &self,
        browser: &BrowserId,
        id: &GrantId,
        name: Option<String>,
        reads_data: Option<bool>,
    ) -> Result<bool> {
        let sql =
            "UPDATE grants SET name = COALESCE($3, name), reads_data = COALESCE($4, reads_data)
            WHERE browser_id = $1 AND id = $2";
        let reads_data = reads_data.map(i64::from);
        execute!(self.writer(), sql; browser, id, name, reads_data).map(|found| found > 0)
    }

    /// Deletes one grant, or all of the browser's.
    pub async fn delete_grants(
        &self,
        browser: &BrowserId,
        only: Option<&GrantId>,
    ) -> Result<Vec<Revocation>> {
        let mut tx = self.writer().begin().await?;
        let sql = "DELETE FROM grants WHERE browser_id = $1 AND id = COALESCE($2, id) RETURNING id";
        let ids: Vec<String> = query_value!(sql; browser, only).fetch_all(&mut *tx).await?;
        let mut recorded = Vec::new();
        for id in ids {
            recorded.push(revocations::record(&mut tx, browser.clone(), Some(id)).await?);
        }
        tx.commit().await.map(|()| recorded)
    }
}

pub(super) async fn insert(
    executor: impl AnyExecutor<'_>,
    browser: &BrowserId,
    grant: &Grant,
) -> Result<()> {
    let sql = "INSERT INTO grants (id, browser_id, name, scope, created_at, expires_at)
        VALUES ($1, $2, $3, $4, $5, $6)";
    execute!(executor, sql; &grant.id, browser, &grant.name, grant.scope.as_str(),
        grant.created_at, grant.expires_at)
    .map(drop)
}
