//! What the server tells its operator: logs, traces and metrics.

pub mod logs;
pub(crate) mod metrics;
