//! A client's file on disk: finding it, and replacing it in one step.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, bail, ensure};

use super::edit;
use super::entry::ServerEntry;
use super::targets::{Base, ConfigLocation};
use crate::util::files::write_temp_beside;

const MAX_FILE_BYTES: u64 = 64 << 20;
const BOM: &str = "\u{feff}";

pub struct ClientFile {
    pub path: PathBuf,
    pub location: &'static ConfigLocation,
}

/// A file's text before and after an edit.
pub struct Change {
    old: Option<String>,
    new: String,
}

impl ClientFile {
    pub fn at(location: &'static ConfigLocation) -> anyhow::Result<Self> {
        let base = match location.base {
            Base::Home => dirs::home_dir(),
            Base::Config => dirs::config_dir(),
            Base::LocalConfig => dirs::config_local_dir(),
            Base::UnixConfig if cfg!(target_os = "macos") => {
                dirs::home_dir().map(|home| home.join(".config"))
            }
            Base::UnixConfig => dirs::config_dir(),
            Base::EnvDir(variable, default) => (env::var_os(variable))
                .filter(|folder| !folder.is_empty())
                .map(PathBuf::from)
                .or_else(|| Some(dirs::home_dir()?.join(default))),
        };
        let path = base.context("this user has no home folder")?.join(location.path);
        Ok(Self { path, location })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Works out what setting the entry, or removing it if `None`, would change. A BOM is kept.
    pub fn plan(&self, entry: Option<&ServerEntry>) -> anyhow::Result<Option<Change>> {
        let old = self.read()?;
        let whole = old.as_deref().unwrap_or_default();
        let (bom, text) = whole.strip_prefix(BOM).map_or(("", whole), |text| (BOM, text));
        let edit = if self.location.path.ends_with(".toml") { edit::toml } else { edit::json };
        let new = format!("{bom}{}", edit(text, self.location.key, entry)?);
        Ok((new != whole).then_some(Change { old, new }))
    }

    fn read(&self) -> anyhow::Result<Option<String>> {
        let found = match fs::metadata(&self.path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            Err(_) if self.path.is_symlink() => bail!("it is a link to a missing file"),
            Err(_) => return Ok(None),
            Ok(found) => found,
        };
        ensure!(found.is_file(), "it is not a file");
        ensure!(found.len() <= MAX_FILE_BYTES, "it is larger than {} MiB", MAX_FILE_BYTES >> 20);
        let text = String::from_utf8(fs::read(&self.path)?).ok().filter(|it| !it.contains('\0'));
        text.map(Some).context("it is not saved as UTF-8")
    }

    /// Writes a change, and the old text to `<name>.bak`. Links and permissions are kept.
    pub fn apply(&self, change: &Change) -> anyhow::Result<()> {
        let Some(old) = &change.old else {
            return replace(&self.path, &change.new, None);
        };
        let real = self.path.canonicalize()?;
        let permissions = fs::metadata(&real)?.permissions();
        ensure!(!permissions.readonly(), "it is read-only");
        replace(&self.path.with_added_extension("bak"), old, Some(permissions.clone()))?;
        replace(&real, &change.new, Some(permissions))
    }
}

fn replace(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> anyhow::Result<()> {
    let temp_file = write_temp_beside(path, text.as_bytes())?;
    if let Some(permissions) = permissions {
        temp_file.as_file().set_permissions(permissions)?;
    }
    temp_file.as_file().sync_all()?;
    temp_file.persist(path)?;
    Ok(())
}
