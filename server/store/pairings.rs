//! Pairings: single-use offers of a grant. Each transaction here starts with its write, because
//! SQLite does not wait for a lock that a reading transaction tries to upgrade.

use super::browsers::{self, expire_pairings};
use super::grants;
use super::prelude::*;

/// How many of a browser's earlier codes are still answered with "expired" or "already used".
const MAX_ENDED_PAIRINGS: i64 = 20;

pub enum RedeemError {
    Used,
    Expired,
    Unknown,
    /// A code of another kind than the one that is needed.
    WrongPurpose,
    Database(sqlx::Error),
}

impl From<sqlx::Error> for RedeemError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl Store {
    /// Replaces the browser's open pairing. False, and nothing changes, if the code is taken.
    pub async fn create_pairing(
        &self,
        browser: &BrowserId,
        [token, code]: [&Digest; 2],
        purpose: PairingPurpose,
        expires_at: Timestamp,
    ) -> Result<bool> {
        let mut tx = self.writer().begin().await?;
        expire_pairings(&mut *tx, browser, Some(purpose)).await?;
        let sql = "DELETE FROM pairings WHERE browser_id = $1 AND expires_at <= $2 AND token_hash NOT IN
            (SELECT token_hash FROM pairings WHERE browser_id = $1 ORDER BY expires_at DESC LIMIT $3)";
        execute!(&mut *tx, sql; browser, Timestamp::now(), MAX_ENDED_PAIRINGS)?;
        let sql = "INSERT INTO pairings (token_hash, code_hash, browser_id, scope, expires_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        if execute!(&mut *tx, sql; token, code, browser, purpose.as_str(), expires_at)? == 0 {
            return Ok(false);
        }
        tx.commit().await.map(|()| true)
    }

    pub async fn cancel_pairing(&self, browser: &BrowserId) -> Result<()> {
        expire_pairings(self.writer(), browser, Some(PairingPurpose::Grant(Scope::View))).await
    }

    /// Uses up the pairing with this token or code, and stores a new grant for its browser.
    pub async fn redeem_pairing(
        &self,
        secret: &Digest,
        name: String,
    ) -> Result<(Browser, Grant), RedeemError> {
        let mut tx = self.writer().begin().await?;
        let (browser, scope) = claim(&mut tx, secret, PairingPurpose::Grant(Scope::View)).await?;
        let grant = Grant::new(&browser, name, scope, GRANT_LIFETIME);
        grants::insert(&mut *tx, &browser.id, &grant).await?;
        tx.commit().await?;
        Ok((browser, grant))
    }
}

/// Marks a pairing of the same kind as `wanted` as used, and returns the browser that created it.
pub(super) async fn claim(
    tx: &mut AnyConnection,
    secret: &Digest,
    wanted: PairingPurpose,
) -> Result<(Browser, Scope), RedeemError> {
    let sql = "UPDATE pairings SET used_at = $2
        WHERE (token_hash = $1 OR code_hash = $1) AND used_at IS NULL AND expires_at > $2
        RETURNING browser_id, scope";
    let claimed: Option<(BrowserId, String)> =
        query_rows!(sql; secret, Timestamp::now()).fetch_optional(&mut *tx).await?;
    let Some((browser, scope)) = claimed else {
        let sql = "SELECT used_at FROM pairings WHERE token_hash = $1 OR code_hash = $1";
        return Err(match query_value!(sql; secret).fetch_optional(tx).await? {
            Some(Some::<i64>(_)) => RedeemError::Used,
            Some(None) => RedeemError::Expired,
            None => RedeemError::Unknown,
        });
    };
    if PairingPurpose::parse(scope.clone()).kind() != wanted.kind() {
        return Err(RedeemError::WrongPurpose);
    }
    let browser = browsers::browser_by_id(tx, &browser).await?;
    Ok((browser.ok_or(RedeemError::Expired)?, scope.into()))
}
