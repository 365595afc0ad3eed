//! Decodes lz-string's `compressToBase64` with a cap on the output, which the `lz-str` crate lacks.
//!
//! The format is LZW over UTF-16 code units. Codes grow a bit wider as the dictionary doubles;
//! code 0 or 1 announces an 8- or 16-bit literal, and code 2 ends the stream.

use super::frame::ParseError;

/// Dictionary entries are numbered from here.
const FIRST_ENTRY: usize = 3;

/// A dictionary entry, as a stretch of the output so far.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    length: u32,
}

struct BitReader<'a> {
    digits: std::slice::Iter<'a, u8>,
    buffer: u64,
    bit_count: u32,
}

impl BitReader<'_> {
    /// Reads `width` bits. A base64 digit gives its high bit first; a number, its low bit.
    fn take(&mut self, width: u32) -> Result<usize, ParseError> {
        while self.bit_count < width {
            let digit = match self.digits.next() {
                Some(c @ b'A'..=b'Z') => c - b'A',
                Some(c @ b'a'..=b'z') => c - b'a' + 26,
                Some(c @ b'0'..=b'9') => c - b'0' + 52,
                Some(b'+') => 62,
                Some(b'/') => 63,
                _ => return Err(ParseError::Corrupt),
            };
            self.buffer |= u64::from(digit.reverse_bits() >> 2) << self.bit_count;
            self.bit_count += 6;
        }
        let value = self.buffer & ((1 << width) - 1);
        self.buffer >>= width;
        self.bit_count -= width;
        Ok(value as usize)
    }
}

/// Decompresses the text, unless its UTF-8 would be longer than `limit` bytes.
pub fn decode(base64: &str, limit: usize) -> Result<String, ParseError> {
    let mut units = Vec::new();
    decompress_into(base64.as_bytes(), limit, &mut units)?;
    Some(String::from_utf16_lossy(&units)).filter(|t| t.len() <= limit).ok_or(ParseError::TooLarge)
}

/// Decompresses as much as it can, stopping soon after `length` UTF-16 units.
pub fn prefix(base64: &[u8], length: usize) -> String {
    let mut units = Vec::new();
    decompress_into(base64, length, &mut units).ok();
    String::from_utf16_lossy(&units)
}

fn decompress_into(base64: &[u8], limit: usize, units: &mut Vec<u16>) -> Result<(), ParseError> {
    let max_units = limit.min(u32::MAX as usize / 2);
    let mut bits = BitReader { digits: base64.iter(), buffer: 0, bit_count: 0 };
    let mut entries: Vec<Span> = Vec::new();
    let mut previous: Option<Span> = None;
    loop {
        let start = units.len() as u32;
        // The highest possible code names the entry that this very step completes.
        let highest = FIRST_ENTRY + entries.len();
        // An entry is the previous output plus the first unit of this one, which follows it.
        let completed = previous.map(|span| Span { length: span.length + 1, ..span });
        match bits.take(highest.ilog2() + 1)? {
            code @ (0 | 1) => {
                units.push(bits.take(if code == 0 { 8 } else { 16 })? as u16);
                entries.push(Span { start, length: 1 });
            }
            2 => return Ok(()),
            code => {
                let span = match entries.get(code - FIRST_ENTRY) {
                    Some(span) => *span,
                    None => previous.filter(|_| code == highest).ok_or(ParseError::Corrupt)?,
                };
                let from = span.start as usize;
                units.extend_from_within(from..from + span.length as usize);
                if code == highest {
                    units.push(units[from]);
                }
            }
        }
        if units.len() > max_units {
            return Err(ParseError::TooLarge);
        }
        entries.extend(completed);
        previous = Some(Span { start, length: units.len() as u32 - start });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_what_lz_string_writes() {
        assert_eq!(decode("N4XyA===", 99).unwrap(), "{}");
        assert_eq!(decode("N4IgLgngDgpiBcIoEsB2BzEBfIA=", 99).unwrap(), r#"{"type":"ping"}"#);
        assert_eq!(decode("JePg3AG7Q===", 99).unwrap(), "é🦀");
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn round_trips_up_to_the_limit_and_no_further(text in "[ab]{1,900}|(.{1,9}x{0,40}){1,30}") {
            let packed = lz_str::compress_to_base64(&text);
            prop_assert_eq!(decode(&packed, text.len() - 1), Err(ParseError::TooLarge));
            prop_assert_eq!(decode(&packed, text.len()), Ok(text));
        }

        #[test]
        fn arbitrary_digits_fail_or_agree_with_the_reference(digits in "[A-Za-z0-9+/]{0,60}") {
            if let Ok(text) = decode(&digits, 500) {
                let reference = lz_str::decompress_from_base64(&digits).unwrap_or_default();
                prop_assert_eq!(text, String::from_utf16_lossy(&reference));
            }
        }

        #[test]
        fn a_cut_stream_is_corrupt(text in "[a-z]{40,200}", kept in 0..20usize) {
            let packed = lz_str::compress_to_base64(&text);
            prop_assert_eq!(decode(&packed[..kept], 999), Err(ParseError::Corrupt));
        }
    }
}
