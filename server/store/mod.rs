//! The database: opening, migrating and sweeping it. All SQL lives in this folder and keeps to
//! what both SQLite and Postgres run.

mod browsers;
mod grants;
mod pairings;

use std::fs::DirBuilder;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};
use url::Url;

pub use self::pairings::Redeemed;
use crate::clock::Timestamp;
use crate::config::Config;

const CONNECTIONS: u32 = 4;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);
/// For this long after it expires, a code is still answered with "expired" or "already used".
const PAIRING_MEMORY: Duration = Duration::from_secs(60 * 60);

pub struct Store {
    pool: AnyPool,
    location: String,
}

impl Store {
    pub async fn open(config: &Config) -> anyhow::Result<Self> {
        let (url, location) = match (&config.database_url, &config.data_dir) {
            (Some(url), _) => (url.clone(), "the database that DATABASE_URL names".to_owned()),
            (None, Some(dir)) => {
                let location = format!("{} (FSB_DATA_DIR)", dir.display());
                (sqlite_url(dir).with_context(|| format!("cannot use {location}"))?, location)
            }
            (None, None) => return Err(anyhow!("this user has no home folder: set FSB_DATA_DIR")),
        };
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .connect(&url)
            .await
            .with_context(|| format!("cannot open the data in {location}"))?;
        let prepare = async {
            // The mode is a property of the file, so it holds for every connection.
            pool.execute("PRAGMA journal_mode = WAL").await?;
            anyhow::Ok(sqlx::migrate!().run(&pool).await?)
        };
        prepare.await.with_context(|| format!("cannot prepare the data in {location}"))?;
        Ok(Self { pool, location })
    }

    /// Where the data is, in words that hold no secret.
    pub fn location(&self) -> &str {
        &self.location
    }

    pub async fn close(&self) {
        self.pool.close().await;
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
            ("DELETE FROM grants WHERE expires_at <= $1", now),
            ("DELETE FROM pairings WHERE expires_at <= $1", now - PAIRING_MEMORY),
        ] {
            sqlx::query(statement).bind(before.0).execute(&self.pool).await?;
        }
        Ok(())
    }
}

/// Creates `dir` for this user alone, as the database holds the signing key.
fn sqlite_url(dir: &Path) -> anyhow::Result<String> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)?;
    let file = Url::from_file_path(std::path::absolute(dir)?.join("fsb.db"))
        .map_err(|()| anyhow!("the path cannot be written as a URL"))?;
    let path = if cfg!(windows) { file.path().trim_start_matches('/') } else { file.path() };
    Ok(format!("sqlite:{path}?mode=rwc"))
}
