//! The hub's capability packs.

use serde::Serialize;
use utoipa::ToSchema;

use super::prelude::*;

#[derive(Serialize, ToSchema, FromRow)]
#[serde(rename_all = "camelCase")]
pub struct PackSummary {
    pub id: String,
    pub origin: String,
    pub name: String,
    pub description: String,
    #[schema(required)]
    pub author: Option<String>,
    pub public_key: String,
    pub recipe_count: i64,
    pub revision: i64,
    pub updated_at: Timestamp,
}

impl Store {
    /// Finds visible packs, newest first. Each of `wanted` must begin one of a pack's words.
    pub async fn packs(
        &self,
        id: Option<&str>,
        wanted: &[String],
        skip: usize,
        take: usize,
    ) -> Result<Vec<PackSummary>> {
        let terms: String =
            (0..wanted.len()).map(|at| format!(" AND words LIKE ${}", at + 2)).collect();
        let sql = format!(
            "SELECT id, origin, name, description, (SELECT handle FROM authors WHERE tenant_id = p.tenant_id) AS author,
                    public_key, recipes AS recipe_count, revision, updated_at
             FROM packs p WHERE hidden_at IS NULL AND ($1 = '' OR id = $1){terms}
             ORDER BY updated_at DESC, id LIMIT {take} OFFSET {skip}"
        );
        let query = query_rows!(AssertSqlSafe(sql); id.unwrap_or_default());
        // Words hold only letters and digits, so none is a pattern.
        let query = wanted.iter().fold(query, |query, word| query.bind(format!("% {word}%")));
        query.fetch_all(&self.pool).await
    }

    pub async fn pack_size(&self, id: &str) -> Result<usize> {
        let sql = "SELECT CAST(octet_length(body) AS BIGINT) FROM packs WHERE id = $1";
        Ok(to_size(query_value!(sql; id).fetch_optional(&self.pool).await?))
    }

    pub async fn pack_body(&self, id: &str) -> Result<Option<String>> {
        let sql = "SELECT body FROM packs WHERE id = $1 AND hidden_at IS NULL";
        query_value!(sql; id).fetch_optional(&self.pool).await
    }

    pub async fn count_other_packs(&self, tenant: &TenantId, origin: &str) -> Result<i64> {
        let sql = "SELECT COUNT(*) FROM packs WHERE tenant_id = $1 AND origin <> $2";
        query_value!(sql; tenant, origin).fetch_one(&self.pool).await
    }

    /// Stores a pack and returns its id. `None` if the one that it would replace is hidden.
    pub async fn publish_pack(
        &self,
        tenant: &TenantId,
        pack: &Pack,
        body: &str,
    ) -> ApiResult<Option<String>> {
        let Pack { origin, name, description, public_key, recipes, .. } = pack;
        let index = format!(" {}", tokenize(&format!("{origin} {name} {description}")).join(" "));
        let sql = "INSERT INTO packs (id, tenant_id, origin, name, description, public_key, recipes, revision, updated_at, words, body)
            VALUES ($1, $2, $3, $4, $5, $6, $7, 1, $8, $9, $10)
            ON CONFLICT (tenant_id, origin) DO UPDATE SET name = $4, description = $5, public_key = $6, recipes = $7,
                revision = packs.revision + 1, updated_at = $8, words = $9, body = $10
            WHERE packs.hidden_at IS NULL RETURNING id";
        let mut write = self.begin_for(tenant).await?;
        let id = query_value!(sql; random_id(), tenant, origin, name, description, public_key,
            recipes.len() as i64, Timestamp::now(), index, body)
        .fetch_optional(&mut *write.tx)
        .await?;
        write.commit_growth().await.map(|()| id)
    }

    /// Deletes a tenant's pack. A hidden one stays, or its author could publish it again.
    pub async fn withdraw_pack(&self, tenant: &TenantId, id: &str) -> Result<bool> {
        let sql = "DELETE FROM packs WHERE tenant_id = $1 AND id = $2 AND hidden_at IS NULL";
        Ok(execute!(self.writer(), sql; tenant, id)? > 0)
    }

    pub async fn set_pack_hidden(&self, id: &str, is_hidden: bool) -> Result<bool> {
        let at = is_hidden.then(Timestamp::now);
        Ok(execute!(self.writer(), "UPDATE packs SET hidden_at = $2 WHERE id = $1"; id, at)? > 0)
    }
}
