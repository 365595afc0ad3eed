//! The operator's commands: backing up, restoring, importing, and managing tenants. Each works on the database
//! directly, whether or not a server is running.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Subcommand;

use crate::config::Config;
use crate::store::tenants::TenantAction;
use crate::store::{self, Store};
use crate::util::files::create_private_folder;

#[derive(Subcommand)]
pub enum Admin {
    /// List tenants, a line for each browser, with tabs between the columns
    List,
    /// Close a tenant's sockets and refuse its keys and grants, keeping its data
    Suspend {
        /// A tenant's id, or its browser's
        id: String,
    },
    /// Undo a suspension
    Resume {
        /// A tenant's id, or its browser's
        id: String,
    },
    /// Delete a tenant with all that it has, for good
    Delete {
        /// A tenant's id, or its browser's
        id: String,
        /// Confirm that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// List the hub's reported and hidden maps, with a line for each report
    Maps,
    /// Take a map or a pack off the hub, keeping it
    Hide {
        /// Its id
        id: String,
    },
    /// Show a map or a pack again, and dismiss its reports
    Unhide {
        /// Its id
        id: String,
    },
}

/// Runs one `fsb admin` command, and writes its result to `out`.
pub async fn admin(config: &Config, command: Admin, out: &mut impl Write) -> anyhow::Result<()> {
    // A mistyped folder must not become a new, empty database.
    Store::connect(config, false).await?.close().await;
    let store = Store::open(config).await?;
    let (id, action, done) = match command {
        Admin::List => return list_tenants(&store, out).await,
        Admin::Maps => return list_maps(&store, out).await,
        Admin::Hide { id } => return set_hidden(&store, &id, true, out).await,
        Admin::Unhide { id } => return set_hidden(&store, &id, false, out).await,
        Admin::Suspend { id } => (id, TenantAction::Suspend, "Suspended"),
        Admin::Resume { id } => (id, TenantAction::Resume, "Resumed"),
        Admin::Delete { id, yes } => {
            ensure!(yes, "deleting a tenant cannot be undone: add --yes, or suspend it instead");
            (id, TenantAction::Delete, "Deleted")
        }
    };
    let id = id.trim().to_ascii_lowercase();
    let found = store.apply_tenant_action(&id, action).await?;
    found.context("no tenant or browser has that id: see `fsb admin list`")?;
    store.close().await;
    Ok(writeln!(out, "{done} {id}")?)
}

async fn list_tenants(store: &Store, out: &mut impl Write) -> anyhow::Result<()> {
    writeln!(out, "tenant\tbrowser\tcreated\tstatus\tgrants\tname")?;
    let mut after = String::new();
    loop {
        let page = store.tenants_after(&after).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after.clone_from(&last.id.0);
        for tenant in page {
            let status = match (tenant.suspended_at.is_some(), tenant.expires_at.is_some()) {
                (true, _) => "suspended",
                (false, true) => "demo",
                (false, false) => "active",
            };
            let (id, browser, name) = (tenant.id.0, tenant.browser.0, escape_cell(&tenant.name));
            let (created, grants) = (tenant.created_at.to_sql_time(), tenant.grants);
            writeln!(out, "{id}\t{browser}\t{created}\t{status}\t{grants}\t{name}")?;
        }
    }
}

/// Prefixes text that starts like a formula, which a spreadsheet would otherwise run.
fn escape_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '"']) { "'" } else { "" };
    format!("{guard}{text}")
}

async fn list_maps(store: &Store, out: &mut impl Write) -> anyhow::Result<()> {
    writeln!(out, "map\tdomain\ttenant\tstatus\treport")?;
    for map in store.moderated_maps().await? {
        let status = if map.hidden_at.is_some() { "hidden" } else { "shown" };
        let (domain, reason) =
            (escape_cell(&map.domain), escape_cell(&map.reason.unwrap_or_default()));
        writeln!(out, "{}\t{domain}\t{}\t{status}\t{reason}", map.id, map.tenant_id)?;
    }
    Ok(())
}

async fn set_hidden(
    store: &Store,
    id: &str,
    is_hidden: bool,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let id = id.trim().to_ascii_lowercase();
    ensure!(
        store.set_map_hidden(&id, is_hidden).await?
            || store.set_pack_hidden(&id, is_hidden).await?,
        "no map or pack has that id: a map's page on the hub shows its id"
    );
    store.close().await;
    Ok(writeln!(out, "{} {id}", if is_hidden { "Hid" } else { "Showing" })?)
}

/// Copies the SQLite database to `file`, which must not exist.
pub async fn backup(config: &Config, file: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    ensure!(!config.uses_postgres(), "DATABASE_URL names Postgres: back that up with pg_dump");
    ensure!(!file.exists(), "{} exists already, and is never overwritten", file.display());
    let store = Store::connect(config, false).await?;
    let write = async {
        // It is readable by this user alone, and gets its name only once it is whole.
        let folder = std::path::absolute(file)?.parent().map(PathBuf::from).unwrap_or_default();
        let partial = tempfile::NamedTempFile::new_in(folder)?;
        store.copy_to(partial.path().to_str().context("the path is not valid UTF-8")?).await?;
        partial.as_file().sync_all()?;
        anyhow::Ok(partial.persist_noclobber(file)?)
    };
    write.await.with_context(|| format!("cannot write {}", file.display()))?;
    store.close().await;
    Ok(writeln!(out, "Backed up {} to {}", store.location, file.display())?)
}

/// Checks a backup, and has it replace the SQLite database when the server next starts.
pub async fn restore(config: &Config, file: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let database = store::sqlite_file(config)?;
    let database = database.context("DATABASE_URL names Postgres: restore that with pg_restore")?;
    let stage = async {
        create_private_folder(database.parent().unwrap_or(&database))?;
        store::restore::stage(file, &database).await
    };
    stage.await.with_context(|| format!("cannot restore {}", file.display()))?;
    Ok(writeln!(
        out,
        "The backup is whole. It replaces {} when the server next starts.",
        database.display()
    )?)
}

/// Adds the rows of another SQLite file to the database. The file is not changed.
pub async fn import(config: &Config, file: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let work = async {
        // Even reading a database in WAL mode writes beside it, so a copy is read.
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join("source");
        copy_content(file, &copy)?;
        let wal_path = |path: &Path| {
            PathBuf::from_iter([[path.as_os_str(), "-wal".as_ref()].join("".as_ref())])
        };
        match copy_content(&wal_path(&fs::canonicalize(file)?), &wal_path(&copy)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        let url = store::sqlite_url(&copy)?;
        let source = store::open_pool(&url, 2).await.context("it is not a SQLite database")?;
        let store = Store::open(config).await?;
        let counts = store.import(&source).await;
        tokio::join!(source.close(), store.close());
        counts
    };
    for count in work.await.with_context(|| format!("cannot import {}", file.display()))? {
        writeln!(out, "{}: {} added, {} skipped", count.what, count.added, count.skipped)?;
    }
    Ok(())
}

/// Copies a file's bytes but, unlike `fs::copy`, not its read-only permissions.
fn copy_content(from: &Path, to: &Path) -> std::io::Result<u64> {
    std::io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)
}
