//! Pairings: single-use offers of a grant. Each transaction here starts with its write, because
//! SQLite does not wait for a lock that a reading transaction tries to upgrade.

use super::browsers::{self, JOIN_SCOPE, expire_pairings};
use super::{Store, grants};
use crate::domain::{Browser, BrowserId, Digest, Grant, PairingPurpose, Scope, Timestamp};

pub enum RedeemError {
    Used,
    Expired,
    Unknown,
    /// A pairing code where a join code is needed, or the other way round.
    WrongPurpose,
}

pub type Redeemed<T> = Result<T, RedeemError>;

impl Store {
    /// Replaces the browser's open pairing. False, and nothing changes, if the code is taken.
    pub async fn create_pairing(
        &self,
        browser: &BrowserId,
        [token, code]: [&Digest; 2],
        purpose: PairingPurpose,
        expires_at: Timestamp,
    ) -> sqlx::Result<bool> {
        let mut tx = self.pool.begin().await?;
        expire_pairings(&mut *tx, browser, Some(purpose)).await?;
        let sql = "INSERT INTO pairings (token_hash, code_hash, browser_id, scope, expires_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let scope =
            if let PairingPurpose::Grant(scope) = purpose { scope.as_str() } else { JOIN_SCOPE };
        if execute!(&mut *tx, sql; token, code, browser, scope, expires_at)? == 0 {
            return Ok(false);
        }
        tx.commit().await.map(|()| true)
    }

    pub async fn cancel_pairing(&self, browser: &BrowserId) -> sqlx::Result<()> {
        expire_pairings(&self.pool, browser, Some(PairingPurpose::Grant(Scope::View))).await
    }

    /// Uses up the pairing with this token or code and stores the grant that `make` builds for it.
    pub async fn redeem_pairing(
        &self,
        secret: &Digest,
        make: impl FnOnce(&Browser, Scope) -> Grant,
    ) -> sqlx::Result<Redeemed<(Browser, Grant)>> {
        let mut tx = self.pool.begin().await?;
        let (browser, scope) = match claim(&mut tx, secret, false).await? {
            Ok(claimed) => claimed,
            Err(error) => return Ok(Err(error)),
        };
        let grant = make(&browser, scope);
        grants::insert(&mut *tx, &browser.id, &grant).await?;
        tx.commit().await.map(|()| Ok((browser, grant)))
    }
}

/// Marks a pairing as used, and returns the browser that created it.
pub(super) async fn claim(
    tx: &mut sqlx::AnyConnection,
    secret: &Digest,
    is_join: bool,
) -> sqlx::Result<Redeemed<(Browser, Scope)>> {
    let sql = "UPDATE pairings SET used_at = $2
        WHERE (token_hash = $1 OR code_hash = $1) AND used_at IS NULL AND expires_at > $2
        RETURNING browser_id, scope";
    let claimed: Option<(BrowserId, String)> =
        query_rows!(sql; secret, Timestamp::now()).fetch_optional(&mut *tx).await?;
    let Some((browser, scope)) = claimed else {
        let sql = "SELECT used_at FROM pairings WHERE token_hash = $1 OR code_hash = $1";
        let used_at = query_value!(sql; secret);
        return Ok(Err(match used_at.fetch_optional(tx).await? {
            Some(Some::<i64>(_)) => RedeemError::Used,
            Some(None) => RedeemError::Expired,
            None => RedeemError::Unknown,
        }));
    };
    if (scope == JOIN_SCOPE) != is_join {
        return Ok(Err(RedeemError::WrongPurpose));
    }
    let browser = browsers::browser_by_id(tx, &browser).await?;
    Ok(browser.map(|browser| (browser, scope.into())).ok_or(RedeemError::Expired))
}
