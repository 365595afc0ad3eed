//! Tests of the budget's rules.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

const MIB: usize = 1 << 20;

fn tenant(number: u32) -> Holders {
    Holders::of_address(("address", number)).with_tenant(number)
}

/// Takes leases of a MiB, each for the holders that `holders` gives, until one is refused.
fn fill(
    budget: &Arc<Budget>,
    purpose: Purpose,
    holders: impl Fn(u32) -> Holders,
) -> (Vec<Lease>, Exhausted) {
    let mut leases = Vec::new();
    loop {
        let mut lease = budget.lease(purpose, holders(leases.len() as u32));
        match lease.try_resize(MIB) {
            Ok(()) => leases.push(lease),
            Err(cause) => return (leases, cause),
        }
    }
}

#[test]
fn a_tenant_or_an_address_stops_at_its_share_and_others_carry_on() {
    let many_addresses = |n| Holders::of_address(("address", n)).with_tenant(0u32);
    let many_tenants = |n| Holders::of_address(("address", 0u32)).with_tenant(n);
    for holders in [many_addresses, many_tenants] as [fn(u32) -> Holders; 2] {
        let budget = Budget::new(128 * MIB, true);
        let (leases, cause) = fill(&budget, Purpose::TenantRequest, holders);
        assert_eq!((leases.len(), cause), (8, Exhausted::Share));
        assert!(!leases[0].is_wanted_by_others());
        assert_eq!(budget.lease(Purpose::TenantRequest, tenant(99)).try_resize(60 * MIB), Ok(()));
        assert_eq!(budget.lease(Purpose::IncomingFrame, tenant(0)).try_resize(MIB), Ok(()));
    }
}

#[test]
fn many_heavy_holders_of_every_kind_leave_room_for_a_light_one() {
    let budget = Budget::new(128 * MIB, true);
    let loads =
        [Purpose::PublicRequest, Purpose::TenantRequest, Purpose::IncomingFrame, Purpose::Backlog];
    let filled = loads.map(|purpose| fill(&budget, purpose, tenant));
    for (purpose, (leases, cause)) in loads.into_iter().zip(&filled) {
        assert_eq!(*cause, Exhausted::Server);
        assert!(leases[0].is_wanted_by_others());
        assert_eq!(budget.lease(purpose, tenant(999)).try_resize(256 << 10), Ok(()));
    }
    assert_eq!(budget.cache_limit(), 48 * MIB);
}

#[test]
fn the_last_of_the_budget_is_kept_for_light_holders() {
    let budget = Budget::new(128 * MIB, true);
    let (_sockets, _) = fill(&budget, Purpose::Socket, |_| Holders::default());
    let (_uploads, cause) = fill(&budget, Purpose::TenantRequest, tenant);
    assert_eq!((budget.cache_limit(), cause), (24 * MIB, Exhausted::Server));
    assert_eq!(budget.lease(Purpose::TenantRequest, tenant(999)).try_resize(256 << 10), Ok(()));
}

#[test]
fn work_that_has_begun_can_grow_when_new_work_cannot_start() {
    let budget = Budget::new(128 * MIB, true);
    let (mut leases, _) = fill(&budget, Purpose::TenantRequest, |_| tenant(0));
    assert_eq!(leases[0].try_resize(45 * MIB), Ok(()));
    assert_eq!(leases[1].try_resize(45 * MIB), Err(Exhausted::Share));
    leases[0].shrink_to(0);
    assert_eq!(leases[1].try_resize(45 * MIB), Ok(()));
}

proptest! {
    #![proptest_config(crate::util::seeded())]

    #[test]
    fn leases_never_pass_the_budget_and_all_is_given_back(
        owners in vec((select(&Purpose::ALL[..]), 0..4u32), 1..40),
        steps in vec((any::<Index>(), prop_oneof![0..MIB, 0..40 * MIB]), 0..200),
    ) {
        let budget = Budget::new(64 * MIB, true);
        let mut leases: Vec<_> = owners.iter().map(|(purpose, n)| budget.lease(*purpose, tenant(*n))).collect();
        for (which, bytes) in steps {
            let lease = which.get_mut(&mut leases);
            let before = lease.bytes();
            let is_granted = lease.try_resize(bytes).is_ok();
            prop_assert!(is_granted || bytes > before);
            prop_assert_eq!(lease.bytes(), if is_granted { bytes } else { before });
            let sum: usize = leases.iter().map(Lease::bytes).sum();
            prop_assert!(sum <= budget.size);
            prop_assert_eq!(Purpose::ALL.map(|purpose| budget.held(purpose)).iter().sum::<usize>(), sum);
        }
        drop(leases);
        prop_assert_eq!(budget.cache_limit(), budget.size);
        prop_assert!(lock(&budget.accounts).iter().all(|account| account.by_holder.is_empty()));
    }
}
