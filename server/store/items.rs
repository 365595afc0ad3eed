//! Synced items and recordings' parts. Every change first writes the tenant's row, so a tenant's
//! changes take turns, and versions become visible in order.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::prelude::*;

const MAX_PAGE_ITEMS: usize = 500;
/// The size of a page. The item that passes it is the last.
const MAX_PAGE_BYTES: i64 = 1 << 20;
const MAX_EXPIRED_PER_SWEEP: i64 = 1000;

#[derive(Clone, Copy)]
pub struct Quota {
    pub bytes: i64,
    /// The number of items, deleted ones included.
    pub items: i64,
}

/// Reserves `count` versions, and returns the one before them. Even 0 locks the tenant's row.
pub(super) async fn reserve_versions(
    tx: &mut AnyConnection,
    tenant: &TenantId,
    count: i64,
) -> Result<i64> {
    let sql = "UPDATE tenants SET last_version = last_version + $2 WHERE id = $1 RETURNING last_version - $2";
    query_value!(sql; tenant, count).fetch_one(tx).await
}

/// Returns a tenant's synced bytes, and its number of items.
async fn usage(executor: impl AnyExecutor<'_>, tenant: &TenantId) -> Result<(i64, i64)> {
    let sql = "SELECT CAST(COALESCE(SUM(size), 0) + (SELECT COALESCE(SUM(size), 0) FROM recording_parts WHERE tenant_id = $1) AS BIGINT),
               COUNT(*) FROM items WHERE tenant_id = $1";
    query_rows!(sql; tenant).fetch_one(executor).await
}

async fn fits_quota(
    tx: &mut AnyConnection,
    tenant: &TenantId,
    quota: Option<Quota>,
) -> Result<bool> {
    let Some(quota) = quota else { return Ok(true) };
    let (bytes, items) = usage(tx, tenant).await?;
    Ok(bytes <= quota.bytes && items <= quota.items)
}

/// Makes a recording's parts last for as long as its item does.
const KEEP_PARTS: &str =
    "UPDATE recording_parts SET expires_at = NULL WHERE tenant_id = $1 AND recording_id = $2";
const DELETE_PARTS: &str = "DELETE FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2";

impl Store {
    pub async fn last_version(&self, tenant: &TenantId) -> Result<i64> {
        let sql = "SELECT last_version FROM tenants WHERE id = $1";
        Ok(query_value!(sql; tenant).fetch_optional(&self.pool).await?.unwrap_or(0))
    }

    pub async fn synced_bytes(&self, tenant: &TenantId) -> Result<i64> {
        usage(&self.pool, tenant).await.map(|(bytes, _)| bytes)
    }

    /// Returns a page of items in the order of their versions, and whether more follow.
    pub async fn items_after(
        &self,
        tenant: &TenantId,
        kind: Option<SyncKind>,
        cursor: i64,
    ) -> Result<(Vec<SyncItem>, bool)> {
        let kind = kind.map(SyncKind::as_str);
        let sql = "SELECT version, size FROM items WHERE tenant_id = $1 AND version > $2 AND kind = COALESCE($3, kind)
            ORDER BY version LIMIT $4";
        let sizes = query_rows!(sql; tenant, cursor, kind, MAX_PAGE_ITEMS as i64 + 1);
        let sizes: Vec<(i64, i64)> = sizes.fetch_all(&self.pool).await?;
        let (mut last, mut bytes) = (cursor, 0);
        for (version, size) in sizes.iter().take(MAX_PAGE_ITEMS) {
            if bytes < MAX_PAGE_BYTES {
                (last, bytes) = (*version, bytes + size);
            }
        }
        let sql = "SELECT kind, id, version, writer, body FROM items
            WHERE tenant_id = $1 AND version > $2 AND version <= $4 AND kind = COALESCE($3, kind) ORDER BY version";
        let items = query_rows!(sql; tenant, cursor, kind, last).fetch_all(&self.pool).await?;
        Ok((items, sizes.last().is_some_and(|(version, _)| *version > last)))
    }

    /// Applies changes. `None`, and nothing changes, if they would grow the data past the quota.
    pub async fn apply_changes(
        &self,
        tenant: &TenantId,
        writer: &BrowserId,
        changes: &[SyncChange],
        quota: Option<Quota>,
    ) -> Result<Option<Vec<PushOutcome>>> {
        let mut tx = self.pool.begin().await?;
        let mut version = reserve_versions(&mut tx, tenant, changes.len() as i64).await?;
        let (mut outcomes, mut grows) = (Vec::new(), false);
        for SyncChange { kind, id, base, value, expires_at } in changes {
            let body = value.as_ref().map(|value| value.get());
            let sql =
                "SELECT version, body FROM items WHERE tenant_id = $1 AND kind = $2 AND id = $3";
            let stored =
                query_rows!(sql; tenant, kind.as_str(), id).fetch_optional(&mut *tx).await?;
            let (current, previous): (i64, Option<String>) = stored.unwrap_or_default();
            if previous.as_deref() == body {
                outcomes.push(PushOutcome::Applied { version: current });
                continue;
            }
            if current != *base {
                outcomes.push(PushOutcome::Conflict { version: current });
                continue;
            }
            version += 1;
            grows |= body.map(str::len) > previous.map(|previous| previous.len());
            let sql = "INSERT INTO items VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant_id, kind, id)
                DO UPDATE SET version = $4, writer = $5, size = $6, expires_at = $7, body = $8";
            execute!(&mut *tx, sql; tenant, kind.as_str(), id, version, writer,
                (id.len() + body.map_or(0, str::len)) as i64,
                expires_at.filter(|_| body.is_some()), body)?;
            if *kind == SyncKind::Recordings {
                execute!(&mut *tx, if body.is_some() { KEEP_PARTS } else { DELETE_PARTS }; tenant, id)?;
            }
            outcomes.push(PushOutcome::Applied { version });
        }
        if grows && !fits_quota(&mut tx, tenant, quota).await? {
            return Ok(None);
        }
        tx.commit().await.map(|()| Some(outcomes))
    }

    /// Replaces an item with a tombstone; with `due`, only if expired by then. True if it did.
    pub async fn delete_item(
        &self,
        tenant: &TenantId,
        kind: &str,
        id: &str,
        due: Option<Timestamp>,
    ) -> Result<bool> {
        let mut tx = self.pool.begin().await?;
        let version = reserve_versions(&mut tx, tenant, 1).await? + 1;
        let sql = "UPDATE items SET version = $4, writer = '', size = $5, expires_at = NULL, body = NULL
            WHERE tenant_id = $1 AND kind = $2 AND id = $3 AND body IS NOT NULL AND COALESCE(expires_at, $7) <= $6";
        let deleted = execute!(&mut *tx, sql; tenant, kind, id, version, id.len() as i64,
            due.unwrap_or(Timestamp(i64::MAX)), i64::MAX)?;
        if deleted > 0 && kind == SyncKind::Recordings.as_str() {
            execute!(&mut *tx, DELETE_PARTS; tenant, id)?;
        }
        tx.commit().await.map(|()| deleted > 0)
    }

    pub(super) async fn expire_items(&self, now: Timestamp) -> Result<()> {
        let sql = "SELECT tenant_id, kind, id FROM items WHERE expires_at <= $1 LIMIT $2";
        let due: Vec<(TenantId, String, String)> =
            query_rows!(sql; now, MAX_EXPIRED_PER_SWEEP).fetch_all(&self.pool).await?;
        for (tenant, kind, id) in due {
            self.delete_item(&tenant, &kind, &id, Some(now)).await?;
        }
        Ok(())
    }

    /// Stores a part of a recording. False, and nothing changes, if that would pass the quota.
    pub async fn put_part(
        &self,
        tenant: &TenantId,
        id: &str,
        part: i64,
        bytes: &[u8],
        quota: Option<Quota>,
    ) -> Result<bool> {
        let mut tx = self.pool.begin().await?;
        reserve_versions(&mut tx, tenant, 0).await?;
        // A row costs something even when its part is empty.
        let size = (bytes.len() + id.len() + 100) as i64;
        let sql = "INSERT INTO recording_parts VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (tenant_id, recording_id, part) DO UPDATE SET size = $4, data = $6";
        execute!(&mut *tx, sql; tenant, id, part, size, Timestamp::now() + DAY,
            STANDARD.encode(bytes))?;
        if !fits_quota(&mut tx, tenant, quota).await? {
            return Ok(false);
        }
        tx.commit().await.map(|()| true)
    }

    pub async fn part(&self, tenant: &TenantId, id: &str, part: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT data FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2 AND part = $3";
        let data: Option<String> =
            query_value!(sql; tenant, id, part).fetch_optional(&self.pool).await?;
        data.map(|data| STANDARD.decode(data).map_err(sqlx::Error::decode)).transpose()
    }
}
