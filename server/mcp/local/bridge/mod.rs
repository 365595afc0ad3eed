//! The local bridge between `fsb mcp` processes and the extension.
//!
//! The process that holds the port runs the broker. Every process, that one included, joins it as a
//! peer. On the wire and in reports, the broker is called `hub` and a peer `relay`.

pub mod agent;
mod broker;
mod listener;
pub mod peer;
pub mod pin;
pub mod wire;
