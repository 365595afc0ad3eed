//! The space that the database has left, the reserve that keeps small writes possible, and giving
//! freed space back.

use std::fs::{self, File};
use std::path::PathBuf;

use sqlx::Executor;

use super::prelude::*;

/// The reserve is this fraction of all space, and at most `MAX_RESERVE_BYTES`.
const RESERVE_FRACTION: i64 = 10;
const MAX_RESERVE_BYTES: i64 = 128 << 20;
/// The spare file takes this fraction of the disk, and at most `MAX_SPARE_BYTES`.
const SPARE_FRACTION: u64 = 20;
const MAX_SPARE_BYTES: u64 = 16 << 20;
/// The spare file is deleted when the disk has less than this free.
const NEARLY_FULL_BYTES: u64 = 1 << 20;
/// The largest database that is rewritten at start-up, so that it can shrink from then on.
const MAX_REWRITE_BYTES: i64 = 256 << 20;
const INCREMENTAL_VACUUM: i64 = 2;

/// Where the database is, and how large it may get.
#[derive(Clone)]
pub(super) struct Disk {
    /// `None` for Postgres, whose disk cannot be seen from here.
    pub file: Option<PathBuf>,
    pub max_bytes: Option<i64>,
}

#[derive(Clone, Copy)]
pub struct Space {
    pub free: i64,
    /// What only small writes may use.
    pub reserve: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum SpaceLevel {
    Enough,
    /// Only the reserve is left. Nothing large is stored.
    Low,
    /// Half of the reserve has gone too. No browser can register.
    Full,
}

impl Space {
    pub fn level(self) -> SpaceLevel {
        match self.free {
            free if free > self.reserve => SpaceLevel::Enough,
            free if free > self.reserve / 2 => SpaceLevel::Low,
            _ => SpaceLevel::Full,
        }
    }
}

impl Disk {
    /// A file of no content that holds space. It is deleted when something else has filled the disk.
    fn spare_file(&self) -> Option<(PathBuf, fs4::FsStats)> {
        let file = self.file.as_ref()?;
        Some((file.with_added_extension("spare"), fs4::statvfs(file.parent()?).ok()?))
    }

    /// Frees the spare file's space if the disk has next to none.
    pub fn make_room(&self) {
        if let Some((spare, disk)) = self.spare_file()
            && disk.available_space() < NEARLY_FULL_BYTES
            && fs::remove_file(spare).is_ok()
        {
            tracing::warn!("the disk is full, so its spare file is deleted: free some space");
        }
    }

    /// Makes the spare file if it is missing and the disk has room for it twice over.
    fn keep_spare(&self) -> std::io::Result<()> {
        let Some((spare, disk)) = self.spare_file() else { return Ok(()) };
        let size = (disk.total_space() / SPARE_FRACTION).min(MAX_SPARE_BYTES);
        if spare.exists() || disk.available_space() < 2 * size + NEARLY_FULL_BYTES {
            return Ok(());
        }
        fs4::FileExt::allocate(&File::create(spare)?, size)
    }

    /// The database's size, and how much of that is free pages.
    async fn size(&self, executor: impl AnyExecutor<'_>) -> Result<(i64, i64)> {
        let sql = match self.file {
            Some(_) => {
                "SELECT page_count * page_size, freelist_count * page_size
                 FROM pragma_page_count, pragma_page_size, pragma_freelist_count"
            }
            None => "SELECT pg_database_size(current_database()), CAST(0 AS BIGINT)",
        };
        query_rows!(sql).fetch_one(executor).await
    }

    /// Measures the space. `None` if nothing is known to limit it.
    pub async fn space(&self, executor: impl AnyExecutor<'_>) -> Result<Option<Space>> {
        let disk = self.spare_file().map(|(_, disk)| {
            [disk.available_space(), disk.total_space()].map(|n| n.try_into().unwrap_or(i64::MAX))
        });
        let totals = disk.map(|[_, total]| total).into_iter().chain(self.max_bytes);
        let Some(total) = totals.min() else { return Ok(None) };
        let reserve = (total / RESERVE_FRACTION).min(MAX_RESERVE_BYTES);
        let (size, reusable) = self.size(executor).await?;
        // Reusing a page takes room for the write-ahead log too.
        let on_disk = disk.map(|[free, _]| if free > reserve / 2 { free + reusable } else { free });
        let allowed = self.max_bytes.map(|max| max - size + reusable);
        Ok(on_disk.into_iter().chain(allowed).min().map(|free| Space { free, reserve }))
    }
}

impl Store {
    pub async fn space(&self) -> Result<Option<Space>> {
        self.disk.space(&self.pool).await
    }

    pub async fn space_level(&self) -> Result<SpaceLevel> {
        Ok(self.space().await?.map_or(SpaceLevel::Enough, Space::level))
    }

    /// Rewrites a SQLite file from an earlier release, if that is quick and there is room, so that
    /// it can shrink. One that is left as it is reuses its free pages.
    pub async fn enable_shrinking(&self) -> Result<()> {
        let Some((_, disk)) = self.disk.spare_file() else { return Ok(()) };
        let mode: i64 = query_value!("PRAGMA auto_vacuum").fetch_one(self.writer()).await?;
        let (size, reusable) = self.disk.size(&self.pool).await?;
        let used = size - reusable;
        let has_room = disk.available_space() > 3 * used.unsigned_abs();
        if mode != INCREMENTAL_VACUUM && used <= MAX_REWRITE_BYTES && has_room {
            let sql = "PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)";
            self.writer().execute(sql).await?;
        }
        Ok(())
    }

    /// Gives SQLite's free pages back to the disk, a few at a time so that other writes get turns.
    pub(super) async fn shrink(&self) -> Result<()> {
        let mut previous = i64::MAX;
        while self.disk.file.is_some() {
            let (_, reusable) = self.disk.size(&self.pool).await?;
            if reusable == 0 || reusable >= previous {
                break;
            }
            previous = reusable;
            self.writer().execute("PRAGMA incremental_vacuum(128)").await?;
        }
        if previous < i64::MAX {
            self.writer().execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }

    pub fn keep_spare_file(&self) {
        if let Err(error) = self.disk.keep_spare() {
            tracing::warn!(%error, "cannot make the disk's spare file");
        }
    }
}
