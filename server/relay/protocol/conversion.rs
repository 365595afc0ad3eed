//! Unpacks a stock frame for a client that does not read its envelope.

use bytes::Bytes;

use super::envelope::StockMessage;
use super::frame::{Envelope, Frame, ParseError};
use super::member::Client;
use super::policy::{MAX_PAGE_MESSAGE_BYTES, Refusal};

/// Converts frames, and remembers the last, so that a room's viewers share one unpacked copy.
#[derive(Default)]
pub struct Conversions {
    last: Option<(Bytes, Result<Bytes, ParseError>)>,
    /// The bytes that it has unpacked, counting the most possible for an unreadable frame.
    pub work: usize,
}

impl Conversions {
    /// Puts a frame into a form that the client reads. Our own viewer cannot bound what `_lz`
    /// expands to, so that is checked for it. A frame that has been converted stays as it is.
    #[inline]
    pub fn convert(&mut self, frame: &mut Frame, client: Client) {
        if let (Frame::Text(wire, Envelope::Ps), Client::Fsb)
        | (Frame::Text(wire, Envelope::Lz), Client::PhantomStream | Client::Native) =
            (&*frame, client)
        {
            *frame = match self.unpack(wire) {
                Ok(_) if client == Client::Native => Frame::Text(wire.clone(), Envelope::Plain),
                Ok(plain) => Frame::Text(plain, Envelope::Plain),
                Err(cause) => Refusal::Malformed(cause).frame(),
            };
        }
    }

    fn unpack(&mut self, wire: &Bytes) -> Result<Bytes, ParseError> {
        self.last.take_if(|(last, _)| last != wire);
        let unpack = || {
            let plain = StockMessage::parse(wire.clone(), MAX_PAGE_MESSAGE_BYTES).map(|m| m.plain);
            self.work += plain.as_ref().map_or(MAX_PAGE_MESSAGE_BYTES, Bytes::len);
            (wire.clone(), plain)
        };
        self.last.get_or_insert_with(unpack).1.clone()
    }
}
