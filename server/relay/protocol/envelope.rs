//! Reads a stock text frame: plain JSON, or JSON inside an `_lz` or `_ps` envelope.
//!
//! The relay must see the type that the receiver will see. So the whole message is checked, and
//! whatever two parsers could read differently is refused: a repeated key, a type beside an
//! envelope, or one envelope inside another. Only a source's page frames, which are most of the
//! traffic and carry no authority, are told by their first bytes.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use flate2::bufread::DeflateDecoder;
use flate2::{Decompress, FlushDecompress};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::frame::{Envelope, Frame, ParseError};
use super::lz;

const MAX_TYPE_LENGTH: usize = 128;
/// Enough base64 for the longest page type, behind the largest table that DEFLATE can start with.
const PREFIX_DIGITS: usize = 512;
const PREFIX_BYTES: usize = 32;

/// A source's frame that belongs to its page's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageFrame {
    Snapshot,
    Change,
}

impl PageFrame {
    pub fn of_type(kind: &[u8]) -> Option<Self> {
        match kind.strip_prefix(b"ext:dom-")? {
            b"snapshot" => Some(Self::Snapshot),
            b"mutations" | b"scroll" | b"overlay" | b"dialog" | b"media" | b"media-hint" => {
                Some(Self::Change)
            }
            _ => None,
        }
    }

    /// Recognises a page frame by its first bytes, if its type comes first, without parsing it.
    pub fn sniff(wire: &[u8]) -> Option<(Self, Envelope)> {
        let of_json = |json: &[u8]| {
            let rest = json.strip_prefix(br#"{"type":""#)?;
            Self::of_type(&rest[..rest.iter().take(PREFIX_BYTES).position(|byte| *byte == b'"')?])
        };
        let digits_after = |start: &[u8]| {
            let digits = wire.strip_prefix(start)?.strip_suffix(br#""}"#)?;
            // With no quote in it, the envelope has no further field.
            memchr::memchr(b'"', digits)
                .is_none()
                .then(|| &digits[..digits.len().min(PREFIX_DIGITS)])
        };
        if let Some(digits) = digits_after(br#"{"_lz":true,"d":""#) {
            Some((of_json(lz::prefix(digits, PREFIX_BYTES).as_bytes())?, Envelope::Lz))
        } else if let Some(digits) = digits_after(br#"{"_ps":"deflate-raw","d":""#) {
            let mut json = [0; PREFIX_BYTES];
            let compressed = STANDARD.decode(digits).ok()?;
            Decompress::new(false)
                .decompress(&compressed, &mut json, FlushDecompress::None)
                .ok()?;
            Some((of_json(&json)?, Envelope::Ps))
        } else {
            Some((of_json(wire).filter(|_| wire.ends_with(b"}"))?, Envelope::Plain))
        }
    }
}

/// A stock text frame that has been parsed and checked.
#[derive(Debug)]
pub struct StockMessage {
    pub kind: String,
    /// The message as JSON, out of its envelope.
    pub plain: Bytes,
    wire: Bytes,
    envelope: Envelope,
}

#[derive(Deserialize)]
struct TopLevelFields<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(rename = "_lz")]
    lz: Option<bool>,
    #[serde(rename = "_ps")]
    ps: Option<String>,
    #[serde(rename = "d", borrow)]
    data: Option<&'a serde_json::value::RawValue>,
    /// Named so that a repeat is refused.
    #[serde(rename = "payload")]
    _payload: Option<IgnoredAny>,
}

impl<'a> TopLevelFields<'a> {
    fn parse(json: &'a [u8]) -> Result<Self, ParseError> {
        // Serde would also fill a struct from an array.
        let object = str::from_utf8(json).ok().filter(|text| text.trim_start().starts_with('{'));
        object.and_then(|text| serde_json::from_str(text).ok()).ok_or(ParseError::NotAMessage)
    }

    fn into_type(self) -> Result<String, ParseError> {
        let is_bare = self.lz.is_none() && self.ps.is_none();
        self.kind
            .filter(|kind| is_bare && kind.len() <= MAX_TYPE_LENGTH)
            .ok_or(ParseError::NotAMessage)
    }

    fn compressed(&self) -> Result<Cow<'a, str>, ParseError> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

        let text = self.data.and_then(|raw| serde_json::from_str::<Text>(raw.get()).ok());
        text.map(|text| text.0).ok_or(ParseError::Corrupt)
    }
}

impl StockMessage {
    /// Parses and checks a frame, which may decompress to at most `limit` bytes.
    pub fn parse(wire: Bytes, limit: usize) -> Result<Self, ParseError> {
        let outer = TopLevelFields::parse(&wire)?;
        let (envelope, plain) = match (&outer.kind, outer.lz, outer.ps.as_deref()) {
            (None, Some(true), None) => {
                (Envelope::Lz, lz::decode(&outer.compressed()?, limit)?.into())
            }
            (None, None, Some("deflate-raw")) => {
                let compressed =
                    STANDARD.decode(&*outer.compressed()?).map_err(|_| ParseError::Corrupt)?;
                (Envelope::Ps, Bytes::from(inflate(&compressed, limit)?))
            }
            _ => {
                let kind = outer.into_type()?;
                return Ok(Self { kind, plain: wire.clone(), wire, envelope: Envelope::Plain });
            }
        };
        Ok(Self { kind: TopLevelFields::parse(&plain)?.into_type()?, plain, wire, envelope })
    }

    /// The frame as it arrived.
    pub fn into_frame(self) -> Frame {
        Frame::Text(self.wire, self.envelope)
    }
}

/// Inflates raw DEFLATE to at most `limit` bytes.
fn inflate(compressed: &[u8], limit: usize) -> Result<Vec<u8>, ParseError> {
    let mut plain = Vec::new();
    match DeflateDecoder::new(compressed).take(limit as u64 + 1).read_to_end(&mut plain) {
        Ok(length) if length > limit => Err(ParseError::TooLarge),
        Ok(_) => Ok(plain),
        Err(_) => Err(ParseError::Corrupt),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::{Value, json};

    use super::*;

    const ENVELOPES: &[Envelope] = &[Envelope::Plain, Envelope::Lz, Envelope::Ps];

    fn wrap(json: &str, envelope: Envelope) -> String {
        match envelope {
            Envelope::Plain => json.to_owned(),
            Envelope::Lz => {
                json!({ "_lz": true, "d": lz_str::compress_to_base64(json) }).to_string()
            }
            Envelope::Ps => {
                let mut compressed = Vec::new();
                let level = flate2::Compression::fast();
                let mut encoder = flate2::read::DeflateEncoder::new(json.as_bytes(), level);
                encoder.read_to_end(&mut compressed).unwrap();
                json!({ "_ps": "deflate-raw", "d": STANDARD.encode(compressed) }).to_string()
            }
        }
    }

    fn kind_of(wire: String) -> Result<String, ParseError> {
        StockMessage::parse(wire.into(), 4096).map(|message| message.kind)
    }

    #[test]
    fn ambiguous_messages_are_refused_in_every_envelope() {
        let hidden = wrap(r#"{"type":"b"}"#, Envelope::Lz);
        for json in [
            r#"{"type":"a","payload":{},"type":"b"}"#,
            r#"{"type":"a","typ\u0065":"b"}"#,
            r#"{"type":null,"type":"b"}"#,
            r#"{"type":["a"]}"#,
            r#"["a",null,null,null,null]"#,
            r#"{"type":"a"}{"type":"b"}"#,
            &hidden.replacen('{', r#"{"type":"a","#, 1),
            &hidden.replacen('{', r#"{"d":"N4XyA===","#, 1),
            &wrap(&hidden, Envelope::Ps),
        ] {
            for envelope in ENVELOPES {
                assert_eq!(kind_of(wrap(json, *envelope)), Err(ParseError::NotAMessage), "{json}");
            }
        }
    }

    #[test]
    fn decompression_stops_at_the_limit() {
        let json = json!({ "type": "a", "payload": "x".repeat(5000) }).to_string();
        assert_eq!(kind_of(wrap(&json, Envelope::Lz)), Err(ParseError::TooLarge));
        assert_eq!(kind_of(wrap(&json, Envelope::Ps)), Err(ParseError::TooLarge));
    }

    #[test]
    fn a_page_may_hold_half_a_surrogate_pair_or_nest_deeply() {
        let nested = format!("{}{}", "[".repeat(1000), "]".repeat(1000));
        for payload in [r#""\ud83e""#, &nested] {
            assert_eq!(kind_of(format!(r#"{{"type":"a","payload":{payload}}}"#)).unwrap(), "a");
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn finds_the_type_wherever_it_stands(
            kind in ".{0,20}",
            text in ".{0,200}",
            type_first in any::<bool>(),
            envelope in select(ENVELOPES),
        ) {
            let (name, payload) = (json!(kind), json!({ "type": "decoy", "text": text }));
            let json = match type_first {
                true => format!(r#"{{"type":{name},"payload":{payload}}}"#),
                false => format!(r#" {{ "payload": {payload}, "type": {name} }}"#),
            };
            let message = StockMessage::parse(wrap(&json, envelope).into(), 4096).unwrap();
            prop_assert_eq!((message.kind, message.envelope), (kind, envelope));
            prop_assert_eq!(message.plain, json);
        }

        #[test]
        fn a_page_frame_is_known_by_its_start_in_every_envelope(
            kind in "ext:dom-(snapshot|mutations|media|media-hint|ready|snapshots)",
            text in ".{0,2000}",
            envelope in select(ENVELOPES),
        ) {
            let json = format!(r#"{{"type":"{kind}","payload":{}}}"#, json!(text));
            let expected = PageFrame::of_type(kind.as_bytes()).map(|page| (page, envelope));
            prop_assert_eq!(PageFrame::sniff(wrap(&json, envelope).as_bytes()), expected);
        }

        #[test]
        fn arbitrary_bytes_are_never_taken_for_a_message(
            start in select(&["", r#"{"_lz":true,"d":""#, r#"{"_ps":"deflate-raw","d":""#][..]),
            noise in prop_oneof![vec(any::<u8>(), 0..80), "[A-Za-z0-9+/]{0,80}".prop_map(String::into_bytes)],
        ) {
            let wire = [start.as_bytes(), &noise, br#""}"#].concat();
            prop_assert_eq!(PageFrame::sniff(&wire), None);
            prop_assert!(StockMessage::parse(wire.into(), 4096).is_err());
        }

        #[test]
        fn a_damaged_frame_is_refused_or_read_as_another_parser_reads_it(
            envelope in select(ENVELOPES),
            damage in vec(any::<(prop::sample::Index, u8)>(), 1..3),
        ) {
            let mut wire = wrap(r#"{"type":"dash:a","typf":"b","payload":"text"}"#, envelope).into_bytes();
            for (at, byte) in damage {
                *at.get_mut(&mut wire) = byte;
            }
            if let Ok(message) = StockMessage::parse(wire.into(), 4096) {
                let other: Value = serde_json::from_slice(&message.plain).unwrap();
                prop_assert_eq!(&other["type"], &json!(message.kind));
            }
        }
    }
}
