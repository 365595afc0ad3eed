//! Pins the bridge to the first extension that attaches, by saving its origin in a file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::util::decode_text;
use crate::util::files::{create_private_folder, write_temp_beside};

/// The path of the pin's file. It is read at each connection, so a reset reaches a running broker.
#[derive(Clone)]
pub struct ExtensionPin(pub PathBuf);

impl ExtensionPin {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("bridge-pin"))
    }

    /// The pinned origin, such as `chrome-extension://<id>`.
    pub fn read(&self) -> io::Result<Option<String>> {
        match fs::read(&self.0) {
            Ok(bytes) => {
                let text = decode_text(&bytes).map_err(io::Error::other)?;
                let origin = text.trim();
                Ok((!origin.is_empty()).then(|| origin.to_ascii_lowercase()))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn write(&self, origin: &str) -> io::Result<()> {
        self.temp_file(origin)?.persist(&self.0)?;
        Ok(())
    }

    /// Fails if the pin cannot be read, or if there is none and none could be written.
    pub fn check(&self) -> io::Result<()> {
        self.read()?.map_or_else(|| self.temp_file("").map(drop), |_| Ok(()))
    }

    pub fn clear(&self) -> io::Result<()> {
        if self.0.try_exists()? { fs::remove_file(&self.0) } else { Ok(()) }
    }

    fn temp_file(&self, origin: &str) -> io::Result<NamedTempFile> {
        create_private_folder(self.0.parent().unwrap_or(&self.0))?;
        write_temp_beside(&self.0, format!("{origin}\n").as_bytes())
    }
}
