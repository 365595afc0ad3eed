//! The typed pairing code, and reading whatever a person enters in its place.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use super::identity::Scope;
use super::secret::{Digest, Secret};

/// Consonants only, so that a code spells no word and has no look-alike digits (RFC 8628).
const ALPHABET: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const LENGTH: usize = 8;
/// Room for a pasted link.
const MAX_INPUT_LENGTH: usize = 2048;

pub struct PairingCode(String);

impl PairingCode {
    pub fn random() -> Self {
        let letter = |_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())]);
        Self((0..LENGTH).map(letter).collect())
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

impl fmt::Display for PairingCode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (first, second) = self.0.split_at(LENGTH / 2);
        write!(formatter, "{first}-{second}")
    }
}

/// What a person entered in the pairing field.
pub enum PairingInput {
    Token(Secret),
    Code(PairingCode),
    Blank,
    Malformed,
}

impl PairingInput {
    /// Reads a code, a token or a whole link, ignoring case, width, spaces and punctuation.
    pub fn parse(text: &str) -> Self {
        if text.len() > MAX_INPUT_LENGTH {
            return Self::Malformed;
        }
        let text = text.rsplit_once("#pair=").map_or(text, |(_, token)| token);
        // Japanese keyboards give U+30FC for the dash key, and Unicode counts that as a letter.
        let is_significant = |c: &char| c.is_alphanumeric() && *c != '\u{30fc}';
        let plain = text.nfkc().filter(is_significant).collect::<String>().to_ascii_uppercase();
        if plain.is_empty() {
            Self::Blank
        } else if plain.len() == LENGTH && plain.bytes().all(|byte| ALPHABET.contains(&byte)) {
            Self::Code(PairingCode(plain))
        } else {
            Secret::parse(&plain).map_or(Self::Malformed, Self::Token)
        }
    }
}

/// What redeeming a pairing does: give a device a grant, or add a browser to the tenant.
#[derive(Clone, Copy)]
pub enum PairingPurpose {
    Grant(Scope),
    Join,
}
