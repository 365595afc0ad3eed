//! Which client holds a grant, and which of its refresh tokens are valid.

use std::time::Duration;

use super::{OAuthRequest, clients};
use crate::store::prelude::*;

/// For this long, a refresh that is repeated gives the same token, as a client may send several at once.
const REPEAT_WINDOW: Duration = Duration::from_secs(60);
const FIRST_SERIAL: i64 = 1;

impl Store {
    /// Uses up a request's authorization code, and returns the serial of the first refresh token.
    /// `None` if the code had been used, or the grant is gone.
    pub async fn exchange_authorization_code(&self, request: &OAuthRequest) -> Result<Option<i64>> {
        let mut tx = self.writer().begin().await?;
        let sql =
            "UPDATE oauth_requests SET status = 'exchanged' WHERE id = $1 AND status = 'allowed'";
        if execute!(&mut *tx, sql; &request.id)? == 0 {
            return Ok(None);
        }
        let sql = "INSERT INTO oauth_grants (grant_id, browser_id, client_id, serial, previous_serial, rotated_at)
            SELECT id, browser_id, $2, $3, 0, $4 FROM grants WHERE id = $1";
        let added = execute!(&mut *tx, sql; &request.id, &request.client_id, FIRST_SERIAL, Timestamp::now())?;
        clients::mark_used(&mut tx, &request.client_id).await?;
        tx.commit().await.map(|()| (added > 0).then_some(FIRST_SERIAL))
    }

    pub async fn is_oauth_grant_of(&self, grant: &GrantId, client_id: &str) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM oauth_grants WHERE grant_id = $1 AND client_id = $2";
        let count: i64 = query_value!(sql; grant, client_id).fetch_one(&self.pool).await?;
        Ok(count > 0)
    }

    /// Exchanges the refresh token with this serial, and returns its successor's. `None` if it has
    /// been superseded.
    ///
    /// A token stays valid until its successor is used, since the reply may have been lost. Using
    /// it again after `REPEAT_WINDOW` ends the earlier successor. A serial above the stored one was
    /// issued before a backup was restored.
    pub async fn rotate_refresh_token(&self, grant: &GrantId, serial: i64) -> Result<Option<i64>> {
        let (mut tx, now) = (self.writer().begin().await?, Timestamp::now());
        let sql = "UPDATE oauth_grants SET
                serial = CASE WHEN $2 >= serial THEN $2 + 1 WHEN rotated_at > $4 THEN serial ELSE serial + 1 END,
                rotated_at = CASE WHEN $2 < serial AND rotated_at > $4 THEN rotated_at ELSE $3 END,
                previous_serial = $2
            WHERE grant_id = $1 AND ($2 >= serial OR $2 = previous_serial) RETURNING serial, client_id";
        let rotated: Option<(i64, String)> =
            query_rows!(sql; grant, serial, now, now - REPEAT_WINDOW)
                .fetch_optional(&mut *tx)
                .await?;
        let Some((next, client_id)) = rotated else { return Ok(None) };
        clients::mark_used(&mut tx, &client_id).await?;
        tx.commit().await.map(|()| Some(next))
    }
}
