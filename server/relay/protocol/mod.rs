//! What travels on a relay socket, and who may send it. `docs/relay.md` is the reference.

pub mod envelope;
mod frame;
pub mod header;
mod lz;
mod member;
pub mod notice;
pub mod policy;

pub use self::{frame::*, member::*};
