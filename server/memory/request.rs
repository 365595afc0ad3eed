//! The memory of one HTTP request, from its body until its response has been sent.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Budget, Exhausted, Holders, Lease, MAX_WAIT, Purpose};
use crate::domain::TenantId;

/// A request's lease. Clones share it, and it ends with the last of them.
#[derive(Clone)]
pub struct RequestMemory(Arc<Shared>);

struct Shared {
    budget: Arc<Budget>,
    address: Holders,
    tenant: OnceLock<TenantId>,
    /// The lease of its first [`RequestMemory::FREE_BYTES`].
    base: Lease,
    lease: Mutex<Option<Lease>>,
}

impl RequestMemory {
    /// What a request may use without reserving it.
    const FREE_BYTES: usize = 32 << 10;

    /// Starts a request, unless its address or the server has too many open. It waits only
    /// while connections are plentiful, as each request that waits holds one.
    pub async fn open(budget: Arc<Budget>, address: Holders) -> Result<Self, Exhausted> {
        let mut base = budget.lease(Purpose::OpenRequest, address);
        let wait = if budget.is_half_used(Purpose::Connection) { Duration::ZERO } else { MAX_WAIT };
        base.resize(Self::FREE_BYTES, wait).await?;
        let (tenant, lease) = Default::default();
        Ok(Self(Arc::new(Shared { budget, address, tenant, base, lease })))
    }

    /// Charges the request to a tenant too. Call it before anything is reserved.
    pub fn set_tenant(&self, tenant: &TenantId) {
        self.0.tenant.get_or_init(|| tenant.clone());
    }

    async fn lease(&self) -> MappedMutexGuard<'_, Lease> {
        let Shared { budget, address, tenant, lease, .. } = &*self.0;
        let new = || match tenant.get() {
            Some(tenant) => budget.lease(Purpose::TenantRequest, address.with_tenant(tenant)),
            None => budget.lease(Purpose::PublicRequest, *address),
        };
        MutexGuard::map(lease.lock().await, |lease| lease.get_or_insert_with(new))
    }

    pub async fn reserved(&self) -> usize {
        self.lease().await.bytes()
    }

    /// Reserves `more` bytes beside what the request has, after a brief wait if need be.
    pub async fn reserve(&self, more: usize) -> Result<(), Exhausted> {
        self.resize(self.reserved().await.saturating_add(more), MAX_WAIT).await
    }

    /// Sets all that the request has to `bytes`.
    pub async fn resize(&self, bytes: usize, wait: Duration) -> Result<(), Exhausted> {
        self.lease().await.resize(if bytes > Self::FREE_BYTES { bytes } else { 0 }, wait).await
    }

    /// Whether it holds memory of a kind that other requests are being refused.
    pub fn is_wanted_by_others(&self) -> bool {
        let lease = self.0.lease.try_lock();
        self.0.base.is_wanted_by_others()
            || lease.is_ok_and(|lease| lease.as_ref().is_some_and(Lease::is_wanted_by_others))
    }
}
