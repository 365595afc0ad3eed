//! Authorization requests, from the entry of a browser's code until the client has its tokens.

use crate::domain::oauth::{AUTHORIZATION_CODE_LIFETIME, Callback, RedirectUri};
use crate::store::browsers::expire_pairings;
use crate::store::pairings::{self, RedeemError};
use crate::store::{grants, prelude::*};

/// How many of a browser's earlier requests are kept, for clients that are still collecting tokens.
const MAX_EARLIER_REQUESTS: i64 = 10;

#[derive(PartialEq)]
pub enum RequestStatus {
    Pending,
    Denied,
    Allowed,
    /// Its authorization code has been used.
    Exchanged,
}

impl From<String> for RequestStatus {
    fn from(text: String) -> Self {
        match &*text {
            "pending" => Self::Pending,
            "allowed" => Self::Allowed,
            "exchanged" => Self::Exchanged,
            _ => Self::Denied,
        }
    }
}

#[derive(FromRow)]
pub struct OAuthRequest {
    /// The id of the grant that allowing it makes.
    pub id: GrantId,
    pub browser_id: BrowserId,
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    state: Option<String>,
    pub challenge: String,
    #[sqlx(try_from = "String")]
    pub status: RequestStatus,
    pub expires_at: Timestamp,
}

impl OAuthRequest {
    pub fn callback(&self) -> anyhow::Result<Callback> {
        let uri = RedirectUri::parse(&self.redirect_uri);
        let uri = uri.ok_or_else(|| anyhow::anyhow!("a stored redirect URI is not valid"))?;
        Ok(Callback { uri, state: self.state.clone() })
    }
}

macro_rules! select_requests {
    ($condition:literal) => {
        concat!(
            "SELECT r.id, r.browser_id, r.client_id, c.name AS client_name, r.redirect_uri, r.state,
                r.challenge, r.status, r.expires_at
            FROM oauth_requests r JOIN oauth_clients c ON c.id = r.client_id WHERE ",
            $condition
        )
    };
}

impl Store {
    /// Uses up a browser's code, and stores the request as the one that waits for that browser.
    pub async fn add_oauth_request(
        &self,
        [code, ticket]: [&Digest; 2],
        (client_id, callback, challenge): (&str, &Callback, &str),
        expires_at: Timestamp,
    ) -> Result<(), RedeemError> {
        let mut tx = self.writer().begin().await?;
        let (browser, _) = pairings::claim(&mut tx, code, PairingPurpose::OAuth).await?;
        deny_pending(&mut *tx, &browser.id, None).await?;
        let sql = "DELETE FROM oauth_requests WHERE browser_id = $1 AND id NOT IN
            (SELECT id FROM oauth_requests WHERE browser_id = $1 ORDER BY expires_at DESC LIMIT $2)";
        execute!(&mut *tx, sql; &browser.id, MAX_EARLIER_REQUESTS)?;
        let sql = "INSERT INTO oauth_requests
            (id, browser_id, client_id, redirect_uri, state, challenge, ticket_hash, status, expires_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7, 'pending', $8)";
        execute!(&mut *tx, sql; GrantId::random(), &browser.id, client_id, callback.uri.as_str(),
            callback.state.as_deref(), challenge, ticket, expires_at)?;
        Ok(tx.commit().await?)
    }

    /// The request that waits for a browser's answer.
    pub async fn pending_oauth_request(&self, browser: &BrowserId) -> Result<Option<OAuthRequest>> {
        let sql =
            select_requests!("r.browser_id = $1 AND r.status = 'pending' AND r.expires_at > $2");
        query_rows!(sql; browser, Timestamp::now()).fetch_optional(&self.pool).await
    }

    pub async fn oauth_request_by_ticket(&self, ticket: &Digest) -> Result<Option<OAuthRequest>> {
        let sql = select_requests!("r.ticket_hash = $1 AND r.expires_at > $2");
        query_rows!(sql; ticket, Timestamp::now()).fetch_optional(&self.pool).await
    }

    pub async fn oauth_request_by_code(&self, code: &Digest) -> Result<Option<OAuthRequest>> {
        let sql = select_requests!("r.code_hash = $1 AND r.code_expires_at > $2");
        query_rows!(sql; code, Timestamp::now()).fetch_optional(&self.pool).await
    }

    /// Allows the pending request that has the grant's id, and stores the grant. The request then
    /// lasts until `expires_at`. False if the browser has no such request.
    pub async fn allow_oauth_request(
        &self,
        browser: &BrowserId,
        grant: &Grant,
        expires_at: Timestamp,
    ) -> Result<bool> {
        let mut tx = self.writer().begin().await?;
        let sql = "UPDATE oauth_requests SET status = 'allowed', expires_at = $4
            WHERE browser_id = $1 AND id = $2 AND status = 'pending' AND expires_at > $3";
        if execute!(&mut *tx, sql; browser, &grant.id, Timestamp::now(), expires_at)? == 0 {
            return Ok(false);
        }
        grants::insert(&mut *tx, browser, grant).await?;
        tx.commit().await.map(|()| true)
    }

    /// False if the browser has no such pending request.
    pub async fn deny_oauth_request(&self, browser: &BrowserId, id: &GrantId) -> Result<bool> {
        deny_pending(self.writer(), browser, Some(id)).await.map(|count| count > 0)
    }

    /// Ends a browser's open code, and denies the request that waits for it.
    pub async fn cancel_oauth_consent(&self, browser: &BrowserId) -> Result<()> {
        expire_pairings(self.writer(), browser, Some(PairingPurpose::OAuth)).await?;
        deny_pending(self.writer(), browser, None).await.map(drop)
    }

    /// Replaces the authorization code of an allowed request. False if one has been exchanged.
    pub async fn set_authorization_code(&self, id: &GrantId, code: &Digest) -> Result<bool> {
        let sql = "UPDATE oauth_requests SET code_hash = $2, code_expires_at = $3
            WHERE id = $1 AND status = 'allowed'";
        let expires_at = Timestamp::now() + AUTHORIZATION_CODE_LIFETIME;
        execute!(self.writer(), sql; id, code, expires_at).map(|count| count > 0)
    }
}

async fn deny_pending(
    executor: impl AnyExecutor<'_>,
    browser: &BrowserId,
    only: Option<&GrantId>,
) -> Result<u64> {
    let sql = "UPDATE oauth_requests SET status = 'denied'
        WHERE browser_id = $1 AND id = COALESCE($2, id) AND status = 'pending'";
    execute!(executor, sql; browser, only)
}
