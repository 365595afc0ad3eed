//! Grants. Revoking one deletes its row, and a token without a row opens nothing.

use super::{Store, revocations};
use crate::clock::Timestamp;
use crate::model::{BrowserId, Grant, GrantId, Revocation, Scope};

type Row = (String, String, String, i64, Option<i64>, i64, i64);

fn grant((id, name, scope, created_at, last_seen_at, expires_at, reads_data): Row) -> Grant {
    Grant {
        id: GrantId(id),
        name,
        scope: Scope::from_stored(&scope),
        created_at: Timestamp(created_at),
        last_seen_at: last_seen_at.map(Timestamp),
        expires_at: Timestamp(expires_at),
        reads_data: reads_data != 0,
    }
}

impl Store {
    pub async fn add_grant(&self, browser: &BrowserId, grant: &Grant) -> sqlx::Result<()> {
        insert(&self.pool, browser, grant).await
    }

    pub async fn grant(&self, browser: &BrowserId, id: &GrantId) -> sqlx::Result<Option<Grant>> {
        let row = sqlx::query_as(
            "SELECT id, name, scope, created_at, last_seen_at, expires_at, reads_data
             FROM grants WHERE browser_id = $1 AND id = $2",
        )
        .bind(&browser.0)
        .bind(&id.0)
        .fetch_optional(&self.pool)
        .await?;
        Ok(row.map(grant))
    }

    /// The browser's unexpired grants, oldest first.
    pub async fn grants(&self, browser: &BrowserId, now: Timestamp) -> sqlx::Result<Vec<Grant>> {
        let rows = sqlx::query_as(
            "SELECT id, name, scope, created_at, last_seen_at, expires_at, reads_data
             FROM grants WHERE browser_id = $1 AND expires_at > $2 ORDER BY created_at, id",
        )
        .bind(&browser.0)
        .bind(now.0)
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(grant).collect())
    }

    pub async fn mark_seen(&self, id: &GrantId, now: Timestamp) -> sqlx::Result<()> {
        sqlx::query("UPDATE grants SET last_seen_at = $1 WHERE id = $2")
            .bind(now.0)
            .bind(&id.0)
            .execute(&self.pool)
            .await
            .map(drop)
    }

    /// False if the browser has no such grant.
    pub async fn set_reads_data(
        &self,
        browser: &BrowserId,
        id: &GrantId,
        reads: bool,
    ) -> sqlx::Result<bool> {
        run!(
            &self.pool,
            "UPDATE grants SET reads_data = $3 WHERE browser_id = $1 AND id = $2",
            &browser.0,
            &id.0,
            i64::from(reads)
        )
        .map(|found| found > 0)
    }

    /// Deletes one grant, or all of the browser's.
    pub async fn delete_grants(
        &self,
        browser: &BrowserId,
        only: Option<&GrantId>,
    ) -> sqlx::Result<Vec<Revocation>> {
        let mut transaction = self.pool.begin().await?;
        let ids: Vec<String> = sqlx::query_scalar(
            "DELETE FROM grants WHERE browser_id = $1 AND id = COALESCE($2, id) RETURNING id",
        )
        .bind(&browser.0)
        .bind(only.map(|id| id.0.as_str()))
        .fetch_all(&mut *transaction)
        .await?;
        let mut ended = Vec::new();
        for id in ids {
            ended.push(revocations::record(&mut transaction, browser.clone(), Some(id)).await?);
        }
        transaction.commit().await.map(|()| ended)
    }
}

pub(super) async fn insert(
    executor: impl sqlx::AnyExecutor<'_>,
    browser: &BrowserId,
    grant: &Grant,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO grants (id, browser_id, name, scope, created_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(&grant.id.0)
    .bind(&browser.0)
    .bind(&grant.name)
    .bind(grant.scope.as_str())
    .bind(grant.created_at.0)
    .bind(grant.expires_at.0)
    .execute(executor)
    .await
    .map(drop)
}
