//! Tenants, their browsers, and device keys.

use super::{Store, revocations};
use crate::domain::{Browser, BrowserId, Digest, Purpose, Revocation, TenantId, Timestamp};

/// What stands in the column of a grant's scope, for a code that joins a browser to the tenant.
pub(super) const JOIN: &str = "join";

/// The columns of a [`Browser`], for a query that goes on with its `WHERE`.
macro_rules! select_browsers {
    ($rest:literal) => {
        concat!(
            "SELECT b.id, b.tenant_id AS tenant, b.name, b.created_at, t.expires_at, t.suspended_at
             FROM browsers b JOIN tenants t ON t.id = b.tenant_id ",
            $rest
        )
    };
}

impl Store {
    /// Stores `browser` under a new tenant.
    pub async fn register(&self, browser: &Browser, key: &Digest) -> sqlx::Result<()> {
        let tenant = &browser.tenant;
        let mut transaction = self.pool.begin().await?;
        execute!(
            &mut *transaction,
            "INSERT INTO tenants (id, created_at, expires_at) VALUES ($1, $2, $3)",
            tenant,
            browser.created_at,
            browser.expires_at
        )?;
        execute!(
            &mut *transaction,
            "INSERT INTO browsers (id, tenant_id, name, key_hash, created_at)
             VALUES ($1, $2, $3, $4, $5)",
            &browser.id,
            tenant,
            &browser.name,
            key,
            browser.created_at
        )?;
        transaction.commit().await
    }

    pub async fn browser_by_key(&self, key: &Digest) -> sqlx::Result<Option<Browser>> {
        query_rows!(select_browsers!("WHERE b.key_hash = $1"), key).fetch_optional(&self.pool).await
    }

    /// A tenant's browsers, oldest first.
    pub async fn browsers_of(&self, tenant: &TenantId) -> sqlx::Result<Vec<Browser>> {
        let query = select_browsers!("WHERE t.id = $1 ORDER BY b.created_at, b.id");
        query_rows!(query, tenant).fetch_all(&self.pool).await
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
        let found = query_value!(
            "UPDATE browsers SET key_hash = $1 WHERE key_hash = $2 RETURNING id",
            new,
            old
        )
        .fetch_optional(&mut *transaction)
        .await?;
        let Some(browser) = found else { return Ok(None) };
        // Whoever had the old key could have made the open pairing.
        expire_pairings(&mut *transaction, &browser, None).await?;
        let revocation =
            revocations::record(&mut transaction, browser, Some(old.as_str().to_owned())).await?;
        transaction.commit().await.map(|()| Some(revocation))
    }

    pub async fn rename(&self, id: &BrowserId, name: &str) -> sqlx::Result<u64> {
        execute!(&self.pool, "UPDATE browsers SET name = $2 WHERE id = $1", id, name)
    }

    pub async fn next_epoch(&self, id: &BrowserId) -> sqlx::Result<Option<i64>> {
        query_value!("UPDATE browsers SET epoch = epoch + 1 WHERE id = $1 RETURNING epoch", id)
            .fetch_optional(&self.pool)
            .await
    }
}

pub(super) async fn browser_by_id(
    executor: impl sqlx::AnyExecutor<'_>,
    id: &BrowserId,
) -> sqlx::Result<Option<Browser>> {
    query_rows!(select_browsers!("WHERE b.id = $1"), id).fetch_optional(executor).await
}

/// Ends the open pairings for joining, or for grants of any scope, or with `None` for both.
pub(super) async fn expire_pairings(
    executor: impl sqlx::AnyExecutor<'_>,
    browser: &BrowserId,
    like: Option<Purpose>,
) -> sqlx::Result<()> {
    let spared = like.map_or(-1, |like| i64::from(!matches!(like, Purpose::Join)));
    execute!(
        executor,
        "UPDATE pairings SET expires_at = $1 WHERE browser_id = $2 AND expires_at > $1
         AND CASE WHEN scope = $3 THEN 1 ELSE 0 END <> $4",
        Timestamp::now(),
        browser,
        JOIN,
        spared
    )
    .map(drop)
}
