//! Browsers joining and leaving a tenant, and its recovery code.

use sqlx::{Any, Transaction};

use super::browsers::expire_pairings;
use super::items::reserve_versions;
use super::pairings::{self, RedeemError};
use super::prelude::*;
use super::tenants;

pub const MAX_BROWSERS: i64 = 20;

/// The result of joining a tenant. Only `Joined` uses the code up.
pub enum JoinOutcome {
    Joined,
    AlreadyJoined,
    Full,
    Suspended,
    /// What the browser brings would pass the tenant's quota.
    OverQuota,
    /// Both tenants have published a map or a pack for this site.
    SameMap(String),
}

async fn count_browsers(tx: &mut AnyConnection, tenant: &TenantId) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM browsers WHERE tenant_id = $1";
    query_value!(sql; tenant).fetch_one(tx).await
}

/// Moves a browser to another tenant. Clears `reads_data`, which was granted for the old one.
async fn move_browser(
    tx: &mut AnyConnection,
    browser: &BrowserId,
    from: &TenantId,
    to: &TenantId,
) -> Result<bool> {
    execute!(&mut *tx, "UPDATE grants SET reads_data = 0 WHERE browser_id = $1"; browser)?;
    expire_pairings(&mut *tx, browser, Some(PairingPurpose::Join)).await?;
    let sql = "UPDATE browsers SET tenant_id = $3 WHERE id = $1 AND tenant_id = $2";
    execute!(tx, sql; browser, from, to).map(|moved| moved > 0)
}

impl Store {
    /// Replaces a tenant's recovery code.
    pub async fn set_recovery_code(&self, tenant: &TenantId, code: &Digest) -> Result<()> {
        let sql = "UPDATE tenants SET recovery_hash = $2 WHERE id = $1";
        execute!(self.writer(), sql; tenant, code).map(drop)
    }

    pub async fn has_recovery_code(&self, tenant: &TenantId) -> Result<bool> {
        let sql = "SELECT COUNT(recovery_hash) FROM tenants WHERE id = $1";
        let count: i64 = query_value!(sql; tenant).fetch_one(&self.pool).await?;
        Ok(count > 0)
    }

    /// Moves a browser to the tenant that has a recovery code. `None` if none has it.
    pub async fn recover_tenant(
        &self,
        browser: &Browser,
        code: &Digest,
    ) -> Result<Option<JoinOutcome>> {
        let mut tx = self.writer().begin().await?;
        // The transaction must start with a write. A tenant with an expiry is being deleted.
        let sql =
            "UPDATE tenants SET recovery_hash = $1 WHERE recovery_hash = $1 AND expires_at IS NULL
            RETURNING id, suspended_at";
        let found: Option<(TenantId, Option<Timestamp>)> =
            query_rows!(sql; code).fetch_optional(&mut *tx).await?;
        match found {
            None => Ok(None),
            Some((_, Some(_))) => Ok(Some(JoinOutcome::Suspended)),
            Some((tenant, None)) => self.commit_join(tx, browser, &tenant).await.map(Some),
        }
    }

    /// Moves a browser to the tenant that made a code.
    pub async fn join_tenant(
        &self,
        browser: &Browser,
        code: &Digest,
    ) -> Result<JoinOutcome, RedeemError> {
        let mut tx = self.writer().begin().await?;
        let (inviter, _) = pairings::claim(&mut tx, code, PairingPurpose::Join).await?;
        Ok(self.commit_join(tx, browser, &inviter.tenant).await?)
    }

    /// Moves a browser to a tenant, and commits if it can. The last to leave takes the data along.
    async fn commit_join(
        &self,
        mut tx: Transaction<'static, Any>,
        browser: &Browser,
        to: &TenantId,
    ) -> Result<JoinOutcome> {
        let from = &browser.tenant;
        if from == to {
            return Ok(JoinOutcome::AlreadyJoined);
        }
        let versions = reserve_versions(&mut tx, from, 0).await?;
        let offset = reserve_versions(&mut tx, to, versions).await?;
        if count_browsers(&mut tx, to).await? >= MAX_BROWSERS {
            return Ok(JoinOutcome::Full);
        }
        move_browser(&mut tx, &browser.id, from, to).await?;
        if count_browsers(&mut tx, from).await? == 0 {
            let sql = "SELECT domain FROM maps WHERE tenant_id = $1 INTERSECT SELECT domain FROM maps WHERE tenant_id = $2
                UNION SELECT a.origin FROM packs a JOIN packs b ON a.origin = b.origin WHERE a.tenant_id = $1 AND b.tenant_id = $2";
            if let Some(domain) = query_value!(sql; from, to).fetch_optional(&mut *tx).await? {
                return Ok(JoinOutcome::SameMap(domain));
            }
            let mut moved = 0;
            for statement in [
                "UPDATE maps SET tenant_id = $2 WHERE tenant_id = $1",
                "UPDATE packs SET tenant_id = $2 WHERE tenant_id = $1",
                "UPDATE authors SET tenant_id = $2 WHERE tenant_id = $1 AND NOT EXISTS (SELECT 1 FROM authors WHERE tenant_id = $2)",
                "UPDATE recording_parts SET tenant_id = $2 WHERE tenant_id = $1
                 AND recording_id NOT IN (SELECT recording_id FROM recording_parts WHERE tenant_id = $2)",
            ] {
                moved += execute!(&mut *tx, statement; from, to)?;
            }
            // An item that both have is in the browser too, which will meet it as a conflict.
            let sql = "UPDATE items SET tenant_id = $2, version = version + $3 WHERE tenant_id = $1 AND body IS NOT NULL
                AND (kind, id) NOT IN (SELECT kind, id FROM items WHERE tenant_id = $2)";
            moved += execute!(&mut *tx, sql; from, to, offset)?;
            if moved > 0 && self.check_quota(&mut tx, to).await?.is_none() {
                return Ok(JoinOutcome::OverQuota);
            }
            tenants::delete(&mut tx, from).await?;
        }
        tx.commit().await.map(|()| JoinOutcome::Joined)
    }

    /// Moves a browser to a new tenant. False if it is not this tenant's, or is its only one.
    pub async fn leave_tenant(&self, tenant: &TenantId, browser: &BrowserId) -> Result<bool> {
        let (mut tx, new_tenant) = (self.writer().begin().await?, TenantId::random());
        reserve_versions(&mut tx, tenant, 0).await?;
        let sql = "INSERT INTO tenants (id, created_at) VALUES ($1, $2)";
        execute!(&mut *tx, sql; &new_tenant, Timestamp::now())?;
        if !move_browser(&mut tx, browser, tenant, &new_tenant).await?
            || count_browsers(&mut tx, tenant).await? == 0
        {
            return Ok(false);
        }
        tx.commit().await.map(|()| true)
    }
}
