//! MCP: AI clients call the extension's tools, through the local bridge or the relay.

mod bridge;
mod browser;
mod catalog;
pub mod cli;
mod disk;
mod doctor;
mod handler;
mod http;
mod install;
mod loopback;
mod progress;
pub(crate) mod remote;
mod results;
mod serve;
mod settings;
