//! Closes this node's sockets for revocations made anywhere: on another node, or by `fsb admin`. It
//! polls the database; a message over Redis only makes the next poll come sooner.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::Relay;
use crate::domain::Timestamp;
use crate::observe::metrics::METRICS;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLL_TIMEOUT: Duration = Duration::from_secs(5);
/// How far before the last poll each one starts reading, for slow commits and clocks that differ.
const OVERLAP: Duration = Duration::from_secs(60);

pub struct RevocationWatcher {
    relay: Arc<Relay>,
    polled_at: Timestamp,
    seen: HashSet<String>,
    is_database_up: bool,
}

impl RevocationWatcher {
    /// Polls once before any socket is let in, so that an old suspension closes no new socket.
    pub async fn start(relay: Arc<Relay>) -> Self {
        let mut watcher =
            Self { relay, polled_at: Timestamp::now(), seen: HashSet::new(), is_database_up: true };
        watcher.poll().await;
        watcher
    }

    pub async fn run(mut self) {
        loop {
            match &self.relay.cluster {
                Some(cluster) => {
                    timeout(POLL_INTERVAL, cluster.revoked_elsewhere.notified()).await.unwrap_or(())
                }
                None => sleep(POLL_INTERVAL).await,
            }
            self.poll().await;
        }
    }

    async fn poll(&mut self) {
        let now = Timestamp::now();
        let found =
            timeout(POLL_TIMEOUT, self.relay.store.revocations_since(self.polled_at - OVERLAP));
        let found = found.await.unwrap_or(Err(sqlx::Error::PoolTimedOut));
        METRICS.database_up.set(found.is_ok().into());
        let was_up = std::mem::replace(&mut self.is_database_up, found.is_ok());
        match found {
            Ok(found) => {
                for revocation in found.iter().filter(|one| !self.seen.contains(&one.id)) {
                    self.relay.registry.apply_revocation(revocation);
                }
                (self.polled_at, self.seen) = (now, found.into_iter().map(|one| one.id).collect());
            }
            Err(error) if was_up => {
                tracing::warn!(%error, "the database is away; open sockets carry on")
            }
            Err(_) => {}
        }
    }
}
