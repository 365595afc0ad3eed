//! Limits on wrong pairing codes. A guess tries every open code at once, so there is a limit for
//! the whole service as well as one per address.

use crate::domain::{Digest, Timestamp, random_id};
use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::store::guesses::GuessCounts;
use crate::store::{GUESS_WINDOW, Store};

const MAX_PER_ADDRESS: i64 = 15;
/// Past this many wrong guesses from all addresses, only one with none in the window may try.
const STRICT_THRESHOLD: i64 = 300;
/// Past this many, nobody may try. That also bounds the table.
const MAX_TOTAL: i64 = 1000;

pub struct GuessLimiter {
    store: Store,
    /// Mixed into an address before it is stored, and the same on every node.
    salt: Digest,
    /// Makes this node count one guess at a time, as guesses counted together would all be refused.
    counting: tokio::sync::Mutex<()>,
}

/// Whether an address may guess, given the wrong guesses before this one.
fn allows(overall: i64, own: i64) -> bool {
    own < match overall {
        ..STRICT_THRESHOLD => MAX_PER_ADDRESS,
        STRICT_THRESHOLD..MAX_TOTAL => 1,
        MAX_TOTAL.. => 0,
    }
}

impl GuessLimiter {
    pub fn new(store: Store, signing_key: &str) -> Self {
        let salt = Digest::of(&format!("addresses {signing_key}"));
        Self { store, salt, counting: Default::default() }
    }

    /// Counts a guess as wrong, and returns its id, or refuses it. This comes before the code is
    /// looked up, so that a burst cannot outrun the limit.
    pub async fn record(&self, address: Address) -> ApiResult<String> {
        let now = Timestamp::now();
        let guesser = Digest::of(&format!("{address:?} {}", self.salt.as_str()));
        let check = async |counted| {
            let GuessCounts { overall, own, oldest } =
                self.store.count_guesses(&guesser, now - GUESS_WINDOW).await?;
            let wait = (oldest + GUESS_WINDOW).since(now);
            allows(overall - counted, own - counted)
                .then_some(())
                .ok_or(ApiError::TooManyGuesses(wait))
        };
        // Checking first spares the database a write for each refusal.
        check(0).await?;
        let _guard = self.counting.lock().await;
        let id = random_id();
        self.store.add_guess(&id, &guesser, now).await?;
        let verdict = check(1).await;
        if verdict.is_err() {
            self.store.delete_guess(&id).await?;
        }
        verdict.map(|()| id)
    }

    /// Stops counting a guess that was right. A failure is only logged, as it must not cost the
    /// caller the grant that it has been given.
    pub async fn forget(&self, id: &str) {
        if let Err(error) = self.store.delete_guess(id).await {
            tracing::warn!(%error, "a right code stays counted as a guess");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_leaves_room_only_for_addresses_without_mistakes() {
        assert!(allows(299, 14) && !allows(299, 15));
        assert!(allows(300, 0) && !allows(300, 1));
        assert!(allows(999, 0) && !allows(1000, 0));
    }
}
