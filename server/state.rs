//! The state that handlers share. This is the one place that constructs and connects its parts.

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Context;
use governor::Quota;
use tokio_util::sync::CancellationToken;

use crate::auth::Auth;
use crate::auth::pairing::Pairings;
use crate::bundle::Files;
use crate::config::Config;
use crate::domain::{Secret, TenantId, Timestamp};
use crate::limits::{Address, RateLimiter, SocketLimiter};
use crate::memory::Budget;
use crate::relay::Relay;
use crate::stats::Stats;
use crate::store::{self, Store};

const PUBLISH_QUOTA: Quota = Quota::per_minute(NonZeroU32::new(60).unwrap());
/// For each address: OAuth registrations, and codes entered on the authorization page.
const OAUTH_QUOTA: Quota = Quota::per_minute(NonZeroU32::new(60).unwrap());
pub const TELEMETRY_PER_MINUTE: NonZeroU32 = NonZeroU32::new(30).unwrap();

pub type App = Arc<AppState>;

pub struct AppState {
    pub config: Config,
    pub store: Store,
    pub memory: Arc<Budget>,
    pub auth: Arc<Auth>,
    pub pairings: Pairings,
    pub relay: Arc<Relay>,
    pub files: Files,
    pub stats: Stats,
    /// Cancelled at shutdown, to end replies that would otherwise stream for ever.
    pub stopping: CancellationToken,
    pub request_rate: RateLimiter<Address>,
    pub registration_rate: RateLimiter<Address>,
    pub oauth_rate: RateLimiter<Address>,
    pub telemetry_rate: RateLimiter<Address>,
    pub publish_rate: RateLimiter<TenantId>,
    pub sockets: SocketLimiter,
    _database_lock: Option<std::fs::File>,
}

impl AppState {
    /// Opens and migrates the database, and starts the relay.
    pub async fn open(config: Config) -> anyhow::Result<App> {
        let file = store::sqlite_file(&config)?;
        if let Some(file) = &file {
            store::restore::apply_staged(file).context("cannot restore the staged backup")?;
        }
        let store = Store::open(&config).await?;
        // A database in memory, or a file system without locks, goes without.
        let _database_lock = file.and_then(|file| store::restore::mark_in_use(&file).ok());
        if let Err(error) = store.enable_shrinking().await {
            tracing::warn!(%error, "cannot rewrite the database, so its file will not shrink");
        }
        store.keep_spare_file();
        let signing_key = match &config.signing_key {
            Some(key) => key.clone(),
            None => (store.get_or_insert_setting("signing_key", Secret::random().expose()).await)
                .context("cannot store the signing key")?,
        };
        let limits = &config.limits;
        let memory = Budget::new(limits.memory_budget, limits.are_enforced);
        let per_minute = |count| RateLimiter::new(Quota::per_minute(count), limits);
        let auth = Arc::new(Auth::new(store.clone(), &signing_key)?);
        let files = Files::new(config.web_dir.clone());
        let stats = Stats::new(&config, &files, store.clone())?;
        // Reports can arrive before the first sweep has counted.
        stats.recount_telemetry().await.context("cannot count telemetry")?;
        Ok(Arc::new(Self {
            pairings: Pairings::new(store.clone(), &signing_key, limits),
            relay: Relay::start(&config, store.clone(), auth.clone(), memory.clone())
                .context("cannot start the relay's threads")?,
            stopping: CancellationToken::new(),
            request_rate: per_minute(limits.requests_per_minute),
            registration_rate: per_minute(limits.registrations_per_minute),
            oauth_rate: RateLimiter::new(OAUTH_QUOTA, limits),
            telemetry_rate: per_minute(TELEMETRY_PER_MINUTE),
            publish_rate: RateLimiter::new(PUBLISH_QUOTA, limits),
            sockets: SocketLimiter::default(),
            _database_lock,
            stats,
            store,
            memory,
            auth,
            files,
            config,
        }))
    }

    /// Frees what has expired. Nothing depends on it for correctness: every read checks expiry.
    pub async fn sweep(&self) {
        self.request_rate.sweep();
        self.registration_rate.sweep();
        self.oauth_rate.sweep();
        self.telemetry_rate.sweep();
        self.publish_rate.sweep();
        self.relay.traffic.sweep();
        self.store.keep_spare_file();
        if let Err(error) = self.stats.recount_telemetry().await {
            tracing::warn!(%error, "cannot count telemetry");
        }
        if let Err(error) = self.store.sweep(Timestamp::now()).await {
            tracing::warn!(%error, "cannot delete expired rows");
        }
    }
}
