//! The database: opening, migrating and sweeping it. All SQL lives in this folder and keeps to
//! what both SQLite and Postgres run.

/// Builds a query whose rows are read with `FromRow`, and binds the values after the `;`.
macro_rules! query_rows {
    ($sql:expr $(; $($value:expr),+)?) => { sqlx::query_as($sql)$($(.bind($value))+)? };
}

/// Builds a query of one column, and binds its values.
macro_rules! query_value {
    ($sql:expr $(; $($value:expr),+)?) => { sqlx::query_scalar($sql)$($(.bind($value))+)? };
}

/// Runs and awaits a statement, and returns the number of rows that it changed.
macro_rules! execute {
    ($executor:expr, $sql:expr $(; $($value:expr),+)?) => {
        sqlx::query($sql)$($(.bind($value))+)?.execute($executor).await.map(|done| done.rows_affected())
    };
}

mod browsers;
mod export;
mod grants;
pub mod guesses;
mod import;
pub mod items;
pub mod maps;
pub mod members;
pub mod packs;
pub mod pairings;
mod prelude;
mod revocations;
pub mod stats;
pub mod telemetry;
pub mod tenants;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};
use url::Url;

use crate::config::Config;
use crate::domain::Timestamp;
use crate::util::files::create_private_folder;

/// How long a wrong pairing code counts against the limits on guessing.
pub const GUESS_WINDOW: Duration = Duration::from_secs(5 * 60);
const FILE_NAME: &str = "fsb.db";
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// fly.io's managed Postgres asks for connections to be replaced within 600 s.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(500);
/// For this long after it expires, a code is still answered with "expired" or "already used".
const PAIRING_RETENTION: Duration = Duration::from_secs(60 * 60);
/// How long revocations are kept. A node cut off from the database for longer may miss one.
const REVOCATION_RETENTION: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    /// Where the data is, in words that hold no secret.
    pub location: String,
}

impl Store {
    /// Creates the database if need be, and migrates it.
    pub async fn open(config: &Config) -> anyhow::Result<Self> {
        let store = Self::connect(config, true).await?;
        let prepare = async {
            if !config.uses_postgres() {
                // The mode is a property of the file, so it holds for every connection.
                store.pool.execute("PRAGMA journal_mode = WAL").await?;
            }
            // On Postgres this holds an advisory lock, so nodes that start together take turns.
            anyhow::Ok(sqlx::migrate!().run(&store.pool).await?)
        };
        prepare.await.with_context(|| format!("cannot prepare the data in {}", store.location))?;
        Ok(store)
    }

    /// Connects to the database without migrating it.
    pub async fn connect(config: &Config, may_create: bool) -> anyhow::Result<Self> {
        let (url, location) = match (&config.database_url, &config.data_dir) {
            (Some(url), _) => (url.clone(), "the database that DATABASE_URL names".to_owned()),
            (None, Some(dir)) => {
                let location = format!("{} (FSB_DATA_DIR)", dir.display());
                ensure!(
                    may_create || dir.join(FILE_NAME).is_file(),
                    "there is no database in {location}"
                );
                // Private, as the database holds the signing key.
                let created = create_private_folder(dir).map_err(anyhow::Error::from);
                let url = created.and_then(|()| sqlite_url(&dir.join(FILE_NAME)));
                (url.with_context(|| format!("cannot use {location}"))?, location)
            }
            (None, None) => return Err(anyhow!("this user has no home folder: set FSB_DATA_DIR")),
        };
        let pool = open_pool(&url, config.database_connections).await;
        let pool = pool.with_context(|| format!("cannot open the data in {location}"))?;
        Ok(Self { pool, location })
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub async fn ping(&self) -> sqlx::Result<()> {
        self.pool.execute("SELECT 1").await.map(drop)
    }

    /// Writes a SQLite database, as it is at one moment, to a file that is empty or absent.
    pub async fn copy_to(&self, file: &str) -> sqlx::Result<()> {
        execute!(&self.pool, "VACUUM INTO $1"; file).map(drop)
    }

    /// Returns a stored setting, first storing `initial` if there is none yet.
    pub async fn get_or_insert_setting(&self, name: &str, initial: &str) -> sqlx::Result<String> {
        let sql = "INSERT INTO settings (name, value) VALUES ($1, $2)
            ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
        query_value!(sql; name, initial).fetch_one(&self.pool).await
    }

    /// Deletes rows that have expired.
    pub async fn sweep(&self, now: Timestamp) -> sqlx::Result<()> {
        for (statement, before) in [
            ("DELETE FROM tenants WHERE expires_at <= $1", now),
            ("DELETE FROM recording_parts WHERE expires_at <= $1", now),
            ("DELETE FROM grants WHERE expires_at <= $1", now),
            ("DELETE FROM pairings WHERE expires_at <= $1", now - PAIRING_RETENTION),
            ("DELETE FROM guesses WHERE created_at <= $1", now - GUESS_WINDOW),
            ("DELETE FROM revocations WHERE created_at <= $1", now - REVOCATION_RETENTION),
        ] {
            execute!(&self.pool, statement; before)?;
        }
        self.expire_items(now).await
    }
}

pub async fn open_pool(url: &str, connections: u32) -> sqlx::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let options = AnyPoolOptions::new().max_connections(connections);
    options.acquire_timeout(ACQUIRE_TIMEOUT).max_lifetime(CONNECTION_LIFETIME).connect(url).await
}

pub fn sqlite_url(file: &Path) -> anyhow::Result<String> {
    let file = Url::from_file_path(std::path::absolute(file)?)
        .map_err(|()| anyhow!("the path cannot be written as a URL"))?;
    let path = if cfg!(windows) { file.path().trim_start_matches('/') } else { file.path() };
    Ok(format!("sqlite:{path}?mode=rwc"))
}
