//! The local bridge between MCP processes and the extension.
//!
//! The process that holds the port runs the hub. Every process, that one included, joins the hub
//! as a relay, so a call takes one path whoever the hub is.

mod agent;
mod door;
mod hub;
mod link;
mod pin;
mod wire;

pub(super) use self::agent::{Agent, Agents};
pub(super) use self::link::Bridge;
pub(super) use self::pin::Pin;
pub(super) use self::wire::HubState;
