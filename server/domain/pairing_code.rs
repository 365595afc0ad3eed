//! The codes that people type, for pairing and for recovery, and reading whatever they enter.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use super::identity::Scope;
use super::secret::{Digest, Secret};

/// Consonants only, so that a code spells no word and has no look-alike digits (RFC 8628).
const ALPHABET: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const LENGTH: usize = 8;
/// 121 bits, since a recovery code does not expire.
pub const RECOVERY_CODE_LENGTH: usize = 28;
const GROUP_LENGTH: usize = 4;
/// Room for a pasted link.
const MAX_INPUT_LENGTH: usize = 2048;

fn random_letters(length: usize) -> String {
    (0..length).map(|_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())])).collect()
}

fn in_groups(code: &str) -> String {
    code.as_bytes().chunks(GROUP_LENGTH).map(String::from_utf8_lossy).collect::<Vec<_>>().join("-")
}

/// Keeps the letters and digits of what was typed, in upper case and at their usual width.
fn significant(typed: &str) -> String {
    // Japanese keyboards give U+30FC for the dash key, and Unicode counts that as a letter.
    let is_significant = |c: &char| c.is_alphanumeric() && *c != '\u{30fc}';
    typed.nfkc().filter(is_significant).collect::<String>().to_ascii_uppercase()
}

fn is_code(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

/// Lets a new browser into a tenant whose browsers are lost. It has no `Debug`, to stay out of logs.
pub struct RecoveryCode(String);

impl RecoveryCode {
    pub fn random() -> Self {
        Self(random_letters(RECOVERY_CODE_LENGTH))
    }

    /// Reads a code, ignoring case, width, spaces and punctuation.
    pub fn parse(typed: &str) -> Option<Self> {
        let plain = (typed.len() <= MAX_INPUT_LENGTH).then(|| significant(typed))?;
        is_code(&plain, RECOVERY_CODE_LENGTH).then_some(Self(plain))
    }

    pub fn expose(&self) -> String {
        in_groups(&self.0)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

pub struct PairingCode(String);

impl PairingCode {
    pub fn random() -> Self {
        Self(random_letters(LENGTH))
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

impl fmt::Display for PairingCode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&in_groups(&self.0))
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
        // The extension adds `&key=` to a link.
        let in_link = text.rsplit_once("#pair=").and_then(|(_, rest)| rest.split('&').next());
        let text = in_link.unwrap_or(text);
        let plain = significant(text);
        if plain.is_empty() {
            Self::Blank
        } else if is_code(&plain, LENGTH) {
            Self::Code(PairingCode(plain))
        } else {
            Secret::parse(&plain).map_or(Self::Malformed, Self::Token)
        }
    }
}

/// What redeeming a pairing does.
#[derive(Clone, Copy)]
pub enum PairingPurpose {
    /// Gives a device a grant.
    Grant(Scope),
    /// Puts an OAuth client's request before the browser's owner.
    OAuth,
    /// Adds a browser to the tenant.
    Join,
}

impl PairingPurpose {
    /// A browser has one open pairing of each kind, and a code works only for its own.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Grant(_) => "grant",
            Self::OAuth => "oauth",
            Self::Join => "join",
        }
    }

    /// Its stored form: a grant's scope, or else its kind.
    pub fn as_str(self) -> &'static str {
        if let Self::Grant(scope) = self { scope.as_str() } else { self.kind() }
    }

    pub fn parse(stored: String) -> Self {
        let other = [Self::OAuth, Self::Join].into_iter().find(|one| one.as_str() == stored);
        other.unwrap_or_else(|| Self::Grant(stored.into()))
    }
}
