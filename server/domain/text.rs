//! Cleans up text that people type, and splits it into search words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_WORD_LENGTH: usize = 24;
pub const MAX_NAME_LENGTH: usize = 64;

/// Cleans up a browser's or a device's name. `None` if nothing is left.
pub fn normalize_name(given: Option<&str>) -> Option<String> {
    Some(normalize_line(given?, MAX_NAME_LENGTH)).filter(|name| !name.is_empty())
}

/// Writes an author's handle as it is stored: in lower case, without spaces around it or its `@`.
pub fn normalize_handle(typed: &str) -> String {
    let handle = normalize_line(&typed.nfkc().collect::<String>(), MAX_NAME_LENGTH);
    handle.trim_start_matches('@').to_lowercase()
}

/// Makes one line of at most `max` characters, without control or text-direction characters.
pub fn normalize_line(given: &str, max: usize) -> String {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let words = given.split(|c: char| c.is_whitespace() || is_hidden(c)).filter(|w| !w.is_empty());
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(max).collect();
    line.trim_end().to_owned()
}

/// Splits text into words without case or accents. Scripts with no spaces split into characters.
pub fn tokenize(text: &str) -> Vec<String> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}');
    let mut spaced = String::new();
    for c in text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase) {
        if is_unspaced(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.chars().take(MAX_WORD_LENGTH).collect()).collect()
}
