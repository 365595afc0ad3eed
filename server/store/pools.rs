//! Opens pools of connections, with the settings that keep one stuck client from stopping others.

use std::path::Path;
use std::time::Duration;

use anyhow::anyhow;
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};
use url::Url;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// fly.io's managed Postgres asks for connections to be replaced within 600 s.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(500);
/// A node that freezes inside a transaction loses it, and others give up on its locks sooner still.
const POSTGRES_SETTINGS: &str =
    "SET lock_timeout = '2s'; SET idle_in_transaction_session_timeout = '5s'";
/// The write-ahead log is cut back to 4 MiB after a large write.
const SQLITE_SETTINGS: &str = "PRAGMA journal_size_limit = 4194304";

pub async fn open_pool(url: &str, connections: u32) -> sqlx::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let options =
        AnyPoolOptions::new().max_connections(connections).after_connect(|connection, _| {
            let is_sqlite = connection.backend_name() == "SQLite";
            let settings = if is_sqlite { SQLITE_SETTINGS } else { POSTGRES_SETTINGS };
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        });
    options.acquire_timeout(ACQUIRE_TIMEOUT).max_lifetime(CONNECTION_LIFETIME).connect(url).await
}

pub fn sqlite_url(file: &Path) -> anyhow::Result<String> {
    let file = Url::from_file_path(std::path::absolute(file)?)
        .map_err(|()| anyhow!("the path cannot be written as a URL"))?;
    let path = if cfg!(windows) { file.path().trim_start_matches('/') } else { file.path() };
    Ok(format!("sqlite:{path}?mode=rwc"))
}
