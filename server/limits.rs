//! The limits that keep one address or tenant from crowding out the others.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::config::Limits;
use crate::error::{ApiError, ApiResult};
use crate::util::lock;

/// A home connection usually holds a whole /56, so that is what counts as one IPv6 address.
const IPV6_NETWORK_MASK: u128 = !0 << (128 - 56);

/// The client address that limits count against. Its `Debug` form goes into stored hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(IpAddr);

impl From<IpAddr> for Address {
    fn from(ip: IpAddr) -> Self {
        Self(match ip.to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & IPV6_NETWORK_MASK).into(),
            v4 => v4,
        })
    }
}

/// Limits each key to a rate. It allows everything when limits are off.
pub struct RateLimiter<Key: Hash + Eq + Clone>(Option<DefaultKeyedRateLimiter<Key>>);

impl<Key: Hash + Eq + Clone> RateLimiter<Key> {
    pub fn new(quota: Quota, limits: &Limits) -> Self {
        Self(limits.are_enforced.then(|| DefaultKeyedRateLimiter::keyed(quota)))
    }

    /// Takes `cost` from the key's allowance, or returns how long to wait.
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

/// Counts the open sockets of this node, and of each address.
#[derive(Default)]
pub struct SocketLimiter(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    total: usize,
    by_address: HashMap<Address, usize>,
}

/// Counts as one open socket until it is dropped.
pub struct SocketPermit(Arc<Mutex<Counts>>, Address);

impl SocketLimiter {
    pub fn acquire(&self, address: Address, limits: &Limits) -> ApiResult<SocketPermit> {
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
        Ok(SocketPermit(self.0.clone(), address))
    }
}

impl Drop for SocketPermit {
    fn drop(&mut self) {
        let mut counts = lock(&self.0);
        counts.total -= 1;
        if let Some(own @ 2..) = counts.by_address.remove(&self.1) {
            counts.by_address.insert(self.1, own - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        let of = |text: &str| Address::from(text.parse::<IpAddr>().unwrap());
        assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:ff::2"));
        assert_ne!(of("2001:db8:0:1::1"), of("2001:db8:0:100::1"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
    }
}
