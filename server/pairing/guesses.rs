//! Limits on wrong pairing codes. A guess tries every open code at once, so there is a limit for
//! the whole server as well as one per address.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::extract::Address;

const WINDOW: Duration = Duration::from_secs(5 * 60);
const PER_ADDRESS: u32 = 15;
/// Past this many in all, only addresses with no wrong guess in the window may try.
const CROWDED: u32 = 300;
/// Past this many nobody may, which also bounds the table of addresses.
const OVERALL: u32 = 1000;

pub struct Guesses {
    enforced: bool,
    window: Mutex<Window>,
}

struct Window {
    start: Instant,
    total: u32,
    by_address: HashMap<Address, u32>,
}

impl Window {
    fn new(start: Instant) -> Self {
        Self { start, total: 0, by_address: HashMap::new() }
    }
}

/// A guess that counts as wrong unless it is forgiven.
pub struct Guess {
    address: Address,
    window: Instant,
}

impl Guesses {
    pub fn new(enforced: bool) -> Self {
        Self { enforced, window: Mutex::new(Window::new(Instant::now())) }
    }

    /// Counts the guess before it is looked up, so that a burst cannot outrun the limit.
    /// The error is how long to wait.
    pub fn begin(&self, address: Address, now: Instant) -> Result<Guess, Duration> {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        if now >= window.start + WINDOW {
            *window = Window::new(now);
        }
        if self.enforced {
            let allowed = match window.total {
                ..CROWDED => PER_ADDRESS,
                CROWDED..OVERALL => 1,
                OVERALL.. => 0,
            };
            if window.by_address.get(&address).copied().unwrap_or(0) >= allowed {
                return Err(window.start + WINDOW - now);
            }
            window.total += 1;
            *window.by_address.entry(address).or_default() += 1;
        }
        Ok(Guess { address, window: window.start })
    }

    pub fn forgive(&self, guess: Guess) {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        if window.start == guess.window
            && let Some(count) = window.by_address.remove(&guess.address)
        {
            window.total -= 1;
            if count > 1 {
                window.by_address.insert(guess.address, count - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::{IpAddr, Ipv4Addr};

    use super::*;

    fn address(number: u32) -> Address {
        IpAddr::from(Ipv4Addr::from_bits(number)).into()
    }

    #[test]
    fn many_addresses_share_one_limit_until_the_window_ends() {
        let guesses = Guesses::new(true);
        let now = Instant::now();
        let mut attempts = (0..2000).flat_map(|number| [address(number); 20]);
        let allowed = attempts.by_ref().filter(|from| guesses.begin(*from, now).is_ok()).count();
        assert_eq!(allowed, OVERALL as usize);
        assert!(guesses.begin(address(0), now + WINDOW).is_ok());
    }

    #[test]
    fn an_address_without_mistakes_may_try_in_a_crowd() {
        let guesses = Guesses::new(true);
        let now = Instant::now();
        for number in 0..CROWDED {
            assert!(guesses.begin(address(number), now).is_ok());
        }
        assert!(guesses.begin(address(0), now).is_err());
        for _ in 0..3 {
            guesses.forgive(guesses.begin(address(CROWDED), now).unwrap());
        }
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        let of = |text: &str| Address::from(text.parse::<IpAddr>().unwrap());
        assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:ff::2"));
        assert_ne!(of("2001:db8:0:1::1"), of("2001:db8:0:100::1"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
    }
}
