//! Everything that is stored about a tenant, as one JSON document that is never whole in memory.

use futures_util::{Stream, stream};
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{Column, Row};

use super::prelude::*;

/// Each section's name, how many rows to read at once, and its query. Key hashes are left out.
const SECTIONS: [(&str, usize, &str); 11] = [
    ("tenant", 1, "SELECT id, created_at FROM tenants WHERE id = $1"),
    ("browsers", 100, "SELECT id, name, created_at FROM browsers WHERE tenant_id = $1 ORDER BY id"),
    (
        "grants",
        500,
        "SELECT g.* FROM grants g JOIN browsers b ON b.id = g.browser_id WHERE b.tenant_id = $1 ORDER BY g.id",
    ),
    ("author", 1, "SELECT handle FROM authors WHERE tenant_id = $1"),
    (
        "maps",
        500,
        "SELECT id, domain, revision, updated_at, hidden_at FROM maps WHERE tenant_id = $1 ORDER BY id",
    ),
    (
        "mapRevisions",
        4,
        "SELECT r.* FROM map_revisions r JOIN maps m ON m.id = r.map_id WHERE m.tenant_id = $1 ORDER BY r.map_id, r.revision",
    ),
    (
        "packs",
        4,
        "SELECT id, origin, revision, updated_at, hidden_at, body FROM packs WHERE tenant_id = $1 ORDER BY id",
    ),
    (
        "mapChecks",
        500,
        "SELECT map_id, matching, created_at FROM map_checks WHERE tenant_id = $1 ORDER BY map_id",
    ),
    (
        "mapReports",
        500,
        "SELECT map_id, reason, created_at FROM map_reports WHERE tenant_id = $1 ORDER BY map_id",
    ),
    (
        "items",
        16,
        "SELECT kind, id, version, writer, expires_at, body FROM items WHERE tenant_id = $1 ORDER BY kind, id",
    ),
    (
        "recordingParts",
        4,
        "SELECT recording_id, part, data FROM recording_parts WHERE tenant_id = $1 ORDER BY recording_id, part",
    ),
];

fn row_to_json(row: &AnyRow) -> String {
    let field = |column: &<sqlx::Any as sqlx::Database>::Column| {
        let value = match row.try_get::<String, _>(column.ordinal()) {
            Ok(text) if column.name() == "body" => {
                serde_json::from_str(&text).unwrap_or(Value::String(text))
            }
            Ok(text) => Value::String(text),
            Err(_) => row.try_get::<i64, _>(column.ordinal()).ok().into(),
        };
        (column.name().to_owned(), value)
    };
    Value::Object(row.columns().iter().map(field).collect::<Map<_, _>>()).to_string()
}

impl Store {
    /// Streams a tenant's data. It reads page by page, so that a slow download holds no connection.
    pub fn export(&self, tenant: TenantId) -> impl Stream<Item = Result<String>> + use<> {
        let start = (self.pool.clone(), tenant, 0, 0);
        stream::try_unfold(start, |(pool, tenant, section, skip)| async move {
            let Some((name, take, query)) = SECTIONS.get(section) else { return Ok(None) };
            let page = AssertSqlSafe(format!("{query} LIMIT $2 OFFSET $3"));
            let rows = sqlx::query(page).bind(&tenant).bind(*take as i64).bind(skip as i64);
            let rows = rows.fetch_all(&pool).await?;
            let mut text = match (section, skip) {
                (0, 0) => format!("{{\"format\":\"fsb-export\",\"version\":1,\n\"{name}\":["),
                (_, 0) => format!(",\n\"{name}\":["),
                _ => String::new(),
            };
            for (index, row) in rows.iter().enumerate() {
                text += if skip + index == 0 { "\n" } else { ",\n" };
                text += &row_to_json(row);
            }
            if rows.len() == *take {
                return Ok(Some((text, (pool, tenant, section, skip + take))));
            }
            text += if section + 1 == SECTIONS.len() { "]}\n" } else { "]" };
            Ok(Some((text, (pool, tenant, section + 1, 0))))
        })
    }
}
