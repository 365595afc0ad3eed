//! Tenants as an operator sees them.

use super::browsers::expire_pairings;
use super::prelude::*;
use super::{maps, revocations};

#[derive(FromRow)]
pub struct TenantSummary {
    pub id: TenantId,
    pub browser: BrowserId,
    pub name: String,
    pub created_at: Timestamp,
    pub suspended_at: Option<Timestamp>,
    /// Set for a demo.
    pub expires_at: Option<Timestamp>,
    pub grants: i64,
}

#[derive(Clone, Copy)]
pub enum TenantAction {
    Suspend,
    Resume,
    Delete,
}

impl Store {
    /// A page of tenants, with a row for each browser, in the order of their ids.
    pub async fn tenants_after(&self, after: &str) -> Result<Vec<TenantSummary>> {
        let sql = "SELECT t.id, b.id AS browser, b.name, t.created_at, t.suspended_at, t.expires_at,
                       (SELECT COUNT(*) FROM grants g WHERE g.browser_id = b.id) AS grants
                FROM tenants t JOIN browsers b ON b.tenant_id = t.id
                WHERE t.id IN (SELECT id FROM tenants WHERE id > $1 ORDER BY id LIMIT 1000) ORDER BY t.id, b.id";
        query_rows!(sql; after).fetch_all(&self.pool).await
    }

    /// Suspends, resumes or deletes a tenant, given its id or a browser's. `None` if there is none.
    pub async fn apply_tenant_action(
        &self,
        id: &str,
        action: TenantAction,
    ) -> Result<Option<Vec<Revocation>>> {
        let sql = "SELECT tenant_id, id FROM browsers
            WHERE tenant_id = COALESCE((SELECT tenant_id FROM browsers WHERE id = $1), $1)";
        let rows: Vec<(TenantId, BrowserId)> = query_rows!(sql; id).fetch_all(&self.pool).await?;
        let Some((tenant, _)) = rows.first() else { return Ok(None) };
        let mut tx = self.writer().begin().await?;
        let suspended_at = matches!(action, TenantAction::Suspend).then(Timestamp::now);
        let sql = "UPDATE tenants SET suspended_at = $2 WHERE id = $1";
        execute!(&mut *tx, sql; tenant, suspended_at)?;
        if matches!(action, TenantAction::Delete) {
            // If the rest is cut short, the sweep finishes it.
            execute!(&mut *tx, "UPDATE tenants SET expires_at = 0 WHERE id = $1"; tenant)?;
            execute!(&mut *tx, "DELETE FROM browsers WHERE tenant_id = $1"; tenant)?;
        }
        let mut recorded = Vec::new();
        for (_, browser) in rows.iter().filter(|_| !matches!(action, TenantAction::Resume)) {
            expire_pairings(&mut *tx, browser, None).await?;
            recorded.push(revocations::record(&mut tx, browser.clone(), None).await?);
        }
        tx.commit().await?;
        if matches!(action, TenantAction::Delete) {
            delete_in_steps(self, tenant).await?;
            self.shrink().await?;
        }
        Ok(Some(recorded))
    }
}

/// Deletes a tenant a little at a time, since one large transaction would need free space of its
/// own and keep other writes waiting.
pub(super) async fn delete_in_steps(store: &Store, tenant: &TenantId) -> Result<()> {
    for step in [
        "DELETE FROM maps WHERE id IN (SELECT id FROM maps WHERE tenant_id = $1 LIMIT 2)",
        "DELETE FROM recording_parts WHERE tenant_id = $1 AND (recording_id, part) IN
            (SELECT recording_id, part FROM recording_parts WHERE tenant_id = $1 LIMIT 100)",
        "DELETE FROM items WHERE tenant_id = $1 AND version IN
            (SELECT version FROM items WHERE tenant_id = $1 ORDER BY version LIMIT 200)",
    ] {
        while execute!(store.writer(), step; tenant)? > 0 {}
    }
    let mut tx = store.writer().begin().await?;
    // The transaction must start with a write.
    execute!(&mut *tx, "DELETE FROM packs WHERE tenant_id = $1"; tenant)?;
    delete(&mut tx, tenant).await?;
    tx.commit().await
}

/// Deletes a tenant with all that it owns, and rescores the maps that it had checked.
pub(super) async fn delete(tx: &mut AnyConnection, tenant: &TenantId) -> Result<()> {
    let sql = "SELECT map_id FROM map_checks WHERE tenant_id = $1";
    let checked: Vec<String> = query_value!(sql; tenant).fetch_all(&mut *tx).await?;
    execute!(&mut *tx, "DELETE FROM tenants WHERE id = $1"; tenant)?;
    for map in checked {
        maps::rescore(tx, &map).await?;
    }
    Ok(())
}
