//! The FSB server: it authorises browsers and their viewers, relays frames between them, and
//! serves the dashboard and the extension.

mod app;
mod auth;
mod clock;
pub mod config;
mod error;
mod extract;
mod limits;
mod model;
mod pairing;
mod relay;
pub mod server;
pub mod site;
mod store;
