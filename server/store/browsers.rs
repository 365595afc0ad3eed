//! Tenants, their browsers, and device keys.

use super::{Store, pairings, revocations};
use crate::auth::Digest;
use crate::clock::Timestamp;
use crate::model::{Browser, BrowserId, Revocation, TenantId};

type Row = (String, String, i64, Option<i64>, Option<i64>, String);

fn browser((id, name, created_at, expires_at, suspended_at, tenant): Row) -> Browser {
    Browser {
        id: BrowserId(id),
        tenant: TenantId(tenant),
        name,
        created_at: Timestamp(created_at),
        expires_at: expires_at.map(Timestamp),
        is_suspended: suspended_at.is_some(),
    }
}

impl Store {
    /// Stores `browser` under a new tenant.
    pub async fn register(&self, browser: &Browser, key: &Digest) -> sqlx::Result<()> {
        let tenant = &browser.tenant;
        let mut transaction = self.pool.begin().await?;
        sqlx::query("INSERT INTO tenants (id, created_at, expires_at) VALUES ($1, $2, $3)")
            .bind(&tenant.0)
            .bind(browser.created_at.0)
            .bind(browser.expires_at.map(|at| at.0))
            .execute(&mut *transaction)
            .await?;
        sqlx::query(
            "INSERT INTO browsers (id, tenant_id, name, key_hash, created_at)
             VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(&browser.id.0)
        .bind(&tenant.0)
        .bind(&browser.name)
        .bind(key.as_str())
        .bind(browser.created_at.0)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }

    pub async fn browser_by_key(&self, key: &Digest) -> sqlx::Result<Option<Browser>> {
        let row = sqlx::query_as(
            "SELECT b.id, b.name, b.created_at, t.expires_at, t.suspended_at, t.id
             FROM browsers b JOIN tenants t ON t.id = b.tenant_id WHERE b.key_hash = $1",
        )
        .bind(key.as_str())
        .fetch_optional(&self.pool)
        .await?;
        Ok(row.map(browser))
    }

    pub async fn browser(&self, id: &BrowserId) -> sqlx::Result<Option<Browser>> {
        browser_by_id(&self.pool, id).await
    }

    /// `None` if `old` is no longer the key, so that of two racing rotations only one hands out a key.
    pub async fn replace_key(
        &self,
        old: &Digest,
        new: &Digest,
    ) -> sqlx::Result<Option<Revocation>> {
        let mut transaction = self.pool.begin().await?;
        let found = sqlx::query_scalar(
            "UPDATE browsers SET key_hash = $1 WHERE key_hash = $2 RETURNING id",
        )
        .bind(new.as_str())
        .bind(old.as_str())
        .fetch_optional(&mut *transaction)
        .await?;
        let Some(browser) = found.map(BrowserId) else { return Ok(None) };
        // Whoever had the old key could have made the open pairing.
        pairings::expire_open(&mut *transaction, &browser, None).await?;
        let revocation =
            revocations::record(&mut transaction, browser, Some(old.as_str().to_owned())).await?;
        transaction.commit().await.map(|()| Some(revocation))
    }

    pub async fn rename(&self, id: &BrowserId, name: &str) -> sqlx::Result<u64> {
        run!(&self.pool, "UPDATE browsers SET name = $2 WHERE id = $1", &id.0, name)
    }

    pub async fn next_epoch(&self, id: &BrowserId) -> sqlx::Result<Option<i64>> {
        let raise = sqlx::query_scalar(
            "UPDATE browsers SET epoch = epoch + 1 WHERE id = $1 RETURNING epoch",
        );
        raise.bind(&id.0).fetch_optional(&self.pool).await
    }
}

pub(super) async fn browser_by_id(
    executor: impl sqlx::AnyExecutor<'_>,
    id: &BrowserId,
) -> sqlx::Result<Option<Browser>> {
    let row = sqlx::query_as(
        "SELECT b.id, b.name, b.created_at, t.expires_at, t.suspended_at, t.id
         FROM browsers b JOIN tenants t ON t.id = b.tenant_id WHERE b.id = $1",
    )
    .bind(&id.0)
    .fetch_optional(executor)
    .await?;
    Ok(row.map(browser))
}
