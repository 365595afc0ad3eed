//! Turns a client's bytes into messages, however the bytes are split.

use bytes::Bytes;

use super::{FINAL, LENGTH_16, LENGTH_64, opcode};
use crate::relay::protocol::{CloseReason, MAX_FRAME_BYTES};

const MASKED: u8 = 0x80;
const MAX_CONTROL_BYTES: usize = 125;

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Text(Bytes),
    Binary(Bytes),
    Ping(Bytes),
    Pong,
    /// With the peer's code, if it gave one.
    Close(Option<u16>),
}

/// What [`Parser::next`] found.
#[derive(Debug, PartialEq)]
pub enum Parsed {
    Message(Message),
    /// More bytes are needed. What is left of the input must come first among them.
    Incomplete,
    /// The message's memory was refused. The same input can be tried again.
    NoMemory,
}

struct Header {
    /// The flags and the opcode.
    first: u8,
    length: u64,
    mask: [u8; 4],
}

/// The frame whose payload is being read.
struct Payload {
    remaining: usize,
    /// Turned so that it starts at the next byte.
    mask: [u8; 4],
    is_final: bool,
}

#[derive(Default)]
pub struct Parser {
    message: Vec<u8>,
    /// The opcode of the message that has begun.
    opcode: Option<u8>,
    payload: Option<Payload>,
}

/// Splits a frame's header from the input, or returns `None` if it is not whole.
fn split_header(input: &[u8]) -> Result<Option<(Header, &[u8])>, CloseReason> {
    let Some((&[first, second], rest)) = input.split_first_chunk() else { return Ok(None) };
    if second & MASKED == 0 {
        return Err(CloseReason::BadFraming);
    }
    let length = match second & !MASKED {
        LENGTH_16 => {
            rest.split_first_chunk().map(|(n, rest)| (u16::from_be_bytes(*n).into(), rest))
        }
        LENGTH_64 => rest.split_first_chunk().map(|(n, rest)| (u64::from_be_bytes(*n), rest)),
        short => Some((short.into(), rest)),
    };
    Ok(length.and_then(|(length, rest)| {
        rest.split_first_chunk().map(|(&mask, rest)| (Header { first, length, mask }, rest))
    }))
}

/// Appends masked bytes to `out`, unmasked.
fn unmask_into(out: &mut Vec<u8>, masked: &[u8], mask: [u8; 4]) {
    let start = out.len();
    out.extend_from_slice(masked);
    let (words, rest) = out[start..].as_chunks_mut();
    let key = u32::from_ne_bytes(mask);
    words.iter_mut().for_each(|word| *word = (u32::from_ne_bytes(*word) ^ key).to_ne_bytes());
    rest.iter_mut().zip(mask).for_each(|(byte, key)| *byte ^= key);
}

fn control_message(opcode: u8, masked: &[u8], mask: [u8; 4]) -> Message {
    let mut payload = Vec::new();
    unmask_into(&mut payload, masked, mask);
    match opcode {
        opcode::PING => Message::Ping(payload.into()),
        opcode::PONG => Message::Pong,
        _ => Message::Close(payload.first_chunk().copied().map(u16::from_be_bytes)),
    }
}

impl Parser {
    /// The memory that an unfinished message holds.
    pub fn capacity(&self) -> usize {
        self.message.capacity()
    }

    /// The bytes that the current frame still lacks.
    pub fn remaining(&self) -> usize {
        self.payload.as_ref().map_or(0, |payload| payload.remaining)
    }

    /// Reads from the start of `input` up to the end of one message. `reserve` is asked for the
    /// memory of a message that goes on past the input.
    pub fn next(
        &mut self,
        input: &mut &[u8],
        mut reserve: impl FnMut(usize) -> bool,
    ) -> Result<Parsed, CloseReason> {
        loop {
            if let Some(payload) = &mut self.payload {
                let (now, later) = input.split_at(payload.remaining.min(input.len()));
                unmask_into(&mut self.message, now, payload.mask);
                (*input, payload.remaining) = (later, payload.remaining - now.len());
                if payload.remaining > 0 {
                    payload.mask.rotate_left(now.len() % 4);
                    return Ok(Parsed::Incomplete);
                }
                if self.payload.take().is_some_and(|payload| payload.is_final) {
                    return self.finish().map(Parsed::Message);
                }
            }
            let Some((Header { first, length, mask }, rest)) = split_header(input)? else {
                return Ok(Parsed::Incomplete);
            };
            // The reserved bits stay in the opcode, so that a frame with one matches nothing.
            let (is_final, opcode) = (first & FINAL != 0, first & !FINAL);
            let length = usize::try_from(length).unwrap_or(usize::MAX);
            match (opcode, self.opcode) {
                (opcode::TEXT | opcode::BINARY, None) | (opcode::CONTINUATION, Some(_)) => {}
                (opcode::CLOSE..=opcode::PONG, _) if is_final && length <= MAX_CONTROL_BYTES => {
                    let Some((masked, rest)) = rest.split_at_checked(length) else {
                        return Ok(Parsed::Incomplete);
                    };
                    *input = rest;
                    return Ok(Parsed::Message(control_message(opcode, masked, mask)));
                }
                _ => return Err(CloseReason::BadFraming),
            }
            let size = self.message.len().saturating_add(length);
            if size > MAX_FRAME_BYTES {
                return Err(CloseReason::TooLarge);
            }
            if (!is_final || length > rest.len()) && !reserve(size) {
                return Ok(Parsed::NoMemory);
            }
            self.message.reserve_exact(length);
            self.opcode.get_or_insert(opcode);
            (*input, self.payload) = (rest, Some(Payload { remaining: length, mask, is_final }));
        }
    }

    fn finish(&mut self) -> Result<Message, CloseReason> {
        let bytes = Bytes::from(std::mem::take(&mut self.message));
        match self.opcode.take() {
            Some(opcode::BINARY) => Ok(Message::Binary(bytes)),
            _ if simdutf8::basic::from_utf8(&bytes).is_ok() => Ok(Message::Text(bytes)),
            _ => Err(CloseReason::BadText),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use tokio_tungstenite::tungstenite::protocol::frame::coding::OpCode;
    use tokio_tungstenite::tungstenite::protocol::frame::{Frame, FrameHeader};

    use super::*;

    /// Encodes a client's frame with another implementation.
    fn frame(opcode: u8, is_final: bool, payload: &[u8]) -> Vec<u8> {
        let (opcode, mask) = (OpCode::from(opcode), Some([1, 22, 133, 244]));
        let header = FrameHeader { is_final, opcode, mask, ..FrameHeader::default() };
        let mut wire = Vec::new();
        Frame::from_payload(header, payload.to_vec().into()).format(&mut wire).unwrap();
        wire
    }

    /// Parses bytes that arrive `step` at a time. Every other request for memory is refused.
    fn parse(wire: &[u8], step: usize) -> Result<Vec<Message>, CloseReason> {
        let (mut parser, mut kept, mut messages) = (Parser::default(), Vec::new(), Vec::new());
        let (mut is_granted, mut reserved) = (true, 0);
        for piece in wire.chunks(step) {
            kept.extend_from_slice(piece);
            let mut input = &kept[..];
            loop {
                let reserve = |size| {
                    is_granted = !is_granted;
                    reserved = if is_granted { size } else { reserved };
                    is_granted
                };
                match parser.next(&mut input, reserve)? {
                    Parsed::Message(message) => messages.push(message),
                    Parsed::Incomplete => break,
                    Parsed::NoMemory => {}
                }
            }
            assert!(parser.capacity() <= reserved && input.len() <= 6 + MAX_CONTROL_BYTES);
            kept = input.to_vec();
        }
        Ok(messages)
    }

    #[test]
    fn what_the_standard_forbids_is_refused() {
        let half = vec![0; MAX_FRAME_BYTES / 2 + 1];
        let begun = frame(opcode::BINARY, false, &half);
        for (wire, reason) in [
            (vec![0x82, 1, 0], CloseReason::BadFraming),
            (vec![0xc2, 0x80, 0, 0, 0, 0], CloseReason::BadFraming),
            (frame(3, true, b""), CloseReason::BadFraming),
            (frame(opcode::CONTINUATION, true, b"a"), CloseReason::BadFraming),
            (frame(opcode::PING, false, b""), CloseReason::BadFraming),
            (frame(opcode::PING, true, &[0; 126]), CloseReason::BadFraming),
            ([&begun[..], &frame(opcode::TEXT, true, b"")].concat(), CloseReason::BadFraming),
            (frame(opcode::TEXT, true, b"\xff"), CloseReason::BadText),
            ([begun, frame(opcode::CONTINUATION, true, &half)].concat(), CloseReason::TooLarge),
            ([&[0x82][..], &[0xff; 13]].concat(), CloseReason::TooLarge),
        ] {
            assert_eq!(parse(&wire, 1000), Err(reason));
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn messages_survive_any_fragments_and_splits(
            sent in vec((".{0,50}", prop_oneof![Just(1), 0..1500usize], any::<bool>(), 1..4usize), 0..4),
            step in prop_oneof![3..20usize, 20..100_000usize],
        ) {
            let (mut wire, mut expected) = (Vec::new(), Vec::new());
            for (text, times, is_text, fragments) in sent {
                let bytes = Bytes::from(text.repeat(times));
                for index in 0..fragments {
                    let first = if is_text { opcode::TEXT } else { opcode::BINARY };
                    let [from, to] = [index, index + 1].map(|at| bytes.len() * at / fragments);
                    wire.extend(frame(opcode::PING, true, b"between"));
                    expected.push(Message::Ping("between".into()));
                    wire.extend(frame(if index == 0 { first } else { 0 }, index + 1 == fragments, &bytes[from..to]));
                }
                expected.push(if is_text { Message::Text(bytes) } else { Message::Binary(bytes) });
            }
            wire.extend(frame(opcode::CLOSE, true, b"\x03\xe8bye"));
            expected.push(Message::Close(Some(1000)));
            prop_assert_eq!(parse(&wire, step), Ok(expected));
        }

        #[test]
        fn noise_reads_the_same_however_it_is_split(noise in vec(prop_oneof![any::<u8>(), 0x80..0x8bu8], 0..60)) {
            prop_assert_eq!(parse(&noise, 1), parse(&noise, 100));
        }
    }
}
