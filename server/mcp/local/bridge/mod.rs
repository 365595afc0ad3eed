//! The local bridge between MCP processes and the extension.
//!
//! The process that holds the port runs the hub. Every process, that one included, joins the hub
//! as a relay, so a call takes one path whoever the hub is.

pub mod agent;
mod broker;
mod listener;
pub mod peer;
pub mod pin;
pub mod wire;
