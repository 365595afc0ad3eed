//! Pairings: single-use offers of a grant. Each transaction here starts with its write, because
//! SQLite does not wait for a lock that a reading transaction tries to upgrade.

use super::{Store, browsers, grants};
use crate::auth::Digest;
use crate::clock::Timestamp;
use crate::model::{Browser, BrowserId, Grant, Scope};

pub enum Redeemed {
    Granted(Browser, Grant),
    Used,
    Expired,
    Unknown,
}

impl Store {
    /// Replaces the browser's open pairing. False, and nothing changes, if the code is taken.
    pub async fn offer_pairing(
        &self,
        browser: &BrowserId,
        [token, code]: [&Digest; 2],
        scope: Scope,
        expires_at: Timestamp,
    ) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        expire_open(&mut *transaction, browser).await?;
        let done = sqlx::query(
            "INSERT INTO pairings (token_hash, code_hash, browser_id, scope, expires_at)
             VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        )
        .bind(token.as_str())
        .bind(code.as_str())
        .bind(&browser.0)
        .bind(scope.as_str())
        .bind(expires_at.0)
        .execute(&mut *transaction)
        .await?;
        if done.rows_affected() == 0 {
            return Ok(false);
        }
        transaction.commit().await.map(|()| true)
    }

    pub async fn cancel_pairing(&self, browser: &BrowserId) -> sqlx::Result<()> {
        expire_open(&self.pool, browser).await
    }

    /// Uses up the pairing with this token or code and stores the grant that `make` builds for it.
    pub async fn redeem_pairing(
        &self,
        secret: &Digest,
        now: Timestamp,
        make: impl FnOnce(&Browser, Scope) -> Grant,
    ) -> sqlx::Result<Redeemed> {
        let mut transaction = self.pool.begin().await?;
        let claimed: Option<(String, String)> = sqlx::query_as(
            "UPDATE pairings SET used_at = $2
             WHERE (token_hash = $1 OR code_hash = $1) AND used_at IS NULL AND expires_at > $2
             RETURNING browser_id, scope",
        )
        .bind(secret.as_str())
        .bind(now.0)
        .fetch_optional(&mut *transaction)
        .await?;

        let Some((browser, scope)) = claimed else {
            let used_at: Option<Option<i64>> = sqlx::query_scalar(
                "SELECT used_at FROM pairings WHERE token_hash = $1 OR code_hash = $1",
            )
            .bind(secret.as_str())
            .fetch_optional(&mut *transaction)
            .await?;
            return Ok(match used_at {
                Some(Some(_)) => Redeemed::Used,
                Some(None) => Redeemed::Expired,
                None => Redeemed::Unknown,
            });
        };
        let Some(browser) = browsers::browser_by_id(&mut *transaction, &BrowserId(browser)).await?
        else {
            return Ok(Redeemed::Expired);
        };
        let grant = make(&browser, Scope::from_stored(&scope));
        grants::insert(&mut *transaction, &browser.id, &grant).await?;
        transaction.commit().await?;
        Ok(Redeemed::Granted(browser, grant))
    }
}

pub(super) async fn expire_open(
    executor: impl sqlx::AnyExecutor<'_>,
    browser: &BrowserId,
) -> sqlx::Result<()> {
    sqlx::query("UPDATE pairings SET expires_at = $1 WHERE browser_id = $2 AND expires_at > $1")
        .bind(Timestamp::now().0)
        .bind(&browser.0)
        .execute(executor)
        .await
        .map(drop)
}
