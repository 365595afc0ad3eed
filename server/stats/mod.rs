//! Public stats: keeping the figures fresh, serving them, and pushing them as they change.

mod geo;
pub mod summary;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::time::sleep;

use self::geo::Geo;
use self::summary::Figures;
use crate::bundle::Files;
use crate::config::Config;
use crate::domain::{Timestamp, random_id};
use crate::error::ApiResult;
use crate::observe::metrics::METRICS;
use crate::store::Store;

pub const FRESH_FOR: Duration = Duration::from_secs(1);
/// Figures that are slow to gather are kept longer, so they take this share of the time at most.
const REST_FACTOR: u32 = 10;
const REPORT_EVERY: Duration = Duration::from_secs(2);

pub struct Snapshot {
    pub figures: Figures,
    /// When they last changed.
    pub at: Timestamp,
}

pub struct Stats {
    pub geo: Geo,
    store: Store,
    anonymity_floor: i64,
    latest: Mutex<Option<(Instant, Arc<Snapshot>)>>,
    node: String,
    /// This node's browsers, viewers and frames, as last written.
    reported: Mutex<[i64; 3]>,
}

impl Stats {
    pub fn new(config: &Config, files: &Files, store: Store) -> anyhow::Result<Self> {
        Ok(Self {
            geo: Geo::open(files, config.geo_database.as_deref())?,
            store,
            anonymity_floor: config.anonymity_floor,
            latest: Mutex::default(),
            node: random_id(),
            reported: Mutex::default(),
        })
    }

    /// However many ask, one at a time goes to the database.
    pub async fn snapshot(&self) -> ApiResult<Arc<Snapshot>> {
        let mut latest = self.latest.lock().await;
        let started = Instant::now();
        if let Some((_, fresh)) = latest.as_ref().filter(|(until, _)| *until > started) {
            return Ok(fresh.clone());
        }
        let figures = Figures::gather(&self.store, self.anonymity_floor).await?;
        let same =
            latest.take().map(|(_, former)| former).filter(|former| former.figures == figures);
        let snapshot = same.unwrap_or_else(|| Arc::new(Snapshot { figures, at: Timestamp::now() }));
        *latest =
            Some((started + FRESH_FOR.max(started.elapsed() * REST_FACTOR), snapshot.clone()));
        Ok(snapshot)
    }

    /// Writes this node's sockets and frames where every node can read them. An idle node writes nothing.
    pub async fn report(&self) {
        let mut reported = self.reported.lock().await;
        let now @ [browsers, viewers, frames] = METRICS.activity();
        if browsers + viewers > 0 || now != *reported {
            match self.store.report_node(&self.node, browsers, viewers, frames - reported[2]).await
            {
                Ok(()) => *reported = now,
                Err(error) => tracing::debug!(%error, "cannot store the relay's figures"),
            }
        }
    }

    pub async fn keep_reporting(&self) {
        loop {
            sleep(REPORT_EVERY).await;
            self.report().await;
        }
    }
}
