//! The process's memory budget. Whatever is in flight holds a [`Lease`] on it, and a lease that
//! would pass a limit is refused. `docs/memory-budget.md` explains the rules.

mod request;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

pub use self::request::RequestMemory;
use crate::error::ApiError;
use crate::observe::metrics::METRICS;
use crate::util::lock;

/// How long work waits for memory before it is refused.
pub const MAX_WAIT: Duration = Duration::from_secs(5);
/// While memory is short, a client that holds some and has stalled for this long is disconnected.
pub const MAX_STALL: Duration = Duration::from_secs(3);
/// The unit of a purpose's limit and ceiling.
const PARTS: usize = 32;
/// An address or a tenant may hold this fraction of a purpose's limit, and at most `MAX_SHARE`.
const SHARES: usize = 3;
const MAX_SHARE: usize = 32 << 20;
/// Limits are doubled for a lease that grows, so that work which has begun can end.
const GROWTH_FACTOR: usize = 2;
/// Limits are tripled for a holder of at most `LIGHT_BYTES`, so that heavy ones cannot shut it out.
const LIGHT_FACTOR: usize = 3;
/// Such a holder may also fill the budget further, by this many parts.
const LIGHT_EXTRA_PARTS: usize = 4;
const LIGHT_BYTES: usize = 512 << 10;
const RETRY_MS: std::ops::Range<u64> = 10..100;

/// What memory is leased for. Each has limits of its own, so that no kind of load stops another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Connection,
    /// What any request takes, however small.
    OpenRequest,
    Socket,
    StatsStream,
    /// A request without a credential.
    PublicRequest,
    TenantRequest,
    /// A frame that has arrived in part.
    IncomingFrame,
    /// Frames that wait for a room's slow peers.
    Backlog,
    /// A source's latest State frame, which is kept for viewers that join later.
    SourceState,
    /// Messages that wait for Redis.
    ClusterQueue,
}

impl Purpose {
    pub const ALL: [Self; 10] = [
        Self::Connection,
        Self::OpenRequest,
        Self::Socket,
        Self::StatsStream,
        Self::PublicRequest,
        Self::TenantRequest,
        Self::IncomingFrame,
        Self::Backlog,
        Self::SourceState,
        Self::ClusterQueue,
    ];

    /// Its label in metrics; what it may hold; and how full the budget may get through it.
    fn rule(self) -> (&'static str, usize, usize) {
        match self {
            Self::Connection => ("connection", 12, 31),
            Self::OpenRequest => ("open_request", 3, 28),
            Self::Socket => ("socket", 24, 31),
            Self::StatsStream => ("stats_stream", 2, 22),
            Self::PublicRequest => ("public_request", 4, 24),
            Self::TenantRequest => ("tenant_request", 6, 26),
            Self::IncomingFrame => ("incoming_frame", 4, 28),
            Self::Backlog => ("backlog", 6, 24),
            Self::SourceState => ("source_state", 2, 22),
            Self::ClusterQueue => ("cluster_queue", 8, PARTS),
        }
    }

    pub fn label(self) -> &'static str {
        self.rule().0
    }
}

/// The tenant and the address whose shares a lease counts against.
#[derive(Clone, Copy, Default)]
pub struct Holders([Option<u64>; 2]);

impl Holders {
    pub fn of_address(address: impl Hash) -> Self {
        Self([None, Some(Self::key(address))])
    }

    pub fn with_tenant(self, tenant: impl Hash) -> Self {
        Self([Some(Self::key(tenant)), self.0[1]])
    }

    fn key(holder: impl Hash) -> u64 {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        HASHER.hash_one(holder)
    }

    /// The tenant first, if there is one.
    fn keys(self) -> impl Iterator<Item = u64> {
        self.0.into_iter().flatten()
    }
}

/// Why a lease was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhausted {
    /// The tenant or the address holds its share.
    Share,
    Server,
}

impl From<Exhausted> for ApiError {
    fn from(cause: Exhausted) -> Self {
        if cause == Exhausted::Share { Self::TooMuchAtOnce } else { Self::OutOfMemory }
    }
}

#[derive(Default)]
struct Account {
    held: usize,
    by_holder: HashMap<u64, usize>,
    /// When a lease was last refused for a reason other than its holder's share.
    short_at: Option<Instant>,
}

pub struct Budget {
    pub size: usize,
    has_shares: bool,
    accounts: Mutex<[Account; Purpose::ALL.len()]>,
    leased: AtomicUsize,
    /// The bytes in catch-up logs. They use what is not leased, and give way to leases.
    pub cached: AtomicUsize,
    /// Notified when leases and logs together have passed the budget.
    pub overfull: Notify,
}

impl Budget {
    pub fn new(size: usize, has_shares: bool) -> Arc<Self> {
        let (accounts, leased, cached, overfull) = Default::default();
        Arc::new(Self { size, has_shares, accounts, leased, cached, overfull })
    }

    /// A budget that refuses nothing, for a port that only this machine reaches.
    pub fn unlimited() -> Arc<Self> {
        Self::new(usize::MAX / PARTS, false)
    }

    /// Makes a lease of no bytes.
    pub fn lease(self: &Arc<Self>, purpose: Purpose, holders: Holders) -> Lease {
        Lease { budget: self.clone(), purpose, holders, bytes: 0 }
    }

    /// The bytes that catch-up logs may hold now. They keep a little, for frames on their way.
    pub fn cache_limit(&self) -> usize {
        self.size.saturating_sub(self.leased.load(Relaxed)).max(self.size / PARTS)
    }

    pub fn held(&self, purpose: Purpose) -> usize {
        lock(&self.accounts)[purpose as usize].held
    }

    fn is_half_used(&self, purpose: Purpose) -> bool {
        self.held(purpose) >= self.size / PARTS * purpose.rule().1 / 2
    }

    /// Whether work of this kind has lately been refused because the server is short of memory.
    pub fn is_short_of(&self, purpose: Purpose) -> bool {
        lock(&self.accounts)[purpose as usize].short_at.is_some_and(|at| at.elapsed() < MAX_STALL)
    }
}

/// Some bytes of the budget, which are given back when it is dropped.
pub struct Lease {
    budget: Arc<Budget>,
    purpose: Purpose,
    holders: Holders,
    bytes: usize,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// See [`Budget::is_short_of`].
    pub fn is_wanted_by_others(&self) -> bool {
        self.bytes > 0 && self.budget.is_short_of(self.purpose)
    }

    /// Changes its size, or leaves it as it is. Shrinking never fails.
    pub fn try_resize(&mut self, bytes: usize) -> Result<(), Exhausted> {
        if bytes == self.bytes {
            return Ok(());
        }
        let budget = &*self.budget;
        let account = &mut lock(&budget.accounts)[self.purpose as usize];
        if bytes > self.bytes
            && let Err(cause) = self.check(account, bytes - self.bytes)
        {
            if cause == Exhausted::Server {
                account.short_at = Some(Instant::now());
            }
            return Err(cause);
        }
        let resized = |held: usize| held - self.bytes + bytes;
        account.held = resized(account.held);
        for key in self.holders.keys() {
            let held = resized(account.by_holder.remove(&key).unwrap_or(0));
            account.by_holder.extend((held > 0).then_some((key, held)));
        }
        let leased = resized(budget.leased.load(Relaxed));
        budget.leased.store(leased, Relaxed);
        if bytes > self.bytes && leased + budget.cached.load(Relaxed) > budget.size {
            budget.overfull.notify_one();
        }
        self.bytes = bytes;
        Ok(())
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        self.try_resize(bytes.min(self.bytes)).ok();
    }

    /// Changes its size, waiting up to `wait` for the memory.
    pub async fn resize(&mut self, bytes: usize, wait: Duration) -> Result<(), Exhausted> {
        let give_up_at = Instant::now() + wait;
        loop {
            match self.try_resize(bytes) {
                // Retrying costs less than waking every waiter at every release.
                Err(_) if Instant::now() < give_up_at => {
                    tokio::time::sleep(Duration::from_millis(rand::random_range(RETRY_MS))).await
                }
                result => return result.inspect_err(|_| self.count_refusal()),
            }
        }
    }

    pub fn count_refusal(&self) {
        METRICS.memory_refusals.with_label_values(&[self.purpose.label()]).inc();
    }

    /// Decides whether it may grow by `more`. A limit is on what others hold already, so that one
    /// large piece of work is possible whenever the budget has room for it.
    fn check(&self, account: &Account, more: usize) -> Result<(), Exhausted> {
        let (_, limit, ceiling) = self.purpose.rule();
        let held_by = |key| account.by_holder.get(&key).copied().unwrap_or(0);
        let factor = match self.holders.keys().next() {
            Some(key) if held_by(key) + more <= LIGHT_BYTES => LIGHT_FACTOR,
            _ if self.bytes > 0 => GROWTH_FACTOR,
            _ => 1,
        };
        let extra = if factor == LIGHT_FACTOR { LIGHT_EXTRA_PARTS } else { 0 };
        let [limit, ceiling] =
            [limit, (ceiling + extra).min(PARTS)].map(|parts| self.budget.size / PARTS * parts);
        // One lease stands for all of a room's backlog, which is many pieces of work.
        let own = if self.purpose == Purpose::Backlog { 0 } else { self.bytes };
        let share = (limit / SHARES).min(MAX_SHARE) * factor;
        if self.budget.has_shares && self.holders.keys().any(|key| held_by(key) - own >= share) {
            return Err(Exhausted::Share);
        }
        let fits = self.budget.leased.load(Relaxed).saturating_add(more) <= ceiling;
        (fits && account.held - own < limit * factor).then_some(()).ok_or(Exhausted::Server)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
