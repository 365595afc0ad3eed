//! Limits on wrong pairing codes. A guess tries every open code at once, so there is a limit for
//! the whole service as well as one per address.

use std::time::Duration;

use crate::app::App;
use crate::auth::Digest;
use crate::clock::Timestamp;
use crate::error::{ApiError, ApiResult};
use crate::extract::Address;
use crate::model::random_id;
use crate::store::Tally;

pub const WINDOW: Duration = Duration::from_secs(5 * 60);
const PER_ADDRESS: i64 = 15;
/// Past this many in all, only addresses with no wrong guess in the window may try.
const CROWDED: i64 = 300;
/// Past this many nobody may, which also bounds the table.
const OVERALL: i64 = 1000;

/// A guess that counts as wrong unless it is forgiven.
pub struct Guess(Option<String>);

/// Whether an address may guess, given the wrong guesses before this one.
fn allows(overall: i64, own: i64) -> bool {
    own < match overall {
        ..CROWDED => PER_ADDRESS,
        CROWDED..OVERALL => 1,
        OVERALL.. => 0,
    }
}

impl Guess {
    /// Counts the guess before it is looked up, so that a burst cannot outrun the limit.
    pub async fn begin(app: &App, address: Address) -> ApiResult<Self> {
        if !app.config.limits.are_enforced {
            return Ok(Self(None));
        }
        let now = Timestamp::now();
        let guesser = Digest::of(&format!("{address:?} {}", app.address_salt.as_str()));
        let check = async |counted| {
            let Tally { overall, own, oldest } =
                app.store.tally_guesses(&guesser, now - WINDOW).await?;
            let wait = (oldest + WINDOW).since(now);
            allows(overall - counted, own - counted)
                .then_some(())
                .ok_or(ApiError::TooManyGuesses(wait))
        };
        // The first look spares the database a write for each refusal.
        check(0).await?;
        // Guesses that were counted together would all be refused, so each node takes them in turn.
        let _turn = app.guessing.lock().await;
        let id = random_id();
        app.store.add_guess(&id, &guesser, now).await?;
        let verdict = check(1).await;
        if verdict.is_err() {
            app.store.delete_guess(&id).await?;
        }
        verdict.map(|()| Self(Some(id)))
    }

    /// A failure here must not cost the caller the grant that it has been given.
    pub async fn forgive(self, app: &App) {
        if let Some(id) = self.0
            && let Err(error) = app.store.delete_guess(&id).await
        {
            tracing::warn!(%error, "a right code stays counted as a guess");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[test]
    fn a_crowd_leaves_room_only_for_addresses_without_mistakes() {
        assert!(allows(299, 14) && !allows(299, 15));
        assert!(allows(300, 0) && !allows(300, 1));
        assert!(allows(999, 0) && !allows(1000, 0));
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        let of = |text: &str| Address::from(text.parse::<IpAddr>().unwrap());
        assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:ff::2"));
        assert_ne!(of("2001:db8:0:1::1"), of("2001:db8:0:100::1"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
    }
}
