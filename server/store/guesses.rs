//! Wrong pairing codes, counted in the database so that all nodes share the limits.

use super::prelude::*;

#[derive(FromRow)]
pub struct GuessCounts {
    pub overall: i64,
    pub own: i64,
    pub oldest: Timestamp,
}

impl Store {
    pub async fn count_guesses(&self, guesser: &Digest, since: Timestamp) -> Result<GuessCounts> {
        let sql = "SELECT COUNT(*) AS overall, COUNT(CASE WHEN guesser = $1 THEN 1 END) AS own,
                       COALESCE(MIN(CASE WHEN guesser = $1 THEN created_at END), MIN(created_at), $2) AS oldest
                FROM guesses WHERE created_at > $2";
        query_rows!(sql; guesser, since).fetch_one(&self.pool).await
    }

    pub async fn add_guess(&self, id: &str, guesser: &Digest, now: Timestamp) -> Result<()> {
        let sql = "INSERT INTO guesses (id, guesser, created_at) VALUES ($1, $2, $3)";
        execute!(self.writer(), sql; id, guesser, now).map(drop)
    }

    pub async fn delete_guess(&self, id: &str) -> Result<()> {
        execute!(self.writer(), "DELETE FROM guesses WHERE id = $1"; id).map(drop)
    }
}
