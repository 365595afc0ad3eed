//! The FSB server: it authorises browsers and their viewers, relays frames between them, and
//! serves the dashboard and the extension.

pub mod admin;
mod app;
mod auth;
mod clock;
mod cluster;
pub mod config;
mod error;
mod extract;
mod health;
mod hub;
mod limits;
mod lock;
pub mod mcp;
mod model;
pub mod observe;
mod openapi;
mod pairing;
mod relay;
mod revocations;
pub mod server;
pub mod site;
mod stats;
mod store;
mod sync;
#[cfg(test)]
mod testing;
