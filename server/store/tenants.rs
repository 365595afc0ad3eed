//! Tenants as an operator sees them.

use super::{Store, maps, revocations};
use crate::clock::Timestamp;
use crate::model::{BrowserId, Revocation, TenantId};

pub struct TenantSummary {
    pub id: TenantId,
    pub browser: BrowserId,
    pub name: String,
    pub created_at: Timestamp,
    pub is_suspended: bool,
    pub is_throwaway: bool,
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
        type Row = (String, String, String, i64, Option<i64>, Option<i64>, i64);
        let rows: Vec<Row> = sqlx::query_as(
            "SELECT t.id, b.id, b.name, t.created_at, t.suspended_at, t.expires_at,
                    (SELECT COUNT(*) FROM grants g WHERE g.browser_id = b.id)
             FROM tenants t JOIN browsers b ON b.tenant_id = t.id
             WHERE t.id IN (SELECT id FROM tenants WHERE id > $1 ORDER BY id LIMIT 1000) ORDER BY t.id, b.id",
        )
        .bind(after)
        .fetch_all(&self.pool)
        .await?;
        let read = |(id, browser, name, created_at, suspended_at, expires_at, grants): Row| {
            TenantSummary {
                id: TenantId(id),
                browser: BrowserId(browser),
                name,
                created_at: Timestamp(created_at),
                is_suspended: suspended_at.is_some(),
                is_throwaway: expires_at.is_some(),
                grants,
            }
        };
        Ok(rows.into_iter().map(read).collect())
    }

    /// `id` is the tenant's, or that of one of its browsers. `None` if it is neither.
    pub async fn sanction(
        &self,
        id: &str,
        sanction: Sanction,
    ) -> sqlx::Result<Option<Vec<Revocation>>> {
        let rows: Vec<(String, String)> = sqlx::query_as(
            "SELECT tenant_id, id FROM browsers
             WHERE tenant_id = COALESCE((SELECT tenant_id FROM browsers WHERE id = $1), $1)",
        )
        .bind(id)
        .fetch_all(&self.pool)
        .await?;
        let Some((tenant, _)) = rows.first() else { return Ok(None) };
        let mut transaction = self.pool.begin().await?;
        let suspended_at = matches!(sanction, Sanction::Suspend).then(|| Timestamp::now().0);
        run!(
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
            let browser = BrowserId(browser.clone());
            super::pairings::expire_open(&mut *transaction, &browser, None).await?;
            ended.push(revocations::record(&mut transaction, browser, None).await?);
        }
        transaction.commit().await.map(|()| Some(ended))
    }
}

/// Foreign keys take all else with it. Its checks then no longer count towards others' maps.
pub(super) async fn delete(
    transaction: &mut sqlx::AnyConnection,
    tenant: &str,
) -> sqlx::Result<()> {
    let checked: Vec<String> = value!("SELECT map_id FROM map_checks WHERE tenant_id = $1", tenant)
        .fetch_all(&mut *transaction)
        .await?;
    run!(&mut *transaction, "DELETE FROM tenants WHERE id = $1", tenant)?;
    for map in checked {
        maps::rescore(transaction, &map).await?;
    }
    Ok(())
}
