//! Black-box tests of the built binary, over HTTP, WebSockets and the command line.
//! They use SQLite, or Postgres if `FSB_TEST_DATABASE=postgres`.

mod admin;
mod budget;
mod cli;
mod cluster;
mod deploy;
mod faults;
mod fly_replay;
mod grants;
mod help_links;
mod hub;
mod keys;
mod limits;
mod map_files;
mod matrix;
mod mcp;
mod mcp_bridge;
mod mcp_install;
mod mcp_support;
mod memory;
mod mixed;
mod native;
mod observe;
mod openapi;
mod overview;
mod pairing;
mod public_paths;
mod released;
mod remote;
mod scopes;
mod site;
mod stats;
mod stock;
mod storage;
mod support;
mod sync;
