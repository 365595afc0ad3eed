//! What the server tells its operator: logs and traces, metrics, and a record of each request.

pub mod logs;
pub(crate) mod metrics;
pub(crate) mod requests;
