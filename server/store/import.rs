//! Copies rows in from another SQLite file: a stock FSB database, or one of our own. Rows that are
//! here already stay as they are, so an import can be run again.

use std::collections::HashSet;

use anyhow::{Context, bail};
use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyPool, Row};

use super::prelude::*;

/// Tables that are not imported: their rows last minutes, and mean nothing on another server.
const NOT_COPIED: [&str; 7] = [
    "_sqlx_migrations",
    "guesses",
    "revocations",
    "nodes",
    "live_installs",
    "telemetry_budgets",
    "oauth_requests",
];

pub struct ImportCount {
    pub what: String,
    pub added: u64,
    /// Already here, or unusable.
    pub skipped: u64,
}

impl ImportCount {
    fn of(what: &str) -> Self {
        Self { what: what.replace('_', " "), added: 0, skipped: 0 }
    }

    fn record(&mut self, is_added: bool) {
        *(if is_added { &mut self.added } else { &mut self.skipped }) += 1;
    }
}

/// Lists the names of a table's columns. A table that does not exist has none.
async fn columns(source: &AnyPool, table: &str) -> Result<Vec<String>> {
    query_value!("SELECT name FROM pragma_table_info($1)"; table).fetch_all(source).await
}

impl Store {
    /// Imports all of `source`, or none. It must be a copy, as this may migrate it.
    pub async fn import(&self, source: &AnyPool) -> anyhow::Result<Vec<ImportCount>> {
        // In the order of their creation, which is the order that foreign keys need.
        let sql = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid";
        let list_tables = || query_value!(sql).fetch_all(source);
        let tables: Vec<String> = list_tables().await.context("it is not a SQLite database")?;
        let has = |name: &str| tables.iter().any(|table| table == name);
        let mut target = self.writer().begin().await?;
        let counts = if has("hash_keys") {
            import_stock(source, &mut target).await?
        } else if has("_sqlx_migrations") && has("browsers") {
            sqlx::migrate!().run(source).await.context("it comes from a newer version of FSB")?;
            import_own(source, &mut target, &list_tables().await?).await?
        } else {
            bail!("it is a SQLite database, but neither stock FSB's nor this server's");
        };
        target.commit().await?;
        Ok(counts)
    }
}

async fn import_own(
    source: &AnyPool,
    target: &mut AnyConnection,
    tables: &[String],
) -> anyhow::Result<Vec<ImportCount>> {
    // Grants are signed with this key, so it must come along unless the target has signed its own.
    let sql =
        "DELETE FROM settings WHERE name = 'signing_key' AND NOT EXISTS (SELECT 1 FROM grants)";
    execute!(&mut *target, sql)?;
    // A grant of a browser that is here already may have been revoked here.
    let sql = "SELECT id FROM browsers";
    let known: Vec<String> = query_value!(sql).fetch_all(&mut *target).await?;
    let known = HashSet::from_iter(known);
    let mut counts = Vec::new();
    for table in tables.iter().filter(|table| !NOT_COPIED.contains(&table.as_str())) {
        let columns = columns(source, table).await?.join(", ");
        let is_plain =
            |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_, ".contains(c));
        if !is_plain(table) || !is_plain(&columns) || table.starts_with("sqlite_") {
            continue;
        }
        let sql = "SELECT type FROM pragma_table_info($1)";
        let kinds: Vec<String> = query_value!(sql; table).fetch_all(source).await?;
        let kinds: String =
            kinds.iter().map(|kind| if kind == "TEXT" { 't' } else { 'i' }).collect();
        let select = format!("SELECT {columns} FROM {table}");
        let copy = TableCopy { select, table, columns: &columns, kinds: &kinds };
        counts.push(copy.run(source, target, &known).await.with_context(|| format!("in {table}"))?);
    }
    let key = "SELECT value FROM settings WHERE name = 'signing_key'";
    let source_key: Option<String> = query_value!(key).fetch_optional(source).await?;
    if source_key.is_some() && source_key != query_value!(key).fetch_optional(target).await? {
        tracing::warn!("this database signs with another key, so imported devices must pair again");
    }
    Ok(counts)
}

async fn import_stock(
    source: &AnyPool,
    target: &mut AnyConnection,
) -> anyhow::Result<Vec<ImportCount>> {
    let mut counts = vec![import_stock_keys(source, target).await.context("in hash_keys")?];
    let number = |column: &str| format!("CAST(COALESCE({column}, 0) AS INTEGER)");
    let list = |column: &str| format!("CAST(COALESCE({column}, '[]') AS TEXT)");

    let present = columns(source, "telemetry_global_aggregates").await?;
    let or_null = |column| if present.iter().any(|one| one == column) { column } else { "NULL" };
    let totals = TableCopy {
        select: format!(
            "SELECT CAST(day_utc AS TEXT), {}, {}, {}, CASE WHEN {} >= 2 THEN {} END, {}, {}
             FROM telemetry_global_aggregates",
            number("unique_installs"),
            number("tokens_in_sum"),
            number("tokens_out_sum"),
            or_null("active_count_version"),
            number("agents_active_sum"),
            list("popular_mcp_json"),
            list(or_null("popular_region_json")),
        ),
        table: "daily_totals",
        columns: "day, installs, tokens_in, tokens_out, active_agents, mcp_clients, regions",
        kinds: "tiiiitt",
    };
    let installs = TableCopy {
        select: format!(
            "SELECT CAST(install_uuid AS TEXT), CAST(day_utc AS TEXT), {} FROM telemetry_rollups_daily",
            ["tokens_in", "tokens_out", "max_active_agents", "event_count"].map(number).join(", "),
        ),
        table: "daily_installs",
        columns: "install_id, day, tokens_in, tokens_out, most_agents, events",
        kinds: "ttiiii",
    };
    for (from, copy) in
        [("telemetry_global_aggregates", totals), ("telemetry_rollups_daily", installs)]
    {
        if !columns(source, from).await?.is_empty() {
            let count = copy.run(source, target, &HashSet::new()).await;
            counts.push(count.with_context(|| format!("in {from}"))?);
        }
    }
    Ok(counts)
}

async fn import_stock_keys(source: &AnyPool, target: &mut AnyConnection) -> Result<ImportCount> {
    let mut count = ImportCount::of("device keys");
    let sql = "SELECT CAST(hash_key AS TEXT), CAST(strftime('%s', created_at) AS INTEGER) * 1000 FROM hash_keys";
    let mut rows = query_rows!(sql).fetch(source);
    while let Some::<(Option<String>, Option<Timestamp>)>((key, created_at)) =
        rows.try_next().await?
    {
        let Some(key) = key.as_deref().and_then(Secret::parse).map(|key| key.digest()) else {
            count.record(false);
            continue;
        };
        // The same on every run, so that a key which was rotated since does not come back.
        let id = |kind| Digest::of(&format!("{kind} {}", key.as_str())).as_str()[..32].to_owned();
        let created_at = created_at.unwrap_or(Timestamp::now());
        let sql = "INSERT INTO tenants (id, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        execute!(&mut *target, sql; id("tenant"), created_at)?;
        let sql = "INSERT INTO browsers (id, tenant_id, name, key_hash, created_at)
            VALUES ($1, $2, 'Browser', $3, $4) ON CONFLICT DO NOTHING";
        let inserted =
            execute!(&mut *target, sql; id("browser"), id("tenant"), key.as_str(), created_at)?;
        count.record(inserted > 0);
    }
    Ok(count)
}

struct TableCopy<'a> {
    select: String,
    table: &'a str,
    columns: &'a str,
    /// A letter for each column: `t` for text, `i` for an integer.
    kinds: &'a str,
}

impl TableCopy<'_> {
    /// Copies the rows, leaving out those that belong to one of the `known` browsers.
    async fn run(
        &self,
        source: &AnyPool,
        target: &mut AnyConnection,
        known: &HashSet<String>,
    ) -> Result<ImportCount> {
        let Self { select, table, columns, kinds } = self;
        let slots: Vec<_> = (1..=kinds.len()).map(|n| format!("${n}")).collect();
        let insert = format!(
            "INSERT INTO {table} ({columns}) VALUES ({}) ON CONFLICT DO NOTHING",
            slots.join(", ")
        );
        let is_known =
            |row: &AnyRow| row.try_get("browser_id").is_ok_and(|id: String| known.contains(&id));
        let mut count = ImportCount::of(table);
        let mut rows = sqlx::query(AssertSqlSafe(select.as_str())).fetch(source);
        while let Some(row) = rows.try_next().await? {
            let mut query = sqlx::query(AssertSqlSafe(insert.as_str()));
            for (index, kind) in kinds.chars().enumerate() {
                query = match kind {
                    't' => query.bind(row.try_get::<Option<String>, _>(index)?),
                    _ => query.bind(row.try_get::<Option<i64>, _>(index)?),
                };
            }
            count.record(!is_known(&row) && query.execute(&mut *target).await?.rows_affected() > 0);
        }
        Ok(count)
    }
}
