//! Pairings: single-use offers of a grant. Each transaction here starts with its write, because
//! SQLite does not wait for a lock that a reading transaction tries to upgrade.

use super::{Store, browsers, grants};
use crate::auth::Digest;
use crate::clock::Timestamp;
use crate::model::{Browser, BrowserId, Grant, Scope};

/// What stands in the column of a grant's scope, for a code that joins a browser to the tenant.
const JOIN: &str = "join";

#[derive(Clone, Copy)]
pub enum Purpose {
    Grant(Scope),
    Join,
}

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
        expire_open(&mut *transaction, browser, Some(purpose)).await?;
        let done = sqlx::query(
            "INSERT INTO pairings (token_hash, code_hash, browser_id, scope, expires_at)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        )
        .bind(token.as_str())
        .bind(code.as_str())
        .bind(&browser.0)
        .bind(if let Purpose::Grant(scope) = purpose { scope.as_str() } else { JOIN })
        .bind(expires_at.0)
        .execute(&mut *transaction)
        .await?;
        if done.rows_affected() == 0 {
            return Ok(false);
        }
        transaction.commit().await.map(|()| true)
    }

    pub async fn cancel_pairing(&self, browser: &BrowserId) -> sqlx::Result<()> {
        expire_open(&self.pool, browser, Some(Purpose::Grant(Scope::View))).await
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
    let claimed: Option<(String, String)> = rows!(
        "UPDATE pairings SET used_at = $2
         WHERE (token_hash = $1 OR code_hash = $1) AND used_at IS NULL AND expires_at > $2
         RETURNING browser_id, scope",
        secret.as_str(),
        Timestamp::now().0
    )
    .fetch_optional(&mut *transaction)
    .await?;
    let Some((browser, scope)) = claimed else {
        let used_at = value!(
            "SELECT used_at FROM pairings WHERE token_hash = $1 OR code_hash = $1",
            secret.as_str()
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
    let browser = browsers::browser_by_id(transaction, &BrowserId(browser)).await?;
    Ok(browser.map(|browser| (browser, Scope::from_stored(&scope))).ok_or(Miss::Expired))
}

/// Ends the open pairings for joining, or for grants of any scope, or with `None` for both.
pub(super) async fn expire_open(
    executor: impl sqlx::AnyExecutor<'_>,
    browser: &BrowserId,
    like: Option<Purpose>,
) -> sqlx::Result<()> {
    let spared = like.map_or(-1, |like| i64::from(!matches!(like, Purpose::Join)));
    run!(
        executor,
        "UPDATE pairings SET expires_at = $1 WHERE browser_id = $2 AND expires_at > $1
         AND CASE WHEN scope = $3 THEN 1 ELSE 0 END <> $4",
        Timestamp::now().0,
        &browser.0,
        JOIN,
        spared
    )
    .map(drop)
}
