//! Everything that is stored about a tenant, as one JSON document that is read a page at a time.
//! Pages follow keys, so a change meanwhile skips or repeats no other row.

use std::io::Write;

use serde_json::Value;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Arguments, Column, Row};

use super::prelude::*;

const MAX_PAGE_ROWS: usize = 200;
/// The size of a page. The row that passes it is the last.
const MAX_PAGE_BYTES: usize = 256 << 10;
/// What a row may hold beside its large column.
const ROW_BYTES: usize = 2 << 10;

struct Section {
    name: &'static str,
    /// The columns that order it.
    keys: &'static [&'static str],
    /// Its column that may be large, or any other.
    large: &'static str,
    /// `$1` is the tenant, and `START` its newest version when the export began.
    query: &'static str,
}

macro_rules! sections {
    ($($name:literal by [$($key:literal),+] $large:literal: $query:literal;)+) => {
        &[$(Section { name: $name, keys: &[$($key),+], large: $large, query: $query }),+]
    };
}

/// Key hashes are left out.
const SECTIONS: &[Section] = sections! {
    "tenant" by ["id"] "id": "SELECT id, created_at FROM tenants WHERE id = $1";
    "browsers" by ["id"] "id": "SELECT id, name, created_at FROM browsers WHERE tenant_id = $1";
    "grants" by ["id"] "id":
        "SELECT g.* FROM grants g JOIN browsers b ON b.id = g.browser_id WHERE b.tenant_id = $1";
    "oauthGrants" by ["grant_id"] "redirect_uris":
        "SELECT o.grant_id, o.client_id, c.name AS client_name, c.redirect_uris, o.rotated_at
        FROM browsers b JOIN grants g ON g.browser_id = b.id JOIN oauth_grants o ON o.grant_id = g.id
        JOIN oauth_clients c ON c.id = o.client_id WHERE b.tenant_id = $1";
    "author" by ["handle"] "handle": "SELECT handle FROM authors WHERE tenant_id = $1";
    "maps" by ["id"] "id":
        "SELECT id, domain, revision, updated_at, hidden_at FROM maps WHERE tenant_id = $1";
    "mapRevisions" by ["map_id", "revision"] "body":
        "SELECT r.* FROM map_revisions r JOIN maps m ON m.id = r.map_id WHERE m.tenant_id = $1";
    "packs" by ["id"] "body":
        "SELECT id, origin, revision, updated_at, hidden_at, body FROM packs WHERE tenant_id = $1";
    "mapChecks" by ["map_id"] "map_id":
        "SELECT map_id, matching, created_at FROM map_checks WHERE tenant_id = $1";
    "mapReports" by ["map_id"] "reason":
        "SELECT map_id, reason, created_at FROM map_reports WHERE tenant_id = $1";
    "items" by ["kind", "id"] "body":
        "SELECT kind, id, version, writer, expires_at, body FROM items WHERE tenant_id = $1";
    "recordingParts" by ["recording_id", "part"] "data":
        "SELECT recording_id, part, data FROM recording_parts WHERE tenant_id = $1";
    "recordingsDeletedMeanwhile" by ["id"] "id":
        "SELECT id FROM items WHERE tenant_id = $1 AND kind = 'recordings' AND body IS NULL AND version > START";
};

/// An export under way. It holds no connection between pages.
pub struct Export {
    store: Store,
    tenant: TenantId,
    start_version: i64,
    section: usize,
    /// The keys of the section's last row so far.
    after: Vec<Value>,
}

/// The rows that make an export's next page.
pub struct ExportPage {
    section: &'static Section,
    rows: usize,
    pub bytes: usize,
}

fn value_of(row: &AnyRow, column: &str) -> Value {
    let number = |_| row.try_get::<i64, _>(column).ok().into();
    row.try_get::<String, _>(column).map_or_else(number, Value::String)
}

fn write_row(out: &mut Vec<u8>, row: &AnyRow) -> std::io::Result<()> {
    for (index, column) in row.columns().iter().map(Column::name).enumerate() {
        write!(out, "{}\"{column}\":", if index == 0 { '{' } else { ',' })?;
        match value_of(row, column) {
            // Every body was checked to be JSON when it was stored.
            Value::String(json) if column == "body" => out.write_all(json.as_bytes())?,
            value => serde_json::to_writer(&mut *out, &value)?,
        }
    }
    out.write_all(b"}")
}

impl Store {
    pub async fn export(&self, tenant: TenantId) -> Result<Export> {
        let start_version = self.versions(&tenant).await?.head;
        Ok(Export { store: self.clone(), tenant, start_version, section: 0, after: Vec::new() })
    }
}

impl Export {
    async fn select(&self, section: &Section, columns: &str, limit: usize) -> Result<Vec<AnyRow>> {
        let mut values = AnyArguments::default();
        values.add(&self.tenant).map_err(sqlx::Error::Encode)?;
        for key in &self.after {
            let added = match key.as_str() {
                Some(text) => values.add(text),
                None => values.add(key.as_i64()),
            };
            added.map_err(sqlx::Error::Encode)?;
        }
        let keys = section.keys.join(", ");
        let condition = match self.after.len() {
            0 => String::new(),
            1 => format!("WHERE {keys} > $2"),
            _ => format!("WHERE ({keys}) > ($2, $3)"),
        };
        let query = section.query.replace("START", &self.start_version.to_string());
        let sql =
            format!("SELECT {columns} FROM ({query}) s {condition} ORDER BY {keys} LIMIT {limit}");
        sqlx::query_with(AssertSqlSafe(sql), values)
            .persistent(false)
            .fetch_all(&self.store.pool)
            .await
    }

    /// Measures the next page, so that its memory can be leased first. `None` after the last.
    pub async fn measure(&self) -> Result<Option<ExportPage>> {
        let Some(section) = SECTIONS.get(self.section) else { return Ok(None) };
        let length = format!("CAST(octet_length({}) AS BIGINT)", section.large);
        let sizes = self.select(section, &length, MAX_PAGE_ROWS).await?;
        let (mut rows, mut bytes) = (0, 0);
        while let Some(row) = sizes.get(rows).filter(|_| bytes < MAX_PAGE_BYTES) {
            (rows, bytes) = (rows + 1, bytes + to_size(row.try_get(0)?) + ROW_BYTES);
        }
        Ok(Some(ExportPage { section, rows, bytes }))
    }

    /// Reads a page as the document's next text. It fails if the tenant has been deleted meanwhile.
    pub async fn read(&mut self, page: ExportPage) -> Result<Vec<u8>> {
        let ExportPage { section, rows, bytes } = page;
        let rows = self.select(section, "*", rows).await?;
        let mut out = Vec::with_capacity(bytes);
        // The last section is a warning, which is left out unless it applies.
        let is_left_out =
            self.section + 1 == SECTIONS.len() && self.after.is_empty() && rows.is_empty();
        if self.after.is_empty() && !is_left_out {
            let start =
                if self.section == 0 { r#"{"format":"fsb-export","version":1"# } else { "" };
            write!(out, "{start},\n\"{}\":[", section.name)?;
        }
        for row in &rows {
            out.extend(if self.after.is_empty() { "\n" } else { ",\n" }.bytes());
            write_row(&mut out, row)?;
            self.after = section.keys.iter().map(|key| value_of(row, key)).collect();
        }
        // Only an empty page ends a section, as a row may have been added since it was measured.
        if rows.is_empty() {
            (self.section, self.after) = (self.section + 1, Vec::new());
            out.extend((!is_left_out).then_some(b']'));
        }
        if self.section == SECTIONS.len() {
            let sql = "SELECT 1 FROM browsers WHERE tenant_id = $1 LIMIT 1";
            sqlx::query(sql).bind(&self.tenant).fetch_one(&self.store.pool).await?;
            out.extend(b"}\n");
        }
        Ok(out)
    }
}
