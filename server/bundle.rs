//! The bundled site and extension: the copy in the binary, or the folder `FSB_WEB_DIR` names.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rust_embed::Embed;
use sha2::{Digest, Sha256};

#[derive(Embed)]
#[folder = "$OUT_DIR/dist"]
struct Embedded;

pub struct File {
    pub data: Cow<'static, [u8]>,
    pub digest: [u8; 32],
}

/// Reads bundled files: from `folder` if there is one, else from the binary.
pub struct Files {
    folder: Option<PathBuf>,
}

impl Files {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    /// A file such as `site/home.css`. A path that could leave the folder finds nothing.
    pub(crate) fn get(&self, path: &str) -> Option<File> {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let Some(folder) = &self.folder else {
            let file = Embedded::get(path)?;
            return Some(File { digest: file.metadata.sha256_hash(), data: file.data });
        };
        let data = fs::read(folder.join(path)).ok()?;
        Some(File { digest: Sha256::digest(&data).into(), data: data.into() })
    }

    pub(crate) fn bytes(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        self.get(path).map(|file| file.data)
    }

    /// The paths of all files under `prefix`, which ends in a slash.
    pub(crate) fn list(&self, prefix: &str) -> io::Result<Vec<String>> {
        let Some(folder) = &self.folder else {
            let paths = Embedded::iter().filter(|path| path.starts_with(prefix));
            return Ok(paths.map(String::from).collect());
        };
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder.join(prefix))? {
            let entry = entry?;
            let path = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                paths.extend(self.list(&format!("{path}/"))?);
            } else {
                paths.push(path);
            }
        }
        Ok(paths)
    }
}
