//! Small helpers that know nothing about FSB.

pub mod files;
pub mod lan;
pub mod signals;
pub mod system;

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even if it is poisoned: one failed task must not take every room with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, thiserror::Error)]
#[error("it is neither UTF-8 nor UTF-16 text")]
pub struct DecodeError;

/// Decodes a file or a body: as UTF-8, or as its BOM says. The BOM is removed.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(DecodeError) } else { Ok(text) }
}

/// The bytes of JSON that are no part of a string, each with its position.
pub fn outside_json_strings(json: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    json.iter().copied().enumerate().filter(move |(_, byte)| {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ => return !is_in_string,
        }
        false
    })
}

/// The most memory that JSON takes as a tree of values, in which an object takes a whole node.
pub fn json_tree_size(json: &[u8]) -> usize {
    let node_size = |(_, byte)| match byte {
        b'{' => 700,
        b'[' | b',' => 128,
        _ => 0,
    };
    json.len() + outside_json_strings(json).map(node_size).sum::<usize>()
}

/// Reads a `bool` field from an integer column, since SQLite has no boolean type.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct IntBool(i64);

impl From<IntBool> for bool {
    fn from(IntBool(value): IntBool) -> Self {
        value != 0
    }
}

/// Configures a property test to try the same cases on every run, and to write no files.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(3847);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
