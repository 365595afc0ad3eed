//! Wrong pairing codes, counted in the database so that all nodes share the limits.

use super::Store;
use crate::auth::Digest;
use crate::clock::Timestamp;

#[derive(Clone, Copy)]
pub struct Tally {
    pub overall: i64,
    pub own: i64,
    pub oldest: Timestamp,
}

impl Store {
    pub async fn tally_guesses(&self, guesser: &Digest, since: Timestamp) -> sqlx::Result<Tally> {
        let (overall, own, oldest) = sqlx::query_as(
            "SELECT COUNT(*), COUNT(CASE WHEN guesser = $1 THEN 1 END),
                    COALESCE(MIN(CASE WHEN guesser = $1 THEN created_at END), MIN(created_at), $2)
             FROM guesses WHERE created_at > $2",
        )
        .bind(guesser.as_str())
        .bind(since.0)
        .fetch_one(&self.pool)
        .await?;
        Ok(Tally { overall, own, oldest: Timestamp(oldest) })
    }

    pub async fn add_guess(&self, id: &str, guesser: &Digest, now: Timestamp) -> sqlx::Result<()> {
        let insert =
            sqlx::query("INSERT INTO guesses (id, guesser, created_at) VALUES ($1, $2, $3)");
        insert.bind(id).bind(guesser.as_str()).bind(now.0).execute(&self.pool).await.map(drop)
    }

    pub async fn delete_guess(&self, id: &str) -> sqlx::Result<()> {
        sqlx::query("DELETE FROM guesses WHERE id = $1")
            .bind(id)
            .execute(&self.pool)
            .await
            .map(drop)
    }
}
