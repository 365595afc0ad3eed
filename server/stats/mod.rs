//! The public stats: caches them, and reports this node's share to the database.

mod geo;
pub mod summary;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::time::sleep;

use self::geo::Geo;
use self::summary::StatsSummary;
use crate::bundle::Files;
use crate::config::Config;
use crate::domain::{Timestamp, random_id};
use crate::error::{ApiError, ApiResult};
use crate::observe::metrics::{Activity, METRICS};
use crate::store::Store;
use crate::store::disk::SpaceLevel;

pub const CACHE_TIME: Duration = Duration::from_secs(1);
/// Stats are cached for at least this many times as long as they took to load.
const CACHE_TIME_FACTOR: u32 = 10;
const REPORT_INTERVAL: Duration = Duration::from_secs(2);

/// The stats as they were last loaded.
pub struct Snapshot {
    pub summary: StatsSummary,
    /// When they last changed.
    pub at: Timestamp,
}

pub struct Stats {
    pub geo: Geo,
    store: Store,
    anonymity_floor: i64,
    /// The last snapshot, with the time until which it is fresh.
    cache: Mutex<Option<(Instant, Arc<Snapshot>)>>,
    node: String,
    reported: Mutex<Activity>,
    /// The stored rows of telemetry as last counted, plus those that this node has added since.
    telemetry_rows: AtomicU64,
    max_telemetry_rows: u64,
}

impl Stats {
    pub fn new(config: &Config, files: &Files, store: Store) -> anyhow::Result<Self> {
        Ok(Self {
            geo: Geo::open(files, config.geo_database.as_deref())?,
            store,
            anonymity_floor: config.anonymity_floor,
            cache: Mutex::default(),
            node: random_id(),
            reported: Mutex::default(),
            telemetry_rows: AtomicU64::new(0),
            max_telemetry_rows: config.limits.telemetry_rows,
        })
    }

    /// Refuses telemetry once it has all the rows that it may, or the disk is low.
    pub async fn admit_telemetry(&self) -> ApiResult<()> {
        if self.telemetry_rows.load(Relaxed) < self.max_telemetry_rows
            && self.store.space_level().await? == SpaceLevel::Enough
        {
            return Ok(());
        }
        METRICS.telemetry_refusals.inc();
        Err(ApiError::StorageFull)
    }

    pub fn count_telemetry(&self, events: u64) {
        self.telemetry_rows.fetch_add(events, Relaxed);
    }

    pub async fn recount_telemetry(&self) -> sqlx::Result<()> {
        self.telemetry_rows.store(self.store.count_telemetry_rows().await?.unsigned_abs(), Relaxed);
        Ok(())
    }

    /// Returns the stats, from the cache if it is fresh. One caller at a time loads them.
    pub async fn snapshot(&self) -> ApiResult<Arc<Snapshot>> {
        let mut cache = self.cache.lock().await;
        let started = Instant::now();
        if let Some((_, fresh)) = cache.as_ref().filter(|(until, _)| *until > started) {
            return Ok(fresh.clone());
        }
        let summary = StatsSummary::load(&self.store, self.anonymity_floor).await?;
        let previous = cache.take().map(|(_, previous)| previous);
        let same = previous.filter(|previous| previous.summary == summary);
        let snapshot = same.unwrap_or_else(|| Arc::new(Snapshot { summary, at: Timestamp::now() }));
        let cache_time = CACHE_TIME.max(started.elapsed() * CACHE_TIME_FACTOR);
        *cache = Some((started + cache_time, snapshot.clone()));
        Ok(snapshot)
    }

    /// Stores this node's activity, where every node can read it. An idle node writes nothing.
    pub async fn report(&self) {
        let mut reported = self.reported.lock().await;
        let now = METRICS.activity();
        if now.browsers + now.viewers > 0 || now != *reported {
            let frames = now.frames - reported.frames;
            match self.store.report_node(&self.node, Activity { frames, ..now }).await {
                Ok(()) => *reported = now,
                Err(error) => tracing::debug!(%error, "cannot store the relay's figures"),
            }
        }
    }

    pub async fn keep_reporting(&self) {
        loop {
            sleep(REPORT_INTERVAL).await;
            self.report().await;
        }
    }
}
