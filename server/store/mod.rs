//! The database: opening, migrating and sweeping it. All SQL lives in this folder and keeps to
//! what both SQLite and Postgres run.

/// A query that gives rows, with its values bound in turn.
macro_rules! rows {
    ($sql:expr $(, $value:expr)*) => { sqlx::query_as($sql)$(.bind($value))* };
}

/// The same, for rows of one column.
macro_rules! value {
    ($sql:expr $(, $value:expr)*) => { sqlx::query_scalar($sql)$(.bind($value))* };
}

/// Runs a statement, and gives the number of rows that it changed.
macro_rules! run {
    ($executor:expr, $sql:expr $(, $value:expr)*) => {
        sqlx::query($sql)$(.bind($value))*.execute($executor).await.map(|done| done.rows_affected())
    };
}

mod browsers;
mod export;
mod figures;
mod grants;
mod guesses;
mod import;
mod items;
mod maps;
mod members;
mod packs;
mod pairings;
mod revocations;
mod telemetry;
mod tenants;

use std::fs::DirBuilder;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};
use url::Url;

pub use self::figures::{DayTotals, Now};
pub use self::guesses::Tally;
pub use self::items::Quota;
pub use self::maps::{MapFilter, MapSummary};
pub use self::members::Joined;
pub use self::packs::PackSummary;
pub use self::pairings::{Miss, Purpose, Redeemed};
pub use self::telemetry::Batch;
pub use self::tenants::Sanction;
use crate::clock::Timestamp;
use crate::config::Config;

const FILE_NAME: &str = "fsb.db";
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// fly.io's managed Postgres asks for connections to be replaced within 600 s.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(500);
/// For this long after it expires, a code is still answered with "expired" or "already used".
const PAIRING_MEMORY: Duration = Duration::from_secs(60 * 60);
/// A node that was cut off from the database for longer than this may miss a revocation.
const REVOCATION_MEMORY: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Store {
    pool: AnyPool,
    location: String,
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

    /// Leaves the schema as it is.
    pub async fn connect(config: &Config, may_create: bool) -> anyhow::Result<Self> {
        let (url, location) = match (&config.database_url, &config.data_dir) {
            (Some(url), _) => (url.clone(), "the database that DATABASE_URL names".to_owned()),
            (None, Some(dir)) => {
                let location = format!("{} (FSB_DATA_DIR)", dir.display());
                ensure!(
                    may_create || dir.join(FILE_NAME).is_file(),
                    "there is no database in {location}"
                );
                let url = private_dir(dir).and_then(|()| sqlite_url(&dir.join(FILE_NAME)));
                (url.with_context(|| format!("cannot use {location}"))?, location)
            }
            (None, None) => return Err(anyhow!("this user has no home folder: set FSB_DATA_DIR")),
        };
        let pool = pool(&url, config.database_connections).await;
        Ok(Self {
            pool: pool.with_context(|| format!("cannot open the data in {location}"))?,
            location,
        })
    }

    /// Where the data is, in words that hold no secret.
    pub fn location(&self) -> &str {
        &self.location
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub async fn ping(&self) -> sqlx::Result<()> {
        self.pool.execute("SELECT 1").await.map(drop)
    }

    /// Writes a SQLite database, as it is at one moment, to a file that is empty or absent.
    pub async fn copy_to(&self, file: &str) -> sqlx::Result<()> {
        sqlx::query("VACUUM INTO $1").bind(file).execute(&self.pool).await.map(drop)
    }

    /// The stored setting, which becomes `initial` if there is none yet.
    pub async fn setting_or(&self, name: &str, initial: &str) -> sqlx::Result<String> {
        sqlx::query_scalar(
            "INSERT INTO settings (name, value) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value",
        )
        .bind(name)
        .bind(initial)
        .fetch_one(&self.pool)
        .await
    }

    pub async fn sweep(&self, now: Timestamp) -> sqlx::Result<()> {
        for (statement, before) in [
            ("DELETE FROM tenants WHERE expires_at <= $1", now),
            ("DELETE FROM recording_parts WHERE expires_at <= $1", now),
            ("DELETE FROM grants WHERE expires_at <= $1", now),
            ("DELETE FROM pairings WHERE expires_at <= $1", now - PAIRING_MEMORY),
            ("DELETE FROM guesses WHERE created_at <= $1", now - crate::pairing::GUESS_WINDOW),
            ("DELETE FROM revocations WHERE created_at <= $1", now - REVOCATION_MEMORY),
        ] {
            sqlx::query(statement).bind(before.0).execute(&self.pool).await?;
        }
        self.expire_items(now).await
    }
}

pub async fn pool(url: &str, connections: u32) -> sqlx::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let options = AnyPoolOptions::new().max_connections(connections);
    options.acquire_timeout(ACQUIRE_TIMEOUT).max_lifetime(CONNECTION_LIFETIME).connect(url).await
}

/// Creates `dir` for this user alone, as the database holds the signing key.
fn private_dir(dir: &Path) -> anyhow::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    Ok(builder.recursive(true).create(dir)?)
}

pub fn sqlite_url(file: &Path) -> anyhow::Result<String> {
    let file = Url::from_file_path(std::path::absolute(file)?)
        .map_err(|()| anyhow!("the path cannot be written as a URL"))?;
    let path = if cfg!(windows) { file.path().trim_start_matches('/') } else { file.path() };
    Ok(format!("sqlite:{path}?mode=rwc"))
}
