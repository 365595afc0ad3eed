//! Purges the tombstones of deleted items. The tenant keeps the highest purged version, from which
//! a browser learns that it may have missed a deletion.

use std::time::Duration;

use super::items::reserve_versions;
use super::prelude::*;

/// A tenant's tombstones. Past this, the older half are purged.
pub(super) const MAX_TOMBSTONES: i64 = 20_000;
const LIFETIME: Duration = DAY.saturating_mul(30);
const MAX_TENANTS_PER_SWEEP: i64 = 1000;

/// Purges a tenant's `count` oldest tombstones. The tenant's row must be locked.
pub(super) async fn purge_oldest(
    tx: &mut AnyConnection,
    tenant: &TenantId,
    count: i64,
) -> Result<()> {
    let sql = "SELECT MAX(version) FROM
        (SELECT version FROM items WHERE tenant_id = $1 AND body IS NULL ORDER BY version LIMIT $2) oldest";
    let last: Option<i64> = query_value!(sql; tenant, count).fetch_one(&mut *tx).await?;
    let sql = "UPDATE tenants SET purged_version = $2 WHERE id = $1 AND purged_version < $2";
    execute!(&mut *tx, sql; tenant, last)?;
    let sql = "DELETE FROM items WHERE tenant_id = $1 AND body IS NULL AND version <= $2";
    execute!(tx, sql; tenant, last).map(drop)
}

impl Store {
    /// Dates new tombstones, and purges those that have had their time.
    pub async fn expire_tombstones(&self, now: Timestamp) -> Result<()> {
        let sql = "UPDATE items SET deleted_at = $1 WHERE body IS NULL AND deleted_at IS NULL";
        execute!(self.writer(), sql; now)?;
        let sql =
            "SELECT DISTINCT tenant_id FROM items WHERE body IS NULL AND deleted_at <= $1 LIMIT $2";
        let due: Vec<TenantId> =
            query_value!(sql; now - LIFETIME, MAX_TENANTS_PER_SWEEP).fetch_all(&self.pool).await?;
        for tenant in due {
            let mut tx = self.writer().begin().await?;
            reserve_versions(&mut tx, &tenant, 0).await?;
            let sql = "SELECT COUNT(*) FROM items WHERE tenant_id = $1 AND body IS NULL AND deleted_at <= $2";
            let count = query_value!(sql; &tenant, now - LIFETIME).fetch_one(&mut *tx).await?;
            purge_oldest(&mut tx, &tenant, count).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
