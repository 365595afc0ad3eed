//! The limits that keep one address or tenant from crowding out the others.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::app::App;
use crate::config::Limits;
use crate::error::{ApiError, ApiResult};
use crate::extract::Address;
use crate::lock::lock;

/// A rate that each key gets.
pub struct Rate<Key: Hash + Eq + Clone>(Option<DefaultKeyedRateLimiter<Key>>);

impl<Key: Hash + Eq + Clone> Rate<Key> {
    pub fn new(quota: Quota, limits: &Limits) -> Self {
        Self(limits.are_enforced.then(|| DefaultKeyedRateLimiter::keyed(quota)))
    }

    /// The error is how long to wait.
    pub fn spend(&self, key: &Key, cost: usize) -> Result<(), Duration> {
        let cost = NonZeroU32::new(cost.try_into().unwrap_or(u32::MAX));
        let Some((limiter, cost)) = self.0.as_ref().zip(cost) else { return Ok(()) };
        match limiter.check_key_n(key, cost) {
            Ok(verdict) => verdict.map_err(|denied| denied.wait_time_from(limiter.clock().now())),
            // More than the whole burst.
            Err(_) => Err(Duration::ZERO),
        }
    }

    /// Forgets keys that have gone quiet.
    pub fn sweep(&self) {
        if let Some(limiter) = &self.0 {
            limiter.retain_recent();
            limiter.shrink_to_fit();
        }
    }
}

/// The open sockets of this node, and of each address.
#[derive(Default)]
pub struct Sockets(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    total: usize,
    by_address: HashMap<Address, usize>,
}

/// One socket's share, given back when it is dropped.
pub struct Permit(Arc<Mutex<Counts>>, Address);

impl Sockets {
    pub fn permit(&self, address: Address, limits: &Limits) -> ApiResult<Permit> {
        let mut counts = lock(&self.0);
        let own = counts.by_address.get(&address).copied().unwrap_or(0);
        if counts.total >= limits.sockets {
            return Err(ApiError::TooManySockets("This server"));
        }
        if limits.are_enforced && own >= limits.sockets_per_address {
            return Err(ApiError::TooManySockets("This address"));
        }
        counts.total += 1;
        counts.by_address.insert(address, own + 1);
        Ok(Permit(self.0.clone(), address))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = lock(&self.0);
        counts.total -= 1;
        if let Some(own @ 2..) = counts.by_address.remove(&self.1) {
            counts.by_address.insert(self.1, own - 1);
        }
    }
}

pub async fn limit_requests(
    State(app): State<App>,
    address: Address,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    app.requests.spend(&address, 1).map_err(ApiError::RateLimited)?;
    // The body has a timeout of its own, so what is left is time spent waiting for the database.
    let answer = tokio::time::timeout(2 * app.config.limits.request_time, next.run(request));
    answer.await.map_err(|_| ApiError::Unavailable)
}
