//! Pairings: single-use codes that give a device a grant, add a browser to a tenant, or put an
//! OAuth client's request before an owner. Recovery codes share their limits on guessing.

use std::time::Duration;

use super::guesses::GuessLimiter;
use crate::config::Limits;
use crate::domain::{
    Browser, Digest, PairingCode, PairingInput, PairingPurpose, RecoveryCode, Secret, Timestamp,
};
use crate::error::{ApiError, ApiResult};
use crate::limits::Address;
use crate::store::Store;
use crate::store::members::JoinOutcome;
use crate::store::pairings::RedeemError;

const PAIRING_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Random codes to try before giving up. A try fails only if that code is already stored.
const MAX_CODE_TRIES: usize = 5;

/// A pairing's two secrets, either of which redeems it: `token` for links, `code` for typing.
pub struct NewPairing {
    pub token: Secret,
    pub code: String,
    pub expires_at: Timestamp,
}

pub struct Pairings {
    store: Store,
    /// `None` when limits are off.
    guesses: Option<GuessLimiter>,
}

impl Pairings {
    pub fn new(store: Store, signing_key: &str, limits: &Limits) -> Self {
        let guesses = limits.are_enforced.then(|| GuessLimiter::new(store.clone(), signing_key));
        Self { store, guesses }
    }

    /// Creates a pairing, which replaces the browser's open one of the same kind.
    pub async fn create(
        &self,
        browser: &Browser,
        purpose: PairingPurpose,
    ) -> ApiResult<NewPairing> {
        let expires_at = browser.clamp_expiry(Timestamp::now() + PAIRING_LIFETIME);
        for _ in 0..MAX_CODE_TRIES {
            let (token, code) = (Secret::random(), PairingCode::random());
            let digests = [&token.digest(), &code.digest()];
            if self.store.create_pairing(&browser.id, digests, purpose, expires_at).await? {
                return Ok(NewPairing { token, code: code.to_string(), expires_at });
            }
        }
        Err(anyhow::anyhow!("no free pairing code in {MAX_CODE_TRIES} tries").into())
    }

    /// Moves a browser into the tenant that has a recovery code, within the limits on guessing.
    pub async fn recover(
        &self,
        address: Address,
        browser: &Browser,
        typed: &str,
    ) -> ApiResult<JoinOutcome> {
        let code = RecoveryCode::parse(typed).ok_or(ApiError::RecoveryMalformed)?;
        let guess = match &self.guesses {
            Some(limiter) => match limiter.record(address).await {
                Err(ApiError::TooManyGuesses(wait)) => {
                    return Err(ApiError::TooManyRecoveryGuesses(wait));
                }
                recorded => Some((limiter, recorded?)),
            },
            None => None,
        };
        let outcome = self.store.recover_tenant(browser, &code.digest()).await?;
        let outcome = outcome.ok_or(ApiError::RecoveryUnknown)?;
        if let Some((limiter, id)) = guess {
            limiter.forget(&id).await;
        }
        Ok(outcome)
    }

    /// Redeems a code, token or link as typed, within the limits on guessing. `claim` uses up the
    /// stored pairing that has the digest.
    pub async fn redeem<T, F: Future<Output = Result<T, RedeemError>>>(
        &self,
        address: Address,
        typed: &str,
        claim: impl FnOnce(Digest) -> F,
    ) -> ApiResult<T> {
        let (digest, limiter) = match PairingInput::parse(typed) {
            PairingInput::Blank => return Err(ApiError::PairingRequired),
            PairingInput::Malformed => return Err(ApiError::PairingMalformed),
            // A token cannot be guessed, so links and QR codes work while typed codes are refused.
            PairingInput::Token(token) => (token.digest(), None),
            PairingInput::Code(code) => (code.digest(), self.guesses.as_ref()),
        };
        let guess = match limiter {
            Some(limiter) => Some((limiter, limiter.record(address).await?)),
            None => None,
        };
        let redeemed = claim(digest).await;
        let is_right = !matches!(redeemed, Err(RedeemError::Unknown | RedeemError::Database(_)));
        if let Some((limiter, id)) = guess.filter(|_| is_right) {
            limiter.forget(&id).await;
        }
        redeemed.map_err(|error| match error {
            RedeemError::Database(error) => error.into(),
            RedeemError::Used => ApiError::PairingUsed,
            RedeemError::Expired => ApiError::PairingExpired,
            RedeemError::Unknown => ApiError::PairingUnknown,
            RedeemError::WrongPurpose => ApiError::Conflict(
                "wrong_kind_of_code",
                "That code is of another kind. A dashboard needs one from the popup, a second browser one from Sync, and an MCP client one from Agents.".to_owned(),
            ),
        })
    }
}
