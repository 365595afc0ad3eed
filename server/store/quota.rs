//! A tenant's large writes: they take turns, and commit only within its quota and the disk's space.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use sqlx::{Any, Transaction};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::items::reserve_versions;
use super::prelude::*;
use super::tombstones::{self, MAX_TOMBSTONES};
use crate::util::lock;

const MAX_ITEMS: i64 = 100_000;
const MAX_TURN_WAIT: Duration = Duration::from_secs(10);

/// Lets each tenant have one database connection for large work, and all tenants only some.
pub(super) struct Turns {
    by_tenant: Mutex<HashMap<TenantId, Weak<Semaphore>>>,
    shared: Arc<Semaphore>,
}

pub(super) struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Turns {
    pub fn new(at_once: usize) -> Arc<Self> {
        Arc::new(Self { by_tenant: Mutex::default(), shared: Arc::new(Semaphore::new(at_once)) })
    }

    pub async fn take(&self, tenant: &TenantId) -> ApiResult<Turn> {
        let own = {
            let mut all = lock(&self.by_tenant);
            all.retain(|_, queue| queue.strong_count() > 0);
            let own = all.get(tenant).and_then(Weak::upgrade);
            let own = own.unwrap_or_else(|| Arc::new(Semaphore::new(1)));
            all.insert(tenant.clone(), Arc::downgrade(&own));
            own
        };
        let wait = async |queue: Arc<Semaphore>| {
            timeout(MAX_TURN_WAIT, queue.acquire_owned()).await.ok()?.ok()
        };
        let own = wait(own).await.ok_or(ApiError::TooMuchAtOnce)?;
        let shared = wait(self.shared.clone()).await.ok_or(ApiError::Unavailable)?;
        Ok(Turn { _permits: [own, shared] })
    }
}

/// What a tenant stores.
#[derive(FromRow)]
struct Usage {
    bytes: i64,
    /// With tombstones.
    items: i64,
    tombstones: i64,
}

/// Counts all that a tenant stores, as stored. A row counts 256 bytes more for its keys and
/// indexes, and a recording's part a whole page.
async fn usage(executor: impl AnyExecutor<'_>, tenant: &TenantId) -> Result<Usage> {
    let sql = "SELECT COUNT(*) AS items,
        (SELECT COUNT(*) FROM items WHERE tenant_id = $1 AND body IS NULL) AS tombstones,
        CAST(COALESCE(SUM(size + 256), 0)
          + (SELECT COALESCE(SUM(octet_length(data) + 4096), 0) FROM recording_parts WHERE tenant_id = $1)
          + (SELECT COALESCE(SUM(index_size + 1024), 0) FROM maps WHERE tenant_id = $1)
          + (SELECT COALESCE(SUM(octet_length(r.body) + 256), 0) FROM map_revisions r JOIN maps m ON m.id = r.map_id WHERE m.tenant_id = $1)
          + (SELECT COALESCE(SUM(octet_length(body) + 2 * octet_length(words) + 256), 0) FROM packs WHERE tenant_id = $1)
          + (SELECT COALESCE(SUM(octet_length(reason) + 256), 0) FROM map_reports WHERE tenant_id = $1)
          + (SELECT COUNT(*) * 256 FROM map_checks WHERE tenant_id = $1) AS BIGINT) AS bytes
        FROM items WHERE tenant_id = $1";
    query_rows!(sql; tenant).fetch_one(executor).await
}

/// A transaction in a tenant's turn. It has written the tenant's row, so that the tenant's changes
/// take turns on all nodes, and versions become visible in order.
pub(super) struct TenantWrite<'a> {
    pub tx: Transaction<'static, Any>,
    store: &'a Store,
    tenant: &'a TenantId,
    _turn: Turn,
}

impl TenantWrite<'_> {
    /// Commits a change that has made the tenant's data larger, unless it has no room for it.
    pub async fn commit_growth(mut self) -> ApiResult<()> {
        let used = self.store.check_quota(&mut self.tx, self.tenant).await?;
        let used = used.ok_or_else(|| self.store.over_quota())?;
        // The largest tenants stop first, which leaves the last of the space to the others.
        let needed = if self.store.quota_bytes.is_some() { used } else { 0 };
        let space = self.store.disk.space(&mut *self.tx).await?;
        if space.is_some_and(|space| space.free - space.reserve <= needed) {
            return Err(ApiError::StorageFull);
        }
        self.commit().await
    }

    pub async fn commit(self) -> ApiResult<()> {
        Ok(self.tx.commit().await?)
    }
}

impl Store {
    pub(super) async fn begin_for<'a>(
        &'a self,
        tenant: &'a TenantId,
    ) -> ApiResult<TenantWrite<'a>> {
        let _turn = self.turns.take(tenant).await?;
        let mut tx = self.writer().begin().await?;
        reserve_versions(&mut tx, tenant, 0).await?;
        Ok(TenantWrite { tx, store: self, tenant, _turn })
    }

    pub async fn used_bytes(&self, tenant: &TenantId) -> ApiResult<i64> {
        let _turn = self.turns.take(tenant).await?;
        Ok(usage(&self.pool, tenant).await?.bytes)
    }

    /// Returns the bytes that a tenant stores, or `None` if that is past its quota. Tombstones are
    /// purged first if they are too many, or in the way.
    pub(super) async fn check_quota(
        &self,
        tx: &mut AnyConnection,
        tenant: &TenantId,
    ) -> Result<Option<i64>> {
        let Some(quota) = self.quota_bytes else { return Ok(Some(0)) };
        let mut used = usage(&mut *tx, tenant).await?;
        while used.tombstones > MAX_TOMBSTONES || (used.bytes > quota && used.tombstones > 0) {
            tombstones::purge_oldest(tx, tenant, (used.tombstones + 1) / 2).await?;
            used = usage(&mut *tx, tenant).await?;
        }
        Ok((used.bytes <= quota && used.items - used.tombstones <= MAX_ITEMS).then_some(used.bytes))
    }

    pub fn over_quota(&self) -> ApiError {
        let mib = self.quota_bytes.unwrap_or_default() >> 20;
        let message = format!(
            "Your synced data, maps and packs would pass this server's {mib} MiB or {MAX_ITEMS} items. Delete some first."
        );
        ApiError::Conflict("over_quota", message)
    }
}
