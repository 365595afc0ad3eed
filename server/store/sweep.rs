//! Deletes what has expired, and what a deleted tenant has left.

use std::time::Duration;

use super::prelude::*;
use super::{GUESS_WINDOW, tenants};
use crate::domain::oauth::AUTHORIZATION_CODE_LIFETIME;

/// For this long after it expires, a code is still answered with "expired" or "already used".
const PAIRING_RETENTION: Duration = Duration::from_secs(60 * 60);
/// How long revocations are kept. A node cut off from Postgres for longer may miss one.
const REVOCATION_RETENTION: Duration = DAY.saturating_mul(7);
/// The same for SQLite, from which no node is ever cut off.
const LOCAL_REVOCATION_RETENTION: Duration = Duration::from_secs(10 * 60);
/// A tenant whose key was never used lasts this long, and only the newest `MAX_UNUSED` do.
const UNUSED_LIFETIME: Duration = DAY.saturating_mul(30);
const MAX_UNUSED: i64 = 100_000;
const MAX_TENANTS_PER_SWEEP: i64 = 10_000;

impl Store {
    pub async fn sweep(&self, now: Timestamp) -> ApiResult<()> {
        let is_local = self.disk.file.is_some();
        let revocations = if is_local { LOCAL_REVOCATION_RETENTION } else { REVOCATION_RETENTION };
        // A deleted tenant expires at 0, and may be too large for one statement.
        let sql = "SELECT id FROM tenants WHERE expires_at = 0";
        let deleted: Vec<TenantId> = query_value!(sql).fetch_all(&self.pool).await?;
        for tenant in deleted {
            tenants::delete_in_steps(self, &tenant).await?;
        }
        for (statement, before) in [
            ("DELETE FROM tenants WHERE expires_at > 0 AND expires_at <= $1", now),
            ("DELETE FROM recording_parts WHERE expires_at <= $1", now),
            ("DELETE FROM grants WHERE expires_at <= $1", now),
            // A grant whose client never collected its tokens can no longer be used.
            (
                "DELETE FROM grants WHERE id IN
                    (SELECT id FROM oauth_requests WHERE status = 'allowed' AND expires_at <= $1)",
                now - AUTHORIZATION_CODE_LIFETIME,
            ),
            (
                "DELETE FROM oauth_requests WHERE expires_at <= $1",
                now - AUTHORIZATION_CODE_LIFETIME,
            ),
            ("DELETE FROM pairings WHERE expires_at <= $1", now - PAIRING_RETENTION),
            ("DELETE FROM guesses WHERE created_at <= $1", now - GUESS_WINDOW),
            ("DELETE FROM revocations WHERE created_at <= $1", now - revocations),
        ] {
            execute!(self.writer(), statement; before)?;
        }
        self.delete_unused_tenants(now).await?;
        self.delete_idle_oauth_clients(now).await?;
        self.expire_items(now).await?;
        Ok(self.shrink().await?)
    }

    async fn delete_unused_tenants(&self, now: Timestamp) -> Result<()> {
        let sql = "SELECT unused_since FROM tenants WHERE unused_since IS NOT NULL
            ORDER BY unused_since DESC LIMIT 1 OFFSET $1";
        let surplus = query_value!(sql; MAX_UNUSED).fetch_optional(&self.pool).await?;
        let before = (now - UNUSED_LIFETIME).max(surplus.unwrap_or(Timestamp(0)));
        let sql = "DELETE FROM tenants WHERE unused_since IS NOT NULL
            AND id IN (SELECT id FROM tenants WHERE unused_since <= $1 LIMIT $2)";
        execute!(self.writer(), sql; before, MAX_TENANTS_PER_SWEEP).map(drop)
    }
}
