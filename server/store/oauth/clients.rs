//! Registered OAuth clients. Anyone may register one, so those that no owner uses are bounded.

use std::time::Duration;

use crate::domain::oauth::OAuthClient;
use crate::store::prelude::*;

/// A client with no grant and no request lasts this long, and only the newest `MAX_IDLE` do.
const IDLE_LIFETIME: Duration = DAY.saturating_mul(30);
const MAX_IDLE: i64 = 10_000;

macro_rules! where_idle {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " WHERE NOT EXISTS (SELECT 1 FROM oauth_grants g WHERE g.client_id = oauth_clients.id)
            AND NOT EXISTS (SELECT 1 FROM oauth_requests r WHERE r.client_id = oauth_clients.id) ",
            $after
        )
    };
}

impl Store {
    pub async fn add_oauth_client(&self, client: &OAuthClient) -> Result<()> {
        let now = Timestamp::now();
        let sql = "INSERT INTO oauth_clients (id, name, redirect_uris, secret_hash, used_at)
            VALUES ($1, $2, $3, $4, $5)";
        execute!(self.writer(), sql; &client.id, &client.name, &client.redirect_uris,
            client.secret_hash.as_ref().map(Digest::as_str), now)?;
        self.delete_idle_oauth_clients(now).await
    }

    pub async fn oauth_client(&self, id: &str) -> Result<Option<OAuthClient>> {
        if !is_id(id) {
            return Ok(None);
        }
        let sql = "SELECT id, name, redirect_uris, secret_hash FROM oauth_clients WHERE id = $1";
        query_rows!(sql; id).fetch_optional(&self.pool).await
    }

    pub(in crate::store) async fn delete_idle_oauth_clients(&self, now: Timestamp) -> Result<()> {
        let sql = where_idle!(
            "SELECT used_at FROM oauth_clients",
            "ORDER BY used_at DESC LIMIT 1 OFFSET $1"
        );
        let surplus = query_value!(sql; MAX_IDLE).fetch_optional(&self.pool).await?;
        let before = (now - IDLE_LIFETIME).max(surplus.unwrap_or(Timestamp(0)));
        let sql = where_idle!("DELETE FROM oauth_clients", "AND used_at <= $1");
        execute!(self.writer(), sql; before).map(drop)
    }
}

pub(super) async fn mark_used(tx: &mut AnyConnection, id: &str) -> Result<()> {
    let sql = "UPDATE oauth_clients SET used_at = $2 WHERE id = $1";
    execute!(tx, sql; id, Timestamp::now()).map(drop)
}
