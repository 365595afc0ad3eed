//! The FSB server: it authorises browsers and their viewers, relays frames between them, and
//! serves the dashboard and the extension.
//!
//! To find the code for a request, start at the route table in `api/routes.rs`. Modules import
//! only from lower layers, which `docs/architecture.md` lists.

pub mod admin;
mod api;
mod auth;
mod bundle;
pub mod config;
mod domain;
mod error;
mod http;
mod hub;
mod limits;
pub mod mcp;
mod memory;
pub mod observe;
mod relay;
pub mod server;
pub mod site;
mod state;
mod stats;
mod store;
mod util;
