//! Sync receipts, by which a browser learns that the database has gone back to a backup.
//!
//! Whenever a browser is told something new, it gets a higher receipt, which is also stored. A
//! browser that holds a higher one than the database does was told things that are now lost.

use super::prelude::*;

impl Store {
    pub async fn last_receipt(&self, browser: &BrowserId) -> Result<SyncReceipt> {
        last(&self.pool, browser).await
    }

    pub async fn issue_receipt(&self, browser: &BrowserId) -> Result<i64> {
        issue(self.writer(), browser).await
    }
}

pub(super) async fn last(
    executor: impl AnyExecutor<'_>,
    browser: &BrowserId,
) -> Result<SyncReceipt> {
    let sql = "SELECT sync_receipt AS receipt, sync_head AS head FROM browsers WHERE id = $1";
    query_rows!(sql; browser).fetch_one(executor).await
}

/// Receipts follow the clock, so that none is issued a second time after a restore.
pub(super) async fn issue(executor: impl AnyExecutor<'_>, browser: &BrowserId) -> Result<i64> {
    let sql = "UPDATE browsers SET sync_receipt = CASE WHEN sync_receipt < $2 THEN $2 ELSE sync_receipt + 1 END,
            sync_head = (SELECT last_version FROM tenants WHERE id = browsers.tenant_id)
        WHERE id = $1 RETURNING sync_receipt";
    query_value!(sql; browser, Timestamp::now()).fetch_one(executor).await
}
