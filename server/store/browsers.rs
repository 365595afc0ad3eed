//! Tenants, their browsers, and device keys.

use super::prelude::*;
use super::revocations;

/// Makes the SQL that selects [`Browser`] rows with the given `WHERE` clause.
macro_rules! select_browsers {
    ($rest:literal) => {
        concat!(
            "SELECT b.id, b.tenant_id AS tenant, b.name, b.created_at, t.expires_at, t.suspended_at, t.unused_since
             FROM browsers b JOIN tenants t ON t.id = b.tenant_id ",
            $rest
        )
    };
}

impl Store {
    /// Stores `browser` under a new tenant.
    pub async fn register_browser(&self, browser: &Browser, key: &Digest) -> Result<()> {
        let tenant = &browser.tenant;
        let mut tx = self.writer().begin().await?;
        let sql = "INSERT INTO tenants (id, created_at, expires_at, unused_since) VALUES ($1, $2, $3, $2)";
        execute!(&mut *tx, sql; tenant, browser.created_at, browser.expires_at)?;
        let sql = "INSERT INTO browsers (id, tenant_id, name, key_hash, created_at)
            VALUES ($1, $2, $3, $4, $5)";
        execute!(&mut *tx, sql; &browser.id, tenant, &browser.name, key, browser.created_at)?;
        tx.commit().await
    }

    /// Finds the browser with a device key, and notes that its tenant is in use.
    pub async fn browser_by_key(&self, key: &Digest) -> Result<Option<Browser>> {
        #[derive(FromRow)]
        struct Found {
            #[sqlx(flatten)]
            browser: Browser,
            unused_since: Option<Timestamp>,
        }
        let sql = select_browsers!("WHERE b.key_hash = $1");
        let found: Option<Found> = query_rows!(sql; key).fetch_optional(&self.pool).await?;
        if let Some(Found { browser, unused_since: Some(_) }) = &found {
            let sql = "UPDATE tenants SET unused_since = NULL WHERE id = $1";
            execute!(self.writer(), sql; &browser.tenant)?;
        }
        Ok(found.map(|found| found.browser))
    }

    /// A tenant's browsers, oldest first.
    pub async fn browsers_of(&self, tenant: &TenantId) -> Result<Vec<Browser>> {
        let sql = select_browsers!("WHERE t.id = $1 ORDER BY b.created_at, b.id");
        query_rows!(sql; tenant).fetch_all(&self.pool).await
    }

    pub async fn browser(&self, id: &BrowserId) -> Result<Option<Browser>> {
        browser_by_id(&self.pool, id).await
    }

    /// Replaces a device key. `None` if `old` is no longer the key, so one of two rotations wins.
    pub async fn replace_key(&self, old: &Digest, new: &Digest) -> Result<Option<Revocation>> {
        let mut tx = self.writer().begin().await?;
        let sql = "UPDATE browsers SET key_hash = $1 WHERE key_hash = $2 RETURNING id";
        let found = query_value!(sql; new, old).fetch_optional(&mut *tx).await?;
        let Some(browser) = found else { return Ok(None) };
        // Whoever had the old key could have made the open pairing.
        expire_pairings(&mut *tx, &browser, None).await?;
        let revocation =
            revocations::record(&mut tx, browser, Some(old.as_str().to_owned())).await?;
        tx.commit().await.map(|()| Some(revocation))
    }

    pub async fn rename_browser(&self, id: &BrowserId, name: &str) -> Result<u64> {
        execute!(self.writer(), "UPDATE browsers SET name = $2 WHERE id = $1"; id, name)
    }

    /// Numbers a new source connection, so that the nodes of a cluster agree on the newest.
    pub async fn next_epoch(&self, id: &BrowserId, machine: Option<&str>) -> Result<Option<i64>> {
        let sql =
            "UPDATE browsers SET epoch = epoch + 1, machine_id = $2 WHERE id = $1 RETURNING epoch";
        query_value!(sql; id, machine).fetch_optional(self.writer()).await
    }

    /// The fly.io machine to which a browser's source last connected.
    pub async fn source_machine(&self, id: &BrowserId) -> Result<Option<String>> {
        let sql = "SELECT machine_id FROM browsers WHERE id = $1";
        Ok(query_value!(sql; id).fetch_optional(&self.pool).await?.flatten())
    }
}

pub(super) async fn browser_by_id(
    executor: impl AnyExecutor<'_>,
    id: &BrowserId,
) -> Result<Option<Browser>> {
    query_rows!(select_browsers!("WHERE b.id = $1"); id).fetch_optional(executor).await
}

/// Expires a browser's open pairing of the same kind as `purpose`, or with `None` all.
pub(super) async fn expire_pairings(
    executor: impl AnyExecutor<'_>,
    browser: &BrowserId,
    purpose: Option<PairingPurpose>,
) -> Result<()> {
    let sql = "UPDATE pairings SET expires_at = $1 WHERE browser_id = $2 AND expires_at > $1
        AND $3 IN ('any', CASE WHEN scope IN ('join', 'oauth') THEN scope ELSE 'grant' END)";
    let kind = purpose.map_or("any", PairingPurpose::kind);
    execute!(executor, sql; Timestamp::now(), browser, kind).map(drop)
}
