//! Restores a backup of the SQLite database: `stage` puts it beside the database, where a running
//! server does not notice it, and the next start puts it in the database's place.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use super::pools::{open_pool, sqlite_url};

fn staged(database: &Path) -> PathBuf {
    database.with_added_extension("restore")
}

/// Copies a backup beside the database, and checks that it is whole and that this release opens it.
pub async fn stage(backup: &Path, database: &Path) -> anyhow::Result<()> {
    let folder = database.parent().unwrap_or(database);
    let mut copy = NamedTempFile::new_in(folder)?;
    let length = io::copy(&mut File::open(backup)?, &mut copy)?;
    let pool =
        open_pool(&sqlite_url(copy.path())?, 1).await.context("it is damaged or cut short")?;
    let check = async {
        let verdict: String = query_value!("PRAGMA quick_check(1)").fetch_one(&pool).await?;
        ensure!(verdict == "ok", "{verdict}");
        // SQLite fills a partial last page with zeros, and finds nothing wrong.
        let page: i64 = query_value!("PRAGMA page_size").fetch_one(&pool).await?;
        ensure!(length.is_multiple_of(page.unsigned_abs()), "its last page is incomplete");
        Ok(())
    };
    let checked = async {
        check.await.context("it is damaged or cut short")?;
        let sql = "SELECT 1 FROM _sqlx_migrations, settings LIMIT 1";
        execute!(&pool, sql).context("it is not a backup of this server: see `fsb import`")?;
        sqlx::migrate!().run(&pool).await.context("it comes from a newer version of FSB")
    };
    let checked = checked.await;
    pool.close().await;
    checked?;
    // An operator may run this as root, and the server as the folder's owner.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        let (folder, file) = (folder.metadata()?, copy.as_file().metadata()?);
        if file.uid() == 0 {
            chown(copy.path(), Some(folder.uid()), Some(folder.gid()))?;
        }
    }
    copy.as_file().sync_all()?;
    Ok(copy.persist(staged(database)).map(drop)?)
}

fn open_lock_file(database: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(database.with_added_extension("lock"))
}

/// Keeps other processes from replacing the database, until the returned file is dropped.
pub fn mark_in_use(database: &Path) -> io::Result<File> {
    database.metadata()?;
    let file = open_lock_file(database)?;
    file.lock_shared().map(|()| file)
}

/// Puts a staged backup in the database's place, if there is one and no server has the database open.
pub fn apply_staged(database: &Path) -> anyhow::Result<()> {
    if !staged(database).exists() {
        return Ok(());
    }
    let lock = open_lock_file(database)?;
    lock.try_lock().context("another server has the database open: stop it first")?;
    for suffix in ["-wal", "-shm"] {
        match fs::remove_file([database.as_os_str(), suffix.as_ref()].join("".as_ref())) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    tracing::warn!("the database is replaced by the backup that `fsb restore` staged");
    Ok(fs::rename(staged(database), database)?)
}
