//! The hub: maps with their revisions and search words, authors, checks and reports.

use serde::Serialize;
use utoipa::ToSchema;

use super::prelude::*;
use crate::util::IntBool;

const MAX_REVISIONS: i64 = 20;
/// How many of the latest checks count towards a map's score, since sites change.
const COUNTED_CHECKS: i64 = 10;
/// The share of matching selectors, in thousandths, below which a map is stale. An unchecked map
/// ranks as if it were at it.
const STALE_THRESHOLD: i64 = 500;
/// How many tenants' checks must be below the threshold, since a single one may be mistaken.
const STALE_CHECKS: i64 = 2;
/// The most maps for which a search starts from a word's index. Past it, rank order is faster.
const MAX_INDEX_HITS: i64 = 1500;

#[derive(Serialize, ToSchema, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct MapSummary {
    pub id: String,
    pub domain: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    #[sqlx(flatten, try_from = "AppColumns")]
    pub app: Option<MapApp>,
    pub category: String,
    pub description: String,
    /// Its author's handle. Null until the tenant has chosen one.
    #[schema(required)]
    pub author: Option<String>,
    pub revision: i64,
    pub page_count: i64,
    pub updated_at: Timestamp,
    pub checks: i64,
    /// The share of its selectors that matched in the latest checks.
    #[schema(required)]
    pub matching_percent: Option<i64>,
    /// Whether that share is under half, and at least two tenants have found it so.
    #[sqlx(try_from = "IntBool")]
    pub stale: bool,
    /// Whether the operator has hidden it. Only its author ever sees this as true.
    #[sqlx(try_from = "IntBool")]
    pub hidden: bool,
}

impl MapSummary {
    /// Whether its checks average under the threshold, even if they are too few to make it stale.
    pub fn matches_poorly(&self) -> bool {
        self.matching_percent.is_some_and(|percent| percent * 10 < STALE_THRESHOLD)
    }
}

#[derive(FromRow)]
pub struct AppColumns {
    app_name: Option<String>,
    app_mark: Option<String>,
}

impl From<AppColumns> for Option<MapApp> {
    fn from(AppColumns { app_name, app_mark }: AppColumns) -> Self {
        Some(MapApp { name: app_name?, mark: app_mark? })
    }
}

#[derive(Serialize, ToSchema, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct MapRevision {
    pub revision: i64,
    pub created_at: Timestamp,
}

#[derive(Default)]
pub struct MapFilter {
    pub words: Vec<String>,
    pub domain: Option<String>,
    pub category: Option<String>,
    pub id: Option<String>,
    pub mark: Option<String>,
    /// Only the maps of the author with this handle.
    pub author: Option<String>,
    /// A handle whose author's maps count as having the words.
    pub words_as_handle: Option<String>,
    /// Only this tenant's maps, hidden ones included.
    pub tenant: Option<TenantId>,
    /// A domain whose maps come before all others.
    pub preferred_domain: Option<String>,
}

/// A reported or hidden map, with the reason that one report gives.
#[derive(FromRow)]
pub struct ModeratedMap {
    pub id: String,
    pub domain: String,
    pub tenant_id: String,
    pub hidden_at: Option<Timestamp>,
    pub reason: Option<String>,
}

impl Store {
    /// Finds maps, best first.
    pub async fn maps(
        &self,
        filter: &MapFilter,
        skip: usize,
        take: usize,
    ) -> Result<Vec<MapSummary>> {
        let mut values: Vec<String> = Vec::new();
        let mut bind = |value: &str| {
            values.push(value.to_owned());
            format!("${}", values.len())
        };
        let mut terms = vec![match &filter.tenant {
            Some(tenant) => format!("m.tenant_id = {}", bind(tenant.0.as_str())),
            None => "m.hidden_at IS NULL".to_owned(),
        }];
        for (column, value) in [
            ("domain", &filter.domain),
            ("category", &filter.category),
            ("id", &filter.id),
            ("app_mark", &filter.mark),
        ] {
            terms.extend(value.as_ref().map(|value| format!("m.{column} = {}", bind(value))));
        }
        let author_of =
            |handle: String| format!("(SELECT tenant_id FROM authors WHERE handle = {handle})");
        terms.extend(
            filter
                .author
                .as_ref()
                .map(|handle| format!("m.tenant_id = {}", author_of(bind(handle)))),
        );
        let handle = filter.words_as_handle.as_ref().filter(|_| !filter.words.is_empty());
        let [union_author, or_author] = match handle.map(|handle| author_of(bind(handle))) {
            Some(tenant) => [
                format!("UNION ALL SELECT id FROM maps WHERE tenant_id = {tenant}"),
                format!("OR m.tenant_id = {tenant}"),
            ],
            None => Default::default(),
        };
        let mut ranges = Vec::new();
        for word in &filter.words {
            let (from, to) = (hex::encode(word), hex::encode(word) + "g");
            let sql = "SELECT COUNT(*) FROM (SELECT 1 FROM map_words WHERE word >= $1 AND word < $2 LIMIT $3) w";
            let count: i64 =
                query_value!(sql; &from, &to, MAX_INDEX_HITS).fetch_one(&self.pool).await?;
            ranges.push((count, format!("word >= {} AND word < {}", bind(&from), bind(&to))));
        }
        ranges.sort();
        let is_narrow = ranges.first().is_some_and(|(count, _)| *count < MAX_INDEX_HITS);
        for (index, (_, range)) in ranges.iter().enumerate() {
            terms.push(match is_narrow && index == 0 {
                true => format!("m.id IN (SELECT map_id FROM map_words WHERE {range} {union_author})"),
                false => {
                    format!("(EXISTS (SELECT 1 FROM map_words WHERE map_id = m.id AND {range}) {or_author})")
                }
            });
        }
        let first = filter.preferred_domain.as_ref().filter(|_| is_narrow);
        let first =
            first.map_or(String::new(), |domain| format!("m.domain = {} DESC,", bind(domain)));
        let sql = format!(
            "SELECT m.id, m.domain, m.app_name, m.app_mark, m.category, m.description, (SELECT handle FROM authors WHERE tenant_id = m.tenant_id) AS author,
                    m.revision, m.pages AS page_count, m.updated_at, m.checks, m.matching / 10 AS matching_percent,
                    CASE WHEN m.matching < {STALE_THRESHOLD} AND {STALE_CHECKS} <=
                        (SELECT COUNT(*) FROM map_checks c WHERE c.map_id = m.id AND c.matching < {STALE_THRESHOLD}) THEN 1 ELSE 0 END AS stale,
                    CASE WHEN m.hidden_at IS NULL THEN 0 ELSE 1 END AS hidden
             FROM maps m WHERE {} ORDER BY {first} m.score DESC, m.updated_at DESC, m.id LIMIT {take} OFFSET {skip}",
            terms.join(" AND ")
        );
        let query = query_rows!(AssertSqlSafe(sql));
        values.into_iter().fold(query, |query, value| query.bind(value)).fetch_all(&self.pool).await
    }

    /// Lists the categories of the best maps, in alphabetical order.
    pub async fn map_categories(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT category FROM (SELECT category FROM maps WHERE hidden_at IS NULL
            ORDER BY score DESC, updated_at DESC LIMIT 500) best WHERE category <> '' ORDER BY category LIMIT 100";
        query_value!(sql).fetch_all(&self.pool).await
    }

    /// The length of a revision's JSON, or 0 if it is not kept.
    pub async fn map_size(&self, id: &str, revision: i64) -> Result<usize> {
        let sql = "SELECT CAST(octet_length(body) AS BIGINT) FROM map_revisions WHERE map_id = $1 AND revision = $2";
        Ok(to_size(query_value!(sql; id, revision).fetch_optional(&self.pool).await?))
    }

    pub async fn map_json(&self, id: &str, revision: i64) -> Result<Option<String>> {
        let sql = "SELECT body FROM map_revisions WHERE map_id = $1 AND revision = $2";
        query_value!(sql; id, revision).fetch_optional(&self.pool).await
    }

    pub async fn map_revision(&self, id: &str, revision: i64) -> Result<Option<SiteMap>> {
        let json = self.map_json(id, revision).await?;
        json.map(|json| serde_json::from_str(&json).map_err(sqlx::Error::decode)).transpose()
    }

    /// Lists a map's revisions, newest first.
    pub async fn map_revisions(&self, id: &str) -> Result<Vec<MapRevision>> {
        let sql = "SELECT revision, created_at FROM map_revisions WHERE map_id = $1 ORDER BY revision DESC";
        query_rows!(sql; id).fetch_all(&self.pool).await
    }

    /// Stores a map's next revision. Its checks stay if that follows `same_selectors_as`.
    pub async fn publish_map(
        &self,
        tenant: &TenantId,
        map: &SiteMap,
        same_selectors_as: Option<i64>,
    ) -> ApiResult<()> {
        let words: Vec<_> = map.words().iter().map(hex::encode).collect();
        let index_size: usize = words.iter().map(|word| 3 * (word.len() + 24)).sum();
        let mut write = self.begin_for(tenant).await?;
        let (tx, now) = (&mut *write.tx, Timestamp::now());
        let body = serde_json::to_string(map).map_err(anyhow::Error::from)?;
        let sql = "INSERT INTO maps (id, tenant_id, domain, category, description, revision, pages, selectors, updated_at, index_size, app_name, app_mark)
            VALUES ($1, $2, $3, $4, $5, 1, $6, '', $7, $8, $9, $10)
            ON CONFLICT (tenant_id, domain) DO UPDATE
            SET category = $4, description = $5, revision = maps.revision + 1, pages = $6, updated_at = $7, index_size = $8,
                app_name = $9, app_mark = $10
            RETURNING id, revision";
        let (app_name, app_mark) = map.app.clone().map(|app| (app.name, app.mark)).unzip();
        let (id, revision): (String, i64) = query_rows!(sql; &random_id()[..16],
            tenant, &map.domain, &map.category, &map.description, map.pages.len() as i64, now, index_size as i64, app_name, app_mark)
        .fetch_one(&mut *tx)
        .await?;
        if same_selectors_as != Some(revision - 1) {
            execute!(&mut *tx, "DELETE FROM map_checks WHERE map_id = $1"; &id)?;
            rescore(tx, &id).await?;
        }
        let sql = "INSERT INTO map_revisions VALUES ($1, $2, $3, $4)";
        execute!(&mut *tx, sql; &id, revision, now, body)?;
        let sql = "DELETE FROM map_revisions WHERE map_id = $1 AND revision <= $2";
        execute!(&mut *tx, sql; &id, revision - MAX_REVISIONS)?;
        execute!(&mut *tx, "DELETE FROM map_words WHERE map_id = $1"; &id)?;
        let words: Vec<_> = words.iter().map(|word| format!("('{word}', $1)")).collect();
        if !words.is_empty() {
            let insert = AssertSqlSafe(format!("INSERT INTO map_words VALUES {}", words.join(",")));
            sqlx::query(insert).bind(&id).persistent(false).execute(&mut *tx).await?;
        }
        write.commit_growth().await
    }

    /// Deletes all of a map's revisions before `newest`.
    pub async fn erase_map_revisions(&self, id: &str, newest: i64) -> Result<()> {
        let sql = "DELETE FROM map_revisions WHERE map_id = $1 AND revision < $2";
        execute!(self.writer(), sql; id, newest).map(drop)
    }

    /// Deletes a tenant's map. A hidden one keeps an empty row, to stop it being published again.
    pub async fn withdraw_map(&self, tenant: &TenantId, domain: &str) -> Result<bool> {
        let mut tx = self.writer().begin().await?;
        let sql = "UPDATE maps SET description = '', category = '', pages = 0, index_size = 0, app_name = NULL, app_mark = NULL
            WHERE tenant_id = $1 AND domain = $2 RETURNING id";
        let found: Option<String> =
            query_value!(sql; tenant, domain).fetch_optional(&mut *tx).await?;
        let Some(id) = found else { return Ok(false) };
        execute!(&mut *tx, "DELETE FROM map_revisions WHERE map_id = $1"; &id)?;
        execute!(&mut *tx, "DELETE FROM map_words WHERE map_id = $1"; &id)?;
        execute!(&mut *tx, "DELETE FROM maps WHERE id = $1 AND hidden_at IS NULL"; &id)?;
        tx.commit().await.map(|()| true)
    }

    pub async fn author_handle(&self, tenant: &TenantId) -> Result<Option<String>> {
        let sql = "SELECT handle FROM authors WHERE tenant_id = $1";
        query_value!(sql; tenant).fetch_optional(&self.pool).await
    }

    /// Sets a tenant's handle. False if another tenant has it.
    pub async fn set_author_handle(&self, tenant: &TenantId, handle: &str) -> Result<bool> {
        let sql =
            "INSERT INTO authors VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET handle = $2";
        match execute!(self.writer(), sql; tenant, handle) {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// Records how well a map matched, in thousandths. False if `newest` is no longer its newest revision.
    pub async fn check_map(
        &self,
        id: &str,
        newest: i64,
        tenant: &TenantId,
        matching: i64,
    ) -> ApiResult<bool> {
        let mut write = self.begin_for(tenant).await?;
        let tx = &mut *write.tx;
        // Writing the row also makes checks of one map take turns.
        let sql = "UPDATE maps SET checks = checks WHERE id = $1 AND revision = $2";
        if execute!(&mut *tx, sql; id, newest)? == 0 {
            return Ok(false);
        }
        let sql = "INSERT INTO map_checks VALUES ($1, $2, $3, $4)
            ON CONFLICT (map_id, tenant_id) DO UPDATE SET matching = $3, created_at = $4";
        execute!(&mut *tx, sql; id, tenant, matching, Timestamp::now())?;
        rescore(tx, id).await?;
        write.commit_growth().await.map(|()| true)
    }

    pub async fn report_map(&self, id: &str, tenant: &TenantId, reason: &str) -> ApiResult<()> {
        let mut write = self.begin_for(tenant).await?;
        let sql = "INSERT INTO map_reports VALUES ($1, $2, $3, $4)
            ON CONFLICT (map_id, tenant_id) DO UPDATE SET reason = $3, created_at = $4";
        execute!(&mut *write.tx, sql; id, tenant, reason, Timestamp::now())?;
        write.commit_growth().await
    }

    /// Lists each report, and each hidden map that has none.
    pub async fn moderated_maps(&self) -> Result<Vec<ModeratedMap>> {
        let sql = "SELECT m.id, m.domain, m.tenant_id, m.hidden_at, r.reason
            FROM maps m LEFT JOIN map_reports r ON r.map_id = m.id
            WHERE m.hidden_at IS NOT NULL OR r.reason IS NOT NULL ORDER BY m.domain, m.id, r.created_at";
        query_rows!(sql).fetch_all(&self.pool).await
    }

    /// Hides a map, or shows it and dismisses its reports. False if there is no such map.
    pub async fn set_map_hidden(&self, id: &str, is_hidden: bool) -> Result<bool> {
        let at = is_hidden.then(Timestamp::now);
        let found =
            execute!(self.writer(), "UPDATE maps SET hidden_at = $2 WHERE id = $1"; id, at)?;
        if !is_hidden {
            execute!(self.writer(), "DELETE FROM map_reports WHERE map_id = $1"; id)?;
            execute!(self.writer(), "DELETE FROM maps WHERE id = $1 AND pages = 0"; id)?;
        }
        Ok(found > 0)
    }
}

/// Recomputes a map's score: the mean of its latest checks and one at the threshold, so that
/// several checks outrank a single one.
pub(super) async fn rescore(tx: &mut AnyConnection, id: &str) -> Result<()> {
    let sql = "SELECT matching FROM map_checks WHERE map_id = $1 ORDER BY created_at DESC LIMIT $2";
    let latest: Vec<i64> = query_value!(sql; id, COUNTED_CHECKS).fetch_all(&mut *tx).await?;
    let (sum, count) = (latest.iter().sum::<i64>(), latest.len() as i64);
    let sql = "UPDATE maps SET matching = $2, score = $3, checks = (SELECT COUNT(*) FROM map_checks WHERE map_id = $1) WHERE id = $1";
    execute!(tx, sql; id, sum.checked_div(count), (sum + STALE_THRESHOLD) / (count + 1)).map(drop)
}
