//! This machine's files: screenshots that are private and expire, and the paths of uploads.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use crate::domain::{DAY, Timestamp};
use crate::util::files::{create_private_folder, write_temp_beside};

const SCREENSHOT_RETENTION: Duration = DAY.saturating_mul(7);
const SWEEP_INTERVAL: Duration = Duration::from_secs(6 * 60 * 60);
const PNG_SIGNATURE: [u8; 8] = *b"\x89PNG\r\n\x1a\n";
const NAME_PREFIX: &str = "fsb-screenshot-";

fn screenshot_folder() -> Option<PathBuf> {
    Some(dirs::home_dir()?.join(".fsb").join("screenshots"))
}

/// Whether the file is called `fsb-screenshot-<ms>-<uuid>.png`.
fn has_managed_name(path: &Path) -> bool {
    let parts = || {
        let name = path.file_name()?.to_str()?;
        name.strip_prefix(NAME_PREFIX)?.strip_suffix(".png")?.split_once('-')
    };
    parts().is_some_and(|(time, id)| time.parse::<u64>().is_ok() && Uuid::try_parse(id).is_ok())
}

pub async fn save_screenshot(base64: &str) -> anyhow::Result<PathBuf> {
    let png = BASE64_STANDARD.decode(base64)?;
    ensure!(png.starts_with(&PNG_SIGNATURE), "it is not a PNG");
    let folder = screenshot_folder().context("this user has no home folder")?;
    let path = folder.join(format!("{NAME_PREFIX}{}-{}.png", Timestamp::now().0, Uuid::new_v4()));
    spawn_blocking(move || {
        create_private_folder(&folder)?;
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        sweep();
        write_temp_beside(&path, &png)?.persist(&path)?;
        Ok(path)
    })
    .await?
}

pub async fn keep_sweeping() {
    while spawn_blocking(sweep).await.is_ok() {
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}

fn sweep() {
    let Some(Ok(entries)) = screenshot_folder().map(fs::read_dir) else { return };
    for entry in entries.flatten().filter(|entry| has_managed_name(&entry.path())) {
        let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        if age > Some(SCREENSHOT_RETENTION)
            && let Err(error) = fs::remove_file(entry.path())
        {
            tracing::debug!(%error, "cannot delete an old screenshot");
        }
    }
}

pub struct Upload {
    /// The path with every link followed, so that the extension's denylist sees the real file.
    pub resolved: String,
    pub is_managed_screenshot: bool,
}

/// Resolves the path of a file to upload. `None` unless it is absolute and exists.
pub async fn inspect_upload(path: &str) -> Option<Upload> {
    let path = Some(PathBuf::from(path.trim())).filter(|path| path.is_absolute())?;
    let inspect = move || {
        let real = path.canonicalize().ok()?;
        let text = real.to_string_lossy();
        // Windows gives the verbatim form, which Chrome does not take.
        let resolved = text.strip_prefix(r"\\?\").unwrap_or(&text).to_owned();
        Some(Upload { resolved, is_managed_screenshot: is_managed_screenshot(&real) })
    };
    spawn_blocking(inspect).await.ok()?
}

fn is_managed_screenshot(real: &Path) -> bool {
    let folder = screenshot_folder().and_then(|folder| folder.canonicalize().ok());
    let mut start = [0; PNG_SIGNATURE.len()];
    real.parent() == folder.as_deref()
        && has_managed_name(real)
        && real.is_file()
        && fs::File::open(real).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == PNG_SIGNATURE
}
