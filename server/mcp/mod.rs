//! The Model Context Protocol, through which AI clients call the extension's tools.
//!
//! `local` reaches a browser on this machine, and `remote` reaches one through the relay. Both
//! serve a client with a `session`. `install` adds `fsb mcp` to clients' settings.

pub mod cli;
mod install;
mod local;
pub(crate) mod remote;
mod session;
