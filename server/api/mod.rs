//! The HTTP API. `routes` lists every path, and each other file has one subject's handlers.

mod auth;
mod grants;
mod health;
mod maps;
mod oauth_clients;
mod oauth_consent;
mod oauth_tokens;
mod openapi;
mod overview;
mod packs;
mod pairing;
mod prelude;
mod recordings;
pub mod routes;
mod socket;
mod stats;
mod sync;
mod telemetry;
mod tenant;
