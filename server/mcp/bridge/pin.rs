//! The one extension that may attach: the first that did, remembered in a file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::NamedTempFile;

use crate::mcp::disk;

/// It is read at each connection, so a reset reaches a running hub.
#[derive(Clone)]
pub struct Pin(pub PathBuf);

impl Pin {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("bridge-pin"))
    }

    /// The pinned origin, such as `chrome-extension://<id>`.
    pub fn read(&self) -> io::Result<Option<String>> {
        match fs::read_to_string(&self.0) {
            Ok(text) => {
                let origin = text.trim_start_matches('\u{feff}').trim();
                Ok((!origin.is_empty()).then(|| origin.to_ascii_lowercase()))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn write(&self, origin: &str) -> io::Result<()> {
        self.draft(origin)?.persist(&self.0)?;
        Ok(())
    }

    /// Fails if the pin cannot be read, or if there is none and none could be written.
    pub fn check(&self) -> io::Result<()> {
        self.read()?.map_or_else(|| self.draft("").map(drop), |_| Ok(()))
    }

    pub fn clear(&self) -> io::Result<()> {
        if self.0.try_exists()? { fs::remove_file(&self.0) } else { Ok(()) }
    }

    fn draft(&self, origin: &str) -> io::Result<NamedTempFile> {
        disk::create_private_folder(self.0.parent().unwrap_or(&self.0))?;
        disk::draft(&self.0, format!("{origin}\n").as_bytes())
    }
}
