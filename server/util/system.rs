//! What the machine allows this process.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory that this process may use, in bytes: its cgroup's limit, or else the machine's.
pub fn memory_limit() -> Result<u64, sysinfo::Error> {
    let mut system = System::new()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only = ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(only, false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let cgroups = [own, system.cgroup_limits()].into_iter().flatten();
    Ok(cgroups.map(|limits| limits.total_memory).fold(system.total_memory(), u64::min))
}
