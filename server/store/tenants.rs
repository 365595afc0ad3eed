//! Tenants as an operator sees them.

use sqlx::FromRow;

use super::browsers::expire_pairings;
use super::{Store, maps, revocations};
use crate::domain::{BrowserId, Revocation, TenantId, Timestamp};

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
pub enum Sanction {
    Suspend,
    Resume,
    Delete,
}

impl Store {
    /// A page of tenants, with a row for each browser, in the order of their ids.
    pub async fn tenants_after(&self, after: &str) -> sqlx::Result<Vec<TenantSummary>> {
        query_rows!("SELECT t.id, b.id AS browser, b.name, t.created_at, t.suspended_at, t.expires_at,
                    (SELECT COUNT(*) FROM grants g WHERE g.browser_id = b.id) AS grants
             FROM tenants t JOIN browsers b ON b.tenant_id = t.id
             WHERE t.id IN (SELECT id FROM tenants WHERE id > $1 ORDER BY id LIMIT 1000) ORDER BY t.id, b.id", after)
        .fetch_all(&self.pool)
        .await
    }

    /// `id` is the tenant's, or that of one of its browsers. `None` if it is neither.
    pub async fn sanction(
        &self,
        id: &str,
        sanction: Sanction,
    ) -> sqlx::Result<Option<Vec<Revocation>>> {
        let rows: Vec<(TenantId, BrowserId)> = query_rows!(
            "SELECT tenant_id, id FROM browsers
             WHERE tenant_id = COALESCE((SELECT tenant_id FROM browsers WHERE id = $1), $1)",
            id
        )
        .fetch_all(&self.pool)
        .await?;
        let Some((tenant, _)) = rows.first() else { return Ok(None) };
        let mut transaction = self.pool.begin().await?;
        let suspended_at = matches!(sanction, Sanction::Suspend).then(|| Timestamp::now());
        execute!(
            &mut *transaction,
            "UPDATE tenants SET suspended_at = $2 WHERE id = $1",
            tenant,
            suspended_at
        )?;
        if matches!(sanction, Sanction::Delete) {
            delete(&mut transaction, tenant).await?;
        }
        let mut ended = Vec::new();
        for (_, browser) in rows.iter().filter(|_| !matches!(sanction, Sanction::Resume)) {
            expire_pairings(&mut *transaction, browser, None).await?;
            ended.push(revocations::record(&mut transaction, browser.clone(), None).await?);
        }
        transaction.commit().await.map(|()| Some(ended))
    }
}

/// Foreign keys take all else with it. Its checks then no longer count towards others' maps.
pub(super) async fn delete(
    transaction: &mut sqlx::AnyConnection,
    tenant: &TenantId,
) -> sqlx::Result<()> {
    let checked: Vec<String> =
        query_value!("SELECT map_id FROM map_checks WHERE tenant_id = $1", tenant)
            .fetch_all(&mut *transaction)
            .await?;
    execute!(&mut *transaction, "DELETE FROM tenants WHERE id = $1", tenant)?;
    for map in checked {
        maps::rescore(transaction, &map).await?;
    }
    Ok(())
}
