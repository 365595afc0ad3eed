//! Browsers joining and leaving a tenant.

use super::browsers::expire_pairings;
use super::items::reserve;
use super::pairings::{self, Redeemed};
use super::{Store, tenants};
use crate::domain::{Browser, BrowserId, Digest, Purpose, TenantId, Timestamp};

const MOST_BROWSERS: i64 = 20;

/// Only `Done` uses the code up.
pub enum Joined {
    Done,
    Already,
    Full(i64),
    SameMap(String),
}

async fn count(transaction: &mut sqlx::AnyConnection, tenant: &TenantId) -> sqlx::Result<i64> {
    query_value!("SELECT COUNT(*) FROM browsers WHERE tenant_id = $1", tenant)
        .fetch_one(transaction)
        .await
}

/// What its devices were allowed to read was another tenant's data.
async fn transfer(
    transaction: &mut sqlx::AnyConnection,
    browser: &BrowserId,
    from: &TenantId,
    to: &TenantId,
) -> sqlx::Result<bool> {
    execute!(&mut *transaction, "UPDATE grants SET reads_data = 0 WHERE browser_id = $1", browser)?;
    expire_pairings(&mut *transaction, browser, Some(Purpose::Join)).await?;
    execute!(
        transaction,
        "UPDATE browsers SET tenant_id = $3 WHERE id = $1 AND tenant_id = $2",
        browser,
        from,
        to
    )
    .map(|moved| moved > 0)
}

impl Store {
    pub async fn join_tenant(
        &self,
        browser: &Browser,
        code: &Digest,
    ) -> sqlx::Result<Redeemed<Joined>> {
        let mut transaction = self.pool.begin().await?;
        let host = match pairings::claim(&mut transaction, code, true).await? {
            Ok((host, _)) => host,
            Err(miss) => return Ok(Err(miss)),
        };
        let (from, to) = (&browser.tenant, &host.tenant);
        if from == to {
            return Ok(Ok(Joined::Already));
        }
        let versions = reserve(&mut transaction, from, 0).await?;
        let offset = reserve(&mut transaction, to, versions).await?;
        if count(&mut transaction, to).await? >= MOST_BROWSERS {
            return Ok(Ok(Joined::Full(MOST_BROWSERS)));
        }
        transfer(&mut transaction, &browser.id, from, to).await?;
        if count(&mut transaction, from).await? == 0 {
            let shared = query_value!(
                "SELECT domain FROM maps WHERE tenant_id = $1 INTERSECT SELECT domain FROM maps WHERE tenant_id = $2
                 UNION SELECT a.origin FROM packs a JOIN packs b ON a.origin = b.origin WHERE a.tenant_id = $1 AND b.tenant_id = $2",
                from,
                to
            );
            if let Some(domain) = shared.fetch_optional(&mut *transaction).await? {
                return Ok(Ok(Joined::SameMap(domain)));
            }
            for statement in [
                "UPDATE maps SET tenant_id = $2 WHERE tenant_id = $1",
                "UPDATE packs SET tenant_id = $2 WHERE tenant_id = $1",
                "UPDATE authors SET tenant_id = $2 WHERE tenant_id = $1 AND NOT EXISTS (SELECT 1 FROM authors WHERE tenant_id = $2)",
                "UPDATE recording_parts SET tenant_id = $2 WHERE tenant_id = $1
                 AND recording_id NOT IN (SELECT recording_id FROM recording_parts WHERE tenant_id = $2)",
            ] {
                execute!(&mut *transaction, statement, from, to)?;
            }
            // An item that both have is in the browser too, which will meet it as a conflict.
            execute!(
                &mut *transaction,
                "UPDATE items SET tenant_id = $2, version = version + $3 WHERE tenant_id = $1 AND body IS NOT NULL
                 AND (kind, id) NOT IN (SELECT kind, id FROM items WHERE tenant_id = $2)",
                from, to, offset
            )?;
            tenants::delete(&mut transaction, from).await?;
        }
        transaction.commit().await.map(|()| Ok(Joined::Done))
    }

    /// False if the browser is not the tenant's, or is its only one.
    pub async fn leave_tenant(&self, tenant: &TenantId, browser: &BrowserId) -> sqlx::Result<bool> {
        let (mut transaction, own) = (self.pool.begin().await?, TenantId::random());
        reserve(&mut transaction, tenant, 0).await?;
        execute!(
            &mut *transaction,
            "INSERT INTO tenants (id, created_at) VALUES ($1, $2)",
            &own,
            Timestamp::now()
        )?;
        if !transfer(&mut transaction, browser, tenant, &own).await?
            || count(&mut transaction, tenant).await? == 0
        {
            return Ok(false);
        }
        transaction.commit().await.map(|()| true)
    }
}
