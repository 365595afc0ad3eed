//! Synced items and recordings' parts. Every change first writes the tenant's row, so a tenant's
//! changes take turns, and versions become visible in order.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sqlx::AnyConnection;

use super::Store;
use crate::domain::{
    BrowserId, DAY, PushOutcome, SyncChange, SyncItem, SyncKind, TenantId, Timestamp,
};

const PAGE_ITEMS: usize = 500;
/// A page ends with the item that passes this.
const PAGE_BYTES: i64 = 1 << 20;
const EXPIRED_PER_SWEEP: i64 = 1000;

#[derive(Clone, Copy)]
pub struct Quota {
    pub bytes: i64,
    /// Tombstones count.
    pub items: i64,
}

/// Reserves `count` versions, and returns the one before them.
pub(super) async fn reserve(
    transaction: &mut AnyConnection,
    tenant: &TenantId,
    count: i64,
) -> sqlx::Result<i64> {
    let raise = query_value!(
        "UPDATE tenants SET last_version = last_version + $2 WHERE id = $1 RETURNING last_version - $2",
        tenant,
        count
    );
    raise.fetch_one(transaction).await
}

/// Bytes, then items.
async fn usage(
    executor: impl sqlx::AnyExecutor<'_>,
    tenant: &TenantId,
) -> sqlx::Result<(i64, i64)> {
    let query = query_rows!(
        "SELECT CAST(COALESCE(SUM(size), 0) + (SELECT COALESCE(SUM(size), 0) FROM recording_parts WHERE tenant_id = $1) AS BIGINT),
                COUNT(*) FROM items WHERE tenant_id = $1",
        tenant
    );
    query.fetch_one(executor).await
}

async fn fits(
    transaction: &mut AnyConnection,
    tenant: &TenantId,
    quota: Option<Quota>,
) -> sqlx::Result<bool> {
    let Some(quota) = quota else { return Ok(true) };
    usage(transaction, tenant)
        .await
        .map(|(bytes, items)| bytes <= quota.bytes && items <= quota.items)
}

/// Keeps a recording's parts for as long as its item lives.
async fn settle_parts(
    transaction: &mut AnyConnection,
    tenant: &TenantId,
    id: &str,
    is_kept: bool,
) -> sqlx::Result<u64> {
    let statement = match is_kept {
        true => {
            "UPDATE recording_parts SET expires_at = NULL WHERE tenant_id = $1 AND recording_id = $2"
        }
        false => "DELETE FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2",
    };
    execute!(transaction, statement, tenant, id)
}

impl Store {
    pub async fn last_version(&self, tenant: &TenantId) -> sqlx::Result<i64> {
        let found = query_value!("SELECT last_version FROM tenants WHERE id = $1", tenant)
            .fetch_optional(&self.pool);
        Ok(found.await?.unwrap_or(0))
    }

    pub async fn synced_bytes(&self, tenant: &TenantId) -> sqlx::Result<i64> {
        usage(&self.pool, tenant).await.map(|(bytes, _)| bytes)
    }

    /// A page in the order of versions, and whether more follow.
    pub async fn items_after(
        &self,
        tenant: &TenantId,
        kind: Option<SyncKind>,
        cursor: i64,
    ) -> sqlx::Result<(Vec<SyncItem>, bool)> {
        let kind = kind.map(SyncKind::as_str);
        let sizes: Vec<(i64, i64)> = query_rows!(
            "SELECT version, size FROM items WHERE tenant_id = $1 AND version > $2 AND kind = COALESCE($3, kind)
             ORDER BY version LIMIT $4",
            tenant, cursor, kind, PAGE_ITEMS as i64 + 1
        )
        .fetch_all(&self.pool)
        .await?;
        let (mut last, mut bytes) = (cursor, 0);
        for (version, size) in sizes.iter().take(PAGE_ITEMS) {
            if bytes < PAGE_BYTES {
                (last, bytes) = (*version, bytes + size);
            }
        }
        let items = query_rows!(
            "SELECT kind, id, version, writer, body FROM items
             WHERE tenant_id = $1 AND version > $2 AND version <= $4 AND kind = COALESCE($3, kind) ORDER BY version",
            tenant, cursor, kind, last
        )
        .fetch_all(&self.pool)
        .await?;
        Ok((items, sizes.last().is_some_and(|(version, _)| *version > last)))
    }

    /// `None`, and nothing changes, if that would add to the data and pass the quota.
    pub async fn change_items(
        &self,
        tenant: &TenantId,
        writer: &BrowserId,
        changes: &[SyncChange],
        quota: Option<Quota>,
    ) -> sqlx::Result<Option<Vec<PushOutcome>>> {
        let mut transaction = self.pool.begin().await?;
        let mut version = reserve(&mut transaction, tenant, changes.len() as i64).await?;
        let (mut outcomes, mut grows) = (Vec::new(), false);
        for SyncChange { kind, id, base, value, expires_at } in changes {
            let body = value.as_ref().map(|value| value.get());
            let (current, former): (i64, Option<String>) = query_rows!(
                "SELECT version, body FROM items WHERE tenant_id = $1 AND kind = $2 AND id = $3",
                tenant,
                kind.as_str(),
                id
            )
            .fetch_optional(&mut *transaction)
            .await?
            .unwrap_or_default();
            if former.as_deref() == body {
                outcomes.push(PushOutcome::Applied { version: current });
                continue;
            }
            if current != *base {
                outcomes.push(PushOutcome::Conflict { version: current });
                continue;
            }
            version += 1;
            grows |= body.map(str::len) > former.map(|former| former.len());
            execute!(
                &mut *transaction,
                "INSERT INTO items VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (tenant_id, kind, id)
                 DO UPDATE SET version = $4, writer = $5, size = $6, expires_at = $7, body = $8",
                tenant, kind.as_str(), id, version, writer, (id.len() + body.map_or(0, str::len)) as i64,
                expires_at.filter(|_| body.is_some()), body
            )?;
            if *kind == SyncKind::Recordings {
                settle_parts(&mut transaction, tenant, id, body.is_some()).await?;
            }
            outcomes.push(PushOutcome::Applied { version });
        }
        if grows && !fits(&mut transaction, tenant, quota).await? {
            return Ok(None);
        }
        transaction.commit().await.map(|()| Some(outcomes))
    }

    /// Leaves a tombstone. With `due`, only if the item has expired by then. False if nothing changed.
    pub async fn end_item(
        &self,
        tenant: &TenantId,
        kind: &str,
        id: &str,
        due: Option<Timestamp>,
    ) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let version = reserve(&mut transaction, tenant, 1).await? + 1;
        let ended = execute!(
            &mut *transaction,
            "UPDATE items SET version = $4, writer = '', size = $5, expires_at = NULL, body = NULL
             WHERE tenant_id = $1 AND kind = $2 AND id = $3 AND body IS NOT NULL AND COALESCE(expires_at, $7) <= $6",
            tenant, kind, id, version, id.len() as i64, due.unwrap_or(Timestamp(i64::MAX)), i64::MAX
        )?;
        if ended > 0 && kind == SyncKind::Recordings.as_str() {
            settle_parts(&mut transaction, tenant, id, false).await?;
        }
        transaction.commit().await.map(|()| ended > 0)
    }

    pub(super) async fn expire_items(&self, now: Timestamp) -> sqlx::Result<()> {
        let due: Vec<(TenantId, String, String)> = query_rows!(
            "SELECT tenant_id, kind, id FROM items WHERE expires_at <= $1 LIMIT $2",
            now,
            EXPIRED_PER_SWEEP
        )
        .fetch_all(&self.pool)
        .await?;
        for (tenant, kind, id) in due {
            self.end_item(&tenant, &kind, &id, Some(now)).await?;
        }
        Ok(())
    }

    /// False, and nothing changes, if that would pass the quota.
    pub async fn put_part(
        &self,
        tenant: &TenantId,
        id: &str,
        part: i64,
        bytes: &[u8],
        quota: Option<Quota>,
    ) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        reserve(&mut transaction, tenant, 0).await?;
        // A row costs something even when its part is empty.
        let size = (bytes.len() + id.len() + 100) as i64;
        execute!(
            &mut *transaction,
            "INSERT INTO recording_parts VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (tenant_id, recording_id, part) DO UPDATE SET size = $4, data = $6",
            tenant,
            id,
            part,
            size,
            Timestamp::now() + DAY,
            STANDARD.encode(bytes)
        )?;
        if !fits(&mut transaction, tenant, quota).await? {
            return Ok(false);
        }
        transaction.commit().await.map(|()| true)
    }

    pub async fn part(
        &self,
        tenant: &TenantId,
        id: &str,
        part: i64,
    ) -> sqlx::Result<Option<Vec<u8>>> {
        let data: Option<String> =
            query_value!("SELECT data FROM recording_parts WHERE tenant_id = $1 AND recording_id = $2 AND part = $3", tenant, id, part)
                .fetch_optional(&self.pool)
                .await?;
        data.map(|data| STANDARD.decode(data))
            .transpose()
            .map_err(|error| sqlx::Error::Decode(error.into()))
    }
}
