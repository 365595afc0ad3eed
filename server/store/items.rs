//! Synced items and recordings' parts. Every change first writes the tenant's row, so that versions
//! become visible in order.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::prelude::*;
use super::receipts;

const MAX_PAGE_ITEMS: usize = 500;
/// The size of a page. The item that passes it is the last.
const MAX_PAGE_BYTES: i64 = 1 << 20;
const MAX_EXPIRED_PER_SWEEP: i64 = 1000;

/// The items after a cursor that make one page.
pub struct PageExtent {
    last_version: i64,
    pub bytes: usize,
    pub has_more: bool,
}

/// A tenant's newest version, and the highest among its purged tombstones.
#[derive(Default, FromRow)]
pub struct Versions {
    pub head: i64,
    pub purged: i64,
}

pub(super) async fn versions(
    executor: impl AnyExecutor<'_>,
    tenant: &TenantId,
) -> Result<Versions> {
    let sql = "SELECT last_version AS head, purged_version AS purged FROM tenants WHERE id = $1";
    Ok(query_rows!(sql; tenant).fetch_optional(executor).await?.unwrap_or_default())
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

/// Makes a recording's parts last for as long as its item does.
const KEEP_PARTS: &str =
    "UPDATE recording_parts SET expires_at = NULL WHERE tenant_id = $1 AND recording_id = $2";
const DELETE_PARTS: &str = "DELETE FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2";

impl Store {
    pub async fn versions(&self, tenant: &TenantId) -> Result<Versions> {
        versions(&self.pool, tenant).await
    }

    /// Measures the page of items after a cursor, so that its memory can be leased before it is read.
    pub async fn measure_page(
        &self,
        tenant: &TenantId,
        kind: Option<SyncKind>,
        cursor: i64,
    ) -> Result<PageExtent> {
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
        let has_more = sizes.last().is_some_and(|(version, _)| *version > last);
        Ok(PageExtent { last_version: last, bytes: bytes.try_into().unwrap_or(0), has_more })
    }

    /// Returns a page's items, in the order of their versions.
    pub async fn page_items(
        &self,
        tenant: &TenantId,
        kind: Option<SyncKind>,
        cursor: i64,
        page: &PageExtent,
    ) -> Result<Vec<SyncItem>> {
        let sql = "SELECT kind, id, version, writer, body FROM items
            WHERE tenant_id = $1 AND version > $2 AND version <= $4 AND kind = COALESCE($3, kind) ORDER BY version";
        let kind = kind.map(SyncKind::as_str);
        query_rows!(sql; tenant, cursor, kind, page.last_version).fetch_all(&self.pool).await
    }

    /// Applies all of the changes or none. Given the browser's `receipt`, it returns a new one too.
    pub async fn apply_changes(
        &self,
        tenant: &TenantId,
        writer: &BrowserId,
        changes: &[SyncChange],
        receipt: Option<i64>,
    ) -> ApiResult<(Vec<PushOutcome>, Option<i64>)> {
        let mut write = self.begin_for(tenant).await?;
        let tx = &mut *write.tx;
        if let Some(receipt) = receipt
            && receipt > receipts::last(&mut *tx, writer).await?.receipt
        {
            let message = "The server has gone back to a backup. Pull before you push.";
            return Err(ApiError::Conflict("restored", message.to_owned()));
        }
        let purged = versions(&mut *tx, tenant).await?.purged;
        let mut version = reserve_versions(tx, tenant, changes.len() as i64).await?;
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
            let was_purged = current == 0 && *base <= purged;
            if current != *base && !was_purged {
                outcomes.push(PushOutcome::Conflict { version: current });
                continue;
            }
            version += 1;
            grows |= body.map(str::len) > previous.map(|previous| previous.len());
            let sql = "INSERT INTO items (tenant_id, kind, id, version, writer, size, expires_at, body)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant_id, kind, id)
                DO UPDATE SET version = $4, writer = $5, size = $6, expires_at = $7, body = $8, deleted_at = NULL";
            execute!(&mut *tx, sql; tenant, kind.as_str(), id, version, writer,
                (2 * id.len() + body.map_or(0, str::len)) as i64,
                expires_at.filter(|_| body.is_some()), body)?;
            if *kind == SyncKind::Recordings {
                execute!(&mut *tx, if body.is_some() { KEEP_PARTS } else { DELETE_PARTS }; tenant, id)?;
            }
            outcomes.push(PushOutcome::Applied { version });
        }
        let receipt = match receipt {
            Some(_) => Some(receipts::issue(tx, writer).await?),
            None => None,
        };
        if grows {
            write.commit_growth().await?
        } else {
            write.commit().await?
        }
        Ok((outcomes, receipt))
    }

    /// Replaces an item with a tombstone; with `due`, only if expired by then. True if it did.
    pub async fn delete_item(
        &self,
        tenant: &TenantId,
        kind: &str,
        id: &str,
        due: Option<Timestamp>,
    ) -> ApiResult<bool> {
        let mut write = self.begin_for(tenant).await?;
        let tx = &mut *write.tx;
        let version = reserve_versions(tx, tenant, 1).await? + 1;
        let sql = "UPDATE items SET version = $4, writer = '', size = $5, expires_at = NULL, body = NULL
            WHERE tenant_id = $1 AND kind = $2 AND id = $3 AND body IS NOT NULL AND COALESCE(expires_at, $7) <= $6";
        let mut deleted = execute!(&mut *tx, sql; tenant, kind, id, version, 2 * id.len() as i64,
            due.unwrap_or(Timestamp(i64::MAX)), i64::MAX)?;
        // An unfinished recording has parts and no item.
        if (deleted > 0 || due.is_none()) && kind == SyncKind::Recordings.as_str() {
            deleted += execute!(&mut *tx, DELETE_PARTS; tenant, id)?;
        }
        write.commit().await.map(|()| deleted > 0)
    }

    pub(super) async fn expire_items(&self, now: Timestamp) -> ApiResult<()> {
        let sql = "SELECT tenant_id, kind, id FROM items WHERE expires_at <= $1 LIMIT $2";
        let due: Vec<(TenantId, String, String)> =
            query_rows!(sql; now, MAX_EXPIRED_PER_SWEEP).fetch_all(&self.pool).await?;
        for (tenant, kind, id) in due {
            self.delete_item(&tenant, &kind, &id, Some(now)).await?;
        }
        Ok(())
    }

    pub async fn put_part(
        &self,
        tenant: &TenantId,
        id: &str,
        part: i64,
        bytes: &[u8],
    ) -> ApiResult<()> {
        let mut write = self.begin_for(tenant).await?;
        let sql = "INSERT INTO recording_parts VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (tenant_id, recording_id, part) DO UPDATE SET size = $4, data = $6";
        execute!(&mut *write.tx, sql; tenant, id, part, bytes.len() as i64, Timestamp::now() + DAY,
            STANDARD.encode(bytes))?;
        write.commit_growth().await
    }

    /// The length of a part as it is stored.
    pub async fn part_size(&self, tenant: &TenantId, id: &str, part: i64) -> Result<usize> {
        let sql = "SELECT CAST(octet_length(data) AS BIGINT) FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2 AND part = $3";
        Ok(to_size(query_value!(sql; tenant, id, part).fetch_optional(&self.pool).await?))
    }

    pub async fn part(&self, tenant: &TenantId, id: &str, part: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT data FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2 AND part = $3";
        let data: Option<String> =
            query_value!(sql; tenant, id, part).fetch_optional(&self.pool).await?;
        data.map(|data| STANDARD.decode(data).map_err(sqlx::Error::decode)).transpose()
    }
}
