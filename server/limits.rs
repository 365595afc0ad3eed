//! Request rates per address. They sit far above one person's use, because many people can share
//! an address.

use std::num::NonZeroU32;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::Address;

pub const REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(6000).unwrap();
pub const REGISTRATIONS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(300).unwrap();

/// A rate that each address gets, of which a minute's worth may be spent at once.
pub struct Rate(Option<DefaultKeyedRateLimiter<Address>>);

impl Rate {
    pub fn per_minute(count: NonZeroU32, enforced: bool) -> Self {
        Self(enforced.then(|| DefaultKeyedRateLimiter::keyed(Quota::per_minute(count))))
    }

    pub fn check(&self, address: Address) -> ApiResult<()> {
        let Some(limiter) = &self.0 else { return Ok(()) };
        limiter
            .check_key(&address)
            .map_err(|denied| ApiError::RateLimited(denied.wait_time_from(limiter.clock().now())))
    }

    /// Forgets addresses that have gone quiet.
    pub fn sweep(&self) {
        if let Some(limiter) = &self.0 {
            limiter.retain_recent();
            limiter.shrink_to_fit();
        }
    }
}

pub async fn limit_requests(
    State(app): State<App>,
    address: Address,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    app.requests.check(address)?;
    Ok(next.run(request).await)
}
