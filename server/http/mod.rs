//! What the API, the site and MCP share to serve HTTP: extractors, middleware and connections.

pub mod bearer;
pub mod body;
pub mod credentials;
pub mod extract;
pub mod listener;
pub mod loopback;
pub mod middleware;
mod progress;
mod unread_body;
pub mod websocket;
