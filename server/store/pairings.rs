//! Pairings: single-use offers of a grant. Each transaction here starts with its write, because
//! SQLite does not wait for a lock that a reading transaction tries to upgrade.

use super::browsers::{self, JOIN, expire_pairings};
use super::{Store, grants};
use crate::domain::{Browser, BrowserId, Digest, Grant, Purpose, Scope, Timestamp};

pub enum Miss {
    Used,
    Expired,
    Unknown,
    /// A pairing code where a join code is needed, or the other way round.
    OtherPurpose,
}

pub type Redeemed<T> = Result<T, Miss>;

impl Store {
    /// Replaces the browser's open pairing. False, and nothing changes, if the code is taken.
    pub async fn offer_pairing(
        &self,
        browser: &BrowserId,
        [token, code]: [&Digest; 2],
        purpose: Purpose,
        expires_at: Timestamp,
    ) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        expire_pairings(&mut *transaction, browser, Some(purpose)).await?;
        let inserted = execute!(
            &mut *transaction,
            "INSERT INTO pairings (token_hash, code_hash, browser_id, scope, expires_at)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            token,
            code,
            browser,
            if let Purpose::Grant(scope) = purpose { scope.as_str() } else { JOIN },
            expires_at
        )?;
        if inserted == 0 {
            return Ok(false);
        }
        transaction.commit().await.map(|()| true)
    }

    pub async fn cancel_pairing(&self, browser: &BrowserId) -> sqlx::Result<()> {
        expire_pairings(&self.pool, browser, Some(Purpose::Grant(Scope::View))).await
    }

    /// Uses up the pairing with this token or code and stores the grant that `make` builds for it.
    pub async fn redeem_pairing(
        &self,
        secret: &Digest,
        make: impl FnOnce(&Browser, Scope) -> Grant,
    ) -> sqlx::Result<Redeemed<(Browser, Grant)>> {
        let mut transaction = self.pool.begin().await?;
        let (browser, scope) = match claim(&mut transaction, secret, false).await? {
            Ok(claimed) => claimed,
            Err(miss) => return Ok(Err(miss)),
        };
        let grant = make(&browser, scope);
        grants::insert(&mut *transaction, &browser.id, &grant).await?;
        transaction.commit().await.map(|()| Ok((browser, grant)))
    }
}

/// Marks a pairing as used, and gives the browser that offered it.
pub(super) async fn claim(
    transaction: &mut sqlx::AnyConnection,
    secret: &Digest,
    is_join: bool,
) -> sqlx::Result<Redeemed<(Browser, Scope)>> {
    let claimed: Option<(BrowserId, String)> = query_rows!(
        "UPDATE pairings SET used_at = $2
         WHERE (token_hash = $1 OR code_hash = $1) AND used_at IS NULL AND expires_at > $2
         RETURNING browser_id, scope",
        secret,
        Timestamp::now()
    )
    .fetch_optional(&mut *transaction)
    .await?;
    let Some((browser, scope)) = claimed else {
        let used_at = query_value!(
            "SELECT used_at FROM pairings WHERE token_hash = $1 OR code_hash = $1",
            secret
        );
        return Ok(Err(match used_at.fetch_optional(transaction).await? {
            Some(Some::<i64>(_)) => Miss::Used,
            Some(None) => Miss::Expired,
            None => Miss::Unknown,
        }));
    };
    if (scope == JOIN) != is_join {
        return Ok(Err(Miss::OtherPurpose));
    }
    let browser = browsers::browser_by_id(transaction, &browser).await?;
    Ok(browser.map(|browser| (browser, scope.into())).ok_or(Miss::Expired))
}
