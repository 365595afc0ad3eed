//! Black-box tests of the built binary, over HTTP, WebSockets and the command line.

mod cli;
mod grants;
mod keys;
mod memory;
mod mixed;
mod native;
mod pairing;
mod scopes;
mod site;
mod stock;
mod support;
