//! FSB's core types, and the rules for parsing them. Nothing here does I/O.

mod device_name;
mod identity;
mod map_facts;
mod map_file;
mod map_json;
pub mod oauth;
mod pack;
mod pairing_code;
mod secret;
mod site_map;
mod stock_crawl;
mod sync;
pub mod telemetry;
mod text;
mod time;

pub use self::{device_name::*, identity::*, map_facts::*, pack::*, pairing_code::*};
pub use self::{secret::*, site_map::*, sync::*, text::*, time::*};
