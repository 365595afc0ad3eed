//! The hub: maps with their revisions and search words, authors, checks and reports.

use serde::Serialize;
use sqlx::{AnyConnection, AssertSqlSafe, FromRow};
use utoipa::ToSchema;

use super::Store;
use crate::domain::{Digest, SiteMap, TenantId, Timestamp, random_id};
use crate::util::IntBool;

const KEPT_REVISIONS: i64 = 20;
/// A site changes, so only the latest checks say how a map does now.
const COUNTED_CHECKS: i64 = 10;
/// In thousandths. A map is stale below this, and an unchecked one ranks as if it were at it.
const PAR: i64 = 500;
/// A word in more maps than this is not looked up: walking the maps in rank order meets it sooner.
const COMMON: i64 = 1500;

#[derive(Serialize, ToSchema, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct MapSummary {
    pub id: String,
    pub domain: String,
    pub category: String,
    pub description: String,
    /// Absent until its tenant has chosen a handle.
    #[schema(required)]
    pub author: Option<String>,
    pub revision: i64,
    pub page_count: i64,
    pub updated_at: Timestamp,
    pub checks: i64,
    /// Of its selectors, in the latest checks.
    #[schema(required)]
    pub matching_percent: Option<i64>,
    #[sqlx(try_from = "IntBool")]
    pub stale: bool,
    /// Only its author ever sees this as true.
    #[sqlx(try_from = "IntBool")]
    pub hidden: bool,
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
    /// With this, hidden maps count too.
    pub tenant: Option<TenantId>,
    /// A domain whose maps come before all others.
    pub first: Option<String>,
}

/// A reported or hidden map, with the reason that one report gives.
#[derive(FromRow)]
pub struct Moderated {
    pub id: String,
    pub domain: String,
    pub tenant_id: String,
    pub hidden_at: Option<Timestamp>,
    pub reason: Option<String>,
}

impl Store {
    /// In the order of their rank.
    pub async fn maps(
        &self,
        filter: &MapFilter,
        skip: usize,
        take: usize,
    ) -> sqlx::Result<Vec<MapSummary>> {
        let mut values: Vec<String> = Vec::new();
        let mut slot = |value: &str| {
            values.push(value.to_owned());
            format!("${}", values.len())
        };
        let mut terms = vec![match &filter.tenant {
            Some(tenant) => format!("m.tenant_id = {}", slot(tenant.0.as_str())),
            None => "m.hidden_at IS NULL".to_owned(),
        }];
        for (column, value) in
            [("domain", &filter.domain), ("category", &filter.category), ("id", &filter.id)]
        {
            terms.extend(value.as_ref().map(|value| format!("m.{column} = {}", slot(value))));
        }
        let mut ranges = Vec::new();
        for word in &filter.words {
            let (from, to) = (hex::encode(word), hex::encode(word) + "g");
            let count: i64 = query_value!(
                "SELECT COUNT(*) FROM (SELECT 1 FROM map_words WHERE word >= $1 AND word < $2 LIMIT $3) w",
                &from, &to, COMMON
            )
            .fetch_one(&self.pool)
            .await?;
            ranges.push((count, format!("word >= {} AND word < {}", slot(&from), slot(&to))));
        }
        ranges.sort();
        let is_narrow = ranges.first().is_some_and(|(count, _)| *count < COMMON);
        terms.extend(ranges.iter().enumerate().map(|(index, (_, range))| {
            match is_narrow && index == 0 {
                true => format!("m.id IN (SELECT map_id FROM map_words WHERE {range})"),
                false => {
                    format!("EXISTS (SELECT 1 FROM map_words WHERE map_id = m.id AND {range})")
                }
            }
        }));
        let first = filter.first.as_ref().filter(|_| is_narrow);
        let first =
            first.map_or(String::new(), |domain| format!("m.domain = {} DESC,", slot(domain)));
        let sql = format!(
            "SELECT m.id, m.domain, m.category, m.description, (SELECT handle FROM authors WHERE tenant_id = m.tenant_id) AS author,
                    m.revision, m.pages AS page_count, m.updated_at, m.checks, m.matching / 10 AS matching_percent,
                    CASE WHEN m.matching < {PAR} THEN 1 ELSE 0 END AS stale, CASE WHEN m.hidden_at IS NULL THEN 0 ELSE 1 END AS hidden
             FROM maps m WHERE {} ORDER BY {first} m.score DESC, m.updated_at DESC, m.id LIMIT {take} OFFSET {skip}",
            terms.join(" AND ")
        );
        let query = values
            .into_iter()
            .fold(query_rows!(AssertSqlSafe(sql)), |query, value| query.bind(value));
        query.fetch_all(&self.pool).await
    }

    /// Some of those in use, in alphabetical order.
    pub async fn map_categories(&self) -> sqlx::Result<Vec<String>> {
        let query = query_value!(
            "SELECT DISTINCT category FROM (SELECT category FROM maps WHERE hidden_at IS NULL
             ORDER BY score DESC, updated_at DESC LIMIT 500) best WHERE category <> '' ORDER BY category LIMIT 100"
        );
        query.fetch_all(&self.pool).await
    }

    pub async fn map_revision(&self, id: &str, revision: i64) -> sqlx::Result<Option<SiteMap>> {
        let query = query_value!(
            "SELECT body FROM map_revisions WHERE map_id = $1 AND revision = $2",
            id,
            revision
        );
        let body: Option<String> = query.fetch_optional(&self.pool).await?;
        body.map(|body| serde_json::from_str(&body))
            .transpose()
            .map_err(|error| sqlx::Error::Decode(error.into()))
    }

    /// Numbers and times, newest first.
    pub async fn map_revisions(&self, id: &str) -> sqlx::Result<Vec<MapRevision>> {
        let query = query_rows!(
            "SELECT revision, created_at FROM map_revisions WHERE map_id = $1 ORDER BY revision DESC",
            id
        );
        query.fetch_all(&self.pool).await
    }

    pub async fn publish_map(&self, tenant: &TenantId, map: &SiteMap) -> sqlx::Result<()> {
        let (now, selectors) = (Timestamp::now(), map.selector_digest());
        let body = serde_json::to_string(map).map_err(|error| sqlx::Error::Encode(error.into()))?;
        let mut transaction = self.pool.begin().await?;
        let (id, revision, former): (String, i64, String) = query_rows!(
            "INSERT INTO maps (id, tenant_id, domain, category, description, revision, pages, selectors, updated_at)
             VALUES ($1, $2, $3, $4, $5, 1, $6, '', $7)
             ON CONFLICT (tenant_id, domain) DO UPDATE
             SET category = $4, description = $5, revision = maps.revision + 1, pages = $6, updated_at = $7
             RETURNING id, revision, selectors",
            &random_id()[..16], tenant, &map.domain, &map.category, &map.description, map.pages.len() as i64, now
        )
        .fetch_one(&mut *transaction)
        .await?;
        if former != selectors.as_str() {
            execute!(
                &mut *transaction,
                "UPDATE maps SET selectors = $2 WHERE id = $1",
                &id,
                selectors.as_str()
            )?;
            execute!(&mut *transaction, "DELETE FROM map_checks WHERE map_id = $1", &id)?;
            rescore(&mut transaction, &id).await?;
        }
        execute!(
            &mut *transaction,
            "INSERT INTO map_revisions VALUES ($1, $2, $3, $4)",
            &id,
            revision,
            now,
            body
        )?;
        execute!(
            &mut *transaction,
            "DELETE FROM map_revisions WHERE map_id = $1 AND revision <= $2",
            &id,
            revision - KEPT_REVISIONS
        )?;
        execute!(&mut *transaction, "DELETE FROM map_words WHERE map_id = $1", &id)?;
        let words: Vec<_> =
            map.words().iter().map(|word| format!("('{}', $1)", hex::encode(word))).collect();
        if !words.is_empty() {
            let insert = AssertSqlSafe(format!("INSERT INTO map_words VALUES {}", words.join(",")));
            sqlx::query(insert).bind(&id).persistent(false).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }

    /// A hidden map loses its content but keeps its row, so that it cannot simply be published again.
    pub async fn withdraw_map(&self, tenant: &TenantId, domain: &str) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let found: Option<String> = query_value!(
            "UPDATE maps SET description = '', category = '', pages = 0 WHERE tenant_id = $1 AND domain = $2 RETURNING id",
            tenant, domain
        )
        .fetch_optional(&mut *transaction)
        .await?;
        let Some(id) = found else { return Ok(false) };
        execute!(&mut *transaction, "DELETE FROM map_revisions WHERE map_id = $1", &id)?;
        execute!(&mut *transaction, "DELETE FROM map_words WHERE map_id = $1", &id)?;
        execute!(&mut *transaction, "DELETE FROM maps WHERE id = $1 AND hidden_at IS NULL", &id)?;
        transaction.commit().await.map(|()| true)
    }

    pub async fn handle(&self, tenant: &TenantId) -> sqlx::Result<Option<String>> {
        query_value!("SELECT handle FROM authors WHERE tenant_id = $1", tenant)
            .fetch_optional(&self.pool)
            .await
    }

    /// False if another tenant has it.
    pub async fn set_handle(&self, tenant: &TenantId, handle: &str) -> sqlx::Result<bool> {
        match execute!(
            &self.pool,
            "INSERT INTO authors VALUES ($1, $2) ON CONFLICT (tenant_id) DO UPDATE SET handle = $2",
            tenant,
            handle
        ) {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// False if the map no longer has these selectors.
    pub async fn check_map(
        &self,
        id: &str,
        selectors: &Digest,
        tenant: &TenantId,
        matching: i64,
    ) -> sqlx::Result<bool> {
        let mut transaction = self.pool.begin().await?;
        // Writing the row also makes checks of one map take turns.
        if execute!(
            &mut *transaction,
            "UPDATE maps SET checks = checks WHERE id = $1 AND selectors = $2",
            id,
            selectors.as_str()
        )? == 0
        {
            return Ok(false);
        }
        execute!(
            &mut *transaction,
            "INSERT INTO map_checks VALUES ($1, $2, $3, $4)
             ON CONFLICT (map_id, tenant_id) DO UPDATE SET matching = $3, created_at = $4",
            id,
            tenant,
            matching,
            Timestamp::now()
        )?;
        rescore(&mut transaction, id).await?;
        transaction.commit().await.map(|()| true)
    }

    pub async fn report_map(&self, id: &str, tenant: &TenantId, reason: &str) -> sqlx::Result<u64> {
        execute!(
            &self.pool,
            "INSERT INTO map_reports VALUES ($1, $2, $3, $4)
             ON CONFLICT (map_id, tenant_id) DO UPDATE SET reason = $3, created_at = $4",
            id,
            tenant,
            reason,
            Timestamp::now()
        )
    }

    /// A row for each report, and for each hidden map that has none.
    pub async fn moderated_maps(&self) -> sqlx::Result<Vec<Moderated>> {
        let query = query_rows!(
            "SELECT m.id, m.domain, m.tenant_id, m.hidden_at, r.reason
             FROM maps m LEFT JOIN map_reports r ON r.map_id = m.id
             WHERE m.hidden_at IS NOT NULL OR r.reason IS NOT NULL ORDER BY m.domain, m.id, r.created_at"
        );
        query.fetch_all(&self.pool).await
    }

    /// Showing a map also dismisses its reports. False if there is no such map.
    pub async fn set_map_hidden(&self, id: &str, is_hidden: bool) -> sqlx::Result<bool> {
        let at = is_hidden.then(|| Timestamp::now());
        let found = execute!(&self.pool, "UPDATE maps SET hidden_at = $2 WHERE id = $1", id, at)?;
        if !is_hidden {
            execute!(&self.pool, "DELETE FROM map_reports WHERE map_id = $1", id)?;
            execute!(&self.pool, "DELETE FROM maps WHERE id = $1 AND pages = 0", id)?;
        }
        Ok(found > 0)
    }
}

/// The score is the mean of the latest checks and one at par, so agreement outranks a single voice.
pub(super) async fn rescore(transaction: &mut AnyConnection, id: &str) -> sqlx::Result<()> {
    let latest: Vec<i64> = query_value!(
        "SELECT matching FROM map_checks WHERE map_id = $1 ORDER BY created_at DESC LIMIT $2",
        id,
        COUNTED_CHECKS
    )
    .fetch_all(&mut *transaction)
    .await?;
    let (sum, count) = (latest.iter().sum::<i64>(), latest.len() as i64);
    execute!(
        transaction,
        "UPDATE maps SET matching = $2, score = $3, checks = (SELECT COUNT(*) FROM map_checks WHERE map_id = $1) WHERE id = $1",
        id, sum.checked_div(count), (sum + PAR) / (count + 1)
    )
    .map(drop)
}
