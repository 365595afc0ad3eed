//! A client's file on disk: finding it, and replacing it in one step.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, bail, ensure};

use super::edit;
use super::entry::Entry;
use super::targets::Base;
use super::targets::Place;
use crate::util::files::write_temp_beside;

const LARGEST_FILE: u64 = 64 << 20;
const BOM: &str = "\u{feff}";

pub struct ClientFile {
    pub path: PathBuf,
    pub place: &'static Place,
}

/// A file's text before and after an edit.
pub struct Change {
    old: Option<String>,
    new: String,
}

impl ClientFile {
    pub fn at(place: &'static Place) -> anyhow::Result<Self> {
        let base = match place.base {
            Base::Home => dirs::home_dir(),
            Base::App => dirs::config_dir(),
            Base::LocalApp => dirs::config_local_dir(),
            Base::Moved(variable, default) => (env::var_os(variable))
                .filter(|folder| !folder.is_empty())
                .map(PathBuf::from)
                .or_else(|| Some(dirs::home_dir()?.join(default))),
        };
        Ok(Self { path: base.context("this user has no home folder")?.join(place.path), place })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// What setting the entry, or removing it if `None`, would change.
    pub fn plan(&self, entry: Option<&Entry>) -> anyhow::Result<Option<Change>> {
        let old = self.read()?;
        let whole = old.as_deref().unwrap_or_default();
        let (bom, text) = whole.strip_prefix(BOM).map_or(("", whole), |text| (BOM, text));
        let edit = if self.place.path.ends_with(".toml") { edit::toml } else { edit::json };
        let new = format!("{bom}{}", edit(text, self.place.key, entry)?);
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
        ensure!(found.len() <= LARGEST_FILE, "it is larger than {} MiB", LARGEST_FILE >> 20);
        let text = String::from_utf8(fs::read(&self.path)?).ok().filter(|it| !it.contains('\0'));
        text.map(Some).context("it is not saved as UTF-8")
    }

    /// Keeps the old text as `<name>.bak`. A link stays a link, and the permissions stay.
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
    let draft = write_temp_beside(path, text.as_bytes())?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
