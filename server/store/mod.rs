//! The database: opening and migrating it. All SQL lives in this folder and keeps to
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
pub mod disk;
pub mod export;
mod grants;
pub mod guesses;
mod import;
pub mod items;
pub mod maps;
pub mod members;
pub mod oauth;
pub mod packs;
pub mod pairings;
mod pools;
mod prelude;
mod quota;
mod receipts;
pub mod restore;
mod revocations;
pub mod stats;
mod sweep;
pub mod telemetry;
pub mod tenants;
mod tombstones;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, Connection, Executor};

use self::disk::Disk;
pub use self::pools::{open_pool, sqlite_url};
use self::quota::Turns;
use crate::config::Config;
use crate::util::files::create_private_folder;

/// How long a wrong pairing code counts against the limits on guessing.
pub const GUESS_WINDOW: Duration = Duration::from_secs(5 * 60);
const FILE_NAME: &str = "fsb.db";

#[derive(Clone)]
pub struct Store {
    /// For reading. Writes go through [`Store::writer`].
    pool: AnyPool,
    writer: AnyPool,
    disk: Disk,
    turns: Arc<Turns>,
    /// A tenant's quota, unless limits are off.
    quota_bytes: Option<i64>,
    /// Where the data is, in words that hold no secret.
    pub location: String,
}

/// The SQLite file that the settings name, or `None` for Postgres.
pub fn sqlite_file(config: &Config) -> anyhow::Result<Option<PathBuf>> {
    let file = match &config.database_url {
        Some(_) if config.uses_postgres() => return Ok(None),
        Some(url) => {
            let options: SqliteConnectOptions = url.parse().context("cannot read DATABASE_URL")?;
            options.get_filename().to_owned()
        }
        None => {
            let folder = config.data_dir.as_ref();
            folder.context("this user has no home folder: set FSB_DATA_DIR")?.join(FILE_NAME)
        }
    };
    Ok(Some(std::path::absolute(file)?))
}

impl Store {
    /// Creates the database if need be, and migrates it.
    pub async fn open(config: &Config) -> anyhow::Result<Self> {
        let store = Self::connect(config, true).await?;
        let prepare = async {
            let mut connection = store.writer().acquire().await?.detach();
            let settings = match config.uses_postgres() {
                // Migrating holds an advisory lock, for which nodes that start together must wait.
                true => "SET lock_timeout = 0",
                // These are properties of the file, so they hold for every connection.
                false => "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL",
            };
            connection.execute(settings).await?;
            sqlx::migrate!().run(&mut connection).await?;
            anyhow::Ok(connection.close().await?)
        };
        prepare.await.with_context(|| format!("cannot prepare the data in {}", store.location))?;
        Ok(store)
    }

    /// Connects to the database without migrating it.
    pub async fn connect(config: &Config, may_create: bool) -> anyhow::Result<Self> {
        let disk = Disk { file: sqlite_file(config)?, max_bytes: config.limits.storage_bytes };
        let (url, location) = match (&config.database_url, &config.data_dir) {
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
            (url, _) => {
                (url.clone().unwrap_or_default(), "the database that DATABASE_URL names".to_owned())
            }
        };
        disk.make_room();
        let open = async |connections| {
            let pool = open_pool(&url, connections).await;
            pool.with_context(|| format!("cannot open the data in {location}"))
        };
        let connections = config.database_connections;
        let pool = open(connections).await?;
        // SQLite takes one write at a time, and a pool of one lets them in by order of arrival.
        let (writer, large_writes) = match disk.file {
            Some(_) => (open(1).await?, 1),
            None => (pool.clone(), (connections / 2).max(1) as usize),
        };
        let quota_bytes = config.limits.are_enforced.then_some(config.limits.sync_bytes);
        Ok(Self { pool, writer, disk, turns: Turns::new(large_writes), quota_bytes, location })
    }

    /// The pool for writes, after making sure that the disk has room for a small one.
    fn writer(&self) -> &AnyPool {
        self.disk.make_room();
        &self.writer
    }

    pub async fn close(&self) {
        self.pool.close().await;
        self.writer.close().await;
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
        query_value!(sql; name, initial).fetch_one(self.writer()).await
    }
}
