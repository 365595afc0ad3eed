//! What travels on a relay socket, and who may send it. `docs/relay.md` is the reference.

mod conversion;
pub mod envelope;
mod frame;
#[cfg(test)]
mod golden_tests;
pub mod header;
mod link;
mod lz;
mod member;
pub mod notice;
pub mod policy;

pub use self::conversion::Conversions;
pub use self::envelope::StockMessage;
pub use self::notice::Notice;
pub use self::policy::{Action, Input, Refusal, StreamFrame};
pub use self::{frame::*, link::*, member::*};
